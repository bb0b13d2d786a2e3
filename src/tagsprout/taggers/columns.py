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
from tagsprout.core.labels import BLANK, Column
from tagsprout.core.settings import Orthography
from tagsprout.taggers import COLUMNS
from tagsprout.taggers.choosing.edits import Editor, Uses
from tagsprout.taggers.choosing.maxent import Maxent, Questions, commonest, joint_keys, label_rows
from tagsprout.taggers.choosing.windows import Window, WordTypes, read_habits, word_habits
from tagsprout.taggers.crf.features import FIRST, INNER, LAST, SHAPE, WORD, KnownWords
from tagsprout.taggers.hashing import Keys, KeyTable
from tagsprout.taggers.tagger import Parts

_SURE = 4  # A word that had one value all these times is not asked about.


@dataclass(frozen=True, eq=False)
class _ColumnText:
    """A tagged corpus, with each token's value in the column before, or 0."""

    corpus: Corpus
    types: WordTypes
    earlier: Ints

    @cached_property
    def groups(self) -> tuple[Ints, Ints]:
        """Each token's tag with its earlier value, and alone."""
        tags = (self.corpus.tags.astype(np.int64) + 1) << 32
        return tags + self.earlier + 1, tags

    @cached_property
    def word_keys(self) -> Keys:
        words = self.types.spellings.lower[self.corpus.word_ids]
        return joint_keys(len(words), 0, words, self.groups[0])

    def uses(self) -> Uses:
        corpus = self.corpus
        return Uses(
            self.types, corpus.word_ids, corpus.tags + 1, [self.earlier, first_words(corpus)]
        )


