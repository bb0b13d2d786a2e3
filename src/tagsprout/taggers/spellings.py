"""A vocabulary as arrays of letters, with no Python run for each word."""

import unicodedata
from codecs import utf_32_le_encode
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
        described, starts = letters_of(words, orthography)
        return cls(starts, *spell(described, starts))

    @property
    def capitalised(self) -> Bools:
        return np.append(self.kinds, 0)[self.starts[:-1]] == Kind.CAPITAL.value

    def first_tokens(self, corpus: Corpus) -> Ints:
        """The position of each sentence's first word, past any opening punctuation."""
        moved, steps = corpus.word_ids.astype(np.int32), np.empty(len(self.exact), np.int32)
        list_openings(self.starts, self.kinds, steps)
        open_sentences(moved, corpus.offsets, steps | 1)
        return np.flatnonzero(moved != corpus.word_ids)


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


def letters_of(words: Sequence[str], orthography: Orthography) -> tuple[Ints, Ints]:
    """What `spell` takes: the words' characters as `_alphabet` has them, and where each starts."""
    typed = np.frombuffer(utf_32_le_encode("".join(words), "surrogatepass")[0], np.uint32)
    starts = np.fromiter(accumulate(map(len, words), initial=0), np.int64, len(words) + 1)
    return _alphabet(orthography.letters, orthography.case_folding).of(typed), starts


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
def spell(described: Ints, starts: Ints) -> tuple[Ints, Bytes, Keys, Keys]:
    """The rest of the `Spellings` that have those `starts`."""
    letters, kinds = np.empty(len(described), np.uint32), np.empty(len(described), np.uint8)
    exact, lower = np.empty(len(starts) - 1, np.uint64), np.empty(len(starts) - 1, np.uint64)
    for word in range(len(exact)):
        with_case, without = NO_KEY, NO_KEY
        for at in range(starts[word], starts[word + 1]):
            letters[at] = described[at] & (1 << _KIND_SHIFT) - 1
            kinds[at] = described[at] >> _KIND_SHIFT
            capital = np.uint64(kinds[at] == Kind.CAPITAL) << np.uint64(24)
            with_case = mix(with_case, np.uint64(letters[at]) | capital)
            without = mix(without, np.uint64(letters[at]))
        exact[word], lower[word] = with_case, without
    return letters, kinds, exact, lower


@kernel
def list_openings(starts: Ints, kinds: Bytes, steps: Ints) -> Ints:
    """The word of each form, if every capitalised word also starts a sentence. `steps` gets how
    far on each word's second form is: 0 if it needs none, and -1 for mere punctuation."""
    count, words = len(steps), np.empty(2 * len(steps), np.int64)
    for word in range(len(steps)):
        words[word], steps[word] = word, -1
        for at in range(starts[word], starts[word + 1]):
            if kinds[at] <= Kind.DIGIT:
                steps[word] = 0
        if steps[word] == 0 and kinds[starts[word]] == Kind.CAPITAL:
            words[count], steps[word] = word, count - word
            count += 1
    return words[:count]


@kernel
def open_sentences(forms: Ints, offsets: Ints, openings: Ints) -> None:
    """Moves each sentence's first word on to its form there, by the steps of `list_openings`."""
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence], offsets[sentence + 1]):
            if openings[forms[token]] >= 0:
                forms[token] += openings[forms[token]]
                break
