"""Asks a pretrained encoder about a bounded sample of a text, and keeps what it says."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import atomic_write
from tagsprout.core.labels import Labels
from tagsprout.core.progress import Progress, silent
from tagsprout.core.tagset import UPOS
from tagsprout.evidence.base import Evidence, EvidenceSource, WeakLabels
from tagsprout.evidence.encoder.classifier import SHIPPED, UposClassifier, load_classifier
from tagsprout.evidence.encoder.loading import architecture, load_encoder
from tagsprout.evidence.encoder.vectors import Encoder, standardise, word_vectors
from tagsprout.naming.analysis import Analysis

SAMPLE_WORDS = 100_000
PASSAGE_WORDS = 1000  # A longer sentence is sampled in parts.
CACHE_FORMAT = 1

logger = logging.getLogger(__name__)


class EncoderSource(EvidenceSource):
    def evidence(self, analysis: Analysis, progress: Progress) -> Iterator[Evidence]:
        inputs = self.inputs
        if inputs.encoder:
            cache = inputs.cache / "encoder.safetensors"
            classifier = next((file.path for file in inputs.files["classifier"]), None)
            corpora = analysis.corpus, analysis.folded
            yield consult_encoder(
                inputs.encoder, *corpora, cache, classifier, inputs.threads, progress
            )


def encoder_evidence(name: str, folded: Corpus, tokens: Ints, said: dict[str, Floats]) -> Evidence:
    """Labels for the sampled `tokens`, and a vector of length one for each of their words."""
    rows = np.full(len(folded), -1, np.int32)
    rows[tokens] = np.arange(len(tokens))
    vectors = np.zeros((len(folded.vocabulary), said["vectors"].shape[1]), np.float32)
    vectors[np.unique(folded.word_ids[tokens])] = said["vectors"]
    shown = Path(name).name if Path(name).is_absolute() else name
    labels = WeakLabels(f"the encoder {shown}", Labels(UPOS, said["shares"], rows), "encoder")
    return Evidence(weak_labels=labels, features=vectors)


def draw_sample(corpus: Corpus, words: int = SAMPLE_WORDS) -> tuple[Corpus, Ints]:
    """Sentences from all through the text, and the positions of their tokens."""
    if len(corpus) <= words:
        return corpus, np.arange(len(corpus))
    passages = corpus.in_pieces(PASSAGE_WORDS)
    chosen = passages.sample(words)
    chosen = chosen[np.cumsum(passages.lengths[chosen]) <= words]
    return passages.select(chosen), passages.tokens_of(chosen)


def consult_encoder(
    name: str,
    corpus: Corpus,
    folded: Corpus,
    cache: Path | None = None,
    classifier: Path | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> Evidence:
    """`name` is a Hugging Face name or a folder. While `cache` is fresh, no encoder is needed."""
    path = classifier or SHIPPED
    upos = load_classifier(path)
    sample, tokens = draw_sample(corpus)
    word_ids = folded.word_ids[tokens]
    digest = hashlib.sha256(repr((CACHE_FORMAT, name, sample.vocabulary.words)).encode())
    for part in (path.read_bytes(), sample.word_ids, sample.offsets, word_ids):
        digest.update(bytes(part))
    key = np.frombuffer(digest.digest(), np.uint8)
    if cache is not None:
        with suppress(OSError, SafetensorError, KeyError):  # A damaged cache is made again.
            if np.array_equal((said := load_file(cache))["key"], key):
                return encoder_evidence(name, folded, tokens, said)

    encoder = _encoder_for(upos, name)
    if len(sample) < len(corpus):
        logger.info(f"The encoder reads a sample of {len(sample):,} of the {len(corpus):,} words.")
    said = summarise(encoder.encode(sample, threads, progress), word_ids, upos)
    if cache is not None:
        with atomic_write(cache) as file:
            file.write(save({"key": key, **said}))
    return encoder_evidence(name, folded, tokens, said)


def summarise(vectors: Floats, word_ids: Ints, upos: UposClassifier) -> dict[str, Floats]:
    """All that is kept of the tokens' vectors: their tags' probabilities, and a vector a word."""
    standard = standardise(vectors)
    probabilities = upos.classifier.probabilities(standard)
    return {"shares": probabilities, "vectors": word_vectors(standard, word_ids)}


def _encoder_for(upos: UposClassifier, name: str) -> Encoder:
    """A plainly different encoder is refused before its weights are downloaded."""
    if architecture(name) == upos.architecture:
        encoder = load_encoder(name)
        if upos.fits(encoder.fingerprint()):
            return encoder
    raise TagsproutError(
        f"The classifier was made for {upos.encoder}, and {name} is another encoder.",
        "Build its own with `python -m training.encoder` in Tagsprout's source folder, "
        "and give that file to `encoder_classifier=`.",
    )
