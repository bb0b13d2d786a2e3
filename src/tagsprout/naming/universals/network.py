"""The Bayesian network of the universals (Schone and Jurafsky 2001, section 2.4).

Each trait is a binary node, and its parents are the traits in the conditions of its rules. The
paper's two-sided noisy-or fills the tables, and pyAgrum's junction tree answers the questions.

The paper gives a conjunction of conditions a node of its own; here it is a row of the table. Its
noisy-or would also let a weak rule dilute a law, so a strength of 0 or 1 decides alone.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from tagsprout.naming.universals.rulebook import Condition, Rule, Trait


def two_sided_noisy_or(strengths: Iterable[float]) -> float:
    """Rules above one half raise the probability, those below lower it, and one half is silent."""
    favourable = unfavourable = 0.5
    for strength in strengths:
        if strength in (0, 1):
            return strength
        if strength >= 0.5:
            favourable = 2 * (favourable + (1 - favourable) * strength) - 1
        else:
            unfavourable = 2 * unfavourable * strength
    return favourable + unfavourable - 0.5


def probability_given(trait: Trait, rules: Sequence[Rule], parents: Mapping[str, bool]) -> float:
    """From those of the trait's rules that apply, or its prior if none does."""
    applying = [r for r in rules if all(parents[c.trait] == c.holds for c in r.conditions)]
    return two_sided_noisy_or(rule.strength for rule in applying) if applying else trait.prior


class Network:
    """Not for sharing between threads: a question changes the junction tree."""

    def __init__(self, traits: Mapping[str, Trait], rules: Sequence[Rule]) -> None:
        import pyagrum

        graph = pyagrum.BayesNet()
        self._nodes = {
            name: graph.add(pyagrum.RangeVariable(f"trait{index}", "", 0, 1))
            for index, name in enumerate(traits)
        }
        for name, trait in traits.items():
            own = [rule for rule in rules if rule.then == name]
            parents = list(dict.fromkeys(c.trait for rule in own for c in rule.conditions))
            for parent in parents:
                graph.addArc(self._nodes[parent], self._nodes[name])
            table = []
            for values in product((False, True), repeat=len(parents)):  # The last runs slowest.
                given = dict(zip(reversed(parents), values, strict=True))
                true = probability_given(trait, own, given)
                table += [1 - true, true]
            graph.cpt(self._nodes[name]).fillWith(table)
        self._graph = graph  # The tree does not keep it alive.
        self._tree = pyagrum.ShaferShenoyInference(graph)
        self._tree.setNumberOfThreads(1)

    def posteriors(
        self, given: Iterable[Condition], log_odds: Mapping[str, float] | None = None
    ) -> dict[str, float]:
        """Each trait's probability, from conditions that are possible and what the text favours."""
        self._enter(given, log_odds or {})
        self._tree.makeInference()
        return {name: self._tree.posterior(node).tolist()[1] for name, node in self._nodes.items()}

    def probability(
        self,
        conditions: Sequence[Condition],
        given: Sequence[Condition] = (),
        log_odds: Mapping[str, float] | None = None,
    ) -> float:
        """That all the conditions hold, by the chain rule."""
        joint = 1.0
        for known, (trait, holds) in enumerate(conditions):
            self._enter([*given, *conditions[:known]], log_odds or {})
            joint *= self._tree.posterior(self._nodes[trait]).tolist()[holds]
            if not joint:
                break
        return joint

    def _enter(self, given: Iterable[Condition], log_odds: Mapping[str, float]) -> None:
        likelihoods = {name: [1.0, math.exp(odds)] for name, odds in log_odds.items()}
        likelihoods |= {trait: [float(not holds), float(holds)] for trait, holds in given}
        self._tree.eraseAllEvidence()
        for name, likelihood in likelihoods.items():
            self._tree.addEvidence(self._nodes[name], likelihood)
