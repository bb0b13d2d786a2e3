"""One way in for every set of weak labels: judge it, check it against any answers, and blend."""

from collections.abc import Sequence

import numpy as np

from tagsprout.core.arrays import Floats, Ints, normalise_rows, softmax, sum_by
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.tagset import UPOS
from tagsprout.core.vocabulary import WordClasses
from tagsprout.evidence.base import WeakLabels
from tagsprout.pipeline.combiner.blending import Blend, Trust
from tagsprout.pipeline.combiner.signals import Cases
from tagsprout.pipeline.stacking.signals import Signals, read_signals
from tagsprout.pipeline.stacking.stacker import load_stacker

# How far answers may move the weight of the weak labels, in log-odds, and the spread of its prior.
SHIFTS = np.linspace(-8, 8, 65)
SHIFT_SPREAD = 0.7
# Between sets of weak labels, 15 points more trust give ten times the say.
PRECEDENCE = np.log(10) / 0.15
UNSEEN_WORD = 0.01  # The say that is left to them on a word of which they have no weak label.


def blend(
    corpus: Corpus,
    clusterings: Sequence[WordClasses],
    beliefs: Floats,
    weak_labels: Sequence[WeakLabels],
    answers: Labels | None = None,
) -> Blend:
    """Each set of weak labels is weighed against our beliefs, and the most trusted outcome leads.

    `corpus` has its capitals folded, `beliefs` is its words x UPOS, and `answers` are a person's.
    """
    size = len(corpus.vocabulary)
    cases = Cases(np.arange(size), np.full(size, -1), corpus.counts, corpus.word_ids)
    if not weak_labels:
        return Blend(beliefs, (), cases, np.ones_like(beliefs))
    answered = _answers_by_word(corpus, answers)
    mixed = np.zeros_like(beliefs)
    trusts = []
    for given in weak_labels:
        signals = read_signals(corpus, clusterings, beliefs, given)
        probabilities, trust = _stack(given.name, signals, answered)
        trusts.append(trust)
        say = np.exp(PRECEDENCE * trust.text) * np.where(signals.uses > 0, 1, UNSEEN_WORD)
        pairs = Cases.of(cases.of_token, signals.cases.of_token)
        cases = Cases(cases.words[pairs.words], pairs.rows, pairs.counts, pairs.of_token)
        mixed = mixed[pairs.words] + say[cases.words, None] * probabilities[pairs.rows]
    mixed = normalise_rows(mixed)
    blended = _mean_by_word(cases.words, cases.counts, mixed, size)
    likelihood_ratios = (mixed + 1e-6) / (blended[cases.words] + 1e-6)
    return Blend(
        blended.astype(np.float32), tuple(trusts), cases, likelihood_ratios.astype(np.float32)
    )


def _stack(name: str, signals: Signals, answered: Floats) -> tuple[Floats, Trust]:
    """Each case's distribution over UPOS, and the trust in the weak labels."""
    cases, uses = signals.cases, signals.uses
    estimate, scores = load_stacker().combine(signals)
    checked = np.flatnonzero(answered.any(axis=1) & (uses > 0))
    shift = _shift(signals, scores, answered, checked)
    probabilities = softmax(scores + shift * signals.of_word[cases.words].astype(np.float32))

    stated = cases.counts * (cases.rows >= 0)
    theirs = np.arange(len(probabilities)), signals.weak_labels.argmax(axis=1)
    by_answers = np.average(probabilities[theirs] - softmax(scores)[theirs], weights=stated)
    right = np.bincount(cases.words, probabilities[theirs] * stated, len(uses))
    changed = probabilities.argmax(axis=1) != signals.beliefs.argmax(axis=1)[cases.words]
    return probabilities, Trust(
        name=name,
        text=float(np.clip(estimate.accuracy + by_answers, 0, 1)),
        words=right / np.where(uses > 0, uses, np.nan),
        coverage=float(stated.sum() / cases.counts.sum()),
        confidence=signals.confidence,
        consistency=signals.consistency,
        class_agreement=signals.class_agreement,
        changed=float(np.average(changed, weights=cases.counts)),
        answers=len(checked),
    )


def _mean_by_word(words: Ints, counts: Ints, probabilities: Floats, size: int) -> Floats:
    return normalise_rows(sum_by(words, probabilities * counts[:, None], size))


def _answers_by_word(corpus: Corpus, answers: Labels | None) -> Floats:
    size = len(corpus.vocabulary)
    if answers is None:
        return np.zeros((size, len(UPOS)))
    cases = Cases.of(corpus.word_ids, answers.rows)
    table = np.vstack([answers.table @ answers.tagset.to_upos, np.zeros(len(UPOS))])
    return _mean_by_word(cases.words, cases.counts, table[cases.rows], size)


def _shift(signals: Signals, scores: Floats, answered: Floats, checked: Ints) -> float:
    """The extra weight for the weak labels under which the answers are likeliest."""
    cases = signals.cases
    chosen = np.flatnonzero(np.isin(cases.words, checked))
    words, place = np.unique(cases.words[chosen], return_inverse=True)
    pooled = _mean_by_word(place, cases.counts[chosen], softmax(scores[chosen]), len(words))
    logs, weak_labels = np.log(pooled + 1e-4), signals.of_word[words]
    fits = [(answered[words] * np.log(softmax(logs + s * weak_labels))).sum() for s in SHIFTS]
    return float(SHIFTS[np.argmax(fits - (SHIFTS / SHIFT_SPREAD) ** 2 / 2)])
