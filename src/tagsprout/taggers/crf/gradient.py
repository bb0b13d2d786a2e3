"""The CRF's loss on one sentence, and its gradient.

The loss is the cross-entropy from the labels to the model. A token is either *given*, with a
distribution that the model should reproduce, or *free*, with a weight for each tag that it may
have; a token with no label is free, with equal weights. Free tokens are summed out. Beside a given
token with a soft label they see its expected transition scores, which makes the loss an upper
bound there; it is exact everywhere else.
"""

from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints, normalise_rows
from tagsprout.core.kernels import kernel
from tagsprout.core.labels import Labels
from tagsprout.sequence.dense import NEGLIGIBLE, Moves, Sheet, add_expectations
from tagsprout.sequence.simd import (
    LANES,
    at_least,
    first_lane,
    load,
    spread,
    store,
    total,
    zero_rows,
)


class Targets(NamedTuple):
    """The labels' rows, `padded`. The last row is that of the tokens with no label."""

    shares: Floats
    logs: Floats
    free: Bools
    weights: Floats  # float32, for each row

    @classmethod
    def of(
        cls, labels: Labels, weights: Floats | None, choices: Bools | None
    ) -> tuple["Targets", Ints]:
        """The targets, and the row of each token."""
        count, tags = labels.table.shape
        weights = np.ones(count) if weights is None else weights
        choices = np.zeros(count, bool) if choices is None else choices
        shares = zero_rows(count + 1, tags)
        shares[:, :tags] = normalise_rows(np.vstack([labels.table, np.ones(tags, np.float32)]))
        with np.errstate(divide="ignore"):
            logs = np.maximum(np.log(shares * np.float32(tags)), np.float32(-1e4))
        logs[count, :tags] = 0
        free = np.append(choices & (np.count_nonzero(labels.table, axis=1) > 1), True)
        # A row that says nothing is no label.
        says = (labels.table.sum(axis=1) > 0) & (weights > 0)
        rows = np.append(np.where(says, np.arange(count), count), count).astype(np.int32)
        return cls(shares, logs, free, np.append(weights, 0).astype(np.float32)), rows[labels.rows]

    @property
    def counts(self) -> Floats:
        """How much a token of each row counts for each tag."""
        return self.shares * self.weights[:, None]


@kernel
def sentence_gradient(sheet: Sheet, moves: Moves, targets: Targets, rows: Ints) -> None:
    """From `sheet.scores` and the tokens' label rows, set `sheet.gradient`; add to the moves'."""
    shares, logs, free, row_weights = targets
    gradient, weights, free_scores = sheet.gradient, sheet.weights, sheet.free_scores
    length, width, unlabelled = len(rows), shares.shape[1], len(free) - 1
    weight, labelled = 0.0, 0
    for at in range(length):
        if rows[at] != unlabelled:
            weight, labelled = weight + row_weights[rows[at]], labelled + 1
    for at in range(length):
        weights[at] = row_weights[rows[at]] if rows[at] != unlabelled else weight / labelled
        for lane in range(0, width, LANES):
            store(gradient, at, lane, spread(0.0))
    # A plain 0 would be a literal type, for which Numba compiles the callee a second time.
    add_expectations(sheet, moves, sheet.scores, np.int64(0), length, 1.0)  # type: ignore[arg-type]

    # Take away what the labels expect: a given token at a time, or a run of free ones.
    start = np.int64(0)
    while start < length:
        end = start + 1
        if free[rows[start]]:
            while end < length and free[rows[end]]:
                end += 1
            for at in range(start, end):
                for lane in range(0, width, LANES):
                    score = load(sheet.scores, at, lane) + load(logs, rows[at], lane)
                    store(free_scores, at, lane, score)
            for tag in range(len(moves.scores)):
                for lane in range(0, width, LANES):
                    move = load(moves.scores, tag, lane)
                    if start > 0:
                        entering = move * spread(shares[rows[start - 1], tag])
                        store(free_scores, start, lane, load(free_scores, start, lane) + entering)
                    if end < length:
                        free_scores[end - 1, tag] += total(move * load(shares, rows[end], lane))
            add_expectations(sheet, moves, free_scores, start, end, -1.0)  # type: ignore[arg-type]
        else:
            for lane in range(0, width, LANES):
                share = load(shares, rows[start], lane)
                store(sheet.forward, start, lane, share)
                expected = share * spread(weights[start])
                store(gradient, start, lane, load(gradient, start, lane) - expected)
        if start > 0:
            weight = min(weights[start - 1], weights[start])
            for block in range(0, width, LANES):
                live = at_least(load(sheet.forward, start - 1, block), spread(NEGLIGIBLE))
                while live:
                    tag = block + first_lane(live)
                    live &= live - 1
                    before = spread(weight * sheet.forward[start - 1, tag])
                    for lane in range(0, width, LANES):
                        both = before * load(sheet.forward, start, lane)
                        store(moves.gradient, tag, lane, load(moves.gradient, tag, lane) - both)
        start = end
