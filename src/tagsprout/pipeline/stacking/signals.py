"""The signs, short of gold labels, of whether weak labels are right.

Good weak labels are confident, give a word the same tag in most of its uses, give the words of one
class the same tag, and agree with our own beliefs. Poor ones fail some of these tests.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Floats, Ints, group_ids, normalise_rows, sum_by
from tagsprout.core.corpus import Corpus
from tagsprout.core.tagset import UPOS
from tagsprout.core.vocabulary import WordClasses
from tagsprout.evidence.base import WeakLabels
from tagsprout.pipeline.combiner.signals import Cases

ENDING = 3
MANY_USES = 30  # More uses tell us no more, so a large text looks like the ones we trained on.
MANY_WORDS = 10_000  # Likewise.
_CLOSED = [UPOS.ids[tag] for tag in ("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ")]


@dataclass(frozen=True, eq=False)
class Signals:
    cases: Cases
    weak_labels: Floats  # Cases x tags; zero where there is none.
    beliefs: Floats  # Words x tags, as are the next three.
    of_word: Floats  # The mea weak label of the word's uses.
    of_classes: Floats  # The mea weak label of the other words in its classes.
    of_ending: Floats  # The same, of the other words that end as it does.
    uses: Floats  # How many of each word's uses have a weak label.
    calibrated: bool
    confidence: float | None
    consistency: float
    class_agreement: float
    of_tag: Floats  # Tags x signals: what the whole text says of each tag.
    of_text: Floats

    def features(self, chosen: Ints) -> Floats:
        """Cases x tags x signals, for the stacker."""
        words, weak_labels = self.cases.words[chosen], self.weak_labels[chosen]
        beliefs, of_word = self.beliefs[words], self.of_word[words]
        of_classes = self.of_classes[words]
        distributions = np.stack(
            [beliefs, weak_labels, of_word, of_classes, self.of_ending[words]], axis=2
        )
        of_case = [
            self.cases.rows[chosen] >= 0,
            np.log1p(np.minimum(self.uses[words], MANY_USES)) / 2,
            *(
                distribution.max(axis=1)
                for distribution in (beliefs, weak_labels, of_word, of_classes)
            ),
            (of_word * beliefs).sum(axis=1),
            (of_word * of_classes).sum(axis=1),
        ]
        parts = [distributions, _log(distributions), np.column_stack(of_case)[:, None], self.of_tag]
        wide = [np.broadcast_to(part, (*beliefs.shape, part.shape[-1])) for part in parts]
        return np.concatenate(wide, axis=2, dtype=np.float32)


def read_signals(
    corpus: Corpus, clusterings: Sequence[WordClasses], beliefs: Floats, weak_labels: WeakLabels
) -> Signals:
    size, table = len(corpus.vocabulary), weak_labels.labels.table
    cases = Cases.of(corpus.word_ids, weak_labels.labels.rows)
    of_case = np.vstack([table, np.zeros_like(table[:1])])[cases.rows]
    stated = cases.counts * (cases.rows >= 0)
    uses = np.bincount(cases.words, stated, size).astype(float)
    of_word = normalise_rows(sum_by(cases.words, of_case * stated[:, None], size))
    of_classes = sum((_of_others(run.of_word, of_word, uses) for run in clusterings), 0 * of_word)
    of_classes /= len(clusterings)

    # Any tagger gets punctuation right, so only words count towards most of the text's signals.
    is_word = np.array([any(map(str.isalpha, word)) for word in corpus.vocabulary.words])
    weights = uses * np.where(is_word, 1, 1e-6)
    votes = np.eye(table.shape[1])[of_case.argmax(axis=1)] * stated[:, None]
    votes = sum_by(cases.words, votes, size) * is_word[:, None]
    consistency = _consistency(votes)
    class_agreement = float(np.mean([_class_agreement(run.of_word, votes) for run in clusterings]))
    confidence = np.average(of_case.max(axis=1), weights=stated * (is_word[cases.words] + 1e-6))
    graded = bool(confidence < 0.999)
    of_tag, agreements = _against_ours(of_word, beliefs, of_classes, weights)
    of_text = [
        *agreements,
        np.average((of_word * beliefs).sum(axis=1), weights=uses),
        np.average(beliefs.max(axis=1), weights=corpus.counts),
        np.average(of_word.max(axis=1), weights=weights),
        np.average(is_word, weights=uses),
        np.log10(min(len(corpus), MANY_WORDS)) / 4,
        votes.sum(axis=0).max() / max(votes.sum(), 1),
        np.sqrt(consistency),
        class_agreement,
        confidence,
        graded,
        weak_labels.kind == "encoder",
    ]
    return Signals(
        cases=cases,
        weak_labels=of_case,
        beliefs=beliefs,
        of_word=of_word,
        of_classes=of_classes,
        of_ending=_of_others(_endings(corpus), of_word, uses),
        uses=uses,
        calibrated=weak_labels.kind == "encoder",
        confidence=float(confidence) if graded else None,
        consistency=consistency,
        class_agreement=class_agreement,
        of_tag=of_tag,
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


def _endings(corpus: Corpus) -> Ints:
    return group_ids((word[:1].isupper(), word[-ENDING:]) for word in corpus.vocabulary.words)


def _of_others(groups: Ints, of_word: Floats, uses: Floats) -> Floats:
    """The mea weak label of the rest of each word's group. It fades where the rest are few."""
    weights = np.minimum(uses, MANY_USES) ** 0.5
    own = of_word * weights[:, None]
    others = np.maximum(sum_by(groups, own, int(groups.max()) + 1)[groups] - own, 0)
    return others / (others.sum(axis=1, keepdims=True) + 1)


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
    others = sum_by(classes, own, int(classes.max()) + 1)[classes] - own
    return _pair_agreement((own * others).sum(axis=1), others.sum(axis=1).round(), votes)
