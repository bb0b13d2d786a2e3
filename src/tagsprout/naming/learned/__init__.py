"""The learned namer: a graph network from a text's statistics to a belief about each word.

Each word starts from its statistics and any tag that a person gave it. Each round of message
passing (Gilmer et al. 2017) then aggregates its neighbours, classmates and relatives, and adds how
well each tag suits the tag sequences that the round before believed in. Training runs this same
forward pass on PyTorch tensors.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from scipy import sparse

from tagsprout.core.arrays import Floats, Ints, normalise_rows, softmax
from tagsprout.core.corpus import Corpus
from tagsprout.core.tagset import UPOS
from tagsprout.core.vocabulary import WordClasses
from tagsprout.morphology import Morphology, induce_morphology
from tagsprout.naming.learned.graph import (
    RELATIONS,
    Adjacency,
    WordGraph,
    aggregate,
    group_adjacency,
    word_graph,
)

SHIPPED_WEIGHTS = Path(__file__).with_name("namer.safetensors")
ROUNDS = 3
Tensor = Any  # A NumPy array, or in training a PyTorch tensor.
# The network has seen no text longer than this, so it reads a longer one in passages.
LONGEST_TEXT = 80_000
PASSAGE = 40_000
MOST_PASSAGES = 6
_PIECES = 8  # A passage is made of this many stretches from all over the text.


def forward(
    weights: Mapping[str, Tensor],
    statistics: Tensor,
    given: Tensor,
    relu: Callable[[Tensor], Tensor],
    aggregate_messages: Callable[[Tensor], Tensor],
    fit_contexts: Callable[[Tensor], Tensor],
) -> list[Tensor]:
    """Each round's scores, words x UPOS."""
    state = relu(statistics @ weights["read"] + given @ weights["given"] + weights["bias"])
    scores: list[Tensor] = []
    for step in range(ROUNDS):
        hidden = state @ weights[f"own{step}"] + weights[f"bias{step}"]
        hidden = (
            hidden + aggregate_messages(state @ weights[f"say{step}"]) @ weights[f"heard{step}"]
        )
        if scores:
            hidden = hidden + fit_contexts(scores[-1]) @ weights[f"fit{step}"]
        state = state + relu(hidden) @ weights[f"update{step}"]
        scores.append(state @ weights["name"] + weights["prior"])
    return scores


def pass_messages(adjacency: Adjacency, messages: Floats) -> Floats:
    """Sends an equal share of the columns along each relation."""
    return aggregate(adjacency, messages.reshape(len(messages) * RELATIONS, -1)).reshape(
        messages.shape
    )


def context_fit(graph: WordGraph, given: Floats, scores: Floats) -> Floats:
    """How well each tag would suit each word's neighbours, and how often its sentences lack it."""
    beliefs = np.where(given.any(axis=1, keepdims=True), given, softmax(scores))
    lacking = (_lacking(spans, graph.counts, beliefs) for spans in graph.spans)
    return np.hstack([bigram_fit(graph.sides, graph.counts, beliefs), *lacking])


def _lacking(spans: sparse.csr_array, counts: Ints, beliefs: Floats) -> Floats:
    """The chance that no other word there has the tag. A short sentence needs its one verb."""
    without = 1 - 0.95 * beliefs
    in_none = spans.T @ np.exp((spans @ np.log(without)).clip(-30))
    lacking: Floats = in_none / without * (2 / counts[:, None]).astype(np.float32)
    return lacking


def bigram_fit(sides: Sequence[Adjacency], counts: Ints, beliefs: Floats) -> Floats:
    """By this text's own tag bigrams."""
    tokens = beliefs * counts[:, None].astype(np.float32)
    fit = np.zeros_like(beliefs)
    for side in sides:
        beside = aggregate(side, beliefs)
        pairs = tokens.T @ beside + 0.5
        chance = np.outer(pairs.sum(axis=1), pairs.sum(axis=0)) / pairs.sum()
        fit += 2 * beside @ np.log(pairs / chance).T
    return fit


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Networks trained from different seeds, and the scale of the statistics that they read."""

    centre: Floats
    deviation: Floats
    members: tuple[Mapping[str, Floats], ...] = ()
    for_transcripts: tuple[Mapping[str, Floats], ...] = ()  # The same, trained further on those.

    def standardise(self, statistics: Floats) -> Floats:
        return ((statistics - self.centre) / self.deviation).clip(-5, 5)

    def beliefs(self, graph: WordGraph, given: Floats) -> Floats:
        """`given` is words x UPOS, with a row of zeros where nobody has tagged the word."""
        statistics = self.standardise(graph.statistics)
        total = np.zeros_like(given)
        for weights in self.for_transcripts if graph.is_transcript else self.members:
            scores = forward(
                weights,
                statistics,
                given,
                lambda values: values.clip(0),
                lambda messages: pass_messages(graph.adjacency, messages),
                lambda scores: context_fit(graph, given, scores),
            )
            total += softmax(scores[-1])
        return total / len(self.members)

    def to_bytes(self) -> bytes:
        stacked = {
            name: np.array(
                [member[name] for member in self.members + self.for_transcripts], np.float16
            )
            for name in self.members[0]
        }
        return safetensors.numpy.save({"centre": self.centre, "spread": self.deviation, **stacked})


@cache
def load_ensemble(path: Path = SHIPPED_WEIGHTS) -> Ensemble:
    arrays = {name: a.astype(np.float32) for name, a in safetensors.numpy.load_file(path).items()}
    centre, deviation = arrays.pop("centre"), arrays.pop("spread")
    networks = tuple({n: a[m] for n, a in arrays.items()} for m in range(len(arrays["read"])))
    half = len(networks) // 2
    return Ensemble(centre, deviation, networks[:half], networks[half:])


@dataclass(frozen=True, eq=False)
class LearnedNamer:
    ensemble: Ensemble
    clusterings: Sequence[WordClasses]
    counts: Ints
    passages: Sequence[tuple[Ints, WordGraph]]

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


def read_passages(
    corpus: Corpus, clusterings: Sequence[WordClasses], morphology: Morphology
) -> list[tuple[Ints, WordGraph]]:
    """Each passage's graph, after its words' ids in the whole text. Fold the capitals first."""
    passages = []
    for passage in _passages(corpus):
        words = corpus.vocabulary.find(passage.vocabulary.words)
        affixes = morphology if passage is corpus else induce_morphology(passage)
        classes = [clustering.of_word[words] for clustering in clusterings]
        passages.append((words, word_graph(passage, classes, affixes)))
    return passages


def _passages(corpus: Corpus) -> list[Corpus]:
    if len(corpus) <= LONGEST_TEXT:
        return [corpus]
    count = min(round(len(corpus) / PASSAGE), MOST_PASSAGES)
    size = min(PASSAGE, len(corpus) // count)
    chosen = [corpus.sample(size, _PIECES, passage / count) for passage in range(count)]
    return [corpus.select(sentences) for sentences in chosen if len(sentences)]
