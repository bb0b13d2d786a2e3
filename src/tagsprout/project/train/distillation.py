"""A pretrained encoder as a teacher: it tags raw text, and our own tagger learns from that.

This is distillation (Hinton et al. 2015). The teacher is a classifier on the frozen encoder,
fitted to the user's own tags, together with the tagger that those tags alone would give.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from tagsprout.core.arrays import Floats, Ints, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Labels
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.evidence.encoder import draw_sample
from tagsprout.evidence.encoder.classifier import BATCH, fit_classifier
from tagsprout.evidence.encoder.loading import load_encoder
from tagsprout.evidence.encoder.vectors import standardise
from tagsprout.taggers.tagger import Tagger

Train: TypeAlias = Callable[[Corpus, Labels], Tagger]

HELD_OUT = 5  # One labelled sentence in this many.
EPOCHS = 15
STEPS = (200, 3000)  # The least and the most.

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Lesson:
    """The tagged text and then the raw, with standardised vectors for a sample of each."""

    corpus: Corpus
    tagged_tokens: Ints
    tagged_vectors: Floats
    raw_sample: Corpus
    raw_tokens: Ints
    raw_vectors: Floats
    train: Train
    seed: int

    def tagger(self, labels: Labels) -> Tagger:
        return self.train(self.corpus, labels)

    def student(self, labels: Labels, untaught: Tagger) -> Tagger:
        rows = labels.rows[self.tagged_tokens]
        vectors, targets = self.tagged_vectors[rows >= 0], labels.table[rows[rows >= 0]]
        steps = int(np.clip(EPOCHS * len(targets) // BATCH, *STEPS))
        classifier = fit_classifier(vectors, normalise_rows(targets), steps=steps, seed=self.seed)
        voices = classifier.probabilities(self.raw_vectors), untaught.probabilities(self.raw_sample)
        taught = normalise_rows(np.sqrt((voices[0] + 1e-4) * (voices[1] + 1e-4)))
        rows = labels.rows.copy()
        rows[self.raw_tokens] = np.arange(len(taught)) + len(labels.table)
        return self.tagger(Labels(labels.tagset, np.vstack([labels.table, taught]), rows))


def teach(
    name: str,
    corpus: Corpus,
    labels: Labels,
    raw: Corpus,
    train: Train,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> Tagger:
    """The tagger that the encoder taught, or the plain one where a held-out part prefers it."""
    labelled = _labelled_sentences(corpus, labels)
    if len(labelled) < HELD_OUT:
        raise TagsproutError(
            f"--encoder needs at least {HELD_OUT} tagged sentences, to learn from and test on.",
            "Tag more sentences, or give what you have to `tagsprout induce --encoder`.",
        )
    encoder = load_encoder(name)
    tagged, tagged_tokens = draw_sample(corpus.select(labelled))
    raw_sample, raw_tokens = draw_sample(raw.without_tags())
    both = Corpus.join([tagged, raw_sample])
    vectors = standardise(encoder.encode(both, threads, part_of(progress, 0, 0.8)))
    progress("Training with and without the encoder", 0.8)
    lesson = Lesson(
        corpus=Corpus.join([corpus.without_tags(), raw.without_tags()]),
        tagged_tokens=corpus.tokens_of(labelled)[tagged_tokens],
        tagged_vectors=vectors[: len(tagged)],
        raw_sample=raw_sample,
        raw_tokens=raw_tokens + len(corpus),
        raw_vectors=vectors[len(tagged) :],
        train=train,
        seed=seed,
    )
    rows = np.pad(labels.rows, (0, len(raw)), constant_values=-1)
    return _better_tagger(lesson, replace(labels, rows=rows))


def _better_tagger(lesson: Lesson, labels: Labels) -> Tagger:
    corpus = lesson.corpus
    sentences = np.random.default_rng(lesson.seed).permutation(_labelled_sentences(corpus, labels))
    held_out = np.sort(sentences[::HELD_OUT])
    tokens = corpus.tokens_of(held_out)
    rest = replace(labels, rows=labels.rows.copy())
    rest.rows[tokens] = -1
    test, rows = corpus.select(held_out), labels.rows[tokens]

    def accuracy(tagger: Tagger) -> float:
        return float(np.mean(labels.table[rows, tagger.tag(test).tags][rows >= 0] > 0))

    untaught = lesson.tagger(rest)
    without, taught = accuracy(untaught), accuracy(lesson.student(rest, untaught))
    logger.info(
        f"On {np.count_nonzero(rows >= 0):,} held-out words, the tagger scores {taught:.1%} with "
        f"the encoder and {without:.1%} without, so the encoder is "
        + ("used." if taught > without else "not used.")
    )
    final = lesson.tagger(labels)
    return lesson.student(labels, final) if taught > without else final


def _labelled_sentences(corpus: Corpus, labels: Labels) -> Ints:
    return np.unique(corpus.sentence_of(np.flatnonzero(labels.rows >= 0)))
