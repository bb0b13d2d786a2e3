"""What morphology induction finds."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.vocabulary import Vocabulary

Side = Literal["prefix", "suffix"]


def hyphenated(affix: str, side: Side) -> str:
    """An affix as a grammar prints it: `-ed`, `un-`, or `∅` for none."""
    if not affix:
        return "∅"
    return f"-{affix}" if side == "suffix" else f"{affix}-"


@dataclass(frozen=True)
class AffixRule:
    """Two affixes that go on the same stems. `first` is the shorter, and may be empty."""

    side: Side
    first: str
    second: str
    pairs: int  # How many pairs of words it links.
    reliability: float  # The share of the pairs spelled this way that are related.

    def __str__(self) -> str:
        return f"{hyphenated(self.first, self.side)} ~ {hyphenated(self.second, self.side)}"


@dataclass(frozen=True, eq=False)
class WordPairs:
    """Words `first[i]` and `second[i]` are one stem with the two affixes of rule `rule[i]`."""

    first: Ints
    second: Ints
    rule: Ints
    probability: Floats


@dataclass(frozen=True)
class Paradigm:
    """Affixes that the same stems take, with those stems, commonest first."""

    side: Side
    affixes: tuple[str, ...]
    stems: tuple[str, ...]

    def __str__(self) -> str:
        return ", ".join(hyphenated(affix, self.side) for affix in self.affixes)


@dataclass(frozen=True, eq=False)
class Morphology:
    """Each array but those of `pairs` has one entry a word. Affixes and stems are in lower case."""

    vocabulary: Vocabulary
    rules: tuple[AffixRule, ...]  # Most pairs first.
    pairs: WordPairs
    head_of: Ints  # The word that stands for its conflation set; itself if it has no relative.
    suffixes: tuple[str, ...]  # The empty one, then commonest first.
    suffix_of: Ints  # 0 unless a relative shows that the word has a suffix.
    prefixes: tuple[str, ...]
    prefix_of: Ints
    stems: tuple[str, ...]  # What is left of a word without its prefix and suffix.
    stem_of: Ints
    numerals: str  # The characters that numbers are written with.
    is_numeral: Bools
    paradigms: tuple[Paradigm, ...]  # Those that explain most words first.

    @property
    def relatives(self) -> Ints:
        """How many other words share each word's conflation set."""
        return np.bincount(self.head_of, minlength=len(self.head_of))[self.head_of] - 1

    def affixed(self, side: Side) -> float:
        """The share of the words that show an affix on that side."""
        affix_of = self.suffix_of if side == "suffix" else self.prefix_of
        return np.count_nonzero(affix_of) / max(len(affix_of), 1)

    def conflation_sets(self) -> list[tuple[str, ...]]:
        """The sets of related words, largest first, each with its head first."""
        members = defaultdict(list)
        for word in np.flatnonzero(self.head_of != np.arange(len(self.head_of))).tolist():
            members[int(self.head_of[word])].append(word)
        words = self.vocabulary.words
        sets = [tuple(words[w] for w in (head, *rest)) for head, rest in members.items()]
        return sorted(sets, key=len, reverse=True)
