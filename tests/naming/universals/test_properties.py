import numpy as np
import pytest

from tagsprout.core.corpus import Corpus
from tagsprout.morphology import induce_morphology
from tagsprout.naming.universals.cues import Surroundings, TextStatistics
from tagsprout.naming.universals.membership import Membership
from tagsprout.naming.universals.properties import binding, class_properties


def tagged(*lines):
    return Corpus.from_tagged([tuple(token.split("/")) for token in line.split()] for line in lines)


def by_tags(corpus):
    return Membership.of_tokens(corpus, corpus.tags, len(corpus.tagset))


TEXT = tagged(
    *["the/D dog/N sleeps/V"] * 6,
    *["the/D big/A dog/N sleeps/V"] * 2,
    "the/D cat/N sleeps/V in/P the/D 2/M dog/N",
)
A, D, M, N, P, V = range(6)


def test_a_worked_example():
    found = class_properties(by_tags(TEXT), induce_morphology(TEXT))
    assert found.openness[[D, N, M]].tolist() == [0, 0.1, 1]
    assert found.numeracy.tolist() == [0, 0, 1, 0, 0, 0]
    assert found.optionality[[A, D, N]].tolist() == [1, 0, 0]
    assert (found.order[D, N], found.order[N, D]) == (10, 0)
    assert (found.binding_after[A, N], found.binding_before[A, N]) == (1, -1)


def test_binding_is_the_papers_formula_above_chance():
    assert binding(np.array([0.6, 0.2, 0.1]), np.array(0.2)) == pytest.approx([0.5, 0, -0.5])


def test_an_affix_map_joins_the_classes_of_one_part_of_speech():
    stems = [a + b + c for a in ("bal", "mur", "tik") for b in ("od", "en", "ug") for c in "aio"]
    corpus = tagged(*(f"{stem}/A {stem}lar/B ve/C" for stem in stems))
    found = class_properties(by_tags(corpus), induce_morphology(corpus))
    strongest = found.affix_maps[0]
    assert (str(strongest.rule), strongest.source, strongest.target) == ("∅ ~ -lar", 0, 1)
    assert found.affixation.tolist() == [1, 1, 0]


def test_purging_brings_a_preposition_to_its_noun():
    text, nouns = TextStatistics(TEXT, induce_morphology(TEXT)), np.eye(6)[N]
    plain, purged = (Surroundings.of(text, by_tags(TEXT), gone) for gone in ((), (A, D, M)))
    assert plain.binding_to(nouns, "after")[P] < 0 < purged.binding_to(nouns, "after")[P]
