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
from tagsprout.core.labels import Labels
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.naming.encoder.classifier import BATCH, fit_classifier
from tagsprout.naming.encoder.loading import load_encoder
from tagsprout.naming.encoder.vectors import standardise
from tagsprout.project.encoding import draw_sample
from tagsprout.taggers.tagger import Tagger

Train: TypeAlias = Callable[[Corpus, Labels], Tagger]

HELD_OUT = 5  # One labelled sentence in this many.
EPOCHS = 15
STEPS = (200, 3000)  # The least and the most.
ENCODER_SHARE = 0.5

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Lesson:
    """Labelled and raw text, with standardised vectors for `raw` and for the tokens `encoded`."""

    corpus: Corpus
    encoded: Ints
    vectors: Floats
    raw: Corpus
    raw_vectors: Floats

    def student(self, labels: Labels, untaught: Tagger, train: Train, seed: int) -> Tagger:
        rows = labels.rows[self.encoded]
        steps = int(np.clip(EPOCHS * np.count_nonzero(rows >= 0) // BATCH, *STEPS))
        targets = normalise_rows(labels.table)[rows[rows >= 0]]
        classifier = fit_classifier(self.vectors[rows >= 0], targets, steps=steps, seed=seed)
        theirs = (classifier.probabilities(self.raw_vectors) + 1e-4) ** ENCODER_SHARE
        ours = (untaught.probabilities(self.raw) + 1e-4) ** (1 - ENCODER_SHARE)
        table = np.vstack([labels.table, normalise_rows(theirs * ours)])
        rows = np.append(labels.rows, np.arange(len(labels.table), len(table))).astype(np.int32)
        return train(Corpus.join([self.corpus, self.raw]), Labels(labels.tagset, table, rows))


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
    encoder = load_encoder(name)
    labelled = _labelled_sentences(corpus, labels)
    if len(labelled) < 2:
        logger.info("The encoder is not used: testing it takes at least two tagged sentences.")
        return train(corpus, labels)
    tagged, encoded = draw_sample(corpus.select(labelled))
    raw, _ = draw_sample(raw.without_tags())
    both = Corpus.join([tagged, raw])
    vectors = standardise(encoder.encode(both, threads, part_of(progress, 0, 0.8)))
    encoded = corpus.tokens_of(labelled)[encoded]
    lesson = Lesson(corpus, encoded, vectors[: len(tagged)], raw, vectors[len(tagged) :])
    return best_tagger(lesson, labels, train, seed)


def best_tagger(lesson: Lesson, labels: Labels, train: Train, seed: int = 0) -> Tagger:
    corpus = lesson.corpus
    sentences = np.random.default_rng(seed).permutation(_labelled_sentences(corpus, labels))
    held_out = np.sort(sentences[::HELD_OUT])
    tokens = corpus.tokens_of(held_out)
    rest = replace(labels, rows=labels.rows.copy())
    rest.rows[tokens] = -1
    test, rows = corpus.select(held_out), labels.rows[tokens]

    def accuracy(tagger: Tagger) -> float:
        return float(np.mean(labels.table[rows, tagger.tag(test).tags][rows >= 0] > 0))

    untaught = train(corpus, rest)
    without, taught = accuracy(untaught), accuracy(lesson.student(rest, untaught, train, seed))
    logger.info(
        f"On {np.count_nonzero(rows >= 0):,} held-out words, the tagger scores {taught:.1%} with "
        f"the encoder and {without:.1%} without, so the encoder is "
        + ("used." if taught > without else "not used.")
    )
    final = train(corpus, labels)
    return lesson.student(labels, final, train, seed) if taught > without else final


def _labelled_sentences(corpus: Corpus, labels: Labels) -> Ints:
    return np.unique(corpus.sentence_of(np.flatnonzero(labels.rows >= 0)))
