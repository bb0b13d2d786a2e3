"""Mends the sentence ends that the rules found, with a classifier (Reynar and Ratnaparkhi 1997).

It is asked only at the kinds of place where training showed the rules to be wrong. How sure it
must be to overrule them is found by cross-validation.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.taggers.choosing.maxent import NO_OR_YES, Maxent, Questions, joint_keys
from tagsprout.taggers.choosing.windows import SEEN_SMALL, USUAL_TAG, Window, WordTypes
from tagsprout.taggers.crf.features import FIRST, LAST, LENGTH, SHAPE, WORD
from tagsprout.taggers.hashing import Keys, KeyTable
from tagsprout.taggers.spellings import Kind
from tagsprout.taggers.tagger import Parts

_WRONG_SHARE = 0.002  # Of the rules, at a kind of place that is asked about.
_FOLDS = 5
_THRESHOLDS = (0, -0.5, 0.5, -1, 1, -1.5, 1.5, -2.5, 2.5)  # In log odds.
_CAUTION = 0.005  # The F1 that a threshold must gain for each unit that it lies from 0.
_DISTANCES = (2, 3, 4, 6, 9, 14, 20, 30)  # In tokens, from another sentence end.
# Lines that are on average no longer than this many sentences are taken to be one sentence each,
# and further ends inside them need these log odds more.
_LINE_LENGTH, _FEWEST_LINES, _LINE_DOUBT = 1.4, 5, 4
_SEEN = WORD, SHAPE, USUAL_TAG


class RuledSentences(NamedTuple):
    """Each array has a value for each token."""

    types: WordTypes
    word_ids: Ints
    spaced: Bools  # Whether a space follows it.
    fixed: Bools  # Whether it ends a paragraph or an utterance, and so surely a sentence.
    ends: Bools

    def places(self) -> Keys:
        """The kind of place after each token but the last."""
        starts, letters, kinds = self.types.spellings[:3]

        def outline(at: Ints) -> Keys:
            return np.where(kinds[at] >= Kind.PUNCTUATION, letters[at], kinds[at]).astype(np.uint64)

        first, last = outline(starts[:-1]), outline(starts[1:] - 1)
        last |= (kinds[starts[:-1]] < Kind.PUNCTUATION).astype(np.uint64) << np.uint64(22)
        packed = (last << np.uint64(26))[self.word_ids[:-1]]
        packed += (first << np.uint64(2))[self.word_ids[1:]]
        packed += (self.spaced.view(np.uint8) * np.uint8(2) + self.ends)[:-1]
        return joint_keys(len(packed), 0, packed)

    def questions(self, tokens: Ints, places: Keys) -> Questions:
        offsets = np.append(0, np.flatnonzero(self.fixed[:-1]) + 1)
        near = Window.of(self.types, self.word_ids, np.append(offsets, len(self.ends)), tokens)
        words, shapes, tags = ({at: near(kind, at) for at in range(-2, 3)} for kind in _SEEN)
        ends = np.append(-1, np.flatnonzero(self.ends))
        since = np.digitize(tokens - ends[ends.searchsorted(tokens) - 1], _DISTANCES)
        until = np.digitize(ends[ends.searchsorted(tokens, side="right")] - tokens, _DISTANCES)
        place, ruled, small = places[tokens], self.ends[tokens], near(SEEN_SMALL, 1)
        features = [
            (ruled,),
            (place,),
            *((place, part) for part in (since, until, small, tags[1], words[1], words[-1])),
            *((each[at],) for each in (words, tags) for at in range(-2, 3)),
            *((each[at], each[at + 1]) for each in (words, tags) for at in (-1, 0, 1)),
            (words[1], shapes[1]),
            (tags[1], shapes[1], small),
            (tags[1], shapes[1], shapes[2]),
            (place, shapes[-1], near(LENGTH, -1)),
            (place, shapes[0], shapes[1]),
            (place, words[2], self.spaced[tokens + 1]),
            (place, tags[-1], self.spaced[tokens - 1]),
            (words[0], words[-2], since),
            (place, since, until),
            (words[1], words[0], tags[-1]),
            *((near(LAST + size, at),) for at in (-1, 0) for size in (1, 2)),
            *((near(FIRST + size, 1), shapes[1]) for size in (1, 2)),
        ]
        return Questions(features, np.zeros_like(tokens), np.full_like(tokens, 2), NO_OR_YES)


@dataclass(frozen=True, eq=False)
class SentenceEnder:
    open_places: Keys
    maxent: Maxent
    thresholds: Floats  # The log odds for an end, where the rules have none, and where they do.
    length: float  # Of the average sentence, in tokens.

    @classmethod
    def train(cls, text: RuledSentences, right: Bools, seed: int) -> Self | None:
        """`None` if the rules need no help."""
        places, free = text.places(), ~text.fixed[:-1]
        kinds, which = np.unique(places, return_inverse=True)
        errors = np.bincount(which, (right != text.ends)[:-1] & free, len(kinds))
        is_open = errors >= _WRONG_SHARE * np.bincount(which)
        tokens = np.flatnonzero(is_open[which] & free)
        if not len(tokens):
            return None
        questions, answers, odds = (
            text.questions(tokens, places),
            right[tokens],
            np.zeros(len(tokens)),
        )
        folds = tokens * _FOLDS // len(right)
        for held_out in (folds == fold for fold in range(_FOLDS)):
            maxent = Maxent.train(questions.some(~held_out), answers[~held_out], seed)
            odds[held_out] = maxent.log_odds(questions.some(held_out))
        choices = np.array(list(product(_THRESHOLDS, repeat=2)), np.float32)
        scores = [_f1(_overruled(text.ends, tokens, odds, each), right) for each in choices]
        best = choices[np.argmax(scores - _CAUTION * np.abs(choices).sum(axis=1))]
        return cls(
            kinds[is_open],
            Maxent.train(questions, answers, seed),
            best,
            len(right) / int(right.sum()),
        )

    def ends(self, text: RuledSentences) -> Bools:
        places = text.places()
        tokens = np.flatnonzero((self._open.find(places) > 0) & ~text.fixed[:-1])
        if not len(tokens):
            return text.ends
        odds = self.maxent.log_odds(text.questions(tokens, places))
        lines = np.count_nonzero(text.fixed)
        if lines >= _FEWEST_LINES and len(text.ends) <= _LINE_LENGTH * self.length * lines:
            odds -= _LINE_DOUBT * ~text.ends[tokens]
        return _overruled(text.ends, tokens, odds, self.thresholds)

    @cached_property
    def _open(self) -> KeyTable:
        return KeyTable.of(self.open_places, np.ones(len(self.open_places), np.int32))

    def to_parts(self) -> Parts:
        arrays = {"open": self.open_places, "thresholds": self.thresholds}
        return Parts(arrays, {"length": self.length}).joined(maxent=self.maxent)

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        places, maxent = (
            parts.array("open", np.uint64, None),
            Maxent.from_parts(parts.part("maxent")),
        )
        return cls(places, maxent, parts.scores("thresholds", 2), float(parts.values["length"]))


def _overruled(ends: Bools, tokens: Ints, odds: Floats, thresholds: Floats) -> Bools:
    ends = ends.copy()
    ends[tokens] = odds > thresholds[ends[tokens].astype(np.intp)]
    return ends


def _f1(found: Bools, right: Bools) -> float:
    """A sentence is right if both its ends are."""
    agree = (found == right)[found | right]
    return 2 * np.sum(agree & np.append(True, agree[:-1])) / (found.sum() + right.sum())
