"""The tagged words that a guesser learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tagsprout.core.arrays import Floats, Ints, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.lexicon import MINOR_TAG, Lexicon
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.taggers.guessers.cues import KeyIndex, WordCues
from tagsprout.taggers.hashing import NO_KEY, Keys

MAX_WORDS = 20_000
MAX_CELLS = 3_000_000  # Words times tags, which sets the time and the guesser's size.


@dataclass(frozen=True, eq=False)
class Examples:
    """Word `words[i]` has the tags in `counts[i]`: its uses, or a lexicon entry's weights."""

    words: Sequence[str]
    counts: Floats  # float32, words x tags
    tagset: Tagset
    orthography: Orthography

    @classmethod
    def from_lexicon(cls, lexicon: Lexicon, tagset: Tagset, orthography: Orthography) -> Self:
        return cls(tuple(lexicon.entries), lexicon.table(tagset, MINOR_TAG), tagset, orthography)

    @classmethod
    def from_corpus(cls, corpus: Corpus, orthography: Orthography) -> Self:
        """The words that have a tag somewhere in the corpus."""
        tagged = corpus.tags >= 0
        counts = np.zeros((len(corpus.vocabulary), len(corpus.tagset)), np.float32)
        cells, uses = np.unique(
            corpus.word_ids[tagged].astype(np.int64) * len(corpus.tagset) + corpus.tags[tagged],
            return_counts=True,
        )
        counts.flat[cells] = uses
        every_word = cls(corpus.vocabulary.words, counts, corpus.tagset, orthography)
        return every_word.select(np.flatnonzero(counts.any(axis=1)))

    @property
    def probabilities(self) -> Floats:
        return normalise_rows(self.counts)

    def select(self, rows: Ints) -> Self:
        words = [self.words[row] for row in rows.tolist()]
        return replace(self, words=words, counts=self.counts[rows])

    def rarest(self, seed: int) -> Self:
        """A bounded, shuffled sample. Rare words are the most like the unknown ones."""
        shuffled = np.random.default_rng(seed).permutation(len(self.words))
        ranked = np.argsort(self.counts.sum(axis=1).round()[shuffled], kind="stable")
        kept = ranked[: min(MAX_WORDS, MAX_CELLS // max(1, len(self.tagset)))]
        return self.select(shuffled[np.sort(kept)])


def shared_cues(words: WordCues) -> tuple[Keys, Ints]:
    """The keys that several words share, and words x cues of positions in them or -1."""
    keys = words.spelling_keys()
    distinct, uses = np.unique(keys, return_counts=True)
    shared = distinct[(uses > 1) & (distinct != NO_KEY)]
    return shared, KeyIndex(shared).find(keys)
