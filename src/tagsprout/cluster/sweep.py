"""The compiled inner loop of exchange clustering. `exchange.py` explains the model.

All counts are in one table, with a column for each class and these rows: the class before (and the
sentence's edge), the class after (and the edge), the class's tokens, then each value of each trait.
Scoring a word against every class is then a few passes along rows, which the compiler vectorises.
"""

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.kernels import kernel

_F = np.float32


@kernel
def fast_log(x: np.float32) -> np.float32:
    """The logarithm to about 1e-5. Unlike the C library's, it vectorises and is the same anywhere."""
    bits = np.int32(_F(x).view(np.int32) - np.int32(0x3F3504F3))  # The bits of sqrt(1/2).
    t = np.int32((bits & np.int32(0x7FFFFF)) + np.int32(0x3F3504F3)).view(_F) - _F(1)
    series = _F(0.338614) + t * (_F(-0.270889) + t * _F(0.171650))
    return _F(np.int32(bits >> 23)) * _F(0.69314718) + t * (
        _F(0.999887) + t * (_F(-0.499413) + t * series)
    )


@kernel
def log_rising(start: np.float32, steps: np.float32) -> np.float32:
    """log(start) + log(start + 1) + ..., `steps` terms, by two-point Gaussian quadrature."""
    middle = start + _F(0.5) * (steps - _F(1))
    return _F(0.5) * steps * fast_log(middle * middle - (steps * steps - _F(1)) * _F(1 / 12))


@kernel
def sweep(
    starts: Ints,
    neighbours: Ints,
    pair_counts: Ints,
    repeats: Ints,
    counts: Ints,
    trait_rows: Ints,
    trait_weights: Floats,
    context_weights: Floats,
    size_scores: Floats,
    smoothing: Floats,
    classes: int,
    table: Ints,
    sizes: Ints,
    of_word: Ints,
    words: int,
    noise: Floats,
    noise_at: Ints,
    temperatures: Floats,
    scores: Floats,
    seen: Ints,
    seen_rows: Ints,
) -> int:
    """Move each of the first `words` words to its best class, after noise. Returns the moves.

    A word of class -1 is not counted yet: its neighbours ignore it until it is placed.
    """
    after, tokens = classes + 1, 2 * classes + 2
    width = table.shape[1]
    pair_prior, trait_prior = smoothing[0], smoothing[1]
    class_prior = _F(pair_prior * after)
    moves = 0
    for word in range(words):
        found = 0
        for side in range(2):
            for at in range(starts[2 * word + side], starts[2 * word + side + 1]):
                other = of_word[neighbours[at]]
                if other >= 0:
                    row = other + side * after
                    seen_rows[found] = row
                    found += seen[row] == 0
                    seen[row] += pair_counts[at]
        old = of_word[word]
        chosen = old
        for change in (-1, 1):
            if change == 1:
                _score_context(
                    table, seen, seen_rows, found, repeats[word], classes, pair_prior, scores
                )
                count, weight = _F(counts[word]), context_weights[word]
                for c in range(width):
                    total = log_rising(_F(table[tokens, c]) + class_prior, count)
                    scores[c] = weight * (scores[c] - _F(2) * total)
                for trait in range(len(trait_weights)):
                    row, weight = trait_rows[word, trait], trait_weights[trait]
                    for c in range(width):
                        scores[c] += weight * fast_log(_F(table[row, c]) + trait_prior)
                best, heat, shift = _F(-np.inf), temperatures[word], noise_at[word]
                for c in range(classes):
                    score = scores[c] + size_scores[sizes[c]] + heat * noise[shift + c]
                    if score > best:
                        best, chosen = score, c
                if old >= 0 and sizes[old] == 0:  # No class is left empty.
                    chosen = old
            if chosen >= 0:
                for at in range(found):
                    row = seen_rows[at]
                    table[row, chosen] += change * seen[row]
                    if row < classes:
                        table[after + chosen, row] += change * seen[row]
                    elif after <= row < after + classes:
                        table[chosen, row - after] += change * seen[row]
                table[chosen, chosen] += change * repeats[word]
                table[after + chosen, chosen] += change * repeats[word]
                table[tokens, chosen] += change * counts[word]
                for trait in range(len(trait_weights)):
                    table[trait_rows[word, trait], chosen] += change
                sizes[chosen] += change
        for at in range(found):
            seen[seen_rows[at]] = 0
        of_word[word] = chosen
        moves += chosen != old
    return moves


@kernel
def _score_context(
    table: Ints,
    seen: Ints,
    seen_rows: Ints,
    found: int,
    repeats: int,
    classes: int,
    prior: np.float32,
    scores: Floats,
) -> None:
    """The gain in the bigrams' likelihood from adding a word with these neighbours to each class."""
    width = table.shape[1]
    for c in range(width):
        scores[c] = 0
    for at in range(found):
        row = seen_rows[at]
        steps = _F(seen[row])
        for c in range(width):
            scores[c] += log_rising(_F(table[row, c]) + prior, steps)
    # A class's pairs with itself are one cell, which both sides add to.
    for at in range(classes if repeats else found):
        c = at if repeats else seen_rows[at]
        if c < classes and (repeats or seen[classes + 1 + c]):
            cell, left, right = _F(table[c, c]) + prior, _F(seen[c]), _F(seen[classes + 1 + c])
            scores[c] += log_rising(cell + left, right + _F(repeats)) - log_rising(cell, right)
