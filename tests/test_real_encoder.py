"""Needs the `encoder` extra and a download of 1.1 GB, so it runs only on request:

    TAGSPROUT_TEST_ENCODER=1 pytest tests/test_real_encoder.py

Once it is requested, whatever is missing fails it.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import UPOS
from tagsprout.evidence.encoder import consult_encoder
from tagsprout.evidence.encoder.classifier import SHIPPED, load_classifier
from tagsprout.evidence.encoder.loading import DEFAULT_ENCODER, load_encoder

pytestmark = pytest.mark.skipif(
    not os.environ.get("TAGSPROUT_TEST_ENCODER"), reason="set TAGSPROUT_TEST_ENCODER=1 to run"
)

ITALIAN = [
    "Il/DET gatto/NOUN nero/ADJ dorme/VERB in/ADP cucina/NOUN ./PUNCT",
    "Maria/PROPN compra/VERB tre/NUM mele/NOUN e/CCONJ una/DET pera/NOUN ./PUNCT",
    "Noi/PRON abbiamo/AUX visto/VERB la/DET casa/NOUN di/ADP Paolo/PROPN ieri/ADV ./PUNCT",
]
GOLD = Corpus.from_tagged([tuple(pair.split("/")) for pair in line.split()] for line in ITALIAN)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A real BERT with random weights, small enough to copy and spoil."""
    import torch
    import transformers

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("tiny")
    letters = "abcdefghijklmnopqrstuvwxyz."
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    transformers.BertTokenizer(vocab={p: i for i, p in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 24, "intermediate_size": 24, "max_position_embeddings": 64}
    config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=3, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


def test_xlm_roberta_tags_a_language_that_the_classifier_never_saw():
    labels = consult_encoder(DEFAULT_ENCODER, GOLD, GOLD).weak_labels.labels
    assert np.mean(labels.table[labels.rows].argmax(axis=1) == GOLD.tags_in(UPOS)) > 0.85


def test_full_precision_is_the_same_encoder(monkeypatch):
    monkeypatch.setattr("torch.cpu.get_capabilities", dict)
    assert load_classifier(SHIPPED).fits(load_encoder(DEFAULT_ENCODER).fingerprint())


def test_every_token_of_a_long_sentence_is_encoded_whatever_the_threads(tiny):
    corpus = Corpus.from_words([["kasu", "x" * 90, "\u200b", "[SEP]", "mi"] * 200, ["ka"]])
    encoder = load_encoder(str(tiny))
    vectors = encoder.encode(corpus, threads=1)
    assert np.isfinite(vectors).all()
    assert vectors.any(axis=1).all()
    assert np.array_equal(vectors, encoder.encode(corpus, threads=3))


def test_padding_does_not_change_a_sentence(tiny):
    encoder = load_encoder(str(tiny))
    alone = encoder.encode(Corpus.from_words([["mi", "ka"]]))
    padded = encoder.encode(Corpus.from_words([["mi", "ka"], ["kasumi"] * 6]))
    assert np.allclose(alone, padded[:2], atol=0.03)


def pickled(folder):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")


def truncated(folder):
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-99])


def without_tokenizer(folder):
    for path in folder.glob("tokenizer*"):
        path.unlink()


def configured(**changes):
    def change(folder):
        config = folder / "config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | changes))

    return change


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (pickled, "no safetensors weights"),
        (truncated, "damaged"),
        (without_tokenizer, "tokenizer's files are missing"),
        (configured(auto_map={"AutoModel": "own.Model"}), "code of its own"),
        (configured(num_hidden_layers=9), "weights are missing"),
        (configured(model_type="unheard-of"), "Cannot load"),
        (configured(hidden_size="wide"), "Cannot load"),
        (lambda folder: (folder / "config.json").unlink(), "no config.json"),
    ],
)
def test_an_unsafe_or_broken_folder_is_refused(tiny, tmp_path, spoil, message):
    folder = shutil.copytree(tiny, tmp_path / "model")
    spoil(folder)
    with pytest.raises(TagsproutError, match=message):
        load_encoder(str(folder))


