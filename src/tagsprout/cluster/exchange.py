"""Word classes by exchange: each word in turn moves to the class that explains it best.

The model is that of Clark (2003), "Combining distributional and morphological information for part
of speech induction": the class-bigram likelihood of Brown et al. (1992), a model of the spellings
in each class, and a prior that favours classes with many words. It departs from Clark in that

- spelling is a few independent features, not a letter HMM, and all counts have Dirichlet priors;
- a word's context score is damped by its frequency, so that frequent words do not claim a class
  each;
- the search is annealed from a random start before it turns greedy.

Scoring a word against every class is a few passes along the rows of one table of counts, which the
compiler vectorises.
"""

from typing import NamedTuple

import numpy as np

from tagsprout.cluster.words import FEATURE_WEIGHTS, WordStatistics
from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.kernels import kernel
from tagsprout.core.progress import Progress, silent
from tagsprout.core.vocabulary import WordClasses

DAMPING = 0.35
PAIR_PRIOR = 0.3
FEATURE_PRIOR = 0.2
SWEEPS = 20
HOT, COLD = 2.0, 0.5

_LANES = 8  # Rows are padded to whole vectors.
_NOISE = 4096  # Each word reads its noise from a random place among this many draws.
_F = np.float32
_U = np.uint32  # An unsigned index needs no check for counting from the end.


class Words(NamedTuple):
    """The arrays of `WordStatistics`."""

    counts: Ints
    starts: Ints
    neighbours: Ints
    pair_counts: Ints
    repeats: Ints
    features: Ints


class Priors(NamedTuple):
    pair_prior: np.float32
    feature_prior: np.float32
    feature_weights: Floats
    context_weights: Floats  # of each word
    size_scores: Floats  # what it scores to join a class of 0, 1, 2... words


class State(NamedTuple):
    of_word: Ints  # -1 until a word is placed; the sentence's edge is last, in a class of its own
    sizes: Ints  # the number of words in each class
    # A column for each class, and rows that count: the class before (then the edge), the class
    # after (then the edge), the class's tokens, and each value of each feature.
    table: Ints
    # The visited word's own column of the class rows, and which of those rows are not zero.
    seen: Ints
    seen_rows: Ints
    scores: Floats


def exchange(
    words: WordStatistics,
    classes: int,
    seed: int = 0,
    *,
    damping: float = DAMPING,
    sweeps: int = SWEEPS,
    progress: Progress = silent,
) -> WordClasses:
    """One annealed run. With fewer words than `classes`, there is a class for each word."""
    classes = min(classes, len(words))
    random = np.random.default_rng([seed, classes])
    arrays = Words(*(getattr(words, field) for field in Words._fields))
    model, state = _model(words, damping), _empty_state(words, classes)

    def visit(temperature: float, noise: Floats) -> None:
        noise_at = random.integers(_NOISE, size=len(words), dtype=np.int32)
        sweep(arrays, model, state, np.float32(temperature), noise, noise_at)

    while not state.sizes.all():  # Place the words at random, until every class has one.
        # The best score after Gumbel noise is a draw from the softmax of the scores.
        noise = random.gumbel(size=_NOISE + classes).astype(np.float32)
        visit(1e6, noise)
    temperatures = (*np.geomspace(HOT, COLD, sweeps), 0.0, 0.0)
    for step, temperature in enumerate(temperatures):
        progress("Finding word classes", step / len(temperatures))
        visit(temperature, noise)
    return WordClasses(words.vocabulary, state.of_word[words.rank], classes)


def _model(words: WordStatistics, damping: float) -> Priors:
    sizes = np.arange(len(words) + 1)
    size_scores = np.log(sizes + 1)
    for weight, values in zip(FEATURE_WEIGHTS, words.feature_sizes, strict=True):
        size_scores -= weight * np.log(sizes + FEATURE_PRIOR * values)
    return Priors(
        np.float32(PAIR_PRIOR),
        np.float32(FEATURE_PRIOR),
        FEATURE_WEIGHTS,
        (words.counts**-damping).astype(np.float32),
        size_scores.astype(np.float32),
    )


