"""Each decoder against enumeration of every tag sequence."""

from itertools import pairwise, product

import numpy as np
import pytest

from tagsprout.core.tagset import UNTAGGED, Tagset
from tagsprout.sequence.dense import DenseChain, decode_paths
from tagsprout.sequence.forward_backward import forward_backward
from tagsprout.sequence.lattice import Chain, Lattice, in_shards
from tagsprout.sequence.ranking import rank, rank_independent
from tagsprout.sequence.simd import zero_rows
from tagsprout.sequence.viterbi import viterbi

TAGS = 3
TAGSET = Tagset.of("ABC")
OFFSETS = np.array([0, 1, 6, 8, 12])


def problem(seed, order):
    random = np.random.default_rng(seed)
    table = random.normal(0, 2, (5, TAGS))
    table[1, 0] = table[2, 1:] = -np.inf
    rows = random.integers(0, 5, OFFSETS[-1])
    size = TAGS + 1
    states = np.tile(np.arange(size, dtype=np.int32), (size, 1))
    if order == 2:  # Some pairs have a state of their own, and the others back off.
        own = random.random((size, size)) < 0.7
        states[own] = size + np.arange(own.sum())
    transitions = random.normal(0, 2, (states.max() + 1, size)).astype(np.float32)
    return table[rows], Lattice.of(OFFSETS, rows, table), Chain(states, transitions)


def transitions_of(tags, chain):
    path = [TAGS, TAGS, *tags, TAGS]
    return [(chain.states[a, b], c) for a, b, c in zip(path, path[1:], path[2:], strict=False)]


def enumerate_paths(scores, chain):
    """Every possible sequence with its score, best first."""
    scored = [
        (
            scores[range(len(tags)), tags].sum()
            + sum(chain.transitions[m] for m in transitions_of(tags, chain)),
            tags,
        )
        for tags in product(range(TAGS), repeat=len(scores))
    ]
    return sorted((path for path in scored if path[0] > -np.inf), reverse=True)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("seed", range(6))
def test_sparse_decoders_agree_with_enumeration(seed, order):
    scores, lattice, chain = problem(seed, order)
    best, posteriors = viterbi(lattice, chain), forward_backward(lattice, chain)
    ranking = rank(TAGSET, lattice, chain, 5)
    probabilities, used = np.zeros(scores.shape), np.zeros(chain.transitions.shape)
    for sentence, (start, end) in enumerate(pairwise(OFFSETS)):
        paths = enumerate_paths(scores[start:end], chain)
        total = np.logaddexp.reduce([score for score, _ in paths])
        assert tuple(best[start:end]) == paths[0][1]
        assert posteriors.log_totals[sentence] == pytest.approx(total, abs=1e-4)
        none = [(-np.inf, (UNTAGGED,) * (end - start))] * 5
        for place, (score, tags) in enumerate([*paths, *none][:5]):
            assert tuple(ranking.tags[place, start:end]) == tags
            assert ranking.probabilities[place, sentence] == pytest.approx(
                np.exp(score - total), 1e-4
            )
        for score, tags in paths:
            probabilities[range(start, end), tags] += np.exp(score - total)
            for transition in transitions_of(tags, chain):
                used[transition] += np.exp(score - total)
    np.testing.assert_allclose(posteriors.table(*scores.shape), probabilities, atol=1e-5)
    np.testing.assert_allclose(posteriors.transitions, used, atol=1e-5)


@pytest.mark.parametrize("tags", [1, 3, 8, 17, 40])
def test_dense_decoders_agree_with_the_sparse_ones(tags):
    random = np.random.default_rng(tags)
    table = random.normal(0, 3, (OFFSETS[-1], tags)).astype(np.float32)
    transitions = random.normal(0, 1.5, (tags, tags)).astype(np.float32)
    lattice = Lattice.of(OFFSETS, np.arange(len(table)), table)
    chain = Chain.first_order(np.pad(transitions, (0, 1)))
    scores = zero_rows(*table.shape) - np.float32(1e9)
    scores[:, :tags] = table

    expected = forward_backward(lattice, chain).table(*table.shape)
    dense = DenseChain(transitions)
    np.testing.assert_allclose(dense.marginals(OFFSETS, scores), expected, atol=1e-3)
    best, sure = np.empty(len(table), np.int16), np.empty(len(table), np.float32)
    decode_paths(OFFSETS, scores, dense.packed, best, sure)
    assert best.tolist() == viterbi(lattice, chain).tolist()
    np.testing.assert_allclose(sure, expected[np.arange(len(best)), best], atol=1e-3)


def test_a_long_ambiguous_sentence_neither_underflows_nor_runs_out_of_room():
    length, tags = 30_000, 10
    table = np.log(np.arange(1, tags + 1))[None] - 500
    lattice = Lattice.of(np.array([0, length]), np.zeros(length), table)
    chain = Chain.independent(tags)
    best = viterbi(lattice, chain)
    assert (best == tags - 1).all()
    np.testing.assert_allclose(forward_backward(lattice, chain).of(best), 10 / 55, rtol=1e-3)
    assert np.count_nonzero(np.diff(rank(Tagset(), lattice, chain, 2).tags, axis=0)) == 1


def test_independent_tokens_rank_by_the_product_of_their_probabilities():
    probabilities = np.array([[0.6, 0.4, 0], [0.1, 0, 0.9]], np.float32)
    ranking = rank_independent(TAGSET, probabilities, np.array([0, 2]), 3)
    assert ranking.tags.tolist() == [[0, 2], [1, 2], [0, 0]]
    np.testing.assert_allclose(ranking.probabilities[:, 0], [0.54, 0.36, 0.06], rtol=1e-5)


def test_shards_hold_whole_sentences():
    shards = [(s.start, s.stop, offsets.tolist()) for s, offsets in in_shards(OFFSETS, 4)]
    assert shards == [(0, 6, [0, 1, 6]), (6, 8, [0, 2]), (8, 12, [0, 4])]
