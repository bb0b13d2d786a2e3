"""How well a class fits a category: the paper's log A + sum of log Pr(f | T, H).

The paper leaves the form of Pr(f | T, H) open. Here its logarithm is a weight from the universals
file times the feature, and the history H comes in through the classes that a binding points to.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from tagsprout.core.arrays import Floats, normalise_rows, softmax
from tagsprout.naming.universals.cues import Measured
from tagsprout.naming.universals.language import Language
from tagsprout.naming.universals.rulebook import LANDMARKS, Category, Condition, Term, Universals

SHARE_DEVIATION = 0.8  # How far a part of speech's log share varies between languages.
SMALLEST_SHARE = 0.001
COMPETING_ROUNDS = 20
IMPOSSIBLE = -1000.0

Heads = Callable[[str], Floats]
"""For a category or group, how far each class is in it: one row, or one for each hypothesis."""


def log_of(probability: Floats | float) -> Floats:
    return np.where(probability > 1e-12, np.log(np.maximum(probability, 1e-12)), IMPOSSIBLE)


def log_sum(scores: Floats, axis: int) -> Floats:
    top = scores.max(axis=axis, keepdims=True)
    return np.squeeze(top, axis) + np.log(np.exp(scores - top).sum(axis=axis))


def existence(category: Category) -> list[Condition]:
    return [Condition(category.exists, True)] if category.exists else []


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores under what is believed so far: of the language, and of each class's category."""

    universals: Universals
    measured: Measured
    language: Language
    beliefs: Floats  # Classes x categories.

    @cached_property
    def _purged(self) -> tuple[int, ...]:
        bound = self.beliefs @ [category.purged for category in self.universals.categories]
        return tuple(np.flatnonzero(bound > 0.5).tolist())

    def believed_heads(self, name: str) -> Floats:
        return self.beliefs @ self.universals.members(name)

    def feature(self, category: Category, term: Term, heads: Heads) -> Floats:
        if term.side is None:
            cue = self.measured.cues[term.name]
            if term.name == "affixation" and category.inflects:
                return cue * self.language.chance([Condition(category.inflects, True)])
            return cue
        if term.side == "related":
            return heads(term.name) @ self.measured.kinship.T
        sees_all = category.stage == 1 or self.universals.is_purged(term.name)
        surroundings = self.measured.surroundings(() if sees_all else self._purged)
        if term.name in LANDMARKS:
            return surroundings.landmarks[term.side, term.name]
        return surroundings.binding_to(heads(term.name), term.side)

    def size_fit(self, category: Category) -> Floats:
        """Only a whole part of speech has a usual size. Student's t allows for the exceptions."""
        share = self.measured.properties.share
        gap = np.log((share + SMALLEST_SHARE) / (category.share + SMALLEST_SHARE)) / SHARE_DEVIATION
        return -2 * np.log1p(gap**2 / 3) * self.measured.whole

    def variant_scores(self, category: Category, heads: Heads) -> list[Floats]:
        feature = cache(lambda name, side: self.feature(category, Term(name, side, 1), heads))
        base = category.bias + self.size_fit(category)
        return [
            sum((term.weight * feature(term.name, term.side) for term in variant.terms), base)
            for variant in category.variants
        ]

    def variant_priors(self, category: Category) -> Floats:
        """The log probability that the language has the category, in each of its variants."""
        cases = ([*existence(category), *variant.conditions] for variant in category.variants)
        return log_of(np.array([self.language.chance(case) for case in cases]))

    def weighed_variants(self, category: Category) -> Floats:
        """Variants x classes."""
        scores = self.variant_scores(category, self.believed_heads)
        return np.array(scores) + self.variant_priors(category)[:, None]

    @cached_property
    def scores(self) -> Floats:
        """Classes x categories, with each class taken alone."""
        columns = [log_sum(self.weighed_variants(c), 0) for c in self.universals.categories]
        return np.stack(columns, axis=1)

    def guess(self) -> Floats:
        """New beliefs, with no search. Whole classes compete for each tag."""
        beliefs = softmax(self.scores)
        return compete(beliefs, self.universals.to_upos) if self.measured.whole else beliefs


def compete(beliefs: Floats, to_upos: Floats) -> Floats:
    """Scale down each tag that more than one whole class claims, until none is oversubscribed."""
    for _ in range(COMPETING_ROUNDS):
        beliefs = normalise_rows(beliefs / (to_upos @ np.maximum(beliefs.sum(0) @ to_upos, 1)))
    return beliefs
