"""The default tagger: a linear-chain conditional random field (Lafferty et al. 2001).

A tag's score at a token is the sum of the weights of the token's features. The weights of a word's
attributes are summed once for each form, and kept in `memo`, so a token costs five additions and
its pairs' look-ups. `crf_training` finds the weights.

Where people gave the labels, each word also scores what the HMM's emission model says of it. The
two are trained apart and make different errors, so their product beats both (Smith et al. 2005).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, ClassVar, Self

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.casing import fold_sentences
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.labels import Labels, Ranking, Tagging
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.sequence.dense import DenseChain
from tagsprout.sequence.lattice import Chain, Lattice, in_shards, room_for_sentence
from tagsprout.sequence.ranking import rank
from tagsprout.sequence.simd import LANES, load, padded, prefetch, store, zero_rows
from tagsprout.taggers.crf.features import (
    PLACES,
    WINDOW,
    WORD,
    KnownWords,
    Pairs,
    attributes_of,
    fill_window,
    list_pairs,
    reaches_of,
)
from tagsprout.taggers.crf.memo import EDGE, FormMemo, FormTables
from tagsprout.taggers.hashing import Keys, KeyTable, find_all
from tagsprout.taggers.hmm.emissions import Emissions, FormKeys
from tagsprout.taggers.spellings import Forms, Spellings
from tagsprout.taggers.tagger import BaseTagger, Parts, preferences

_ONE = np.float32(1)
_LEAST_SHARE = np.float32(1e-4)  # The emission model alone never rules a tag out.
_RULED_OUT = -1e9
_PIECE = 16_384  # Tokens scored at a time: few enough to stay in the cache.
_RANKING_BEAM = 25.0
_AHEAD = 2


@dataclass(frozen=True, eq=False)
class CrfTagger(BaseTagger):
    method: ClassVar[str] = "crf"

    tagset: Tagset
    orthography: Orthography
    known: KnownWords
    attribute_keys: Keys
    attribute_rows: Ints  # int32: each attribute's first row of weights
    pair_keys: Keys  # Their rows are the last of the weights.
    weights: Floats  # float32, rows x padded tags
    transitions: Floats  # float32, tags x tags
    emissions: Emissions | None
    emission_weight: float

    def tag(
        self, corpus: Corpus, allowed: Labels | None = None, *, confidence: bool = False
    ) -> Tagging:
        size = len(corpus.word_ids)
        tags, sure = np.empty(size, np.int16), np.empty(size * confidence, np.float32)
        for tokens, offsets, scores in self.scores(corpus, allowed):
            self._chain.decode(offsets, scores, tags[tokens], sure[tokens])
        return Tagging(self.tagset, tags, sure if confidence else None)

    def probabilities(self, corpus: Corpus, allowed: Labels | None = None) -> Floats:
        table = np.empty((len(corpus), len(self.tagset)), np.float32)
        for tokens, offsets, scores in self.scores(corpus, allowed):
            table[tokens] = self._chain.marginals(offsets, scores)
        return table

    def knows(self, words: Sequence[str]) -> Bools:
        return np.isin(Spellings.of(words, self.orthography).lower, self.known.keys)

    def top(self, corpus: Corpus, n: int, allowed: Labels | None = None) -> Ranking:
        table = np.empty((len(corpus), len(self.tagset)), np.float32)
        for tokens, _, scores in self.scores(corpus, allowed):
            table[tokens] = scores[:, : len(self.tagset)]
        table[table < table.max(axis=1, keepdims=True) - _RANKING_BEAM] = -np.inf
        # The edges score nothing here, since they are features of the tokens beside them.
        chain = Chain.first_order(np.pad(self.transitions, (0, 1)), _RANKING_BEAM)
        return rank(self.tagset, Lattice.of(corpus.offsets, np.arange(len(table)), table), chain, n)

    def scores(
        self, corpus: Corpus, allowed: Labels | None
    ) -> Iterator[tuple[slice, Ints, Floats]]:
        """Some sentences at a time: their tokens, their offsets, and each token's padded scores."""
        if not len(corpus.word_ids):
            return
        folded, tags = fold_sentences(corpus, self.orthography), len(self.transitions)
        tables, forms = self._memo.look_up(folded, self._describe)
        masks, mask_rows = _masks(allowed, forms, tables.word_rows, tags)
        longest = room_for_sentence(corpus.offsets)
        work = tables.pairs.working_space(longest)
        scores = zero_rows(min(_PIECE + longest, len(forms)), tags)
        model = tables.sums, self._pairs.slots, self.weights, masks
        for tokens, offsets in in_shards(corpus.offsets, _PIECE):
            text = offsets, forms[tokens], mask_rows[tokens]
            _score(text, *tables.pairs, model, work, scores)
            yield tokens, offsets, scores[: offsets[-1]]

    def _describe(self, forms: Forms, tables: FormTables, into: slice) -> None:
        attributes = attributes_of(forms, self.known)[: into.stop - into.start]
        sums = tables.sums[into.start * PLACES : into.stop * PLACES]
        if self.emissions is not None and len(forms.words):
            odds = self.emissions.probabilities(FormKeys.of(forms))
            np.minimum(np.maximum(odds, _LEAST_SHARE, out=odds), _ONE, out=odds)
            odds /= self.emissions.prior
            sums[WINDOW::PLACES, : odds.shape[1]] = self.emission_weight * np.log(odds)
        model = self._attributes.slots, self._reaches, self.weights
        _sum_attributes(attributes, *model, sums, tables.word_rows[into])
        tables.pairs.put(into, attributes)

    @cached_property
    def _memo(self) -> FormMemo:
        return FormMemo(len(self.tagset), len(self.pair_keys) > 0, self.orthography)

    @cached_property
    def _attributes(self) -> KeyTable:
        return KeyTable.of(self.attribute_keys, self.attribute_rows)

    @cached_property
    def _pairs(self) -> KeyTable:
        return KeyTable.of(self.pair_keys, np.arange(-len(self.pair_keys), 0) + len(self.weights))

    @cached_property
    def _chain(self) -> DenseChain:
        return DenseChain(self.transitions)

    @cached_property
    def _reaches(self) -> Ints:
        return reaches_of(self.known)

    def to_parts(self) -> Parts:
        arrays = {
            "trait_keys": self.attribute_keys,
            "trait_rows": self.attribute_rows,
            "pair_keys": self.pair_keys,
            "weights": self.weights[:, : len(self.tagset)].astype(np.float16),
            "transitions": self.transitions,
            "channel_weight": np.array([self.emission_weight], np.float32),
            **self.known.arrays(),
            **(self.emissions.arrays() if self.emissions else {}),
        }
        return Parts(arrays, {})

    @classmethod
    def from_parts(cls, parts: Parts, tagset: Tagset, orthography: Orthography) -> Self:
        stored = parts.array("weights", np.float16, None, len(tagset))
        weights = zero_rows(len(stored), len(tagset))
        weights[:, : len(tagset)] = stored
        attribute_keys = parts.array("trait_keys", np.uint64, None)
        pair_keys = parts.array("pair_keys", np.uint64, None)
        if len(weights) < PLACES + len(pair_keys):
            raise ValueError("too few weights")
        emission_weight = float(parts.probabilities("channel_weight", 1)[0])
        firsts = range(len(weights) - PLACES + 1)
        return cls(
            tagset,
            orthography,
            KnownWords.from_parts(parts),
            attribute_keys,
            parts.ids("trait_rows", np.int32, firsts, len(attribute_keys)),
            pair_keys,
            weights,
            parts.scores("transitions", len(tagset), len(tagset)),
            Emissions.from_parts(parts, len(tagset)) if emission_weight else None,
            emission_weight,
        )


