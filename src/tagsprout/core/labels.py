"""Tags going into a tagger, and coming out of one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Floats, Ints, record
from tagsprout.core.corpus import Corpus
from tagsprout.core.tagset import Tagset

BLANK = "_"  # The value of a word that has none in a column.
_FEW_TOKENS = 100  # For so few, a pass over a whole table would cost more than one over them.


@record
class Labels:
    """Hard, soft or missing labels: token `i` has the distribution `table[rows[i]]`.

    Tokens share rows, so a belief about a word is stored once however often the word is used.
    """

    tagset: Tagset
    table: Floats  # float32, rows x tags
    rows: Ints  # int32, one for each token; -1 where it has no label

    @classmethod
    def hard(cls, corpus: Corpus) -> "Labels":
        identity = np.eye(len(corpus.tagset), dtype=np.float32)
        return cls(corpus.tagset, identity, corpus.tags.astype(np.int32))

    @classmethod
    def missing(cls, tagset: Tagset, tokens: int) -> "Labels":
        return cls(tagset, np.zeros((0, len(tagset)), np.float32), np.full(tokens, -1, np.int32))

    def part(self, start: int, end: int) -> "Labels":
        """The labels of a stretch of tokens, with only the rows that it uses."""
        rows = self.rows[start:end]
        if len(rows) <= _FEW_TOKENS:
            places = {-1: -1}
            own = [places.setdefault(row, len(places) - 1) for row in rows.tolist()]
            table = self.table.take(np.fromiter(places, np.intp)[1:], axis=0)
            return Labels(self.tagset, table, np.array(own, np.int32))
        used = np.bincount(rows + 1, minlength=len(self.table) + 1)[1:] > 0
        renumbered = np.append(np.cumsum(used) - 1, -1).astype(np.int32)
        return Labels(self.tagset, self.table[used], renumbered[rows])

    @property
    def table_or_zeros(self) -> Floats:
        """The table, and a last row of zeros for the tokens with no label."""
        return np.vstack([self.table, np.zeros(len(self.tagset), np.float32)])

    def over(self, weaker: "Labels") -> "Labels":
        """These labels where there are any, and `weaker` elsewhere."""
        rows = np.where(self.rows >= 0, self.rows + len(weaker.table), weaker.rows)
        return Labels(self.tagset, np.vstack([weaker.table, self.table]), rows)


class Source(IntEnum):
    """Where a token's tag came from. A later source outranks an earlier one."""

    MODEL = 0
    LEXICON = 1
    WORD_ANSWER = 2
    INPUT = 3
    TOKEN_ANSWER = 4

    @property
    def label(self) -> str:
        """As written in CoNLL-U's MISC column: `Model`, `WordAnswer`."""
        return self.name.title().replace("_", "")


class Column(NamedTuple):
    """A string for each token, such as its lemma: token `i` has `values[ids[i]]`."""

    values: Sequence[str]
    ids: Ints

    def tolist(self) -> list[str]:
        values = self.values
        return [values[at] for at in self.ids.tolist()]


@record
class Tagging:
    """A tag for each token of a corpus, with the details if they were asked for."""

    tagset: Tagset
    tags: Ints  # int16
    confidence: Floats | None = None  # float32
    sources: Ints | None = None  # int8 values of `Source`
    columns: Mapping[str, Column] = field(default_factory=dict)  # Any of lemma, feats and xpos.

    def names(self) -> Iterator[str]:
        """Each token's tag. A list's items are fetched twice as fast as a tuple's."""
        return map(list(self.tagset.names).__getitem__, self.tags.tolist())

    @cached_property
    def authors(self) -> Ints:
        """The sources, but `MODEL` where it chose among several tags that a person gave."""
        if self.sources is None:
            return np.zeros(len(self.tags), np.int8)
        # A person's tag has a confidence of 1, but for rounding.
        unsure = False if self.confidence is None else self.confidence < 0.995
        return np.where(unsure, Source.MODEL, self.sources)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Row 0 is the best. Where a sentence runs out of sequences, it is `UNTAGGED` with 0."""

    tagset: Tagset
    tags: Ints  # int16, ranks x tokens
    probabilities: Floats  # float64, ranks x sentences
