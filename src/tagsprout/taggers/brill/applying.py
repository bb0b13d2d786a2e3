"""Applying a sequence of rules without a pass over the text for each.

The result is that of applying the rules in order, each at all of its matches at once. But each
token is visited once, to look up the first rule that matches it, and waits in that rule's queue.
The queues then empty in order, and a change sends only the tokens within its reach back to look
up their next rule. So time goes with tokens and changes, not with tokens times rules.

The rules are filed so that a token can look up the few that might match it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.taggers.brill.rules import Grade, Transformation, Trigger
from tagsprout.taggers.brill.start import Start
from tagsprout.taggers.guessers.cues import Cue, KeyIndex

BUCKETS = 1 << 15
BATCH = 1024  # Places looked up together, so that their words stay in the processor's cache.
TAG = -1  # In place of a cue's column, where a condition is on a tag.
ANY = -1  # In place of a rule's old tag.
_LANE = 64 // (len(Grade) - 1)  # The bits for each grade, which tags share if there are more.


class Filing(NamedTuple):
    """A move is a new tag with a grade. Sets of moves are bits, to rule most rules out at once."""

    rules: Ints  # Rows of old state, new tag, grade, first condition, end of its conditions.
    conditions: Ints  # Rows of column, first offset, last offset, value.
    reach: int
    anchors: Ints  # Rows of column, offset.
    bucket_starts: Ints  # Where each bucket's rules start in `filed`, in which they are in order.
    filed: Ints
    graded_moves: Ints  # Tags x grades: the moves open to a word with that grade for that tag.
    state_moves: Ints  # The moves of the rules for each state,
    bucket_moves: Ints  # and of those in each bucket.


class PaddedText(NamedTuple):
    """By place, with `reach` spare places round each sentence; then by a word's row."""

    tags: Ints
    rows: Ints  # -1 at a spare place.
    values: Ints  # Cues x rows; -1 for a value that no rule names, and for the last row.
    grades: Ints
    moves: Ints  # Filled in by `apply_rules`.


@kernel
def bucket_of(state: int, anchor: int, value: int) -> int:
    """Sharing a bucket costs only time, since a rule is checked in full before it applies."""
    return (state * 40503 + anchor * 2731 + value) & (BUCKETS - 1)


@kernel
def apply_rules(text: PaddedText, filing: Filing, unsure: Ints, count: int, scratch: Ints) -> None:
    """Rule `r`'s queue is a ring of places, linked by `after` and `before`, through `size + r`.

    The first `count` of `unsure` are the places that must look up their next rule, and start as
    every token. `woken` is the last turn in which each place joined them.
    """
    tags, rows, moves = text.tags, text.rows, text.moves
    after, before, woken, due, hits = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    size, rules, reach = len(tags), filing.rules, filing.reach
    for row in range(len(moves)):
        for tag in range(text.grades.shape[1]):
            moves[row] |= filing.graded_moves[tag, text.grades[row, tag]]
    for place in range(len(after)):
        after[place], before[place], woken[place] = place, place, -1

    for turn in range(len(rules)):
        movable = 0
        for at in range(count):
            place = unsure[movable] = unsure[at]
            due[movable] = len(rules)
            movable += filing.state_moves[tags[place]] & moves[rows[place]] != 0
        for first in range(0, movable, BATCH):
            _look_up(
                text, filing, turn, unsure[first : min(first + BATCH, movable)], due[first:], hits
            )
        for at in range(movable):
            if due[at] < len(rules):
                place, ring = unsure[at], size + due[at]
                after[place], before[place] = after[ring], ring
                before[after[ring]] = place
                after[ring] = place

        count, place = 0, after[size + turn]
        while place < size:
            tags[place] = rules[turn, 1]
            for near in range(place - reach, place + reach + 1):
                if rows[near] >= 0 and woken[near] != turn:
                    woken[near], unsure[count] = turn, near
                    count += 1
            place = after[place]
        for at in range(count):
            place = unsure[at]
            after[before[place]], before[after[place]] = after[place], before[place]
            after[place] = before[place] = place


@kernel
def _look_up(
    text: PaddedText, filing: Filing, turn: int, places: Ints, due: Ints, hits: Ints
) -> None:
    """Lowers each place's `due` to its first matching rule from `turn` on.

    Anchors are the outer loop, and hits are gathered with no branch: that is twice as fast.
    """
    tags, rows, values, grades, moves = text
    rules, conditions, _, anchors, starts, filed, _, _, bucket_moves = filing
    for anchor in range(len(anchors)):
        column, offset, count = anchors[anchor, 0], anchors[anchor, 1], 0
        for at in range(len(places)):
            place = places[at]
            near = place + offset
            value = tags[near] if column == TAG else values[column, rows[near]]
            bucket = bucket_of(tags[place], anchor, value)
            hits[count] = at * BUCKETS + bucket
            count += bucket_moves[bucket] & moves[rows[place]] != 0
        for hit in range(count):
            at, bucket = hits[hit] // BUCKETS, hits[hit] % BUCKETS
            place = places[at]
            for entry in range(starts[bucket], starts[bucket + 1]):
                rule = filed[entry]
                old, new, grade, test = (
                    rules[rule, 0],
                    rules[rule, 1],
                    rules[rule, 2],
                    rules[rule, 3],
                )
                holds = (turn <= rule) & (rule < due[at]) & (grades[rows[place], new] >= grade)
                holds &= (old == tags[place]) | (old == ANY)
                while holds and test < rules[rule, 4]:
                    asked, holds = conditions[test, 0], False
                    for near in range(place + conditions[test, 1], place + conditions[test, 2] + 1):
                        value = tags[near] if asked == TAG else values[asked, rows[near]]
                        holds |= value == conditions[test, 3]
                    test += 1
                if holds:
                    due[at] = rule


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
