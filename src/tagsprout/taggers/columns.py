"""Lemmas, features and XPOS, for words that have their tags.

Each column follows from those before it, so that they agree: a word gets only features that
training had with its tag, then an XPOS that training had with both, and then its lemma.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.casing import first_words
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.labels import BLANK, Column
from tagsprout.core.settings import Orthography
from tagsprout.taggers import COLUMNS
from tagsprout.taggers.choosing.edits import Editor, Uses
from tagsprout.taggers.choosing.maxent import (
    Maxent,
    Questions,
    commonest,
    first_key,
    joint_keys,
    label_rows,
)
from tagsprout.taggers.choosing.windows import (
    OWN,
    WordTypes,
    list_features,
    read_habits,
    templates_of,
    word_habits,
)
from tagsprout.taggers.crf.features import FIRST, INNER, LAST, SHAPE, WORD, KnownWords
from tagsprout.taggers.hashing import Keys, KeyTable, find, mix
from tagsprout.taggers.tagger import Parts

_SURE = 4  # A word that had one value all these times is not asked about.
_TAG, _EARLIER = OWN, OWN + 1


def _templates() -> Ints:
    tag, word, before, after = (_TAG, 0), (WORD, 0), (WORD, -1), (WORD, 1)
    tags = {place: (_TAG, place) for place in range(-2, 3)}
    endings = [(LAST + size, 0) for size in range(6)]
    features = [
        (tag, (_EARLIER, 0)),
        (word,),
        (tag, word),
        (tag, (SHAPE, 0)),
        *((ending,) for ending in endings[1:5]),
        *((tag, ending) for ending in endings),
        *((tag, (FIRST + size, 0)) for size in range(5)),
        *((tag, (INNER + back, 0)) for back in range(3)),
        *((tag, tags[place], (_EARLIER, place)) for place in (-1, 1)),
        (tag, tags[-2], tags[-1]),
        (tag, tags[1], tags[2]),
        *((tag, neighbour) for neighbour in (before, after, (WORD, -2), (WORD, 2))),
        *((neighbour,) for neighbour in (before, after)),
        *((word, part) for part in (before, after, tags[-1], tags[1])),
        *((endings[1], tag, tags[place]) for place in (-1, 1)),
        *((tag, tags[at], (LAST + size, at)) for at in (-1, 1) for size in (0, 1, 2)),
    ]
    return templates_of(features)


_TEMPLATES = _templates()


class _ColumnText:
    """A corpus with its tags, and each token's value in the column before, or 0."""

    def __init__(self, corpus: Corpus, tags: Ints, types: WordTypes) -> None:
        self.corpus, self.tags, self.types = corpus, tags, types
        self.follow(np.zeros(len(tags), np.int32))

    def follow(self, earlier: Ints) -> None:
        self.earlier, lower = earlier, self.types.spellings.lower
        self.values, self.keys = _describe(lower, self.corpus.word_ids, self.tags, earlier)

    def features(self, tokens: Ints) -> Keys:
        text = self.types.attributes, self.corpus.word_ids, self.corpus.offsets
        return list_features(_TEMPLATES, *text, self.values, tokens)

    def uses(self) -> Uses:
        contexts = [self.earlier, first_words(self.corpus)]
        return Uses(self.types, self.corpus.word_ids, self.values[0], contexts)


@dataclass(frozen=True, eq=False)
class ValueChooser:
    """Chooses a column's value, such as `Case=Gen|Number=Plur`, from a word and its neighbours."""

    values: tuple[str, ...]  # The first is `BLANK`.
    groups: Ints  # int64, in order: one of the groups of `_describe` for each candidate
    candidates: Ints  # int32: the value of each
    sure_keys: Keys
    sure_values: Ints  # int32
    maxent: Maxent | None = None

    @classmethod
    def train(cls, text: _ColumnText, column: Column, seed: int) -> Self:
        given = np.flatnonzero((column.ids >= 0) & (text.tags >= 0))
        values = tuple(dict.fromkeys([BLANK, *column.values]))
        place = {value: at for at, value in enumerate(values)}
        right = np.array([*map(place.get, column.values), 0], np.int32)[column.ids]
        both = text.keys[:2].view(np.int64)
        seen = np.vstack([np.column_stack([groups, right])[given] for groups in both])
        groups, candidates = np.unique(seen, axis=0).T.copy()
        keys, usual, uses, totals = commonest(text.keys[2, given], right[given])
        sure = (uses == totals) & (totals >= _SURE)
        chooser = cls(values, groups, candidates.astype(np.int32), keys[sure], usual[sure])

        nothing = KeyTable.of(keys[:0], usual[:0]).slots  # The sure words are learned from too.
        _, asked, firsts, ends = _narrow(text.keys, *chooser._by_group, chooser.candidates, nothing)
        known = np.isin(asked, given)
        asked, firsts, ends = asked[known], firsts[known], ends[known]
        starts = np.searchsorted(groups, groups)
        answers = np.searchsorted((starts << 32) + candidates, (firsts << 32) + right[asked])
        questions = Questions(text.features(asked), firsts, ends, chooser._labels)
        return replace(chooser, maxent=Maxent.train(questions, answers, seed))

    def choose(self, text: _ColumnText) -> Column:
        ids, asked, firsts, ends = _narrow(text.keys, *self._by_group, self.candidates, self._sure)
        if self.maxent and len(asked):
            questions = Questions(text.features(asked), firsts, ends, self._labels)
            ids[asked] = self.candidates.take(self.maxent.choose(questions))
        return Column(self.values, ids)

    @cached_property
    def _labels(self) -> Ints:
        """A value's labels are itself and each of its features."""
        ids: dict[str, int] = {}
        names = (dict.fromkeys([f"{value}|", *value.split("|")]) for value in self.values)
        labels = [[ids.setdefault(name, len(ids) + 1) for name in each] for each in names]
        return label_rows(labels)[self.candidates]

    @cached_property
    def _by_group(self) -> tuple[Keys, Ints, Ints]:
        groups, firsts, sizes = np.unique(self.groups, return_index=True, return_counts=True)
        table = KeyTable.of(joint_keys(len(groups), 0, groups), np.arange(1, len(groups) + 1))
        return table.slots, np.append(0, firsts), np.append(0, firsts + sizes)

    @cached_property
    def _sure(self) -> Keys:
        return KeyTable.of(self.sure_keys, self.sure_values + 1).slots

    def to_parts(self) -> Parts:
        names = "groups", "candidates", "sure_keys", "sure_values"
        arrays = {name: getattr(self, name) for name in names}
        return Parts(arrays, {"values": self.values}).joined(maxent=self.maxent)

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        values, groups = parts.strings("values"), parts.array("groups", np.int64, None)
        if values[0] != BLANK or (np.diff(groups) < 0).any():
            raise ValueError("bad values")
        keys, within = parts.array("sure_keys", np.uint64, None), range(len(values))
        candidates = parts.ids("candidates", np.int32, within, len(groups))
        sure = parts.ids("sure_values", np.int32, within, len(keys))
        return cls(values, groups, candidates, keys, sure, parts.optional("maxent", Maxent))


