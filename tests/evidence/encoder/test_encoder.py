"""The sample and the cache, round a stand-in. `tests/test_real_encoder.py` has a real encoder."""

import json
import sys
import zlib

import numpy as np
import pytest

from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.evidence import encoder as encoding
from tagsprout.evidence.encoder import consult_encoder, draw_sample, loading
from tagsprout.evidence.encoder.classifier import SHIPPED, load_classifier

CORPUS = Corpus.from_words([["mi", "ka", "."], ["su", "ka", "."]])


class StandIn:
    runs = 0

    def fingerprint(self):
        return load_classifier(SHIPPED).fingerprint

    def encode(self, corpus, threads, progress):
        self.runs += 1
        seeds = [zlib.crc32(word.encode()) for word in corpus.words(0, len(corpus))]
        return np.array([np.random.default_rng(seed).normal(size=768) for seed in seeds])


@pytest.fixture
def encoder(monkeypatch):
    stand_in = StandIn()
    monkeypatch.setattr(encoding, "architecture", lambda _: load_classifier(SHIPPED).architecture)
    monkeypatch.setattr(encoding, "load_encoder", lambda _: stand_in)
    return stand_in


@pytest.mark.parametrize("length", [7, 30_000])
def test_the_sample_is_bounded_and_spread_over_the_text(length):
    words = [str(number) for number in range(30_000)]
    corpus = Corpus.from_words(words[at : at + length] for at in range(0, len(words), length))
    sample, tokens = draw_sample(corpus, 9000)
    assert 8000 < len(sample) <= 9000
    assert sample.words(0, len(sample)) == [words[token] for token in tokens]
    assert tokens.min() < 10_000 < 20_000 < tokens.max()


def test_only_the_sample_has_opinions_and_vectors(encoder, monkeypatch):
    monkeypatch.setattr(
        encoding, "draw_sample", lambda corpus: (corpus.select([1]), np.arange(3, 6))
    )
    said = consult_encoder("x", CORPUS, CORPUS)
    assert said.weak_labels.labels.rows.tolist() == [-1, -1, -1, 0, 1, 2]
    assert np.allclose(np.linalg.norm(said.features, axis=1), [0, 1, 1, 1])


def test_the_cache_lasts_until_it_is_damaged_or_the_text_changes(encoder, tmp_path):
    cache = tmp_path / "cache"
    first, second = (consult_encoder("x", CORPUS, CORPUS, cache) for _ in range(2))
    assert encoder.runs == 1
    assert np.array_equal(first.weak_labels.labels.table, second.weak_labels.labels.table)
    assert np.array_equal(first.features, second.features)
    cache.write_bytes(cache.read_bytes()[:-1])
    consult_encoder("x", CORPUS, CORPUS, cache)
    assert encoder.runs == 2
    respelled = Corpus.from_words([["mi", "ka", "."], ["so", "ka", "."]])
    consult_encoder("x", respelled, respelled, cache)
    assert encoder.runs == 3


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(TagsproutError, match=r'pip install "\.\[encoder\]"'):
        consult_encoder("x", CORPUS, CORPUS)


def test_another_encoder_is_refused_before_its_weights_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "require_extra", lambda: None)
    config = {"model_type": "bert", "vocab_size": 119547, "hidden_size": 768}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(TagsproutError, match=r"made for FacebookAI.*`encoder_classifier=`"):
        consult_encoder(str(tmp_path), CORPUS, CORPUS)


def test_a_retrained_encoder_of_the_same_shape_is_refused(encoder):
    encoder.fingerprint = lambda: load_classifier(SHIPPED).fingerprint[::-1]
    with pytest.raises(TagsproutError, match="another encoder"):
        consult_encoder("x", CORPUS, CORPUS)


def test_the_report_gets_a_folders_name_and_not_its_path(encoder, tmp_path):
    said = consult_encoder(str(tmp_path / "xlmr"), CORPUS, CORPUS)
    assert said.weak_labels.name == "the encoder xlmr"
