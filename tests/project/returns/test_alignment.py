import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.project.returns.alignment import WindowIndex, align, align_tagged, in_runs

keys = st.lists(st.integers(1, 5), max_size=40).map(lambda each: np.array(each, np.uint16))


@given(keys, keys)
def test_only_equal_tokens_are_paired(new, old):
    partners = align(new, old)
    assert (new[partners >= 0] == old[partners[partners >= 0]]).all()


@given(st.integers(0, 10**6))
def test_moved_deleted_and_inserted_stretches_are_followed(seed):
    random = np.random.default_rng(seed)
    old = random.permutation(2000).astype(np.uint16) + 1
    stretches = np.split(np.arange(2000), np.sort(random.choice(200, 8, replace=False)) * 10)
    stretches.append(np.full(25, -1))
    truth = np.concatenate([stretches[at] for at in random.permutation(10)[:8]])
    assert (align(np.where(truth >= 0, old[truth], 9999).astype(np.uint16), old) == truth).all()


def test_a_respelled_word_goes_by_its_place_and_a_split_one_by_its_tag():
    old, new = np.array([1, 2, 3, 4, 5], np.uint16), np.array([1, 9, 3, 7, 8, 5], np.uint16)
    tags = np.array([1, 1, 1, 2, 3, 1]), np.array([1, 1, 1, 3, 1])
    partners = align_tagged(new, old, *tags, np.array([0, 6]))
    assert partners.tolist() == [0, 1, 2, -1, 3, 4]


@given(st.integers(0, 10**6))
def test_short_sentences_are_followed_in_any_order_and_through_a_respelling(seed):
    random = np.random.default_rng(seed)
    ends = np.cumsum(random.integers(4, 12, 30))
    old = random.permutation(ends[-1]).astype(np.uint16) + 2
    old[ends - 1] = 1  # The full stop.
    sentences = np.split(np.arange(ends[-1]), ends[:-1])
    moved = [sentences[at] for at in random.permutation(30)[:25]]
    truth, offsets = np.concatenate(moved), np.cumsum([0, *map(len, moved)])
    new = old[truth]
    new[respelled := random.integers(len(new))] = 9999
    assert (align_tagged(new, old, new, old, offsets) == truth).all()
    truth[respelled] = -1
    assert (align(new, old, offsets) == truth).all()


@pytest.mark.parametrize("indexed", [False, True])
def test_the_window_index_rules_out_only_what_an_alignment_would(indexed):
    random, ruled_out, shared = np.random.default_rng(0), 0, 0
    for _ in range(300):
        old = random.integers(1, 30, random.integers(8, 200)).astype(np.uint16)
        share, parts = random.random(), []
        for length in random.integers(1, 14, random.integers(1, 12)):
            start, other = random.integers(len(old)), random.integers(1, 30, length)
            parts.append(old[start : start + length] if random.random() < share else other)
        new, offsets = np.concatenate(parts).astype(np.uint16), np.cumsum([0, *map(len, parts)])
        index = WindowIndex(old, new) if indexed else WindowIndex(old)
        possible = index.may_share_half(new, offsets, len(old), indexed)
        found = in_runs(align(new, old, offsets), len(old), offsets).sum()
        assert possible or 2 * found < min(len(new), len(old))
        ruled_out, shared = ruled_out + (not possible), shared + (2 * found >= len(new))
    assert ruled_out > 80 and shared > 80
