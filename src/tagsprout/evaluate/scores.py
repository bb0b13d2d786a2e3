"""Everything that `evaluate` says about predicted tags. Field names are the keys of its JSON.

Errors come in runs, so the interval and the test resample whole sentences: the percentile bootstrap
(Efron 1979), and the paired randomisation test (Noreen 1989). Sentences with equal counts are drawn
together, so the time does not grow with the corpus.
"""

from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.tagset import Tagset
from tagsprout.evaluate import measures

BOOTSTRAP_DRAWS = 2000
TEST_DRAWS = 9999


@dataclass(frozen=True)
class ClassScores:
    """The scores that ignore what the predicted tags are called."""

    tokens: int
    sentences: int
    unpredicted_tokens: int
    classes: int
    many_to_one: float
    one_to_one: float
    v_measure: float


@dataclass(frozen=True)
class TagScore:
    gold_tokens: int
    predicted_tokens: int
    precision: float | None  # `None` where there is nothing to divide by.
    recall: float | None
    f1: float


@dataclass(frozen=True)
class Confusion:
    gold: str
    predicted: str | None
    count: int


@dataclass(frozen=True)
class TagScores:
    accuracy: float
    accuracy_interval: tuple[float, float]
    sentence_accuracy: float
    kappa: float
    tags: dict[str, TagScore]
    confusions: tuple[Confusion, ...]  # The commonest first.


@dataclass(frozen=True)
class Familiarity:
    """Words that the tagger saw tagged in training, against the rest."""

    known_tokens: int
    known_accuracy: float | None
    unknown_tokens: int
    unknown_accuracy: float | None


@dataclass(frozen=True)
class Comparison:
    other_accuracy: float
    difference: float
    difference_interval: tuple[float, float]
    p_value: float
    kappa_with_other: float


def score_classes(gold: Corpus, predicted: Ints) -> ClassScores:
    scored = predicted[gold.tags >= 0]
    return ClassScores(
        tokens=len(scored),
        sentences=len(_by_sentence(gold, gold.tags >= 0)),
        unpredicted_tokens=int((scored < 0).sum()),
        classes=len(np.unique(scored[scored >= 0])),
        many_to_one=measures.many_to_one(gold.tags, predicted),
        one_to_one=measures.one_to_one(gold.tags, predicted),
        v_measure=measures.v_measure(gold.tags, predicted),
    )


def score_tags(gold: Corpus, predicted: Ints, seed: int = 0) -> TagScores:
    """`predicted` uses the gold corpus's tagset, as do the arrays of the functions below."""
    right, sizes = _by_sentence(gold, predicted == gold.tags), _by_sentence(gold, gold.tags >= 0)
    table = measures.contingency(gold.tags, predicted, len(gold.tagset))
    return TagScores(
        accuracy=measures.accuracy(gold.tags, predicted),
        accuracy_interval=bootstrap_interval(right, sizes, seed),
        sentence_accuracy=float((right == sizes).mean()),
        kappa=measures.kappa(gold.tags, predicted),
        tags=_by_tag(table, gold.tagset),
        confusions=_confusions(table, gold.tagset),
    )


def score_familiarity(gold: Corpus, predicted: Ints, known: Bools) -> Familiarity:
    def score(tokens: Bools) -> tuple[int, float | None]:
        right = (predicted == gold.tags)[tokens & (gold.tags >= 0)]
        return len(right), _share(int(right.sum()), len(right))

    return Familiarity(*score(known), *score(~known))


def compare(gold: Corpus, predicted: Ints, other: Ints, seed: int = 0) -> Comparison:
    leads = _by_sentence(gold, predicted == gold.tags) - _by_sentence(gold, other == gold.tags)
    sizes = _by_sentence(gold, gold.tags >= 0)
    return Comparison(
        other_accuracy=measures.accuracy(gold.tags, other),
        difference=float(leads.sum() / sizes.sum()),
        difference_interval=bootstrap_interval(leads, sizes, seed),
        p_value=paired_p_value(leads, seed),
        kappa_with_other=measures.kappa(predicted, other),
    )


def known_tokens(corpus: Corpus, training: Corpus) -> Bools:
    """Marks the tokens whose word has a tag somewhere in `training`."""
    tagged = np.zeros(len(training.vocabulary) + 1, bool)
    tagged[training.word_ids[training.tags >= 0]] = True
    return tagged[training.vocabulary.find(corpus.vocabulary.words)][corpus.word_ids]


def _by_sentence(gold: Corpus, marked: Bools) -> Ints:
    """How many scored tokens are marked, in each sentence that has any scored token."""
    scored, starts = gold.tags >= 0, gold.offsets[:-1]
    counts = np.add.reduceat(marked & scored, starts, dtype=np.int64)
    return counts[np.logical_or.reduceat(scored, starts)]


def _by_tag(table: Ints, tagset: Tagset) -> dict[str, TagScore]:
    counts = table.diagonal().tolist(), table.sum(axis=1).tolist(), table.sum(axis=0).tolist()
    return {
        name: TagScore(
            gold, given, _share(right, given), _share(right, gold), 2 * right / (gold + given)
        )
        for name, right, gold, given in zip(tagset.names, *counts, strict=False)
        if gold or given
    }


def _confusions(table: Ints, tagset: Tagset) -> tuple[Confusion, ...]:
    predictions = [*tagset.names, None]
    found = [
        Confusion(tagset.names[gold], predictions[predicted], int(table[gold, predicted]))
        for gold, predicted in np.argwhere(table).tolist()
        if gold != predicted
    ]
    return tuple(sorted(found, key=lambda confusion: -confusion.count))


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def bootstrap_interval(counts: Ints, sizes: Ints, seed: int = 0) -> tuple[float, float]:
    """The 95% interval of `counts.sum() / sizes.sum()`. Both are by sentence; no size is zero."""
    kinds, sentences = np.unique(np.column_stack([counts, sizes]), axis=0, return_counts=True)
    random = np.random.default_rng(seed)
    totals = random.multinomial(len(sizes), sentences / len(sizes), BOOTSTRAP_DRAWS) @ kinds
    low, high = np.quantile(totals[:, 0] / totals[:, 1], [0.025, 0.975])
    return float(low), float(high)


def paired_p_value(leads: Ints, seed: int = 0) -> float:
    """The chance of so large a total lead, either way, if two taggers were equally good.

    `leads` has, for each sentence, the first tagger's right tags less the second's.
    """
    sizes, sentences = np.unique(np.abs(leads), return_counts=True)
    flipped = np.random.default_rng(seed).binomial(sentences, 0.5, (TEST_DRAWS, len(sizes)))
    totals = (sentences - 2 * flipped) @ sizes
    return float((1 + np.count_nonzero(np.abs(totals) >= abs(leads.sum()))) / (1 + TEST_DRAWS))
