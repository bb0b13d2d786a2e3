"""The finished tagger: stage 0, then the unsupervised rules, then the supervised."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from tagsprout.core.arrays import Floats, Ints, normalise_rows
from tagsprout.core.casing import fold_sentences
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Labels, Tagging
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.taggers.brill.index import RuleIndex
from tagsprout.taggers.brill.rules import Grade, Transformation
from tagsprout.taggers.brill.start import Start, WordTags
from tagsprout.taggers.brill.wording import describe, parse_rules
from tagsprout.taggers.guessers import ShareGuesser
from tagsprout.taggers.tagger import BaseTagger, Parts

# Rules give no probabilities. A tag's confidence is the accuracy, in training, of the tags that
# had about as large a share of their word's uses. These are the bounds between the bands.
BANDS = np.array([0.1, 0.25, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99], np.float32)
PRIOR_TOKENS = 2
FLOOR = np.float32(1e-4)  # No tag is impossible unless a person has ruled it out.


@dataclass(frozen=True, eq=False)
class BrillTagger(BaseTagger):
    method: ClassVar[str] = "brill"
    tagset: Tagset
    words: WordTags
    rules: tuple[Transformation, ...]
    band_accuracy: Floats  # float32

    def tag(
        self, corpus: Corpus, allowed: Labels | None = None, *, confidence: bool = False
    ) -> Tagging:
        start = self.words.start(fold_sentences(corpus, self.words.orthography)).within(allowed)
        tags = self.apply_rules(start)
        if not confidence:
            return Tagging(self.tagset, tags.astype(np.int16))
        table, rows = self._distributions(start, tags)
        return Tagging(self.tagset, tags.astype(np.int16), table[rows, tags])

    def probabilities(self, corpus: Corpus, allowed: Labels | None = None) -> Floats:
        start = self.words.start(fold_sentences(corpus, self.words.orthography)).within(allowed)
        table, rows = self._distributions(start, self.apply_rules(start))
        return table[rows]

    def apply_rules(self, start: Start) -> Ints:
        """A token that no rule narrows takes its word's likeliest tag."""
        unsupervised, supervised = self._indexes
        tags = start.tags
        if unsupervised.narrowed:
            sets, set_of = start.tag_sets()
            states = [
                unsupervised.narrowed.get(tags, unsupervised.undecided)
                if len(tags) > 1
                else tags[0]
                for tags in sets
            ]
            narrowed = unsupervised.apply(start, np.array(states, np.int32)[set_of])
            tags = np.where(narrowed < len(self.tagset), narrowed, tags)
        return supervised.apply(start, tags)

    @cached_property
    def _indexes(self) -> tuple[RuleIndex, RuleIndex]:
        unsupervised = [rule for rule in self.rules if rule.narrows]
        supervised = [rule for rule in self.rules if not rule.narrows]
        language = self.tagset, self.words.orthography
        return RuleIndex(unsupervised, *language), RuleIndex(supervised, *language)

    def _distributions(self, start: Start, tags: Ints) -> tuple[Floats, Ints]:
        """A distribution for each pair of a word and its chosen tag, and each token's pair."""
        count = len(self.tagset)
        pairs, pair_of = np.unique(start.rows.astype(np.int64) * count + tags, return_inverse=True)
        rows, tags = np.divmod(pairs, count)
        chosen = np.arange(len(pairs)), tags
        table: Floats = start.probabilities[rows] + FLOOR * (start.grades[rows] > Grade.FORBIDDEN)
        table[chosen] = 0
        table = normalise_rows(table)
        accuracy = self.band_accuracy[np.digitize(start.probabilities[rows, tags], BANDS)]
        # As odds against all other tags together. The chosen tag must stay the likeliest.
        table[chosen] = np.maximum(accuracy / (1 - accuracy), 1.01 * table.max(axis=1))
        return normalise_rows(table), pair_of

    def to_parts(self) -> Parts:
        cells = np.flatnonzero(self.words.probabilities).astype(np.int64)
        arrays = {
            "cells": cells,
            "shares": self.words.probabilities.ravel()[cells],
            "cue_keys": self.words.guesser.keys.view(np.int64),
            "cue_weights": self.words.guesser.weights,
            "band_accuracy": self.band_accuracy,
        }
        rules = [describe(rule) for rule in self.rules]
        return Parts(arrays, {"words": list(self.words.known), "rules": rules})

    @classmethod
    def from_parts(cls, parts: Parts, tagset: Tagset, orthography: Orthography) -> Self:
        known = parts.strings("words")
        probabilities = np.zeros((len(known), len(tagset)), np.float32)
        cells = parts.ids("cells", np.int64, range(probabilities.size), None)
        probabilities.flat[cells] = parts.array("shares", np.float32, len(cells))
        band_accuracy = parts.array("band_accuracy", np.float32, len(BANDS) + 1)
        if (
            not known
            or not probabilities.max(axis=1).all()
            or probabilities.min() < 0
            or band_accuracy.max() >= 1
        ):
            raise ValueError("bad shares")
        keys = parts.array("cue_keys", np.int64, None).view(np.uint64)
        weights = parts.array("cue_weights", np.float32, len(keys) + 1, len(tagset))
        guesser = ShareGuesser(tagset, orthography, keys, weights)
        try:
            rules = parse_rules(parts.strings("rules"), tagset)
        except TagsproutError as error:
            raise ValueError("bad rules") from error
        return cls(tagset, WordTags(known, probabilities, guesser), rules, band_accuracy)


def measure_bands(start: Start, tags: Ints, gold: Ints) -> Floats:
    """The accuracy in each band. With no gold tags, it is halfway from the band's share to one."""
    scored = gold >= 0
    bands = np.digitize(start.probabilities[start.rows[scored], tags[scored]], BANDS)
    right = np.bincount(bands, tags[scored] == gold[scored], len(BANDS) + 1)
    total = np.bincount(bands, minlength=len(BANDS) + 1)
    prior = (1 + np.append(0, BANDS)) / 2
    accuracy = (right + PRIOR_TOKENS * prior) / (total + PRIOR_TOKENS)
    return np.minimum(accuracy, 0.9999).astype(np.float32)
