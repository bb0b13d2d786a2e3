"""One way in for every set of weak labels: judge it, check it against any answers, and blend."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Floats, Ints, normalise_rows, softmax
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.core.vocabulary import WordClasses
from tagsprout.evidence.base import WeakLabels
from tagsprout.pipeline.stacking.signals import Cases, Signals, read_signals, sum_by
from tagsprout.pipeline.stacking.stacker import load_stacker

_VERDICTS = ((75, "a great deal"), (50, "in part"), (35, "only a little"), (0, "hardly at all"))
# How far answers may move the weight of the weak labels, in log-odds, and the spread of its prior.
SHIFTS = np.linspace(-8, 8, 65)
SHIFT_SPREAD = 0.7
# Between sets of weak labels, 15 points more trust give ten times the say.
PRECEDENCE = np.log(10) / 0.15
UNSEEN_WORD = 0.01  # The say that is left to them on a word of which they have no weak label.


@dataclass(frozen=True, eq=False)
class Trust:
    """Estimates made without gold labels. Every figure is a share, from 0 to 1."""

    name: str
    text: float  # How many of these weak labels are right.
    words: Floats  # The same for each word; NaN where there is no weak label of it.
    coverage: float  # Tokens that have a weak label.
    confidence: float | None  # Their own, if they give any.
    consistency: float  # Two uses of a word get the same tag, beyond chance.
    class_agreement: float  # Two words of one of our classes get the same tag, beyond chance.
    changed: float  # Tokens whose likeliest tag they change.
    answers: int  # The number of answered words that they were checked against.

    def describe(self) -> list[str]:
        """A verdict and then its grounds, as plain sentences."""
        percent = round(self.text * 20) * 5
        verdict = next(words for least, words in _VERDICTS if percent >= least)
        grounds = [
            f"their consistency across a word's uses ({self.consistency:.0%} beyond chance)",
            f"their agreement with our word classes ({self.class_agreement:.0%} beyond chance)",
            "their agreement with our own guesses",
        ]
        if self.confidence is not None:
            grounds.insert(0, f"their own confidence ({self.confidence:.0%})")
        if self.answers:
            grounds.append(f"your tags for {self.answers:,} of the words")
        return [
            f"We trust {self.name} {verdict}: we estimate that about "
            f"{percent}% of those tags are right.",
            f"The estimate comes from {', '.join(grounds[:-1])} and {grounds[-1]}.",
            f"They cover {self.coverage:.0%} of the text, and outweigh our own guess for "
            f"{self.changed:.0%} of it.",
        ]


@dataclass(frozen=True, eq=False)
class Blend:
    beliefs: Floats  # Words x UPOS.
    trust: tuple[Trust, ...]
    cases: Cases
    likelihood_ratios: (
        Floats  # Cases x UPOS: how much likelier a tag is there than in the word's other uses.
    )

    def in_context(self, beliefs: Floats, tagset: Tagset) -> Labels:
        """Labels for every token, from the words' final beliefs and the weak labels of each use."""
        likelihood_ratios = self.likelihood_ratios @ tagset.to_upos.T
        likelihood_ratios[:, [tag.upos is None for tag in tagset.tags]] = 1
        table = normalise_rows(beliefs[self.cases.words] * likelihood_ratios)
        return Labels(tagset, table.astype(np.float32), self.cases.of_token)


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
