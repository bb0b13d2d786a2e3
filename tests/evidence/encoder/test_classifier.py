import numpy as np
import pytest

from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import UPOS
from tagsprout.evidence.encoder import classifier as module
from tagsprout.evidence.encoder.classifier import (
    SHIPPED,
    fit_classifier,
    load_classifier,
    save_classifier,
)


def test_it_learns_what_no_linear_classifier_can():
    pytest.importorskip("torch")
    signs = np.random.default_rng(0).choice([-1, 1], (200, 2))
    vectors, tags = np.tile(signs, 8).astype(np.float32), (signs.prod(axis=1) > 0).astype(int)
    classifier = fit_classifier(vectors, np.eye(2, dtype=np.float32)[tags], steps=60)
    assert (classifier.probabilities(vectors).argmax(axis=1) == tags).all()


def test_the_shipped_classifier_is_small_and_knows_its_encoder():
    shipped = load_classifier(SHIPPED)
    assert SHIPPED.stat().st_size < 500_000
    assert shipped.classifier.probabilities(np.zeros((1, 768))).shape == (1, len(UPOS))
    assert shipped.fits(shipped.fingerprint * 1.01)
    assert not shipped.fits(shipped.fingerprint[::-1])
    assert not shipped.fits(shipped.fingerprint[:, :384])


def test_a_damaged_missing_or_newer_file_is_explained(tmp_path, monkeypatch):
    path = tmp_path / "classifier"
    with pytest.raises(TagsproutError, match="no such file"):
        load_classifier(path)
    path.write_bytes(SHIPPED.read_bytes()[:-9])
    with pytest.raises(TagsproutError, match="not an encoder's classifier"):
        load_classifier(path)
    with monkeypatch.context() as later:
        later.setattr(module, "FORMAT", 2)
        save_classifier(load_classifier(SHIPPED), path)
    with pytest.raises(TagsproutError, match="newer"):
        load_classifier(path)
