"""What named text shows of a language's traits: the evidence that is fed back to the network."""

import math

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.naming.universals.cues import Text
from tagsprout.naming.universals.properties import neighbours
from tagsprout.naming.universals.rulebook import Universals

SMOOTHING = 10  # Tokens added to each side of a ratio.
FEWEST_TOKENS = 10
MOST_LOG_ODDS = 5.0  # Names can be wrong, so no count is proof.


def observe(universals: Universals, text: Text, categories: Ints) -> dict[str, float]:
    """How far the text favours each trait, as log odds. `categories` is -1 for an unnamed token."""

    def tokens_of(name: str) -> Bools:
        return np.append(universals.members(name) > 0, False)[categories]

    signs = _Signs(text)
    log_odds = {}
    for name, trait in universals.traits.items():
        if trait.seen is None:
            continue
        of, beside = tokens_of(trait.seen.of), tokens_of(trait.seen.beside)
        if trait.seen.of and of.sum() < FEWEST_TOKENS:
            continue
        shown = sum(w * getattr(signs, sign)(of, beside) for sign, w in trait.seen.signs.items())
        log_odds[name] = min(max(shown + trait.seen.offset, -MOST_LOG_ODDS), MOST_LOG_ODDS)
    return log_odds


def _log_ratio(more: float, less: float) -> float:
    return math.log((more + SMOOTHING) / (less + SMOOTHING))


class _Signs:
    """Each is a log ratio, from the tokens `of` one category and those of another `beside` it."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self._sides = [neighbours(text.corpus, step) for step in (-1, 1)]

    def adjacent(self, of: Bools, beside: Bools) -> float:
        """It comes just before the other more often than just after."""
        before, after = (np.append(beside, False)[side[of]].sum() for side in self._sides)
        return _log_ratio(after, before)

    def pauses(self, of: Bools, beside: Bools) -> float:
        """It comes after a pause more often than before one, so it opens its phrase."""
        pause = np.append(self._text.is_mark, True)
        return _log_ratio(*(pause[side[of]].sum() for side in self._sides))

    def starts(self, of: Bools, beside: Bools) -> float:
        """Of the two categories, it is the first in a sentence more often than by chance."""
        return self._outermost(of, beside, 0)

    def ends(self, of: Bools, beside: Bools) -> float:
        return self._outermost(of, beside, 1)

    def _outermost(self, of: Bools, beside: Bools, side: int) -> float:
        outermost = self._text.nearest(of | beside)[side] < 0
        found = _log_ratio((of & outermost).sum(), (beside & outermost).sum())
        return found - _log_ratio(of.sum(), beside.sum())

    def inflected(self, of: Bools, beside: Bools) -> float:
        """Its tokens have relatives more often than not."""
        related = self._text.morphology.relatives[self._text.corpus.word_ids[of]] > 0
        return _log_ratio(related.sum(), (~related).sum())

    def affixed(self, of: Bools, beside: Bools) -> float:
        """The text's words have relatives more often than not."""
        related = self._text.morphology.relatives > 0
        return _log_ratio(related.sum(), (~related).sum())

    def suffixed(self, of: Bools, beside: Bools) -> float:
        """More words have a suffix than a prefix."""
        morphology = self._text.morphology
        return _log_ratio(*map(np.count_nonzero, (morphology.suffix_of, morphology.prefix_of)))