def failure_with_hub_at(port, tmp_path):
    """The hub's client reads its address once, on import, so this takes a new process."""
    script = "from tagsprout.evidence.encoder.loading import *; architecture('some/model')"
    hub = {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{port}", "NO_PROXY": "*"}
    command = [sys.executable, "-c", script]
    done = subprocess.run(
        command, env=os.environ | hub, capture_output=True, text=True, check=False
    )
    return done.stderr.splitlines()[-1]


def test_no_network_suggests_a_folder(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        message = failure_with_hub_at(closed.getsockname()[1], tmp_path)
    assert "cannot be reached" in message


@pytest.mark.parametrize("status", [401, 403, 404])
def test_an_unknown_name_suggests_its_spelling(tmp_path, status):
    class EmptyHub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), EmptyHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        message = failure_with_hub_at(hub.server_port, tmp_path)
        hub.shutdown()
    assert "Check its spelling" in message


def test_induce_distils_the_encoder_and_then_needs_no_pytorch(run, tmp_path):
    text, project = tmp_path / "italian.tok", tmp_path / "project"
    text.write_text("".join(" ".join(words) + "\n" for words in GOLD.sentences()) * 5)
    run("induce", text, "-o", project, "--encoder", DEFAULT_ENCODER)
    assert f"We trust the encoder {DEFAULT_ENCODER}" in (project / "report.html").read_text("utf-8")

    (tmp_path / "torch.py").write_text("raise ImportError")
    without_torch = os.environ | {"PYTHONPATH": str(tmp_path)}
    run("induce", text, "-o", project, "--encoder", DEFAULT_ENCODER, env=without_torch)
    run("induce", text, "-o", tmp_path / "unaided", env=without_torch)

    def accuracy(folder):
        rows = run("tag", folder, text, env=without_torch).stdout.splitlines()
        tags = [UPOS.ids[row.split("\t")[3]] for row in rows if row[:1].isdigit()]
        return np.mean(tags[: len(GOLD)] == GOLD.tags_in(UPOS))

    assert accuracy(project) >= max(0.75, accuracy(tmp_path / "unaided") + 0.25)


def test_train_takes_any_encoder_as_a_teacher(run, tiny, tmp_path):
    tagged, raw = tmp_path / "tagged.pos", tmp_path / "raw.txt"
    tagged.write_text("\n".join(ITALIAN * 2))
    raw.write_text("La casa dorme. Paolo compra una mela.")
    done = run("train", tagged, "--raw", raw, "--encoder", tiny, "-o", tmp_path / "model.sprout")
    assert "held-out words" in done.stderr


def test_training_builds_a_classifier_for_another_encoder(tiny, tmp_path, monkeypatch):
    from training import encoder as training

    rows = [
        f"{number}\t{word}\t_\t{tag}" + "\t_" * 6
        for number, (word, tag) in enumerate((p.split("/") for p in ITALIAN[1].split()), 1)
    ]
    (tmp_path / "Italian").mkdir()
    (tmp_path / "Italian" / "train.conllu").write_text("\n".join(rows) + "\n")
    classifier = tmp_path / "tiny.safetensors"
    arguments = [tmp_path, "--encoder", tiny, "-o", classifier]
    monkeypatch.setattr(sys, "argv", ["encoder", *map(str, arguments)])
    monkeypatch.setattr(training, "CACHE", tmp_path / "cache")
    training.main()

    seen = GOLD.select(np.array([1]))
    labels = consult_encoder(str(tiny), seen, seen, classifier=classifier).weak_labels.labels
    assert np.array_equal(labels.table.argmax(axis=1), seen.tags_in(UPOS))
    with pytest.raises(TagsproutError, match="another encoder"):
        consult_encoder(str(tiny), seen, seen)
