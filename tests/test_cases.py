"""The kinds of fault that real files have shown, each in a small file of `../shared/cases`."""

import logging

import pytest

from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import UPOS
from tagsprout.formats.wordlists.categories import propose_tags
from tagsprout.formats.wordlists.dictionary import read_dictionary
from tagsprout.formats.wordlists.lexicon import read_lexicon
from tagsprout.project.reading import ReadOptions, read_texts
from tests.fieldwork import shown, translated

TAGGED = ["Tolu/NOUN wane/VERB ./PUNCT", "Pira/NOUN sun/VERB lo/ADV ./PUNCT"] * 5
ANALYSED = ["tolu/n waneka/v", "pirami/n sun/v"]
SENTENCES = {
    "space-columns.txt": TAGGED,
    "underscore.txt": TAGGED,
    "conll-short.conll": ["Tolu/NOUN wane/VERB", "Pira/NOUN sun/VERB"],
    "chunk-columns.txt": ["Tolu/NN wane/VB ./.", "Pira/NN sun/VB ./."],
    "conll-x.conll": ["Tolu/NOUN wane/VERB"],
    "conllup.conllup": ["Tolu/NOUN wane/VERB"],
    "slash-inner.pos": ["tolu/NN 3/4/CD wane/VB and/or/CC pira/NN"],
    "vrt-comment.vrt": ["Tolu/NOUN wane/VERB"],
    "vert-nonword.vert": ["tolu/NOUN wane/VERB", "pira/NOUN"],
    "vrt-entities.vrt": ["Tolu/NOUN &/CCONJ pira/NOUN </SYM"],
    "interlinear.txt": ["na bola ki", "ki bola na"],
    "toolbox-no-header.txt": ["tolu/n wane/v"],
    "toolbox-id-line.txt": ["tolu/n waneka/v"],
    "toolbox-marker-case.txt": ["tolu/NOUN wane/VERB"],
    "stem-choice.db": ["xinok/VI in/A1S", "tawil/VT wunaq/S"],
    "elan-no-word-tier.eaf": ANALYSED,
    "elan-morph-tier-name.eaf": ANALYSED,
    "elan-translation-name.eaf": ANALYSED,
    "flex-affix-category.flextext": ["toluka"],
    "docx-symbol.docx": ["tolu waŋe pira ."],
    "sheet-lemma.csv": ["Toluka/NOUN wanemi/VERB ./PUNCT", "Pirami/NOUN sunka/VERB ./PUNCT"],
    "cldf-examples.csv": ["Na bola ki ."],
    "heading-as-word.csv": ["the word is good ."],
    "one-column.csv": ["Xale bi dem na .", "Waaw , ñu ngi fi .", "Mu lekk ceeb ."],
    "invisible.txt": ["tolu wane pira ."] * 2,
    "verse-lines.txt": [
        "The dog ran .",
        "It was fast .",
        "He said ,",
        "go home and",
        "stay there .",
    ],
    "scripture.usfm": [
        *("The dog ran .", "It was fast .", "He said , Go home .", "Stay there ."),
        *("The man went home .", "Come here , he said ."),
    ],
}


@pytest.fixture
def case(shared):
    return lambda name, **how: read_texts(shared / "cases" / name, ReadOptions(**how)).documents[0]


@pytest.mark.parametrize("name", SENTENCES)
def test_words_and_categories(case, name):
    assert shown(case(name)) == SENTENCES[name]


@pytest.mark.parametrize(
    ("name", "suffix"),
    [
        *(
            (name, suffix)
            for name in ("space-columns.txt", "conll-short.conll", "chunk-columns.txt")
            for suffix in (".txt", ".conll", ".vert")
        ),
        *(("scripture.usfm", ".SFM"), ("scripture.usfm", ".txt"), ("underscore.txt", ".pos")),
        *(("conllup.conllup", ".conllu"), ("conllup.conllup", ".txt"), ("conll-x.conll", ".txt")),
        ("vert-nonword.vert", ".txt"),
    ],
)
def test_under_another_extension(shared, tmp_path, name, suffix):
    (path := tmp_path / f"a{suffix}").write_bytes((shared / "cases" / name).read_bytes())
    assert shown(read_texts(path).documents[0]) == SENTENCES[name]


