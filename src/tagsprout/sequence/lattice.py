"""What the decoders search: each token's candidate tags, and the scores of moving between them.

A sequence's score is the sum of its candidates' scores and its moves' scores. Scores are natural
logarithms, and a sequence's probability is in proportion to the exponential of its score.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Floats, Ints


class Lattice(NamedTuple):
    """Token `i` has the candidates from `starts[rows[i]]` up to `starts[rows[i] + 1]`.

    Every row has at least one. Tokens may share a row, as the uses of one word do in an HMM.
    """

    offsets: Ints  # int64, as in `Corpus`
    rows: Ints  # int32
    starts: Ints  # int64
    tags: Ints  # int16
    scores: Floats  # float32

    @classmethod
    def of(cls, offsets: Ints, rows: Ints, scores: Floats) -> "Lattice":
        """From a table of rows x tags, in which minus infinity rules a tag out."""
        possible = scores > -np.inf
        starts = np.concatenate([[0], np.cumsum(possible.sum(axis=1))]).astype(np.int64)
        tags = np.nonzero(possible)[1].astype(np.int16)
        return cls(
            offsets, rows.astype(np.int32), starts, tags, scores[possible].astype(np.float32)
        )


class Chain(NamedTuple):
    """A Markov model of the first or second order, as a machine with states.

    After tags `a` and `b` it is in `states[a, b]`, which no pair that ends in another tag shares.
    Then tag `c` scores `transitions[state, c]`. The id after the last tag's is the edge.
    """

    states: Ints  # int32, (tags + 1) x (tags + 1)
    transitions: Floats  # float32, states x (tags + 1)
    beam: float = np.inf  # A path is dropped once it scores this much under the best.

    @classmethod
    def first_order(cls, transitions: Floats, beam: float = np.inf) -> "Chain":
        """From the scores of each tag after each tag, the edge included."""
        states = np.tile(np.arange(len(transitions), dtype=np.int32), (len(transitions), 1))
        return cls(states, np.ascontiguousarray(transitions, np.float32), beam)

    @classmethod
    def independent(cls, tags: int) -> "Chain":
        """The chain in which no tag bears on the next."""
        return cls.first_order(np.zeros((tags + 1, tags + 1), np.float32))


def with_room(search: Callable[[int], bool], lattice: Lattice, per_token: int = 4) -> None:
    """Call `search` with a number of nodes to allocate, and with more until they are enough."""
    offsets = lattice.offsets
    room = int((offsets[1:] - offsets[:-1]).max(initial=0)) * per_token + 32_768
    while not search(room):
        room *= 4


def in_shards(offsets: Ints, size: int) -> Iterator[tuple[slice, Ints]]:
    """Runs of whole sentences, each past `size` by one sentence at most: tokens and offsets."""
    if 0 < (tokens := offsets.item(-1)) <= size:
        yield slice(0, tokens), offsets
        return
    cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], size))
    for first, end in pairwise(np.unique(np.append(cuts, len(offsets) - 1))):
        yield slice(offsets[first], offsets[end]), offsets[first : end + 1] - offsets[first]
