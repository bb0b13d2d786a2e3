import numpy as np

from tagsprout.annotate.slips import SlipModel, correction_odds, is_confirmed

OPINIONS = np.tile([0.9, 0.09, 0.01], (20, 1))


def test_the_rate_of_slips_follows_the_second_looks():
    def rate(looks):
        return SlipModel.fit(OPINIONS, dict.fromkeys(range(10), looks) if looks else {}).rate

    assert rate([2, 2]) < rate(None) < 0.05 < rate([2, 0])


def test_an_answer_is_doubted_as_far_as_it_is_surprising_and_less_once_it_is_repeated():
    model, said = SlipModel(0.1, np.full(3, 1 / 3)), np.array([0, 1, 2, 2, -1])
    found = model.of_words(OPINIONS[:5], said, {3: [2, 2]})
    expected, odd, oddest, repeated = found[np.arange(4), said[:4]]
    assert expected > 0.99 > odd > 0.5 > oddest
    assert repeated > 0.8
    np.testing.assert_allclose(found[4], OPINIONS[4])


def test_a_word_comes_back_until_two_looks_agree_and_at_most_twice():
    assert [is_confirmed(tags) for tags in ([1], [1, 2], [1, 1], [1, 2, 3])] == [0, 0, 1, 1]


def test_it_takes_several_corrections_to_outweigh_a_firm_belief():
    corrected = np.array([[0, 1, 0], [0, 2, 0], [0, 0, 2], [3, 2, 0]])
    odds = correction_odds(corrected, np.array([100]))
    assert (OPINIONS[:4] * odds).argmax(axis=1).tolist() == [0, 1, 0, 0]


def test_many_corrections_among_far_more_uses_show_only_a_second_tag():
    def main_tag(uses):
        return (OPINIONS[0] * correction_odds(np.array([0, 0, 12]), np.array([uses]))).argmax()

    assert (main_tag(20), main_tag(300)) == (2, 0)
