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
from tagsprout.sequence.dense import NEGLIGIBLE, Transitions, Workspace, add_expectations
from tagsprout.sequence.simd import (
    LANES,
    at_least,
    broadcast,
    first_lane,
    load,
    store,
    total,
    zero_rows,
)


class Targets(NamedTuple):
    """The labels' rows, `padded`. The last row is that of the tokens with no label."""

    probabilities: Floats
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
        probabilities = zero_rows(count + 1, tags)
        probabilities[:, :tags] = normalise_rows(
            np.vstack([labels.table, np.ones(tags, np.float32)])
        )
        with np.errstate(divide="ignore"):
            logs = np.maximum(np.log(probabilities * np.float32(tags)), np.float32(-1e4))
        logs[count, :tags] = 0
        free = np.append(choices & (np.count_nonzero(labels.table, axis=1) > 1), True)
        # A row that says nothing is no label.
        says = (labels.table.sum(axis=1) > 0) & (weights > 0)
        rows = np.append(np.where(says, np.arange(count), count), count).astype(np.int32)
        return cls(probabilities, logs, free, np.append(weights, 0).astype(np.float32)), rows[
            labels.rows
        ]

    @property
    def counts(self) -> Floats:
        """How much a token of each row counts for each tag."""
        return self.probabilities * self.weights[:, None]


@kernel
def sentence_gradient(
    workspace: Workspace, transitions: Transitions, targets: Targets, rows: Ints
) -> None:
    """Sets the workspace's gradient from its scores and the labels; adds to the transitions'."""
    probabilities, logs, free, row_weights = targets
    gradient, weights, free_scores = workspace.gradient, workspace.weights, workspace.free_scores
    length, width, unlabelled = len(rows), probabilities.shape[1], len(free) - 1
    weight, labelled = 0.0, 0
    for at in range(length):
        if rows[at] != unlabelled:
            weight, labelled = weight + row_weights[rows[at]], labelled + 1
    for at in range(length):
        weights[at] = row_weights[rows[at]] if rows[at] != unlabelled else weight / labelled
        for lane in range(0, width, LANES):
            store(gradient, at, lane, broadcast(0.0))
    # A plain 0 would be a literal type, for which Numba compiles the callee a second time.
    add_expectations(workspace, transitions, workspace.scores, np.int64(0), length, 1.0)  # type: ignore[arg-type]

    # Take away what the labels expect: a given token at a time, or a run of free ones.
    start = np.int64(0)
    while start < length:
        end = start + 1
        if free[rows[start]]:
            while end < length and free[rows[end]]:
                end += 1
            for at in range(start, end):
                for lane in range(0, width, LANES):
                    score = load(workspace.scores, at, lane) + load(logs, rows[at], lane)
                    store(free_scores, at, lane, score)
            for tag in range(len(transitions.scores)):
                for lane in range(0, width, LANES):
                    transition = load(transitions.scores, tag, lane)
                    if start > 0:
                        entering = transition * broadcast(probabilities[rows[start - 1], tag])
                        store(free_scores, start, lane, load(free_scores, start, lane) + entering)
                    if end < length:
                        free_scores[end - 1, tag] += total(
                            transition * load(probabilities, rows[end], lane)
                        )
            add_expectations(workspace, transitions, free_scores, start, end, -1.0)  # type: ignore[arg-type]
        else:
            for lane in range(0, width, LANES):
                share = load(probabilities, rows[start], lane)
                store(workspace.forward, start, lane, share)
                expected = share * broadcast(weights[start])
                store(gradient, start, lane, load(gradient, start, lane) - expected)
        if start > 0:
            weight = min(weights[start - 1], weights[start])
            for block in range(0, width, LANES):
                live = at_least(load(workspace.forward, start - 1, block), broadcast(NEGLIGIBLE))
                while live:
                    tag = block + first_lane(live)
                    live &= live - 1
                    before = broadcast(weight * workspace.forward[start - 1, tag])
                    for lane in range(0, width, LANES):
                        both = before * load(workspace.forward, start, lane)
                        store(
                            transitions.gradient,
                            tag,
                            lane,
                            load(transitions.gradient, tag, lane) - both,
                        )
        start = end
