"""Which word to ask about next, and which words to offer along with it.

Vilain walks down the histogram, commonest word first. The order by expected gain departs from
him: it passes over words that the model is sure of, however common they are.
"""

from collections.abc import Sequence

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.vocabulary import WordClasses

LEAST_DOUBT = 0.02  # Added to the model's own, so that a very common word is asked in the end.
SPREAD = 0.08  # The share of a class's errors that the first answer in it puts right.
WELL_ATTESTED = 5


def by_frequency(counts: Ints) -> Ints:
    return np.argsort(-counts, kind="stable")


def expected_gains(
    counts: Ints, beliefs: Floats, answered: Bools, clusterings: Sequence[WordClasses]
) -> Floats:
    """The tokens that an answer about each word should put right: its own, and its classmates'.

    The first answer in a class teaches the most about it, and a rare word's class is unreliable.
    """
    doubt = 1 - beliefs.max(axis=1)
    errors = counts * doubt * ~answered
    finer = clusterings[len(clusterings) // 2 :]
    taught = np.zeros(len(counts))
    for run in finer:
        answers = np.bincount(run.of_word, answered)
        taught += (np.bincount(run.of_word, errors) / (1 + answers) ** 1.5)[run.of_word]
    reach = counts + SPREAD * taught / len(finer) * np.minimum(counts / WELL_ATTESTED, 1)
    return reach * (doubt + LEAST_DOUBT)


def similar_words(
    word: int,
    tag: int,
    candidates: Bools,
    counts: Ints,
    beliefs: Floats,
    clusterings: Sequence[WordClasses],
) -> Ints:
    """The candidates that seem to have the word's tag, the most alike and the commonest first.

    Where the model has that tag wrong for the word, it has it wrong for the word's classmates.
    """
    likeliest = beliefs.argmax(axis=1)
    together = np.mean([run.of_word == run.of_word[word] for run in clusterings], axis=0)
    classmates = (likeliest == likeliest[word]) & (together >= 0.75)
    others = np.flatnonzero(candidates & ((likeliest == tag) | classmates))
    others = others[others != word]
    score = (together[others] + 0.1) * (beliefs[others, tag] + 0.1) * np.log1p(counts[others])
    return others[np.argsort(-score, kind="stable")]
