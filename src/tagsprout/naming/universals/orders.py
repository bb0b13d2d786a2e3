"""What named text shows of a language's traits: the evidence that is fed back to the network.

Tokens count in proportion to the belief in their names, so doubtful names say little.
"""

import math
from functools import cache
from typing import NamedTuple, SupportsFloat

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.naming.universals.cues import Measured
from tagsprout.naming.universals.rulebook import Sign, Universals

SMOOTHING = 10  # Tokens added to each side of a ratio.
# In a shorter text few relatives meet, whatever the language. Their log odds grow at this rate.
FULL_TEXT = 10_000
RELATIVES_GROWTH = 0.85
MOST_LOG_ODDS = 6.0  # Names can be wrong, so no count is proof.


class Named(NamedTuple):
    """Token `i` has the belief `beliefs[rows[i]]` over the categories; none past the last row."""

    rows: Ints
    beliefs: Floats


def observe(
    universals: Universals, measured: Measured, named: Named | None = None
) -> dict[str, float]:
    """How far the text favours each trait, as log odds. With no names, only morphology speaks."""
    signs = Signs(universals, measured, named)
    log_odds = {
        name: sum(sign.weight * signs.value(sign) for sign in trait.signs)
        for name, trait in universals.traits.items()
        if trait.signs and (named or not any(sign.of for sign in trait.signs))
    }
    return {name: min(max(odds, -MOST_LOG_ODDS), MOST_LOG_ODDS) for name, odds in log_odds.items()}


def _log_ratio(more: SupportsFloat, less: SupportsFloat) -> float:
    return math.log((float(more) + SMOOTHING) / (float(less) + SMOOTHING))


class Signs:
    """Each is a log ratio, from the tokens `of` one category and those of another `beside` it."""

    def __init__(self, universals: Universals, measured: Measured, named: Named | None) -> None:
        self._measured, self._text = measured, measured.text

        @cache
        def tokens_of(name: str) -> Floats:
            if named is None or not name:
                return np.zeros(len(measured.classes.rows))
            return np.append(named.beliefs @ universals.members(name), 0)[named.rows]

        self._tokens_of = tokens_of

    def value(self, sign: Sign) -> float:
        return getattr(self, sign.kind)(self._tokens_of(sign.of), self._tokens_of(sign.beside))

    def constant(self, of: Floats, beside: Floats) -> float:
        return 1.0

    def adjacent(self, of: Floats, beside: Floats) -> float:
        """It comes just before the other more often than just after."""
        before, after = (of @ np.append(beside, 0)[side] for side in self._text.sides)
        return _log_ratio(after, before)

    def pauses(self, of: Floats, beside: Floats) -> float:
        """It comes after a pause more often than before one, so it opens its phrase."""
        pause = np.append(self._text.is_mark, True)
        return _log_ratio(*(of @ pause[side] for side in self._text.sides))

    def optional(self, of: Floats, beside: Floats) -> float:
        """Where two of its words meet, the first can be left out more often than the second."""
        following = self._text.sides[1]
        pairs = of * np.append(of, 0)[following]
        first = self._measured.properties.deletable
        second = first[following]
        return _log_ratio(pairs @ (first & ~second), pairs @ (second & ~first))

    def starts(self, of: Floats, beside: Floats) -> float:
        """It is a sentence's first word more often than by chance."""
        return self._at_edge(of, 0)

    def ends(self, of: Floats, beside: Floats) -> float:
        return self._at_edge(of, 1)

    def _at_edge(self, of: Floats, side: int) -> float:
        is_word = ~self._text.is_mark
        outermost = (self._text.nearest(is_word)[side] < 0) & is_word
        return _log_ratio(of @ outermost, of.sum() * outermost.sum() / max(is_word.sum(), 1))

    def inflected(self, of: Floats, beside: Floats) -> float:
        """Its tokens have relatives more often than not."""
        related = (self._text.morphology.relatives > 0)[self._text.corpus.word_ids]
        return _log_ratio(of @ related, of @ ~related)

    def affixed(self, of: Floats, beside: Floats) -> float:
        """The text's words have relatives more often than not."""
        related = self._text.morphology.relatives > 0
        shortfall = max(math.log(FULL_TEXT / len(self._text.corpus)), 0)
        return _log_ratio(related.sum(), (~related).sum()) + RELATIVES_GROWTH * shortfall

    def suffixed(self, of: Floats, beside: Floats) -> float:
        """More words have a suffix than a prefix."""
        morphology = self._text.morphology
        return _log_ratio(*map(np.count_nonzero, (morphology.suffix_of, morphology.prefix_of)))
