"""A text as a graph of its words: each word's statistics, and whom it hears from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.morphology import Morphology
from tagsprout.naming.learned.grammar import morphology_statistics, property_statistics
from tagsprout.naming.learned.spelling import (
    SHAPES,
    group_ids,
    plain_spellings,
    spelling_statistics,
)
from tagsprout.naming.learned.usage import REACH, usage_statistics

Adjacency = tuple[sparse.csr_array, ...]
"""Matrices that, applied in turn, average a value over each word's relatives of one kind."""
ROUTES = 8


@dataclass(frozen=True, eq=False)
class WordGraph:
    statistics: Floats  # words x statistics
    sides: tuple[Adjacency, ...]  # To the words before, and to the words after.
    relay: (
        Adjacency  # All `ROUTES` routes at once. Row `word * ROUTES + route` travels on that route.
    )
    counts: Ints

    @property
    def is_transcript(self) -> bool:
        """Whether the text has next to no punctuation and no capitals."""
        columns = [list(SHAPES).index(shape) for shape in ("punctuation", "capital")]
        return np.average(self.statistics[:, columns].sum(axis=1), weights=self.counts) < 0.01


def aggregate(route: Adjacency, values: Floats) -> Floats:
    for matrix in route:
        values = matrix @ values
    return values


def word_graph(corpus: Corpus, clusterings: Sequence[Ints], morphology: Morphology) -> WordGraph:
    """`clusterings` gives each word's class in several clusterings."""
    plain = plain_spellings(corpus.vocabulary.words)
    stem_length = max(1, round(0.6 * float(np.mean([len(word) for word in plain]))))
    affixes = {
        "last one": group_ids(word[-1:] for word in plain),
        "last two": group_ids(word[-2:] for word in plain),
        "last three": group_ids(word[-3:] for word in plain),
        "first two": group_ids(word[:2] for word in plain),
        "first three": group_ids(word[:3] for word in plain),
        "stem": group_ids(word[:stem_length] for word in plain),
        "whole": group_ids(plain),
    }
    voice = np.sqrt(corpus.counts)
    even = np.ones(len(plain))
    classmates = group_adjacency(clusterings, voice)
    routes = (
        *(neighbour_adjacency(corpus, distance) for distance in REACH.values()),
        classmates,
        group_adjacency([affixes[name] for name in ("last one", "last two", "last three")], even),
        group_adjacency([affixes[name] for name in ("first two", "first three")], even),
        group_adjacency([affixes["stem"], affixes["whole"], morphology.head_of], voice),
    )
    spelling = spelling_statistics(corpus.vocabulary.words, corpus.counts)
    usage = usage_statistics(corpus, clusterings, spelling, affixes)
    grammar = morphology_statistics(morphology) | property_statistics(
        corpus, clusterings[1::4], morphology
    )
    own = np.column_stack([*spelling.values(), *usage.values(), *grammar.values()]).astype(
        np.float32
    )
    of_class = _against_the_text(aggregate(classmates, own), own, corpus.counts)
    return WordGraph(np.hstack([own, of_class]), routes[:2], _interleave(routes), corpus.counts)


def _interleave(routes: Sequence[Adjacency]) -> Adjacency:
    """Two sparse products in place of a dozen, since small ones cost mostly overhead."""
    size = routes[0][0].shape[1]
    direct = sparse.eye_array(size, dtype=np.float32)
    gather = sparse.block_diag([route[0] for route in routes], format="csr")
    scatter = sparse.block_diag([(*route, direct)[1] for route in routes], format="csr")
    order = np.arange(size * ROUTES).reshape(ROUTES, size).T.ravel()
    return gather[:, order], scatter[order]


def _against_the_text(of_class: Floats, own: Floats, counts: Ints) -> Floats:
    """How a word's classes stand out in this text, which transfers better than raw values."""
    centred = of_class - np.average(of_class, axis=0, weights=counts)
    spread = np.sqrt(np.average(centred**2, axis=0, weights=counts))
    return (centred / (spread + 0.1 * own.std(axis=0) + 0.01)).astype(np.float32)


def neighbour_adjacency(corpus: Corpus, distance: int) -> Adjacency:
    size = len(corpus.vocabulary)
    neighbours = corpus.neighbours(distance)
    inside = neighbours < size
    words = corpus.word_ids[inside]
    shares = (1 / corpus.counts[words]).astype(np.float32)
    return (sparse.csr_array((shares, (words, neighbours[inside])), shape=(size, size)),)


def group_adjacency(groupings: Sequence[Ints], voice: Floats) -> Adjacency:
    """Pools each group's words by their `voice`, then averages over each word's groups."""
    firsts = np.cumsum([0, *(groups.max() + 1 for groups in groupings)])
    groups = (np.array(groupings) + firsts[:-1, None]).ravel().astype(np.int32)
    words = np.tile(np.arange(len(voice), dtype=np.int32), len(groupings))
    shares = (voice[words] / np.bincount(groups, voice[words])[groups]).astype(np.float32)
    even = np.full(len(words), 1 / len(groupings), np.float32)
    return sparse.csr_array((shares, (groups, words))), sparse.csr_array((even, (words, groups)))
