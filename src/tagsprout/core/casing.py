"""Capitals that come from a word's position, not from the word."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import Vocabulary, word_key

LONGEST_ACRONYM = 3  # `US` is not `us`.
_NO_TOKENS = np.zeros(0, np.int64)


def first_words(corpus: Corpus) -> Bools:
    """Marks each sentence's first word, looking past opening punctuation."""
    marked = np.zeros(len(corpus), bool)
    if corpus.sentence_count == 1 and corpus.vocabulary.words[corpus.word_ids[0]][:1].isalnum():
        marked[0] = True  # As in most lone sentences, which need no search.
        return marked
    is_word = _has(str.isalnum, corpus.vocabulary.words)
    words = np.append(np.flatnonzero(is_word[corpus.word_ids]), len(corpus))
    firsts = words[np.searchsorted(words, corpus.offsets[:-1])]
    marked[firsts[firsts < corpus.offsets[1:]]] = True
    return marked


def in_capitals(corpus: Corpus) -> Bools:
    """Marks the tokens of sentences that are written wholly in capitals."""
    marked = np.zeros(len(corpus), bool)
    if len(tokens := _tokens_in_capitals(corpus)):
        marked[tokens] = True
    return marked


def _tokens_in_capitals(corpus: Corpus) -> Ints:
    words = corpus.vocabulary.words
    if not any(map(str.isupper, words)):
        return _NO_TOKENS
    if corpus.sentence_count == 1:  # Its first ordinary word settles it, sooner than arrays would.
        for word in map(words.__getitem__, corpus.word_ids.tolist()):
            if word.isalpha() and not word.isupper():
                return _NO_TOKENS
    is_upper = _marks(map(str.isupper, words))
    uppers = np.add.reduceat(is_upper.take(corpus.word_ids), corpus.offsets[:-1], dtype=np.int32)
    if not len(sentences := (uppers > 1).nonzero()[0]):
        return _NO_TOKENS
    tokens, lengths = corpus.tokens_of(sentences), corpus.lengths[sentences]
    used = np.bincount(corpus.word_ids[tokens]).nonzero()[0]
    other = np.zeros(len(words), bool)
    other[used] = _has(str.isalpha, [words[word] for word in used.tolist()]) & ~is_upper[used]
    mixed = np.logical_or.reduceat(other[corpus.word_ids[tokens]], lengths.cumsum() - lengths)
    return tokens[~mixed.repeat(lengths)]


def fold_capitals(corpus: Corpus, orthography: Orthography) -> Corpus:
    """The same tokens, lower-cased where only position or emphasis explains the capitals.

    A sentence's first word, or a long word in capitals, is folded where its lower-case form is at
    least as common inside sentences. A sentence in capitals is folded whole.
    """
    size = len(corpus.vocabulary)
    lowered = map(orthography.lower, corpus.vocabulary.typed)
    vocabulary, ids = Vocabulary.intern([*corpus.vocabulary.typed, *lowered])
    lower = ids[size:]
    first = first_words(corpus)
    inside = np.bincount(corpus.word_ids[~first], minlength=len(vocabulary))
    lower_is_usual = (lower < size) & (inside[lower] >= inside[:size])
    stressed = _marks(len(w) > LONGEST_ACRONYM and w.isupper() for w in corpus.vocabulary.words)
    fold = (first | stressed[corpus.word_ids]) & lower_is_usual[corpus.word_ids]
    fold |= in_capitals(corpus)
    return corpus.with_words(vocabulary, np.where(fold, lower[corpus.word_ids], corpus.word_ids))


def fold_sentences(corpus: Corpus, orthography: Orthography) -> Corpus:
    """Lower-cases only the sentences in capitals, which needs no knowledge of the other ones."""
    tokens = _tokens_in_capitals(corpus)
    if not len(tokens):
        return corpus
    used, which = np.unique(corpus.word_ids[tokens], return_inverse=True)
    old = corpus.vocabulary
    lowered = [word_key(orthography.lower(old.words[word])) for word in used.tolist()]
    added = tuple(dict.fromkeys(word for word in lowered if word not in old.ids))
    vocabulary = Vocabulary(old.words + added, old.typed + added)
    word_ids = corpus.word_ids.copy()
    word_ids[tokens] = vocabulary.find(lowered)[which]
    return corpus.with_words(vocabulary, word_ids)


def _marks(answers: Iterable[bool]) -> Bools:
    return np.fromiter(answers, bool)


def _has(test: Callable[[str], bool], words: Sequence[str]) -> Bools:
    """Marks the words with a character that passes. Most pass whole, which is quicker to see."""
    marks = _marks(map(test, words))
    for word in np.flatnonzero(~marks).tolist():
        marks[word] = any(map(test, words[word]))
    return marks
