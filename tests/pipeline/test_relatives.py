import numpy as np

from tagsprout.pipeline import relatives
from tagsprout.pipeline.relatives import SMOOTHING, Relation, paradigm_cells


def test_words_share_a_cell_where_their_stems_take_the_same_two_endings():
    spellings = ["walked", "walking", "jumped", "jumping", "sacred"]
    words, cells = paradigm_cells(spellings)
    of = {spelling: set(cells[words == word]) for word, spelling in enumerate(spellings)}
    assert of["walked"] == of["jumped"] != of["walking"] == of["jumping"]
    assert len(of["walked"]) == 1
    assert of["sacred"] == set()


def test_a_word_is_judged_by_its_groups_without_itself(monkeypatch):
    monkeypatch.setattr(relatives, "_CELLS", 4)
    beliefs = np.array([[1, 0], [1, 0], [0, 1], [0, 1], [0, 1], [1, 0]], np.float32)
    relation = Relation.of(np.arange(6), np.array([0, 0, 0, 1, 1, 2]), 1)
    ratios = relation.log_ratios(beliefs, np.ones(6, np.float32))
    usual = np.array([2, 3]) / 5
    wanted = np.log((np.array([2, 0]) + SMOOTHING) / (2 * usual + SMOOTHING))
    np.testing.assert_allclose(ratios[2], wanted, rtol=1e-5)
    assert ratios[5].tolist() == [0, 0]
