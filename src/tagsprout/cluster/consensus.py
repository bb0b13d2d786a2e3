"""Several clusterings by exchange, and the classes that they agree on.

One clustering ends in one of many local optima. Words that most clusterings keep together, coarse
and fine, belong together more surely than those that any one of them does.
"""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from tagsprout.cluster.exchange import exchange
from tagsprout.cluster.kmeans import kmeans
from tagsprout.cluster.words import WordStatistics
from tagsprout.core.arrays import Floats, Ints, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.parallel import ordered_map
from tagsprout.core.progress import Progress, silent
from tagsprout.core.vocabulary import WordClasses

CLUSTERING_SIZES = (12, 16, 20, 24, 32, 40, 48, 64)

# For `cluster_words`: the clusterings' sizes, as multiples of the size asked for, and dampings.
_SCALES = (0.75, 1, 1, 1, 1.25, 1.5, 2, 3)
_DAMPINGS = (0.3, 0.42, 0.24, 0.36)
_LONG_TEXT, _LONG_DAMPING = 100_000, 0.15
_FINEST = 64  # No clustering has more classes than this, unless more are asked for.
_CONTEXT_CLASSES = 17
_SHAPE_SCALE = 2
_HEAVIEST = 0.005  # No word pulls harder on its class than this share of the text, or 20 tokens.


def find_clusterings(
    corpus: Corpus, seed: int = 0, threads: int | None = None, progress: Progress = silent
) -> list[WordClasses]:
    """One for each of `CLUSTERING_SIZES`, coarsest first. Fold the corpus's capitals beforehand."""
    words = WordStatistics.of(corpus)
    clusterings = ordered_map(lambda size: exchange(words, size, seed), CLUSTERING_SIZES, threads)
    return _collect(clusterings, len(CLUSTERING_SIZES), progress)


def cluster_words(
    corpus: Corpus,
    classes: int,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> WordClasses:
    """The consensus of 32 clusterings, with each word's shape and neighbours as more evidence."""
    words = WordStatistics.of(corpus)
    sizes = [min(round(classes * scale), max(classes, _FINEST)) for scale in _SCALES]
    # In a long text, context drowns out form unless it is damped more.
    more = _LONG_DAMPING * float(np.clip(np.log10(len(corpus) / _LONG_TEXT), 0, 1))
    dampings = [damping + more for damping in _DAMPINGS]
    plans = list(enumerate(product(sizes, dampings), seed * len(sizes) * len(dampings)))

    def cluster(plan: tuple[int, tuple[int, float]]) -> WordClasses:
        own_seed, (size, damping) = plan
        return exchange(words, size, own_seed, damping=damping)

    clusterings = _collect(ordered_map(cluster, plans, threads), len(plans), progress)
    coarse = exchange(words, min(classes, _CONTEXT_CLASSES), seed, damping=dampings[1])
    return consensus(clusterings, corpus.counts, classes, _profiles(words, coarse), seed)


def cluster_fast(
    corpus: Corpus, classes: int, seed: int = 0, progress: Progress = silent
) -> WordClasses:
    """One short clustering."""
    words = WordStatistics.of(corpus)
    clustering = exchange(words, classes, seed, damping=_DAMPINGS[1], sweeps=10, progress=progress)
    return by_size(clustering, corpus.counts)


def consensus(
    clusterings: Sequence[WordClasses],
    counts: Ints,
    classes: int,
    vectors: Floats | None = None,
    seed: int = 0,
) -> WordClasses:
    """At most `classes` classes, the one with most tokens first.

    Weighted k-means over each word's class in each clustering. `vectors` adds a row of further
    evidence for each word; a one-hot row of it counts as much as half of the clusterings.
    """
    extra = (
        np.zeros((len(counts), 0)) if vectors is None else vectors * (len(clusterings) / 2) ** 0.5
    )
    firsts = np.cumsum([0, *(clustering.count for clustering in clusterings)])
    memberships = np.column_stack([clustering.of_word for clustering in clusterings]) + firsts[:-1]
    weights = np.minimum(counts, max(int(_HEAVIEST * counts.sum()), 20))
    of_word = kmeans(memberships, extra, weights, classes, np.random.default_rng(seed))
    return by_size(WordClasses(clusterings[0].vocabulary, of_word, classes), counts)


def by_size(classes: WordClasses, counts: Ints) -> WordClasses:
    """The same classes, numbered from the one with most tokens, without the empty ones."""
    tokens = np.bincount(classes.of_word, counts)
    number = np.argsort(np.argsort(-tokens, kind="stable")).astype(np.int32)
    return WordClasses(classes.vocabulary, number[classes.of_word], int(np.count_nonzero(tokens)))


def _collect(
    clusterings: Iterable[WordClasses], count: int, progress: Progress
) -> list[WordClasses]:
    done: list[WordClasses] = []
    progress("Finding word classes", 0)
    for clustering in clusterings:
        done.append(clustering)
        progress("Finding word classes", len(done) / count)
    return done


def _profiles(words: WordStatistics, coarse: WordClasses) -> Floats:
    """Each word's shape, and the square roots of its shares of each class before and after it."""
    of_rank = coarse.of_word[words.by_rank]
    contexts = words.contexts(of_rank, coarse.count, 0, len(words))
    usual = np.array([contexts[of_rank == c].sum(axis=0) for c in range(coarse.count)])
    contexts += normalise_rows(usual)[of_rank]  # One more use, in its class's usual places.
    roots = np.sqrt(normalise_rows(contexts)).reshape(len(words), -1)
    shapes = words.features[:, :1] == np.unique(words.features[:, 0])
    return np.hstack([shapes * np.float32(_SHAPE_SCALE), roots])[words.rank]
