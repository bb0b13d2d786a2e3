import pytest

from tagsprout.core.annotations import Morpheme
from tagsprout.formats.fieldwork.flex import flex_morpheme
from tagsprout.formats.words import Word, split_morphemes, stem_category


@pytest.mark.parametrize(
    ("morphs", "category", "lemma"),
    [
        ([("stem", "v"), ("suffix", "v:Any")], "v", "cf"),
        ([("stem", "v"), ("suffix", "v>n"), ("suffix", "n:Number")], "n", ""),
        ([("stem", "v"), ("suffix", "Any>Any")], "v", "cf"),
        ([("prefix", "vt>vi"), ("root", "vt"), ("suffix", "v>n")], "", ""),
        ([("stem", "n (II)"), ("stem", "n")], "n", ""),
        ([("stem", "n"), ("stem", "v")], "", ""),
        ([("stem", "n"), ("stem", "own name")], "", ""),
        ([("prefix", "v:Any"), ("suffix", "v>n")], "", ""),
        ([("suffix", "v:Any")], "", "cf"),
        ([("enclitic", "prt")], "prt", "cf"),
    ],
)
def test_a_words_category_as_flex_gives_it(morphs, category, lemma):
    word = Word.of("x", [flex_morpheme("x", "", msa, "cf", kind) for kind, msa in morphs])
    assert (word.category, word.lemma) == (category, lemma)


@pytest.mark.parametrize(
    ("form", "categories", "expected"),
    [
        ("x-in-ok", "COM-A1S-VI", "VI"),
        ("sing-er", "v-v>n", "n"),
        ("sing-er", "v-v->n", "n"),
        ("ka-su", "n-v", ""),
        ("ka-su", "COM-XYZ", ""),
        ("ka-su", "***-n", ""),
        ("anak-anak", "n", "n"),
    ],
)
def test_a_stem_that_is_not_marked(form, categories, expected):
    assert stem_category(split_morphemes(form, "", categories)) == expected


def test_hyphens_show_a_morphemes_kind():
    assert split_morphemes("=ka", "Q") == [Morpheme("=ka", "Q", kind="enclitic")]
