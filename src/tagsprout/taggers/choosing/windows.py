"""What a classifier sees of the words near a token: the CRF's attributes, and their habits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.settings import Orthography
from tagsprout.taggers.choosing.maxent import commonest
from tagsprout.taggers.crf.features import CLASS, KnownWords, attributes_of
from tagsprout.taggers.hashing import Keys
from tagsprout.taggers.spellings import Forms, Spellings
from tagsprout.taggers.tagger import Parts

USUAL_TAG, SEEN_SMALL = CLASS, CLASS + 1  # Attributes, after those of `crf.features.SPELLING`.


def _habits(keys: Keys, classes: Ints) -> KnownWords:
    rows = np.arange(len(keys) + 1, dtype=np.int32)
    table = np.vstack([[0, 0], classes]).astype(np.int32)
    return KnownWords(keys, rows[1:], rows, table, np.zeros(2, np.int64))


NO_HABITS = _habits(np.zeros(0, np.uint64), np.zeros((0, 2), np.int32))


def word_habits(corpus: Corpus, orthography: Orthography) -> KnownWords:
    """Each word's usual tag, and whether it is ever written without capitals.

    A word that was used once is given no tag, so that training meets unknown words too.
    """
    spellings = Spellings.of(corpus.vocabulary.words, orthography)
    keys, tags, _, uses = commonest(spellings.lower[corpus.word_ids], corpus.tags + 1)
    return _habits(keys, np.column_stack([tags * (uses > 1), np.isin(keys, spellings.exact)]))


def read_habits(parts: Parts) -> KnownWords:
    parts.array("known_classes", np.int32, None, 2)
    return KnownWords.from_parts(parts)


@dataclass(frozen=True, eq=False)
class WordTypes:
    """Some distinct words. What is said of them is worked out when it is first wanted."""

    words: Sequence[str]
    habits: KnownWords
    orthography: Orthography

    def of(self, words: Sequence[str]) -> "WordTypes":
        """Other words of the same language."""
        return WordTypes(words, self.habits, self.orthography)

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings.of(self.words, self.orthography)

    @cached_property
    def attributes(self) -> Keys:
        """Words x attributes. A last row stands for what lies past a sentence's edge."""
        forms = Forms(self.spellings, np.arange(len(self.words)), np.zeros(0, np.int32))
        return attributes_of(forms, self.habits)


@dataclass(frozen=True, eq=False)
class Window:
    """Some tokens of a text. A place is a distance from each of them, in words."""

    words: WordTypes
    tokens: dict[int, Ints]  # By place. Past a sentence's edge, -1.
    word_ids: dict[int, Ints]

    @classmethod
    def of(
        cls, words: WordTypes, word_ids: Ints, offsets: Ints, tokens: Ints, reach: int = 2
    ) -> Self:
        sentences = np.searchsorted(offsets, tokens, side="right")
        low, high = offsets[sentences - 1] - tokens, offsets[sentences] - tokens
        places = range(-reach, reach + 1)
        near = {at: np.where((low <= at) & (at < high), tokens + at, -1) for at in places}
        edge = len(words.words)
        ids: dict[int, Ints] = {
            at: np.where(near[at] < 0, edge, word_ids[near[at]]).astype(np.intp) for at in places
        }
        return cls(words, near, ids)

    def __call__(self, attribute: int, place: int = 0) -> Keys:
        return self.words.attributes[:, attribute][self.word_ids[place]]

    def around(self, values: Ints) -> dict[int, Ints]:
        """By place, the values that the text's tokens have, plus one; 0 past an edge."""
        padded = np.append(values + 1, 0).astype(np.uint64)
        return {place: padded[tokens] for place, tokens in self.tokens.items()}
