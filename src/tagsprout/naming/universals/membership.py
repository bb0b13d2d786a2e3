"""Hard or soft classes over a corpus, and the counts that their properties come from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.vocabulary import WordClasses


@dataclass(frozen=True, eq=False)
class Membership:
    """Token `i` is in class `k` with probability `table[rows[i], k]`.

    The table's last row is all zeros, for tokens in no class.
    """

    corpus: Corpus
    table: Any  # A sparse array.
    rows: Ints

    @classmethod
    def of_tokens(cls, corpus: Corpus, classes: Ints, count: int) -> "Membership":
        """From each token's class, which is negative where it has none."""
        table = sparse.eye_array(count + 1, count, format="csr")
        return cls(corpus, table, np.where(classes < 0, count, classes).astype(np.int32))

    @classmethod
    def of_classes(cls, corpus: Corpus, classes: WordClasses) -> "Membership":
        return cls.of_tokens(corpus, classes.of_word[corpus.word_ids], classes.count)

    def keeps_words_apart(self) -> bool:
        """Whether no word is in two classes, as in any clustering and no real tagging."""
        return bool(((self.uses > 0).sum(axis=1) <= 1).all())

    @property
    def count(self) -> int:
        return self.table.shape[1]

    @cached_property
    def uses(self) -> Any:
        """Sparse words x classes: how many of each word's tokens are in each class."""
        shape = len(self.corpus.vocabulary), self.table.shape[0]
        return _tally(self.corpus.word_ids, self.rows, shape) @ self.table

    @cached_property
    def sizes(self) -> Floats:
        """The tokens in each class."""
        return self.uses.sum(axis=0)

    @cached_property
    def likeliest(self) -> Ints:
        """Each token's likeliest class, or `count` where it has none."""
        best = np.where(self.table.sum(axis=1) > 0, self.table.argmax(axis=1), self.count)
        return best[self.rows]

    @cached_property
    def main_class(self) -> Ints:
        """Each word's commonest class, or `count` where it has none."""
        return np.where(self.uses.sum(axis=1) > 0, self.uses.argmax(axis=1), self.count)

    def word_mean(self, values: Floats | Bools) -> Floats:
        """Each class's mean, over its tokens, of a value that each word has."""
        return self.uses.T @ values.astype(float) / np.maximum(self.sizes, 1e-9)

    def token_sum(self, values: Floats | Bools) -> Floats:
        """Each class's sum of a value that each token has."""
        return self.table.T @ np.bincount(self.rows, values, self.table.shape[0])

    def token_mean(self, values: Floats | Bools) -> Floats:
        return self.token_sum(values) / np.maximum(self.sizes, 1e-9)

    def pairs(self, others: Ints) -> Floats:
        """`[k, j]`: tokens `i` of class `k` whose token `others[i]`, unless -1, is of class `j`."""
        paired = others >= 0
        size = self.table.shape[0]
        counts = _tally(self.rows[paired], self.rows[others[paired]], (size, size))
        return (self.table.T @ (counts @ self.table)).toarray()


def _tally(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Any:
    if shape[0] * shape[1] <= 4 * len(rows):
        cells = rows.astype(np.int64) * shape[1] + columns
        return sparse.csr_array(np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape))
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)
