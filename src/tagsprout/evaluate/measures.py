"""How well one array of tags matches another. Every score is a share, from 0 to 1.

`gold` and `predicted` hold an id for each token. A token with a negative gold id is not scored,
and one with a negative predicted id is wrong. V-measure is from Rosenberg and Hirschberg (2007),
and kappa from Cohen (1960).
"""

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints


def contingency(gold: Ints, predicted: Ints, tags: int = 0) -> Ints:
    """Tokens by gold id (rows) and predicted id (columns), with at least `tags` of each.

    An extra, last column counts the tokens that have no prediction.
    """
    scored = gold >= 0
    rows = max(tags, int(gold.max(initial=0)) + 1)
    columns = max(tags, int(predicted.max(initial=0)) + 1) + 1
    column = np.where(predicted[scored] < 0, columns - 1, predicted[scored].astype(np.int64))
    cells = gold[scored].astype(np.int64) * columns + column
    return np.bincount(cells, minlength=rows * columns).reshape(rows, columns)


def accuracy(gold: Ints, predicted: Ints) -> float:
    """The share of tokens with exactly the gold id. Both must use the same tagset."""
    scored = gold >= 0
    return float((gold[scored] == predicted[scored]).mean())


def many_to_one(gold: Ints, predicted: Ints) -> float:
    """Accuracy once each class takes its commonest gold tag."""
    table = contingency(gold, predicted)
    return float(table[:, :-1].max(axis=0).sum() / table.sum())


def one_to_one(gold: Ints, predicted: Ints) -> float:
    """Accuracy under the best pairing in which no two classes take the same tag."""
    from scipy.optimize import linear_sum_assignment

    table = contingency(gold, predicted)
    return float(table[linear_sum_assignment(table[:, :-1], maximize=True)].sum() / table.sum())


def v_measure(gold: Ints, predicted: Ints) -> float:
    """The harmonic mean of homogeneity and completeness."""
    table = contingency(gold, predicted)
    apart = _entropy(table.sum(axis=0)) + _entropy(table.sum(axis=1))
    return max(0.0, 2 * (apart - _entropy(table)) / apart) if apart else 1.0


def _entropy(counts: Ints) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log(shares)).sum())


def kappa(first: Ints, second: Ints) -> float:
    """Cohen's agreement beyond chance, over the tokens that both have tagged. At most 1."""
    both = (first >= 0) & (second >= 0)
    if not both.any():
        return 0.0
    tags = int(max(first.max(), second.max())) + 1
    table = contingency(first[both], second[both], tags)[:, :-1]
    chance = (table.sum(axis=0) / table.sum()) @ (table.sum(axis=1) / table.sum())
    return float((np.trace(table) / table.sum() - chance) / (1 - chance)) if chance < 1 else 1.0


def calibration_error(confidence: Floats, correct: Bools, bins: int = 10) -> float:
    """The mean gap between confidence and accuracy, over tokens in bins of equal width."""
    bin_of = np.minimum((confidence * bins).astype(np.int64), bins - 1)
    gaps = np.bincount(bin_of, confidence.astype(np.float64) - correct)
    return float(np.abs(gaps).sum() / len(correct))
