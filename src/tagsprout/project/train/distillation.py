"""A pretrained encoder as a teacher: it tags raw text, and our own tagger learns from that.

This is distillation (Hinton et al. 2015). The teacher is a classifier on the frozen encoder,
fitted to the user's own tags, together with the tagger that those tags alone would give.
"""

import logging
from dataclasses import replace
from functools import partial

import numpy as np

from tagsprout.core.arrays import normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Labels
from tagsprout.core.progress import part_of, silent
from tagsprout.evidence.encoder import draw_sample
from tagsprout.evidence.encoder.classifier import BATCH, fit_classifier
from tagsprout.evidence.encoder.loading import load_encoder
from tagsprout.evidence.encoder.vectors import standardise
from tagsprout.taggers.tagger import BaseTagger, Training

HELD_OUT = 5  # One labelled sentence in this many.
EPOCHS = 15
STEPS = (200, 3000)  # The least and the most.

logger = logging.getLogger(__name__)


def distil(
    name: str, method: str, corpus: Corpus, labels: Labels, raw: Corpus, training: Training
) -> BaseTagger:
    """The student of the encoder `name`, or the plain tagger where a held-out part prefers it."""
    labelled = np.unique(corpus.sentence_of(np.flatnonzero(labels.rows >= 0)))
    if len(labelled) < HELD_OUT:
        raise TagsproutError(
            f"`encoder=` needs at least {HELD_OUT} tagged sentences, to learn from and test on.",
            "Tag more sentences, or give what you have to `tagsprout induce --encoder`.",
        )
    encoder = load_encoder(name)
    tagged, tagged_tokens = draw_sample(corpus.select(labelled))
    raw_sample, raw_tokens = draw_sample(raw.without_tags())
    both = Corpus.join([tagged, raw_sample])
    vectors = standardise(
        encoder.encode(both, training.threads, part_of(training.progress, 0, 0.8))
    )
    training.progress("Training with and without the encoder", 0.8)
    whole = Corpus.join([corpus.without_tags(), raw.without_tags()])
    fit = partial(replace(training, progress=silent).fit, method, whole)

    def student(labels: Labels, plain: BaseTagger) -> BaseTagger:
        rows = labels.rows[corpus.tokens_of(labelled)[tagged_tokens]]
        inputs, targets = vectors[: len(tagged)][rows >= 0], labels.table[rows[rows >= 0]]
        steps = int(np.clip(EPOCHS * len(targets) // BATCH, *STEPS))
        teacher = fit_classifier(inputs, normalise_rows(targets), steps=steps, seed=training.seed)
        by_encoder = teacher.probabilities(vectors[len(tagged) :])
        soft = np.sqrt((by_encoder + 1e-4) * (plain.probabilities(raw_sample) + 1e-4))
        rows = labels.rows.copy()
        rows[raw_tokens + len(corpus)] = np.arange(len(soft)) + len(labels.table)
        return fit(Labels(labels.tagset, np.vstack([labels.table, normalise_rows(soft)]), rows))

    labels = replace(labels, rows=np.pad(labels.rows, (0, len(raw)), constant_values=-1))
    held_out = np.sort(np.random.default_rng(training.seed).permutation(labelled)[::HELD_OUT])
    test, tokens = whole.select(held_out), whole.tokens_of(held_out)
    rest, rows = replace(labels, rows=labels.rows.copy()), labels.rows[tokens]
    rest.rows[tokens] = -1

    def accuracy(tagger: BaseTagger) -> float:
        return float(np.mean(labels.table[rows, tagger.tag(test).tags][rows >= 0] > 0))

    plain = fit(rest)
    without, distilled = accuracy(plain), accuracy(student(rest, plain))
    logger.info(
        f"On {np.count_nonzero(rows >= 0):,} held-out words, the tagger scores {distilled:.1%} "
        f"with the encoder and {without:.1%} without, so the encoder is "
        + ("used." if distilled > without else "not used.")
    )
    final = fit(labels)
    return student(labels, final) if distilled > without else final
