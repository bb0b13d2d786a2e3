"""What the CRF sees of a token: the attributes of the words around it, alone and in pairs.

Attributes are worked out once for each of a corpus's `Forms`. An attribute that reaches `r` tokens
to each side owns `2r + 1` consecutive rows of weights, one for each place that its word may have,
from `r` before the token to `r` after it.

`KnownWords` keeps what raw text said about words, their induced classes and affixes, for tagging
new text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tagsprout.core.arrays import Bytes, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import WordClasses
from tagsprout.taggers.hashing import NO_KEY, Keys, KeyTable, find, find_all, mix
from tagsprout.taggers.spellings import Forms, Kind, Spellings
from tagsprout.taggers.tagger import Parts

WINDOW = 2
PLACES = 2 * WINDOW + 1  # This many rows of zeros come first, for attributes with no weights.
# Each attribute of a word's spelling, and its reach. Its classes follow them.
SPELLING = {
    "word": 2,
    "shape": 1,
    "word and shape": 0,
    "length": 0,
    **{f"last {n}": int(n in (2, 3)) for n in range(1, 7)},
    **{f"first {n}": 0 for n in range(1, 7)},
    **{f"two letters, {n} from the end": 0 for n in range(1, 4)},
}
WORD, SHAPE, WORD_AND_SHAPE, LENGTH, LAST = range(5)
AFFIXES, INFIXES = 6, 3
FIRST, INNER, CLASS = LAST + AFFIXES, LAST + 2 * AFFIXES, len(SPELLING)
_EDGE = np.uint64(0xFFFFFFFF)  # No letter, length or class has this value.
# Two attributes together, each with its word's place beside the token.
PAIRS = (
    (WORD, -1, WORD, 0),
    (WORD, 0, WORD, 1),
    (CLASS, -1, WORD, 0),
    (WORD, 0, CLASS, 1),
    (WORD, -1, WORD, 1),
    (WORD, 1, WORD, 2),
    (WORD, -2, WORD, -1),
    (CLASS, -1, CLASS, 1),
)
Known: TypeAlias = tuple[Keys, Ints, Ints, Keys]  # `KnownWords`, as kernels take them.


@dataclass(frozen=True, eq=False)
class KnownWords:
    """A row of classes for each word. Row 0 is for all other words."""

    keys: Keys
    rows: Ints  # int32, for each key
    opening_rows: Ints  # int32: the row to use instead of each, at the start of a sentence
    classes: Ints  # int32, rows x clusterings; 0 where a clustering lacks the word
    reaches: Ints  # int64: 1 for each clustering that also bears on the neighbours' tags, or 0

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        forms: Forms,
        shared: Sequence[WordClasses],
        own: Sequence[WordClasses],
        orthography: Orthography,
    ) -> Self:
        """The `shared` classes bear on a word's neighbours too. Without any, all words are one."""
        one_class = WordClasses(corpus.vocabulary, np.zeros(len(corpus.vocabulary), np.int32), 1)
        clusterings = [*(shared or [one_class]), *own]
        vocabularies = dict.fromkeys(clustering.vocabulary for clustering in clusterings)
        words = list(dict.fromkeys(word for known in vocabularies for word in known.words))
        places = {known: known.find(words) for known in vocabularies}
        classes = np.zeros((len(words) + 1, len(clusterings)), np.int32)
        for column, clustering in enumerate(clusterings):
            classes[1:, column] = np.append(clustering.of_word + 1, 0)[
                places[clustering.vocabulary]
            ]

        # A word that is known only with capitals also stands for itself without them.
        spellings = Spellings.of(words, orthography)
        keys, first = np.unique(np.append(spellings.exact, spellings.lower), return_index=True)
        rows = (first % len(words) + 1).astype(np.int32)
        table = KeyTable.of(keys, rows)
        inside = np.delete(corpus.word_ids, forms.spellings.first_tokens(corpus))
        counts = np.bincount(table.find(forms.spellings.exact)[inside], minlength=len(classes))
        lower = np.append(0, table.find(spellings.lower))
        opening = np.where(counts[lower] >= counts, lower, np.arange(len(classes)))
        reaches = np.arange(len(clusterings)) < len(clusterings) - len(own)
        return cls(keys, rows, opening.astype(np.int32), classes, reaches.astype(np.int64))

    @cached_property
    def packed(self) -> Known:
        names = _names(CLASS + len(self.reaches))
        return KeyTable.of(self.keys, self.rows).slots, self.opening_rows, self.classes, names

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {f"known_{name}": getattr(self, name) for name in self.__dataclass_fields__}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        classes = parts.array("known_classes", np.int32, None, None)
        if not classes.size:
            raise ValueError("no word classes")
        keys, within = parts.array("known_keys", np.uint64, None), range(len(classes))
        rows = parts.ids("known_rows", np.int32, within, len(keys))
        opening = parts.ids("known_opening_rows", np.int32, within, len(classes))
        reaches = parts.ids("known_reaches", np.int64, range(2), classes.shape[1])
        return cls(keys, rows, opening, classes, reaches)


def reaches_of(known: KnownWords) -> Ints:
    return np.append(list(SPELLING.values()), known.reaches).astype(np.int64)


def attributes_of(forms: Forms, known: KnownWords) -> Keys:
    """Forms x attributes, with `NO_KEY` where a word is too short to have one.

    A last row stands for what lies past a sentence's edge.
    """
    return list_attributes(*forms.spellings, forms.words, known.packed)


