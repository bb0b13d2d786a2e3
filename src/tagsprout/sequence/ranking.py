"""The n best tag sequences of each sentence: Viterbi's search, keeping n paths to each state."""

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.kernels import kernel
from tagsprout.core.labels import Ranking
from tagsprout.core.tagset import UNTAGGED, Tagset
from tagsprout.sequence.forward_backward import forward_backward
from tagsprout.sequence.lattice import Chain, Lattice, with_room

# A node is one of the n best paths to a state at a token, and those n lie together, best first.
_STATE, _TAG, _BEFORE = range(3)


def rank(tagset: Tagset, lattice: Lattice, chain: Chain, n: int) -> Ranking:
    best = np.full((n, len(lattice.rows)), UNTAGGED, np.int16)
    scores = np.full((n, len(lattice.offsets) - 1), -np.inf)
    if not best.size:
        return Ranking(tagset, best, scores)

    def search(room: int) -> bool:
        node_of = np.zeros(len(chain.transitions), np.int64)
        nodes, totals = np.empty((room, 3), np.int32), np.empty(room)
        return _search(lattice, chain, node_of, nodes, totals, best, scores)

    with_room(search, lattice, 4 * n)
    probabilities = np.exp(scores - forward_backward(lattice, chain).log_totals)
    return Ranking(tagset, best, np.minimum(probabilities, 1))


def rank_independent(tagset: Tagset, probabilities: Floats, offsets: Ints, n: int) -> Ranking:
    """The ranking where each token has a distribution of its own, whatever the others' tags."""
    with np.errstate(divide="ignore"):
        scores = np.log(probabilities)
    lattice = Lattice.of(offsets, np.arange(len(scores)), scores)
    return rank(tagset, lattice, Chain.independent(len(tagset)), n)


@kernel
def _search(
    lattice: Lattice,
    chain: Chain,
    node_of: Ints,
    nodes: Ints,
    totals: Floats,
    best: Ints,
    best_scores: Floats,
) -> bool:
    offsets, rows, starts, tags, scores = lattice
    states, transitions, beam = chain
    edge, n = len(states) - 1, len(best)
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        nodes[0, _STATE], nodes[0, _TAG], totals[0] = states[edge, edge], edge, 0.0
        first, last, top = 0, 1, 0.0
        for token in range(start, stop + 1):
            # One step past the last token, every path moves to the edge, and they meet there.
            inside = token < stop
            low, high = (starts[rows[token]], starts[rows[token] + 1]) if inside else (0, 1)
            if last + (last - first + n) * (high - low) > len(nodes):
                return False
            end, floor, top = last, top - beam if inside else -np.inf, -np.inf
            for before in range(first, last):
                if totals[before] == -np.inf or totals[before - (before - first) % n] < floor:
                    continue
                for candidate in range(low, high):
                    tag = tags[candidate] if inside else edge
                    total = totals[before] + transitions[nodes[before, _STATE], tag]
                    total += scores[candidate] if inside else 0.0
                    state = states[nodes[before, _TAG] if inside else edge, tag]
                    head = node_of[state]
                    if not (last <= head < end and nodes[head, _STATE] == state):
                        head = end
                        for node in range(head, head + n):
                            nodes[node, _STATE], nodes[node, _TAG] = state, tag
                            totals[node] = -np.inf
                        end += n
                    head = node_of[state] = head - (head - last) % n
                    node = head + n - 1
                    if total > totals[node]:
                        while node > head and total > totals[node - 1]:
                            nodes[node, _BEFORE] = nodes[node - 1, _BEFORE]
                            totals[node] = totals[node - 1]
                            node -= 1
                        nodes[node, _BEFORE], totals[node] = before, total
                        top = max(top, total)
            first, last = last, end

        for place in range(last - first):
            node = first + place
            if totals[node] > -np.inf:
                best_scores[place, sentence] = totals[node]
                for token in range(stop - 1, start - 1, -1):
                    node = nodes[node, _BEFORE]
                    best[place, token] = nodes[node, _TAG]
    return True
