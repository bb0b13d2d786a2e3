"""A text as a graph of its words: each word's statistics, and its relations to the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tagsprout.core.arrays import Floats, Ints, group_ids
from tagsprout.core.corpus import Corpus
from tagsprout.morphology import Morphology
from tagsprout.naming.learned.spelling import SHAPES, plain_spellings, spelling_statistics
from tagsprout.naming.learned.usage import REACH, usage_statistics
from tagsprout.naming.universals.membership import Membership
from tagsprout.naming.universals.properties import class_properties, deletable

Adjacency = tuple[sparse.csr_array, ...]
"""Matrices that, applied in turn, average a value over each word's relatives of one kind."""
RELATIONS = 8


@dataclass(frozen=True, eq=False)
class WordGraph:
    statistics: Floats  # words x statistics
    sides: tuple[Adjacency, ...]  # To the words before, and to the words after.
    adjacency: Adjacency  # Of all relations at once, in rows `word * RELATIONS + relation`.
    counts: Ints
    spans: tuple[sparse.csr_array, ...]  # Sentences x words, and the same between any two marks.

    @property
    def is_transcript(self) -> bool:
        """Whether the text has next to no punctuation and no capitals."""
        columns = [list(SHAPES).index(shape) for shape in ("punctuation", "capital")]
        return np.average(self.statistics[:, columns].sum(axis=1), weights=self.counts) < 0.01


def aggregate(relation: Adjacency, values: Floats) -> Floats:
    for matrix in relation:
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
        "first one": group_ids(word[:1] for word in plain),
        "first two": group_ids(word[:2] for word in plain),
        "first three": group_ids(word[:3] for word in plain),
        "stem": group_ids(word[:stem_length] for word in plain),
        "whole": group_ids(plain),
    }
    importance = np.sqrt(corpus.counts)
    even = np.ones(len(plain))
    classmates = group_adjacency(clusterings, importance)
    relations = (
        *(neighbour_adjacency(corpus, distance) for distance in REACH.values()),
        classmates,
        group_adjacency([affixes[name] for name in ("last one", "last two", "last three")], even),
        group_adjacency([affixes[name] for name in ("first two", "first three")], even),
        group_adjacency([affixes["stem"], affixes["whole"], morphology.head_of], importance),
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
    spans = _spans(corpus, spelling["punctuation"])
    statistics = np.hstack([own, of_class])
    return WordGraph(statistics, relations[:2], _interleave(relations), corpus.counts, spans)


def _spans(corpus: Corpus, is_mark: Floats) -> tuple[sparse.csr_array, ...]:
    sentences = np.repeat(np.arange(corpus.sentence_count), corpus.lengths)
    phrases = sentences + np.cumsum(is_mark[corpus.word_ids] > 0)
    once = np.ones(len(corpus), np.float32)
    return tuple(
        sparse.csr_array((once, (spans, corpus.word_ids)), (spans[-1] + 1, len(is_mark)))
        for spans in (sentences, phrases)
    )


def _interleave(relations: Sequence[Adjacency]) -> Adjacency:
    """Two sparse products in place of a dozen, since small ones cost mostly overhead."""
    size = relations[0][0].shape[1]
    direct = sparse.eye_array(size, dtype=np.float32)
    gather = sparse.block_diag([relation[0] for relation in relations], format="csr")
    scatter = sparse.block_diag([(*relation, direct)[1] for relation in relations], format="csr")
    order = np.arange(size * RELATIONS).reshape(RELATIONS, size).T.ravel()
    return gather[:, order], scatter[order]


def _against_the_text(of_class: Floats, own: Floats, counts: Ints) -> Floats:
    """How a word's classes stand out in this text, which transfers better than raw values."""
    centred = of_class - np.average(of_class, axis=0, weights=counts)
    deviation = np.sqrt(np.average(centred**2, axis=0, weights=counts))
    return (centred / (deviation + 0.1 * own.std(axis=0) + 0.01)).astype(np.float32)


def neighbour_adjacency(corpus: Corpus, distance: int) -> Adjacency:
    size = len(corpus.vocabulary)
    neighbours = corpus.neighbours(distance)
    inside = neighbours < size
    words = corpus.word_ids[inside]
    weights = (1 / corpus.counts[words]).astype(np.float32)
    return (sparse.csr_array((weights, (words, neighbours[inside])), shape=(size, size)),)


def membership(groups: Ints) -> sparse.csr_array:
    """Words x groups, with a one for each word's group."""
    cells = np.ones(len(groups), np.float32), groups, np.arange(len(groups) + 1, dtype=np.int32)
    return sparse.csr_array(cells, (len(groups), groups.max(initial=0) + 1))


def group_adjacency(groupings: Sequence[Ints], importance: Floats) -> Adjacency:
    """Pools each group's words by their `importance`, then averages over each word's groups."""
    firsts = np.cumsum([0, *(groups.max() + 1 for groups in groupings)])
    groups = (np.array(groupings) + firsts[:-1, None]).ravel().astype(np.int32)
    words = np.tile(np.arange(len(importance), dtype=np.int32), len(groupings))
    weights = (importance[words] / np.bincount(groups, importance[words])[groups]).astype(
        np.float32
    )
    even = np.full(len(words), 1 / len(groupings), np.float32)
    return sparse.csr_array((weights, (groups, words))), sparse.csr_array((even, (words, groups)))


def morphology_statistics(morphology: Morphology) -> dict[str, Floats]:
    statistics = {
        "relatives": np.log1p(morphology.relatives),
        "induced numeral": morphology.is_numeral.astype(np.float64),
    }
    for side, affixes in ("suffix", morphology.suffix_of), ("prefix", morphology.prefix_of):
        share = np.bincount(affixes)[affixes] / len(affixes)
        statistics[f"has {side}"] = (affixes > 0).astype(np.float64)
        statistics[f"{side} share"] = np.sqrt(share) * (affixes > 0)
    return statistics


def property_statistics(
    corpus: Corpus, clusterings: Sequence[Ints], morphology: Morphology
) -> dict[str, Floats]:
    """The properties of a word's class, averaged over the clusterings."""
    statistics: dict[str, Floats] = {}
    for classes in clusterings:
        members = Membership.of_tokens(corpus, classes[corpus.word_ids], int(classes.max()) + 1)
        found = class_properties(members, morphology)
        values = {
            "affixation": found.affixation[classes],
            "binding before": found.binding_before.max(axis=1)[classes],
            "binding after": found.binding_after.max(axis=1)[classes],
            "optionality": np.bincount(corpus.word_ids, deletable(members)) / corpus.counts,
        }
        statistics = {n: statistics.get(n, 0) + v / len(clusterings) for n, v in values.items()}
    return statistics
