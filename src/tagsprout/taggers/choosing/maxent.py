"""A maximum entropy model (Berger et al. 1996) that chooses among each question's own candidates.

A candidate is a set of labels, such as `Case=Gen` and `Number=Plur`, so rare candidates learn from
those that share a label with them, as in MarMoT (Müller et al. 2013). A feature has a weight only
for the labels that it was seen with. Training is AdaGrad, with features dropped at random.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.kernels import kernel
from tagsprout.sequence.simd import prefetch
from tagsprout.taggers.hashing import Keys, KeyTable, find_all, mix
from tagsprout.taggers.tagger import Parts

NO_OR_YES = np.array([[1], [2]], np.int32)  # The labels of a question with those two candidates.

_NAME_STEP = np.uint64(0x2545F4914F6CDD1D)
_RATE, _DAMPING, _DROPOUT = 0.08, 0.1, 0.3
_VISITS, _MOST_EPOCHS = 3_000_000, 12
_SETTLED = 2e-3  # A label whose gradient is smaller than this changes no weight.
_SLIGHT = 0.06  # Smaller weights are dropped, for a smaller, quicker model.


class Questions(NamedTuple):
    """Question `q` chooses one of the rows of `labels` from `firsts[q]` up to `ends[q]`."""

    features: Keys  # questions x features
    firsts: Ints  # int64
    ends: Ints  # int64
    labels: Ints  # int32: each candidate's labels, which count from 1, and then zeros

    def some(self, which: NDArray[Any]) -> "Questions":
        return Questions(self.features[which], self.firsts[which], self.ends[which], self.labels)


def label_rows(candidates: Sequence[Sequence[int]]) -> Ints:
    """`Questions.labels`, from a list for each candidate."""
    sizes = np.fromiter(map(len, candidates), np.int64)
    rows = np.zeros((len(sizes), sizes.max(initial=1)), np.int32)
    rows[np.arange(rows.shape[1]) < sizes[:, None]] = list(chain.from_iterable(candidates))
    return rows


def joint_keys(count: int, name: int, *parts: NDArray[Any]) -> Keys:
    """A key for each of `count` items, from the items' parts. `name` keeps kinds of key apart."""
    keys = np.full(count, first_key(name), np.uint64)
    for part in parts:
        _mix_in(keys, np.ascontiguousarray(part, np.uint64))
    return keys


