"""Capitals that come from a word's position, not from the word."""

import numpy as np

from tagsprout.core.arrays import Bools
from tagsprout.core.corpus import Corpus
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import Vocabulary


def first_words(corpus: Corpus) -> Bools:
    """Marks each sentence's first word, looking past opening punctuation."""
    is_word = np.array([any(map(str.isalnum, word)) for word in corpus.vocabulary.words], bool)
    words = np.append(np.flatnonzero(is_word[corpus.word_ids]), len(corpus))
    firsts = words[np.searchsorted(words, corpus.offsets[:-1])]
    marked = np.zeros(len(corpus), bool)
    marked[firsts[firsts < corpus.offsets[1:]]] = True
    return marked


def in_capitals(corpus: Corpus) -> Bools:
    """Marks the tokens of sentences that are written wholly in capitals."""
    words = corpus.vocabulary.words
    upper = np.array([word.isupper() for word in words], bool)[corpus.word_ids]
    other = np.array([not w.isupper() and any(map(str.isalpha, w)) for w in words], bool)
    starts = corpus.offsets[:-1]
    if not other.any():
        return upper
    several = np.add.reduceat(upper, starts, dtype=np.int32) > 1
    shouted = several & ~np.logical_or.reduceat(other[corpus.word_ids], starts)
    return np.repeat(shouted, corpus.lengths)


def fold_capitals(corpus: Corpus, orthography: Orthography) -> Corpus:
    """The same tokens, lower-cased where only their position explains the capitals.

    A sentence's first word is folded where its lower-case form is at least as common inside
    sentences, and a sentence in capitals is folded whole.
    """
    size = len(corpus.vocabulary)
    lowered = map(orthography.lower, corpus.vocabulary.typed)
    vocabulary, ids = Vocabulary.intern([*corpus.vocabulary.typed, *lowered])
    lower = ids[size:]
    first = first_words(corpus)
    inside = np.bincount(corpus.word_ids[~first], minlength=len(vocabulary))
    lower_is_usual = (lower < size) & (inside[lower] >= inside[:size])
    fold = (first & lower_is_usual[corpus.word_ids]) | in_capitals(corpus)
    return corpus.with_words(vocabulary, np.where(fold, lower[corpus.word_ids], corpus.word_ids))
