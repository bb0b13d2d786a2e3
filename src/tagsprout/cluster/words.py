"""What clustering knows about each word: its neighbours and its form. Counted once per corpus."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Floats, Ints, group_ids
from tagsprout.core.corpus import Corpus
from tagsprout.core.vocabulary import Vocabulary

# How much each feature counts: shape, the last one, two and three letters, the first two.
FEATURE_WEIGHTS = np.array([2.0, 0.25, 0.3, 0.35, 0.25], np.float32)
MAX_FEATURE_VALUES = 30_000  # Each is a row of counts, and logographic scripts have very many.


@dataclass(frozen=True, eq=False)
class WordStatistics:
    """Words are numbered by rank, commonest first, and a sentence's edge comes after the last.

    Row `2 * w` of the sparse matrix (`starts`, `neighbours`, `pair_counts`) lists the words before
    `w`, and row `2 * w + 1` those after it. A word next to itself is only in `repeats`.
    """

    vocabulary: Vocabulary
    rank: Ints  # of each word of the vocabulary
    by_rank: Ints  # the other way round
    counts: Ints  # int32
    starts: Ints  # int64
    neighbours: Ints  # int32
    pair_counts: Ints  # int32
    repeats: Ints  # int32
    features: Ints  # int32, words x features; ids are unique across features, -1 for a rare value
    feature_sizes: Ints  # how many values each feature has

    @classmethod
    def of(cls, corpus: Corpus) -> "WordStatistics":
        size = len(corpus.vocabulary)
        by_rank = np.argsort(-corpus.counts, kind="stable")
        rank = np.argsort(by_rank).astype(np.int32)
        first, second, pairs = _count_bigrams(rank[corpus.word_ids], corpus.offsets, size)
        repeats = np.zeros(size, np.int32)
        repeats[first[first == second]] = pairs[first == second]
        before, after = (second < size) & (first != second), (first < size) & (first != second)
        rows = np.concatenate([2 * second[before], 2 * first[after] + 1])
        order = np.argsort(rows, kind="stable")
        features, sizes = _features([corpus.vocabulary.words[word] for word in by_rank.tolist()])
        return cls(
            corpus.vocabulary,
            rank,
            by_rank,
            corpus.counts[by_rank].astype(np.int32),
            np.append(0, np.cumsum(np.bincount(rows, minlength=2 * size))).astype(np.int64),
            np.concatenate([first[before], second[after]])[order],
            np.concatenate([pairs[before], pairs[after]])[order],
            repeats,
            features,
            sizes,
        )

    def __len__(self) -> int:
        return len(self.counts)

    def contexts(self, of_rank: Ints, classes: int, start: int, end: int) -> Floats:
        """Words x (before, after) x (classes, then the edge): how often each is a neighbour."""
        starts = self.starts[2 * start : 2 * end + 1]
        rows = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        pairs = slice(starts[0], starts[-1])
        cells = rows * (classes + 1) + np.append(of_rank, classes)[self.neighbours[pairs]]
        counts = np.bincount(cells, self.pair_counts[pairs], (len(starts) - 1) * (classes + 1))
        return counts.reshape(-1, 2, classes + 1).astype(np.float32)


def _count_bigrams(words: Ints, offsets: Ints, edge: int) -> tuple[Ints, Ints, Ints]:
    padded = np.insert(words, offsets, edge)
    keys = padded[:-1].astype(np.int64)
    keys *= edge + 1
    keys += padded[1:]
    distinct, counts = np.unique(keys, return_counts=True)
    first, second = np.divmod(distinct, edge + 1)
    return first.astype(np.int32), second.astype(np.int32), counts.astype(np.int32)


def shape(word: str) -> str:
    """The kind of characters that a word is made of."""
    if not word.isalpha():
        kinds = {unicodedata.category(character)[0] for character in word}
        if "N" in kinds and "L" not in kinds:
            return "number"
        if not kinds & {"L", "M"}:
            return "symbol" if "S" in kinds else "punctuation"
    return "capital" if word[:1].isupper() else "plain"


def _features(words: Sequence[str]) -> tuple[Ints, Ints]:
    lower = [word.lower() for word in words]
    columns = [
        group_ids(map(shape, words)),
        *(group_ids(word[-length:] for word in lower) for length in (1, 2, 3)),
        group_ids(word[:2] for word in lower),
    ]
    sizes = np.array([column.max(initial=0) + 1 for column in columns])
    values = np.column_stack(columns) + np.cumsum(sizes) - sizes
    uses = np.bincount(values.ravel())
    # A value that only one word has says nothing about that word's class.
    kept = np.argsort(-uses, kind="stable")[: min(MAX_FEATURE_VALUES, np.count_nonzero(uses > 1))]
    ids = np.full(len(uses), -1, np.int32)
    ids[kept] = np.arange(len(kept))
    return ids[values], sizes
