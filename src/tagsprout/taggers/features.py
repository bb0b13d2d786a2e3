"""What the CRF sees of a token: the traits of the words around it, alone and in pairs.

Traits are worked out once for each *form*: a word, taken apart where it starts a sentence with a
capital. A trait that reaches `r` tokens to each side owns `2r + 1` consecutive rows of weights,
one for each place that its word may have, from `r` before the token to `r` after it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.classes import WordClasses
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography
from tagsprout.taggers.hashing import NO_KEY, Keys, KeyTable, mix
from tagsprout.taggers.spellings import Kind, Spellings
from tagsprout.taggers.tagger import Parts

WINDOW = 2
PLACES = 2 * WINDOW + 1  # This many rows of zeros come first, for the traits that have no weights.

# Each trait of a word's spelling, and its reach. Its classes follow them.
SPELLING = {
    "word": 2,
    "shape": 2,
    "word and shape": 0,
    "length": 0,
    **{f"last {n}": int(n <= 3) for n in range(1, 7)},
    **{f"first {n}": int(n <= 2) for n in range(1, 7)},
    **{f"two letters, {n} from the end": 0 for n in range(1, 4)},
}
WORD, SHAPE, WORD_AND_SHAPE, LENGTH, LAST = range(5)
AFFIXES, INFIXES = 6, 3
FIRST, INNER, CLASS = LAST + AFFIXES, LAST + 2 * AFFIXES, len(SPELLING)
CLASS_REACH = 1
_EDGE = np.uint64(0xFFFFFFFF)  # No letter, length or class has this value.

# Two traits together, each with its word's place beside the token.
PAIRS = (
    (WORD, -1, WORD, 0),
    (WORD, 0, WORD, 1),
    (LAST + 1, -1, LAST + 1, 0),
    (LAST + 1, 0, LAST + 1, 1),
    (CLASS, -1, WORD, 0),
    (WORD, 0, CLASS, 1),
)


@dataclass(frozen=True, eq=False)
class KnownWords:
    """The classes of the words that training met. Row 0 is for all other words."""

    keys: Keys
    rows: Ints  # int32, for each key
    opening_rows: Ints  # int32: the row to use instead of each, at the start of a sentence
    classes: Ints  # int32, rows x runs; 0 where a run lacks the word

    @classmethod
    def of(cls, corpus: Corpus, runs: Sequence[WordClasses], orthography: Orthography) -> Self:
        vocabularies = {id(run.vocabulary): run.vocabulary for run in runs} or {
            0: corpus.vocabulary
        }
        words = list(dict.fromkeys(w for known in vocabularies.values() for w in known.words))
        places = {key: known.find(words) for key, known in vocabularies.items()}
        classes = np.zeros((len(words) + 1, max(len(runs), 1)), np.int32)
        classes[1:] = not runs
        for column, run in enumerate(runs):
            classes[1:, column] = np.append(run.of_word + 1, 0)[places[id(run.vocabulary)]]

        spellings = Spellings.of(words, orthography)
        keys, first = np.unique(np.append(spellings.exact, spellings.lower), return_index=True)
        rows = (first % len(words) + 1).astype(np.int32)
        table = KeyTable.of(keys, rows)
        met = Spellings.of(corpus.vocabulary.words, orthography)
        inside = np.delete(corpus.word_ids, met.first_tokens(corpus))
        counts = np.bincount(table.find(met.exact)[inside], minlength=len(classes))
        own, lower = np.arange(len(classes)), np.append(0, table.find(spellings.lower))
        opening = np.where(counts[lower] >= counts, lower, own).astype(np.int32)
        return cls(keys, rows, opening, classes)

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable.of(self.keys, self.rows)

    def find(self, spellings: Spellings) -> Ints:
        exact = self._table.find(spellings.exact)
        return np.where(exact > 0, exact, self._table.find(spellings.lower))

    @property
    def reaches(self) -> Ints:
        return np.array([*SPELLING.values(), *[CLASS_REACH] * self.classes.shape[1]], np.int64)

    def arrays(self) -> dict[str, Ints]:
        return {f"known_{name}": getattr(self, name) for name in self.__dataclass_fields__}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        classes = parts.array("known_classes", np.int32, None, None)
        if not classes.size:
            raise ValueError("no word classes")
        keys, within = parts.array("known_keys", np.uint64, None), range(len(classes))
        rows = parts.ids("known_rows", np.int32, within, len(keys))
        opening = parts.ids("known_opening_rows", np.int32, within, len(classes))
        return cls(keys, rows, opening, classes)


class Forms(NamedTuple):
    """The forms of a corpus. The last one stands for what lies past a sentence's edge."""

    of_token: Ints  # int32
    traits: Keys  # forms x traits; `NO_KEY` where a word is too short to have one

    @classmethod
    def of(cls, corpus: Corpus, known: KnownWords, orthography: Orthography) -> "Forms":
        spellings = Spellings.of(corpus.vocabulary.words, orthography)
        of_token, words = spellings.forms(corpus)
        rows = known.find(spellings)
        rows = np.append(rows, known.opening_rows[rows[words[len(rows) :]]])
        traits = np.empty((len(words) + 1, len(known.reaches)), np.uint64)
        _describe(spellings, words, rows, known.classes, _names(traits.shape[1]), traits)
        return cls(of_token, traits)


