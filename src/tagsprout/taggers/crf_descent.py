"""One pass of stochastic gradient descent on the CRF's loss.

Steps are AdaGrad's (Duchi et al. 2011), a sentence at a time. Features are dropped at random
(Wager et al. 2013), and rare words are now and then hidden altogether, so that the model learns
what to do with the words that it will not know.
"""

from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.kernels import kernel
from tagsprout.sequence.lanes import LANES, exp, largest, load, maximum, spread, sqrt, store
from tagsprout.taggers.crf_gradient import Moves, Sheet, Targets, sentence_gradient
from tagsprout.taggers.features import WINDOW, Pairs, pair_key
from tagsprout.taggers.hashing import Keys, find, mix

_CHANCES = 1 << 16
_SETTLED = 1e-2  # A token whose gradient is smaller than this changes no weight.


class Examples(NamedTuple):
    """The training text. Form `f + len(hiding)` is form `f` as it would look if it were unknown."""

    offsets: Ints
    forms: Ints
    label_rows: Ints
    trait_rows: Ints  # forms x traits
    reaches: Ints
    pair_slots: Keys
    hiding: Floats  # The chance that each form is hidden.


class Learner(NamedTuple):
    """Weights, and AdaGrad's sums of their squared gradients."""

    weights: Floats
    squares: Floats
    move_squares: Floats
    window: Ints
    active: Ints  # For each token of a sentence, the rows of the features that it kept...
    counts: Ints  # ...and how many they are.


class Step(NamedTuple):
    rate: float
    l2: float
    dropout: float
    damping: float


@kernel
def descend(
    sentences: Ints,
    examples: Examples,
    pairs: Pairs,
    targets: Targets,
    learner: Learner,
    moves: Moves,
    sheet: Sheet,
    step: Step,
    seed: np.uint64,
) -> None:
    weights, squares, move_squares, _, active, counts = learner
    scores, gradient, logs = sheet.scores, sheet.gradient, targets.logs
    width, waiting = weights.shape[1], 0
    rate, l2, damping = spread(step.rate), spread(step.l2), spread(step.damping)
    for sentence in sentences:
        start, end = examples.offsets[sentence], examples.offsets[sentence + 1]
        draw = mix(seed, np.uint64(sentence))
        _choose_features(examples, pairs, learner, start, end, step.dropout, draw)
        for at in range(end - start):
            for lane in range(0, width, LANES):
                score = spread(0.0)
                for feature in range(counts[at]):
                    score = score + load(weights, active[at, feature], lane)
                padding = load(logs, len(logs) - 1, lane)
                store(scores, at, lane, score * spread(1 / (1 - step.dropout)) + padding)

        sentence_gradient(sheet, moves, targets, examples.label_rows[start:end])

        for at in range(end - start):
            size = spread(0.0)
            for lane in range(0, width, LANES):
                size = maximum(size, load(gradient, at, lane) * load(gradient, at, lane))
            if largest(size) < (_SETTLED * sheet.weights[at]) ** 2:
                continue
            for feature in range(counts[at]):
                row = active[at, feature]
                for lane in range(0, width, LANES):
                    slope = load(gradient, at, lane) + l2 * load(weights, row, lane)
                    square = load(squares, row, lane) + slope * slope
                    store(squares, row, lane, square)
                    change = rate * slope / sqrt(square + damping)
                    store(weights, row, lane, load(weights, row, lane) - change)

        # The transitions wait until their update costs little beside the tokens'.
        waiting += end - start
        if waiting >= width or sentence == sentences[-1]:
            waiting = 0
            for tag in range(len(moves.scores)):
                for lane in range(0, width, LANES):
                    slope = load(moves.gradient, tag, lane)
                    square = load(move_squares, tag, lane) + slope * slope
                    score = load(moves.scores, tag, lane) - rate * slope / sqrt(square + damping)
                    store(move_squares, tag, lane, square)
                    store(moves.scores, tag, lane, score)
                    store(moves.factors, tag, lane, exp(score))
                    store(moves.gradient, tag, lane, spread(0.0))


@kernel
def _choose_features(
    examples: Examples,
    pairs: Pairs,
    learner: Learner,
    start: int,
    end: int,
    dropout: float,
    draw: np.uint64,
) -> None:
    _, forms, _, trait_rows, reaches, pair_slots, hiding = examples
    templates, pair_traits = pairs
    window, active, counts = learner.window, learner.active, learner.counts
    for at in range(end - start + 2 * WINDOW):
        form = (
            forms[start + at - WINDOW] if WINDOW <= at < end - start + WINDOW else len(hiding) - 1
        )
        draw = _next(draw)
        window[at] = form + len(hiding) * (_chance(draw) < hiding[form] * _CHANCES)
    dropped = int(dropout * _CHANCES)
    for at in range(end - start):
        count = 0
        for trait in range(len(reaches)):
            reach = reaches[trait]
            for place in range(2 * reach + 1):
                row = trait_rows[window[at + WINDOW - reach + place], trait]
                draw = _next(draw)
                active[at, count] = row + place
                count += (row > 0) & (_chance(draw) >= dropped)
        for template in range(len(templates)):
            row = find(pair_slots, pair_key(templates, pair_traits, template, window, at + WINDOW))
            draw = _next(draw)
            active[at, count] = row
            count += (row > 0) & (_chance(draw) >= dropped)
        counts[at] = count


@kernel
def _next(draw: np.uint64) -> np.uint64:
    """Knuth's linear congruential generator."""
    return draw * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@kernel
def _chance(draw: np.uint64) -> int:
    return np.int64(draw >> np.uint64(48))  # type: ignore[return-value]
