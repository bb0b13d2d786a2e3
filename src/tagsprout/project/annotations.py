"""Several files' tags for the same sentences, taken together as a distribution (Jansche 2004)."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tagsprout.core.arrays import Ints, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels

log = logging.getLogger(__name__)


def pool_annotations(corpus: Corpus, sentence_counts: Sequence[int]) -> tuple[Corpus, Labels]:
    """The corpus without the sentences that repeat an earlier file's, and everyone's labels.

    `sentence_counts` says how many sentences each file gave. A token keeps its commonest tag, or
    the earliest file's in a tie.
    """
    original = _originals(corpus, sentence_counts)
    kept = np.flatnonzero(original == np.arange(len(original)))
    if len(kept) == len(original):
        return corpus, Labels.hard(corpus)
    pooled = corpus.select(kept)
    tagged = corpus.tags >= 0
    tokens = pooled.tokens_of(np.searchsorted(kept, original))[tagged]
    votes = corpus.tags[tagged]
    tags = pooled.tags.astype(np.int32)
    voted, earliest = np.unique(tokens, return_index=True)
    tags[voted] = votes[earliest]

    disputed = np.unique(tokens[votes != tags[tokens]])
    counted = np.isin(tokens, disputed)
    table = np.zeros((len(disputed), len(corpus.tagset)), np.float32)
    np.add.at(table, (np.searchsorted(disputed, tokens[counted]), votes[counted]), 1)
    rows = np.full(len(pooled), -1, np.int32)
    if len(disputed):
        log.info(
            "The files disagree on %s words of the sentences that they share.", f"{len(disputed):,}"
        )
        rows[disputed] = np.arange(len(disputed))
        tags[disputed] = (table + 0.5 * np.eye(table.shape[1])[tags[disputed]]).argmax(axis=1)
    pooled = pooled.with_tags(corpus.tagset, tags)
    return pooled, Labels(corpus.tagset, normalise_rows(table), rows).over(Labels.hard(pooled))


def _originals(corpus: Corpus, sentence_counts: Sequence[int]) -> Ints:
    """For each sentence, its first copy. A file's nth copy answers to another file's nth."""
    if len(sentence_counts) < 2:
        return np.arange(corpus.sentence_count)
    first: dict[tuple[bytes, int], int] = {}
    original: list[int] = []
    for start, end in pairwise(np.cumsum([0, *sentence_counts]).tolist()):
        copies: Counter[bytes] = Counter()
        for low, high in pairwise(corpus.offsets[start : end + 1].tolist()):
            words = corpus.word_ids[low:high].tobytes()
            copies[words] += 1
            original.append(first.setdefault((words, copies[words]), len(original)))
    return np.array(original)
