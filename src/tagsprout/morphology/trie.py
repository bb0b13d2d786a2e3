"""Words in a trie, as arrays. A trie of the reversed words finds prefixes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Trie:
    """`nodes[w, d]` stands for the first `d` letters of word `w`. The root is node 0."""

    letters: Ints  # words x (longest + 1), numbered from 1, and 0 past a word's end
    lengths: Ints
    nodes: Ints
    children: Ints  # For each node. A word's end counts as a child.

    @classmethod
    def of(cls, words: Sequence[str]) -> "Trie":
        lengths = np.array([len(word) for word in words], np.int64)
        width = int(lengths.max(initial=0)) + 1
        points = np.array(words, f"U{width}").view(np.uint32).reshape(len(words), width)
        used = np.bincount(points.ravel(), minlength=1) > 0
        used[0] = True
        letters = (np.cumsum(used) - 1)[points]
        base = int(used.sum())
        nodes = np.zeros(letters.shape, np.int64)
        parents = [np.zeros(0, np.int64)]
        size = 1
        for depth in range(1, width):
            rows = np.flatnonzero(lengths >= depth)
            steps = nodes[rows, depth - 1] * base + letters[rows, depth - 1]
            distinct, ids = np.unique(steps, return_inverse=True)
            nodes[rows, depth] = size + ids
            parents.append(distinct // base)
            size += len(distinct)
        ends = nodes[np.arange(len(words)), lengths]
        children = np.bincount(np.concatenate([*parents, ends]), minlength=size)
        return cls(letters, lengths, nodes, children)

    @property
    def bits_per_letter(self) -> float:
        counts = np.bincount(self.letters.ravel())[1:]
        probabilities = counts / counts.sum()
        return max(float(-(probabilities * np.log2(probabilities)).sum()), 1.0)

    def chances(self) -> Floats:
        """`[w, d]`: how likely a made-up word is to start with the first `d` letters of `w`."""
        base = int(self.letters.max()) + 1
        padded = np.pad(self.letters, ((0, 0), (2, 0)))
        inside = self.letters > 0
        letter, last, before = self.letters[inside], padded[:, 1:-1][inside], padded[:, :-2][inside]
        history = before * base + last
        bigram = _tally(last * base + letter) / _tally(last)
        trigram = (_tally(history * base + letter) - 1 + 5 * bigram) / (_tally(history) + 4)
        steps = np.ones(self.letters.shape)
        steps[inside] = trigram
        return np.cumprod(np.roll(steps, 1, axis=1), axis=1)


def _tally(values: Ints) -> Ints:
    """How often each value occurs."""
    _, ids, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[ids]
