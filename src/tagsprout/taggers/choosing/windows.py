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
from tagsprout.taggers.crf.features import CLASS, KnownWords, list_attributes
from tagsprout.taggers.hashing import NO_KEY, Keys, mix
from tagsprout.taggers.spellings import Spellings
from tagsprout.taggers.tagger import Parts

USUAL_TAG, SEEN_SMALL = CLASS, CLASS + 1  # Attributes, after those of `crf.features.SPELLING`.
OWN = SEEN_SMALL + 1  # Those from here on are a classifier's own, and have a value for each token.
Part: TypeAlias = tuple[int, int]  # An attribute, and the distance of its word from the token.
NO_VALUES = np.zeros((0, 0), np.uint64)
_NO_PART, _MOST_PARTS = -1, 4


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
    for question in range(len(tokens)):
        while offsets[sentence + 1] <= tokens[question]:
            sentence += 1
        for feature in range(len(templates)):
            key = first_key(feature)
            for part in range(_MOST_PARTS):
                attribute = templates[feature, part, 0]
                if attribute == _NO_PART:
                    break
                at = tokens[question] + templates[feature, part, 1]
                inside = offsets[sentence] <= at < offsets[sentence + 1]
                if attribute < OWN:
                    key = mix(key, attributes[word_ids[at] if inside else -1, attribute])
                else:
                    key = mix(key, values[attribute - OWN, at] if inside else NO_KEY)
            keys[question, feature] = key
    return keys
