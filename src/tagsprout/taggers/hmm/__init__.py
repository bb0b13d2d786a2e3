"""The hidden Markov tagger of Jansche's lecture (2004), of the first or second order.

It finds the tags `t` that maximise P(w | t) P(t): emissions times transitions, which are both
counted from labels. Where labels are missing, ambiguous or in dispute, Baum-Welch (Baum et al.
1970) replaces the counts by their expected values, and repeats.

Plain Baum-Welch drifts away from its evidence (Merialdo 1994), so here it starts from the
unambiguous tokens (Banko and Moore 2004), stops early, and keeps the tokens with no label from
outweighing the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints, normalise_rows
from tagsprout.core.casing import fold_sentences
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.parallel import ordered_map
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.sequence.forward_backward import forward_backward
from tagsprout.sequence.lattice import Chain, Lattice, in_shards
from tagsprout.taggers.baseline import sightings
from tagsprout.taggers.decoding import LatticeTagger, word_lattice
from tagsprout.taggers.hmm.emissions import Emissions, FormKeys
from tagsprout.taggers.hmm.transitions import BEAM, Ngrams, estimate_chain
from tagsprout.taggers.spellings import Forms, Spellings
from tagsprout.taggers.tagger import Parts, Training

ROUNDS = 2  # On held-out text, accuracy falls again after about three.
_SHARD = 100_000  # Tokens in each piece of the expectation step.


@dataclass(frozen=True, eq=False)
class HmmTagger(LatticeTagger):
    method: ClassVar[str] = "hmm"

    tagset: Tagset
    orthography: Orthography
    emissions: Emissions
    chain: Chain

    def lattice(self, corpus: Corpus, allowed: Labels | None) -> Lattice:
        forms = Forms.of(fold_sentences(corpus, self.orthography), self.orthography)
        form_keys, emissions = FormKeys.of(forms), self.emissions
        probabilities, unknown = (
            emissions.probabilities(form_keys),
            emissions.words.lacks(form_keys.words[:, 0]),
        )
        return word_lattice(
            corpus.offsets, forms.of_token, probabilities, emissions.prior, allowed, unknown
        )

    def knows(self, words: Sequence[str]) -> Bools:
        return ~self.emissions.words.lacks(~Spellings.of(words, self.orthography).lower)

    def to_parts(self) -> Parts:
        arrays = {"states": self.chain.states, "moves": self.chain.transitions}
        return Parts(arrays | self.emissions.arrays(), {})

    @classmethod
    def from_parts(cls, parts: Parts, tagset: Tagset, orthography: Orthography) -> Self:
        size = len(tagset) + 1
        transitions = parts.scores("moves", None, size)
        states = parts.ids("states", np.int32, range(len(transitions)), size, size)
        last_tag = np.zeros(len(transitions), np.int64)
        last_tag[states] = np.arange(size)
        if (last_tag[states] != np.arange(size)).any():
            raise ValueError("a state ends in two tags")
        emissions = Emissions.from_parts(parts, len(tagset))
        return cls(tagset, orthography, emissions, Chain(states, transitions, BEAM))


def train_hmm(corpus: Corpus, labels: Labels, training: Training) -> HmmTagger:
    """A label with several tags weights them, and the context decides among them."""
    size, orthography, threads = len(labels.tagset), training.orthography, training.threads
    order, rounds = training.order or 2, ROUNDS if training.epochs is None else training.epochs
    labels = _tidy(labels.over(training.listed(corpus, labels.tagset)))
    forms = Forms.of(fold_sentences(corpus, orthography), orthography)
    form_keys = FormKeys.of(forms)
    sure = np.count_nonzero(labels.table, axis=1) == 1
    sure_tags = np.append(np.where(sure, labels.table.argmax(axis=1), -1), -1)[labels.rows]
    emissions = Emissions.estimate(form_keys, *sightings(forms.of_token, labels), size)
    chain = estimate_chain(Ngrams.of(sure_tags, corpus.offsets, size), emissions.prior, order)
    if (sure_tags < 0).any():
        labelled = labels.rows >= 0
        # All together, the tokens with no label count for less than those with one.
        weights = np.where(labelled, 1, labelled.mean())
        every_form = np.ones(len(forms.words), bool)
        for done in range(rounds):
            training.progress("Training the tagger", done / rounds)
            probabilities = emissions.probabilities(form_keys)
            lattice = word_lattice(
                corpus.offsets, forms.of_token, probabilities, emissions.prior, labels, every_form
            )
            seen, ngrams = _expected_counts(lattice, chain, forms.of_token, weights, threads)
            emissions = Emissions.estimate(form_keys, *seen, size)
            chain = estimate_chain(ngrams, emissions.prior, order)
    return HmmTagger(labels.tagset, orthography, emissions, chain)


def _tidy(labels: Labels) -> Labels:
    """The same labels, with each row summing to one, and no token on an empty row."""
    says = np.append(labels.table.sum(axis=1) > 0, False)[labels.rows]
    return Labels(labels.tagset, normalise_rows(labels.table), np.where(says, labels.rows, -1))


def _expected_counts(
    lattice: Lattice, chain: Chain, forms: Ints, weights: Floats, threads: int | None
) -> tuple[tuple[Ints, Ints, Floats], Ngrams]:
    """The expectation step: how often each form had each tag, and each tag n-gram occurred."""

    def expect(shard: tuple[slice, Ints]) -> tuple[Floats | Ints, Floats]:
        tokens, offsets = shard
        part = lattice._replace(offsets=offsets, rows=lattice.rows[tokens])
        posteriors = forward_backward(part, chain)
        counts = posteriors.probabilities * weights[tokens][posteriors.tokens]
        return np.bincount(posteriors.candidates, counts, len(lattice.tags)), posteriors.transitions

    counts, transitions = np.zeros(len(lattice.tags)), np.zeros(chain.transitions.shape)
    shards = in_shards(lattice.offsets, _SHARD)
    for shard_counts, shard_transitions in ordered_map(expect, shards, threads):
        counts += shard_counts
        transitions += shard_transitions
    form_of_row = np.zeros(len(lattice.starts) - 1, np.int64)
    form_of_row[lattice.rows] = forms
    seen = counts > 1e-3 * weights.min()
    owners = np.repeat(form_of_row, np.diff(lattice.starts))
    return (owners[seen], lattice.tags[seen], counts[seen]), Ngrams(chain.states, transitions)
