"""A map on which words that are used alike lie together.

The layout is exact t-SNE (van der Maaten and Hinton 2008) from the first two principal components,
so nothing in it is random. Each label then takes the nearest free place.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Floats, Ints, normalise_rows, softmax
from tagsprout.core.vocabulary import WordClasses
from tagsprout.report.tagged import TaggedText, largest

WIDTH, HEIGHT = 1100, 680
_WORDS = 320
_PERPLEXITY = 25
_STEPS = 250
_CELL = 4  # Labels are placed on a grid of this many pixels.
_REACH = 110  # A label that would have to move further than this is left out.


@dataclass(frozen=True)
class Label:
    word: str
    tag: str
    count: int
    x: int
    y: int
    size: float


def word_map(text: TaggedText, clusterings: Sequence[WordClasses], beliefs: Floats) -> list[Label]:
    """Labels for the commonest words, none of which overlap."""
    counts = text.folded.counts
    words = np.array(largest(counts, _WORDS))
    points = embed(_features(text, clusterings, beliefs, words))
    points -= points.min(axis=0)
    points = points / np.maximum(points.max(axis=0), 1e-9) * (WIDTH - 160, HEIGHT - 90) + (80, 45)
    sizes = np.interp(
        np.log(counts[words]), np.log([counts[words[-1]], counts.max() + 1]), (12, 25)
    )
    board = _Board()
    labels = []
    for word, (x, y), size in zip(words.tolist(), points.tolist(), sizes.tolist(), strict=True):
        spelling, tag = text.word(word), text.tag_name(text.main_tags[word])
        if place := board.take(x, y, _width(spelling) * size + 6, 1.25 * size):
            labels.append(Label(spelling, tag, int(counts[word]), *place, round(size, 1)))
    return labels


def _features(
    text: TaggedText, clusterings: Sequence[WordClasses], beliefs: Floats, words: Ints
) -> Floats:
    """The classes on each side of a word, its own classes, and its likely tags."""
    folded, run = text.folded, clusterings[len(clusterings) // 2]
    row = np.full(len(folded.vocabulary), len(words), np.int32)
    row[words] = np.arange(len(words))
    width = run.count + 1
    parts = [np.sqrt(beliefs[words])]
    for distance in (-1, 1):
        beside = np.append(run.of_word, run.count).astype(np.int32)[folded.neighbours(distance)]
        counts = np.bincount(row[folded.word_ids] * width + beside, None, (len(words) + 1) * width)
        parts.append(np.sqrt(normalise_rows(counts.reshape(-1, width)[:-1] * 1.0)))
    parts += [
        np.eye(r.count)[r.of_word[words]] * (0.3 / len(clusterings)) ** 0.5 for r in clusterings
    ]
    return np.hstack(parts)


def embed(features: Floats) -> Floats:
    """A point in the plane for each row, wider than tall."""
    if len(features) < 4:
        return np.arange(2.0 * len(features)).reshape(-1, 2)
    affinities = _affinities(features).astype(np.float32)
    points = (_principal(features) * 0.01).astype(np.float32)
    speed = np.zeros_like(points)
    for step in range(_STEPS):
        closeness = 1 / (1 + _distances(points))
        np.fill_diagonal(closeness, 0)
        exaggeration = 4 if step < _STEPS // 4 else 1
        forces = (exaggeration * affinities - closeness / closeness.sum()) * closeness
        speed = 0.8 * speed + len(points) / 2 * (forces @ points - forces.sum(1)[:, None] * points)
        points += speed
    return _principal(points)


def _affinities(features: Floats) -> Floats:
    """Each row's neighbourhood is made as wide as the perplexity asks, by bisection."""
    distances = _distances(features) + 1e9 * np.eye(len(features))
    wanted = np.log(min(_PERPLEXITY, len(features) / 3))
    sharpness = np.zeros((len(features), 1))
    for step in 4 * 0.5 ** np.arange(12):
        shares = softmax(-distances * np.exp(sharpness))
        entropy = -(shares * np.log(shares + 1e-30)).sum(axis=1, keepdims=True)
        sharpness += np.where(entropy > wanted, step, -step)
    return (shares + shares.T) / (2 * len(features)) + 1e-12


def _distances(points: Floats) -> Floats:
    norms = np.square(points).sum(axis=1)
    return np.maximum(norms[:, None] + norms - 2 * points @ points.T, 0)


def _principal(points: Floats) -> Floats:
    left, scales, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    return left[:, :2] * scales[:2]


def _width(word: str) -> float:
    """About how many ems the word takes up."""

    def ems(character: str) -> float:
        if unicodedata.category(character) in ("Mn", "Cf"):
            return 0
        if unicodedata.east_asian_width(character) in "WF":
            return 1
        if character in "ijlrtfI.,:;!'ʼ’-()":
            return 0.38
        if character.isupper() or character in "mwæœжмшщыю":
            return 0.88
        narrow = ord(character) < 0x900  # The scripts of Europe and of the Middle East.
        return 0.6 if narrow else 0.78

    return sum(map(ems, word))


class _Board:
    """The grid of places that labels have taken."""

    def __init__(self) -> None:
        self._taken = np.zeros((HEIGHT // _CELL, WIDTH // _CELL), bool)

    def take(self, x: float, y: float, width: float, height: float) -> tuple[int, int] | None:
        """The centre of the nearest free box of that size."""
        wide, tall, reach = -int(-width // _CELL), -int(-height // _CELL), _REACH // _CELL
        left, top = round(x / _CELL - wide / 2), round(y / _CELL - tall / 2)
        first_row, first_column = max(top - reach, 0), max(left - reach, 0)
        near = self._taken[first_row : top + reach + tall, first_column : left + reach + wide]
        sums = np.pad(near.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
        busy = sums[tall:, wide:] - sums[:-tall, wide:] - sums[tall:, :-wide] + sums[:-tall, :-wide]
        rows, columns = np.nonzero(busy == 0)
        if not len(rows):
            return None
        best = np.argmin((rows + first_row - top) ** 2 + (columns + first_column - left) ** 2)
        row, column = int(rows[best]) + first_row, int(columns[best]) + first_column
        self._taken[row : row + tall, column : column + wide] = True
        return (2 * column + wide) * _CELL // 2, (2 * row + tall) * _CELL // 2