@dataclass(frozen=True, eq=False)
class ValueChooser:
    """Chooses a column's value, such as `Case=Gen|Number=Plur`, from a word and its neighbours."""

    values: tuple[str, ...]  # The first is `BLANK`.
    groups: Ints  # int64, in order: one of `_Text.groups` for each candidate
    candidates: Ints  # int32: the value of each
    sure_keys: Keys
    sure_values: Ints  # int32
    maxent: Maxent | None = None

    @classmethod
    def train(cls, text: _ColumnText, column: Column, seed: int) -> Self:
        given = np.flatnonzero((column.ids >= 0) & (text.corpus.tags >= 0))
        values = tuple(dict.fromkeys([BLANK, *column.values]))
        place = {value: at for at, value in enumerate(values)}
        right = np.array([*map(place.get, column.values), 0], np.int32)[column.ids]
        seen = np.vstack([np.column_stack([groups, right])[given] for groups in text.groups])
        groups, candidates = np.unique(seen, axis=0).T.copy()
        keys, usual, uses, totals = commonest(text.word_keys[given], right[given])
        sure = (uses == totals) & (totals >= _SURE)
        chooser = cls(values, groups, candidates.astype(np.int32), keys[sure], usual[sure])

        firsts, ends = chooser._ranges(text)
        asked = given[(ends - firsts)[given] > 1]
        starts = np.searchsorted(groups, groups)
        answers = np.searchsorted((starts << 32) + candidates, (firsts[asked] << 32) + right[asked])
        questions = chooser._questions(text, asked, firsts, ends)
        return replace(chooser, maxent=Maxent.train(questions, answers, seed))

    def choose(self, text: _ColumnText) -> Column:
        firsts, ends = self._ranges(text)
        sure = self._sure.find(text.word_keys) - 1
        ids = np.where(sure >= 0, sure, np.append(self.candidates, 0)[firsts] * (ends > firsts))
        asked = np.flatnonzero((ends - firsts > 1) & (sure < 0))
        if self.maxent and len(asked):
            questions = self._questions(text, asked, firsts, ends)
            ids[asked] = self.candidates[self.maxent.choose(questions)]
        return Column(self.values, ids.astype(np.int32))

    def _ranges(self, text: _ColumnText) -> tuple[Ints, Ints]:
        """Each token's candidates: its tag's, if training lacked that with its earlier value."""
        table, firsts, ends = self._by_group
        both, alone = (table.find(joint_keys(len(each), 0, each)) for each in text.groups)
        rows = np.where(both > 0, both, alone)
        return firsts[rows], ends[rows]

    def _questions(self, text: _ColumnText, tokens: Ints, firsts: Ints, ends: Ints) -> Questions:
        corpus = text.corpus
        near = Window.of(text.types, corpus.word_ids, corpus.offsets, tokens)
        tags, earlier = near.around(corpus.tags), near.around(text.earlier)
        tag, word = tags[0], near(WORD)
        endings = [near(LAST + size) for size in range(6)]
        before, after = near(WORD, -1), near(WORD, 1)
        features = [
            (tag, earlier[0]),
            (word,),
            (tag, word),
            (tag, near(SHAPE)),
            *((ending,) for ending in endings[1:5]),
            *((tag, ending) for ending in endings),
            *((tag, near(FIRST + size)) for size in range(5)),
            *((tag, near(INNER + back)) for back in range(3)),
            *((tag, tags[place], earlier[place]) for place in (-1, 1)),
            (tag, tags[-2], tags[-1]),
            (tag, tags[1], tags[2]),
            *((tag, neighbour) for neighbour in (before, after, near(WORD, -2), near(WORD, 2))),
            *((neighbour,) for neighbour in (before, after)),
            *((word, part) for part in (before, after, tags[-1], tags[1])),
            *((endings[1], tag, tags[place]) for place in (-1, 1)),
            *((tag, tags[at], near(LAST + size, at)) for at in (-1, 1) for size in (0, 1, 2)),
        ]
        return Questions(features, firsts[tokens], ends[tokens], self._labels)

    @cached_property
    def _labels(self) -> Ints:
        """A value's labels are itself and each of its features."""
        ids: dict[str, int] = {}
        names = (dict.fromkeys([f"{value}|", *value.split("|")]) for value in self.values)
        labels = [[ids.setdefault(name, len(ids) + 1) for name in each] for each in names]
        return label_rows(labels)[self.candidates]

    @cached_property
    def _by_group(self) -> tuple[KeyTable, Ints, Ints]:
        groups, firsts, sizes = np.unique(self.groups, return_index=True, return_counts=True)
        table = KeyTable.of(joint_keys(len(groups), 0, groups), np.arange(1, len(groups) + 1))
        return table, np.append(0, firsts), np.append(0, firsts + sizes)

    @cached_property
    def _sure(self) -> KeyTable:
        return KeyTable.of(self.sure_keys, self.sure_values + 1)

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
        text = filler._text(corpus)
        if "feats" in columns:
            feats = ValueChooser.train(text, given := columns["feats"], seed)
            ids: Ints = np.array([*map(feats.values.index, given.values), -1], np.int32)[given.ids]
            ids = np.where(ids >= 0, ids, feats.choose(text).ids) if (ids < 0).any() else ids
            filler, text = replace(filler, feats=feats), replace(text, earlier=ids)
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

    def fill(self, corpus: Corpus) -> dict[str, Column]:
        """The columns of a corpus that has the model's tags."""
        text, columns = self._text(corpus), {}
        if self.feats:
            columns["feats"] = self.feats.choose(text)
            text = replace(text, earlier=columns["feats"].ids)
        if self.xpos:
            columns["xpos"] = self.xpos.choose(text)
        if self.lemma:
            columns["lemma"] = Column(*self.lemma.rewrite(text.uses(), BLANK))
        return columns

    def _text(self, corpus: Corpus) -> _ColumnText:
        types = WordTypes(corpus.vocabulary.words, self.habits, self.orthography)
        return _ColumnText(corpus, types, np.zeros(len(corpus), np.int32))

    def to_parts(self) -> Parts:
        return Parts(self.habits.arrays(), {}).joined(
            feats=self.feats, xpos=self.xpos, lemma=self.lemma
        )

    @classmethod
    def from_parts(cls, parts: Parts, orthography: Orthography) -> Self:
        feats, xpos = (parts.optional(name, ValueChooser) for name in ("feats", "xpos"))
        lemma = parts.optional("lemma", Editor, orthography)
        return cls(orthography, read_habits(parts), feats, xpos, lemma)
