"""Splitting a corpus so that every sentence is tagged by a tagger that has not seen it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError


@dataclass(frozen=True, eq=False)
class Fold:
    training: Corpus
    test: Corpus
    tokens: Ints  # Where the test tokens are in the whole corpus.


def tagged_sentences(corpus: Corpus) -> Ints:
    return np.flatnonzero(np.logical_or.reduceat(corpus.tags >= 0, corpus.offsets[:-1]))


def split_folds(corpus: Corpus, count: int, *, interleaved: bool = False) -> Iterator[Fold]:
    """Each sentence that has a tag is in one test set.

    Test sets are unbroken stretches, which is a fair trial for new text. `interleaved` deals the
    sentences out in turn, which tells the tagger more about the text that it is tested on.
    """
    tagged = tagged_sentences(corpus)
    if not 2 <= count <= len(tagged):
        cause = f"Cannot make {count} folds of {len(tagged)} tagged sentences."
        raise TagsproutError(cause, "Give more tagged text, or use from 2 folds to one a sentence.")
    order = np.arange(len(tagged))
    fold_of = order % count if interleaved else order * count // len(tagged)
    for fold in range(count):
        test = tagged[fold_of == fold]
        training = np.setdiff1d(np.arange(corpus.sentence_count), test)
        yield Fold(corpus.select(training), corpus.select(test), corpus.tokens_of(test))
