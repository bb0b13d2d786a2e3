import numpy as np
import pytest

from tagsprout.annotate.groups import COHESION, MOST_USES, _expected_fix, best_groups


def groups_of(doubts, after, words=None):
    size = len(doubts)
    contexts = {kind: np.arange(size) for kind in COHESION} | {"word after": np.array(after)}
    words = np.zeros(size, int) if words is None else np.array(words)
    found = np.arange(size) + 100, words, np.zeros(size, int), np.array(doubts), contexts
    return list(best_groups(*found, np.zeros(2, int)))


@pytest.mark.parametrize(("doubt", "cohesion"), [(0.1, 0.5), (0.4, 0.2), (0.45, 0.9)])
def test_the_expected_fix_is_that_of_a_majority_vote(doubt, cohesion):
    size = 1 / cohesion - 1
    wrong = np.random.default_rng(0).beta(doubt * size, (1 - doubt) * size, 200_000)
    gained = np.mean(wrong - np.minimum(wrong, 1 - wrong))
    assert _expected_fix(np.array(doubt), np.array(cohesion)) == pytest.approx(gained, abs=0.003)


def test_doubtful_uses_in_one_context_are_one_question_and_each_word_has_one():
    first, second = groups_of([0.4] * 6 + [0.01] * 3 + [0.3], [0] * 6 + [1] * 4, [0] * 9 + [1])
    assert (first.kind, first.tokens.tolist()) == ("word after", [*range(100, 106)])
    assert (second.kind, second.tokens.tolist()) == ("use", [109])
    assert first.gain > second.gain


def test_no_group_is_too_long_to_read():
    (group,) = groups_of([0.4] * (MOST_USES + 1), [0] * (MOST_USES + 1))
    assert len(group.tokens) == 1
