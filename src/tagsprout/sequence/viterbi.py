"""The best tag sequence of each sentence (Viterbi 1967), with the beam of Brants (2000)."""

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.kernels import kernel
from tagsprout.sequence.lattice import Chain, Lattice, with_room

# A node is the best path to one state at one token. These are its columns.
_STATE, _TAG, _BEFORE = range(3)


def viterbi(lattice: Lattice, chain: Chain) -> Ints:
    """Each token's tag on its sentence's best path."""
    best = np.empty(len(lattice.rows), np.int16)

    def search(room: int) -> bool:
        node_of = np.zeros(len(chain.transitions), np.int64)
        nodes, totals = np.empty((room, 3), np.int32), np.empty(room)
        return _search(lattice, chain, node_of, nodes, totals, best)

    with_room(search, lattice)
    return best


@kernel
def _search(
    lattice: Lattice, chain: Chain, node_of: Ints, nodes: Ints, totals: Floats, best: Ints
) -> bool:
    offsets, rows, starts, tags, scores = lattice
    states, transitions, beam = chain
    edge = len(states) - 1
    for sentence in range(len(offsets) - 1):
        nodes[0, _STATE], nodes[0, _TAG], totals[0] = states[edge, edge], edge, 0.0
        # The previous token's nodes run from `first` up to `last`, and this token's up to `end`.
        first, last, top = 0, 1, 0.0
        for token in range(offsets[sentence], offsets[sentence + 1]):
            low, high = starts[rows[token]], starts[rows[token] + 1]
            if last + (last - first) * (high - low) > len(nodes):
                return False
            end, floor, top = last, top - beam, -np.inf
            for before in range(first, last):
                if totals[before] < floor:
                    continue
                for candidate in range(low, high):
                    tag = tags[candidate]
                    total = (
                        totals[before] + transitions[nodes[before, _STATE], tag] + scores[candidate]
                    )
                    state = states[nodes[before, _TAG], tag]
                    node = node_of[state]
                    if not (last <= node < end and nodes[node, _STATE] == state):
                        node = node_of[state] = end
                        nodes[node, _STATE], nodes[node, _TAG] = state, tag
                        end += 1
                    elif total <= totals[node]:
                        continue
                    nodes[node, _BEFORE], totals[node] = before, total
                    top = max(top, total)
            first, last = last, end

        node, top = first, -np.inf
        for final in range(first, last):
            total = totals[final] + transitions[nodes[final, _STATE], edge]
            if total > top:
                node, top = final, total
        for token in range(offsets[sentence + 1] - 1, offsets[sentence] - 1, -1):
            best[token] = nodes[node, _TAG]
            node = nodes[node, _BEFORE]
    return True
