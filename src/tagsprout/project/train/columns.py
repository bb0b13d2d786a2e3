"""Reads the columns that `train` is also to learn, and says what they lack."""

import logging
from collections.abc import Sequence

import numpy as np

from tagsprout.core.arrays import Bools, Ints, group_ids
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document
from tagsprout.core.labels import BLANK, Column
from tagsprout.core.settings import Orthography
from tagsprout.formats.conllu.reader import read_column
from tagsprout.taggers.columns import ColumnFiller

log = logging.getLogger(__name__)

_BY_CHANCE = 1e-3  # A sentence that is less likely than this to have no features was given none.
_FULL = 0.99
_SKIPPING, _FEW_WORDS = 0.35, 10


def learn_columns(
    names: Sequence[str], documents: Sequence[Document], orthography: Orthography, seed: int
) -> ColumnFiller | None:
    """The documents have the model's tagset. `None` if they have none of those columns."""
    tagset = documents[0].corpus.tagset
    corpus = Corpus.join([document.corpus for document in documents])
    corpus = corpus.with_tags(tagset, corpus.tags_in(tagset))
    columns, tagged = {}, corpus.tags >= 0
    for name in dict.fromkeys(names):
        cells = read_column(documents, name)
        given = np.array([cell != BLANK for cell in cells], bool) & tagged
        if not given.any():
            log.info(f"No tagged word has anything in {name.upper()}, so it is not learned.")
            continue
        if name == "feats":
            given = _have_features(corpus, given) & tagged
        if given.sum() < _FULL * tagged.sum():
            log.info(
                f"{name.upper()} is filled in for only {given.sum():,} of the {tagged.sum():,} "
                "tagged words, and is learned from those."
            )
        ids: Ints = np.where(given, group_ids(cells), -1)
        columns[name] = Column(tuple(dict.fromkeys(cells)), ids)
    return ColumnFiller.train(corpus, columns, orthography, seed) if columns else None


def _have_features(corpus: Corpus, filled: Bools) -> Bools:
    """Marks the words whose features were annotated. Many a word rightly has none."""
    starts, tags = corpus.offsets[:-1], corpus.tags + 1
    annotated = np.repeat(np.logical_or.reduceat(filled, starts), corpus.lengths)
    without = (np.bincount(tags, annotated & ~filled) + 1) / (np.bincount(tags, annotated) + 1)
    likely = np.add.reduceat(np.log(without)[tags], starts) > np.log(_BY_CHANCE)
    given = annotated | np.repeat(likely, corpus.lengths)
    return given & ~_skipped(corpus, filled, annotated)


def _skipped(corpus: Corpus, filled: Bools, annotated: Bools) -> Bools:
    """Marks the blanks that may be gaps, if features were given only to a word here and there.

    That shows in words that have features at one use and none at another, with the same tag.
    """
    tags = corpus.tags + 1
    kinds = np.unique(corpus.word_ids.astype(np.int64) << 16 | tags, return_inverse=True)[1]
    uses, with_features = np.bincount(kinds, annotated), np.bincount(kinds, filled)
    # The chance that a use is blank, given that another has features. Each word counts once.
    mixed = (uses > 1) & (with_features > 0)
    rate = np.sum((uses - with_features)[mixed] / (uses[mixed] - 1)) / (mixed.sum() + _FEW_WORDS)
    if rate < _SKIPPING:
        return np.zeros_like(filled)
    never = (with_features == 0) & (rate**uses < 1 - _FULL)
    bare_tags = np.bincount(tags, filled) < _SKIPPING * (1 - rate) * np.bincount(tags, annotated)
    return ~(filled | never[kinds] | bare_tags[tags])
