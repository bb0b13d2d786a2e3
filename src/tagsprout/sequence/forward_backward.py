"""How likely each candidate is, summed over all paths (Baum et al. 1970; Rabiner 1989).

Each token's forward values are scaled to sum to one, so a sentence may have any length.
"""

from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.kernels import kernel
from tagsprout.sequence.lattice import Chain, Lattice, with_room

# A node is all the paths to one state at one token. These are its columns in two arrays.
_STATE, _TAG = range(2)
_FORWARD, _BACKWARD = range(2)


@dataclass(frozen=True, eq=False)
class Posteriors:
    """Token `tokens[k]` has the tag `tags[k]` with the probability `probabilities[k]`."""

    tokens: Ints
    tags: Ints
    candidates: Ints  # Where in the lattice each came from.
    probabilities: Floats
    transitions: Floats  # The expected number of uses of each.
    log_totals: Floats  # For each sentence, the log of the summed weight of its paths.

    def table(self, tokens: int, tags: int) -> Floats:
        table = np.zeros((tokens, tags), np.float32)
        table[self.tokens, self.tags] = self.probabilities
        return table

    def of(self, chosen: Ints) -> Floats:
        """The probability of one chosen tag for each token."""
        return self.probabilities[self.tags == chosen[self.tokens]]


def forward_backward(lattice: Lattice, chain: Chain) -> Posteriors:
    widths = lattice.starts[1:] - lattice.starts[:-1]
    sizes = widths.take(lattice.rows)
    places, tokens = sizes.cumsum() - sizes, np.arange(len(sizes), dtype=np.int32).repeat(sizes)
    candidates = np.arange(len(tokens)) + (lattice.starts.take(lattice.rows) - places).take(tokens)
    probabilities = np.empty(len(tokens), np.float32)
    used = np.empty(chain.transitions.shape)
    log_totals = np.empty(len(lattice.offsets) - 1)

    # Both are scaled to at most one, and floored, so that no product overflows or vanishes.
    peaks = np.maximum.reduceat(lattice.scores, lattice.starts[:-1])
    scaled = lattice.scores - peaks.repeat(widths)
    weighted = lattice._replace(scores=np.exp(np.maximum(scaled, -60)))
    peak = chain.transitions.max()
    transitions = np.exp(np.maximum(chain.transitions - peak, -60))
    linear = Chain(chain.states, transitions, float(np.exp(-chain.beam)))

    def search(room: int) -> bool:
        used[:], probabilities[:] = 0, 0
        nodes, values = np.empty((room, 2), np.int32), np.empty((room, 2))
        firsts, scales = np.empty(room, np.int64), np.empty(room)
        node_of = np.zeros(len(transitions), np.int64)
        work = node_of, nodes, values, firsts, scales
        return _sum_paths(weighted, linear, work, places, probabilities, used, log_totals)

    with_room(search, lattice)
    removed = peaks[lattice.rows].astype(np.float64) + peak
    log_totals += np.add.reduceat(removed, lattice.offsets[:-1]) + peak
    tags = lattice.tags[candidates]
    return Posteriors(tokens, tags, candidates, np.minimum(probabilities, 1), used, log_totals)


@kernel
def _sum_paths(
    lattice: Lattice,
    chain: Chain,
    work: tuple[Ints, Ints, Floats, Ints, Floats],
    places: Ints,
    probabilities: Floats,
    used: Floats,
    log_totals: Floats,
) -> bool:
    offsets, rows, starts, tags, weights = lattice
    states, transitions, beam = chain
    node_of, nodes, values, firsts, scales = work
    edge = len(states) - 1
    for sentence in range(len(offsets) - 1):
        start, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        nodes[0, _STATE], nodes[0, _TAG], values[0, _FORWARD] = states[edge, edge], edge, 1.0
        # The nodes before the token at `step` run from `firsts[step]` up to `firsts[step + 1]`.
        firsts[0], firsts[1], log_total = 0, 1, 0.0
        for step in range(length):
            low, high = starts[rows[start + step]], starts[rows[start + step] + 1]
            first, last = firsts[step], firsts[step + 1]
            if last + (last - first) * (high - low) > len(nodes):
                return False
            end, scale = last, 0.0
            for before in range(first, last):
                if values[before, _FORWARD] == 0:
                    continue
                for candidate in range(low, high):
                    tag = tags[candidate]
                    state = states[nodes[before, _TAG], tag]
                    node = node_of[state]
                    if not (last <= node < end and nodes[node, _STATE] == state):
                        node = node_of[state] = end
                        nodes[node, _STATE], nodes[node, _TAG] = state, tag
                        values[node, _FORWARD] = 0.0
                        end += 1
                    mass = values[before, _FORWARD] * transitions[nodes[before, _STATE], tag]
                    values[node, _FORWARD] += mass * weights[candidate]
                    scale += mass * weights[candidate]
            top = 0.0
            for node in range(last, end):
                top = max(top, values[node, _FORWARD])
            for node in range(last, end):
                kept = values[node, _FORWARD] >= top * beam or step == length - 1
                values[node, _FORWARD] *= kept / scale
            firsts[step + 2], scales[step] = end, scale
            log_total += np.log(scale)

        scale = 0.0
        for node in range(firsts[length], firsts[length + 1]):
            scale += values[node, _FORWARD] * transitions[nodes[node, _STATE], edge]
        for node in range(firsts[length], firsts[length + 1]):
            values[node, _BACKWARD] = transitions[nodes[node, _STATE], edge] / scale
            used[nodes[node, _STATE], edge] += values[node, _FORWARD] * values[node, _BACKWARD]
        log_totals[sentence] = log_total + np.log(scale)

        for step in range(length - 1, -1, -1):
            low, high = starts[rows[start + step]], starts[rows[start + step] + 1]
            for node in range(firsts[step + 1], firsts[step + 2]):
                node_of[nodes[node, _STATE]] = node
            for before in range(firsts[step], firsts[step + 1]):
                values[before, _BACKWARD] = 0.0
                if values[before, _FORWARD] == 0:
                    continue
                for candidate in range(low, high):
                    tag, state = tags[candidate], nodes[before, _STATE]
                    after = values[node_of[states[nodes[before, _TAG], tag]], _BACKWARD]
                    mass = after * transitions[state, tag] * weights[candidate] / scales[step]
                    values[before, _BACKWARD] += mass
                    share = values[before, _FORWARD] * mass
                    probabilities[places[start + step] + candidate - low] += share
                    used[state, tag] += share
    return True
