"""Inference from a text's statistics, and the check that the report shows."""

import tomllib

import pytest
import regex

from tagsprout.core.settings import Orthography
from tagsprout.project.reading import read_string, read_texts
from tagsprout.segment.check import check_orthography
from training.treebanks import read_sentences


def treebank_text(shared, name):
    path = next((shared / "corpora" / "ud" / name).glob("*test*"))
    return "\n".join(sentence.text for sentence in read_sentences(path))


def findings(text, **settings):
    texts = read_string(text, Orthography(**settings))
    return check_orthography(texts.documents, texts.orthography).findings


@pytest.mark.parametrize(
    ("name", "letters", "present"),
    [
        ("amh", "", ["ሰው", "።"]),
        ("bod", "", ["ཐོབ", "།"]),
        ("yor", "", ["ẹ̀tọ́"]),
        ("tur", "", ["İnsan"]),
        ("pes_1", "", ["آزادی\u200cهای"]),
        ("heb", "", ["אדם"]),
        ("hin", "", ["अधिकारों", "।"]),
        ("tha", "", ["สิทธิ"]),
        ("cmn_hans", "", ["权利", "。"]),
        ("haw", "‘", ["‘ana", "‘A’ole", "ho’i"]),
        ("mam", "'", ["tx'ot'", "b'ix"]),
        ("ztu", "':", ["bu:unny", "x:te:e'", "si:i:i'"]),
        ("fuf_adlm", "", ["𞤲𞤫𞤯𞥆𞤮"]),
        ("jav_java", "", ["꧉"]),
        ("khk_mong", "", ["ᠡᠷᠬᠡ\u202fᠲᠡᠢ", "ᠨᠡᠷ\u180eᠡ"]),
    ],
)
def test_the_declaration_in_many_scripts(shared, name, letters, present):
    texts = read_texts([shared / "samples" / "udhr" / f"{name}.txt"])
    words = texts.corpus.vocabulary.words
    assert texts.orthography.letters == letters
    assert set(present) <= set(words)
    assert not [word for word in words if regex.search(r"^\p{M}.|^[\p{Cf}\s]|[\p{Cf}\s]$", word)]
    assert texts.corpus.lengths.max() < 250
    assert texts.orthography.case_folding == ("turkic" if name == "tur" else "default")


@pytest.mark.parametrize("word", ["'olu", "k'a'", "ka:n", "sḵwx̱wú7mesh", "!nâ", "|xam", "ma?"])
def test_a_mark_used_as_a_letter_is_found(word):
    text = f"mi {word} su ta?a. " * 20 if "?" in word else f"mi {word} su ta. " * 20
    assert word in read_string(text).corpus.vocabulary.words


def test_quotation_marks_and_exclamations_are_not_letters(shared):
    assert read_string("Mi 'ka su' ta! Su ka: 'mi' ta. " * 20).orthography.letters == ""
    for name in ("English-EWT", "Turkish-Kenet", "Irish-IDT", "Chinese-GSD"):
        assert read_string(treebank_text(shared, name)).orthography.letters == ""


def test_elisions_are_clitics_but_ejectives_are_not(shared):
    french = read_string(treebank_text(shared, "French-Sequoia"))
    assert {"l'", "d'", "qu'"} <= set(french.orthography.clitics)
    mayan = read_string(treebank_text(shared, "Kiche-IU").replace("ʼ", "'"))
    assert (mayan.orthography.letters, mayan.orthography.clitics) == ("'", ())


def test_inferring_again_adds_nothing(shared):
    text = treebank_text(shared, "Maltese-MUDT")
    once = read_string(text).orthography
    assert read_string(text, once).orthography == once
    assert read_string(text, Orthography(infer=False)).orthography == Orthography(infer=False)


def test_a_verb_that_always_ends_the_sentence_is_no_abbreviation():
    assert read_string("Mi ka su. Ta na su. " * 20).corpus.sentence_count == 40
    assert read_string("mi ka su. ta na su. " * 20).corpus.sentence_count == 40


def test_titles_and_measures_are_abbreviations():
    text = "Mi ka Dr. Obi su. Ka su ca. 5 mi. Su mi ka. Mi su ka. " * 5
    assert read_string(text).orthography.abbreviations == ("ca.", "dr.")


def test_tokenised_text_teaches_how_to_split_raw_text():
    learned = read_string("Mr. Obi 's dog saw l' eau .\n" * 5, format="tokens").orthography
    raw = read_string("Mr. Obi's dog saw l'eau.", learned)
    assert list(raw.corpus.sentences()) == [["Mr.", "Obi", "'s", "dog", "saw", "l'", "eau", "."]]


def test_the_check_proposes_the_setting_that_fixes_a_rare_letter():
    text = "mi ka su ta. " * 50 + "!nâ su."
    (finding,) = findings(text)
    assert (finding.kind, finding.applied, finding.examples) == ("letter", False, ("!nâ",))
    setting, option = finding.fix.split(", or ")
    assert option == "--letters '!'"
    fixed = tomllib.loads(setting)
    assert "!nâ" in read_string(text, Orthography(**fixed)).corpus.vocabulary.words
    assert findings(text, **fixed)[0].applied


def test_the_check_finds_look_alike_spellings():
    found = findings("ta'an ta'an ta’an сор cop cop", infer=False)
    assert [finding.examples for finding in found] == [("ta’an ×1, ta'an ×2",), ("сор ×1, cop ×2",)]
    assert "U+2019" in found[0].fix


def test_the_check_counts_characters():
    texts = read_string("aa b. aa")
    characters = check_orthography(texts.documents, texts.orthography).characters
    assert [(c.character, c.count, c.role) for c in characters] == [
        ("a", 4, "letter"),
        ("b", 1, "letter"),
        (".", 1, "sentence end"),
    ]


def test_turkic_case_folding():
    assert set(map(Orthography(case_folding="turkic").lower, ["İki", "iki", "IŞIK", "ışık"])) == {
        "iki",
        "ışık",
    }


def test_only_raw_text_is_asked_about_its_marks():
    def asked(format):
        texts = read_string("mi ka:n su ta.\n" * 30, format=format)
        findings = check_orthography(texts.documents, texts.orthography).findings
        return any(finding.kind == "letter" for finding in findings)

    assert asked("text")
    assert not asked("tokens")
