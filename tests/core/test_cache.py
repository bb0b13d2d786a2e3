from dataclasses import dataclass

import numpy as np
import pytest
from scipy import sparse

from tagsprout.core.files import cache as module
from tagsprout.core.files.cache import NO_CACHE, Cache
from tagsprout.core.vocabulary import Vocabulary, WordClasses

WORDS = Vocabulary(("a", "ŋ"), ("a", "Ŋ"))


@dataclass
class Found:
    classes: WordClasses
    links: sparse.csr_array
    table: np.ndarray
    affixes: tuple
    share: float | None


def compute():
    links = sparse.csr_array(np.array([[0, 2], [0, 0], [1, 0]], np.float32))
    table = np.arange(6, dtype=np.int16).reshape(2, 3).T
    return [Found(WordClasses(WORDS, np.array([1, 0]), 2), links, table, ("", ("ŋ",)), None)]


def never():
    raise AssertionError("computed again")


def test_a_result_comes_back_whole_and_still_shares_what_it_shared(tmp_path):
    Cache(tmp_path).about("text", shared=(WORDS,)).keep("found", compute)
    (kept,), (made,) = (
        Cache(tmp_path).about("text", shared=(WORDS,)).keep("found", never),
        compute(),
    )
    assert kept.classes.vocabulary is WORDS
    assert (kept.classes.of_word.tolist(), kept.classes.count) == ([1, 0], 2)
    np.testing.assert_array_equal(kept.links.toarray(), made.links.toarray(), strict=True)
    np.testing.assert_array_equal(kept.table, made.table, strict=True)
    assert (kept.affixes, kept.share) == (made.affixes, None)


@pytest.mark.parametrize(
    "other",
    [
        (np.array([0, 1, 0, 0]), WORDS),
        (np.zeros((2, 2), int), WORDS),
        (np.zeros(4, float), WORDS),
        (np.zeros(4, int), Vocabulary(("a", "n"), ("a", "Ŋ"))),
    ],
)
def test_other_grounds_give_another_result(tmp_path, other):
    assert Cache(tmp_path).about(np.zeros(4, int), WORDS).keep("n", lambda: 1) == 1
    assert Cache(tmp_path).about(np.zeros(4, int), WORDS).keep("n", never) == 1
    assert Cache(tmp_path).about(*other).keep("n", lambda: 2) == 2


def test_another_installation_computes_its_own(tmp_path, monkeypatch):
    Cache(tmp_path).about().keep("n", lambda: 1)
    monkeypatch.setattr(module, "_installation", lambda: "upgraded")
    assert Cache(tmp_path).about().keep("n", lambda: 2) == 2


def test_no_damage_to_the_file_changes_a_result(tmp_path):
    cache, path = Cache(tmp_path).about(), tmp_path / "row.safetensors"
    cache.keep("row", lambda: np.arange(3))
    whole = path.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            found = cache.get("row")
            assert found is None or found.tolist() == [0, 1, 2]


def test_a_file_under_another_results_name_is_made_again(tmp_path):
    cache = Cache(tmp_path).about()
    cache.keep("one", lambda: 1)
    (tmp_path / "one.safetensors").rename(tmp_path / "two.safetensors")
    assert cache.keep("two", lambda: 2) == 2


def test_a_folder_that_cannot_be_written_costs_only_time(tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert Cache(tmp_path / "cache").about().keep("n", lambda: 1) == 1


def test_with_no_folder_nothing_is_kept():
    assert [NO_CACHE.about("text").keep("n", lambda n=n: n) for n in (1, 2)] == [1, 2]
