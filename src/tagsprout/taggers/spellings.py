"""A vocabulary as arrays of letters, with no Python run for each word."""

import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Bools, Bytes, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography
from tagsprout.taggers.hashing import NO_KEY, Keys, mix

PLAIN = Orthography()


class Kind(IntEnum):
    CAPITAL = 1
    LETTER = 2
    DIGIT = 3
    PUNCTUATION = 4
    OTHER = 5


class Spellings(NamedTuple):
    """Word `w` runs from `starts[w]` up to `starts[w + 1]`."""

    starts: Ints  # int64
    letters: Ints  # uint32 code points, in lower case
    kinds: Bytes  # values of `Kind`
    exact: Keys  # one for each word
    lower: Keys  # the same as `exact` for a word with no capitals

    @classmethod
    def of(cls, words: Sequence[str], orthography: Orthography) -> "Spellings":
        starts = np.zeros(len(words) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, words), np.int64, len(words)), out=starts[1:])
        typed = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.uint32)
        used = np.bincount(typed)
        lowered, kind_of = np.zeros(len(used), np.uint32), np.zeros(len(used), np.uint8)
        for point in np.flatnonzero(used).tolist():
            lowered[point] = ord(orthography.lower(chr(point))[0].replace("ς", "σ"))
            kind_of[point] = _kind(chr(point), orthography)
        letters, kinds = lowered[typed], kind_of[typed]
        exact, lower = np.empty(len(words), np.uint64), np.empty(len(words), np.uint64)
        _hash_words(starts, letters, kinds, exact, lower)
        return cls(starts, letters, kinds, exact, lower)

    @property
    def capitalised(self) -> Bools:
        return np.append(self.kinds, 0)[self.starts[:-1]] == Kind.CAPITAL

    def first_tokens(self, corpus: Corpus) -> Ints:
        """The position of each sentence's first word, past any opening punctuation."""
        seen = np.concatenate([[0], np.cumsum(self.kinds <= Kind.DIGIT, dtype=np.int32)])
        is_word = np.diff(seen[self.starts]) > 0
        found = np.empty(corpus.sentence_count, np.int64)
        return found[: _find_firsts(corpus.word_ids, corpus.offsets, is_word, found)]


class Forms(NamedTuple):
    """A corpus's words, and then once more its capitalised words that start sentences.

    There the capital says little, so a tagger tells those uses apart.
    """

    spellings: Spellings
    words: Ints  # int64: the word of each form
    of_token: Ints  # int32: the form of each token

    @classmethod
    def of(cls, corpus: Corpus, orthography: Orthography) -> "Forms":
        spellings = Spellings.of(corpus.vocabulary.words, orthography)
        firsts = spellings.first_tokens(corpus)
        firsts = firsts[spellings.capitalised[corpus.word_ids[firsts]]]
        openers, which = np.unique(corpus.word_ids[firsts], return_inverse=True)
        of_token = corpus.word_ids.astype(np.int32)
        of_token[firsts] = len(corpus.vocabulary) + which
        return cls(spellings, np.append(np.arange(len(corpus.vocabulary)), openers), of_token)


def _kind(character: str, orthography: Orthography) -> Kind:
    category = unicodedata.category(character)
    if orthography.lower(character) != character:
        return Kind.CAPITAL
    if category[0] == "N":
        return Kind.DIGIT
    if category[0] in "LM" or category == "Cf" or character in orthography.letters:
        return Kind.LETTER
    return Kind.PUNCTUATION if category[0] == "P" else Kind.OTHER


@kernel
def _hash_words(starts: Ints, letters: Ints, kinds: Bytes, exact: Keys, lower: Keys) -> None:
    for word in range(len(exact)):
        with_case, without = NO_KEY, NO_KEY
        for at in range(starts[word], starts[word + 1]):
            capital = np.uint64(kinds[at] == Kind.CAPITAL) << np.uint64(24)
            with_case = mix(with_case, np.uint64(letters[at]) | capital)
            without = mix(without, np.uint64(letters[at]))
        exact[word], lower[word] = with_case, without


@kernel
def _find_firsts(word_ids: Ints, offsets: Ints, is_word: Bools, found: Ints) -> int:
    count = 0
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence], offsets[sentence + 1]):
            if is_word[word_ids[token]]:
                found[count] = token
                count += 1
                break
    return count
