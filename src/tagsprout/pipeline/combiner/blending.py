"""One way in for every set of weak labels: stack them, and check them against any answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import expit

from tagsprout.core.arrays import Floats, Ints, normalise_rows, softmax, sum_by
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.evidence.base import Kind, WeakLabels
from tagsprout.naming.analysis import Analysis, allowed_tags
from tagsprout.pipeline.combiner.network import SHIPPED, Contribution, load_combiner, log_beliefs
from tagsprout.pipeline.combiner.signals import Cases, Signals, TextView, read_signals

_VERDICTS = ((75, "a great deal"), (50, "in part"), (35, "only a little"), (0, "hardly at all"))
# How far answers may move the weight of the weak labels, in log-odds, and the spread of its prior.
SHIFTS = np.linspace(-8, 8, 65)
SHIFT_SPREAD = 0.7
# On a new family, a gate that is only ajar lets in more harm than good, so between these it fades.
FAINT_GATE = (0.15, 0.35)
# Hints may come from any tagger, so they fade as their agreement with us falls to that of chance.
CHANCE_AGREEMENT = (0.02, 0.06)
# The combiner has seen no text with fewer different words, so its own corrections fade below this.
FEWEST_WORDS = 50
SETTLING = (0.5, 0.8)  # The estimated accuracies between which weak labels come to settle a word.
CHUNK = 256  # Words that go through the network at a time: few enough to stay in the cache.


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
    kind: Kind = "hints"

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
            f"They cover {self.coverage:.0%} of the text, and change the likeliest tag of "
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

    @property
    def settled(self) -> Floats:
        """Words x 1: how far each has weak labels that are mostly right, from 0 to 1."""
        each = [np.interp(t.text, SETTLING, (0, 1)) * np.isfinite(t.words) for t in self.trust]
        return np.max([np.zeros(len(self.beliefs)), *each], axis=0)[:, None].astype(np.float32)

    def in_context(self, beliefs: Floats, tagset: Tagset) -> Labels:
        """Labels for every token, from the words' final beliefs and the weak labels of each use."""
        likelihood_ratios = self.likelihood_ratios @ tagset.to_upos.T
        likelihood_ratios[:, [tag.upos is None for tag in tagset.tags]] = 1
        table = normalise_rows(beliefs[self.cases.words] * likelihood_ratios)
        return Labels(tagset, table.astype(np.float32), self.cases.of_token)


@dataclass(frozen=True, eq=False)
class _Stacked:
    """What the combiner says, before any answers."""

    weak_labels: tuple[WeakLabels, ...]
    signals: Sequence[Signals]
    accuracies: Sequence[float]
    cases: Cases  # Of all the weak labels together.
    own_cases: Sequence[Ints]  # For each set of weak labels, its case in each of those.
    scores: Floats  # Words x UPOS.
    in_use: Floats  # Cases x UPOS: what to add to the word's scores.
    without: Sequence[Ints]  # For each set, each word's likeliest tag if it were left out.

    def probabilities(self, scores: Floats) -> Floats:
        return softmax(scores[self.cases.words] + self.in_use)

    def by_word(self, probabilities: Floats) -> Floats:
        return _mean_by_word(self.cases.words, self.cases.counts, probabilities, len(self.scores))


# A live annotation blends again after every answer.
_kept: WeakKeyDictionary[Analysis, dict[tuple[WeakLabels, ...], _Stacked]] = WeakKeyDictionary()


def blend(
    analysis: Analysis, weak_labels: Sequence[WeakLabels], answers: Labels | None = None
) -> Blend:
    """Our beliefs, corrected by the combiner. `answers` are a person's labels."""
    corpus = analysis.folded
    if not weak_labels and analysis.learned is None:  # The universals stand as they are written.
        size = len(corpus.vocabulary)
        cases = Cases(np.arange(size), np.full(size, -1), corpus.counts, corpus.word_ids)
        return Blend(analysis.beliefs, (), cases, np.ones_like(analysis.beliefs))
    kept, key = _kept.setdefault(analysis, {}), tuple(weak_labels)
    if key not in kept:
        cache = analysis.cache.about(key, shared=key)
        kept[key] = cache.keep("blend", lambda: _stack(analysis, key))
    stacked = kept[key]
    cases, scores = stacked.cases, stacked.scores
    before = probabilities = stacked.probabilities(scores)
    checked = [0] * len(weak_labels)
    if weak_labels and (answered := _answers_by_word(corpus, answers)).any():
        for at, signals in enumerate(stacked.signals):
            words = np.flatnonzero(answered.any(axis=1) & (signals.uses > 0))
            shift = _shift(scores[words], signals.of_word[words], answered[words])
            scores, checked[at] = scores + shift * signals.of_word, len(words)
        probabilities = stacked.probabilities(scores)
    beliefs = stacked.by_word(probabilities)
    trust = tuple(
        replace(_trust(stacked, at, before, probabilities, scores), answers=count)
        for at, count in enumerate(checked)
    )
    likelihood_ratios = (probabilities + 1e-6) / (beliefs[cases.words] + 1e-6)
    return Blend(beliefs.astype(np.float32), trust, cases, likelihood_ratios.astype(np.float32))


