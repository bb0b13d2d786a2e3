"""Pairs the tokens of two versions of a text, however their sentences are cut, moved or edited.

As in Heckel (1978), "A technique for isolating differences between files", stretches that both
have are the anchors. Here they are hashed windows, widest first, and `difflib` fills the gaps.
"""

import zlib
from collections.abc import Iterable
from difflib import SequenceMatcher

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.corpus import Corpus

_WIDTHS = (512, 64, 8)
_LONGEST_GAP = 300
_BASE = 0x9E3779B97F4A7C15  # Odd, so that it has an inverse in 64 bits.


def fingerprints(names: Iterable[str]) -> Ints:
    """Sixteen bits tell neighbours apart, and do not spell a word. An empty name has 0."""
    plain = (name.replace("_", " ").encode(errors="replace") for name in names)
    return np.fromiter((zlib.crc32(name) % 0xFFFF + 1 if name else 0 for name in plain), np.uint16)


def word_keys(corpus: Corpus) -> Ints:
    return fingerprints(corpus.vocabulary.words)[corpus.word_ids]


def tag_keys(corpus: Corpus) -> Ints:
    return fingerprints([*corpus.tagset.names, ""])[corpus.tags]


def align(new: Ints, old: Ints) -> Ints:
    """For each of the `new` keys, the position of the same token among the `old`, or -1."""
    if np.array_equal(new, old):
        return np.arange(len(new))
    partners, free = np.full(len(new), -1), np.ones(len(old), bool)
    shortest = min(len(new), len(old))
    for width in sorted({min(width, shortest) for width in _WIDTHS} - {0}, reverse=True):
        (here, ours), (there, theirs) = (
            _windows(new, partners < 0, width),
            _windows(old, free, width),
        )
        _, mine, yours = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
        opened, shifts = np.full(len(new), -width), np.zeros(len(new), np.int64)
        opened[here[mine]], shifts[here[mine]] = here[mine], there[yours] - here[mine]
        opened = np.maximum.accumulate(opened)
        inside = np.flatnonzero(np.arange(len(new)) < opened + width)
        partners[inside] = inside + shifts[opened[inside]]
        free[partners[inside]] = False
    for now, was in gaps(partners, len(old)):
        if len(was) and max(len(now), len(was)) <= _LONGEST_GAP and free[was].all():
            for a, b, size in _blocks(new[now].tolist(), old[was].tolist()):
                partners[now[a : a + size]] = was[b : b + size]
    return partners


def gaps(partners: Ints, size: int) -> list[tuple[Ints, Ints]]:
    """Each stretch with no partners, and what lies between its neighbours in the old version.

    Where those are far apart or out of order, that is what follows the first.
    """
    edges = np.flatnonzero(np.diff(np.concatenate([[0], partners < 0, [0]]))).reshape(-1, 2)
    around = np.concatenate([[-1], partners, [size]])
    found: list[tuple[Ints, Ints]] = []
    for start, end in edges.tolist():
        first, last = around[start] + 1, around[end + 1]
        if not 0 <= last - first <= max(_LONGEST_GAP, end - start):
            near = last - (end - start) if start == 0 else first
            first, last = max(near, 0), min(near + end - start, size)
        found.append((np.arange(start, end), np.arange(first, last)))
    return found


def align_tagged(new: Ints, old: Ints, new_tags: Ints, old_tags: Ints) -> Ints:
    """Like `align`. A word that was respelled, split or joined goes by its place or its tag."""
    partners = align(new, old)
    for mine, yours in gaps(partners, len(old)):
        if len(mine) == len(yours):
            partners[mine] = yours
        elif len(yours) and max(len(mine), len(yours)) <= _LONGEST_GAP:
            same = new_tags[mine, None] == old_tags[yours]
            partners[mine] = np.where(same.any(axis=1), yours[same.argmax(axis=1)], -1)
    return partners


def in_runs(partners: Ints, size: int) -> Bools:
    """The tokens that are paired in stretches too long for chance. The old text has `size`."""
    follows = np.append(False, (np.diff(partners) == 1) & (partners[:-1] >= 0))
    runs = np.cumsum(~follows[: len(partners)])
    return (partners >= 0) & (np.bincount(runs)[runs] >= min(_WIDTHS[-1], len(partners), size))


def _blocks(new: list[int], old: list[int]) -> Iterable[tuple[int, int, int]]:
    return SequenceMatcher(None, new, old, autojunk=False).get_matching_blocks()


def _windows(keys: Ints, free: Bools, width: int) -> tuple[Ints, Ints]:
    """Where each window of free tokens starts, and a hash of it and of its earlier repeats."""
    taken = np.append(0, np.cumsum(~free))
    starts = np.flatnonzero(taken[width:] == taken[:-width])
    powers, inverses = (
        np.cumprod(np.full(len(keys), base, np.uint64)) for base in (_BASE, pow(_BASE, -1, 2**64))
    )
    sums = np.append(np.uint64(0), np.cumsum(keys * powers))
    hashes = (sums[starts + width] - sums[starts]) * inverses[starts]
    order = np.argsort(hashes, kind="stable")
    ordered = hashes[order]
    repeats = (np.arange(len(order)) - ordered.searchsorted(ordered)).astype(np.uint64)
    return starts[order], ordered + repeats * np.uint64(pow(_BASE, 1009, 2**64))
