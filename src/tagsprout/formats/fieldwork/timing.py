"""Pairs the annotations of tiers that nothing links but their times."""

from bisect import bisect_right
from collections.abc import Sequence

Interval = tuple[float, float]
_MOST_TOUCHED = 4  # One utterance, a neighbour on each side, and one to show that there are more.


def pair_by_time(
    intervals: Sequence[Interval], tiers: Sequence[Sequence[Interval]]
) -> list[tuple[int, int] | None]:
    """For each interval, the tier and the place in it of the one utterance that it goes with.

    Each tier is in order of time. Boundaries are drawn by hand, so two intervals go together if
    they share over half of the shorter. Where speakers overlap, the closest fit wins. An interval
    that goes with two utterances of that speaker belongs to neither.
    """
    ends = [[end for _, end in tier] for tier in tiers]
    pairs: list[tuple[int, int] | None] = []
    for start, end in intervals:
        best, pair = 0.0, None
        for number, tier in enumerate(tiers):
            first, fits = bisect_right(ends[number], start), {}
            for at, (opens, closes) in enumerate(tier[first : first + _MOST_TOUCHED], first):
                shared = min(end, closes) - max(start, opens)
                if shared > min(end - start, closes - opens) / 2 > 0:
                    fits[at] = shared / (max(end, closes) - min(start, opens))
            if sum(fits.values()) > best:
                best, pair = sum(fits.values()), (number, min(fits)) if len(fits) == 1 else None
        pairs.append(pair)
    return pairs


def mostly_paired(pairs: Sequence[tuple[int, int] | None]) -> bool:
    """Whether the tiers run side by side, and do not just meet here and there."""
    return 2 * sum(pair is not None for pair in pairs) >= max(len(pairs), 1)