def unknown_traits(count: int) -> Keys:
    """What is known of a word that training never met: that it is in no class."""
    traits = np.zeros(count, np.uint64)
    traits[CLASS:] = [mix(name, NO_KEY) for name in _names(count)[CLASS:]]
    return traits


def _names(count: int) -> Keys:
    """What keeps one trait's keys apart from another's."""
    return np.arange(1, count + 1, dtype=np.uint64) << np.uint64(32)


@kernel
def _describe(
    spellings: Spellings, words: Ints, rows: Ints, classes: Ints, names: Keys, traits: Keys
) -> None:
    starts, letters, kinds, exact, lower = spellings
    for form in range(len(words)):
        start, end = starts[words[form]], starts[words[form] + 1]
        # A shape is the kinds of a word's runs of letters, digits and so on, with its own marks.
        shape, previous, runs = np.uint64(form >= len(exact)), NO_KEY, 0
        for at in range(start, end):
            marked = kinds[at] >= Kind.PUNCTUATION and end - start > 1
            symbol = np.uint64(letters[at]) if marked else np.uint64(kinds[at])
            if runs < 5 and (symbol != previous or (at == start + 1 and symbol == 1)):
                shape, previous, runs = mix(shape, symbol), symbol, runs + 1
        traits[form, WORD] = mix(names[WORD], lower[words[form]])
        traits[form, SHAPE] = mix(names[SHAPE], shape)
        traits[form, WORD_AND_SHAPE] = mix(traits[form, WORD], shape)
        traits[form, LENGTH] = mix(names[LENGTH], np.uint64(min(end - start, 14)))

        last, first = names[LAST], names[FIRST]
        for size in range(AFFIXES):
            if size < end - start:
                last = mix(last, np.uint64(letters[end - 1 - size]))
                first = mix(first, np.uint64(letters[start + size]))
            kept = size < max(end - start, 2)
            traits[form, LAST + size] = mix(last, np.uint64(size)) if kept else NO_KEY
            traits[form, FIRST + size] = mix(first, np.uint64(size)) if kept else NO_KEY
        for back in range(INFIXES):
            at, inner = end - 3 - back, NO_KEY
            if at > start:
                inner = mix(names[INNER + back], np.uint64(letters[at]))
                inner = mix(inner, np.uint64(letters[at + 1]))
            traits[form, INNER + back] = inner
        for run in range(classes.shape[1]):
            traits[form, CLASS + run] = mix(names[CLASS + run], np.uint64(classes[rows[form], run]))
    for trait in range(traits.shape[1]):
        traits[len(words), trait] = mix(names[trait], _EDGE)


class Pairs(NamedTuple):
    """The traits that go into pairs, packed apart from the rest so that they stay in the cache."""

    templates: Ints  # int64 rows as in `PAIRS`, but with columns of `traits`
    traits: Keys

    @classmethod
    def of(cls, traits: Keys, wanted: bool) -> "Pairs":
        templates = np.array(PAIRS if wanted else [], np.int64).reshape(-1, 4)
        columns, packed = np.unique(templates[:, ::2], return_inverse=True)
        templates[:, ::2] = packed.reshape(-1, 2)
        return cls(templates, np.ascontiguousarray(traits[:, columns]))


@kernel
def pair_key(templates: Ints, traits: Keys, template: int, window: Ints, at: int) -> np.uint64:
    """`window` holds the forms of a sentence, with `WINDOW` edges on each side."""
    left = traits[window[at + templates[template, 1]], templates[template, 0]]
    right = traits[window[at + templates[template, 3]], templates[template, 2]]
    return mix(left + np.uint64(template), right << np.uint64(1))


def with_edges(forms: Forms, offsets: Ints) -> tuple[Ints, Ints]:
    """The tokens' forms with `WINDOW` edges around each sentence, and where each token went."""
    sentences = np.repeat(np.arange(1, len(offsets)), np.diff(offsets))
    places = np.arange(len(forms.of_token)) + WINDOW * sentences
    window = np.full(len(places) + WINDOW * len(offsets), len(forms.traits) - 1, np.int32)
    window[places] = forms.of_token
    return window, places
