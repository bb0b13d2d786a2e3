"""Viterbi and forward-backward for a first-order chain in which every tag is a candidate.

A CRF scores all tags at once, so these work on whole rows of scores, eight lanes at a time. The
rows' padding must score far too low to be chosen.
"""

from typing import NamedTuple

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


def best_tags(offsets: Ints, scores: Floats, transitions: Transitions) -> Ints:
    """Each token's tag on its sentence's best path. `scores` is overwritten."""
    tags = len(transitions.scores)
    arriving = zero_rows(tags, tags)
    arriving[:, :tags] = transitions.scores[:, :tags].T
    # No transition can make up more than this, so the beam loses nothing.
    beam = float(np.ptp(arriving[:, :tags], axis=1).max())
    best = np.empty(offsets[-1], np.int16)
    _search(offsets, scores, transitions.scores, arriving, beam, zero_rows(1, tags), best)
    return best


def marginals(offsets: Ints, scores: Floats, transitions: Floats) -> Floats:
    """Each token's distribution over tags."""
    workspace = Workspace.of(offsets[-1], len(transitions))
    _sum_paths(offsets, workspace, Transitions.of(transitions), scores)
    probabilities = workspace.forward[:, : len(transitions)]
    return np.where(probabilities > 1e-10, np.minimum(probabilities, 1), 0)


@kernel
def _search(
    offsets: Ints,
    totals: Floats,
    leaving: Floats,
    arriving: Floats,
    beam: float,
    row: Floats,
    best: Ints,
) -> None:
    width, last_tag = totals.shape[1], len(leaving) - 1
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        for at in range(start + 1, end):
            highest = load(totals, at - 1, 0)
            for lane in range(0, width, LANES):
                highest = maximum(highest, load(totals, at - 1, lane))
                store(row, 0, lane, broadcast(-np.inf))
            top = largest(highest)
            for block in range(0, width, LANES):
                live = at_least(load(totals, at - 1, block), broadcast(top - beam))
                while live:
                    tag = min(block + first_lane(live), last_tag)
                    live &= live - 1
                    before = broadcast(totals[at - 1, tag] - top)
                    for lane in range(0, width, LANES):
                        path = before + load(leaving, tag, lane)
                        store(row, 0, lane, maximum(load(row, 0, lane), path))
            for lane in range(0, width, LANES):
                store(totals, at, lane, load(totals, at, lane) + load(row, 0, lane))

        # Finding each step back again is quicker than having stored them all.
        tag = 0
        for at in range(end - 1, start - 1, -1):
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
def _sum_paths(
    offsets: Ints, workspace: Workspace, transitions: Transitions, scores: Floats
) -> None:
    for sentence in range(len(offsets) - 1):
        add_expectations(
            workspace, transitions, scores, offsets[sentence], offsets[sentence + 1], 1.0
        )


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
