"""A sequence of rules, filed so that a token can look up the few that might match it."""

from collections.abc import Sequence

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.taggers.brill.applying import (
    ANY,
    BUCKETS,
    TAG,
    Filing,
    PaddedText,
    apply_rules,
    bucket_of,
)
from tagsprout.taggers.brill.rules import Grade, Transformation, Trigger
from tagsprout.taggers.brill.start import Start
from tagsprout.taggers.guessers.cues import Cue, KeyIndex

_LANE = 64 // (len(Grade) - 1)  # The bits for each grade, which tags share if there are more.


class RuleIndex:
    """Rules filed by their old tag and their anchor, which is their most telling condition.

    A token's state is a tag, the sentence's edge, a set of tags that no rule narrows, or one of
    the sets in `narrowed`, numbered in that order.
    """

    def __init__(
        self, rules: Sequence[Transformation], tagset: Tagset, orthography: Orthography
    ) -> None:
        self._tagset = tagset
        self.edge, self.undecided = len(tagset), len(tagset) + 1
        sets = sorted({self._ids(rule) for rule in rules if rule.narrows})
        self.narrowed = {tags: self.undecided + 1 + number for number, tags in enumerate(sets)}
        self._reach = max((rule.reach for rule in rules), default=0)
        self._cues: list[tuple[Cue, KeyIndex]] = []
        self._values: dict[tuple[Cue, str], tuple[int, int]] = {}
        for cue, values in _values_by_cue(rules).items():
            keys = cue.keys(values, orthography)
            index = KeyIndex(keys)
            for value, number in zip(values, index.find(keys).tolist(), strict=True):
                self._values[cue, value] = len(self._cues), number
            self._cues.append((cue, index))
        self._filing = self._file(rules)

    def apply(self, start: Start, states: Ints) -> Ints:
        """The state of each token after all the rules."""
        if not len(self._filing.rules):
            return states
        places, size = start.padded_places(self._reach)
        tags, rows = np.full(size, self.edge, np.int32), np.full(size, -1, np.int32)
        tags[places], rows[places] = states, start.rows
        values = np.full((len(self._cues), len(start.probabilities) + 1), -1, np.int32)
        for column, (cue, index) in enumerate(self._cues):
            values[column, :-1] = index.find(start.cues.keys(cue))[start.word_of]
        text = PaddedText(tags, rows, values, start.grades, np.zeros(len(start.grades), np.uint64))
        scratch = np.empty((5, size + len(self._filing.rules)), np.int32)
        apply_rules(text, self._filing, places.astype(np.int32), len(places), scratch)
        return tags[places]

    def _ids(self, rule: Transformation) -> tuple[int, ...]:
        return tuple(sorted(self._tagset.ids[name] for name in rule.old))

    def _encode(self, condition: Trigger) -> tuple[int, int, int, int]:
        (cue, first, last), value = condition
        if cue is None or value is None:
            return TAG, first, last, self.edge if value is None else self._tagset.ids[value]
        column, number = self._values[cue, value]
        return column, first, last, number

    def _file(self, rules: Sequence[Transformation]) -> Filing:
        rows, entries = [], []
        conditions: list[tuple[int, int, int, int]] = []
        anchors: dict[tuple[int, int], int] = {}
        for number, rule in enumerate(rules):
            ids, new = self._ids(rule), self._tagset.ids[rule.new]
            old = self.narrowed[ids] if rule.narrows else ids[0] if ids else ANY
            own = [self._encode(condition) for condition in sorted(rule.conditions, key=_vagueness)]
            rows.append((old, new, rule.grade, len(conditions), len(conditions) + len(own)))
            conditions += own
            for state in range(len(self._tagset)) if old == ANY else [old]:
                column, first, last, value = own[0] if own else (TAG, 0, 0, state)
                for offset in range(first, last + 1):
                    anchor = anchors.setdefault((column, offset), len(anchors))
                    entries.append((bucket_of(state, anchor, value), number, state))
        table = _table(rows, 5)
        buckets, filed, states = _table(sorted(entries), 3).T.copy()

        move_bits = np.zeros((len(self._tagset), len(Grade)), np.uint64)
        shifts = np.arange(len(self._tagset))[:, None] % _LANE + _LANE * np.arange(len(Grade) - 1)
        move_bits[:, 1:] = 1 << shifts.astype(np.uint64)
        moves = move_bits[table[filed, 1], table[filed, 2]]
        state_moves = np.zeros(self.undecided + 1 + len(self.narrowed), np.uint64)
        bucket_moves = np.zeros(BUCKETS, np.uint64)
        np.bitwise_or.at(state_moves, states, moves)
        np.bitwise_or.at(bucket_moves, buckets, moves)
        return Filing(
            rules=table,
            conditions=_table(conditions, 4),
            reach=self._reach,
            anchors=_table(list(anchors), 2),
            bucket_starts=np.searchsorted(buckets, np.arange(BUCKETS + 1)).astype(np.int32),
            filed=filed,
            graded_moves=np.bitwise_or.accumulate(move_bits, axis=1),
            state_moves=state_moves,
            bucket_moves=bucket_moves,
        )


def _vagueness(condition: Trigger) -> int:
    cue = condition.question.cue
    return 2 if cue is None else {"word": 0, "suffix": 1, "prefix": 1}.get(cue.kind, 3)


def _values_by_cue(rules: Sequence[Transformation]) -> dict[Cue, list[str]]:
    values: dict[Cue, set[str]] = {}
    for rule in rules:
        for (cue, _, _), value in rule.conditions:
            if cue is not None and value is not None:
                values.setdefault(cue, set()).add(value)
    return {cue: sorted(named) for cue, named in values.items()}


def _table(rows: Sequence[Sequence[int]], columns: int) -> Ints:
    return np.array(rows, np.int32).reshape(-1, columns)
