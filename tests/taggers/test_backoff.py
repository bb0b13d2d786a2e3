import numpy as np

from tagsprout.taggers.backoff import Backoff


def test_keys_that_differ_in_their_last_bit_keep_their_own_counts():
    """As a word's do, inside a sentence and at its start."""
    firsts = np.random.default_rng(0).integers(1, 1 << 62, 2000, dtype=np.uint64)
    keys, tags = np.append(firsts, firsts + 1)[:, None], np.repeat([0, 1], len(firsts))
    backoff = Backoff.of(keys, tags, np.ones(len(keys)), 1, 0)
    refined = backoff.refine(np.zeros((len(keys), 2), np.float32), keys)
    np.testing.assert_array_equal(refined, np.eye(2)[tags] / 2)
    assert backoff.lacks(firsts + 2).all()
