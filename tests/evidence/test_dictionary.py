import random

import pytest

from tagsprout.core.annotations import Translation
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.settings import Settings
from tagsprout.core.tagset import UPOS, Tag, Tagset
from tagsprout.evidence.categories import corpus_labels
from tagsprout.evidence.dictionary import apply_dictionary, glosses_from
from tagsprout.formats.wordlists.dictionary import Dictionary, Headword
from tagsprout.morphology import induce_morphology

_random = random.Random(0)
STEMS = sorted({"".join(_random.choices("ptkmnslrbdgaeiou", k=6)) for _ in range(90)})
_random.shuffle(STEMS)
NOUNS, VERBS, UNLISTED = STEMS[:30], STEMS[30:60], STEMS[60:]
# Nouns take -lar. Verbs take wa- with -di, and are listed as infinitives in -mek.
TEXT = Corpus.from_words(
    [noun, f"{noun}lar", f"wa{verb}di", f"{verb}di", other, "."]
    for noun, verb, other in zip(NOUNS, VERBS, UNLISTED, strict=True)
)
HEADWORDS = [*(Headword(n, "n") for n in NOUNS), *(Headword(f"{v}mek", "vt") for v in VERBS)]


def applied(headwords, text=TEXT, tagset=UPOS, table=None):
    dictionary = Dictionary("words.tsv", tuple(headwords))
    settings = Settings(tagset=tagset)
    return apply_dictionary(dictionary, text, induce_morphology(text), settings, table)


def test_headwords_reach_their_forms_and_nothing_else():
    entries = applied(HEADWORDS).words.entries
    assert {entries[f"{noun}lar"].tags for noun in NOUNS} == {("NOUN",)}
    assert {entries[f"wa{verb}di"].tags for verb in VERBS} == {("VERB",)}
    assert not entries.keys() & set(UNLISTED)


def test_an_ending_chooses_between_the_categories_of_one_headword():
    homonyms = [Headword(VERBS[0], "n"), Headword(f"{NOUNS[0]}mek", "vt")]
    entries = applied([*homonyms, *HEADWORDS]).words.entries
    assert entries[f"{VERBS[0]}di"].tags[0] == "VERB"
    assert entries[f"{NOUNS[0]}lar"].tags[0] == "NOUN"


def test_inflection_chooses_among_finer_tags():
    tagset = Tagset((Tag("SG", upos="NOUN"), Tag("PL", upos="NOUN"), Tag("V", upos="VERB")))
    entries = applied(HEADWORDS, tagset=tagset).words.entries
    assert entries[NOUNS[0]].tags == ("SG", "PL")
    assert entries[f"{NOUNS[0]}lar"].tags == ("PL", "SG")


def test_the_headword_that_a_text_gives_for_a_word_is_joined_exactly():
    dictionary = Dictionary("words.tsv", tuple(HEADWORDS))
    lemmas = {1: f"{VERBS[5]}mek₂", 4: f"{NOUNS[7]}-", 7: "unlisted"}
    text = TEXT, induce_morphology(TEXT), Settings()
    entries = apply_dictionary(dictionary, *text, lemmas=lemmas).words.entries
    words = f"{NOUNS[0]}lar", UNLISTED[0], f"{NOUNS[1]}lar"
    assert [entries[word].tags for word in words] == [("VERB",), ("NOUN",), ("NOUN",)]


def test_an_entry_with_no_category_lends_its_gloss_to_its_forms():
    meanings = (Translation("Haus", "xx"), Translation("house, home", "en"))
    glosses = {Headword(noun, ""): meanings for noun in NOUNS[1:]}
    glosses[Headword(NOUNS[0], "n")] = meanings
    dictionary = Dictionary("words.tsv", tuple(glosses), glosses)
    found, reach = glosses_from(dictionary, TEXT, induce_morphology(TEXT), Settings(), {})
    assert found == {6 * at + form: "house" for at in range(1, 30) for form in (0, 1)}
    assert (reach.tokens_listed, reach.tokens_inflected) == (29, 29)


def test_coverage():
    coverage = applied(
        [*HEADWORDS, Headword("zyx", "n"), Headword("wa", "pfx", "prefix")]
    ).section.content
    assert (coverage.tokens, coverage.tokens_listed, coverage.tokens_inflected) == (150, 30, 90)
    assert {word for word, _ in coverage.missing} == set(UNLISTED)
    assert (f"{VERBS[0]}di", f"{VERBS[0]}mek") in coverage.inflected
    assert coverage.unused == ("zyx",)
    assert coverage.categories == (("n", ("NOUN",), 31), ("vt", ("VERB",), 30))


def test_a_name_does_not_take_the_category_of_a_common_word():
    text = Corpus.from_words([["Rose", "saw", "Rose", "a", "rose"]])
    lexicon = applied([Headword("rose", "n"), Headword("a", "art")], text).words
    assert (lexicon.rows(text, Settings().orthography) >= 0).tolist() == [1, 0, 0, 1, 1]


def test_a_dictionary_that_prints_every_headword_in_capitals():
    shouted = [Headword(form.upper(), category) for form, category, _ in HEADWORDS]
    assert applied(shouted).words == applied(HEADWORDS).words


def test_a_dictionary_with_no_usable_category_is_no_evidence():
    assert not applied([Headword(NOUNS[0], "zz")]).words


def test_the_category_table_keeps_the_users_edits(tmp_path):
    table = tmp_path / "categories.tsv"
    corpus = Corpus.from_tagged([[("mi", "n"), ("=ka", "zz"), ("su", "conj"), ("a", None)]])

    def tags(corpus, tagset=UPOS):
        labels = corpus_labels(corpus, tagset, table)
        rows = [labels.table[row].nonzero()[0] if row >= 0 else [] for row in labels.rows]
        return [" ".join(tagset.names[tag] for tag in row) for row in rows]

    assert tags(corpus) == ["NOUN", "", "CCONJ SCONJ", ""]
    assert "zz\t\t\te.g. =ka\n" in table.read_text()
    table.write_text(table.read_text().replace("zz\t", "zz\tpart").replace("n\tNOUN", "n\t"))
    assert tags(Corpus.from_tagged([[("ba", "vt")]])) == ["VERB"]
    assert tags(corpus) == ["", "PART", "CCONJ SCONJ", ""]
    assert tags(corpus, Tagset((Tag("C", upos="SCONJ"), Tag("PART")))) == ["", "PART", "C", ""]
    table.write_text(table.read_text().replace("zz\tPART", "zz\tprat"))
    with pytest.raises(TagsproutError, match=r"line 4: 'prat'.*PART"):
        tags(corpus)


def test_tags_that_need_no_mapping_make_no_table(tmp_path):
    labels = corpus_labels(Corpus.from_tagged([[("mi", "VERB")]]), UPOS, tmp_path / "table.tsv")
    assert labels.table[labels.rows[0], UPOS.ids["VERB"]] == 1
    assert not list(tmp_path.iterdir())