@pytest.mark.parametrize(
    ("name", "sentence", "words", "count"),
    [
        ("tone-letters.txt", 0, "ma˥ to˧lu˩ wa˧˥ ne˨˩˦ .", 30),
        ("final-mark.txt", 0, "Արի՛ այստեղ ։", 32),
        ("rare-letter.txt", 400, "Tolu !gâi la : wane .", 403),
        ("ordinal.txt", 3, "Manche schliefen am 21 . August allein .", 120),
        ("ascii-stop.txt", 0, "ልጁ መጽሐፍ ፈለገ ::", 120),
    ],
)
def test_raw_text(case, name, sentence, words, count):
    sentences = shown(case(name))
    assert (sentences[sentence], len(sentences)) == (words, count)


def test_a_soft_hyphen_makes_no_second_word_and_stays_in_the_text(case):
    document = case("soft-hyphen.txt")
    assert document.corpus.counts[document.corpus.vocabulary.ids["Wasserfall"]] == 2
    assert document.forms()[1] == "Wasser\xadfall"


@pytest.mark.parametrize(
    ("name", "glosses", "translation"),
    [
        ("interlinear.txt", "1SG see dog dog see 1SG", "I see a dog."),
        ("cldf-examples.csv", "1SG see dog", "I see a dog."),
        ("toolbox-no-header.txt", "dog run", "The dog runs."),
        ("toolbox-id-line.txt", "dog run-PRS", "The dog runs."),
        *(
            (name, "dog run-PRS bird-PL sing", "the dog runs")
            for name in SENTENCES
            if ".eaf" in name
        ),
    ],
)
def test_glosses_and_translations(case, name, glosses, translation):
    document = case(name)
    assert (" ".join(document.glosses.values()), translated(document)[0]) == (glosses, translation)


@pytest.mark.parametrize(
    ("name", "references"),
    [
        ("verse-lines.txt", ["1", "1", "1", "4", "5"]),
        ("scripture.usfm", [*["MRK 1:1"] * 2, *["MRK 1:2"] * 3, "MRK 1:3"]),
        ("cldf-examples.csv", ["ex1"]),
        ("vert-nonword.vert", ["1", "2"]),
    ],
)
def test_references(case, name, references):
    assert list(case(name).references.values()) == references


@pytest.mark.parametrize(
    ("name", "left_out"),
    [
        ("scripture.usfm", ("\\s", "\\f")),
        ("chunk-columns.txt", ("column 3",)),
        ("toolbox-id-line.txt", ("\\id",)),
        ("cldf-examples.csv", ("Language_ID",)),
        ("elan-no-word-tier.eaf", ()),
    ],
)
def test_what_is_left_out_is_named(case, name, left_out):
    assert case(name).annotations.coverage.left_out == left_out


def test_a_lone_column_by_its_number(case):
    assert shown(case("one-column.csv", column="1")) == SENTENCES["one-column.csv"]


def test_agreement_is_no_part_of_speech():
    assert propose_tags("A1S", UPOS) == ()


def test_every_row_of_a_lexicon_is_an_entry_or_is_named(shared, caplog):
    with caplog.at_level(logging.INFO):
        lexicon = read_lexicon(shared / "cases/lexicon-spaces.tsv", UPOS)
    assert list(lexicon.entries) == ["xale", "bi", "kër"]
    assert "line 1 ('dem verb'), line 3 ('ci PREP'), line 4 ('lekk v')" in caplog.text


@pytest.mark.parametrize(
    ("name", "entries"),
    [("flex-sfm.sfm", "tolu/Noun wane/Verb"), ("variants.sfm", "tolu/n tolo/n tulu/n wane/v")],
)
def test_dictionaries(shared, name, entries):
    headwords = read_dictionary(shared / "cases" / name).headwords
    assert [f"{each.form}/{each.category}" for each in headwords] == entries.split()


def test_a_stray_byte_may_be_damage(case):
    with pytest.raises(TagsproutError, match=r"line 6.*0xA0.*damaged.*another encoding") as raised:
        case("stray-byte.txt")
    assert "1252" not in str(raised.value)
