"""Pairs of words that may be one stem with two affixes (Schone and Jurafsky 2000).

Candidate affixes are the commonest branches below a trie's branch points. Two of them under one
node make a rule, and the two words a pair. The paper's tries know no least stem or longest affix;
here both are set in bits, so that they suit an alphabet, a syllabary and Chinese characters alike.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Floats, Ints

CANDIDATE_AFFIXES = 200
SHORTEST_STEM_BITS = 12
LONGEST_AFFIX_BITS = 28
FEWEST_PAIRS = 4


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


@dataclass(frozen=True, eq=False)
class Candidates:
    """Words `first[i]` and `second[i]` share a stem of `stem_length[i]` letters."""

    first: Ints  # The shorter word.
    second: Ints
    stem_length: Ints
    rule: Ints  # Numbered from 0.
    chance: Floats  # That the word with the commoner affix exists by accident.
    trials: Ints  # For each rule, how many words have its rarer affix.


def candidate_pairs(stems: Trie, affixes: Trie) -> Candidates:
    """`stems` reads the words from the stem's end, and `affixes` from the other."""
    word, depth = _splits(stems)
    affix_length = stems.lengths[word] - depth
    node, affix = stems.nodes[word, depth], affixes.nodes[word, affix_length]
    words_with = np.bincount(affix)
    branching = stems.children[node] > 1
    commonest = np.argsort(-np.bincount(affix[branching]), kind="stable")[:CANDIDATE_AFFIXES]
    kept = np.flatnonzero(branching & np.isin(affix, commonest))
    kept = kept[np.lexsort((affix[kept], node[kept]))]  # A shorter affix has a lower number.

    one, other = (kept[side] for side in _pairs_within(node[kept]))
    parting = stems.letters[word[one], depth[one]] != stems.letters[word[other], depth[other]]
    one, other = one[parting], other[parting]
    codes = affix[one] * len(words_with) + affix[other]
    _, rule, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    attested = sizes[rule] >= FEWEST_PAIRS
    one, other = one[attested], other[attested]
    _, example, rule = np.unique(codes[attested], return_index=True, return_inverse=True)

    rarer, commoner = np.sort([words_with[affix[one]], words_with[affix[other]]], axis=0)
    length_shares = np.bincount(depth) / max(len(depth), 1)
    stem_chance = stems.chances()[word[one], depth[one]] * length_shares[depth[one]]
    chance = -np.expm1(-commoner * stem_chance)
    return Candidates(word[one], word[other], depth[one], rule, chance, rarer[example])


def _splits(stems: Trie) -> tuple[Ints, Ints]:
    """Each way to cut each word in two: the word, and the length of the stem."""
    shortest_stem = max(round(SHORTEST_STEM_BITS / stems.bits_per_letter), 1)
    longest_affix = round(LONGEST_AFFIX_BITS / stems.bits_per_letter)
    depths = stems.lengths[:, None] - np.arange(longest_affix + 1)
    word, cut = np.nonzero(depths >= shortest_stem)
    return word, depths[word, cut]


def _pairs_within(groups: Ints) -> tuple[Ints, Ints]:
    """The positions `i < j` of every two equal values of a sorted array."""
    positions = np.arange(len(groups))
    later = np.searchsorted(groups, groups, side="right") - positions - 1
    first = np.repeat(positions, later)
    return first, first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)