def commonest(keys: NDArray[Any], values: Ints) -> tuple[NDArray[Any], Ints, Ints, Ints]:
    """The distinct keys, the commonest value of each, that value's uses, and all the key's."""
    distinct, which, totals = np.unique(keys, return_inverse=True, return_counts=True)
    size = int(values.max(initial=0)) + 1
    pairs, uses = np.unique(which * size + values, return_counts=True)
    order = np.lexsort((-uses, pairs // size))
    best = order[np.searchsorted(pairs // size, np.arange(len(distinct)))]
    return distinct, (pairs[best] % size).astype(np.int32), uses[best], totals


@dataclass(frozen=True, eq=False)
class Maxent:
    """The feature `keys[k]` gives labels their weights from `starts[k + 1]` to `starts[k + 2]`."""

    keys: Keys
    starts: Ints  # int32. The first stretch is empty, and is that of any unknown feature.
    labels: Ints  # int32
    weights: Floats  # float32

    @classmethod
    def train(cls, questions: Questions, answers: NDArray[Any], seed: int) -> Self:
        """`answers` are rows of the questions' labels."""
        keys, rows, pairs = _seen_pairs(questions, answers)
        starts = np.searchsorted(pairs >> 32, np.arange(len(keys) + 2)).astype(np.int32)
        labels, weights = pairs.astype(np.int32), np.zeros(len(pairs), np.float32)
        squares, random = np.full_like(weights, _DAMPING), np.random.default_rng(seed)
        candidates, answers = questions[1:], answers.astype(np.int64)
        work = _working_space(*candidates, 0)
        epochs = int(np.clip(_VISITS // max(len(answers), 1), 3, _MOST_EPOCHS))
        for epoch in range(epochs):
            kept = rows * (random.random(rows.shape, np.float32) >= _DROPOUT)
            order, rate = random.permutation(len(answers)), _RATE * min(1, 2 - 2 * epoch / epochs)
            model = starts, labels, weights
            step = float(rate), 1 - _DROPOUT
            _descend(order, kept, candidates, answers, model, squares, work, step)
        strong = np.abs(weights) >= _SLIGHT
        used, sizes = np.unique(pairs[strong] >> 32, return_counts=True)
        starts = np.cumsum(np.append([0, 0], sizes), dtype=np.int32)
        # Rounded as they will be stored, so that a model is the same before and after it is saved.
        rounded = weights[strong].astype(np.float16).astype(np.float32)
        return cls(keys[used - 1], starts, labels[strong], rounded)

    def choose(self, questions: Questions) -> Ints:
        """The best row of labels for each question, which must have a candidate."""
        model = self.starts, self.labels, self.weights
        return _choose(*questions, self._table.slots, model, self._label_count)

    def log_odds(self, features: Keys) -> Floats:
        """Of yes against no, for questions whose labels are `NO_OR_YES`."""
        return _sum_odds(features, self._table.slots, self._for_yes)

    @cached_property
    def _for_yes(self) -> Floats:
        sums = np.cumsum(np.append(0, np.where(self.labels == 2, self.weights, -self.weights)))
        return np.diff(sums[self.starts]).astype(np.float32)

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable.of(self.keys, np.arange(1, len(self.keys) + 1))

    @cached_property
    def _label_count(self) -> int:
        return int(self.labels.max(initial=0)) + 1

    def to_parts(self) -> Parts:
        arrays = {"keys": self.keys, "starts": self.starts, "labels": self.labels}
        return Parts({**arrays, "weights": self.weights.astype(np.float16)}, {})

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        keys, weights = parts.array("keys", np.uint64, None), parts.array("weights", "f2", None)
        starts = parts.ids("starts", np.int32, range(len(weights) + 1), len(keys) + 2)
        labels = parts.ids("labels", np.int32, range(1 << 24), len(weights))
        return cls(keys, starts, labels, weights.astype(np.float32))


def _seen_pairs(questions: Questions, answers: Ints) -> tuple[Keys, Ints, Ints]:
    """The features' keys, each question's features, counted from 1, and in order each pair of a
    feature, in the high half, and a label of an answer that it was seen with."""
    rows = np.empty(questions.features.shape, np.int32)
    keys, pairs, count = [], [], 1
    for feature, column in enumerate(questions.features.T):
        distinct, which = np.unique(column, return_inverse=True)
        rows[:, feature] = which + count
        count += len(distinct)
        seen = _distinct((rows[:, feature].astype(np.int64) << 32) + answers)
        labels = questions.labels[seen & 0xFFFFFFFF]
        keys.append(distinct)
        pairs.append(_distinct(((seen >> 32 << 32)[:, None] + labels)[labels > 0]))
    return np.concatenate(keys), rows, np.concatenate(pairs)


def _distinct(values: Ints) -> Ints:
    """Sorting is many times as quick here as `np.unique`, which hashes."""
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) > 0]


@kernel
def first_key(name: int) -> Any:
    """What the parts of a key of that kind are mixed into."""
    return np.uint64(name + 1) * _NAME_STEP


@kernel
def _mix_in(keys: Keys, values: Keys) -> None:
    for at in range(len(keys)):
        keys[at] = mix(keys[at], values[at])


@kernel
def _score(
    features: Ints,
    candidates: Ints,
    model: tuple[Ints, Ints, Floats],
    totals: Floats,
    scores: Floats,
) -> int:
    """Fills in the candidates' scores, and returns the best. `totals` is left undefined."""
    starts, labels, weights = model
    for row in features:
        prefetch(labels, starts[row])
        prefetch(weights, starts[row])
    if len(totals) < 4 * candidates.size:
        totals[:] = 0
    else:
        for label in candidates.ravel():
            totals[label] = 0
    for row in features:
        for at in range(np.uint32(starts[row]), np.uint32(starts[row + 1])):
            totals[np.uint32(labels[at])] += weights[at]
    best = 0
    for candidate in range(len(candidates)):
        score = np.float32(0)
        for place in range(candidates.shape[1]):
            score += totals[np.uint32(candidates[candidate, place])]
        scores[candidate] = score
        if score > scores[best]:
            best = candidate
    return best


@kernel
def _working_space(firsts: Ints, ends: Ints, labels: Ints, least: int) -> tuple[Floats, Floats]:
    """Room for the total of each label, at `least`, and for the score of each candidate."""
    count, most = least, 0
    for at in range(len(firsts)):
        most = max(most, ends[at] - firsts[at])
        for candidate in range(firsts[at], ends[at]):
            for place in range(labels.shape[1]):
                count = max(count, labels[candidate, place] + 1)
    return np.zeros(count, np.float32), np.zeros(most, np.float32)


@kernel
def find_rows(features: Keys, slots: Keys) -> Ints:
    rows = np.empty(features.shape, np.int32)
    find_all(slots, features.reshape(features.size), rows.reshape(rows.size))
    return rows


@kernel
def _choose(
    features: Keys,
    firsts: Ints,
    ends: Ints,
    labels: Ints,
    slots: Keys,
    model: tuple[Ints, Ints, Floats],
    label_count: int,
) -> Ints:
    rows, best = find_rows(features, slots), np.empty(len(firsts), np.int64)
    totals, scores = _working_space(firsts, ends, labels, label_count)
    for at in range(len(best)):
        for row in rows[min(at + 1, len(best) - 1)]:
            prefetch(model[0], row)
        own = labels[firsts[at] : ends[at]]
        best[at] = firsts[at] + _score(rows[at], own, model, totals, scores)
    return best


@kernel
def _sum_odds(features: Keys, slots: Keys, for_yes: Floats) -> Floats:
    rows, odds = find_rows(features, slots), np.zeros(len(features), np.float32)
    for at in range(len(rows)):
        for feature in range(rows.shape[1]):
            odds[at] += for_yes[rows[at, feature]]
    return odds


@kernel
def _descend(
    order: Ints,
    rows: Ints,
    candidates: tuple[Ints, Ints, Ints],
    answers: Ints,
    model: tuple[Ints, Ints, Floats],
    squares: Floats,
    work: tuple[Floats, Floats],
    step: tuple[float, float],
) -> None:
    """`step` is the rate, and the share of the features that were not dropped."""
    starts, labels, weights = model
    (totals, scores), (rate, kept) = work, step
    slopes = np.zeros_like(totals)
    for question in order:
        first = candidates[0][question]
        own = candidates[2][first : candidates[1][question]]
        top = scores[_score(rows[question], own, model, totals, scores)]
        total = 0.0
        for candidate in range(len(own)):
            scores[candidate] = np.exp((scores[candidate] - top) / kept)
            total += scores[candidate]
        if scores[answers[question] - first] > (1 - _SETTLED) * total:
            continue
        for candidate in range(len(own)):
            error = scores[candidate] / total - (first + candidate == answers[question])
            for label in own[candidate]:
                slopes[label] += error
        for row in rows[question]:
            for at in range(np.uint32(starts[row]), np.uint32(starts[row + 1])):
                slope = slopes[np.uint32(labels[at])]
                if abs(slope) > _SETTLED:
                    squares[at] += slope * slope
                    weights[at] -= rate * slope / np.sqrt(squares[at])
        for label in own.ravel():
            slopes[label] = 0
