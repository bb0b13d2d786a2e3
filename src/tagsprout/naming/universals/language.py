"""What the network believes of one language, and the facts that a user states about it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagsprout.core.arrays import Bools, Floats
from tagsprout.core.errors import TagsproutError
from tagsprout.naming.universals.network import Network
from tagsprout.naming.universals.parsing import shipped_universals, suggestion
from tagsprout.naming.universals.rulebook import Condition, Universals


@dataclass(frozen=True, eq=False)
class Language:
    """Each possible word order's probability, and each trait's probability under each order."""

    orders: Floats
    traits: Mapping[str, Floats]

    def chances(self, conditions: Iterable[Condition]) -> Floats:
        """That the conditions hold under each word order, taking them to be independent."""
        each = [self.traits[c.trait] if c.holds else 1 - self.traits[c.trait] for c in conditions]
        return np.prod([np.ones(len(self.orders)), *each], axis=0)

    def chance(self, conditions: Iterable[Condition]) -> float:
        return float(self.orders @ self.chances(conditions))


@dataclass(frozen=True)
class ProfileEntry:
    """One line of a language's profile."""

    question: str
    answer: str
    probability: float
    stated: bool  # Whether the user's facts settle it.

    def __str__(self) -> str:
        sureness = "stated" if self.stated else f"{min(self.probability, 0.99):.0%}"
        return f"{self.question}: {self.answer} ({sureness})"


class Typology:
    """The network of some universals, with a user's facts entered."""

    def __init__(
        self,
        universals: Universals | None = None,
        facts: Sequence[str] = (),
        source: Path | None = None,
    ) -> None:
        """`source` is the file that the facts came from, for messages."""
        self.universals = universals = universals or shipped_universals()
        self.facts = tuple(facts)
        self._network = Network(universals.traits, universals.rules)
        meanings = {fact: self._meaning(fact, source) for fact in facts}
        self._refuse_contradiction(meanings, source)
        self._stated = [condition for meaning in meanings.values() for condition in meaning]

    @property
    def possible_categories(self) -> Bools:
        """Marks the categories that the facts do not rule out."""
        traits = self._network.posteriors(self._stated)
        return np.array([not c.exists or traits[c.exists] > 0 for c in self.universals.categories])

    def language(self, log_odds: Mapping[str, float]) -> Language:
        """Given how far the text favours each trait."""
        weights = self._weights(self.universals.word_orders, log_odds)
        posteriors = [
            self._network.posteriors([*self._stated, *self.universals.facts[order]], log_odds)
            for order, weight in zip(self.universals.word_orders, weights, strict=True)
            if weight > 0
        ]
        traits = {name: np.array([p[name] for p in posteriors]) for name in self.universals.traits}
        return Language(weights[weights > 0] / weights.sum(), traits)

    def profile(self, log_odds: Mapping[str, float]) -> tuple[ProfileEntry, ...]:
        findings = []
        for question, answers in self.universals.profile.items():
            weights = self._weights(answers, log_odds)
            if weights.any():
                best, stated = int(weights.argmax()), bool(np.count_nonzero(weights) == 1)
                probability = float(weights[best] / weights.sum())
                findings.append(ProfileEntry(question, answers[best], probability, stated))
        return tuple(findings)

    def _weights(self, facts: Iterable[str], log_odds: Mapping[str, float]) -> Floats:
        cases = (self.universals.facts[fact] for fact in facts)
        return np.array([self._network.probability(case, self._stated, log_odds) for case in cases])

    def _meaning(self, typed: str, source: Path | None) -> tuple[Condition, ...]:
        """A fact's conditions. Any trait is a fact too, and so is `not` and a trait."""
        plain = [
            Condition(trait, holds) for trait in self.universals.traits for holds in (True, False)
        ]
        known = {**{str(condition): (condition,) for condition in plain}, **self.universals.facts}
        for fact, meaning in reversed(known.items()):
            if _loosely(fact) == _loosely(typed):
                return meaning
        cause = f'"{typed}" is not a fact that the universals know.'
        raise TagsproutError(cause, suggestion(typed, self.universals.facts), source)

    def _refuse_contradiction(
        self, meanings: Mapping[str, tuple[Condition, ...]], source: Path | None
    ) -> None:
        def possible(facts: Iterable[str]) -> bool:
            stated = [condition for fact in facts for condition in meanings[fact]]
            orders = (self.universals.facts[order] for order in self.universals.word_orders)
            return any(self._network.probability([*stated, *order]) > 0 for order in orders)

        if possible(meanings):
            return
        clashing = list(meanings)
        for fact in meanings:  # Keep only the facts that the contradiction needs.
            if not possible(other for other in clashing if other != fact):
                clashing.remove(fact)
        quoted = " and ".join(f'"{fact}"' for fact in clashing)
        if len(clashing) > 1:
            cause = f"The stated facts {quoted} contradict one another."
            raise TagsproutError(cause, "Remove one of them.", source)
        cause = f"The universals rule out {quoted or 'every word order'}."
        raise TagsproutError(cause, "Change the fact, or the rules of strength 0 or 1.", source)


def _loosely(fact: str) -> list[str]:
    """Without what people type differently: case, hyphens and plurals."""
    words = "".join(c if c.isalnum() else " " for c in fact.casefold()).split()
    return [word.removesuffix("s") if len(word) > 3 else word for word in words]
