import pytest

from tagsprout.annotate.outlook import answers_needed


def test_more_accuracy_and_more_words_take_more_answers():
    needed = [answers_needed(0.85, 200, 5000, target) for target in (0.8, 0.9, 0.95, 0.98)]
    assert (
        0 == needed[0] < needed[1] < needed[2] < needed[3] < answers_needed(0.85, 200, 9000, 0.98)
    )


def test_two_stretches_take_as_long_as_the_whole_way():
    first = answers_needed(0.8, 50, 5000, 0.9)
    whole = first + answers_needed(0.9, 50 + first, 5000, 0.96)
    assert answers_needed(0.8, 50, 5000, 0.96) == pytest.approx(whole, rel=0.12)


def test_perfection_is_not_promised():
    assert answers_needed(0.95, 1000, 5000, 1) is None