def unknown_attributes(count: int) -> Keys:
    """What is known of a word that training never met: that it is in no class."""
    attributes = np.zeros(count, np.uint64)
    attributes[CLASS:] = [mix(name, NO_KEY) for name in _names(count)[CLASS:]]
    return attributes


@cache
def _names(count: int) -> Keys:
    """What keeps one attribute's keys apart from another's."""
    return np.arange(1, count + 1, dtype=np.uint64) << np.uint64(32)


@kernel
def list_attributes(
    starts: Ints, letters: Ints, kinds: Bytes, exact: Keys, lower: Keys, words: Ints, known: Known
) -> Keys:
    slots, opening_rows, classes, names = known
    attributes = np.empty((len(words) + 1, len(names)), np.uint64)
    rows = np.empty(len(words), np.int32)
    find_all(slots, exact, rows)
    for form in range(len(words)):
        if form >= len(exact):
            rows[form] = opening_rows[rows[words[form]]]
        elif not rows[form]:
            rows[form] = find(slots, lower[form])
        start, end = starts[words[form]], starts[words[form] + 1]
        # A shape is the kinds of a word's runs of letters, digits and so on, with its own marks.
        shape, previous, runs = np.uint64(form >= len(exact)), NO_KEY, 0
        for at in range(start, end):
            marked = kinds[at] >= Kind.PUNCTUATION and end - start > 1
            symbol = np.uint64(letters[at]) if marked else np.uint64(kinds[at])
            second_capital = at == start + 1 and kinds[at] == Kind.CAPITAL
            if runs < 5 and (symbol != previous or second_capital):
                shape, previous, runs = mix(shape, symbol), symbol, runs + 1
        attributes[form, WORD] = mix(names[WORD], lower[words[form]])
        attributes[form, SHAPE] = mix(names[SHAPE], shape)
        attributes[form, WORD_AND_SHAPE] = mix(attributes[form, WORD], shape)
        attributes[form, LENGTH] = mix(names[LENGTH], np.uint64(min(end - start, 14)))

        last, first = names[LAST], names[FIRST]
        for size in range(AFFIXES):
            if size < end - start:
                last = mix(last, np.uint64(letters[end - 1 - size]))
                first = mix(first, np.uint64(letters[start + size]))
            kept = size < max(end - start, 2)
            attributes[form, LAST + size] = mix(last, np.uint64(size)) if kept else NO_KEY
            attributes[form, FIRST + size] = mix(first, np.uint64(size)) if kept else NO_KEY
        for back in range(INFIXES):
            at, inner = end - 3 - back, NO_KEY
            if at > start:
                inner = mix(names[INNER + back], np.uint64(letters[at]))
                inner = mix(inner, np.uint64(letters[at + 1]))
            attributes[form, INNER + back] = inner
        for column in range(classes.shape[1]):
            attributes[form, CLASS + column] = mix(
                names[CLASS + column], np.uint64(classes[rows[form], column])
            )
    for attribute in range(attributes.shape[1]):
        attributes[len(words), attribute] = mix(names[attribute], _EDGE)
    return attributes


class Pairs(NamedTuple):
    """The attributes that go into pairs, packed apart so that they stay in the cache."""

    templates: Ints  # int64 rows as in `PAIRS`, but with columns of `attributes`
    attributes: Keys

    @classmethod
    def of(cls, attributes: Keys, wanted: bool) -> "Pairs":
        templates, columns = packed_pairs(wanted)
        return cls(templates, attributes.take(columns, axis=1))

    def working_space(self, length: int) -> tuple[Ints, Keys, Ints]:
        """Room for the window of a sentence that long, for its pairs' keys, and for their rows."""
        count = length * len(self.templates)
        return np.empty(length + 2 * WINDOW, "i4"), np.empty(count, "u8"), np.empty(count, "i4")


@cache
def packed_pairs(wanted: bool) -> tuple[Ints, Ints]:
    """The templates, and the attributes that their columns stand for."""
    templates = np.array(PAIRS if wanted else [], np.int64).reshape(-1, 4)
    columns, packed = np.unique(templates[:, ::2], return_inverse=True)
    templates[:, ::2] = packed.reshape(-1, 2)
    return templates, columns


@kernel
def fill_window(window: Ints, forms: Ints, start: int, end: int, edge: int) -> None:
    """A sentence's forms, with `WINDOW` edges on each side."""
    for at in range(start - WINDOW, end + WINDOW):
        window[at - start + WINDOW] = forms[at] if start <= at < end else edge


@kernel
def list_pairs(pairs: Pairs, window: Ints, length: int, keys: Keys) -> None:
    """The pairs of a window's `length` tokens: all by the first template, then by the next."""
    templates, attributes = pairs
    # With these side by side, the compiler can work out several keys at once.
    near = np.empty((attributes.shape[1], length + 2 * WINDOW), np.uint64)
    for column in range(len(near)):
        for at in range(near.shape[1]):
            near[column, at] = attributes[np.uint32(window[at]), column]
    for template in range(len(templates)):
        left_column, left = np.uint64(templates[template, 0]), templates[template, 1] + WINDOW
        right_column, right = np.uint64(templates[template, 2]), templates[template, 3] + WINDOW
        name = np.uint64(left * PLACES + right)
        # Unsigned indices spare the compiler its test for negative ones.
        for at in range(length):
            keys[np.uint64(template * length + at)] = mix(
                near[left_column, np.uint64(at + left)] + name,
                near[right_column, np.uint64(at + right)] << np.uint64(1),
            )
