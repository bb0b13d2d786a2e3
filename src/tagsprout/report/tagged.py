"""A tagged text, with the counts and example lines that the report's parts share."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Tagging

_CONTEXT = 9  # Tokens on each side of a keyword.
_LONGEST = 40  # Characters of a word.


class ExampleLine(NamedTuple):
    before: str
    keyword: str
    after: str


def shorten(word: str) -> str:
    return word if len(word) <= _LONGEST else f"{word[:_LONGEST]}…"


def largest(values: Floats | Ints, count: int) -> list[int]:
    """The positions of the largest values that are above zero, largest first."""
    positive = np.flatnonzero(values > 0)
    return positive[np.argsort(-values[positive], kind="stable")[:count]].tolist()


@dataclass(frozen=True, eq=False)
class TaggedText:
    """Words are those of `folded`, and lines show the tokens of `corpus`, as they were typed."""

    corpus: Corpus
    folded: Corpus
    space_after: Bools
    tagging: Tagging

    @cached_property
    def uses(self) -> sparse.csc_array:
        """Words x tags: how many tokens of each word have each tag."""
        cells = np.ones(len(self.folded), np.int32), (self.folded.word_ids, self.tagging.tags)
        shape = len(self.folded.vocabulary), len(self.tagging.tagset)
        return sparse.csr_array(cells, shape).tocsc()

    @cached_property
    def main_tags(self) -> Ints:
        """The tag that most of each word's tokens have."""
        cells = self.uses.tocoo()
        order = np.lexsort((-cells.data, cells.row))
        return cells.col[order[np.diff(cells.row[order], prepend=-1) > 0]]

    @cached_property
    def tag_counts(self) -> Ints:
        return self.uses.sum(axis=0)

    @cached_property
    def confidence(self) -> Floats:
        given = self.tagging.confidence
        return np.ones(len(self.corpus), np.float32) if given is None else given

    @cached_property
    def word_confidence(self) -> Floats:
        return np.bincount(self.folded.word_ids, self.confidence) / self.folded.counts

    def tag_name(self, tag: int) -> str:
        return self.tagging.tagset.names[tag]

    def word(self, word: int) -> str:
        return shorten(self.folded.vocabulary.typed[word])

    def token(self, token: int) -> str:
        return shorten(self.corpus.vocabulary.typed[self.corpus.word_ids[token]])

    def example(self, word: int, tag: int) -> ExampleLine:
        """A use of the word with that tag: the one with most context, and then the surest."""
        tokens = np.flatnonzero(self.folded.word_ids == word)
        tokens = tokens[self.tagging.tags[tokens] == tag]
        sentences = self.corpus.sentence_of(tokens)
        starts, ends = self.corpus.offsets[sentences], self.corpus.offsets[sentences + 1]
        room = np.minimum(tokens - starts, 4) + np.minimum(ends - 1 - tokens, 4)
        best = np.argmax(room + self.confidence[tokens])
        token = int(tokens[best])
        before = self._running(max(starts[best], token - _CONTEXT), token)
        after = self._running(token + 1, min(ends[best], token + 1 + _CONTEXT))
        return ExampleLine(before, self.token(token), after)

    def _running(self, start: int, end: int) -> str:
        spaced = (self.token(at) + " " * bool(self.space_after[at]) for at in range(start, end))
        return "".join(spaced).rstrip()
