import pytest

from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import UPOS, Tag, Tagset
from tagsprout.formats.wordlists.categories import propose_tags
from tagsprout.formats.wordlists.dictionary import Headword, read_dictionary

CLEAN = (Headword("mi", "pron"), Headword("ka", "n"), Headword("ka", "v"))


@pytest.mark.parametrize(
    "text",
    [
        "mi\tpron\nka\tn, v\n",
        "mi,pron,class\nka,n,word\nka,v,label\n",
        "mi,pron,I\nka,n,dog\nka,v,bark\n",
        "1;mi;I;pron\n2;ka₁;dog;n\n3;ka₂;bark;v\n",
        "My dictionary\n\nGloss\tPart of speech\tHeadword\nI\tpron\tmi\ndog\tn/v\tka\n\t\tsu\n",
        "No.,Wolof,POS\n1,mi,pron\n2,ka,n; v\n",
        "lemma\tsorte\nmi\tpron\nka\tn|v\n",
        "\\_sh v3.0 400 MDF\n\\lx mi\n\\ps pron\n\\lc\n\\lx ka\n\\hm 1\n\\ps n\n\\sn 2\n\\ps v\n",
        "\\lx mi\n\\ps pron\n\\se ka\n\\ps n, v\n",
    ],
)
def test_dictionaries_as_people_keep_them(tmp_path, text):
    (tmp_path / "words.txt").write_text(text, encoding="utf-8")
    assert read_dictionary(tmp_path / "words.txt").headwords == CLEAN


def test_hyphens_mark_stems_affixes_and_clitics(tmp_path):
    (tmp_path / "a.tsv").write_text(
        "-soma\tv\n-ni\tsfx\nku-\tinfl\n=ka\tprt\n-\tpunct\nmi\tn\n-s\tn"
    )
    assert read_dictionary(tmp_path / "a.tsv").headwords == (
        Headword("soma", "v"),
        Headword("ni", "sfx", "suffix"),
        Headword("ku", "infl", "prefix"),
        Headword("ka", "prt", "clitic"),
        Headword("-", "punct"),
        Headword("mi", "n"),
        Headword("s", "n", "suffix"),
    )


def test_the_apalai_dictionary(shared):
    headwords = read_dictionary(shared / "samples/flex/apalai.lift").headwords
    assert {Headword("kae", "Adverb"), Headword("hxo", "Particle", "clitic")} <= set(headwords)
    assert {each.kind for each in headwords if each.form == "no"} == {"suffix"}


def test_the_pemon_dictionaries(shared):
    modern = read_dictionary(shared / "samples/toolbox/pem_lex_tb.txt").headwords
    assert {Headword("echi", "vi"), Headword("kon", "sfx", "suffix")} <= set(modern)
    legacy = read_dictionary(shared / "samples/toolbox/pem_lex_sb.db", "windows-1252").headwords
    assert Headword("eporü", "vt") in legacy


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mi\nka\n", "No headword"),
        ("\\ref 1\n\\tx mi ka\n", r"needs \\lx"),
        ("headword,category\n" + "".join(f"n,w{at}\n" for at in range(1001)), "swapped"),
    ],
    ids=["no categories", "a text", "swapped"],
)
def test_what_is_no_dictionary_is_refused(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(TagsproutError, match=message):
        read_dictionary(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("category", "tags"),
    [
        ("VERB", "VERB"),
        ("Verb", "VERB AUX"),
        ("v. tr.", "VERB"),
        ("Intransitive verb", "VERB"),
        ("n.f.", "NOUN"),
        ("Proper Noun", "PROPN"),
        ("verbal noun", "NOUN"),
        ("Inalienable noun", "NOUN"),
        ("conj", "CCONJ SCONJ"),
        ("Postposition", "ADP"),
        ("x", "X"),
        ("class a", ""),
        ("v>n", ""),
    ],
)
def test_proposed_tags(category, tags):
    assert propose_tags(category, UPOS) == tuple(tags.split())


def test_a_category_covers_the_finer_tags_of_ones_own_tagset():
    tagset = Tagset((Tag("NN", upos="NOUN"), Tag("NNS", upos="NOUN"), Tag("IDEO")))
    assert propose_tags("noun", tagset) == ("NN", "NNS")
    assert propose_tags("nns", tagset) == ("NNS",)
    assert propose_tags("ideo.", tagset) == ("IDEO",)
    assert propose_tags("v", tagset) == ()


def test_other_xml_is_not_read_as_a_table(shared):
    with pytest.raises(TagsproutError, match="not a LIFT dictionary"):
        read_dictionary(shared / "samples/flex/apalai.flextext")


def glossed(path, text):
    path.write_text(text, encoding="utf-8")
    dictionary = read_dictionary(path)
    return [
        (each.form, each.category, *(gloss.text for gloss in dictionary.glosses.get(each, ())))
        for each in dictionary.headwords
    ]


@pytest.mark.parametrize(
    "text",
    [
        "\\lx ka\n\\ps n\n\\ge dog\n\\de a pet\n\\ps v\n\\ge bark\n\\lx su\n\\de what\n",
        "headword,pos,gloss\nka,n,dog\nka,v,bark\nsu,,what\n",
    ],
)
def test_each_category_keeps_its_own_glosses(tmp_path, text):
    expected = [("ka", "n", "dog"), ("ka", "v", "bark"), ("su", "", "what")]
    assert glossed(tmp_path / "a.txt", text) == expected


def test_glosses_alone_make_a_dictionary(tmp_path):
    assert glossed(tmp_path / "a.csv", "Wolof,English\nxaj,dog\n") == [("xaj", "", "dog")]


def test_lift_variants_compounds_and_sound_files(tmp_path):
    def entry(form, rest):
        audio = f'<form lang="qaa-Zxxx-x-audio"><text>{form}.wav</text></form>'
        unit = f'<lexical-unit>{audio}<form lang="qaa"><text>{form}</text></form></lexical-unit>'
        return f'<entry id="{form}">{unit}{rest}</entry>'

    def link(main, trait):
        return f'<relation type="_component-lexeme" ref="{main}"><trait name="{trait}"/></relation>'

    senses = (
        '<sense><grammatical-info value="n"/><gloss lang="en"><text>dog</text></gloss></sense>'
        '<sense id="s2"><grammatical-info value="v"/></sense>'
    )
    entries = [
        entry("ga", link("ka", "variant-type")),
        entry("ka", senses),
        entry("qa", link("s2", "variant-type")),
        entry("kasu", link("ka", "complex-form-type")),
    ]
    assert glossed(tmp_path / "a.lift", f"<lift>{''.join(entries)}</lift>") == [
        *(("ga", "n", "dog"), ("ga", "v"), ("ka", "n", "dog"), ("ka", "v")),
        *(("qa", "v"), ("kasu", "")),
    ]
