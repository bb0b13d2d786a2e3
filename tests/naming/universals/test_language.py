import pytest

from tagsprout.core.errors import TagsproutError
from tagsprout.naming.universals.language import Typology
from tagsprout.naming.universals.parsing import shipped_universals


def answers(*facts):
    return {finding.question: finding for finding in Typology(facts=facts).profile({})}


def test_a_fact_implies_others():
    assert answers("SOV")["Adposition side"].answer == "postpositions"
    assert answers("VSO")["Adposition side"].answer == "prepositions"
    assert answers("postpositions")["Word order"].answer == "SOV"
    assert not answers("postpositions")["Word order"].stated


@pytest.mark.parametrize("typed", ["verb-initial", "Verb initial", " vso ", "VOS"])
def test_facts_may_be_typed_loosely(typed):
    assert str(answers(typed)["Word order"]) == "Word order: verb-initial (stated)"


def test_every_fact_can_be_stated():
    for fact in shipped_universals().facts:
        assert len(answers(fact)) == 4


@pytest.mark.parametrize(
    ("facts", "named"),
    [
        (["SOV", "no articles", "SVO"], '"SOV" and "SVO"'),
        (["suffixing", "no adpositions", "postpositions"], '"no adpositions" and "postpositions"'),
        (["articles", "SVO", "no determiners"], '"articles" and "no determiners"'),
        (["no adjectives", "adjective-noun"], '"no adjectives" and "adjective-noun"'),
    ],
)
def test_only_the_facts_that_contradict_one_another_are_named(facts, named):
    with pytest.raises(TagsproutError, match=f"facts {named} contradict"):
        Typology(facts=facts)


def test_an_unknown_fact_gets_the_nearest():
    with pytest.raises(TagsproutError, match='Did you mean "postpositions"'):
        Typology(facts=["postpostions"])