def _stack(analysis: Analysis, weak_labels: tuple[WeakLabels, ...]) -> _Stacked:
    combiner, text = load_combiner(analysis.combiner or SHIPPED), TextView.of(analysis)
    own, sources = text.profile(), [read_signals(text, given) for given in weak_labels]
    estimates = [expit(combiner.estimate(signals.of_text)) for signals in sources]
    opened = [
        combiner.gate(s.kind, estimate)
        * (np.interp(s.agreement, CHANCE_AGREEMENT, (0, 1)) if s.kind == "hints" else 1)
        for s, estimate in zip(sources, estimates, strict=True)
    ]
    gates = _shared_within_kinds(sources, [g * np.interp(g, FAINT_GATE, (0, 1)) for g in opened])
    size = len(text.beliefs)
    ruled_out = -50 * (allowed_tags(analysis.typology) == 0)
    scores = np.empty((size, len(UPOS)), np.float32)
    without = np.empty((len(sources), size), np.int8)
    for words in np.array_split(np.arange(size), size // CHUNK + 1):
        prior, first = log_beliefs(text.beliefs[words]), combiner.read_own(own.features(words))
        parts = [
            Contribution(
                gate[words, None, None] * combiner.read(each.kind, each.profile.features(words)),
                (gate[words] * (each.uses[words] > 0))[:, None],
                each.of_word[words],
            )
            for gate, each in zip(gates, sources, strict=True)
        ]
        if size < FEWEST_WORDS:
            prior -= (1 - size / FEWEST_WORDS) * (combiner.scores(prior, first, []) - prior)
        scores[words] = combiner.scores(prior, first, parts) + ruled_out
        for at in range(len(parts)):
            rest = combiner.scores(prior, first, parts[:at] + parts[at + 1 :]) + ruled_out
            without[at, words] = rest.argmax(axis=1)

    corpus = text.corpus
    cases = Cases(np.arange(size), np.full(size, -1), corpus.counts, corpus.word_ids)
    own_cases: list[Ints] = []
    for signals in sources:
        pairs = Cases.of(cases.of_token, signals.cases.of_token)
        cases = Cases(cases.words[pairs.words], pairs.rows, pairs.counts, pairs.of_token)
        own_cases = [*(each[pairs.words] for each in own_cases), pairs.rows]
    in_use = np.zeros((len(cases.words), len(UPOS)), np.float32)
    for gate, signals, chosen in zip(gates, sources, own_cases, strict=True):
        say = gate[cases.words, None] * combiner.say_in_use(signals.kind)
        in_use += say * signals.log_ratios(chosen)
    accuracies = [float(estimate[0]) for estimate in estimates]
    return _Stacked(weak_labels, sources, accuracies, cases, own_cases, scores, in_use, [*without])


def _shared_within_kinds(sources: Sequence[Signals], gates: Sequence[float]) -> list[Floats]:
    """Each set's gate at each word. Sets of one kind may be copies, so they share one say."""
    pairs = list(zip(sources, gates, strict=True))
    claims = [gate**4 * np.where(signals.uses > 0, 1, 0.01) + 1e-12 for signals, gate in pairs]
    return [
        np.asarray(
            gate
            * claim
            / sum(c for c, s in zip(claims, sources, strict=True) if s.kind == one.kind),
            np.float32,
        )
        for (one, gate), claim in zip(pairs, claims, strict=True)
    ]


def _trust(stacked: _Stacked, at: int, before: Floats, after: Floats, scores: Floats) -> Trust:
    """`before` and `after` are the cases' probabilities without and with the answers."""
    cases, signals, own = stacked.cases, stacked.signals[at], stacked.own_cases[at]
    stated = cases.counts * (signals.cases.rows[own] >= 0)
    theirs = np.arange(len(own)), signals.of_case.argmax(axis=1)[own]
    by_answers = np.average(after[theirs] - before[theirs], weights=stated + 1e-12)
    right = np.bincount(cases.words, after[theirs] * stated, len(scores))
    changed = scores.argmax(axis=1) != stacked.without[at]
    return Trust(
        name=stacked.weak_labels[at].name,
        text=float(np.clip(stacked.accuracies[at] + by_answers, 0, 1)),
        words=right / np.where(signals.uses > 0, signals.uses, np.nan),
        coverage=float(stated.sum() / cases.counts.sum()),
        confidence=signals.confidence if signals.kind in ("hints", "encoder") else None,
        consistency=signals.consistency,
        class_agreement=signals.class_agreement,
        changed=float(np.average(changed[cases.words], weights=cases.counts)),
        answers=0,
        kind=signals.kind,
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


def _shift(scores: Floats, weak_labels: Floats, answered: Floats) -> float:
    """The extra weight for these words' weak labels under which their answers are likeliest."""
    fits = [(answered * np.log(softmax(scores + s * weak_labels) + 1e-4)).sum() for s in SHIFTS]
    return float(SHIFTS[np.argmax(fits - (SHIFTS / SHIFT_SPREAD) ** 2 / 2)])
