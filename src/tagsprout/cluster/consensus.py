"""Several exchange runs, and the classes that they agree on."""

from collections.abc import Sequence

import numpy as np

from tagsprout.cluster.exchange import exchange
from tagsprout.cluster.kmeans import kmeans
from tagsprout.cluster.words import WordStatistics
from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.classes import WordClasses
from tagsprout.core.corpus import Corpus
from tagsprout.core.parallel import ordered_map
from tagsprout.core.progress import Progress, silent

RUN_SIZES = (12, 16, 20, 24, 32, 40, 48, 64)
WEIGHT_POWER = 1.0  # A word pulls on its class by this power of its count.


def cluster_runs(
    corpus: Corpus, seed: int = 0, threads: int | None = None, progress: Progress = silent
) -> list[WordClasses]:
    """A run for each of `RUN_SIZES`, coarsest first. Fold the corpus's capitals beforehand."""
    words = WordStatistics.of(corpus)
    runs = []
    for run in ordered_map(lambda size: exchange(words, size, seed), RUN_SIZES, threads):
        runs.append(run)
        progress("Finding word classes", len(runs) / len(RUN_SIZES))
    return runs


def consensus(
    runs: Sequence[WordClasses],
    counts: Ints,
    classes: int,
    vectors: Floats | None = None,
    seed: int = 0,
) -> WordClasses:
    """At most `classes` classes, the one with most tokens first.

    Weighted k-means over each word's memberships in the runs. `vectors` adds a row of further
    evidence for each word; a one-hot row of it counts as much as half of the runs.
    """
    extra = np.zeros((len(counts), 0)) if vectors is None else vectors * np.sqrt(len(runs) / 2)
    firsts = np.cumsum([0, *(run.count for run in runs)])
    memberships = np.column_stack([run.of_word for run in runs]) + firsts[:-1]
    of_word = kmeans(memberships, extra, counts**WEIGHT_POWER, classes, np.random.default_rng(seed))
    return by_size(WordClasses(runs[0].vocabulary, of_word, classes), counts)


def by_size(classes: WordClasses, counts: Ints) -> WordClasses:
    """The same classes, numbered from the one with most tokens, without the empty ones."""
    tokens = np.bincount(classes.of_word, counts)
    number = np.argsort(np.argsort(-tokens, kind="stable")).astype(np.int32)
    return WordClasses(classes.vocabulary, number[classes.of_word], int(np.count_nonzero(tokens)))
