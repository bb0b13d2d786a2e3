"""What a spelling shows: its affixes, shape and length, for many words at once."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.settings import Orthography

SHAPES = (
    "in capitals",
    "capitalised",
    "letters and digits",
    "letters and marks",
    "plain letters",
    "a number",
    "a symbol",
    "punctuation",
)
LONG = 12  # Words of this many letters or more share one length.
ABSENT = 0  # The key of an affix that is longer than its word.

_UPPER, _LETTER, _DIGIT, _SYMBOL, _MARK = 1, 2, 4, 8, 16
_KINDS = {"L": _LETTER, "M": _LETTER, "C": 0, "Z": 0, "N": _DIGIT, "S": _SYMBOL, "P": _MARK}
_BASE, _SALT = 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F  # Odd, so that they have inverses.


class Cue(NamedTuple):
    """A question about a word. Only affixes have a `size`."""

    kind: Literal["word", "suffix", "prefix", "shape", "length"]
    size: int = 0

    def key(self, value: str, orthography: Orthography) -> int:
        """The key that `Spellings.keys` gives a word with this value."""
        if self.kind == "shape":
            return SHAPES.index(value) + 1
        if self.kind == "length":
            return int(value)
        letters = enumerate(map(ord, orthography.lower(value)))
        return sum(letter * pow(_BASE, at, 2**64) for at, letter in letters) % 2**64

    def describe(self, value: str) -> str:
        """In plain words, to follow "the word"."""
        if self.kind == "shape":
            return f"is {value}"
        if self.kind == "length":
            unit = {1: "letter", LONG: "or more letters"}.get(int(value), "letters")
            return f"has {value} {unit}"
        verb = {"word": "is", "suffix": "ends in", "prefix": "starts with"}[self.kind]
        return f"{verb} {quote(value)}"


def quote(text: str) -> str:
    """In double quotes, with any quote inside it doubled."""
    return '"' + text.replace('"', '""') + '"'


SPELLING_CUES = (
    Cue("shape"),
    *(Cue("suffix", size) for size in range(1, 7)),
    *(Cue("prefix", size) for size in range(1, 7)),
    Cue("length"),
)


class Spellings:
    """Answers each cue for a list of words. Only shape depends on their capitals."""

    def __init__(self, words: Sequence[str], orthography: Orthography) -> None:
        self.words = words
        self.lowered = list(map(orthography.lower, words))
        letters, self._starts, self._lengths = _code_points(self.lowered)
        # With running sums of a polynomial hash, any stretch's hash takes one subtraction.
        self._sums = np.zeros(len(letters) + 1, np.uint64)
        np.cumsum(letters * _powers(_BASE, len(letters)), out=self._sums[1:])
        self._unshift = _powers(pow(_BASE, -1, 2**64), len(letters))

    def keys(self, cue: Cue) -> Ints:
        """A 64-bit number for each word, the same wherever the cue's value is the same."""
        if cue.kind == "shape":
            return self._shapes
        if cue.kind == "length":
            return np.minimum(self._lengths, LONG).astype(np.uint64)
        sizes = self._lengths if cue.kind == "word" else cue.size * (self._lengths >= cue.size)
        starts = self._starts + (self._lengths - sizes if cue.kind == "suffix" else 0)
        return (self._sums[starts + sizes] - self._sums[starts]) * self._unshift[starts]

    def value(self, cue: Cue, word: int) -> str:
        lowered = self.lowered[word]
        if cue.kind == "shape":
            return SHAPES[int(self._shapes[word]) - 1]
        if cue.kind == "length":
            return str(min(len(lowered), LONG))
        return lowered[: cue.size] if cue.kind == "prefix" else lowered[-cue.size :]

    @cached_property
    def _shapes(self) -> Ints:
        letters, starts, lengths = _code_points(self.words)
        kind_of = np.zeros(int(letters.max(initial=0)) + 1, np.uint8)
        for letter in np.flatnonzero(np.bincount(letters)).tolist():
            category = unicodedata.category(chr(letter))
            kind_of[letter] = _UPPER if category in ("Lu", "Lt") else _KINDS[category[0]]
        kinds = kind_of[letters]
        held = np.bitwise_or.reduceat(kinds, starts)
        lettered = held & (_UPPER | _LETTER) > 0
        tests = [
            (held & (_UPPER | _LETTER) == _UPPER) & (lengths > 1),
            kinds[starts] == _UPPER,
            lettered & (held & _DIGIT > 0),
            lettered & (held & (_MARK | _SYMBOL) > 0),
            lettered,
            held & _DIGIT > 0,
            held & _SYMBOL > 0,
        ]
        return np.select(tests, range(1, len(SHAPES)), len(SHAPES)).astype(np.uint64)


def _code_points(words: Sequence[str]) -> tuple[Ints, Ints, Ints]:
    """The words' letters, with a zero after each word; each word's start; and its length."""
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    encoded = "\0".join([*words, ""]).encode("utf-32-le", "surrogatepass")
    return np.frombuffer(encoded, "<u4"), np.cumsum(lengths + 1) - lengths - 1, lengths


def _powers(base: int, count: int) -> Ints:
    factors = np.full(count, base, np.uint64)
    factors[:1] = 1
    return np.cumprod(factors)


def spelling_keys(spellings: Spellings) -> Ints:
    """Words x `SPELLING_CUES`. The keys of different cues differ, unless they are `ABSENT`."""
    keys = np.stack([spellings.keys(cue) for cue in SPELLING_CUES], axis=1)
    return keys * _powers(_SALT, len(SPELLING_CUES))


def find_keys(known: Ints, keys: Ints) -> Ints:
    """Each key's position in the sorted array `known`, or -1."""
    if not len(known):
        return np.full(keys.shape, -1, np.int32)
    positions = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return np.where(known[positions] == keys, positions, -1).astype(np.int32)
