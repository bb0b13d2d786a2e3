import numpy as np
import pytest

from tagsprout.evidence.parallel.alignment import LONGEST, OurWords, TheirWords, align


def aligned(ours, theirs, beginnings=None):
    """Each of our tokens' strongest counterpart, and the links."""
    offsets = [np.cumsum([0, *map(len, side)]) for side in (ours, theirs)]
    words, stems = (np.concatenate(side).astype(np.int32) for side in (ours, theirs))
    starts = beginnings or (np.full(len(words), -1), np.full(len(stems), -1))
    links, _ = align(
        OurWords(offsets[0], np.column_stack([words, words]), np.int32(starts[0])),
        TheirWords(offsets[1], stems, np.int32(starts[1]), np.zeros(len(stems), np.int32)),
        np.ones((words.max() + 1, 1), np.float32),
    )
    best, order = np.full(len(words), -1), np.argsort(links.weights)
    best[links.ours[order]] = links.theirs[order]
    return best, links


def cipher(pairs, seed=0):
    """Sentences, and the same words in any order."""
    random = np.random.default_rng(seed)
    ours = [random.choice(60, random.integers(3, 9), replace=False) for _ in range(pairs)]
    return ours, [random.permutation(sentence) for sentence in ours]


def test_a_hundred_pairs_in_free_word_order_are_enough():
    ours, theirs = cipher(100)
    best, _ = aligned(ours, theirs)
    assert np.mean(np.concatenate(theirs)[best] == np.concatenate(ours)) > 0.97


def test_a_rare_word_takes_only_what_the_others_leave():
    ours, theirs = cipher(100)
    _, links = aligned([[99, 1, 2, 3], *ours], [[1, 2, 99, 3], *theirs])
    own = links.ours == 0
    weights = np.bincount(links.theirs[own], links.weights[own], 4)
    assert weights[2] > np.delete(weights, 2).sum()


def test_words_that_start_alike_are_linked_at_first_sight():
    best, _ = aligned([[0, 1, 2]], [[0, 1, 2]], ([7, -1, -1], [-1, -1, 7]))
    assert best[0] == 2


@pytest.mark.parametrize("sizes", [(20_000, 20_000), (20_000, 900), (1, 5000), (LONGEST + 1, 7)])
def test_a_very_long_pair_is_linked_only_near_its_diagonal(sizes):
    _, links = aligned(*([np.arange(size) % 50] for size in sizes))
    distance = np.abs((links.ours + 0.5) / sizes[0] - (links.theirs + 0.5) / sizes[1])
    assert len(distance) and distance.max() <= LONGEST / max(sizes) + 1 / min(sizes)
    assert np.all((links.weights > 0) & (links.weights <= 1))
