import random

import numpy as np
import pytest

from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.lexicon import MINOR_TAG, Lexicon
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UPOS
from tagsprout.taggers import context
from tagsprout.taggers.context import Choices, as_listed, choose, contexts_of
from tests.annotating import WORDS, sentences

GOLD = Corpus.from_tagged(sentences())


def listed(corpus, **entries):
    known = [(word, [tag]) for tag, words in WORDS.items() for word in words]
    lexicon = Lexicon.of([*known, (".", ["PUNCT"]), *entries.items()])
    return Labels(UPOS, lexicon.table(UPOS, MINOR_TAG), lexicon.rows(corpus, Orthography()))


def chosen(corpus, labels):
    return choose(corpus, Choices.of(as_listed(labels)), np.zeros(len(corpus.vocabulary), int))


@pytest.mark.parametrize("tags", [("DET", "PRON"), ("PRON", "DET"), ("DET", "PRON", "VERB")])
@pytest.mark.parametrize("part", [context._PART, 400])
def test_each_use_gets_the_listed_tag_that_other_words_have_there(tags, part, monkeypatch):
    monkeypatch.setattr(context, "_PART", part)
    assert (chosen(GOLD, listed(GOLD, lo=tags)).best == GOLD.tags_in(UPOS)).all()


def test_a_word_with_no_label_gets_none():
    choices = chosen(GOLD, listed(GOLD))
    unknown = GOLD.word_ids == GOLD.vocabulary.ids["lo"]
    assert (choices.best[unknown] == len(UPOS)).all()
    assert (choices.labels(listed(GOLD))[0].rows[unknown] == -1).all()


def test_the_new_labels_keep_each_choice_and_allow_no_other_tag():
    labels = listed(GOLD, lo=["DET", "PRON"])
    choices = chosen(GOLD, labels)
    new, origins = choices.labels(labels)
    assert (new.table.argmax(axis=1)[new.rows] == choices.best).all()
    assert (origins[new.rows] == labels.rows).all()
    assert ((new.table > 0) == (labels.table[origins] > 0)).all()
    assert len(new.table) == len(np.unique(labels.rows)) + 1


def test_the_ratios_are_those_counted_from_all_other_words():
    pick, rng = random.Random(0), np.random.default_rng(0)
    corpus = Corpus.from_words(pick.choices("abcdef", k=pick.randint(1, 6)) for _ in range(15))
    table = rng.dirichlet(np.ones(3), 6).astype(np.float32)
    labels = Labels(UPOS, np.pad(table, ((0, 0), (0, len(UPOS) - 3))), corpus.word_ids)
    choices, classes, words = Choices.of(labels), np.arange(6) % 2, corpus.word_ids
    order, starts = corpus.uses_by_word
    contexts = contexts_of(corpus, choices.best, classes, context.CONTEXTS)
    by_word = {kind: each[order] for kind, each in contexts.items()}
    found = context._log_ratios(starts, choices.take(order), by_word)[order.argsort()]

    counted = np.zeros((len(corpus), len(UPOS)))
    np.put_along_axis(counted, choices.tags, choices.shares, axis=1)
    counted *= corpus.counts[words, None] ** -context.DAMPING
    smoothing = context.SMOOTHING
    for token, word in enumerate(words):
        others, ratios = counted[words != word], 0
        for kind, weight in context.CONTEXTS.items():
            alike = counted[(words != word) & (contexts[kind] == contexts[kind][token])]
            expected = alike.sum() * others.sum(axis=0) / (others.sum() + smoothing)
            ratios += weight * np.log((alike.sum(axis=0) + smoothing) / (expected + smoothing))
        wanted = ratios[choices.tags[token]] * (choices.shares[token] > 0)
        np.testing.assert_allclose(found[token], wanted, atol=1e-4)
