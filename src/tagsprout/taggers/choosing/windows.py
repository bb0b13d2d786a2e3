"""What a classifier sees of the words near a token: the CRF's attributes, and their habits."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography
from tagsprout.taggers.choosing.maxent import commonest, first_key
from tagsprout.taggers.crf.features import CLASS, PLACES, WINDOW, KnownWords, list_attributes
from tagsprout.taggers.hashing import NO_KEY, Keys, mix
from tagsprout.taggers.spellings import Spellings
from tagsprout.taggers.tagger import Parts

USUAL_TAG, SEEN_SMALL = CLASS, CLASS + 1  # Attributes, after those of `crf.features.SPELLING`.
OWN = SEEN_SMALL + 1  # Those from here on are a classifier's own, and have a value for each token.
Part: TypeAlias = tuple[int, int]  # An attribute, and the distance of its word from the token.
NO_VALUES = np.zeros((0, 0), np.uint64)
_NO_PART, _MOST_PARTS = -1, 4
_BLOCK = 64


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


# The splitter, the multiword tokens and the columns ask about the same words in turn.
_spellings = lru_cache(1)(Spellings.of)


class WordTypes:
    """Some distinct words, and what is said of them."""

    def __init__(self, words: Sequence[str], habits: KnownWords, orthography: Orthography) -> None:
        self.words, self.habits, self.orthography = words, habits, orthography
        self.spellings = _spellings(tuple(words), orthography)
        self._attributes: Keys | None = None

    def of(self, words: Sequence[str]) -> "WordTypes":
        """Other words of the same language."""
        return WordTypes(words, self.habits, self.orthography)

    @property
    def attributes(self) -> Keys:
        """Words x attributes. A last row stands for what lies past a sentence's edge."""
        if self._attributes is None:
            every = np.arange(len(self.words))
            self._attributes = list_attributes(*self.spellings, every, self.habits.packed)
        return self._attributes


def templates_of(features: Iterable[Sequence[Part]]) -> Ints:
    """The features as `list_features` takes them. Each is some parts, taken together."""
    rows = [[*parts, *[(_NO_PART, 0)] * (_MOST_PARTS - len(parts))] for parts in features]
    return np.array(rows, np.int64)


@kernel
def list_features(
    templates: Ints, attributes: Keys, word_ids: Ints, offsets: Ints, values: Keys, tokens: Ints
) -> Keys:
    """The keys of the features of some `tokens`, which are in order.

    `values` has a row for each attribute from `OWN` on. Past a sentence's edge, those are 0.
    """
    keys, sentence = np.empty((len(tokens), len(templates)), np.uint64), 0
    # A block of tokens goes through each part together, so that no key waits for the one before.
    column, near = np.empty(_BLOCK, np.uint64), np.empty((2, PLACES, _BLOCK), np.int64)
    for first in range(0, len(tokens), _BLOCK):
        count = min(_BLOCK, len(tokens) - first)
        for at in range(count):
            while offsets[sentence + 1] <= tokens[first + at]:
                sentence += 1
            for place in range(PLACES):
                token = tokens[first + at] + place - WINDOW
                inside = offsets[sentence] <= token < offsets[sentence + 1]
                near[0, place, at] = word_ids[token] if inside else len(attributes) - 1
                near[1, place, at] = token if inside else -1
        for feature in range(len(templates)):
            for at in range(count):
                column[at] = first_key(feature)
            for part in range(_MOST_PARTS):
                attribute, place = templates[feature, part, 0], templates[feature, part, 1] + WINDOW
                if attribute >= OWN:
                    own, where = values[attribute - OWN], near[1, place]
                    for at in range(count):
                        column[at] = mix(column[at], own[where[at]] if where[at] >= 0 else NO_KEY)
                elif attribute != _NO_PART:
                    words, which = near[0, place], np.uint64(attribute)
                    for at in range(count):
                        column[at] = mix(column[at], attributes[np.uint64(words[at]), which])
            for at in range(count):
                keys[first + at, feature] = column[at]
    return keys