@dataclass(frozen=True, eq=False)
class ColumnFiller:
    orthography: Orthography
    habits: KnownWords
    feats: ValueChooser | None = None
    xpos: ValueChooser | None = None
    lemma: Editor | None = None

    @classmethod
    def train(
        cls, corpus: Corpus, columns: Mapping[str, Column], orthography: Orthography, seed: int
    ) -> Self:
        """Each of the `columns` has a value for some tagged word, and the id -1 for none."""
        filler = cls(orthography, word_habits(corpus, orthography))
        text = filler._text(corpus, corpus.tags)
        if "feats" in columns:
            feats = ValueChooser.train(text, given := columns["feats"], seed)
            ids: Ints = np.array([*map(feats.values.index, given.values), -1], np.int32)[given.ids]
            ids = np.where(ids >= 0, ids, feats.choose(text).ids) if (ids < 0).any() else ids
            filler = replace(filler, feats=feats)
            text.follow(ids)
        if "xpos" in columns:
            filler = replace(filler, xpos=ValueChooser.train(text, columns["xpos"], seed))
        if "lemma" in columns:
            values, ids = columns["lemma"]
            known = np.flatnonzero((ids >= 0) & (corpus.tags >= 0))
            lemmas = [values[at] for at in ids[known].tolist()]
            filler = replace(filler, lemma=Editor.train(text.uses().some(known), lemmas, seed))
        return filler

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name in COLUMNS if getattr(self, name))

    def fill(self, corpus: Corpus, tags: Ints) -> dict[str, Column]:
        """The columns of a corpus to which the model has given those tags."""
        text, columns = self._text(corpus, tags), {}
        if self.feats:
            columns["feats"] = self.feats.choose(text)
            text.follow(columns["feats"].ids)
        if self.xpos:
            columns["xpos"] = self.xpos.choose(text)
        if self.lemma:
            columns["lemma"] = Column(*self.lemma.rewrite(text.uses(), BLANK))
        return columns

    def _text(self, corpus: Corpus, tags: Ints) -> _ColumnText:
        types = WordTypes(corpus.vocabulary.words, self.habits, self.orthography)
        return _ColumnText(corpus, tags, types)

    def to_parts(self) -> Parts:
        return Parts(self.habits.arrays(), {}).joined(
            feats=self.feats, xpos=self.xpos, lemma=self.lemma
        )

    @classmethod
    def from_parts(cls, parts: Parts, orthography: Orthography) -> Self:
        feats, xpos = (parts.optional(name, ValueChooser) for name in ("feats", "xpos"))
        lemma = parts.optional("lemma", Editor, orthography)
        return cls(orthography, read_habits(parts), feats, xpos, lemma)


@kernel
def _describe(lower: Keys, word_ids: Ints, tags: Ints, earlier: Ints) -> tuple[Keys, Keys]:
    """Two tables, with a column for each token. One has its tag and its earlier value, plus one.
    The other has the group of both, that of the tag, and the key of its word in the former."""
    values, keys = np.empty((2, len(tags)), np.uint64), np.empty((3, len(tags)), np.uint64)
    for token in range(len(tags)):
        values[0, token], values[1, token] = tags[token] + 1, earlier[token] + 1
        keys[1, token] = values[0, token] << np.uint64(32)
        keys[0, token] = keys[1, token] + values[1, token]
        keys[2, token] = mix(mix(first_key(0), lower[word_ids[token]]), keys[0, token])
    return values, keys


@kernel
def _narrow(
    keys: Keys, groups: Keys, starts: Ints, stops: Ints, candidates: Ints, sure: Keys
) -> tuple[Ints, Ints, Ints, Ints]:
    """Each token's value, but for those that are left a choice. Then those, and their candidates:
    their tag's, if training lacked that with their earlier value."""
    size, count = keys.shape[1], 0
    ids, left = np.empty(size, np.int32), np.empty((3, size), np.int64)
    for token in range(size):
        row = find(groups, mix(first_key(0), keys[0, token]))
        row = row or find(groups, mix(first_key(0), keys[1, token]))
        ids[token] = find(sure, keys[2, token]) - 1
        if ids[token] < 0:
            ids[token] = candidates[starts[row]] if row else 0
            left[0, count], left[1, count], left[2, count] = token, starts[row], stops[row]
            count += stops[row] - starts[row] > 1
    return ids, left[0, :count], left[1, :count], left[2, :count]
