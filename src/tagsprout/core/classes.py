"""Unnamed word classes."""

from dataclasses import dataclass

from tagsprout.core.arrays import Ints
from tagsprout.core.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class WordClasses:
    """Word `w` of the vocabulary is in class `of_word[w]`, which is below `count`."""

    vocabulary: Vocabulary
    of_word: Ints  # int32
    count: int
