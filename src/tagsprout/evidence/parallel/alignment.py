"""A word aligner for as few as a hundred pairs of sentences.

It is IBM model 1 (Brown et al. 1993) in both directions at once, as in Liang et al. (2006), with
these departures for small texts:

- A pair is scored by the counts of all other pairs. Otherwise a rare word claims its sentence.
- A word's counts back off to those of its affixes and classes, and then to its likely tags.
- Each tag of the translation learns where its counterparts stand: last, say, for verbs.
- Links draw others beside them, and words that start alike are likely to be one name or loan.
"""

from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Floats, Ints, normalise_rows
from tagsprout.core.kernels import kernel

LONGEST = 120  # A pair with more words on either side is cut into as many even pieces as it needs.
SHIFTS = 9  # The number of steps in which a link's distance from the diagonal is counted.
ROUNDS = (4, 8)  # For a long text, which needs fewer, and for a short one.
LONG_TEXT = 50_000
# The uses that a word, and one of its groups, need before their own counts outweigh the back-off.
WORD_SMOOTHING, GROUP_SMOOTHING = 3.0, 2.0
SHIFT_SMOOTHING = 10.0
UNLINKED = 2.0  # The score of linking to nothing, where a link of mere chance scores 1.
ALIKE = 100.0  # Added to the score of words that start alike.
BESIDE = 2.0
OTHER_TAG = 0.3  # The score left to a link between words of different tags.
SLIGHT = 0.005  # Lesser links are not counted.


class OurWords(NamedTuple):
    """The text's side of the pairs. Pair `p` has the tokens from `offsets[p]` to the next."""

    offsets: Ints
    groups: Ints  # int32, tokens x groupings: the word itself, then its affixes and classes.
    beginnings: Ints  # int32; shared with the other side, and -1 for a short word.


class TheirWords(NamedTuple):
    """The translation's side."""

    offsets: Ints
    stems: Ints  # int32
    beginnings: Ints
    tags: Ints  # int32: each token's likeliest.


class _Grid(NamedTuple):
    """Each pair has a cell for each possible link, in a row for each token of the translation."""

    ours: Ints
    theirs: Ints
    cells: Ints
    pair_of: Ints  # For each of their tokens.
    by_stem: Ints  # Their tokens, with those of one stem together.


class Links(NamedTuple):
    """The chance that a token of the text and one of the translation are counterparts."""

    ours: Ints
    theirs: Ints
    weights: Floats


def align(words: OurWords, counterparts: TheirWords, beliefs: Floats) -> tuple[Links, Links]:
    """The links, and the same without regard to each word's own `beliefs`: words x tags."""
    grid = _grid(words.offsets, counterparts.offsets, counterparts.stems)
    firsts = np.cumsum([0, *(words.groups.max(axis=0) + 1)[:-1]])
    groups = (words.groups + firsts).astype(np.int32)
    shares, rest = _back_off(groups, grid.ours)
    fit = _tag_fit(beliefs, words.groups[:, 0], counterparts.tags)
    pull = np.exp(-np.abs(np.linspace(-1, 1, SHIFTS)))
    shifts = diagonal = np.tile(pull / pull[2:-2].mean(), (beliefs.shape[1], 1))
    links, scores = np.zeros((2, grid.cells[-1]), np.float32)

    def relink(prior: Floats, share: Floats) -> tuple[Floats, Floats]:
        _score(grid, (groups, shares, share), counterparts, prior, links, scores)
        return _normalise(grid, words.beginnings, counterparts, shifts, links, scores)

    for done in range(ROUNDS[len(groups) < LONG_TEXT] - 1):
        found, chance = relink(fit, rest if done else np.ones_like(rest))
        expected = normalise_rows(chance) * found.sum(axis=1, keepdims=True)
        shifts = (found + SHIFT_SMOOTHING * diagonal) / (expected + SHIFT_SMOOTHING)
        links, scores = scores, links
    relink(fit, rest)
    aided = _strong(grid, scores)
    relink(np.ones_like(fit), rest)
    return aided, _strong(grid, scores)


def _tag_fit(beliefs: Floats, words: Ints, their_tags: Ints) -> Floats:
    """Words x tags: how much likelier than chance a link to a counterpart with that tag is."""
    ours = np.bincount(words, minlength=len(beliefs)) @ beliefs / len(words)
    theirs = np.bincount(their_tags, minlength=beliefs.shape[1]) / len(their_tags)
    fit = OTHER_TAG + beliefs / np.sqrt((ours + 0.01) * (theirs + 0.01))
    return (fit / (fit @ theirs)[:, None]).astype(np.float32)


def _strong(grid: _Grid, links: Floats) -> Links:
    cells = np.flatnonzero(links > 2 * SLIGHT)
    pairs = np.searchsorted(grid.cells, cells, side="right") - 1
    rows, places = np.divmod(cells - grid.cells[pairs], np.diff(grid.ours)[pairs])
    return Links(grid.ours[pairs] + places, grid.theirs[pairs] + rows, links[cells])


