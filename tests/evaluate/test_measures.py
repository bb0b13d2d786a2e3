from itertools import permutations
from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.evaluate import measures

pairs = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30)


def test_untagged_gold_is_not_scored_and_a_missing_prediction_is_wrong():
    gold, predicted = np.array([0, 1, -1, 1, 1]), np.array([0, 1, 0, -1, -1])
    assert measures.accuracy(gold, predicted) == 0.5
    assert measures.many_to_one(gold, predicted) == 0.5
    assert measures.one_to_one(gold, predicted) == 0.5


def test_split_classes_cost_one_to_one_but_not_many_to_one():
    gold, classes = np.array([0, 0, 0, 0, 1, 1]), np.array([2, 2, 1, 1, 0, 0])
    assert measures.many_to_one(gold, classes) == 1
    assert measures.one_to_one(gold, classes) == pytest.approx(4 / 6)
    completeness = 1 - (4 / 6) / log2(3)
    assert measures.v_measure(gold, classes) == pytest.approx(2 * completeness / (1 + completeness))


@given(pairs)
def test_one_to_one_is_the_best_of_all_pairings(tokens):
    gold, classes = np.array(tokens).T
    best = max((np.array(names)[classes] == gold).mean() for names in permutations(range(4)))
    assert measures.one_to_one(gold, classes) == pytest.approx(best)


def test_v_measure_of_one_class():
    assert measures.v_measure(np.array([0, 1]), np.array([0, 0])) == 0
    assert measures.v_measure(np.array([0, 0]), np.array([3, 3])) == 1


def test_kappa_worked_example():
    first = np.repeat([0, 0, 1, 1, -1, 0], [20, 5, 10, 15, 3, 4])
    second = np.repeat([0, 1, 0, 1, 0, -1], [20, 5, 10, 15, 3, 4])
    assert measures.kappa(first, second) == pytest.approx((0.7 - 0.5) / (1 - 0.5))
    assert measures.kappa(np.array([2, 2]), np.array([2, 2])) == 1


def test_calibration_gaps_in_different_bins_do_not_cancel():
    confidence = np.array([1.0, 1.0, 0.25, 0.25])
    correct = np.array([True, False, True, False])
    assert measures.calibration_error(confidence, correct) == pytest.approx((0.5 + 0.25) / 2)
