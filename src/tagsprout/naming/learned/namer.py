"""The learned namer, set to work on one text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Floats, Ints, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.tagset import UPOS
from tagsprout.core.vocabulary import WordClasses
from tagsprout.morphology import Morphology, induce_morphology
from tagsprout.naming.learned.graph import WordGraph, aggregate, group_adjacency, word_graph
from tagsprout.naming.learned.network import Ensemble

# The network has seen no text longer than this, so it reads a longer one in passages.
LONGEST_TEXT = 80_000
PASSAGE = 40_000
MOST_PASSAGES = 6
_PIECES = 8  # A passage is made of this many stretches from all over the text.


@dataclass(frozen=True, eq=False)
class LearnedNamer:
    ensemble: Ensemble
    clusterings: Sequence[WordClasses]
    counts: Ints
    passages: tuple[tuple[Ints, WordGraph], ...]  # Each with its words' ids in the whole text.

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        clusterings: Sequence[WordClasses],
        morphology: Morphology,
        ensemble: Ensemble,
    ) -> "LearnedNamer":
        """Fold the corpus's capitals beforehand."""
        passages = []
        for passage in _passages(corpus):
            words = corpus.vocabulary.find(passage.vocabulary.words)
            affixes = morphology if passage is corpus else induce_morphology(passage)
            classes = [clustering.of_word[words] for clustering in clusterings]
            passages.append((words, word_graph(passage, classes, affixes)))
        return cls(ensemble, clusterings, corpus.counts, tuple(passages))

    def beliefs(self, given: Floats | None = None) -> Floats:
        """Words x UPOS. `given` has the same shape, with the tags that a person gave some words."""
        total = np.zeros((len(self.counts), len(UPOS)), np.float32)
        given = total.copy() if given is None else given.astype(np.float32)
        for words, graph in self.passages:
            total[words] += self.ensemble.beliefs(graph, given[words]) * graph.counts[:, None]
        beliefs = normalise_rows(total)
        read = total.any(axis=1)
        if not read.all():
            classmates = group_adjacency(
                [clustering.of_word for clustering in self.clusterings], (read + 1e-6) / self.counts
            )
            beliefs[~read] = normalise_rows(aggregate(classmates, beliefs)[~read] + 1e-9)
        return beliefs


def _passages(corpus: Corpus) -> list[Corpus]:
    if len(corpus) <= LONGEST_TEXT:
        return [corpus]
    count = min(round(len(corpus) / PASSAGE), MOST_PASSAGES)
    size = min(PASSAGE, len(corpus) // count)
    chosen = [corpus.sample(size, _PIECES, passage / count) for passage in range(count)]
    return [corpus.select(sentences) for sentences in chosen if len(sentences)]
