import numpy as np
import pytest

from tagsprout.taggers.hashing import KeyTable


def test_keys_that_differ_only_in_their_lowest_bit_are_kept_apart():
    keys = np.array([7 << 32 | 4, 7 << 32 | 5], np.uint64)
    assert KeyTable.of(keys, np.array([1, 2])).find(keys).tolist() == [1, 2]


@pytest.mark.parametrize("count", [0, 1, 5, 21])
def test_a_search_goes_on_past_full_buckets_and_round_the_end(count):
    keys = np.arange(1, count + 2, dtype=np.uint64) << np.uint64(32) | np.uint64(0xFFFF)
    table = KeyTable.of(keys[:-1], np.arange(1, count + 1))
    assert table.find(keys).tolist() == [*range(1, count + 1), 0]