def _grid(ours: Ints, theirs: Ints, stems: Ints) -> _Grid:
    pieces = -(-np.maximum(np.diff(ours), np.diff(theirs)) // LONGEST)
    ends = np.append(0, np.cumsum(pieces))
    ours, theirs = (
        np.interp(np.arange(ends[-1] + 1), ends, offsets).round().astype(np.int64)
        for offsets in (ours, theirs)
    )
    cells = np.append(0, np.cumsum(np.diff(ours) * np.diff(theirs)))
    pair_of = np.repeat(np.arange(ends[-1]), np.diff(theirs))
    return _Grid(ours, theirs, cells, pair_of, np.argsort(stems, kind="stable"))


def _back_off(groups: Ints, offsets: Ints) -> tuple[Floats, Floats]:
    """What one link of each of a token's groups adds to its estimate, and what the prior keeps."""
    pairs = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    elsewhere = np.empty(groups.shape, np.float32)
    for grouping, group in enumerate(groups.T):
        keys = pairs * (group.max() + 1) + group
        _, which, here = np.unique(keys, return_inverse=True, return_counts=True)
        elsewhere[:, grouping] = np.bincount(group)[group] - here[which]
    own = 1 / (elsewhere[:, :1] + WORD_SMOOTHING)
    others = WORD_SMOOTHING * own / (elsewhere[:, 1:] + GROUP_SMOOTHING) / (groups.shape[1] - 1)
    return np.hstack([own, others]), GROUP_SMOOTHING * others.sum(axis=1)


@kernel
def _count(
    grid: _Grid, groups: Ints, links: Floats, token: int, sign: float, counts: Floats
) -> None:
    """Adds the links of one of their tokens to the counts of our groups."""
    pair = grid.pair_of[token]
    first, size = grid.ours[pair], grid.ours[pair + 1] - grid.ours[pair]
    row = grid.cells[pair] + (token - grid.theirs[pair]) * size
    for at in range(size):
        if links[row + at] > SLIGHT:
            for grouping in range(groups.shape[1]):
                counts[groups[first + at, grouping]] += sign * links[row + at]


@kernel
def _score(
    grid: _Grid,
    words: tuple[Ints, Floats, Floats],
    counterparts: TheirWords,
    fit: Floats,
    links: Floats,
    scores: Floats,
) -> None:
    """How much likelier each link is than chance. One stem at a time needs no table of pairs."""
    groups, shares, rest = words
    order, stems = grid.by_stem, counterparts.stems
    counts = np.zeros(groups.max() + 1)
    start = 0
    while start < len(order):
        end = start
        while end < len(order) and stems[order[end]] == stems[order[start]]:
            _count(grid, groups, links, order[end], 1.0, counts)
            end += 1
        run = start
        while run < end:
            pair, stop = grid.pair_of[order[run]], run
            while stop < end and grid.pair_of[order[stop]] == pair:
                _count(grid, groups, links, order[stop], -1.0, counts)
                stop += 1
            rarity = len(groups) / (end - start - (stop - run) + 0.3)
            first, size = grid.ours[pair], grid.ours[pair + 1] - grid.ours[pair]
            for token in order[run:stop]:
                row = grid.cells[pair] + (token - grid.theirs[pair]) * size
                for at in range(first, first + size):
                    seen = 0.0
                    for grouping in range(groups.shape[1]):
                        seen += shares[at, grouping] * counts[groups[at, grouping]]
                    prior = rest[at] * fit[groups[at, 0], counterparts.tags[token]]
                    scores[row + at - first] = prior + rarity * max(seen, 0.0)
            for token in order[run:stop]:
                _count(grid, groups, links, token, 1.0, counts)
            run = stop
        for token in order[start:end]:
            _count(grid, groups, links, token, -1.0, counts)
        start = end


@kernel
def _normalise(
    grid: _Grid,
    beginnings: Ints,
    counterparts: TheirWords,
    shifts: Floats,
    links: Floats,
    scores: Floats,
) -> tuple[Floats, Floats]:
    """Turns each score into the geometric mean of its shares of its row and of its column.

    Returns two tables of tags x shifts: the links found, and those that chance would give.
    """
    found, chance = np.zeros_like(shifts), np.zeros_like(shifts)
    steps, near = np.empty((LONGEST + 1, LONGEST + 1), np.int32), np.empty(LONGEST + 3)
    for pair in range(len(grid.cells) - 1):
        first, their_first = grid.ours[pair], grid.theirs[pair]
        size, their_size = grid.ours[pair + 1] - first, grid.theirs[pair + 1] - their_first
        cells = slice(grid.cells[pair], grid.cells[pair + 1])
        new, old = scores[cells].reshape(their_size, size), links[cells].reshape(their_size, size)
        rows, columns = np.full(their_size, UNLINKED), np.full(size, UNLINKED)
        for row in range(their_size):
            token, stride = their_first + row, SHIFTS / 2 / max(size, 1)
            tag, beginning = counterparts.tags[token], counterparts.beginnings[token]
            origin = SHIFTS / 2 * (1 - (row + 0.5) / their_size) + stride / 2
            near[: size + 2] = 0
            for other in (row - 1, row + 1):
                for at in range(size if 0 <= other < their_size else 0):
                    near[at + 1] += old[other, at]
            for at in range(size):
                step, score = int(origin + at * stride), new[row, at]
                if beginning >= 0 and beginning == beginnings[first + at]:
                    score += ALIKE
                score *= shifts[tag, step] * (1 + BESIDE * (near[at] + near[at + 2]))
                steps[row, at], new[row, at] = step, score
                rows[row] += score
                columns[at] += score
        rows, columns = 1 / np.sqrt(rows), 1 / np.sqrt(columns)
        for row in range(their_size):
            tag, even = counterparts.tags[their_first + row], 1 / max(size, 1)
            for at in range(size):
                new[row, at] *= rows[row] * columns[at]
                found[tag, steps[row, at]] += new[row, at]
                chance[tag, steps[row, at]] += even
    return found, chance
