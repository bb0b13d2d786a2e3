"""Brill's transformation-based tagger: stage 0, then the unsupervised rules, then the supervised.

It is trained from tagged text, from a lexicon and raw text, or from both.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import ClassVar, Self

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints, normalise_rows
from tagsprout.core.casing import fold_sentences
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Labels, Tagging
from tagsprout.core.lexicon import Lexicon
from tagsprout.core.progress import Progress, silent
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UNTAGGED, Tagset
from tagsprout.taggers.brill.applying import RuleIndex
from tagsprout.taggers.brill.learning import SupervisedLearner
from tagsprout.taggers.brill.rules import TEMPLATES, Grade, Template, Transformation
from tagsprout.taggers.brill.start import Start, WordTags
from tagsprout.taggers.brill.unsupervised import UNDECIDED, UnsupervisedLearner
from tagsprout.taggers.brill.wording import describe, parse_rules
from tagsprout.taggers.guessers import Examples, ShareGuesser
from tagsprout.taggers.tagger import BaseTagger, Parts, Training

# Rules give no probabilities. A tag's confidence is the accuracy, in training, of the tags that
# had about as large a share of their word's uses. These are the bounds between the bands.
BANDS = np.array([0.1, 0.25, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99], np.float32)
UNMEASURED = ((1 + np.append(0, BANDS)) / 2).astype(np.float32)  # Halfway from the share to one.
PRIOR_TOKENS = 2
FLOOR = np.float32(1e-4)  # No tag is impossible unless a person has ruled it out.
FOLDS = 5
MIN_GAIN = 3
FEW_TAGS = 200  # So few tagged tokens can spare no fold, and any gain counts.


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

    def knows(self, words: Sequence[str]) -> Bools:
        known = set(map(self.words.orthography.lower, self.words.known))
        return np.array([word in known for word in words], bool)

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
    accuracy = (right + PRIOR_TOKENS * UNMEASURED) / (total + PRIOR_TOKENS)
    return np.minimum(accuracy, 0.9999).astype(np.float32)


def fit(corpus: Corpus, labels: Labels, training: Training) -> BrillTagger:
    """Rules learn from hard tags alone, so this reads the corpus's own and not the labels."""
    return train_brill(
        corpus,
        orthography=training.orthography,
        lexicon=training.lexicon,
        rules=training.rules,
        max_rules=training.max_rules,
        seed=training.seed,
        progress=training.progress,
    )


def train_brill(
    corpus: Corpus,
    *,
    orthography: Orthography,
    lexicon: Lexicon | None = None,
    rules: Sequence[Transformation] | None = None,
    templates: Sequence[Template] = TEMPLATES,
    max_rules: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> BrillTagger:
    """Any of the corpus's tokens may be untagged, and its tagset must have the lexicon's tags.

    Where the lexicon covers more of the text than the tagged words do, the first rules are
    Brill's unsupervised ones, and any tags then correct those. Given `rules`, it learns none.
    """
    corpus, lexicon = fold_sentences(corpus, orthography), lexicon or Lexicon()
    tagset, gold = corpus.tagset, corpus.tags
    listed = Examples.from_lexicon(lexicon, tagset, orthography)
    allowed = Labels(tagset, listed.counts, lexicon.rows(corpus, orthography))
    tagged = int((gold >= 0).sum())
    covered_by_tags = corpus.counts[np.unique(corpus.word_ids[gold >= 0])].sum()
    supervised = tagged > 0 and covered_by_tags >= (allowed.rows >= 0).sum()

    progress("Finding each word's tags", 0)
    if supervised:
        words = _counted(corpus, listed, seed)
    else:
        words = WordTags.listed(_together(listed, Examples.from_corpus(corpus, orthography)), seed)
    start = words.start(corpus)
    if supervised and tagged >= FEW_TAGS:
        start = _held_out(start, corpus, listed, seed)
    start = start.within(allowed)

    tags = start.tags
    if rules is not None:
        given = BrillTagger(tagset, words, tuple(rules), measure_bands(start, tags, gold))
        return replace(given, band_accuracy=measure_bands(start, given.apply_rules(start), gold))
    learned: list[Transformation] = []
    if not supervised:
        unsupervised = UnsupervisedLearner(start, tagset)
        learned += _watch(unsupervised.rules(), max_rules, "Learning from the lexicon", progress)
        tags = np.where(unsupervised.tags == UNDECIDED, tags, unsupervised.tags)
    if tagged:
        learner = SupervisedLearner(start, tags, gold, tagset, templates)
        found = learner.rules(MIN_GAIN if tagged >= FEW_TAGS else 1)
        room = None if max_rules is None else max_rules - len(learned)
        learned += _watch(found, room, "Learning from the tags", progress)
        tags = learner.tags
    return BrillTagger(tagset, words, tuple(learned), measure_bands(start, tags, gold))


def _counted(corpus: Corpus, listed: Examples, seed: int) -> WordTags:
    seen = Examples.from_corpus(corpus, listed.orthography)
    return WordTags.counted(_together(seen, listed), seed)


def _together(first: Examples, second: Examples) -> Examples:
    """All of `first`, and the words that only `second` has."""
    words = set(first.words)
    added = second.select(np.flatnonzero([word not in words for word in second.words]))
    counts = np.vstack([first.counts, added.counts])
    return replace(first, words=[*first.words, *added.words], counts=counts)


def _held_out(whole: Start, corpus: Corpus, listed: Examples, seed: int) -> Start:
    """Stage 0 for each part of the corpus from the other parts, as it will be for new text.

    Otherwise no word would be unknown, and the rules would never see the commonest errors.
    """
    tagged_so_far = np.cumsum(corpus.tags >= 0)
    fold_of = tagged_so_far * FOLDS // (tagged_so_far[-1] + 1)
    rows = np.empty(len(corpus), np.int32)
    word_of = np.zeros(0, np.int64)
    probabilities = []
    for fold in range(FOLDS):
        inside = fold_of == fold
        others = corpus.with_tags(corpus.tagset, np.where(inside, UNTAGGED, corpus.tags))
        used, row_of = np.unique(corpus.word_ids[inside], return_inverse=True)
        rows[inside] = len(word_of) + row_of
        word_of = np.append(word_of, used)
        probabilities.append(
            _counted(others, listed, seed).probabilities_of(whole.cues.select(used))
        )
    closed = whole.closed[word_of]
    return replace(
        whole, rows=rows, word_of=word_of, probabilities=np.vstack(probabilities), closed=closed
    )


def _watch(
    rules: Iterator[Transformation], most: int | None, step: str, show: Progress
) -> Iterator[Transformation]:
    """At most that many rules. Their number is not known ahead, so progress only nears the end."""
    for count, rule in enumerate(islice(rules, most)):
        show(step, count / (count + 300))
        yield rule
