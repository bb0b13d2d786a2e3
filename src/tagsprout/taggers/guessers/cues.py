"""What a spelling shows: its affixes, shape and length, for many words at once."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography
from tagsprout.taggers.hashing import NO_KEY, Keys, KeyTable, mix
from tagsprout.taggers.spellings import Kind, Spellings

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

_SUFFIX, _PREFIX = np.uint64(1 << 40), np.uint64(1 << 41)
_SHAPE_KEYS, _LENGTH_KEYS = np.random.PCG64(0).random_raw((2, LONG + 1))


class Cue(NamedTuple):
    """A question about a word. Only affixes have a `size`."""

    kind: Literal["word", "suffix", "prefix", "shape", "length"]
    size: int = 0

    def keys(self, values: Sequence[str], orthography: Orthography) -> Keys:
        """The keys that `WordCues.keys` gives words with these values."""
        if self.kind == "shape":
            return _SHAPE_KEYS[[SHAPES.index(value) for value in values]]
        if self.kind == "length":
            return _LENGTH_KEYS[list(map(int, values))]
        return WordCues(values, orthography).keys(self)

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


class WordCues:
    """Answers each cue for a list of words. Only shape depends on their capitals."""

    def __init__(self, words: Sequence[str], orthography: Orthography) -> None:
        self.words, self._orthography = words, orthography
        self.spellings = Spellings.of(words, orthography)

    def select(self, words: Ints) -> "WordCues":
        return WordCues([self.words[word] for word in words.tolist()], self._orthography)

    def keys(self, cue: Cue) -> Keys:
        """Each word's key for its value, or `NO_KEY` if it is shorter than the affix."""
        starts, letters = self.spellings.starts, self.spellings.letters
        if cue.kind == "word":
            return self.spellings.lower
        if cue.kind == "shape":
            return _SHAPE_KEYS[self._shapes]
        if cue.kind == "length":
            return _LENGTH_KEYS[np.minimum(np.diff(starts), LONG)]
        keys = np.full(len(self.words), NO_KEY)
        _hash_affixes(starts, letters, cue.size, cue.kind == "suffix", keys)
        return keys

    def spelling_keys(self) -> Keys:
        """Words x `SPELLING_CUES`. Different cues have different keys."""
        return np.stack([self.keys(cue) for cue in SPELLING_CUES], axis=1)

    def value(self, cue: Cue, word: int) -> str:
        lowered = self._orthography.lower(self.words[word])
        if cue.kind == "shape":
            return SHAPES[int(self._shapes[word])]
        if cue.kind == "length":
            return str(min(len(lowered), LONG))
        return lowered[: cue.size] if cue.kind == "prefix" else lowered[-cue.size :]

    @cached_property
    def _shapes(self) -> Ints:
        kinds, starts = np.append(self.spellings.kinds, np.uint8(0)), self.spellings.starts
        held = np.bitwise_or.reduceat(1 << kinds, starts[:-1])

        def has(*wanted: Kind) -> Bools:
            return held & sum(1 << kind.value for kind in wanted) > 0

        lettered = has(Kind.CAPITAL, Kind.LETTER)
        tests = [
            has(Kind.CAPITAL) & ~has(Kind.LETTER) & (np.diff(starts) > 1),
            self.spellings.capitalised,
            lettered & has(Kind.DIGIT),
            lettered & has(Kind.PUNCTUATION, Kind.OTHER),
            lettered,
            has(Kind.DIGIT),
            has(Kind.OTHER),
        ]
        return np.array([*tests, np.ones(len(held), bool)]).argmax(axis=0)


class KeyIndex:
    """Finds keys' positions in an array."""

    def __init__(self, keys: Keys) -> None:
        self._table = KeyTable.of(keys, np.arange(1, len(keys) + 1))

    def find(self, keys: Keys) -> Ints:
        """The first position of each key, or -1."""
        return self._table.find(keys) - 1


@kernel
def _hash_affixes(starts: Ints, letters: Ints, size: int, at_end: bool, keys: Keys) -> None:
    for word in range(len(keys)):
        if starts[word + 1] - starts[word] >= size:
            first = starts[word + 1] - size if at_end else starts[word]
            key = _SUFFIX if at_end else _PREFIX
            for at in range(first, first + size):
                key = mix(key, np.uint64(letters[at]))
            keys[word] = key
