"""Several clusterings by exchange, and the classes that they agree on.

One clustering ends in one of many local optima. Words that most clusterings keep together, coarse
and fine, belong together more surely than those that any one of them does.

The agreed classes are found by weighted k-means: Lloyd's algorithm, from several k-means++ starts
(Arthur and Vassilvitskii 2007).
"""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from tagsprout.cluster.exchange import exchange
from tagsprout.cluster.words import WordStatistics
from tagsprout.core.arrays import Floats, Ints, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.parallel import ordered_map
from tagsprout.core.progress import Progress, silent
from tagsprout.core.vocabulary import WordClasses

CLUSTERING_SIZES = (12, 16, 20, 24, 32, 40, 48, 64)

# For `cluster_words`: the clusterings' sizes, as multiples of the size asked for, and dampings.
_SCALES = (0.75, 1, 1, 1, 1.25, 1.5, 2, 3)
_DAMPINGS = (0.3, 0.42, 0.24, 0.36)
_LONG_TEXT, _LONG_DAMPING = 100_000, 0.15
_MANY_CLASSES, _MANY_TOKENS = 40, 500_000
_FINEST = 64  # No clustering has more classes than this, unless more are asked for.
_CONTEXT_CLASSES = 17
_SHAPE_SCALE = 2
_HEAVIEST = 0.005  # No word pulls harder on its class than this share of the text, or 20 tokens.
STARTS = 10
MAX_STEPS = 30
SAMPLE = 10_000  # The starts are compared on this many of the heaviest points.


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
    """The consensus of 32 or 8 clusterings, with words' shapes and neighbours as more evidence."""
    words = WordStatistics.of(corpus)
    sizes = [min(round(classes * scale), max(classes, _FINEST)) for scale in _SCALES]
    # In a long text, context drowns out form unless it is damped more.
    more = _LONG_DAMPING * float(np.clip(np.log10(len(corpus) / _LONG_TEXT), 0, 1))
    dampings = [damping + more for damping in _DAMPINGS]
    plans = list(enumerate(product(sizes, dampings), seed * len(sizes) * len(dampings)))
    if classes > _MANY_CLASSES and len(corpus) > _MANY_TOKENS:  # One of each size does as well.
        plans = [plans[at * len(dampings) + at % len(dampings)] for at in range(len(sizes))]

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


def kmeans(
    memberships: Ints, vectors: Floats, weights: Ints, clusters: int, random: np.random.Generator
) -> Ints:
    """The cluster of each point. Point `i` is 1 in each of the dimensions `memberships[i]`."""
    points = _Points(memberships, vectors, weights, int(memberships.max()) + 1)
    heavy = np.argsort(-weights, kind="stable")[:SAMPLE]
    sample = _Points(memberships[heavy], vectors[heavy], weights[heavy], points.sparse)
    starts = min(STARTS, 1 + 400 // clusters)  # Many clusters make all starts about as good.
    tries = (sample.settle(sample.seed_centres(clusters, random)) for _ in range(starts))
    _, centres = min(tries, key=lambda attempt: attempt[0])
    points.settle(centres)
    cluster = points.cluster
    for empty in np.flatnonzero(np.bincount(cluster, minlength=centres.shape[1]) == 0):
        shares_a_cluster = np.bincount(cluster)[cluster] > 1
        cluster[np.argmax(weights * shares_a_cluster)] = empty
    return cluster


class _Points:
    def __init__(self, memberships: Ints, vectors: Floats, weights: Ints, sparse: int) -> None:
        self.memberships = np.ascontiguousarray(memberships, np.int32)
        self.vectors = np.ascontiguousarray(vectors, np.float32)
        self.weights = weights.astype(np.float64)
        self.sparse = sparse
        self.norms = memberships.shape[1] + np.square(self.vectors).sum(axis=1)
        self.cluster = np.zeros(len(weights), np.int32)

    def seed_centres(self, clusters: int, random: np.random.Generator) -> Floats:
        """Dimensions x centres. There are fewer centres if there are fewer distinct points."""
        centres: list[Floats] = []
        nearest = np.full(len(self.weights), 4 * self.norms.max())
        while len(centres) < clusters and nearest.any():
            pull = np.cumsum(self.weights * nearest)
            point = np.searchsorted(pull, random.random() * pull[-1], side="right")
            centre = np.append(np.zeros(self.sparse, np.float32), self.vectors[point])
            centre[self.memberships[point]] = 1
            centres.append(centre)
            distances = self._step(centre[:, None])[0]
            nearest = np.minimum(nearest, np.where(distances > 1e-3, distances, 0))
        return np.column_stack(centres)

    def settle(self, centres: Floats) -> tuple[float, Floats]:
        """The cost, and the centres, once the cost has stopped falling."""
        cost = np.inf
        for _ in range(MAX_STEPS):
            distances, centres = self._step(centres)
            previous, cost = cost, float((distances * self.weights).sum())
            if cost >= previous * (1 - 1e-4):
                break
        return cost, centres

    def _step(self, centres: Floats) -> tuple[Floats, Floats]:
        """Assign the points. Returns their squared distances, and the moved centres."""
        centres = np.ascontiguousarray(centres, np.float32)
        sums, distances = np.zeros(centres.shape), self.norms.astype(np.float64)
        _assign(
            self.memberships, self.vectors, self.weights, centres, np.square(centres).sum(axis=0),
            np.zeros(centres.shape[1], np.float32), self.cluster, distances, sums,
        )  # fmt: skip
        mass = np.bincount(self.cluster, self.weights, centres.shape[1])
        return distances, np.where(mass > 0, sums / np.maximum(mass, 1e-12), centres)


@kernel
def _assign(
    memberships: Ints,
    vectors: Floats,
    weights: Floats,
    centres: Floats,
    norms: Floats,
    gaps: Floats,
    cluster: Ints,
    distances: Floats,
    sums: Floats,
) -> None:
    sparse = len(centres) - vectors.shape[1]
    for point in range(len(weights)):
        for c in range(len(gaps)):
            gaps[c] = norms[c]
        for clustering in range(memberships.shape[1]):
            row = memberships[point, clustering]
            for c in range(len(gaps)):
                gaps[c] -= np.float32(2) * centres[row, c]
        for axis in range(vectors.shape[1]):
            twice = np.float32(2) * vectors[point, axis]
            for c in range(len(gaps)):
                gaps[c] -= twice * centres[sparse + axis, c]
        best = 0
        for c in range(len(gaps)):
            if gaps[c] < gaps[best]:
                best = c
        cluster[point] = best
        distances[point] += gaps[best]
        for clustering in range(memberships.shape[1]):
            sums[memberships[point, clustering], best] += weights[point]
        for axis in range(vectors.shape[1]):
            sums[sparse + axis, best] += weights[point] * vectors[point, axis]
