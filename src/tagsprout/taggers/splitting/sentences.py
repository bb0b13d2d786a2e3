"""Mends the sentence ends that the rules found, with a classifier (Reynar and Ratnaparkhi 1997).

It is asked only at the kinds of place where training showed the rules to be wrong. How sure it
must be to overrule them is found by cross-validation.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np

from tagsprout.core.arrays import Bools, Bytes, Floats, Ints
from tagsprout.core.kernels import kernel
from tagsprout.taggers.choosing.maxent import NO_OR_YES, Maxent, Questions, first_key
from tagsprout.taggers.choosing.windows import (
    OWN,
    SEEN_SMALL,
    USUAL_TAG,
    WordTypes,
    list_features,
    templates_of,
)
from tagsprout.taggers.crf.features import FIRST, LAST, LENGTH, SHAPE, WORD
from tagsprout.taggers.hashing import Keys, KeyTable, find, mix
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
# The kind of place after a token, whether the rules end a sentence there, how far away their other
# ends are, and whether a space follows the next token and the one before.
_PLACE, _RULED, _SINCE, _UNTIL, _NEXT_SPACED, _LAST_SPACED = _OWN = range(6)


def _templates() -> Ints:
    seen = WORD, SHAPE, USUAL_TAG
    words, shapes, tags = ({at: (kind, at) for at in range(-2, 3)} for kind in seen)
    place, ruled, since, until, next_spaced, last_spaced = ((OWN + row, 0) for row in _OWN)
    small = SEEN_SMALL, 1
    features = [
        (ruled,),
        (place,),
        *((place, part) for part in (since, until, small, tags[1], words[1], words[-1])),
        *((each[at],) for each in (words, tags) for at in range(-2, 3)),
        *((each[at], each[at + 1]) for each in (words, tags) for at in (-1, 0, 1)),
        (words[1], shapes[1]),
        (tags[1], shapes[1], small),
        (tags[1], shapes[1], shapes[2]),
        (place, shapes[-1], (LENGTH, -1)),
        (place, shapes[0], shapes[1]),
        (place, words[2], next_spaced),
        (place, tags[-1], last_spaced),
        (words[0], words[-2], since),
        (place, since, until),
        (words[1], words[0], tags[-1]),
        *(((LAST + size, at),) for at in (-1, 0) for size in (1, 2)),
        *(((FIRST + size, 1), shapes[1]) for size in (1, 2)),
    ]
    return templates_of(features)


_TEMPLATES = _templates()


class RuledSentences(NamedTuple):
    """Each array has a value for each token."""

    types: WordTypes
    word_ids: Ints
    spaced: Bools  # Whether a space follows it.
    fixed: Bools  # Whether it ends a paragraph or an utterance, and so surely a sentence.
    ends: Bools

    def places(self) -> Keys:
        """The kind of place after each token but the last."""
        return _list_places(*self.types.spellings[:3], self.word_ids, self.spaced, self.ends)

    def features(self, tokens: Ints, places: Keys) -> Keys:
        offsets, values = _describe(places, self.spaced, self.fixed, self.ends, tokens)
        text = self.types.attributes, self.word_ids, offsets
        return list_features(_TEMPLATES, *text, values, tokens)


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
        firsts, ends = np.zeros_like(tokens), np.full_like(tokens, 2)
        questions = Questions(text.features(tokens, places), firsts, ends, NO_OR_YES)
        answers, odds = right[tokens], np.zeros(len(tokens), np.float32)
        folds = tokens * _FOLDS // len(right)
        for held_out in (folds == fold for fold in range(_FOLDS)):
            maxent = Maxent.train(questions.some(~held_out), answers[~held_out], seed)
            odds[held_out] = maxent.log_odds(questions.features[held_out])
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
        tokens = _open_tokens(self._open.slots, places, text.fixed)
        if not len(tokens):
            return text.ends
        odds = self.maxent.log_odds(text.features(tokens, places))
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


def _f1(found: Bools, right: Bools) -> float:
    """A sentence is right if both its ends are."""
    agree = (found == right)[found | right]
    return 2 * np.sum(agree & np.append(True, agree[:-1])) / (found.sum() + right.sum())


@kernel
def _list_places(
    starts: Ints, letters: Ints, kinds: Bytes, word_ids: Ints, spaced: Bools, ends: Bools
) -> Keys:
    def outline(at: int) -> Any:
        return np.int64(letters[at] if kinds[at] >= Kind.PUNCTUATION else kinds[at])

    places = np.empty(len(word_ids) - 1, np.uint64)
    for token in range(len(places)):
        word = word_ids[token]
        last = outline(starts[word + 1] - 1) | (kinds[starts[word]] < Kind.PUNCTUATION) << 22
        packed = (last << 26) + (outline(starts[word_ids[token + 1]]) << 2)
        places[token] = mix(first_key(0), np.uint64(packed + 2 * spaced[token] + ends[token]))
    return places


@kernel
def _open_tokens(slots: Keys, places: Keys, fixed: Bools) -> Ints:
    tokens, count = np.empty(len(places), np.int64), 0
    for token in range(len(places)):
        tokens[count] = token
        count += find(slots, places[token]) > 0 and not fixed[token]
    return tokens[:count]


@kernel
def _describe(
    places: Keys, spaced: Bools, fixed: Bools, ends: Bools, tokens: Ints
) -> tuple[Ints, Keys]:
    """The offsets of the paragraphs, and the rows `_OWN`, filled in for those tokens."""
    offsets, count = np.zeros(len(ends) + 1, np.int64), 1
    for token in range(len(ends)):
        offsets[count] = token + 1
        count += fixed[token] or token == len(ends) - 1
    values = np.zeros((_LAST_SPACED + 1, len(ends)), np.uint64)
    for token in tokens:
        since = until = 1
        while since <= min(token, _DISTANCES[-1]) and not ends[token - since]:
            since += 1
        while until <= _DISTANCES[-1] and token + until < len(places) and not ends[token + until]:
            until += 1
        for distance in _DISTANCES:
            values[_SINCE, token] += distance <= since
            values[_UNTIL, token] += distance <= until
        values[_PLACE, token], values[_RULED, token] = places[token], ends[token]
        values[_NEXT_SPACED, token] = spaced[token + 1]
        values[_LAST_SPACED, token] = spaced[token - 1]
    return offsets[:count], values


@kernel
def _overruled(ends: Bools, tokens: Ints, odds: Floats, thresholds: Floats) -> Bools:
    ends = ends.copy()
    for at in range(len(tokens)):
        ends[tokens[at]] = odds[at] > thresholds[1 if ends[tokens[at]] else 0]
    return ends
