"""The default tagger: a linear-chain conditional random field (Lafferty et al. 2001).

A tag's score at a token is the sum of the weights of the token's features. The weights of a word's
traits are summed once for each form, so a token costs five additions and its pairs' look-ups.
`crf_training` finds the weights.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.kernels import kernel
from tagsprout.core.labels import Labels
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.sequence.lanes import (
    LANES,
    at_least,
    first_lane,
    largest,
    load,
    maximum,
    padded,
    spread,
    store,
    zero_rows,
)
from tagsprout.sequence.lattice import Chain, Lattice
from tagsprout.taggers.decoding import LatticeTagger
from tagsprout.taggers.features import PLACES, WINDOW, Forms, KnownWords, Pairs, pair_key
from tagsprout.taggers.hashing import Keys, KeyTable, find
from tagsprout.taggers.tagger import Parts, permitted

RULED_OUT = -1e9


@dataclass(frozen=True, eq=False)
class CrfTagger(LatticeTagger):
    method: ClassVar[str] = "crf"

    tagset: Tagset
    orthography: Orthography
    known: KnownWords
    trait_keys: Keys
    trait_rows: Ints  # int32: each trait's first row of weights
    pair_keys: Keys  # Their rows are the last of the weights.
    weights: Floats  # float32, rows x padded tags
    transitions: Floats  # float32, tags x tags

    @cached_property
    def chain(self) -> Chain:
        """The edges score nothing here, since they are features of the tokens beside them."""
        moves = np.pad(self.transitions, (0, 1))
        # No next tag can make up more than this, so the beam loses nothing.
        return Chain.first_order(moves, float(np.ptp(self.transitions, axis=0).max()) + 1e-3)

    def lattice(self, corpus: Corpus, allowed: Labels | None, slack: float) -> Lattice:
        forms = Forms.of(corpus, self.known, self.orthography)
        sums = zero_rows(len(forms.traits) * PLACES, self.weights.shape[1])
        _sum_traits(self._traits.find(forms.traits), self.known.reaches, self.weights, sums)
        pairs = Pairs.of(forms.traits, len(self.pair_keys) > 0)

        masks, mask_rows = masks_of(allowed, len(corpus), len(self.tagset))
        window = np.empty(int(corpus.lengths.max()) + 2 * WINDOW, np.int32)
        text = corpus.offsets, forms.of_token, window
        model = sums, self._pairs.slots, self.weights, self._leads + np.float32(slack)
        scores = zero_rows(1, len(self.tagset))
        room = len(corpus) * min(len(self.tagset), 20) + len(self.tagset)
        while True:
            lattice = Lattice(
                corpus.offsets,
                np.arange(len(corpus), dtype=np.int32),
                np.zeros(len(corpus) + 1, np.int64),
                np.empty(room, np.int16),
                np.empty(room, np.float32),
            )
            if _score(text, pairs, model, masks, mask_rows, scores, lattice):
                used = lattice.starts[-1]
                return lattice._replace(tags=lattice.tags[:used], scores=lattice.scores[:used])
            room *= 4

    @cached_property
    def _traits(self) -> KeyTable:
        return KeyTable.of(self.trait_keys, self.trait_rows)

    @cached_property
    def _pairs(self) -> KeyTable:
        return KeyTable.of(self.pair_keys, np.arange(-len(self.pair_keys), 0) + len(self.weights))

    @cached_property
    def _leads(self) -> Floats:
        """At most how much a path's moves gain if one of its tags changes from `a` to `b`."""
        moves = np.pad(self.transitions, (0, 1))
        leads = zero_rows(len(self.tagset), len(self.tagset))
        for tag in range(len(self.tagset)):
            gains = (moves - moves[tag]).max(axis=1) + (moves - moves[:, [tag]]).max(axis=0)
            leads[tag, : len(self.tagset)] = gains[:-1] + 1e-3
        return leads

    def to_parts(self) -> Parts:
        arrays = {
            "trait_keys": self.trait_keys,
            "trait_rows": self.trait_rows,
            "pair_keys": self.pair_keys,
            "weights": self.weights[:, : len(self.tagset)].astype(np.float16),
            "transitions": self.transitions,
        }
        return Parts(arrays | self.known.arrays(), {})

    @classmethod
    def from_parts(cls, parts: Parts, tagset: Tagset, orthography: Orthography) -> Self:
        stored = parts.array("weights", np.float16, None, len(tagset))
        weights = zero_rows(len(stored), len(tagset))
        weights[:, : len(tagset)] = stored
        trait_keys = parts.array("trait_keys", np.uint64, None)
        pair_keys = parts.array("pair_keys", np.uint64, None)
        if len(weights) < PLACES + len(pair_keys):
            raise ValueError("too few weights")
        firsts = range(len(weights) - PLACES + 1)
        trait_rows = parts.ids("trait_rows", np.int32, firsts, len(trait_keys))
        transitions = parts.scores("transitions", len(tagset), len(tagset))
        known = KnownWords.from_parts(parts)
        return cls(
            tagset, orthography, known, trait_keys, trait_rows, pair_keys, weights, transitions
        )


