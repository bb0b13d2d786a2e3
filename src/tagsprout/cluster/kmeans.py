"""Weighted k-means over points that are a few one-hot memberships and a dense vector.

Lloyd's algorithm, from several k-means++ starts (Arthur and Vassilvitskii 2007).
"""

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.kernels import kernel

STARTS = 10
MAX_STEPS = 30
SAMPLE = 10_000  # The starts are compared on this many of the heaviest points.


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
