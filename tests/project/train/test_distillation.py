import logging
from types import SimpleNamespace

import numpy as np
import pytest

from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.project.train import TrainOptions, distillation, train_tagger

pytest.importorskip("torch")

RANDOM = np.random.default_rng(0)
WORDS = ["".join(RANDOM.choice(list("abcdefghijklmnop"), 6)) for _ in range(300)]
TAG_OF = {word: "AB"[index % 2] for index, word in enumerate(WORDS)}
TAGGED = Corpus.from_tagged([(word, TAG_OF[word])] for word in WORDS[:100])
UNSEEN = Corpus.from_tagged([(word, TAG_OF[word])] for word in WORDS[100:])
RAW = Corpus.from_words([word] for word in WORDS * 3)


def stand_in(misleading):
    """An encoder that knows each word's tag, which its spelling does not show."""

    def encode(corpus, threads, progress):
        signs = np.array([TAG_OF[word] == "A" for word in corpus.words(0, len(corpus))])
        signs[len(TAGGED) :] ^= misleading
        return np.outer(signs, np.ones(8))

    return lambda name: SimpleNamespace(encode=encode)


@pytest.mark.parametrize("method", ["crf", "hmm"])
def test_a_good_teacher_is_used(method, monkeypatch):
    monkeypatch.setattr(distillation, "load_encoder", stand_in(misleading=False))
    tagger = train_tagger(TAGGED, TrainOptions(method, encoder="x"), raw=RAW)
    assert np.mean(tagger.tag(UNSEEN).tags == UNSEEN.tags) > 0.9


def test_a_bad_teacher_leaves_the_tagger_as_it_would_have_been(monkeypatch, caplog):
    monkeypatch.setattr(distillation, "load_encoder", stand_in(misleading=True))
    with caplog.at_level(logging.INFO):
        tagger = train_tagger(TAGGED, TrainOptions(encoder="x"), raw=RAW)
    assert "is not used" in caplog.text
    plain = train_tagger(TAGGED, TrainOptions(), raw=RAW)
    assert np.array_equal(tagger.probabilities(UNSEEN), plain.probabilities(UNSEEN))


def test_too_few_sentences_to_test_on_are_refused():
    with pytest.raises(TagsproutError, match="at least 5 tagged sentences"):
        train_tagger(TAGGED.select(np.arange(4)), TrainOptions(encoder="x"), raw=RAW)
