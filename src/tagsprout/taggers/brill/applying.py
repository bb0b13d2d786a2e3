"""Applying a sequence of rules without a pass over the text for each.

The result is that of applying the rules in order, each at all of its matches at once. But each
token is visited once, to look up the first rule that matches it, and waits in that rule's queue.
The queues then empty in order, and a change sends only the tokens within its reach back to look
up their next rule. So time goes with tokens and changes, not with tokens times rules.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.kernels import kernel
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.taggers.brill.rules import Condition, Grade, Rule
from tagsprout.taggers.brill.start import Start
from tagsprout.taggers.guessers.cues import Cue, find_keys

BUCKETS = 1 << 16
TAG = -1  # In place of a cue's column, where a condition is on a tag.
ANY = -1  # In place of a rule's old tag.
CAN = int(Grade.CAN)


class RuleIndex:
    """Rules filed by their old tag and their anchor, which is their most telling condition.

    A token's state is a tag, the sentence's edge, a set of tags that no rule narrows, or one of
    the sets in `narrowed`, numbered in that order.
    """

    def __init__(self, rules: Sequence[Rule], tagset: Tagset, orthography: Orthography) -> None:
        self._tagset, self._orthography = tagset, orthography
        self.edge, self.undecided = len(tagset), len(tagset) + 1
        sets = sorted({self._ids(rule) for rule in rules if rule.narrows})
        self.narrowed = {tags: self.undecided + 1 + number for number, tags in enumerate(sets)}
        self._reach = max((rule.reach for rule in rules), default=0)
        self._keys = _keys_by_cue(rules, orthography)
        conditions = [list(map(self._encode, _telling_first(rule))) for rule in rules]
        firsts = np.cumsum([0, *map(len, conditions)]).tolist()
        self._conditions = _table([row for rows in conditions for row in rows], 4)
        self._rules = _table(
            [
                (self._old_state(rule), tagset.ids[rule.new], rule.grade, *firsts[at : at + 2])
                for at, rule in enumerate(rules)
            ],
            5,
        )
        self._file(conditions)

    def apply(self, start: Start, states: Ints) -> Ints:
        """The state of each token after all the rules."""
        if not len(self._rules):
            return states
        places, size = start.spread(self._reach)
        tags, rows = np.full(size, self.edge, np.int32), np.full(size, -1, np.int32)
        tags[places], rows[places] = states, start.rows
        values = np.full((len(start.shares) + 1, len(self._keys)), -1, np.int32)
        for column, (cue, keys) in enumerate(self._keys.items()):
            values[:-1, column] = find_keys(keys, start.spellings.keys(cue))[start.word_of]
        choices = np.count_nonzero(start.grades >= CAN, axis=1)
        text = (tags, rows, values, start.grades, choices)
        index = (self._anchors, self._bucket_starts, self._filed, self._ungraded)
        links = np.tile(np.arange(size + len(self._rules), dtype=np.int32), (2, 1))
        lists = (places.astype(np.int32), np.full(size, -1, np.int32))
        _apply_rules(*text, self._rules, self._conditions, self._reach, *index, *links, *lists)
        return tags[places]

    def _ids(self, rule: Rule) -> tuple[int, ...]:
        return tuple(sorted(self._tagset.ids[name] for name in rule.old))

    def _old_state(self, rule: Rule) -> int:
        old = self._ids(rule)
        return self.narrowed[old] if rule.narrows else old[0] if old else ANY

    def _encode(self, condition: Condition) -> tuple[int, int, int, int]:
        (cue, first, last), value = condition
        if cue is None or value is None:
            return TAG, first, last, self.edge if value is None else self._tagset.ids[value]
        position = self._keys[cue].searchsorted(np.uint64(cue.key(value, self._orthography)))
        return list(self._keys).index(cue), first, last, int(position)

    def _file(self, conditions: Sequence[Sequence[tuple[int, int, int, int]]]) -> None:
        anchors: dict[tuple[int, int], int] = {}
        entries = []
        # Marks the states that some rule changes whether or not the word can have the new tag.
        self._ungraded = np.zeros(self.undecided + 1 + len(self.narrowed), bool)
        for rule, (old, _, grade, _, _) in enumerate(self._rules.tolist()):
            for state in range(len(self._tagset)) if old == ANY else [old]:
                self._ungraded[state] |= grade < CAN or state > self.edge
                column, first, last, value = (*conditions[rule], (TAG, 0, 0, state))[0]
                for offset in range(first, last + 1):
                    anchor = anchors.setdefault((column, offset), len(anchors))
                    entries.append((_bucket(state, anchor, value), rule))
        buckets, self._filed = _table(sorted(entries), 2).T.copy()
        self._bucket_starts = np.searchsorted(buckets, np.arange(BUCKETS + 1)).astype(np.int32)
        self._anchors = _table(list(anchors), 2)


def _telling_first(rule: Rule) -> list[Condition]:
    def vagueness(condition: Condition) -> int:
        cue = condition.question.cue
        return 2 if cue is None else {"word": 0, "suffix": 1, "prefix": 1}.get(cue.kind, 3)

    return sorted(rule.conditions, key=vagueness)


def _keys_by_cue(rules: Sequence[Rule], orthography: Orthography) -> Mapping[Cue, Ints]:
    """The sorted keys of the values that the rules name."""
    keys: dict[Cue, set[int]] = {}
    for rule in rules:
        for (cue, _, _), value in rule.conditions:
            if cue is not None and value is not None:
                keys.setdefault(cue, set()).add(cue.key(value, orthography))
    return {cue: np.array(sorted(named), np.uint64) for cue, named in keys.items()}


def _table(rows: Sequence[Sequence[int]], columns: int) -> Ints:
    return np.array(rows, np.int32).reshape(-1, columns)


@kernel
def _bucket(state: int, anchor: int, value: int) -> int:
    """Sharing a bucket costs only time, since a rule is checked in full before it applies."""
    return (state * 40503 + anchor * 2731 + value) % BUCKETS


@kernel
def _apply_rules(
    tags: Ints, rows: Ints, values: Ints, grades: Ints, choices: Ints,
    rules: Ints, conditions: Ints, reach: int,
    anchors: Ints, bucket_starts: Ints, filed: Ints, ungraded: Bools,
    after: Ints, before: Ints, unsure: Ints, last_woken: Ints,
) -> None:  # fmt: skip
    """Rule `r`'s queue is a ring of places, linked by `after` and `before`, through `size + r`.

    `unsure` lists the places that must look up their next rule, and starts as every token.
    """
    size, unsure_count = len(tags), len(unsure)
    for turn in range(len(rules)):
        for at in range(unsure_count):
            place = unsure[at]
            tag, row = tags[place], rows[place]
            if turn:
                after[before[place]], before[after[place]] = after[place], before[place]
                after[place] = before[place] = place
            if not ungraded[tag] and (
                tag >= grades.shape[1] or choices[row] == (grades[row, tag] >= CAN)
            ):
                continue
            due = len(rules)
            for anchor in range(len(anchors)):
                column, there = anchors[anchor, 0], place + anchors[anchor, 1]
                value = tags[there] if column == TAG else values[rows[there], column]
                if value < 0:
                    continue
                bucket = _bucket(tag, anchor, value)
                for entry in range(bucket_starts[bucket], bucket_starts[bucket + 1]):
                    rule = filed[entry]
                    if rule >= due:
                        break
                    old, new, grade = rules[rule, 0], rules[rule, 1], rules[rule, 2]
                    if rule < turn or grades[row, new] < grade or (old != tag and old != ANY):
                        continue
                    holds = True
                    for test in range(rules[rule, 3], rules[rule, 4]):
                        column, wanted, holds = conditions[test, 0], conditions[test, 3], False
                        for near in range(
                            place + conditions[test, 1], place + conditions[test, 2] + 1
                        ):
                            found = tags[near] if column == TAG else values[rows[near], column]
                            holds |= found == wanted
                        if not holds:
                            break
                    if holds:
                        due = rule
            if due < len(rules):
                ring = size + due
                after[place], before[place] = after[ring], ring
                before[after[ring]] = place
                after[ring] = place

        unsure_count = 0
        place = after[size + turn]
        while place < size:
            tags[place] = rules[turn, 1]
            for near in range(place - reach, place + reach + 1):
                if rows[near] >= 0 and last_woken[near] != turn:
                    last_woken[near] = turn
                    unsure[unsure_count] = near
                    unsure_count += 1
            place = after[place]
