"""One way in for every outside opinion: judge it, check it against any answers, and blend."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Floats, Ints, normalise_rows, softmax
from tagsprout.core.classes import WordClasses
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.opinions import Opinions, Trust
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.naming.opinions.judge import load_judge
from tagsprout.naming.opinions.signals import Cases, Signals, read_signals, sum_by

# How far answers may move the weight of the opinions, in log-odds, and the spread of its prior.
SHIFTS = np.linspace(-8, 8, 65)
SHIFT_SPREAD = 0.7
# Between sets of opinions, 15 points more trust give ten times the say.
PRECEDENCE = np.log(10) / 0.15
UNSEEN_WORD = 0.01  # The say that is left to them on a word of which they have no opinion.


@dataclass(frozen=True, eq=False)
class Blend:
    beliefs: Floats  # Words x UPOS.
    trust: tuple[Trust, ...]
    cases: Cases
    leanings: (
        Floats  # Cases x UPOS: how much likelier a tag is there than in the word's other uses.
    )

    def in_context(self, beliefs: Floats, tagset: Tagset) -> Labels:
        """Labels for every token, from the words' final beliefs and the opinions of each use."""
        leanings = self.leanings @ tagset.to_upos.T
        leanings[:, [tag.upos is None for tag in tagset.tags]] = 1
        table = normalise_rows(beliefs[self.cases.words] * leanings)
        return Labels(tagset, table.astype(np.float32), self.cases.of_token)


def blend(
    corpus: Corpus,
    runs: Sequence[WordClasses],
    beliefs: Floats,
    opinions: Sequence[Opinions],
    answers: Labels | None = None,
) -> Blend:
    """Each set of opinions is weighed against our beliefs, and the most trusted outcome leads.

    `corpus` has its capitals folded, `beliefs` is its words x UPOS, and `answers` are a person's.
    """
    size = len(corpus.vocabulary)
    cases = Cases(np.arange(size), np.full(size, -1), corpus.counts, corpus.word_ids)
    if not opinions:
        return Blend(beliefs, (), cases, np.ones_like(beliefs))
    answered = _answers_by_word(corpus, answers)
    mixed = np.zeros_like(beliefs)
    trusts = []
    for given in opinions:
        signals = read_signals(corpus, runs, beliefs, given)
        shares, trust = _hear(given.name, signals, answered)
        trusts.append(trust)
        say = np.exp(PRECEDENCE * trust.text) * np.where(signals.uses > 0, 1, UNSEEN_WORD)
        pairs = Cases.of(cases.of_token, signals.cases.of_token)
        cases = Cases(cases.words[pairs.words], pairs.rows, pairs.counts, pairs.of_token)
        mixed = mixed[pairs.words] + say[cases.words, None] * shares[pairs.rows]
    mixed = normalise_rows(mixed)
    blended = _mean_by_word(cases.words, cases.counts, mixed, size)
    leanings = (mixed + 1e-6) / (blended[cases.words] + 1e-6)
    return Blend(blended.astype(np.float32), tuple(trusts), cases, leanings.astype(np.float32))


def _hear(name: str, signals: Signals, answered: Floats) -> tuple[Floats, Trust]:
    """Each case's distribution over UPOS, and the trust in the opinions."""
    cases, uses = signals.cases, signals.uses
    appraisal, scores = load_judge().weigh(signals)
    checked = np.flatnonzero(answered.any(axis=1) & (uses > 0))
    shift = _shift(signals, scores, answered, checked)
    shares = softmax(scores + shift * signals.of_word[cases.words].astype(np.float32))

    stated = cases.counts * (cases.rows >= 0)
    theirs = np.arange(len(shares)), signals.opinions.argmax(axis=1)
    by_answers = np.average(shares[theirs] - softmax(scores)[theirs], weights=stated)
    right = np.bincount(cases.words, shares[theirs] * stated, len(uses))
    changed = shares.argmax(axis=1) != signals.beliefs.argmax(axis=1)[cases.words]
    return shares, Trust(
        name=name,
        text=float(np.clip(appraisal.accuracy + by_answers, 0, 1)),
        words=right / np.where(uses > 0, uses, np.nan),
        coverage=float(stated.sum() / cases.counts.sum()),
        confidence=signals.confidence,
        consistency=signals.consistency,
        class_agreement=signals.class_agreement,
        changed=float(np.average(changed, weights=cases.counts)),
        answers=len(checked),
    )


def _mean_by_word(words: Ints, counts: Ints, shares: Floats, size: int) -> Floats:
    return normalise_rows(sum_by(words, shares * counts[:, None], size))


def _answers_by_word(corpus: Corpus, answers: Labels | None) -> Floats:
    size = len(corpus.vocabulary)
    if answers is None:
        return np.zeros((size, len(UPOS)))
    cases = Cases.of(corpus.word_ids, answers.rows)
    table = np.vstack([answers.table @ answers.tagset.to_upos, np.zeros(len(UPOS))])
    return _mean_by_word(cases.words, cases.counts, table[cases.rows], size)


def _shift(signals: Signals, scores: Floats, answered: Floats, checked: Ints) -> float:
    """The extra weight for the opinions under which the answers are likeliest."""
    cases = signals.cases
    chosen = np.flatnonzero(np.isin(cases.words, checked))
    words, place = np.unique(cases.words[chosen], return_inverse=True)
    pooled = _mean_by_word(place, cases.counts[chosen], softmax(scores[chosen]), len(words))
    logs, opinions = np.log(pooled + 1e-4), signals.of_word[words]
    fits = [(answered[words] * np.log(softmax(logs + s * opinions))).sum() for s in SHIFTS]
    return float(SHIFTS[np.argmax(fits - (SHIFTS / SHIFT_SPREAD) ** 2 / 2)])
