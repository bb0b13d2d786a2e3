"""From a training text to the features that get weights, and to the rows that each form uses."""

from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.sequence.simd import zero_rows
from tagsprout.taggers.crf import features
from tagsprout.taggers.crf.features import PLACES, WINDOW, Pairs, list_pairs
from tagsprout.taggers.hashing import NO_KEY, Keys, KeyTable

_LEAST_PAIR_USES = 2


class FeatureIndex(NamedTuple):
    """The commonest features come first, where the cache keeps them. Pairs follow attributes."""

    attribute_keys: Keys
    attribute_rows: Ints
    pair_keys: Keys
    rows: int

    @property
    def pair_slots(self) -> Keys:
        return KeyTable.of(self.pair_keys, np.arange(-len(self.pair_keys), 0) + self.rows).slots

    def without_slight(self, weights: Floats, least: float) -> tuple["FeatureIndex", Floats]:
        """Only the features with a weight of some size, and their rows. Most have none."""
        first_pair = self.rows - len(self.pair_keys)
        starts = np.append(self.attribute_rows, np.arange(first_pair - PLACES, self.rows))
        sizes = np.maximum(weights.max(axis=1), -weights.min(axis=1))
        kept = np.maximum.reduceat(sizes, starts) >= least
        attributes = len(self.attribute_keys)
        kept[attributes : attributes + PLACES] = True  # The rows of zeros after the attributes'.
        rows = np.append(np.ones(PLACES, bool), np.repeat(kept, np.diff(starts, append=self.rows)))
        attribute_rows = (np.cumsum(rows) - 1)[self.attribute_rows[kept[:attributes]]].astype(
            np.int32
        )
        pair_keys = self.pair_keys[kept[attributes + PLACES :]]
        index = FeatureIndex(
            self.attribute_keys[kept[:attributes]], attribute_rows, pair_keys, int(rows.sum())
        )
        return index, np.compress(rows, weights, 0, zero_rows(index.rows, weights.shape[1]))


class TrainingText(NamedTuple):
    """A training text. `labelled_tokens` are those of the sentences with any label."""

    offsets: Ints
    forms: Ints
    labelled_tokens: Bools
    attributes: Keys

    def indexed(self, reaches: Ints, most_rows: int, most_pairs: int) -> FeatureIndex:
        pair_keys = self._common_pairs(min(most_pairs, most_rows // 4))
        keys, spans = self._common_attributes(reaches)
        ends = PLACES + np.cumsum(spans)
        kept = np.searchsorted(ends, most_rows - len(pair_keys))
        rows = int(ends[kept - 1]) + PLACES + len(pair_keys)
        return FeatureIndex(keys[:kept], (ends - spans)[:kept].astype(np.int32), pair_keys, rows)

    def with_hidden_forms(self, index: FeatureIndex) -> tuple[Ints, Pairs]:
        """The attributes of each form, and then as if the labelled sentences had lacked it."""
        hidden = self.attributes.copy()
        hidden[:, [features.WORD, features.WORD_AND_SHAPE]] = NO_KEY
        # A word that the raw text has too would still be in its classes.
        only_labelled = self._word_uses(~self.labelled_tokens) == 0
        unknown = features.unknown_attributes(hidden.shape[1])
        hidden[only_labelled, features.CLASS :] = unknown[features.CLASS :]

        table = KeyTable.of(index.attribute_keys, index.attribute_rows)
        rows = np.vstack([table.find(self.attributes), table.find(hidden)])
        # An affix that no other word has would be unknown too.
        used = np.flatnonzero(np.bincount(self.forms[self.labelled_tokens]))
        _, one_form = np.unique(self.attributes[used, features.WORD], return_index=True)
        affixes = rows[len(hidden) :, features.LAST : features.CLASS]
        words_with = np.bincount(affixes[used[one_form]].ravel(), minlength=affixes.max() + 1)
        affixes[words_with[affixes] < 2] = 0

        shown, unshown = (
            Pairs.of(both, len(index.pair_keys) > 0) for both in (self.attributes, hidden)
        )
        return rows, Pairs(shown.templates, np.vstack([shown.attributes, unshown.attributes]))

    def word_dropout(self, strength: float) -> Floats:
        """The chance that each form is hidden. The rarer a word, the more like an unknown one."""
        uses = np.maximum(self._word_uses(self.labelled_tokens), 1)
        chances = (strength / (strength + uses)).astype(np.float32)
        chances[-1] = 0
        return chances

    def _word_uses(self, tokens: Bools) -> Ints:
        _, word = np.unique(self.attributes[:, features.WORD], return_inverse=True)
        return np.bincount(word[self.forms[tokens]], minlength=len(word))[word]

    def _common_attributes(self, reaches: Ints) -> tuple[Keys, Ints]:
        """The attributes in order of their uses for each row that they need, and those rows."""
        uses = np.bincount(self.forms[self.labelled_tokens], minlength=len(self.attributes))
        uses[-1] = len(self.labelled_tokens)
        used = np.flatnonzero(uses)
        unknown = features.unknown_attributes(len(reaches))
        keys, spans, worth = [], [], []
        for attribute, reach in enumerate(reaches):
            met = np.append(self.attributes[used, attribute], unknown[attribute])
            distinct, which = np.unique(met, return_inverse=True)
            counts = np.bincount(which, np.append(uses[used], uses[-1]))[distinct != NO_KEY]
            keys.append(distinct[distinct != NO_KEY])
            spans.append(np.full(len(counts), 2 * reach + 1))
            worth.append(counts / spans[-1])
        order = np.argsort(-np.concatenate(worth), kind="stable")
        return np.concatenate(keys)[order], np.concatenate(spans)[order]

    def _common_pairs(self, most: int) -> Keys:
        if not most:
            return np.zeros(0, np.uint64)
        pairs = Pairs.of(self.attributes, wanted=True)
        sentences = np.repeat(np.arange(1, len(self.offsets)), np.diff(self.offsets))
        places = np.arange(len(self.forms)) + WINDOW * sentences
        window = np.full(
            len(places) + WINDOW * len(self.offsets), len(self.attributes) - 1, np.int32
        )
        window[places] = self.forms
        places = places[self.labelled_tokens] - WINDOW
        found = np.empty(len(window) - 2 * WINDOW, np.uint64)
        keys, counts = [], []
        for template in pairs.templates:
            list_pairs(Pairs(template[None], pairs.attributes), window, len(found), found)
            distinct, uses = np.unique(found[places], return_counts=True)
            keys.append(distinct[uses >= _LEAST_PAIR_USES])
            counts.append(uses[uses >= _LEAST_PAIR_USES])
        return np.concatenate(keys)[np.argsort(-np.concatenate(counts), kind="stable")[:most]]
