"""The shipped constants were tuned on these treebanks, so these tests guard and do not measure."""

from functools import cache
from itertools import product

import numpy as np
import pytest

from tagsprout.cluster.consensus import find_clusterings
from tagsprout.core.casing import fold_capitals
from tagsprout.core.corpus import Corpus
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UPOS
from tagsprout.morphology import induce_morphology
from tagsprout.naming.analysis import apply_facts
from tagsprout.naming.universals import namer
from tagsprout.naming.universals.language import Typology
from tagsprout.naming.universals.membership import Membership
from tagsprout.naming.universals.search import _best_subsets
from training.treebanks import find_treebanks


@pytest.fixture(scope="module")
def language(shared):
    @cache
    def read(name):
        [treebank] = [t for t in find_treebanks(shared / "corpora" / "ud") if name in t.name]
        corpus = fold_capitals(treebank.gold("test"), Orthography())
        return corpus, induce_morphology(corpus)

    return read


def name_gold(corpus, morphology, *facts):
    classes = Membership.of_tokens(corpus, corpus.tags, len(corpus.tagset))
    naming = namer.name_classes(classes, morphology, Typology(facts=facts))
    return dict(zip(corpus.tagset.names, naming.reasons, strict=True)), naming


@pytest.mark.parametrize(
    ("name", "profile"),
    [
        ("French", ["SVO", "prepositions", "noun-adjective", "suffixing"]),
        ("Uyghur", ["SOV", "postpositions", "adjective-noun", "suffixing"]),
        ("Manx", ["verb-initial", "prepositions", "noun-adjective"]),
    ],
)
def test_each_word_order_is_inferred_and_named(language, name, profile):
    reasons, naming = name_gold(*language(name))
    assert [finding.answer for finding in naming.profile][: len(profile)] == profile
    for tag in ("NOUN", "VERB", "ADP", "PRON", "PUNCT"):
        assert reasons[tag].upos == tag
        assert reasons[tag].runner_up != tag


def test_a_reason_gives_the_properties_and_the_rule(language):
    reasons, naming = name_gold(*language("Japanese"))
    said = " ".join(reasons["ADP"].because)
    assert reasons["ADP"].category == "postposition"
    assert "It often follows nominals (binding +" in said
    assert "Greenberg 4" in said
    assert next(p for p in naming.phases if p.category == "preposition").classes == ()


def test_a_short_text_is_not_taken_for_an_isolating_language(language):
    corpus = language("Finnish")[0].select(np.arange(250))
    assert name_gold(corpus, induce_morphology(corpus))[1].profile[3].answer == "suffixing"


def test_the_search_respects_stated_facts(language):
    _, naming = name_gold(*language("French"), "no adpositions", "SOV")
    assert naming.posterior[:, UPOS.ids["ADP"]].max() == 0
    assert [str(finding) for finding in naming.profile[:2]] == [
        "Word order: SOV (stated)",
        "Adposition side: no adpositions (stated)",
    ]


@pytest.fixture(scope="module")
def french(language):
    corpus, morphology = language("French")
    return corpus, find_clusterings(corpus, threads=1), morphology


def test_induced_classes_share_names(french):
    corpus, clusterings, morphology = french
    naming = namer.name_classes(
        Membership.of_classes(corpus, clusterings[5]), morphology, Typology()
    )
    assert sum(reason.upos == "NOUN" for reason in naming.reasons) > 3
    tags = naming.posterior.argmax(axis=1)[clusterings[5].of_word[corpus.word_ids]]
    assert (tags == corpus.tags_in(UPOS)).mean() > 0.6


def test_facts_reweigh_any_beliefs(french):
    corpus, clusterings, morphology = french
    beliefs = np.full((len(corpus.vocabulary), len(UPOS)), 0.02)
    np.add.at(
        beliefs, (corpus.word_ids, corpus.tags_in(UPOS)), 0.66 / corpus.counts[corpus.word_ids]
    )

    def tags(*facts):
        reweighed = apply_facts(corpus, clusterings, morphology, beliefs, Typology(facts=facts))
        best = reweighed[corpus.vocabulary.find(["le", "dans", "ans"])].argmax(axis=1)
        return [UPOS.names[tag] for tag in best]

    assert tags() == tags("SVO", "prepositions", "articles") == ["DET", "ADP", "NOUN"]
    assert [tag == "DET" for tag in tags("no articles")] == [False] * 3
    agreed = apply_facts(corpus, clusterings, morphology, beliefs, Typology(facts=["prepositions"]))
    adposition = corpus.counts @ (agreed - beliefs)[:, UPOS.ids["ADP"]] / len(corpus)
    assert abs(adposition) < 0.01
    assert "ADP" not in tags("no adpositions") + tags("postpositions")


@pytest.mark.parametrize("count", [1, 500])
def test_one_class_or_very_many_get_an_answer(language, count):
    corpus, morphology = language("Manx")
    classes = Membership.of_tokens(corpus, corpus.word_ids % count, count)
    naming = namer.name_classes(classes, morphology, Typology())
    assert naming.posterior.sum(axis=1) == pytest.approx(np.ones(count))
    assert all(reason.because for reason in naming.reasons)


@pytest.mark.parametrize("words", [["a"], ["."], ["1", "2"], ["a", "a", "."]])
@pytest.mark.filterwarnings("error")
def test_a_tiny_text_and_an_unused_class_get_an_answer(words):
    corpus = Corpus.from_words([words])
    classes = Membership.of_tokens(corpus, corpus.word_ids, 3)
    naming = namer.name_classes(classes, induce_morphology(corpus), Typology())
    assert naming.posterior.sum(axis=1) == pytest.approx(np.ones(3))
    assert naming.reasons[2].because == ("The text has none of its words.",)


def test_a_phase_scores_every_subset_as_enumeration_does():
    rng = np.random.default_rng(0)
    starts, odds = rng.normal(size=(2, 3)), rng.normal(size=(2, 3, 4))
    first, later = rng.normal(size=3), -rng.random(3)
    parents, taken, totals = _best_subsets(starts, odds, first, later)
    expected = {}
    for parent, chosen in product(range(3), product((False, True), repeat=4)):
        cost = any(chosen) * (first[parent] + (sum(chosen) - 1) * later[parent])
        by_variant = starts[:, parent] + odds[:, parent] @ chosen + cost
        expected[parent, chosen] = np.logaddexp(*by_variant)
    found = {(p, tuple(t)): s for p, t, s in zip(parents, taken.tolist(), totals, strict=True)}
    assert found == pytest.approx(expected)


def test_a_long_text_is_sampled_from_end_to_end(monkeypatch):
    monkeypatch.setattr(namer, "SAMPLE_TOKENS", 1000)
    corpus = Corpus.from_words([[str(number)] * 5 for number in range(2000)])
    part = namer.sample(corpus)
    assert (len(part), part.vocabulary) == (1000, corpus.vocabulary)
    assert part.word_ids.max() > 1900
