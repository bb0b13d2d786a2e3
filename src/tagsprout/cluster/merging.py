"""Merging classes bottom-up, by the likelihood of a class-trigram model (Kashefi's equation 2).

The model's log-likelihood is a sum of n log n over trigram, bigram and class counts, so a merge
changes it only through the contexts that the two classes share. That gives the loss of every pair
at once. It is exact except for the trigrams in which both classes, or one of them twice, occur.
"""

from dataclasses import dataclass

import numpy as np

from tagsprout.cluster.words import FEATURE_WEIGHTS, WordStatistics
from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.vocabulary import WordClasses

BATCH_SHARE = 0.1  # This share of the classes merge before the losses are computed again.


@dataclass(frozen=True, eq=False)
class Trigrams:
    """Each column of `cells` occurs `counts` times. The id `classes` is a sentence's edge."""

    classes: int
    cells: Ints  # 3 x trigrams, sorted
    counts: Ints

    @classmethod
    def of(cls, corpus: Corpus, of_word: Ints, classes: int) -> "Trigrams":
        padded = np.insert(of_word[corpus.word_ids], np.repeat(corpus.offsets, 2), classes)
        shape = (classes + 1,) * 3
        keys = np.ravel_multi_index((padded[:-2], padded[1:-1], padded[2:]), shape)
        distinct, counts = np.unique(keys, return_counts=True)
        return cls(classes, np.array(np.unravel_index(distinct, shape)), counts)

    def merged(self, new_class: Ints) -> "Trigrams":
        classes = int(new_class.max()) + 1
        cells = np.append(new_class, classes)[self.cells]
        return Trigrams(classes, *tally(cells, self.counts))


def tally(cells: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """The distinct columns of `cells`, sorted, and the summed counts of each."""
    keys = np.ravel_multi_index(tuple(cells), tuple(cells.max(axis=1, initial=0) + 1))
    order = np.argsort(keys)
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return cells[:, order[firsts]], np.add.reduceat(counts[order], firsts)


def context_losses(trigrams: Trigrams, trigram_weight: float | None = None) -> Floats:
    """The log-likelihood that merging each pair of classes would lose.

    A trigram seen once says nothing, so the model leans on bigrams as far as such trigrams abound.
    """
    cells, counts, classes = trigrams.cells, trigrams.counts, trigrams.classes
    if trigram_weight is None:
        trigram_weight = float(1 - np.count_nonzero(counts == 1) / counts.sum()) ** 8
    pairs, pair_counts = tally(cells[1:], counts)
    losses = (2 - trigram_weight) * _pooling(np.bincount(pairs[1], pair_counts)[:classes])
    for turn in range(2):
        losses -= (1 - 2 * trigram_weight) * _shared(np.roll(pairs, turn, 0), pair_counts, classes)
    for turn in range(3 if trigram_weight > 0.05 else 0):
        losses -= trigram_weight * _shared(np.roll(cells, turn, 0), counts, classes)
    return losses


def form_losses(words: WordStatistics, of_rank: Ints, classes: int) -> Floats:
    """The same for each class's model of its words' features."""
    losses = np.zeros((classes, classes))
    for values, weight in zip(words.features.T, FEATURE_WEIGHTS, strict=True):
        cells = np.array([values, of_rank])[:, values >= 0]
        sizes = np.bincount(cells[1], minlength=classes)
        losses += weight * (_pooling(sizes) - _shared(cells, np.ones_like(cells[0]), classes))
    return losses


def cheapest_merges(losses: Floats, fewest: int) -> list[tuple[int, int]]:
    """One batch of disjoint pairs, least loss first, that leaves at least `fewest` classes."""
    size = len(losses)
    wanted = min(max(int(size * BATCH_SHARE) - 1, 1), size - fewest)
    others = np.where(np.eye(size, dtype=bool), np.inf, losses)
    partner, least = others.argmin(axis=1).tolist(), others.min(axis=1)
    merges: list[tuple[int, int]] = []
    used: set[int] = set()
    for first in np.argsort(least, kind="stable")[: 4 * wanted].tolist():
        pair = min(first, partner[first]), max(first, partner[first])
        if len(merges) < wanted and least[first] < np.inf and used.isdisjoint(pair):
            merges.append(pair)
            used.update(pair)
    return merges


def after_merges(classes: int, merges: list[tuple[int, int]]) -> Ints:
    """The new number of each class."""
    target = np.arange(classes)
    for kept, absorbed in merges:
        target[absorbed] = kept
    return np.unique(target, return_inverse=True)[1].astype(np.int32)


def hierarchy(corpus: Corpus, classes: WordClasses) -> list[str]:
    """Each class's path from the root of the tree that merging them all makes, as 0s and 1s."""
    trigrams = Trigrams.of(corpus, classes.of_word, classes.count)
    paths = ["" if classes.count > 1 else "0"] * classes.count
    branch: Ints = np.arange(classes.count)
    while trigrams.classes > 1:
        merges = cheapest_merges(context_losses(trigrams), 1)
        for pair in merges:
            for bit, side in enumerate(pair):
                for leaf in np.flatnonzero(branch == side).tolist():
                    paths[leaf] = f"{bit}{paths[leaf]}"
        new_class = after_merges(trigrams.classes, merges)
        trigrams, branch = trigrams.merged(new_class), new_class[branch]
    return paths


def _n_log_n(counts: Floats | Ints) -> Floats:
    return np.multiply(np.log(np.maximum(counts, 1), dtype=np.float64), counts)


def _pooling(counts: Floats | Ints) -> Floats:
    """How much the sum of n log n rises when each pair of these counts becomes one."""
    alone = _n_log_n(counts)
    return _n_log_n(counts[:, None] + counts) - alone[:, None] - alone


def _shared(cells: Ints, counts: Ints, classes: int) -> Floats:
    """`_pooling`, summed over contexts. The last row of `cells` is the class, under its context."""
    gains = np.zeros((classes + 1, classes + 1))
    if len(counts):
        cells, counts = tally(cells, counts)
        firsts = np.flatnonzero(np.diff(cells[:-1], prepend=-1, append=-1).any(axis=0))
        members, table = cells[-1].astype(np.int64), _n_log_n(np.arange(2 * counts.max() + 1))
        _add_shared(firsts, members, counts.astype(np.int64), table, gains)
    return (gains + gains.T)[:classes, :classes]


@kernel
def _add_shared(firsts: Ints, members: Ints, counts: Ints, n_log_n: Floats, gains: Floats) -> None:
    for context in range(len(firsts) - 1):
        for one in range(firsts[context], firsts[context + 1]):
            count, member = counts[one], members[one]
            for other in range(one + 1, firsts[context + 1]):
                gain = n_log_n[count + counts[other]] - n_log_n[count] - n_log_n[counts[other]]
                gains[member, members[other]] += gain
