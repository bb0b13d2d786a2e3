"""Applying a sequence of rules without a pass over the text for each.

The result is that of applying the rules in order, each at all of its matches at once. But each
token is visited once, to look up the first rule that matches it, and waits in that rule's queue.
The queues then empty in order, and a change sends only the tokens within its reach back to look
up their next rule. So time goes with tokens and changes, not with tokens times rules.
"""

from typing import NamedTuple

from tagsprout.core.arrays import Ints
from tagsprout.core.kernels import kernel

BUCKETS = 1 << 15
BATCH = 1024  # Places looked up together, so that their words stay in the processor's cache.
TAG = -1  # In place of a cue's column, where a condition is on a tag.
ANY = -1  # In place of a rule's old tag.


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
