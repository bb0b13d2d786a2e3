"""Pairs the tokens of two versions of a text, however their sentences are cut, moved or edited.

As in Heckel (1978), "A technique for isolating differences between files", stretches that both
have are the anchors. Here they are hashed windows, widest first, and `difflib` fills the gaps.
A short sentence that has moved fits no window, so it is looked up by its rarest words.
"""

import zlib
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cache

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.corpus import Corpus

_WIDTHS = (512, 64, 8)
_LONGEST_GAP = 300
_RAREST, _MOST_PLACES = 3, 200  # The words by which a sentence is looked up, and the uses of each.
_FEW_SENTENCES = 10
_SHORTEST_SURE = 3  # Any two texts may share a shorter sentence.
_ROUGHLY = np.uint64(44)  # Leaves a hash's highest twenty bits.
_BASE = 0x9E3779B97F4A7C15  # Odd, so that it has an inverse in 64 bits.


def fingerprints(names: Iterable[str]) -> Ints:
    """Sixteen bits tell neighbours apart, and do not spell a word. An empty name has 0."""

    @cache
    def fingerprint(name: str) -> int:
        plain = name.replace("_", " ").encode(errors="replace")
        return zlib.crc32(plain) % 0xFFFF + 1 if name else 0

    return np.fromiter(map(fingerprint, names), np.uint16)


def word_keys(corpus: Corpus) -> Ints:
    return fingerprints(corpus.vocabulary.words)[corpus.word_ids]


def tag_keys(corpus: Corpus) -> Ints:
    return fingerprints([*corpus.tagset.names, ""])[corpus.tags]


def align(new: Ints, old: Ints, offsets: Ints | None = None) -> Ints:
    """For each of the `new` keys, the position of the same token among the `old`, or -1.

    Give the `offsets` of the new sentences where a person may have moved them.
    """
    partners = _by_windows(new, old)
    if offsets is None or not len(old):
        return partners
    partners = _with_moved_sentences(new, old, offsets, partners)
    return np.where(old[partners] == new, partners, -1)


def _by_windows(new: Ints, old: Ints) -> Ints:
    if np.array_equal(new, old):
        return np.arange(len(new))
    partners, free = np.full(len(new), -1), np.ones(len(old), bool)
    shortest = min(len(new), len(old))
    for width in sorted({min(width, shortest) for width in _WIDTHS} - {0}, reverse=True):
        here, ours = _windows(new, partners < 0, width)
        there, theirs = _windows(old, free, width)
        # Sorting is the slow part, and a short text has few of a long one's windows.
        likely = np.isin(theirs >> _ROUGHLY, ours >> _ROUGHLY, kind="table")
        here, ours = _numbered(here, ours)
        there, theirs = _numbered(there[likely], theirs[likely])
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


