"""Word classes by exchange: each word in turn moves to the class that explains it best.

The model is that of Clark (2003), "Combining distributional and morphological information for part
of speech induction": the class-bigram likelihood of Brown et al. (1992), a model of the spellings
in each class, and a prior that favours classes with many words. It departs from Clark in that

- spelling is a few independent features, not a letter HMM, and all counts have Dirichlet priors;
- a word's context score is damped by its frequency, so that frequent words do not claim a class
  each;
- the search is annealed from a random start before it turns greedy.
"""

import numpy as np

from tagsprout.cluster.sweep import Priors, State, Words, sweep
from tagsprout.cluster.words import FEATURE_WEIGHTS, WordStatistics
from tagsprout.core.arrays import Floats
from tagsprout.core.progress import Progress, silent
from tagsprout.core.vocabulary import WordClasses

DAMPING = 0.35
PAIR_PRIOR = 0.3
FEATURE_PRIOR = 0.2
SWEEPS = 20
HOT, COLD = 2.0, 0.5

_LANES = 8  # Rows are padded to whole vectors.
_NOISE = 4096  # Each word reads its noise from a random place among this many draws.


def exchange(
    words: WordStatistics,
    classes: int,
    seed: int = 0,
    *,
    damping: float = DAMPING,
    sweeps: int = SWEEPS,
    progress: Progress = silent,
) -> WordClasses:
    """One annealed run. With fewer words than `classes`, there is a class for each word."""
    classes = min(classes, len(words))
    random = np.random.default_rng([seed, classes])
    arrays = Words(*(getattr(words, field) for field in Words._fields))
    model, state = _model(words, damping), _empty_state(words, classes)

    def visit(temperature: float, noise: Floats) -> None:
        noise_at = random.integers(_NOISE, size=len(words), dtype=np.int32)
        sweep(arrays, model, state, np.float32(temperature), noise, noise_at)

    while not state.sizes.all():  # Place the words at random, until every class has one.
        # The best score after Gumbel noise is a draw from the softmax of the scores.
        noise = random.gumbel(size=_NOISE + classes).astype(np.float32)
        visit(1e6, noise)
    temperatures = (*np.geomspace(HOT, COLD, sweeps), 0.0, 0.0)
    for step, temperature in enumerate(temperatures):
        progress("Finding word classes", step / len(temperatures))
        visit(temperature, noise)
    return WordClasses(words.vocabulary, state.of_word[words.rank], classes)


def _model(words: WordStatistics, damping: float) -> Priors:
    sizes = np.arange(len(words) + 1)
    size_scores = np.log(sizes + 1)
    for weight, values in zip(FEATURE_WEIGHTS, words.feature_sizes, strict=True):
        size_scores -= weight * np.log(sizes + FEATURE_PRIOR * values)
    return Priors(
        np.float32(PAIR_PRIOR),
        np.float32(FEATURE_PRIOR),
        FEATURE_WEIGHTS,
        (words.counts**-damping).astype(np.float32),
        size_scores.astype(np.float32),
    )


def _empty_state(words: WordStatistics, classes: int) -> State:
    width = -(-classes // _LANES) * _LANES
    rows = 2 * classes + 3
    return State(
        of_word=np.append(np.full(len(words), -1), classes).astype(np.int32),
        sizes=np.zeros(classes, np.int32),
        table=np.zeros((rows + words.features.max() + 1, width), np.int32),
        seen=np.zeros(rows, np.int32),
        seen_rows=np.zeros(rows, np.int32),
        scores=np.zeros(width, np.float32),
    )