def masks_of(allowed: Labels | None, tokens: int, tags: int) -> tuple[Floats, Ints]:
    """What to add to each token's scores, so as to rule out the padding and any banned tags."""
    allowed = allowed or Labels(Tagset(), np.zeros((0, tags)), np.full(tokens, -1, np.int32))
    masks = np.full((len(allowed.table) + 1, padded(tags)), RULED_OUT, np.float32)
    masks[0, :tags] = 0
    masks[1:, :tags][permitted(allowed)] = 0
    return masks, (allowed.rows + 1).astype(np.int32, copy=False)


@kernel
def _sum_traits(rows: Ints, reaches: Ints, weights: Floats, sums: Floats) -> None:
    for form in range(len(rows)):
        for trait in range(len(reaches)):
            reach = reaches[trait]
            for place in range(2 * reach + 1):
                target = form * PLACES + WINDOW - reach + place
                for lane in range(0, weights.shape[1], LANES):
                    added = load(weights, rows[form, trait] + place, lane)
                    store(sums, target, lane, load(sums, target, lane) + added)


@kernel
def _score(
    text: tuple[Ints, Ints, Ints],
    pairs: Pairs,
    model: tuple[Floats, Keys, Floats, Floats],
    masks: Floats,
    mask_rows: Ints,
    scores: Floats,
    lattice: Lattice,
) -> bool:
    offsets, forms, window = text
    templates, pair_traits = pairs
    sums, pair_slots, weights, leads = model
    starts, tags, kept = lattice.starts, lattice.tags, lattice.scores
    width, count = scores.shape[1], 0
    for sentence in range(len(offsets) - 1):
        start, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        for at in range(length + 2 * WINDOW):
            inside = WINDOW <= at < length + WINDOW
            window[at] = forms[start + at - WINDOW] if inside else len(pair_traits) - 1
        for at in range(length):
            for lane in range(0, width, LANES):
                score = load(masks, mask_rows[start + at], lane)
                for place in range(PLACES):
                    score = score + load(sums, window[at + place] * PLACES + place, lane)
                store(scores, 0, lane, score)
            for template in range(len(templates)):
                key = pair_key(templates, pair_traits, template, window, at + WINDOW)
                row = find(pair_slots, key)
                for lane in range(0, width, LANES):
                    store(scores, 0, lane, load(scores, 0, lane) + load(weights, row, lane))

            highest = load(scores, 0, 0)
            for lane in range(LANES, width, LANES):
                highest = maximum(highest, load(scores, 0, lane))
            top, best = spread(largest(highest)), 0
            for lane in range(0, width, LANES):
                found = at_least(load(scores, 0, lane), top)
                best = lane + first_lane(found) if found else best
            if count + len(leads) > len(tags):
                return False
            for lane in range(0, width, LANES):
                found = at_least(load(scores, 0, lane) + load(leads, best, lane), top)
                while found:
                    tags[count] = lane + first_lane(found)
                    kept[count] = scores[0, tags[count]]
                    count += 1
                    found &= found - 1
            starts[start + at + 1] = count
    return True
