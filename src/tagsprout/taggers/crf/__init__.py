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
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.casing import fold_sentences
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.labels import Labels, Ranking, Tagging
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.sequence.dense import DenseChain, PackedChain, decode_paths
from tagsprout.sequence.lattice import Chain, Lattice, in_shards
from tagsprout.sequence.ranking import rank
from tagsprout.sequence.simd import LANES, load, padded, prefetch, store, zero_rows
from tagsprout.taggers.allowed import preferences
from tagsprout.taggers.crf.features import (
    PLACES,
    WINDOW,
    KnownWords,
    Pairs,
    list_pairs,
    packed_pairs,
    reaches_of,
)
from tagsprout.taggers.crf.memo import EDGE, FormMemo
from tagsprout.taggers.hashing import Keys, KeyTable, find_all
from tagsprout.taggers.hmm.emissions import Emissions
from tagsprout.taggers.spellings import Spellings
from tagsprout.taggers.tagger import BaseTagger, Parts

_RULED_OUT = -1e9
_PIECE = 16_384  # Tokens scored at a time: few enough to stay in the cache.
_RANKING_BEAM = 25.0
_STRETCH, _AHEAD = 512, 20  # Tokens.
# The pairs' templates and attributes, the forms' sums, the pairs' slots, the weights and the masks.
_Model: TypeAlias = tuple[Ints, Keys, Floats, Keys, Floats, Floats]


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
        if size:
            _tag(corpus.offsets, *self._prepare(corpus, allowed), self._chain.packed, tags, sure)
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
        forms, mask_rows, model = self._prepare(corpus, allowed)
        for tokens, offsets in in_shards(corpus.offsets, _PIECE):
            yield tokens, offsets, _score(offsets, forms[tokens], mask_rows[tokens], model)

    def _prepare(self, corpus: Corpus, allowed: Labels | None) -> tuple[Ints, Ints, _Model]:
        """Each token's form and its row of masks, and the tables that score them."""
        memo = self._memo
        forms, sums, word_rows, pairs = memo.look_up(fold_sentences(corpus, self.orthography))
        masks, rows = _masks(allowed, forms, word_rows, len(self.transitions))
        return forms, rows, (memo.templates, pairs, sums, self._pairs.slots, self.weights, masks)

    @cached_property
    def _memo(self) -> FormMemo:
        slots = KeyTable.of(self.attribute_keys, self.attribute_rows).slots
        templates, paired = packed_pairs(len(self.pair_keys) > 0)
        model = self.known.packed, slots, reaches_of(self.known), self.weights, paired
        weight = np.float32(self.emission_weight)
        emissions = (self.emissions.packed, weight) if self.emissions else None
        return FormMemo(model, emissions, templates, self.orthography)

    @cached_property
    def _pairs(self) -> KeyTable:
        return KeyTable.of(self.pair_keys, np.arange(-len(self.pair_keys), 0) + len(self.weights))

    @cached_property
    def _chain(self) -> DenseChain:
        return DenseChain(self.transitions)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle leaves the rows unaligned, so that each would take two reads of memory."""
        weights = zero_rows(*state["weights"].shape)
        weights[:] = state["weights"]
        vars(self).update(state, weights=weights)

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
    return _list_masks(preferences(allowed.table), allowed.rows, forms, word_rows, padded(tags))


@kernel
def _list_masks(
    weights: Floats, rows: Ints, forms: Ints, word_rows: Ints, width: int
) -> tuple[Floats, Ints]:
    masks = np.empty((1 + len(weights), width), np.float32)
    mask_rows = np.empty(len(rows), np.int32)
    for row in range(len(masks)):
        for tag in range(width):
            weight = 0 if tag >= weights.shape[1] else weights[row - 1, tag] if row else 1
            masks[row, tag] = np.log(weight) if weight > 0 else _RULED_OUT
    for token in range(len(rows)):
        weighed = rows[token] >= 0 and word_rows[forms[token]] == 0
        mask_rows[token] = 1 + rows[token] + len(weights) // 2 * weighed
    return masks, mask_rows


@cache
def _open_mask(tags: int) -> Floats:
    mask = np.full((1, padded(tags)), _RULED_OUT, np.float32)
    mask[:, :tags] = 0
    return mask


@kernel
def _tag(
    offsets: Ints,
    forms: Ints,
    mask_rows: Ints,
    model: _Model,
    chain: PackedChain,
    tags: Ints,
    confidence: Floats,
) -> None:
    """Scores and decodes a piece at a time, all in one call."""
    first = 0
    for last in range(1, len(offsets)):
        start, end = offsets[first], offsets[last]
        if end - start >= _PIECE or last == len(offsets) - 1:
            own = np.empty(last - first + 1, np.int64)
            for sentence in range(len(own)):
                own[sentence] = offsets[first + sentence] - start
            scores = _score(own, forms[start:end], mask_rows[start:end], model)
            decode_paths(own, scores, chain, tags[start:end], confidence[start:end])
            first = last


@kernel
def _score(offsets: Ints, forms: Ints, mask_rows: Ints, model: _Model) -> Floats:
    """The sentences stand in one row, with edges between them, and are taken a stretch at a time.

    Most of the time goes on waiting for memory, so each row is asked for well before it is added.
    """
    pair_templates, pair_attributes, sums, pair_slots, weights, masks = model
    pairs, templates = Pairs(pair_templates, pair_attributes), len(pair_templates)
    places = len(forms) + WINDOW * (len(offsets) - 2)
    window = np.zeros(places + 2 * WINDOW + _AHEAD, np.int32)  # The edge is form 0.
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence], offsets[sentence + 1]):
            window[token + WINDOW * (sentence + 1)] = forms[token]
    pair_keys = np.empty(min(places, _STRETCH) * templates, np.uint64)
    pair_rows = np.zeros(len(pair_keys) + _AHEAD, np.int32)
    scores, token = np.empty((len(forms), weights.shape[1]), np.float32), 0
    for start in range(0, places, _STRETCH):
        length, near = min(_STRETCH, places - start), window[start:]
        list_pairs(pairs, near, length, pair_keys)
        find_all(pair_slots, pair_keys[: templates * length], pair_rows)
        # Unsigned indices spare the compiler its test for negative ones.
        for at in range(-min(_AHEAD, length), length):
            ahead = at + min(_AHEAD, length)
            for place in range(PLACES):
                prefetch(sums, near[np.uint64(ahead)] * PLACES + place)
            for template in range(templates):
                prefetch(weights, pair_rows[np.uint64(template * length + ahead)])
            if at < 0:
                continue
            for lane in range(0, scores.shape[1], LANES):
                score = load(masks, mask_rows[np.uint64(token)], lane)
                for place in range(PLACES):
                    row = np.uint32(near[np.uint64(at + place)] * PLACES + place)
                    score = score + load(sums, row, lane)
                for template in range(templates):
                    row = np.uint32(pair_rows[np.uint64(template * length + at)])
                    score = score + load(weights, row, lane)
                store(scores, token, lane, score)
            token += near[np.uint64(at + WINDOW)] != EDGE  # An edge's scores are overwritten.
    return scores
