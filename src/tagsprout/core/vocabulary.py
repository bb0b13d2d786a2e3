"""The distinct words of a corpus."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, repeat

import numpy as np

from tagsprout.core.arrays import Ints, record

# Soft hyphens, direction marks, word joiners and variation selectors only guide a text's layout.
# The zero-width joiner and non-joiner are not here, since some scripts spell with them.
LAYOUT_HINTS = re.compile(
    "[\xad\u061c\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe00-\ufe0f\ufeff]"
)


def word_key(spelling: str) -> str:
    """What makes two spellings one word. NFC, never NFKC: `kʷa²` is not `kwa2`."""
    if spelling.isascii():
        return spelling
    return unicodedata.normalize("NFC", LAYOUT_HINTS.sub("", spelling) or spelling)


@record
class Vocabulary:
    """A word's id is its position. `words` are keys; `typed` is how each was first typed."""

    words: tuple[str, ...]
    typed: tuple[str, ...]
    # The uses of each spelling that is not its own key, in the text that this was read from.
    respellings: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def intern(cls, spellings: Iterable[str]) -> tuple["Vocabulary", Ints]:
        """The vocabulary of `spellings`, in order of first use, and the id of each."""
        typed = list(spellings)
        return cls.of_keys(list(map(word_key, typed)), typed)

    @classmethod
    def of_uses(cls, spellings: tuple[str, ...], uses: Ints) -> tuple["Vocabulary", Ints]:
        """Like `intern`, for distinct spellings and the one that each token has."""
        pooled = "\0".join(spellings)
        if pooled.isascii() or (
            unicodedata.is_normalized("NFC", pooled) and not LAYOUT_HINTS.search(pooled)
        ):
            return cls(spellings, spellings), uses
        merged, ids = cls.intern(spellings)
        counted = zip(spellings, ids.tolist(), np.bincount(uses).tolist(), strict=True)
        respellings = {typed: n for typed, word, n in counted if typed != merged.words[word]}
        return cls(merged.words, merged.typed, respellings), ids[uses]

    @classmethod
    def of_keys(cls, keys: Sequence[str], typed: Sequence[str]) -> tuple["Vocabulary", Ints]:
        """Like `intern`, for spellings whose keys are known."""
        firsts: dict[str, int] = {}
        first_of = np.fromiter(map(firsts.setdefault, keys, count()), np.int32, len(keys))
        ids = np.cumsum(first_of == np.arange(len(keys)), dtype=np.int32) - 1
        return cls(tuple(firsts), tuple(map(typed.__getitem__, firsts.values()))), ids[first_of]

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    def find(self, words: Iterable[str]) -> Ints:
        """The id of each key, or -1."""
        return np.fromiter(map(self.ids.get, words, repeat(-1)), np.int32)

    def __len__(self) -> int:
        return len(self.words)


@dataclass(frozen=True, eq=False)
class WordClasses:
    """Word `w` of the vocabulary is in class `of_word[w]`, which is below `count`."""

    vocabulary: Vocabulary
    of_word: Ints  # int32
    count: int
