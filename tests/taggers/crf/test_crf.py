from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.core.vocabulary import WordClasses
from tagsprout.sequence.dense import Transitions, Workspace
from tagsprout.taggers.crf.descent import Targets, sentence_gradient
from tagsprout.taggers.crf_training import FROM_BELIEFS, CrfOptions, train_crf

TAGSET = Tagset.of("ABC")
TABLE = np.array([[1, 0, 0], [0, 0, 1], [0.5, 0.3, 0.2], [0.5, 0, 0.5], [0.7, 0.3, 0]], np.float32)
HARD, OTHER, SOFT, CHOICE, TILTED, MISSING = 0, 1, 2, 3, 4, -1


def loss(scores, transitions, rows):
    """By enumeration. Given tokens count by their expected scores, and the rest are summed out."""
    paths = np.array(list(product(range(3), repeat=len(rows))))
    totals = scores[range(len(rows)), paths].sum(axis=1)
    totals += transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    probabilities = np.vstack([TABLE, np.ones(3)])[rows][range(len(rows)), paths]
    free = np.isin(rows, [CHOICE, TILTED, MISSING])
    _, group = np.unique(paths * free, axis=0, return_inverse=True)
    expected = np.bincount(group, totals * probabilities[:, ~free].prod(axis=1))
    weights = np.bincount(group, probabilities[:, free].prod(axis=1)) / np.bincount(group)
    return np.logaddexp.reduce(totals) - np.log(weights @ np.exp(expected))


def slopes(function, point):
    steps = 1e-5 * np.eye(point.size).reshape(-1, *point.shape)
    return (
        np.reshape([function(point + d) - function(point - d) for d in steps], point.shape) / 2e-5
    )


@pytest.mark.parametrize(
    "rows",
    [
        [HARD],
        [HARD, OTHER, HARD, HARD],
        [SOFT, SOFT, HARD],
        [MISSING, HARD, MISSING, MISSING, OTHER],
        [CHOICE, TILTED, MISSING, HARD],
        [SOFT, MISSING, SOFT, CHOICE],
    ],
)
def test_the_gradient_agrees_with_finite_differences(rows):
    random = np.random.default_rng(len(rows))
    scores, transitions = random.normal(size=(len(rows), 3)), random.normal(size=(3, 3))
    choices = np.isin(range(len(TABLE)), [CHOICE, TILTED])
    targets, target_rows = Targets.of(Labels(TAGSET, TABLE, np.array(rows)), None, choices)
    workspace, chain = Workspace.of(len(rows), 3), Transitions.of(transitions)
    workspace.scores[:] = -1e4
    workspace.scores[:, :3] = scores

    sentence_gradient(workspace, chain, targets, target_rows)

    by_score = slopes(lambda moved: loss(moved, transitions, rows), scores)
    by_transition = slopes(lambda moved: loss(scores, moved, rows), transitions)
    np.testing.assert_allclose(workspace.gradient[:, :3], by_score, atol=1e-4)
    np.testing.assert_allclose(chain.gradient[:, :3], by_transition, atol=1e-4)


def words(*sentences):
    return Corpus.from_words(sentence.split() for sentence in sentences)


def test_the_confidence_reproduces_soft_labels():
    sentences = np.random.default_rng(0).choice(["mi", "ka", "su"], (600, 6)).tolist()
    corpus = Corpus.from_words(sentences)
    beliefs = np.array([[0.7, 0.2, 0.1], [0.1, 0.5, 0.4], [0.05, 0.05, 0.9]], np.float32)
    tagger = train_crf(corpus, Labels(TAGSET, beliefs, corpus.word_ids), options=FROM_BELIEFS)
    assert np.abs(tagger.probabilities(corpus) - beliefs[corpus.word_ids]).mean() < 0.03


def test_context_decides_a_choice_but_not_a_soft_label():
    corpus = words(*["the cat", "we eat", "the run", "we run"] * 30)
    tagset = Tagset.of(["D", "N", "V", "P"])
    table = np.vstack([np.eye(4), [0, 0.5, 0.5, 0]]).astype(np.float32)
    labels = Labels(tagset, table, np.tile([0, 1, 3, 2, 0, 4, 3, 4], 30))
    options = replace(FROM_BELIEFS, epochs=20)
    text = words("the run", "we run")

    chosen = train_crf(corpus, labels, choices=np.ones(5, bool), options=options)
    assert chosen.probabilities(text)[[1, 3], [1, 2]].min() > 0.9
    soft = train_crf(corpus, labels, options=options)
    assert soft.probabilities(text)[[1, 3], [1, 2]].max() < 0.7


def test_a_heavier_row_wins():
    corpus = words(*["mi"] * 200)
    labels = Labels(TAGSET, TABLE[:2], np.arange(200) % 2)
    tagger = train_crf(corpus, labels, weights=np.array([1, 4]), options=FROM_BELIEFS)
    assert tagger.probabilities(words("mi"))[0, 2] == pytest.approx(0.8, abs=0.05)


def test_classes_carry_tags_to_words_that_only_the_raw_text_has():
    random = np.random.default_rng(0)
    spellings = ["".join(letters) for letters in random.choice(list("aeikmnstu"), (600, 7))]
    corpus = words(*spellings * 3)
    kinds = np.arange(600, dtype=np.int32) % 3
    rows = np.where(corpus.word_ids < 500, kinds[corpus.word_ids], -1)
    labels = Labels(TAGSET, np.eye(3, dtype=np.float32), rows)
    unlabelled = words(*spellings[500:])

    def right(classes):
        return np.mean(train_crf(corpus, labels, classes).tag(unlabelled).tags == kinds[500:])

    assert right([WordClasses(corpus.vocabulary, kinds, 3)]) > 0.9 > 0.6 > right([])


def test_a_word_two_places_away_is_seen():
    corpus = Corpus.from_tagged(
        [[("a", "A"), ("of", "A"), ("x", "B")], [("b", "A"), ("of", "A"), ("x", "C")]] * 20
    )
    assert train_crf(corpus, Labels.hard(corpus)).tag(corpus).tags.tolist() == corpus.tags.tolist()


def test_turkic_capitals_fold_to_their_own_letters():
    corpus = Corpus.from_tagged([[("ılık", "A")], [("ilik", "B")]] * 20)
    turkic = Orthography(case_folding="turkic")
    tagger = train_crf(corpus, Labels.hard(corpus), orthography=turkic)
    assert tagger.tag(words("ILIK", "İLİK")).tags.tolist() == [0, 1]


def test_regularisation_lowers_the_confidence():
    corpus = Corpus.from_tagged([[("mi", "A")], [("ka", "B")]] * 50)

    def confidence(l2):
        tagger = train_crf(corpus, Labels.hard(corpus), options=CrfOptions(l2=l2, emissions=False))
        return tagger.tag(corpus, confidence=True).confidence.mean()

    assert 0.5 < confidence(5.0) < confidence(0.0) - 0.05
