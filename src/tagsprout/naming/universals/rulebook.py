"""The contents of a universals file. The comments in `universals.toml` give the format."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Floats
from tagsprout.core.tagset import UPOS

CUES = (
    "punctuation",
    "numeracy",
    "capitals",
    "openness",
    "affixation",
    "optionality",
    "frequency",
    "length",
    "clumping",
    "symmetry",
    "sentence length",
)
LANDMARKS = ("pause", "edge", "common word", "rare word")  # What binds besides a category.
SIDES = ("before", "after", "toward", "away", "near", "related")
SIGNS = {  # With the categories that each needs.
    "adjacent": ("of", "beside"),
    **dict.fromkeys(("pauses", "optional", "starts", "ends", "inflected"), ("of",)),
    **dict.fromkeys(("affixed", "suffixed", "constant"), ()),
}


class Condition(NamedTuple):
    """That a language has a trait, or that it lacks it."""

    trait: str
    holds: bool

    def __str__(self) -> str:
        return self.trait if self.holds else f"not {self.trait}"


@dataclass(frozen=True)
class Sign:
    """A count in named text. Its weight times its value adds to a trait's log odds."""

    kind: str
    of: str  # A category, a group or nothing.
    beside: str
    weight: float


@dataclass(frozen=True)
class Trait:
    """Something that is true or false of a language: one node of the network."""

    prior: float  # Where no rule applies.
    signs: tuple[Sign, ...] = ()


@dataclass(frozen=True)
class Rule:
    """Languages that meet the conditions have the trait `then` with probability `strength`."""

    conditions: tuple[Condition, ...]
    then: str
    strength: float
    source: str


@dataclass(frozen=True)
class Binding:
    """A category seeks `to` on one side of it, or avoids it if `strength` is negative."""

    side: str
    to: str
    strength: float
    conditions: tuple[Condition, ...]
    source: str


class Term(NamedTuple):
    """`weight` times a cue, or times the binding to `name` on a side."""

    name: str
    side: str | None
    weight: float


@dataclass(frozen=True)
class Variant:
    """A category as it behaves in languages that meet the conditions."""

    conditions: tuple[Condition, ...]
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Category:
    """A part of speech. `exists`, `order` and `inflects` name traits."""

    name: str
    upos: str
    stage: int
    bias: float  # The paper's prior A, as a logarithm.
    share: float  # Of a text's tokens, usually.
    cues: Mapping[str, float]
    bindings: tuple[Binding, ...] = ()
    exists: str | None = None
    order: str | None = None  # True where the category comes before its head.
    inflects: str | None = None
    purged: bool = False

    @cached_property
    def variants(self) -> tuple[Variant, ...]:
        """One for each truth value of the traits that its bindings depend on."""
        named = [c.trait for binding in self.bindings for c in binding.conditions]
        traits = list(dict.fromkeys(filter(None, [self.order, *named])))
        choices = product(*([Condition(t, True), Condition(t, False)] for t in traits))
        return tuple(Variant(conditions, self._terms(conditions)) for conditions in choices)

    def _terms(self, conditions: tuple[Condition, ...]) -> tuple[Term, ...]:
        if Condition(self.order or "", False) in conditions:
            sides = {"toward": "before", "away": "after", "near": "follows"}
        else:
            sides = {"toward": "after", "away": "before", "near": "precedes"}
        applying = [b for b in self.bindings if set(b.conditions) <= set(conditions)]
        return (
            *(Term(cue, None, weight) for cue, weight in self.cues.items()),
            *(Term(b.to, sides.get(b.side, b.side), b.strength) for b in applying),
        )


@dataclass(frozen=True, eq=False)
class Universals:
    traits: Mapping[str, Trait]
    rules: tuple[Rule, ...]
    categories: tuple[Category, ...]  # In dependency order.
    groups: Mapping[str, tuple[str, ...]]
    facts: Mapping[str, tuple[Condition, ...]]  # What a user may state.
    profile: Mapping[str, tuple[str, ...]]  # Each question, and the facts that answer it.

    @property
    def word_orders(self) -> tuple[str, ...]:
        """The facts of which each hypothesis of the search assumes one."""
        return next(iter(self.profile.values()))

    @cached_property
    def to_upos(self) -> Floats:
        """Categories x UPOS, with a one where a category has that tag."""
        return np.eye(len(UPOS))[[UPOS.ids[category.upos] for category in self.categories]]

    def members(self, name: str) -> Floats:
        """A one for the category of that name, or for each category of that group."""
        names = self.groups.get(name, (name,))
        return np.array([category.name in names for category in self.categories], float)

    def is_purged(self, name: str) -> bool:
        """Whether the later stages take that category, or one of that group, out of the text."""
        return bool(self.members(name) @ [category.purged for category in self.categories])
