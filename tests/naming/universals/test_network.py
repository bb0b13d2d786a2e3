import math
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.naming.universals.network import Network, probability_given, two_sided_noisy_or
from tagsprout.naming.universals.rulebook import Condition, Rule, Trait


@pytest.mark.parametrize(
    ("strengths", "expected"),
    [
        ([0.7], 0.7),
        ([0.7, 0.65], 0.79),
        ([0.3, 0.3], 0.18),
        ([0.5, 0.5], 0.5),
        ([0.7, 0.3], 0.5),
        ([0.3, 1], 1),
        ([0.9, 0], 0),
    ],
)
def test_the_two_sided_noisy_or(strengths, expected):
    assert two_sided_noisy_or(strengths) == pytest.approx(expected)


def test_the_papers_first_figure():
    traits = dict.fromkeys(["WX", "ST", "WT", "YZ"], Trait(0.4))
    both = Rule((Condition("WX", True), Condition("ST", True)), "YZ", 0.7, "A")
    network = Network(traits, [both, Rule((Condition("WT", True),), "YZ", 0.65, "B")])

    def chance(*values):
        return network.posteriors(map(Condition, traits, values))["YZ"]

    assert chance(True, True, True) == pytest.approx(0.79)
    assert chance(True, False, True) == pytest.approx(0.65)
    assert chance(True, False, False) == pytest.approx(0.4)


@st.composite
def small_networks(draw):
    names = list("abcdefg")[: draw(st.integers(2, 7))]
    chances = st.floats(0.02, 0.98)
    traits = {name: Trait(draw(chances)) for name in names}

    def conditions(among, **sizes):
        chosen = draw(st.dictionaries(st.sampled_from(among), st.booleans(), **sizes))
        return tuple(map(Condition._make, chosen.items()))

    rules = [
        Rule(
            conditions(names[:child], min_size=1, max_size=3),
            names[child],
            draw(chances | st.sampled_from([0, 1])),
            "",
        )
        for child in draw(st.lists(st.integers(1, len(names) - 1), min_size=1, max_size=12))
    ]
    seen = draw(st.dictionaries(st.sampled_from(names), st.floats(-4, 4)))
    return traits, rules, conditions(names, max_size=3), seen


def enumerate_worlds(traits, rules, seen):
    for values in product((False, True), repeat=len(traits)):
        world = dict(zip(traits, values, strict=True))
        weight = math.exp(sum(odds for name, odds in seen.items() if world[name]))
        for name, trait in traits.items():
            true = probability_given(trait, [rule for rule in rules if rule.then == name], world)
            weight *= true if world[name] else 1 - true
        yield world, weight


@given(small_networks())
def test_the_junction_tree_agrees_with_enumeration(case):
    traits, rules, stated, seen = case
    worlds = list(enumerate_worlds(traits, rules, seen))

    def weight(conditions):
        return sum(w for world, w in worlds if all(world[t] == holds for t, holds in conditions))

    network = Network(traits, rules)
    assert network.probability(stated, (), seen) == pytest.approx(weight(stated) / weight(()))
    if weight(stated):
        expected = {name: weight([*stated, (name, True)]) / weight(stated) for name in traits}
        assert network.posteriors(stated, seen) == pytest.approx(expected)