def _with_moved_sentences(new: Ints, old: Ints, offsets: Ints, partners: Ints) -> Ints:
    """Each sentence that is not paired in one piece goes where more of it fits, if most does."""
    lengths, whole = np.diff(offsets), _in_one_piece(partners, offsets)
    if whole.all() or not len(old):
        return partners
    free = np.ones(len(old), bool)
    free[partners[np.repeat(whole, lengths)]] = False
    places = np.flatnonzero(free)
    places = places[np.argsort(old[places], kind="stable")]
    counts = np.bincount(old[places], minlength=1 << 16)
    firsts = np.cumsum(counts) - counts
    # Most sentences of an unrelated text are spared the search by their pairs of words.
    pairs = [keys[:-1].astype(np.uint32) << 16 | keys[1:] for keys in (new, old)]
    seen = np.cumsum(np.concatenate([[0], np.isin(pairs[0], pairs[1][free[1:]]), [0]]))
    unseen = lengths - 1 - (seen[offsets[1:] - 1] - seen[offsets[:-1]])
    for exact in (True, False):
        waiting = np.flatnonzero(~whole & (unseen <= (0 if exact else (lengths + 1) / 2)))
        if not exact and len(waiting) > whole.sum() + _FEW_SENTENCES:
            break  # It is another text, so a sentence that nearly fits does so by chance.
        for sentence in waiting[np.argsort(-lengths[waiting], kind="stable")].tolist():
            tokens = slice(*offsets[sentence : sentence + 2])
            words, uses = new[tokens], counts[new[tokens]]
            if not uses.any():
                continue
            rarest = np.flatnonzero(uses)[np.argsort(uses[uses > 0], kind="stable")[:_RAREST]]
            starts = np.concatenate(
                [places[firsts[words[at]] :][: min(uses[at], _MOST_PLACES)] - at for at in rarest]
            )
            starts = starts[(starts >= 0) & (starts + len(words) <= len(old))]
            spans = starts[:, None] + np.arange(len(words))
            fits = ((old[spans] == words) & free[spans]).sum(axis=1)
            held = partners[tokens][(partners[tokens] >= 0) & free[partners[tokens]]]
            near = np.abs(held - held[len(held) // 2 :][:1]) <= len(words)
            # One with a split word fits no better than it does now, and runs into its neighbour.
            better = fits + free[spans].all(axis=1) > near.sum()
            fits *= (fits == len(words)) if exact else better & (2 * fits > len(words))
            if fits.any():
                span = spans[fits.argmax()]
                partners[tokens] = np.where(free[span], span, -1)
                free[span], whole[sentence] = False, True
    partners[np.repeat(~whole, lengths) & ~free[partners]] = -1
    return partners


def _in_one_piece(partners: Ints, offsets: Ints) -> Bools:
    """For each sentence, whether its tokens have partners that follow one another."""
    broken = np.append(False, np.diff(partners) != 1)[: len(partners)]
    broken[offsets[:-1][np.diff(offsets) > 0]] = False
    return np.diff(np.append(0, np.cumsum(broken | (partners < 0)))[offsets]) == 0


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


def align_tagged(new: Ints, old: Ints, new_tags: Ints, old_tags: Ints, offsets: Ints) -> Ints:
    """Like `align`. A word that was respelled, split or joined goes by its place or its tag."""
    partners = _with_moved_sentences(new, old, offsets, _by_windows(new, old))
    for mine, yours in gaps(partners, len(old)):
        if len(mine) == len(yours):
            partners[mine] = yours
        elif len(yours) and max(len(mine), len(yours)) <= _LONGEST_GAP:
            same = new_tags[mine, None] == old_tags[yours]
            partners[mine] = np.where(same.any(axis=1), yours[same.argmax(axis=1)], -1)
    return partners


def in_runs(partners: Ints, size: int, offsets: Ints) -> Bools:
    """The tokens that are paired as sentences, or in stretches too long for chance.

    The old text has `size` tokens.
    """
    follows = np.append(False, (np.diff(partners) == 1) & (partners[:-1] >= 0))
    runs = np.cumsum(~follows[: len(partners)])
    long = np.bincount(runs)[runs] >= min(_WIDTHS[-1], len(partners), size)
    whole = _in_one_piece(partners, offsets) & (np.diff(offsets) >= _SHORTEST_SURE)
    return (partners >= 0) & (long | np.repeat(whole, np.diff(offsets)))


class WindowIndex:
    """The short windows of some texts. It spares each of many unrelated files an alignment."""

    def __init__(self, *texts: Ints) -> None:
        self._sorted = {
            width: np.sort(np.concatenate([_hashes(keys, width) for keys in texts]))
            for width in (_SHORTEST_SURE, _WIDTHS[-1])
        }

    def may_share_half(self, new: Ints, offsets: Ints, size: int, indexed: bool = False) -> bool:
        """Whether `in_runs` could hold half of `new`, or half of an old text of that `size`.

        `indexed` says that `new` is one of the texts, so its own windows do not count.
        """
        if (shorter := min(len(new), size)) < _WIDTHS[-1]:
            return True
        short, long = (self._covered(new, width, indexed) for width in self._sorted)
        lengths = np.diff(offsets)
        whole = np.diff(np.append(0, np.cumsum(short))[offsets]) == lengths
        found = long | np.repeat(whole & (lengths < _WIDTHS[-1]), lengths)
        return 2 * int(found.sum()) >= shorter

    def _covered(self, new: Ints, width: int, indexed: bool) -> Bools:
        """Marks the tokens of the windows that another text has."""
        hashes, known = _hashes(new, width), self._sorted[width]
        uses = known.searchsorted(hashes, "right") - known.searchsorted(hashes)
        _, which, own = np.unique(hashes, return_inverse=True, return_counts=True)
        return np.convolve(uses > indexed * own[which], np.ones(width, bool))


def _blocks(new: list[int], old: list[int]) -> Iterable[tuple[int, int, int]]:
    return SequenceMatcher(None, new, old, autojunk=False).get_matching_blocks()


def _windows(keys: Ints, free: Bools, width: int) -> tuple[Ints, Ints]:
    """Where each window of free tokens starts, and its hash."""
    taken = np.append(0, np.cumsum(~free))
    starts = np.flatnonzero(taken[width:] == taken[:-width])
    return starts, _hashes(keys, width)[starts]


def _hashes(keys: Ints, width: int) -> Ints:
    """That of the window which starts at each token."""
    powers, inverses = (
        np.cumprod(np.full(len(keys), base, np.uint64)) for base in (_BASE, pow(_BASE, -1, 2**64))
    )
    sums = np.append(np.uint64(0), np.cumsum(keys * powers))
    differences = sums[width:] - sums[:-width]
    return differences * inverses[: len(differences)]


def _numbered(starts: Ints, hashes: Ints) -> tuple[Ints, Ints]:
    """The same windows, with hashes that tell the repeats of one apart."""
    order = np.argsort(hashes, kind="stable")
    ordered = hashes[order]
    repeats = (np.arange(len(order)) - ordered.searchsorted(ordered)).astype(np.uint64)
    return starts[order], ordered + repeats * np.uint64(pow(_BASE, 1009, 2**64))
