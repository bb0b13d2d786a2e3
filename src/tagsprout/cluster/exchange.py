"""Word classes by exchange: each word in turn moves to the class that explains it best.

The model is that of Clark (2003), "Combining distributional and morphological information for part
of speech induction": the class-bigram likelihood of Brown et al. (1992), a model of the spellings
in each class, and a prior that favours classes with many words. It departs from Clark in that

- spelling is a few independent traits, not a letter HMM, and all counts have Dirichlet priors;
- a word's context score is damped by its frequency, so that frequent words do not claim a class
  each;
- the search is annealed from a random start before it turns greedy.
"""

import numpy as np

from tagsprout.cluster.sweep import sweep
from tagsprout.cluster.words import TRAIT_WEIGHTS, WordStatistics
from tagsprout.core.arrays import Floats
from tagsprout.core.classes import WordClasses
from tagsprout.core.progress import Progress, silent

DAMPING = 0.35
PAIR_PRIOR = 0.3
TRAIT_PRIOR = 0.2
TEMPERATURES = (1e6, *np.geomspace(2.0, 0.5, 20), 0.0, 0.0)  # The first places words at random.

_LANES = 8  # Rows are padded to whole vectors.
_NOISE = 4096  # Each word reads its noise at a random place in a table of this length.


def exchange(
    words: WordStatistics, classes: int, seed: int = 0, progress: Progress = silent
) -> WordClasses:
    """One annealed run. With fewer words than `classes`, each word is a class."""
    classes = min(classes, len(words))
    search = _Search(words, classes, np.random.default_rng([seed, classes]))
    for step, temperature in enumerate(TEMPERATURES):
        progress("Finding word classes", step / len(TEMPERATURES))
        search.sweep(len(words), np.full(len(words), temperature, np.float32))
    return WordClasses(words.vocabulary, search.of_word[words.rank], classes)


class _Search:
    def __init__(self, words: WordStatistics, classes: int, random: np.random.Generator) -> None:
        self.words, self.classes, self.random = words, classes, random
        width = -(-classes // _LANES) * _LANES
        first_trait = 2 * classes + 3
        self.table = np.zeros((first_trait + words.trait_sizes.sum(), width), np.int32)
        self.trait_rows = words.traits + np.int32(first_trait)
        self.sizes = np.zeros(classes, np.int32)
        self.of_word = np.append(np.full(len(words), -1), classes).astype(np.int32)
        self.weights = TRAIT_WEIGHTS
        self.context_weights = (words.counts**-DAMPING).astype(np.float32)
        sizes = np.arange(len(words) + 1)[:, None]
        self.size_scores = (
            np.log(sizes[:, 0] + 1) - np.log(sizes + TRAIT_PRIOR * words.trait_sizes) @ self.weights
        ).astype(np.float32)
        self.smoothing = np.array([PAIR_PRIOR, TRAIT_PRIOR], np.float32)
        self.noise = random.gumbel(size=_NOISE + classes).astype(np.float32)
        self.scratch = (np.zeros(width, np.float32), *np.zeros((2, first_trait), np.int32))

    def sweep(self, count: int, temperatures: Floats) -> int:
        words = self.words
        return sweep(
            words.starts, words.neighbours, words.pair_counts, words.repeats, words.counts,
            self.trait_rows, self.weights, self.context_weights, self.size_scores, self.smoothing,
            self.classes, self.table, self.sizes, self.of_word, count,
            self.noise, self.random.integers(_NOISE, size=count, dtype=np.int32), temperatures,
            *self.scratch,
        )  # fmt: skip