def _empty_state(words: WordStatistics, classes: int) -> State:
    width = -(-classes // _LANES) * _LANES
    rows = 2 * classes + 3
    return State(
        of_word=np.append(np.full(len(words), -1), classes).astype(np.int32),
        sizes=np.zeros(classes, np.int32),
        table=np.zeros((rows + words.features.max() + 1, width), np.int32),
        seen=np.zeros(rows, np.int32),
        seen_rows=np.zeros(rows, np.int32),
        scores=np.zeros(width, np.float32),
    )


@kernel
def fast_log(x: np.float32) -> np.float32:
    """The logarithm to 1e-4. Unlike the C library's, it vectorises and is the same anywhere."""
    bits = np.int32(_F(x).view(np.int32) - np.int32(0x3F3504F3))  # The bits of sqrt(1/2).
    t = np.int32((bits & np.int32(0x7FFFFF)) + np.int32(0x3F3504F3)).view(_F) - _F(1)
    series = _F(0.338614) + t * (_F(-0.270889) + t * _F(0.171650))
    return _F(np.int32(bits >> 23)) * _F(0.69314718) + t * (
        _F(0.999887) + t * (_F(-0.499413) + t * series)
    )


@kernel
def log_rising(start: np.float32, steps: np.float32) -> np.float32:
    """log(start) + log(start + 1) + ..., `steps` terms, by two-point Gaussian quadrature.

    It is exact for up to two steps, and a little high for many steps from a start near zero.
    """
    middle = start + _F(0.5) * (steps - _F(1))
    return _F(0.5) * steps * fast_log(middle * middle - (steps * steps - _F(1)) * _F(1 / 12))


@kernel
def sweep(
    words: Words,
    model: Priors,
    state: State,
    temperature: np.float32,
    noise: Floats,
    noise_at: Ints,
) -> None:
    """Move each word in turn to its best class, after adding noise."""
    counts, starts, neighbours, pair_counts, repeats, features = words
    pair_prior, feature_prior, feature_weights, context_weights, size_scores = model
    of_word, sizes, table, seen, seen_rows, scores = state
    classes, width = len(sizes), len(scores)
    after, tokens, first_feature = classes + 1, 2 * classes + 2, 2 * classes + 3
    class_prior = pair_prior * _F(classes + 1)
    for word in range(len(counts)):
        home = of_word[word]
        if home >= 0 and sizes[home] == 1:  # No class is left empty.
            continue

        # Sum the word's neighbours by class.
        found = 0
        for side in range(2):
            for at in range(starts[2 * word + side], starts[2 * word + side + 1]):
                other = of_word[_U(neighbours[at])]
                if other >= 0:
                    row = side * after + other
                    seen_rows[_U(found)] = row
                    found += seen[_U(row)] == 0
                    seen[_U(row)] += pair_counts[at]

        # Take the word out of the counts, choose its class, and put it back.
        for sign in range(-1 if home >= 0 else 1, 2, 2):
            if sign == 1:
                _score_pairs(table, seen, seen_rows, found, repeats[word], pair_prior, scores)
                count, weight = _F(counts[word]), context_weights[word]
                for c in range(width):
                    cost = _F(2) * log_rising(_F(table[tokens, c]) + class_prior, count)
                    scores[c] = weight * (scores[c] - cost)
                for feature in range(len(feature_weights)):
                    row, weight = first_feature + features[word, feature], feature_weights[feature]
                    for c in range(width if row >= first_feature else 0):
                        scores[c] += weight * fast_log(_F(table[row, c]) + feature_prior)
                best, shift = _F(-np.inf), noise_at[word]
                for c in range(classes):
                    score = scores[c] + size_scores[_U(sizes[c])]
                    score += temperature * noise[_U(shift + c)]
                    if score > best:
                        best, home = score, c
            for at in range(found):
                row = seen_rows[at]
                table[row, home] += sign * seen[row]
                if row < classes:  # Each pair of classes is in the table twice.
                    table[after + home, row] += sign * seen[row]
                elif after <= row < after + classes:
                    table[home, row - after] += sign * seen[row]
            table[home, home] += sign * repeats[word]
            table[after + home, home] += sign * repeats[word]
            table[tokens, home] += sign * counts[word]
            for feature in range(len(feature_weights)):
                if features[word, feature] >= 0:
                    table[first_feature + features[word, feature], home] += sign
            sizes[home] += sign

        of_word[word] = home
        for at in range(found):
            seen[seen_rows[at]] = 0


@kernel
def _score_pairs(
    table: Ints,
    seen: Ints,
    seen_rows: Ints,
    found: int,
    repeats: int,
    prior: np.float32,
    scores: Floats,
) -> None:
    """Set each class's score to what its pairs gain in likelihood from the word's neighbours."""
    classes = (len(seen) - 3) // 2
    for c in range(len(scores)):
        scores[c] = 0
    for at in range(found):
        row = seen_rows[at]
        steps = _F(seen[row])
        for c in range(len(scores)):
            scores[c] += log_rising(_F(table[row, c]) + prior, steps)
    # A class's pairs with itself are one cell, which both sides and the word's repeats add to.
    for at in range(classes if repeats else found):
        c = at if repeats else seen_rows[at]
        if c < classes and (repeats or seen[classes + 1 + c]):
            cell, left, right = _F(table[c, c]) + prior, _F(seen[c]), _F(seen[classes + 1 + c])
            scores[c] += log_rising(cell + left, right + _F(repeats)) - log_rising(cell, right)
