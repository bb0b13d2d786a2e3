import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import UPOS, Tag, Tagset
from tagsprout.formats.category_names import standard_names
from tagsprout.formats.wordlists.categories import (
    CategoryRow,
    format_categories,
    propose_tags,
    read_categories,
)
from tagsprout.formats.wordlists.dictionary import read_dictionary
from tagsprout.formats.wordlists.own_names import OwnNames

# Every English abbreviation in FLEx's catalogue, and some of its names in several languages.
FLEX = {
    "ADJ": "adj, ordnum, prenoun, pro-adj, Pro-adjective, Adjectif, 형용사",
    "ADP": "adp, post, prep, prép, Posposição, послелог",
    "ADV": "adv, pro-adv, Pro-adverb, Adverbio, нареч",
    "AUX": "cop, preverb, Verbe copulatif, глагол-связка",
    "CCONJ": "conn, coordconn, correlconn, Connecteur coordonnant",
    "DET": "det, dét, art, def, indf, dem, quant, Definite article, Определённый артикль",
    "INTJ": "interj, Interjeição",
    "NOUN": "n, nom, subs, ger, clf, nclf, Noun classifier, Nome, sus, اسم",
    "NUM": "num, cardnum, distrnum, multipnum, partnum, Partitive numeral",
    "PART": "prt, nomprt, q, verbprt, Verbal particle, Particule nominale, Partícula verbal",
    "PRON": "pro-form, interrog, pro, indfpro, pers, emph, poss, refl, recp, relpro, expl",
    "PROPN": "nprop, Nome Próprio, Nome proprio, Имя собственное",
    "SCONJ": "subordconn, advlizer, comp, rel, Подчинительный союз, Conectivo subordenativo",
    "VERB": "v, vd, vi, vt, ptcp, existmrkr, Verbe bitransitif, v.tr",
}


@pytest.mark.parametrize("tag", FLEX)
def test_flexs_standard_categories(tag):
    names = FLEX[tag].split(", ")
    assert {name: propose_tags(name, UPOS)[:1] for name in names} == dict.fromkeys(names, (tag,))


def test_the_names_that_we_write_read_back():
    for tag in UPOS.names:
        assert [propose_tags(name, UPOS)[0] for name in standard_names(tag)] == [tag, tag]


def test_a_full_name_finds_the_tag_that_abbreviates_it():
    tagset = Tagset((Tag("vi", upos="VERB"), Tag("vt", upos="VERB")))
    proposed = [propose_tags(name, tagset) for name in ("Transitive verb", "v. intr.", "Verb")]
    assert proposed == [("vt",), ("vi",), ("vi", "vt")]


def test_a_dictionary_in_another_language_of_description(shared):
    headwords = read_dictionary(shared / "cases/category-names.lift").headwords
    assert [propose_tags(each.category, UPOS)[0] for each in headwords] == ["NOUN", "VERB", "ADJ"]


@pytest.mark.parametrize(
    ("used", "tag", "answer", "guess"),
    [
        ("vt vt v", "VERB", "v", "v"),
        ("vt vt vi", "VERB", "v", "vt"),
        ("vt", "VERB", "vt", "vt"),
        ("Verbo", "AUX", "Verbo", "Verbo"),
        ("dem", "PRON", "pro", "pro"),
        ("dem", "DET", "det", "dem"),
        ("NOUN", "VERB", "VERB", "VERB"),
        ("", "VERB", "VERB", "VERB"),
    ],
)
def test_an_answer_is_never_named_more_narrowly_than_it_was_given(used, tag, answer, guess):
    corpus = Corpus.from_tagged([[("ka", None), *(("ka", name) for name in used.split())]])
    names = OwnNames(UPOS, [corpus], {})
    assert (names.name(tag, "mi"), names.name(tag, "mi", guess=True)) == (answer, guess)


def test_a_tag_of_ones_own_keeps_its_name_unless_a_category_means_just_that():
    tagset = Tagset((Tag("N", upos="NOUN"), Tag("VT", upos="VERB"), Tag("VI", upos="VERB")))
    corpus = Corpus.from_tagged([[("ki", "noun"), ("ka", "v")]])
    names = OwnNames(tagset, [corpus], {"Transitive verb": ("VT",)})
    assert [names.name(tag, "ka") for tag in tagset.names] == ["noun", "VT", "VI"]


@given(st.sets(st.text("aé=+-@'\"1/, ", min_size=1, max_size=5), min_size=1, max_size=5))
def test_the_table_has_no_formulas_and_reads_back(tmp_path_factory, typed):
    names = {" ".join(name.split()) for name in typed} - {""}
    table = {name: CategoryRow(("-x",), propose_tags(name, UPOS), "=ka") for name in names}
    (path := tmp_path_factory.getbasetemp() / "categories.tsv").write_bytes(
        format_categories(table)
    )
    text = path.read_text("utf-8")
    assert text.startswith("\ufeff")
    assert not any(cell[:1] in tuple('=+-@"1') for cell in text.replace("\n", "\t").split("\t"))
    assert read_categories(path, Tagset((*UPOS.tags, Tag("-x")))) == table


def test_a_table_saved_in_a_legacy_encoding_says_how_to_save_it(tmp_path):
    (path := tmp_path / "categories.tsv").write_bytes("category\ttags\nprép\tADP".encode("cp1252"))
    with pytest.raises(TagsproutError, match=r"line 2: .* Unicode Text"):
        read_categories(path, UPOS)


def test_a_table_saved_with_every_cell_in_quotes(tmp_path):
    (path := tmp_path / "categories.tsv").write_text(
        '"category"\t"tags"\t"proposed"\n"x y"\t"ADV"\t""'
    )
    assert read_categories(path, UPOS)["x y"].tags == ("ADV",)
