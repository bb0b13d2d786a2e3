"""Which word to ask about next, and which words to offer along with it.

Vilain walks down the histogram, commonest word first. The order by expected gain departs from
him: it passes over words that the model is sure of, however common they are.
"""

from collections.abc import Sequence

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.classes import WordClasses

# The model is never taken as surer of a word than this leaves room for.
LEAST_DOUBT = 0.03


def by_frequency(counts: Ints) -> Ints:
    return np.argsort(-counts, kind="stable")


def by_expected_gain(counts: Ints, beliefs: Floats) -> Ints:
    """Words by the number of tokens that an answer is expected to put right."""
    doubt = 1 - beliefs.max(axis=1)
    return np.argsort(-counts * (doubt + LEAST_DOUBT), kind="stable")


def similar_words(
    word: int, candidates: Bools, counts: Ints, beliefs: Floats, runs: Sequence[WordClasses]
) -> Ints:
    """The candidates that seem to have the word's tag, the most alike and the commonest first."""
    tag = beliefs[word].argmax()
    others = np.flatnonzero(candidates & (beliefs.argmax(axis=1) == tag))
    others = others[others != word]
    together = np.mean([run.of_word[others] == run.of_word[word] for run in runs], axis=0)
    score = (together + 0.1) * beliefs[others, tag] * np.log1p(counts[others])
    return others[np.argsort(-score, kind="stable")]
