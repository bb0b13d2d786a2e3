"""One pass of stochastic gradient descent on the CRF's loss.

Steps are AdaGrad's (Duchi et al. 2011), a sentence at a time. Features are dropped at random
(Wager et al. 2013), and rare words are now and then hidden altogether, so that the model learns
what to do with the words that it will not know.

The loss is the cross-entropy from the labels to the model. A token is either *given*, with a
distribution that the model should reproduce, or *free*, with a weight for each tag that it may
have; a token with no label is free, with equal weights. Free tokens are summed out. Beside a given
token with a soft label they see its expected transition scores, which makes the loss an upper bound
there; it is exact everywhere else.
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
    exp,
    first_lane,
    largest,
    load,
    sqrt,
    store,
    total,
    zero_rows,
)
from tagsprout.taggers.crf.features import WINDOW, Pairs, fill_window, list_pairs
from tagsprout.taggers.hashing import Keys, find_all, mix

LONGEST = 256  # Longer sentences are learned in pieces.
_CHANCES = 1 << 16
_SETTLED = 1e-2  # Tags whose gradient is smaller than this change no weight.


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
    add_expectations(workspace, transitions, workspace.scores, 0, length, 1.0)

    # Take away what the labels expect: a given token at a time, or a run of free ones.
    start = 0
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
            add_expectations(workspace, transitions, free_scores, start, end, -1.0)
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


class TrainingSet(NamedTuple):
    """The training text. Form `f + len(word_dropout)` is form `f` as it would look if unknown."""

    offsets: Ints
    forms: Ints
    label_rows: Ints
    attribute_rows: Ints  # forms x attributes
    reaches: Ints
    pair_slots: Keys
    word_dropout: Floats  # The chance that each form is hidden.


class AdaGradState(NamedTuple):
    """Weights, and AdaGrad's sums of their squared gradients."""

    weights: Floats
    squares: Floats
    transition_squares: Floats
    window: Ints
    pair_keys: Keys
    pair_rows: Ints
    active: Ints  # For each token of a sentence, the rows of the features that it kept...
    counts: Ints  # ...and how many they are.

    @classmethod
    def of(cls, rows: int, tags: int, reaches: Ints, pairs: Pairs) -> "AdaGradState":
        most = int((2 * reaches + 1).sum()) + len(pairs.templates) + 1
        return cls(
            zero_rows(rows, tags),
            zero_rows(rows, tags),
            zero_rows(tags, tags),
            *pairs.working_space(LONGEST),
            np.zeros((LONGEST, most), np.int32),
            np.zeros(LONGEST, np.int64),
        )


class StepSettings(NamedTuple):
    rate: float
    l2: float
    dropout: float
    damping: float


@kernel
def descend(
    sentences: Ints,
    examples: TrainingSet,
    pairs: Pairs,
    targets: Targets,
    learner: AdaGradState,
    transitions: Transitions,
    workspace: Workspace,
    step: StepSettings,
    seed: np.uint64,
) -> None:
    weights, squares, transition_squares, _, _, _, active, counts = learner
    scores, gradient, logs = workspace.scores, workspace.gradient, targets.logs
    width, waiting = weights.shape[1], 0
    rate, l2, damping = broadcast(step.rate), broadcast(step.l2), broadcast(step.damping)
    for sentence in sentences:
        start, end = examples.offsets[sentence], examples.offsets[sentence + 1]
        rows = examples.label_rows[start:end]
        draw = mix(seed, np.uint64(sentence))
        _choose_features(examples, pairs, learner, start, end, step.dropout, draw)
        for at in range(end - start):
            for lane in range(0, width, LANES):
                score = broadcast(0.0)
                for feature in range(counts[at]):
                    score = score + load(weights, active[at, feature], lane)
                score = score * broadcast(1 / (1 - step.dropout)) + load(logs, len(logs) - 1, lane)
                store(scores, at, lane, score)

        sentence_gradient(workspace, transitions, targets, rows)

        for at in range(end - start):
            settled = _SETTLED * workspace.weights[at]
            for lane in range(0, width, LANES):
                error = load(gradient, at, lane)
                if largest(error * error) < settled * settled:
                    continue
                for feature in range(counts[at]):
                    row = active[at, feature]
                    slope = error + l2 * load(weights, row, lane)
                    square = load(squares, row, lane) + slope * slope
                    store(squares, row, lane, square)
                    change = rate * slope / sqrt(square + damping)
                    store(weights, row, lane, load(weights, row, lane) - change)

        # The transitions wait until their update costs little beside the tokens'.
        waiting += end - start
        if waiting >= width or sentence == sentences[-1]:
            waiting = 0
            for tag in range(len(transitions.scores)):
                for lane in range(0, width, LANES):
                    slope = load(transitions.gradient, tag, lane)
                    square = load(transition_squares, tag, lane) + slope * slope
                    score = load(transitions.scores, tag, lane) - rate * slope / sqrt(
                        square + damping
                    )
                    store(transition_squares, tag, lane, square)
                    store(transitions.scores, tag, lane, score)
                    store(transitions.factors, tag, lane, exp(score))
                    store(transitions.gradient, tag, lane, broadcast(0.0))


@kernel
def _choose_features(
    examples: TrainingSet,
    pairs: Pairs,
    learner: AdaGradState,
    start: int,
    end: int,
    dropout: float,
    draw: np.uint64,
) -> None:
    _, forms, _, attribute_rows, reaches, pair_slots, word_dropout = examples
    _, _, _, window, pair_keys, pair_rows, active, counts = learner
    length, templates = end - start, len(pairs.templates)
    fill_window(window, forms, start, end, len(word_dropout) - 1)
    for at in range(WINDOW, length + WINDOW):
        draw = _next(draw)
        window[at] += len(word_dropout) * (_chance(draw) < word_dropout[window[at]] * _CHANCES)
    list_pairs(pairs, window, length, pair_keys)
    find_all(pair_slots, pair_keys[: templates * length], pair_rows)
    dropped = int(dropout * _CHANCES)
    for at in range(length):
        count = 0
        for attribute in range(len(reaches)):
            reach = reaches[attribute]
            for place in range(2 * reach + 1):
                row = attribute_rows[window[at + WINDOW - reach + place], attribute]
                draw = _next(draw)
                active[at, count] = row + place
                count += (row > 0) & (_chance(draw) >= dropped)
        for template in range(templates):
            row = pair_rows[template * length + at]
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
