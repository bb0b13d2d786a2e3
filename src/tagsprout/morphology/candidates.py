"""Pairs of words that may be one stem with two affixes (Schone and Jurafsky 2000).

Candidate affixes are the commonest branches below a trie's branch points. Two of them under one
node make a rule, and the two words a pair. The paper's tries know no least stem or longest affix;
here both are set in bits, so that they suit an alphabet, a syllabary and Chinese characters alike.
"""

from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.morphology.trie import Trie

CANDIDATE_AFFIXES = 200
SHORTEST_STEM_BITS = 12
LONGEST_AFFIX_BITS = 28
FEWEST_PAIRS = 4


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
