from collections import Counter
from itertools import pairwise
from math import lgamma, log
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.cluster import exchange as model
from tagsprout.cluster.consensus import cluster_fast, cluster_words, consensus, find_clusterings
from tagsprout.cluster.exchange import Words, exchange, log_rising, sweep
from tagsprout.cluster.words import FEATURE_WEIGHTS, WordStatistics, shape
from tagsprout.core.corpus import Corpus
from tagsprout.core.vocabulary import WordClasses
from tagsprout.evaluate.measures import many_to_one

WORD = st.sampled_from(["a", "ab", "bab", "Ab", "cab", "c", ".", "12"])
SENTENCES = st.lists(st.lists(WORD, min_size=1, max_size=6), min_size=1, max_size=8)


def test_shapes():
    words = ["ka", "Ka", "हिन्दी", "ta'an", "7ulh", "3.5", "१२", "«", "$"]
    expected = "plain capital plain plain plain number number punctuation symbol"
    assert list(map(shape, words)) == expected.split()


@pytest.mark.parametrize("start", [3.3, 40.3, 1e6])
@pytest.mark.parametrize("steps", [0, 1, 2, 7, 1000])
def test_log_rising_is_near_the_gamma_function(start, steps):
    exact = lgamma(start + steps) - lgamma(start)
    found = log_rising(np.float32(start), np.float32(steps))
    assert found == pytest.approx(exact, rel=0.02, abs=1e-3)


def log_likelihood(corpus, words, of_rank, classes):
    """The model's joint probability with no damping, counted afresh."""
    pairs, tokens = Counter(), Counter()
    for start, end in pairwise(corpus.offsets):
        path = of_rank[words.rank[corpus.word_ids[start:end]]].tolist()
        pairs.update(pairwise([classes, *path, classes]))
        tokens.update(path)
    prior, sizes = model.PAIR_PRIOR, np.bincount(of_rank, minlength=classes)
    total = sum(lgamma(count + prior) - lgamma(prior) for count in pairs.values())
    total -= 2 * sum(lgamma(tokens[c] + prior * (classes + 1)) for c in range(classes))
    total += sum(lgamma(size + 1) for size in sizes)
    prior = model.FEATURE_PRIOR
    for values, weight, kinds in zip(
        words.features.T, FEATURE_WEIGHTS, words.feature_sizes, strict=True
    ):
        cells = Counter(zip(values[values >= 0], of_rank[values >= 0], strict=True))
        total += weight * sum(lgamma(count + prior) - lgamma(prior) for count in cells.values())
        total += weight * np.sum(values < 0) * log(prior)
        total -= weight * sum(lgamma(size + prior * kinds) for size in sizes)
    return total


@patch.object(model, "PAIR_PRIOR", 5.0)  # Where `log_rising` is all but exact.
@given(SENTENCES, st.integers(0, 100))
def test_a_words_scores_are_the_likelihoods_of_its_moves(sentences, seed):
    corpus, classes = Corpus.from_words([*sentences, ["w", "x", "y", "z"]]), 3
    words = WordStatistics.of(corpus)
    arrays = Words(*(getattr(words, field) for field in Words._fields))
    weights, state = model._model(words, damping=0), model._empty_state(words, classes)
    random = np.random.default_rng(seed)
    noise = random.gumbel(size=200).astype(np.float32)
    for _ in range(2):
        places = random.integers(100, size=len(words), dtype=np.int32)
        sweep(arrays, weights, state, np.float32(1e6), noise, places)
    # Visit only the commonest word, and read the scores that it leaves behind.
    of_rank = state.of_word[:-1].copy()
    others = np.bincount(of_rank[1:], minlength=classes)
    if others[of_rank[0]]:
        sweep(
            arrays._replace(counts=words.counts[:1]), weights, state, np.float32(0), noise, places
        )
        found = state.scores[:classes] + weights.size_scores[others]
        moved = (np.append(c, of_rank[1:]) for c in range(classes))
        exact = np.array([log_likelihood(corpus, words, m, classes) for m in moved])
        assert found - found[0] == pytest.approx(exact - exact[0], abs=0.05)
        assert state.of_word[0] == found.argmax()


@given(SENTENCES, st.integers(1, 12))
def test_no_class_is_empty(sentences, classes):
    corpus = Corpus.from_words(sentences)
    found = exchange(WordStatistics.of(corpus), classes)
    assert found.count == min(classes, len(corpus.vocabulary))
    assert set(found.of_word) == set(range(found.count))


def test_the_consensus_and_one_run_find_a_toy_languages_tags(toy, finds_the_tags):
    assert finds_the_tags(toy, cluster_words(toy, 5))
    assert many_to_one(toy.tags, cluster_fast(toy, 10).of_word[toy.word_ids]) == 1


def test_threads_change_nothing_and_the_seed_does(toy):
    def found(seed, threads):
        return [run.of_word.tolist() for run in find_clusterings(toy, seed, threads)]

    assert found(0, 1) == found(0, 3) != found(1, 1)


def test_the_consensus_follows_most_runs_unless_vectors_outweigh_them():
    vocabulary = Corpus.from_words([list("abcd")]).vocabulary
    votes = [[0, 0, 1, 1], [1, 1, 0, 0], [0, 1, 1, 1]]
    clusterings = [WordClasses(vocabulary, np.array(vote), 2) for vote in votes]
    counts = np.array([2, 2, 3, 3])
    assert consensus(clusterings, counts, 2).of_word.tolist() == [1, 1, 0, 0]
    vectors = 3 * np.eye(2)[[0, 1, 1, 0]]
    first, second, third, fourth = consensus(clusterings, counts, 2, vectors).of_word
    assert first == fourth != second == third
