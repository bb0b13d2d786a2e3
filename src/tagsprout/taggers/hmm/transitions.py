"""The HMM's transitions: tag n-grams, smoothed by deleted interpolation as in TnT (Brants 2000).

Counts are kept by a chain's states. State `b` stands for the tag `b` after any tag that has no
state of its own with it, so a first-order chain has only those, and a large tagset stays small.
"""

from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints, normalise_rows
from tagsprout.sequence.lattice import Chain

BEAM = float(np.log(1000))


class Ngrams(NamedTuple):
    """`counts[states[a, b], c]` is how often `c` followed `a b`. Counts may be fractions."""

    states: Ints
    counts: Floats

    @classmethod
    def of(cls, tags: Ints, offsets: Ints, size: int) -> "Ngrams":
        """From a tag for each token, out of `size`. No n-gram spans a tag of -1."""
        with_edges = np.insert(tags.astype(np.int64), np.repeat(offsets, 2), size)
        first, second, third = with_edges[:-2], with_edges[1:-1], with_edges[2:]
        first = np.where(second == size, size, first)
        counted = (second >= 0) & (third >= 0) & ((second < size) | (third < size))
        first, second, third = first[counted], second[counted], third[counted]
        seen = np.zeros((size + 1, size + 1), bool)
        seen[first[first >= 0], second[first >= 0]] = True
        states = _number_states(seen)
        cells = np.where(first >= 0, states[first, second], second) * (size + 1) + third
        counts = np.bincount(cells, minlength=(states.max() + 1) * (size + 1))
        return cls(states, counts.reshape(-1, size + 1).astype(np.float64))


def estimate_chain(ngrams: Ngrams, prior: Floats, order: int) -> Chain:
    """`prior` is P(tag), which also counts the tokens that no n-gram did."""
    size = len(ngrams.states)
    last = np.tile(np.arange(size), (size, 1))
    last_of_state = np.arange(len(ngrams.counts))
    last_of_state[ngrams.states] = last
    bigrams = np.zeros((size, size))
    np.add.at(bigrams, last_of_state, ngrams.counts)
    edge = (bigrams[:, -1].sum() + 1) / (bigrams.sum() + 2)
    unigram = np.append(prior * (1 - edge), edge)
    weights = _deleted_interpolation(ngrams.counts, bigrams, last_of_state, order)

    lower = weights[0] * unigram + weights[1] * normalise_rows(bigrams)
    seen = (bigrams >= 0.5) & (order == 2)
    trigrams = normalise_rows(ngrams.counts[ngrams.states[seen]])
    trigrams[ngrams.states[seen] < size] = 0
    transitions = np.vstack([lower, lower[last[seen]] + weights[2] * trigrams])
    return Chain(_number_states(seen), np.log(normalise_rows(transitions)).astype(np.float32), BEAM)


def _number_states(seen: Bools) -> Ints:
    """States of their own for the pairs of tags in `seen`, after one for each single tag."""
    own = len(seen) - 1 + np.cumsum(seen).reshape(seen.shape)
    return np.where(seen, own, np.arange(len(seen))).astype(np.int32)


def _deleted_interpolation(
    counts: Floats, bigrams: Floats, last_of_state: Ints, order: int
) -> Floats:
    """Each n-gram votes for the order that predicts it best once it is taken out of the counts."""
    state, tag = np.nonzero(counts)
    last = last_of_state[state]

    def held_out(count: Floats, total: Floats) -> Floats:
        return np.where(total > 1.001, np.maximum(count - 1, 0) / np.maximum(total - 1, 1e-3), 0)

    estimates = [
        held_out(bigrams.sum(axis=0)[tag], bigrams.sum()),
        held_out(bigrams[last, tag], bigrams.sum(axis=1)[last]),
        held_out(counts[state, tag], counts.sum(axis=1)[state]) * (state >= len(bigrams)),
    ]
    votes = np.bincount(np.argmax(estimates[: order + 1], axis=0), counts[state, tag], 3) + 1
    return votes / votes.sum()
