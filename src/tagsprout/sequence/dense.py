"""Viterbi and forward-backward for a first-order chain in which every tag is a candidate.

A CRF scores all tags at once, so these work on whole rows of scores, eight lanes at a time. The
rows' padding must score far too low to be chosen.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.kernels import kernel
from tagsprout.sequence.simd import (
    LANES,
    at_least,
    broadcast,
    exp,
    first_lane,
    largest,
    load,
    maximum,
    store,
    total,
    zero_rows,
)

NEGLIGIBLE = 1e-6  # A tag with a smaller share passes nothing on, which makes large tagsets quick.
_UNSETTLED = -1
_ZERO, _LEAST_SHARE, _ONE = np.float32(0), np.float32(1e-10), np.float32(1)
PackedChain: TypeAlias = tuple[Floats, Floats, Floats, float]


class Transitions(NamedTuple):
    """Tags x padded tags: the transition scores, their exponentials, and their gradient."""

    scores: Floats
    factors: Floats
    gradient: Floats

    @classmethod
    def of(cls, scores: Floats) -> "Transitions":
        tags = len(scores)
        transitions = cls(zero_rows(tags, tags), zero_rows(tags, tags), zero_rows(tags, tags))
        transitions.scores[:, :tags] = scores
        transitions.factors[:, :tags] = np.exp(np.clip(scores, -30, 30))
        return transitions


class Workspace(NamedTuple):
    """Working space, with a row for each token."""

    scores: Floats
    gradient: Floats
    factors: Floats
    forward: Floats
    backward: Floats
    free_scores: Floats
    weights: Floats

    @classmethod
    def of(cls, tokens: int, tags: int) -> "Workspace":
        return cls._make([*(zero_rows(tokens, tags) for _ in range(6)), np.zeros(tokens, "f4")])


class DenseChain:
    """Tags x tags transition scores, laid out for decoding. Threads may share it."""

    def __init__(self, scores: Floats) -> None:
        self.tags = len(scores)
        self.leaving, self.factors, _ = Transitions.of(scores)
        self.arriving = Transitions.of(scores.T).scores
        # No transition can make up more than this, so the beam loses nothing.
        self.beam = float(np.ptp(self.arriving[:, : self.tags], axis=1).max())
        self.packed = self.leaving, self.arriving, self.factors, self.beam

    def marginals(self, offsets: Ints, scores: Floats) -> Floats:
        """Each token's distribution over tags."""
        return _sum_paths(offsets, scores, self.factors)


@kernel
def decode_paths(
    offsets: Ints, scores: Floats, chain: PackedChain, best: Ints, confidence: Floats
) -> None:
    """Fills in each token's tag on its sentence's best path, and that tag's probability unless
    `confidence` is empty. `scores` is overwritten."""
    leaving, arriving, factors, beam = chain
    table = _sum_paths(offsets, scores, factors) if len(confidence) else scores
    _search(offsets, scores, leaving, arriving, beam, best)
    for token in range(len(confidence)):
        confidence[token] = table[token, best[token]]


@kernel
def _search(
    offsets: Ints,
    totals: Floats,
    leaving: Floats,
    arriving: Floats,
    beam: float,
    best: Ints,
) -> None:
    """Most tokens have one tag alone within the beam, which is then known to be on the path."""
    width, last_tag = totals.shape[1], len(leaving) - 1
    row = np.zeros((1, width), np.float32)
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        for at in range(start, end - 1):
            highest = load(totals, at, 0)
            for lane in range(LANES, width, LANES):
                highest = maximum(highest, load(totals, at, lane))
            top, rivals, tag = largest(highest), -1, 0
            for block in range(0, width, LANES):
                live = at_least(load(totals, at, block), broadcast(top - beam))
                rivals += (live != 0) + (live & (live - 1) != 0)
                tag = max(tag, (block + first_lane(live)) * (live != 0))
            tag = min(tag, last_tag)
            best[at] = _UNSETTLED if rivals else tag
            if not rivals:
                for lane in range(0, width, LANES):
                    path = load(totals, at + 1, lane) + load(leaving, tag, lane)
                    store(totals, at + 1, lane, path)
                continue
            for lane in range(0, width, LANES):
                store(row, 0, lane, broadcast(-np.inf))
            for block in range(0, width, LANES):
                live = at_least(load(totals, at, block), broadcast(top - beam))
                while live:
                    tag = min(block + first_lane(live), last_tag)
                    live &= live - 1
                    before = broadcast(totals[at, tag] - top)
                    for lane in range(0, width, LANES):
                        path = before + load(leaving, tag, lane)
                        store(row, 0, lane, maximum(load(row, 0, lane), path))
            for lane in range(0, width, LANES):
                store(totals, at + 1, lane, load(totals, at + 1, lane) + load(row, 0, lane))

        # Finding each other step back again is quicker than having stored them all.
        tag = 0
        for at in range(end - 1, start - 1, -1):
            if at < end - 1 and best[at] != _UNSETTLED:
                tag = best[at]
                continue
            highest, inside = broadcast(-np.inf), broadcast(at < end - 1)
            for lane in range(0, width, LANES):
                path = load(totals, at, lane) + inside * load(arriving, tag, lane)
                store(row, 0, lane, path)
                highest = maximum(highest, path)
            highest = broadcast(largest(highest))
            for lane in range(width - LANES, -1, -LANES):
                found = at_least(load(row, 0, lane), highest)
                tag = min(lane + first_lane(found), last_tag) if found else tag
            best[at] = tag


