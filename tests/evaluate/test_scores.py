from itertools import product

import numpy as np
import pytest

from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.evaluate import scores
from tagsprout.evaluate.folds import split_folds
from tagsprout.evaluate.scores import bootstrap_interval, paired_p_value

GOLD = Corpus.from_tagged(
    [
        [("a", "D"), ("b", "N"), ("c", "V")],
        [("x", None)],
        [("a", "D"), ("x", None), ("c", "N")],
        [("d", "N")],
    ]
)
D, N, V = range(3)
PREDICTED = np.array([D, N, N, V, D, V, N, -1])


def test_a_worked_example():
    found = scores.score_tags(GOLD, PREDICTED)
    assert (found.accuracy, found.sentence_accuracy) == (4 / 6, 1 / 3)
    assert found.tags["N"] == scores.TagScore(3, 3, 2 / 3, 2 / 3, 2 / 3)
    assert found.tags["V"] == scores.TagScore(1, 0, None, 0, 0)
    assert found.confusions == (scores.Confusion("N", None, 1), scores.Confusion("V", "N", 1))


def test_a_word_is_known_only_if_training_gave_it_a_tag():
    training = Corpus.from_tagged([[("a", "D"), ("b", None), ("c", "V")]])
    found = scores.score_familiarity(GOLD, PREDICTED, scores.known_tokens(GOLD, training))
    assert found == scores.Familiarity(4, 3 / 4, 2, 1 / 2)


def test_a_tagger_does_not_differ_from_itself():
    found = scores.compare(GOLD, PREDICTED, PREDICTED)
    assert found == scores.Comparison(4 / 6, 0, (0, 0), 1, 1)


def test_the_bootstrap_resamples_sentences_not_words():
    # Sentences that are wholly right or wholly wrong are 400 trials, however long they are.
    low, high = bootstrap_interval(np.repeat([10, 0], 200), np.full(400, 10))
    assert (low, high) == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.005)


def test_the_paired_test_agrees_with_enumeration():
    leads = np.array([3, 1, 1, -1, 2, 0, 2, -2, 1, 1])
    totals = np.array(list(product([1, -1], repeat=len(leads)))) @ leads
    assert paired_p_value(leads) == pytest.approx(np.mean(abs(totals) >= leads.sum()), abs=0.015)


@pytest.mark.parametrize("interleaved", [False, True])
def test_each_tagged_sentence_is_tested_once_and_never_seen_in_training(interleaved):
    corpus = Corpus.from_tagged([(f"{n}", "N" if n % 4 else None)] * (n + 1) for n in range(11))
    tested = []
    for fold in split_folds(corpus, 3, interleaved=interleaved):
        words = [corpus.vocabulary.words[word] for word in corpus.word_ids[fold.tokens]]
        assert words == fold.test.words(0, len(fold.test))
        assert set(fold.training.vocabulary.words) == set(corpus.vocabulary.words) - set(words)
        tested += fold.tokens.tolist()
    assert sorted(tested) == np.flatnonzero(corpus.tags >= 0).tolist()


def test_more_folds_than_sentences():
    with pytest.raises(TagsproutError, match="4 folds of 3 tagged sentences"):
        list(split_folds(GOLD, 4))
