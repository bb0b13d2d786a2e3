"""A vocabulary as arrays of letters, with no Python run for each word."""

import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Bools, Bytes, Ints
from tagsprout.core.characters import CharacterTable
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import CaseFolding, Orthography
from tagsprout.taggers.hashing import NO_KEY, Keys, mix

PLAIN = Orthography()
_KIND_SHIFT = 24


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
        typed = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.uint32)
        described = _alphabet(orthography.letters, orthography.case_folding).of(typed)
        starts = np.fromiter(accumulate(map(len, words), initial=0), np.int64, len(words) + 1)
        letters, kinds = np.empty(len(typed), np.uint32), np.empty(len(typed), np.uint8)
        exact, lower = np.empty(len(words), np.uint64), np.empty(len(words), np.uint64)
        _spell(described, starts, letters, kinds, exact, lower)
        return cls(starts, letters, kinds, exact, lower)

    @property
    def capitalised(self) -> Bools:
        return np.append(self.kinds, 0)[self.starts[:-1]] == Kind.CAPITAL

    def first_tokens(self, corpus: Corpus) -> Ints:
        """The position of each sentence's first word, past any opening punctuation."""
        found = np.empty(corpus.sentence_count, np.int64)
        count = _find_firsts(corpus.word_ids, corpus.offsets, self.starts, self.kinds, found)
        return found[:count]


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
        words, of_token = np.zeros(2 * len(spellings.exact), np.int64), corpus.word_ids.astype("i4")
        count = _number_forms(firsts, spellings.starts, spellings.kinds, words, of_token)
        return cls(spellings, words[:count], of_token)


@lru_cache(maxsize=16)
def _alphabet(letters: str, case_folding: CaseFolding) -> CharacterTable:
    """Each character's kind, and under it its lower case."""
    orthography = Orthography(letters, case_folding)

    def describe(character: str) -> int:
        small = ord(orthography.lower(character)[0].replace("ς", "σ"))
        return _kind(character, orthography) << _KIND_SHIFT | small

    return CharacterTable(describe)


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
def _spell(
    described: Ints, starts: Ints, letters: Ints, kinds: Bytes, exact: Keys, lower: Keys
) -> None:
    for word in range(len(exact)):
        with_case, without = NO_KEY, NO_KEY
        for at in range(starts[word], starts[word + 1]):
            letters[at] = described[at] & (1 << _KIND_SHIFT) - 1
            kinds[at] = described[at] >> _KIND_SHIFT
            capital = np.uint64(kinds[at] == Kind.CAPITAL) << np.uint64(24)
            with_case = mix(with_case, np.uint64(letters[at]) | capital)
            without = mix(without, np.uint64(letters[at]))
        exact[word], lower[word] = with_case, without


@kernel
def _find_firsts(word_ids: Ints, offsets: Ints, starts: Ints, kinds: Bytes, found: Ints) -> int:
    count = 0
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence], offsets[sentence + 1]):
            at, end = starts[word_ids[token]], starts[word_ids[token] + 1]
            while at < end and kinds[at] > Kind.DIGIT:
                at += 1
            if at < end:
                found[count] = token
                count += 1
                break
    return count


@kernel
def _number_forms(firsts: Ints, starts: Ints, kinds: Bytes, words: Ints, of_token: Ints) -> int:
    """`words` comes as zeros, and `of_token` as word ids. Returns the number of forms."""
    count = size = len(starts) - 1
    for token in firsts:
        words[of_token[token]] = kinds[starts[of_token[token]]] == Kind.CAPITAL
    # For now, a word's own place holds its form at the start of a sentence.
    for word in range(size):
        opens, words[word] = words[word], word
        if opens:
            words[word], words[count] = count, word
            count += 1
    for token in firsts:
        of_token[token] = words[of_token[token]]
    for word in range(size):
        words[word] = word
    return count