@kernel
def _sum_paths(offsets: Ints, scores: Floats, factors: Floats) -> Floats:
    """Every sentence works in the same block, which therefore stays in the cache."""
    room = tags = len(factors)
    for sentence in range(len(offsets) - 1):
        room = max(room, offsets[sentence + 1] - offsets[sentence])
    block, table = (
        np.zeros((4 * room, scores.shape[1]), np.float32),
        np.zeros((len(scores), tags), np.float32),
    )
    weights = np.zeros((1, room), np.float32)[0]
    own, forward, backward = block[:room], block[room : 2 * room], block[2 * room : 3 * room]
    unused = block[3 * room :]  # For the gradients, to which weights of 0 add nothing.
    workspace = Workspace(unused, unused, own, forward, backward, unused, weights)
    transitions = Transitions(factors, factors, unused)
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        add_expectations(workspace, transitions, scores[start:end], 0, end - start, 1.0)
        for at in range(end - start):
            for tag in range(table.shape[1]):
                share = forward[at, tag]
                table[start + at, tag] = min(share, _ONE) if share > _LEAST_SHARE else _ZERO
    return table


@kernel
def add_expectations(
    workspace: Workspace,
    transitions: Transitions,
    scores: Floats,
    start: int,
    end: int,
    sign: float,
) -> None:
    """Forward-backward over some tokens, which leaves their marginals in `workspace.forward`.

    It adds those, and the expected moves, to the gradients, times `sign` and the tokens' weights.
    """
    factors, forward, backward, weights = (
        workspace.factors,
        workspace.forward,
        workspace.backward,
        workspace.weights,
    )
    width = scores.shape[1]
    for at in range(start, end):
        highest = load(scores, at, 0)
        for lane in range(LANES, width, LANES):
            highest = maximum(highest, load(scores, at, lane))
        top = broadcast(largest(highest))
        for lane in range(0, width, LANES):
            store(factors, at, lane, exp(load(scores, at, lane) - top))
            store(forward, at, lane, broadcast(at == start))
        for block in range(0, width if at > start else 0, LANES):
            live = at_least(load(forward, at - 1, block), broadcast(NEGLIGIBLE))
            while live:
                tag = block + first_lane(live)
                live &= live - 1
                before = broadcast(forward[at - 1, tag])
                for lane in range(0, width, LANES):
                    arriving = before * load(transitions.factors, tag, lane)
                    store(forward, at, lane, load(forward, at, lane) + arriving)
        mass = broadcast(0.0)
        for lane in range(0, width, LANES):
            mass = mass + load(forward, at, lane) * load(factors, at, lane)
        scale = broadcast(np.float32(1) / total(mass))
        for lane in range(0, width, LANES):
            store(factors, at, lane, load(factors, at, lane) * scale)
            store(forward, at, lane, load(forward, at, lane) * load(factors, at, lane))
            store(backward, at, lane, broadcast(at == end - 1))

    for at in range(end - 1, start - 1, -1):
        weight = sign * min(weights[at], weights[max(at - 1, start)])
        for block in range(0, width if at > start else 0, LANES):
            live = at_least(load(forward, at - 1, block), broadcast(NEGLIGIBLE))
            while live:
                tag = block + first_lane(live)
                live &= live - 1
                before, mass = broadcast(weight * forward[at - 1, tag]), broadcast(0.0)
                for lane in range(0, width, LANES):
                    onward = load(factors, at, lane) * load(backward, at, lane)
                    onward = onward * load(transitions.factors, tag, lane)
                    mass = mass + onward
                    both = load(transitions.gradient, tag, lane) + before * onward
                    store(transitions.gradient, tag, lane, both)
                backward[at - 1, tag] = total(mass)
        for lane in range(0, width, LANES):
            share = load(forward, at, lane) * load(backward, at, lane)
            store(forward, at, lane, share)
            expected = share * broadcast(sign * weights[at])
            store(workspace.gradient, at, lane, load(workspace.gradient, at, lane) + expected)
