"""What the combiner sees of a text, and of each set of weak labels about it.

That includes the signs, short of gold labels, of whether weak labels are right. Good ones are
confident, give a word the same tag in most of its uses, give the words of one class the same tag,
and agree with our own beliefs. Poor ones fail some of these tests.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from scipy import sparse

from tagsprout.core.arrays import Bools, Floats, Ints, group_ids, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.tagset import UPOS
from tagsprout.evidence.base import Kind, WeakLabels
from tagsprout.naming.analysis import Analysis
from tagsprout.naming.learned import bigram_fit
from tagsprout.naming.learned.graph import Adjacency, membership, neighbour_adjacency
from tagsprout.naming.learned.spelling import SHAPES, plain_spellings

KINDS: tuple[Kind, ...] = get_args(Kind)
VIEWS, CUES = 3, 6  # The most that weak labels may have.
MANY_USES = 30  # More uses tell us no more, so a large text looks like the ones we trained on.
MANY_WORDS = 10_000  # Likewise.
_CLOSED = [UPOS.ids[tag] for tag in ("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ")]


@dataclass(frozen=True, eq=False)
class Cases:
    """The distinct pairs of a word and a weak label. Tokens that share a case are judged once."""

    words: Ints
    rows: Ints  # Of the weak labels' table; -1 for the uses that have no weak label.
    counts: Ints
    of_token: Ints

    @classmethod
    def of(cls, word_ids: Ints, rows: Ints) -> "Cases":
        span = int(rows.max()) + 2
        keys = word_ids.astype(np.int64) * span + rows + 1
        distinct, counts = np.unique(keys, return_counts=True)
        of_token = np.searchsorted(distinct, keys).astype(np.int32)
        return cls(distinct // span, distinct % span - 1, counts, of_token)


@dataclass(frozen=True, eq=False)
class Profile:
    """The combiner's inputs for each word and tag, kept in parts that are small."""

    distributions: Sequence[Floats]  # Each is words x tags, as is the next.
    fit: Floats  # How well the tag suits the word's neighbours.
    of_word: Floats  # Words x signals.
    of_tag: Floats  # Tags x signals.

    def features(self, words: Ints) -> Floats:
        """Those words x tags x signals. The first signal is the first distribution."""
        shares = np.stack([each[words] for each in self.distributions], axis=2, dtype=np.float32)
        fit = self.fit[words, :, None].clip(-3, 3) / 2
        parts = [shares, _log(shares), fit, self.of_word[words, None], self.of_tag]
        wide = [np.broadcast_to(part, (*shares.shape[:2], part.shape[-1])) for part in parts]
        return np.concatenate(wide, axis=2, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class TextView:
    """A text's words, our own beliefs about them, and the ways in which they are alike."""

    corpus: Corpus
    beliefs: Floats
    is_word: Bools
    groupings: tuple[Sequence[Ints], ...]  # Its classes first.
    sides: tuple[Adjacency, ...]

    @classmethod
    def of(cls, analysis: Analysis) -> "TextView":
        corpus, words = analysis.folded, analysis.folded.vocabulary.words
        plain = plain_spellings(words)
        cased = [(word[:1].isupper(), each) for word, each in zip(words, plain, strict=True)]
        groupings = (
            [run.of_word for run in analysis.clusterings],
            [group_ids((upper, word[-size:]) for upper, word in cased) for size in (2, 3, 4)],
            [group_ids(word[:size] for word in plain) for size in (2, 3)],
            [analysis.morphology.head_of, *(group_ids(w[:size] for w in plain) for size in (4, 6))],
        )
        is_word = np.array([any(map(str.isalpha, word)) for word in words])
        sides = tuple(neighbour_adjacency(corpus, distance) for distance in (-1, 1))
        return cls(corpus, analysis.beliefs.astype(np.float32), is_word, groupings, sides)

    def of_groups(self, of_word: Floats, uses: Floats | Ints) -> list[Floats]:
        """For each way to be alike, the mean of the other words that are like each word."""
        weights = (np.minimum(uses, MANY_USES) ** 0.5).astype(np.float32)[:, None]
        return [
            np.sum([_of_others(groups, of_word * weights) for groups in each], axis=0) / len(each)
            for each in self.groupings
        ]

    def profile(self) -> Profile:
        corpus, beliefs, counts = self.corpus, self.beliefs, self.corpus.counts
        words, size = corpus.vocabulary.words, min(len(corpus), MANY_WORDS)
        lengths = np.log([len(word) for word in words])
        spoken = np.flatnonzero(self.is_word[corpus.word_ids])
        firsts = np.diff(corpus.sentence_of(spoken), prepend=-1) > 0
        edges = firsts, np.roll(firsts, -1), firsts & np.roll(firsts, -1)
        of_word: list[Any] = [
            np.log1p(np.minimum(counts, MANY_USES)) / 2,
            np.log1p(counts * size / len(corpus)) / 3,
            self.is_word,
            *(
                [bool(SHAPES[name].search(word)) for word in words]
                for name in ("punctuation", "digit")
            ),
            [word[:1].isupper() for word in words],
            lengths - np.average(lengths, weights=counts),
            beliefs.max(axis=1),
            *(np.bincount(corpus.word_ids[spoken], at, len(words)) / (counts + 1) for at in edges),
        ]
        of_text = [
            np.log10(size) / 2 - 1.5,
            np.log(len(corpus) / corpus.sentence_count).clip(1, 3) / 2 - 1,
        ]
        shares = np.average(beliefs, axis=0, weights=counts), beliefs.mean(axis=0)
        return Profile(
            [beliefs, *self.of_groups(beliefs, counts)],
            bigram_fit(self.sides, counts, beliefs),
            np.column_stack(of_word).astype(np.float32),
            np.column_stack([*map(_log, shares), np.tile(of_text, (len(UPOS), 1))]),
        )


@dataclass(frozen=True, eq=False)
class Signals:
    """What one set of weak labels says."""

    kind: Kind
    cases: Cases
    of_case: Floats  # Cases x tags; zero where there is no weak label.
    of_word: Floats  # Words x tags: the mean weak label of the word's uses.
    uses: Floats  # How many of each word's uses have a weak label.
    confidence: float | None
    consistency: float
    class_agreement: float
    agreement: float  # With our own beliefs, beyond chance.
    profile: Profile
    of_text: Floats

    def log_ratios(self, cases: Ints) -> Floats:
        """How much likelier each tag is in those cases than in all of their words' uses."""
        ratios = (self.of_case[cases] + 0.03) / (self.of_word[self.cases.words[cases]] + 0.03)
        return np.log(ratios) * (self.cases.rows[cases, None] >= 0)


def read_signals(text: TextView, weak_labels: WeakLabels) -> Signals:
    corpus, beliefs, is_word = text.corpus, text.beliefs, text.is_word
    size, table = len(corpus.vocabulary), weak_labels.labels.table
    cases = Cases.of(corpus.word_ids, weak_labels.labels.rows)
    stated = cases.counts * (cases.rows >= 0)
    uses = np.bincount(cases.words, stated, size).astype(float)
    shares = (stated / np.maximum(uses, 1)[cases.words]).astype(np.float32)
    averaging = sparse.csr_array((shares, (cases.words, cases.rows.clip(0))), (size, len(table)))
    of_case = table[cases.rows] * (cases.rows[:, None] >= 0)
    mean = averaging @ table
    of_word = normalise_rows(mean)
    of_groups = text.of_groups(mean, uses)

    # Any tagger gets punctuation right, so only words count towards most of the text's signals.
    weights = uses * np.where(is_word, 1, 1e-6) + 1e-12
    voters = stated * is_word[cases.words] * of_case.any(axis=1)
    cells = cases.words * len(UPOS) + of_case.argmax(axis=1)
    votes = np.bincount(cells, voters, size * len(UPOS)).reshape(size, -1).astype(float)
    consistency = _consistency(votes)
    class_agreement = float(np.mean([_class_agreement(run, votes) for run in text.groupings[0]]))
    confidence = np.average(of_case.max(axis=1), weights=stated * is_word[cases.words] + 1e-12)
    graded = bool(confidence < 0.999)
    of_tag, agreements = _against_ours(of_word, beliefs, normalise_rows(of_groups[0]), weights)
    of_text = [
        *agreements,
        np.average((of_word * beliefs).sum(axis=1), weights=uses + 1e-12),
        np.average(beliefs.max(axis=1), weights=corpus.counts),
        np.average(of_word.max(axis=1), weights=weights),
        np.average(is_word, weights=uses + 1e-12),
        np.log10(min(len(corpus), MANY_WORDS)) / 4,
        votes.sum(axis=0).max() / max(votes.sum(), 1),
        np.sqrt(consistency),
        class_agreement,
        confidence,
        graded,
        *(kind == weak_labels.kind for kind in KINDS),
    ]

    views = [averaging @ view for view in weak_labels.views]
    cues = np.zeros((size, 0)) if weak_labels.cues is None else averaging @ weak_labels.cues
    about_word = [
        uses > 0,
        np.log1p(np.minimum(uses, MANY_USES)) / 2,
        mean.sum(axis=1),
        of_word.max(axis=1),
        (of_word * beliefs).sum(axis=1),
        (of_word * of_groups[0]).sum(axis=1),
        np.pad(cues, ((0, 0), (0, CUES - cues.shape[1]))),
    ]
    pooled = normalise_rows(
        np.sqrt(beliefs) * (mean + 0.3 * sum(of_groups) / len(of_groups) + 0.01)
    )
    profile = Profile(
        [mean, *of_groups, pooled, *views, *[mean] * (VIEWS - len(views))],
        bigram_fit(text.sides, corpus.counts, pooled),
        np.column_stack(about_word).astype(np.float32),
        of_tag,
    )
    return Signals(
        kind=weak_labels.kind,
        cases=cases,
        of_case=of_case,
        of_word=mean,
        uses=uses,
        confidence=float(confidence) if graded else None,
        consistency=consistency,
        class_agreement=class_agreement,
        agreement=agreements[0],
        profile=profile,
        of_text=np.array(of_text, np.float32),
    )


def _against_ours(
    of_word: Floats, beliefs: Floats, of_classes: Floats, weights: Floats
) -> tuple[Floats, list[float]]:
    """How the weak labels agree with our beliefs and classes: tag by tag, and over all tags."""
    theirs, ours, shared, coherent = (
        np.average(probabilities, axis=0, weights=weights)
        for probabilities in (of_word, beliefs, of_word * beliefs, of_word * of_classes)
    )
    precision, recall = shared / (theirs + 0.002), shared / (ours + 0.002)
    of_tag = [_log(theirs) - _log(ours), precision, recall, coherent / (theirs + 0.002)]
    return np.column_stack(of_tag), [
        _beyond_chance(shared.sum(), float(theirs @ ours)),
        np.sqrt(theirs * ours).sum(),
        shared[_CLOSED].sum() / (ours[_CLOSED].sum() + 1e-6),
        _closed_agreement(of_word, beliefs, weights),
        np.sqrt(np.average(recall, weights=np.sqrt(ours))),
    ]


def _log(probabilities: Floats) -> Floats:
    return np.log(probabilities + 0.003) / 3 + 1


def _of_others(groups: Ints, own: Floats) -> Floats:
    """The mean of the rest of each word's group. It fades where the rest are few."""
    others = (membership(groups).T @ own)[groups] - own
    return others.clip(0) / (others.sum(axis=1, keepdims=True) + 1)


def _beyond_chance(agreement: float, chance: float) -> float:
    """Cohen's kappa, kept from 0 to 1. One tag for every word shows nothing."""
    return float(np.clip((agreement - chance) / (1 - chance + 1e-6), 0, 1))


def _closed_agreement(of_word: Floats, beliefs: Floats, weights: Floats) -> float:
    """On which words are grammatical ones. An unrelated tagger takes them all for nouns."""
    theirs, ours = of_word[:, _CLOSED].sum(axis=1), beliefs[:, _CLOSED].sum(axis=1)
    means = [np.average(closed, weights=weights) for closed in (theirs, ours)]
    same = np.average(theirs * ours + (1 - theirs) * (1 - ours), weights=weights)
    return _beyond_chance(same, means[0] * means[1] + (1 - means[0]) * (1 - means[1]))


def _pair_agreement(same: Floats, pairs: Floats, votes: Floats) -> float:
    """Each word has `pairs` partners, of which `same` share its tag."""
    weights = votes.sum(axis=1) * (pairs > 0)
    if not weights.any():
        return 0
    probabilities = normalise_rows(votes[pairs > 0].sum(axis=0))
    agreement = np.average(same / np.maximum(pairs, 1e-9), weights=weights)
    return _beyond_chance(float(agreement), float(probabilities @ probabilities))


def _consistency(votes: Floats) -> float:
    uses = votes.sum(axis=1)
    return _pair_agreement((votes * (votes - 1)).sum(axis=1), uses * (uses - 1), votes)


def _class_agreement(classes: Ints, votes: Floats) -> float:
    own = normalise_rows(votes)
    others = (membership(classes).T @ own)[classes] - own
    return _pair_agreement((own * others).sum(axis=1), others.sum(axis=1).round(), votes)
