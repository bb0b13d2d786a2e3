"""The CRF's loss on one sentence, and its gradient.

The loss is the cross-entropy from the labels to the model. A token is either *given*, with a
distribution that the model should reproduce, or *free*, with a weight for each tag that it may
have; a token with no label is free, with equal weights. Free tokens are summed out. Beside a given
token with a soft label they see its expected transition scores, which makes the loss an upper
bound there; it is exact everywhere else.
"""

from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.kernels import kernel
from tagsprout.sequence.lanes import (
    LANES,
    at_least,
    exp,
    first_lane,
    largest,
    load,
    maximum,
    spread,
    store,
    total,
    zero_rows,
)

_NEGLIGIBLE = 1e-5  # A tag with a smaller share passes nothing on, which makes large tagsets quick.


class Targets(NamedTuple):
    """The labels' rows, `padded`. The last row is that of the tokens with no label."""

    shares: Floats
    logs: Floats
    free: Bools
    weights: Floats  # float32, for each row


class Moves(NamedTuple):
    """Tags x padded tags: the transition scores, their exponentials, and their gradient."""

    scores: Floats
    factors: Floats
    gradient: Floats


class Sheet(NamedTuple):
    """Working space, with a row for each token of a sentence."""

    scores: Floats
    gradient: Floats
    factors: Floats
    forward: Floats
    backward: Floats
    free_scores: Floats
    weights: Floats

    @classmethod
    def of(cls, tokens: int, tags: int) -> "Sheet":
        return cls(*(zero_rows(tokens, tags) for _ in range(6)), np.zeros(tokens, np.float32))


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
    _add_expectations(sheet, moves, sheet.scores, np.int64(0), length, 1.0)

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
                for other in range(len(moves.scores)):
                    if start > 0:
                        free_scores[start, other] += (
                            shares[rows[start - 1], tag] * moves.scores[tag, other]
                        )
                    if end < length:
                        free_scores[end - 1, tag] += (
                            shares[rows[end], other] * moves.scores[tag, other]
                        )
            _add_expectations(sheet, moves, free_scores, start, end, -1.0)
        else:
            for lane in range(0, width, LANES):
                share = load(shares, rows[start], lane)
                store(sheet.forward, start, lane, share)
                expected = share * spread(weights[start])
                store(gradient, start, lane, load(gradient, start, lane) - expected)
        if start > 0:
            weight = min(weights[start - 1], weights[start])
            for block in range(0, width, LANES):
                live = at_least(load(sheet.forward, start - 1, block), spread(_NEGLIGIBLE))
                while live:
                    tag = block + first_lane(live)
                    live &= live - 1
                    before = spread(weight * sheet.forward[start - 1, tag])
                    for lane in range(0, width, LANES):
                        both = before * load(sheet.forward, start, lane)
                        store(moves.gradient, tag, lane, load(moves.gradient, tag, lane) - both)
        start = end


@kernel
def _add_expectations(
    sheet: Sheet, moves: Moves, scores: Floats, start: int, end: int, sign: float
) -> None:
    """Forward-backward over some tokens. Leaves their marginals in `sheet.forward`."""
    factors, forward, backward, weights = (
        sheet.factors,
        sheet.forward,
        sheet.backward,
        sheet.weights,
    )
    width = scores.shape[1]
    for at in range(start, end):
        highest = load(scores, at, 0)
        for lane in range(LANES, width, LANES):
            highest = maximum(highest, load(scores, at, lane))
        top = spread(largest(highest))
        for lane in range(0, width, LANES):
            store(factors, at, lane, exp(load(scores, at, lane) - top))
            store(forward, at, lane, spread(at == start))
        for block in range(0, width if at > start else 0, LANES):
            live = at_least(load(forward, at - 1, block), spread(_NEGLIGIBLE))
            while live:
                tag = block + first_lane(live)
                live &= live - 1
                before = spread(forward[at - 1, tag])
                for lane in range(0, width, LANES):
                    arriving = before * load(moves.factors, tag, lane)
                    store(forward, at, lane, load(forward, at, lane) + arriving)
        mass = spread(0.0)
        for lane in range(0, width, LANES):
            mass = mass + load(forward, at, lane) * load(factors, at, lane)
        scale = spread(np.float32(1) / total(mass))
        for lane in range(0, width, LANES):
            store(factors, at, lane, load(factors, at, lane) * scale)
            store(forward, at, lane, load(forward, at, lane) * load(factors, at, lane))
            store(backward, at, lane, spread(at == end - 1))

    for at in range(end - 1, start - 1, -1):
        weight = sign * min(weights[at], weights[max(at - 1, start)])
        for block in range(0, width if at > start else 0, LANES):
            live = at_least(load(forward, at - 1, block), spread(_NEGLIGIBLE))
            while live:
                tag = block + first_lane(live)
                live &= live - 1
                before, mass = spread(weight * forward[at - 1, tag]), spread(0.0)
                for lane in range(0, width, LANES):
                    onward = load(factors, at, lane) * load(backward, at, lane)
                    onward = onward * load(moves.factors, tag, lane)
                    mass = mass + onward
                    both = load(moves.gradient, tag, lane) + before * onward
                    store(moves.gradient, tag, lane, both)
                backward[at - 1, tag] = total(mass)
        for lane in range(0, width, LANES):
            share = load(forward, at, lane) * load(backward, at, lane)
            store(forward, at, lane, share)
            expected = share * spread(sign * weights[at])
            store(sheet.gradient, at, lane, load(sheet.gradient, at, lane) + expected)
