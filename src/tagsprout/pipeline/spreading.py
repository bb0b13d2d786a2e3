"""Carries what is known about some words over to the words that are like them.

A logistic model corrects the namer's beliefs. It is fitted to the known words alone, over their
classes, affixes and neighbours, and regularised so that a few answers move only their own kind.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from tagsprout.core.arrays import Floats, group_ids, softmax
from tagsprout.core.corpus import Corpus
from tagsprout.core.vocabulary import WordClasses
from tagsprout.morphology import Morphology
from tagsprout.naming.analysis import Analysis
from tagsprout.naming.learned.graph import Adjacency, aggregate, membership, neighbour_adjacency
from tagsprout.naming.learned.spelling import SHAPES, plain_spellings
from tagsprout.pipeline.logistic import fit_logistic
from tagsprout.pipeline.relatives import Relatives

# The scale of each kind of feature. A larger one is regularised less.
CLASS, ENDING, BEGINNING, STEM, SHAPE = 0.35, 0.8, 0.5, 1.3, 1.0
FREQUENCY = 0.9  # Lets the model put down to their frequency what only the answered words have.


@dataclass(frozen=True, eq=False)
class TypeFeatures:
    """The ways in which a text's words can be alike."""

    features: sparse.csr_array  # Words x groups of words.
    relatives: Relatives
    sides: tuple[Adjacency, ...]

    @classmethod
    def of(
        cls, corpus: Corpus, clusterings: Sequence[WordClasses], morphology: Morphology
    ) -> "TypeFeatures":
        words = corpus.vocabulary.words
        plain = plain_spellings(words)
        shapes = [SHAPES[name] for name in ("punctuation", "number", "capital")]
        endings = [membership(group_ids(word[-size:] for word in plain)) for size in (1, 2, 3, 4)]
        stems = [membership(morphology.head_of), membership(group_ids(word[:5] for word in plain))]
        features = [
            *(CLASS * membership(run.of_word) for run in clusterings),
            *(ENDING * members for members in (*endings, membership(morphology.suffix_of))),
            *(BEGINNING * membership(group_ids(w[:size] for w in plain)) for size in (1, 2, 3, 4)),
            BEGINNING * membership(morphology.prefix_of),
            *(STEM * members for members in stems),
            SHAPE * membership(group_ids(tuple(not s.search(w) for s in shapes) for w in words)),
        ]
        sides = tuple(neighbour_adjacency(corpus, distance) for distance in (-1, 1))
        relatives = Relatives.of(corpus, plain, clusterings, morphology)
        return cls(sparse.hstack(features, format="csr"), relatives, sides)

    def spread(
        self, beliefs: Floats, known: Floats, weights: Floats, profiles: Sequence[Floats] = ()
    ) -> Floats:
        """New beliefs, words x tags, from the `known` tags of the words that have `weights`.

        Each of `profiles` has a further row of features for each word.
        """
        taught = np.flatnonzero(weights)
        is_known = weights[:, None] > 0
        neighbours = [aggregate(side, np.where(is_known, known, beliefs)) for side in self.sides]
        frequency = FREQUENCY * np.log(self.relatives.counts.clip(1))[:, None]
        dense = np.hstack([*neighbours, frequency, *profiles], dtype=np.float32)
        used = self.features[:, np.unique(self.features[taught].indices)]
        prior = np.log(beliefs + 1e-4)
        features = sparse.hstack([used[taught], sparse.csr_array(dense[taught])], format="csr")
        fitted = fit_logistic(features, prior[taught], known[taught], weights[taught])
        split = used.shape[1]
        scores = prior + used @ fitted[:split] + dense @ fitted[split:]
        return softmax(scores).astype(np.float32)


_kept: WeakKeyDictionary[Analysis, TypeFeatures] = WeakKeyDictionary()


def type_features(analysis: Analysis) -> TypeFeatures:
    """Made on first need and kept, since a live annotation spreads again after every answer."""
    if analysis not in _kept:
        grounds = analysis.folded, analysis.clusterings, analysis.morphology
        _kept[analysis] = analysis.cache.keep("features", lambda: TypeFeatures.of(*grounds))
    return _kept[analysis]