def _masks(allowed: Labels | None, forms: Ints, word_rows: Ints, tags: int) -> tuple[Floats, Ints]:
    """Rows that rule out the padding and any banned tags, and the row of each token."""
    if allowed is None:
        return _open_mask(tags), np.zeros(len(forms), np.int32)
    weights = preferences(allowed)
    masks = _open_mask(tags).repeat(1 + len(weights), axis=0)
    masks[1:] = _RULED_OUT
    np.log(weights, out=masks[1:, :tags], where=weights > 0)
    weighed = (word_rows[forms] == 0) & (allowed.rows >= 0)
    return masks, (1 + allowed.rows + len(allowed.table) * weighed).astype(np.int32)


@cache
def _open_mask(tags: int) -> Floats:
    mask = np.full((1, padded(tags)), _RULED_OUT, np.float32)
    mask[:, :tags] = 0
    return mask


@kernel
def _sum_attributes(
    attributes: Keys, slots: Keys, reaches: Ints, weights: Floats, sums: Floats, word_rows: Ints
) -> None:
    rows = np.empty(attributes.shape, np.int32)
    find_all(slots, attributes.reshape(attributes.size), rows.reshape(rows.size))
    for form in range(min(_AHEAD, len(rows))):
        for attribute in range(len(reaches)):
            prefetch(weights, rows[form, attribute])
    for form in range(len(rows)):
        word_rows[form] = rows[form, WORD]
        for attribute in range(len(reaches)):
            prefetch(weights, rows[min(form + _AHEAD, len(rows) - 1), attribute])
            reach = reaches[attribute]
            for place in range(2 * reach + 1):
                target = form * PLACES + WINDOW - reach + place
                for lane in range(0, weights.shape[1], LANES):
                    added = load(weights, rows[form, attribute] + place, lane)
                    store(sums, target, lane, load(sums, target, lane) + added)


@kernel
def _score(
    text: tuple[Ints, Ints, Ints],
    pair_templates: Ints,
    pair_attributes: Keys,
    model: tuple[Floats, Keys, Floats, Floats],
    work: tuple[Ints, Keys, Ints],
    scores: Floats,
) -> None:
    offsets, forms, mask_rows = text
    pairs, templates = Pairs(pair_templates, pair_attributes), len(pair_templates)
    window, pair_keys, pair_rows = work
    edge: Any = np.int64(EDGE)  # For a constant, the callee would be compiled once more.
    sums, pair_slots, weights, masks = model
    for sentence in range(len(offsets) - 1):
        start, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        fill_window(window, forms, start, start + length, edge)
        list_pairs(pairs, window, length, pair_keys)
        find_all(pair_slots, pair_keys[: templates * length], pair_rows)
        for pair in range(templates * length):
            prefetch(weights, pair_rows[pair])
        for at in range(length):
            for place in range(PLACES):
                prefetch(sums, window[at + place] * PLACES + place)
        for at in range(length):
            for lane in range(0, scores.shape[1], LANES):
                score = load(masks, mask_rows[start + at], lane)
                for place in range(PLACES):
                    score = score + load(sums, window[at + place] * PLACES + place, lane)
                for template in range(templates):
                    score = score + load(weights, pair_rows[template * length + at], lane)
                store(scores, start + at, lane, score)
