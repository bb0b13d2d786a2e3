"""Carries what is known about some words over to the words that are like them.

A logistic model corrects the namer's beliefs. It is fitted to the known words alone, over their
classes, affixes and neighbours, and regularised so that a few answers move only their own kind.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse

from tagsprout.core.arrays import Floats, Ints, softmax
from tagsprout.core.classes import WordClasses
from tagsprout.core.corpus import Corpus
from tagsprout.morphology import Morphology
from tagsprout.naming.learned.graph import Route, follow, neighbour_route
from tagsprout.naming.learned.spelling import SHAPES, group_ids, plain_spellings

# The scale of each kind of feature. A larger one is regularised less.
P = dict(
    cls=0.35, end=0.6, beg=0.4, stem=1.0, shape=1.0, near=1.0, vec=1.5, own=0.5, temper=1.0, l2=1.0
)
ITERATIONS = 40


@dataclass(frozen=True, eq=False)
class Likeness:
    """The ways in which a text's words can be alike."""

    traits: sparse.csr_array  # Words x groups of words.
    sides: tuple[Route, ...]

    @classmethod
    def of(cls, corpus: Corpus, runs: Sequence[WordClasses], morphology: Morphology) -> "Likeness":
        words = corpus.vocabulary.words
        plain = plain_spellings(words)
        shapes = [SHAPES[name] for name in ("punctuation", "number", "capital")]
        groupings: list[tuple[Ints, float]] = [
            *((run.of_word, P["cls"]) for run in runs),
            *((group_ids(word[-size:] for word in plain), P["end"]) for size in (1, 2, 3, 4)),
            *((group_ids(word[:size] for word in plain), P["beg"]) for size in (1, 2, 3, 4)),
            (morphology.suffix_of, P["end"]),
            (morphology.prefix_of, P["beg"]),
            (morphology.head_of, P["stem"]),
            (group_ids(word[:5] for word in plain), P["stem"]),
            (group_ids(tuple(not s.search(word) for s in shapes) for word in words), P["shape"]),
        ]
        rows = np.arange(len(words), dtype=np.int32)
        blocks = [
            sparse.csr_array((np.full(len(words), scale, np.float32), (rows, groups)))
            for groups, scale in groupings
        ]
        sides = tuple(neighbour_route(corpus, distance) for distance in (-1, 1))
        return cls(sparse.hstack(blocks, format="csr"), sides)

    def spread(
        self, beliefs: Floats, known: Floats, weights: Floats, profiles: Sequence[Floats] = ()
    ) -> Floats:
        """New beliefs, words x tags, from the `known` tags of the words that have `weights`.

        Each of `profiles` has a further row of features for each word.
        """
        taught = np.flatnonzero(weights)
        current = np.where(weights[:, None] > 0, known, beliefs)
        neighbours = [P["near"] * follow(side, current) for side in self.sides]
        dense = np.hstack([*neighbours, *profiles], dtype=np.float32)
        traits = self.traits[:, np.unique(self.traits[taught].indices)]
        prior = P["temper"] * np.log(beliefs + 1e-4)
        features = sparse.hstack([traits[taught], sparse.csr_array(dense[taught])], format="csr")
        fitted = _fit(features, prior[taught], known[taught], weights[taught])
        split = traits.shape[1]
        return softmax(prior + traits @ fitted[:split] + dense @ fitted[split:])


def _fit(features: sparse.csr_array, prior: Floats, known: Floats, weights: Floats) -> Floats:
    shape = features.shape[1], known.shape[1]

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        shares = softmax(prior + features @ flat.reshape(shape))
        loss = (
            -(weights[:, None] * known * np.log(shares + 1e-30)).sum() + P["l2"] * flat @ flat / 2
        )
        return loss, (features.T @ (weights[:, None] * (shares - known))).ravel() + P["l2"] * flat

    start = np.zeros(shape[0] * shape[1])
    options = {"maxiter": ITERATIONS, "maxcor": 4, "ftol": 1e-4}
    best = optimize.minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    return best.x.reshape(shape).astype(np.float32)
