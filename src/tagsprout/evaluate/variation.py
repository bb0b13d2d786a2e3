"""Variation n-grams (Dickinson and Meurers 2003): the same words, tagged in different ways.

A longer n-gram is surer evidence of an error, and a difference at its edge is weak evidence. The
paper lists the n-grams. We weigh them, so as to rank single tokens; count a sentence's edge as a
word of context; and stop at `MAX_CONTEXT` words on each side.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.corpus import Corpus

MAX_CONTEXT = 3
SMOOTHING = 0.5


@dataclass(frozen=True, eq=False)
class Variation:
    """An n-gram, and for each token at its nucleus, how the n-gram's other uses are tagged."""

    before: int
    after: int
    tokens: Ints  # In order.
    same: Ints  # The other uses with this token's tag.
    rival: Ints  # The commonest other tag,
    rivals: Ints  # and its uses.

    @property
    def log_odds(self) -> Floats:
        """Of the rival tag against the token's own."""
        return np.log((self.rivals + SMOOTHING) / (self.same + SMOOTHING))

    def select(self, kept: Bools) -> "Variation":
        arrays = self.tokens, self.same, self.rival, self.rivals
        return Variation(self.before, self.after, *(array[kept] for array in arrays))

    def find(self, token: int) -> int | None:
        """The token's position in the arrays."""
        at = int(self.tokens.searchsorted(token))
        return at if at < len(self.tokens) and self.tokens[at] == token else None


def variations(corpus: Corpus) -> Iterator[Variation]:
    """One for each size of context, from the word alone. A varying n-gram's parts vary too."""
    tokens: Ints = np.flatnonzero(corpus.tags >= 0)
    groups: Ints = corpus.word_ids[tokens].astype(np.int64)
    width = len(corpus.vocabulary) + 1
    following = [corpus.neighbours(distance + 1) for distance in range(MAX_CONTEXT)]
    for before in range(MAX_CONTEXT + 1):
        if before:
            groups = groups * width + corpus.neighbours(-before)[tokens]
        found, groups = _varying(corpus, before, 0, tokens, groups)
        tokens, longer = found.tokens, groups
        yield found
        for after, words in enumerate(following, 1):
            longer = longer * width + words[found.tokens]
            found, longer = _varying(corpus, before, after, found.tokens, longer)
            yield found


def _varying(
    corpus: Corpus, before: int, after: int, tokens: Ints, keys: Ints
) -> tuple[Variation, Ints]:
    """The tokens that share their key with a token of another tag, and a number for each key."""
    groups = np.unique(keys, return_inverse=True)[1]
    cells, cell_of, uses = np.unique(
        groups * len(corpus.tagset) + corpus.tags[tokens], return_inverse=True, return_counts=True
    )
    cell_group, cell_tag = np.divmod(cells, len(corpus.tagset))
    varies = np.bincount(cell_group)[groups] > 1
    tokens, groups, cell_of = tokens[varies], groups[varies], cell_of[varies]
    ranked = np.lexsort((-uses, cell_group))
    first = np.searchsorted(cell_group, groups)
    rival = ranked[first + (ranked[first] == cell_of)]
    return Variation(before, after, tokens, uses[cell_of] - 1, cell_tag[rival], uses[rival]), groups
