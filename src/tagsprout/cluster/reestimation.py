"""Baum-Welch over the class-trigram HMM, which lets words leave the class that a merge gave them.

An HMM in which each word has one class is already at a fixed point. So each word may also be
emitted by the few other classes that suit it best, and ends in the class that emits it most.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tagsprout.cluster.exchange import DAMPING
from tagsprout.cluster.merging import Trigrams, tally
from tagsprout.cluster.words import FEATURE_WEIGHTS, WordStatistics
from tagsprout.core.arrays import Floats, Ints, normalise_rows, softmax
from tagsprout.core.corpus import Corpus
from tagsprout.core.parallel import ordered_map
from tagsprout.sequence.forward_backward import forward_backward
from tagsprout.sequence.lattice import Chain, Lattice

CHOICES = 3  # The classes that may emit a word.
STEPS = 2
HISTORIES = 4000  # The commonest pairs of classes are states. After others, the last class is.
_PRIOR = 0.2
_BACKOFF = 10.0  # A history's bigram estimate counts as this many trigrams.
_SHARD_TOKENS = 200_000
_BLOCK_WORDS = 10_000


def reestimate(
    corpus: Corpus,
    words: WordStatistics,
    of_rank: Ints,
    trigrams: Trigrams,
    word_form: bool,
    threads: int | None,
) -> Ints:
    """Each word's new class. The commonest word of each class stays, so that none is emptied."""
    choices, prior, fit = _choices(words, of_rank, trigrams, word_form)
    states, transitions = _states(trigrams)
    counts = words.counts[:, None]
    probabilities = normalise_rows(prior + (counts - 1) * fit)
    ranks = words.rank[corpus.word_ids]
    for _ in range(STEPS):
        tokens = np.bincount(choices.ravel(), (counts * probabilities).ravel())
        emissions = np.log(counts * probabilities / tokens[choices] + 1e-30)
        uses, transitions = _expect(
            ranks, corpus.offsets, choices, emissions, _chain(states, transitions), threads
        )
        # A word's last use is left to its form, or a word used once would only confirm itself.
        probabilities = normalise_rows(uses * (1 - 1 / counts) + prior)
    chosen = np.take_along_axis(choices, uses.argmax(axis=1)[:, None], axis=1)[:, 0]
    anchors = np.unique(of_rank, return_index=True)[1]
    chosen[anchors] = of_rank[anchors]
    return chosen.astype(np.int32)


def _choices(
    words: WordStatistics, of_rank: Ints, trigrams: Trigrams, word_form: bool
) -> tuple[Ints, Floats, Floats]:
    """A word's own class and its best others, with probabilities by form, and by context too."""
    classes = trigrams.classes
    pairs = np.full((classes + 1, classes + 1), _PRIOR)
    np.add.at(pairs, tuple(trigrams.cells[1:]), trigrams.counts)
    sides = np.log(np.hstack([normalise_rows(pairs.T), normalise_rows(pairs)])[:classes].T)
    choices, priors, fits = [], [], []
    for start, form in _form_scores(words, of_rank, classes, word_form):
        end = start + len(form)
        contexts = words.contexts(of_rank, classes, start, end).reshape(len(form), -1)
        scores = contexts @ sides * words.counts[start:end, None] ** -DAMPING + form
        own = of_rank[start:end, None] == np.arange(classes)
        best = np.argsort(np.where(own, -np.inf, -scores), axis=1, kind="stable")[:, :CHOICES]
        choices.append(best)
        priors.append(softmax(np.take_along_axis(form, best, axis=1)))
        fits.append(softmax(np.take_along_axis(scores, best, axis=1)))
    return np.vstack(choices), np.vstack(priors), np.vstack(fits)


def _form_scores(
    words: WordStatistics, of_rank: Ints, classes: int, word_form: bool
) -> Iterator[tuple[int, Floats]]:
    """Blocks of words x classes: the log of how likely a new word of that form is in each."""
    sizes = np.bincount(of_rank)
    values = words.features + 1
    cells = (values * classes + of_rank[:, None]).ravel()
    table = np.bincount(cells, minlength=(values.max() + 1) * classes).reshape(-1, classes)
    for start in range(0, len(words), _BLOCK_WORDS):
        block = slice(start, start + _BLOCK_WORDS)
        own = of_rank[block, None] == np.arange(classes)
        scores = np.log(sizes - own + 1.0)
        for feature, weight in enumerate(FEATURE_WEIGHTS if word_form else ()):
            value = values[block, feature]
            others = (table[value] - own) * (value > 0)[:, None]
            scores += weight * np.log(
                (others + _PRIOR) / (sizes + _PRIOR * words.feature_sizes[feature])
            )
        yield start, scores


def _states(trigrams: Trigrams) -> tuple[Ints, Floats]:
    """The state after each pair of classes, and how often each class follows each state."""
    size = trigrams.classes + 1
    histories, counts = tally(trigrams.cells[:2], trigrams.counts)
    kept = histories[:, np.argsort(-counts, kind="stable")[:HISTORIES]]
    states = np.tile(np.arange(size, dtype=np.int32), (size, 1))
    states[tuple(kept)] = size + np.arange(kept.shape[1])
    transitions = np.zeros((size + kept.shape[1], size))
    np.add.at(transitions, (states[tuple(trigrams.cells[:2])], trigrams.cells[2]), trigrams.counts)
    return states, transitions


def _chain(states: Ints, transitions: Floats) -> Chain:
    size = len(states)
    last = np.arange(len(transitions))
    last[states] = np.arange(size)
    bigrams = np.full((size, size), _PRIOR)
    np.add.at(bigrams, last, transitions)
    bigrams[-1, -1] = _PRIOR  # The padding between sentences is no transition.
    smoothed = normalise_rows(transitions + _BACKOFF * normalise_rows(bigrams)[last])
    return Chain(states, np.log(smoothed).astype(np.float32), beam=7.0)


def _expect(
    ranks: Ints, offsets: Ints, choices: Ints, emissions: Floats, chain: Chain, threads: int | None
) -> tuple[Floats, Floats]:
    """The expected uses of each word's choices, and of each transition."""
    starts = np.arange(0, choices.size + 1, choices.shape[1], dtype=np.int64)
    tags, scores = choices.ravel().astype(np.int16), emissions.ravel().astype(np.float32)
    cuts = np.searchsorted(offsets, [*range(0, len(ranks), _SHARD_TOKENS), len(ranks)])

    def expect(shard: tuple[int, int]) -> tuple[Floats, Floats]:
        part = offsets[shard[0] : shard[1] + 1]
        lattice = Lattice(part - part[0], ranks[part[0] : part[-1]], starts, tags, scores)
        posteriors = forward_backward(lattice, chain)
        uses = np.bincount(posteriors.candidates, posteriors.probabilities, len(tags))
        return uses.astype(np.float64, copy=False), posteriors.transitions

    uses, transitions = np.zeros(len(tags)), np.zeros(chain.transitions.shape)
    for more_uses, more_transitions in ordered_map(
        expect, pairwise(np.unique(cuts).tolist()), threads
    ):
        uses += more_uses
        transitions += more_transitions
    return uses.reshape(choices.shape), transitions
