import random
import textwrap
import unicodedata

import pytest

from tagsprout.core.annotations import Annotations, Translation
from tagsprout.core.document import Prose
from tagsprout.core.settings import Orthography
from tagsprout.project.reading import read_string
from tagsprout.segment.sentences import split_text
from training.treebanks import read_sentences


def sentences(text, **settings):
    document = read_string(text, Orthography(**settings)).documents[0]
    return [document.sentence_text(s) for s in range(document.corpus.sentence_count)]


@pytest.mark.parametrize(
    "expected",
    [
        ["वे गए.", "हम आए।"],
        ["ის მოვიდა.", "ჩვენ წავედით."],
        ["mi ka.", "su ta?", "na."],
        ["MI KA.", "SU TA A.", "NA SU."],
        ["Mi ka.", '"Su ta!"', "(Na ko.)", "Mi."],
        ["Mi ka.", "« Su ta. »", "Na ko."],
        ["Mi ka.", "Su ta.", "Mi na.", "Ko su.", '"Na?" ko mi.'],
        ["1. Mi ka su.", "2. Ta 3.5 na."],
        ["He is 12.", "She is 5."],
        ["Ask J. Doe, e.g. now.", "Go."],
    ],
)
def test_marks_end_sentences(expected):
    assert sentences(" ".join(expected)) == expected


def test_marks_of_other_scripts():
    assert sentences("ልጁ፡መጣ፡፡ እሷ፡ሄደች።") == ["ልጁ መጣ፡፡", "እሷ ሄደች።"]
    assert sentences("他说：“好。”我们走。") == ["他说：“好。”", "我们走。"]


def test_own_sentence_ends():
    assert sentences("mi ka // su ta //", sentence_ends="/") == ["mi ka //", "su ta //"]


def test_a_wrapped_sentence_is_one():
    assert sentences("mi ka\nsu.") == ["mi ka su."]
    assert sentences("ta na ko mi ka su ta na.\n" * 30 + "mi ka\nsu.\n")[-1] == "mi ka su."


def test_a_transcript_has_a_sentence_a_line():
    lines = ["mi ka su", "ta na ko", "mi ka su?", "ta na"] * 5
    assert sentences("\n".join(lines)) == lines


def test_a_blank_line_ends_a_sentence():
    assert sentences("Title\n \nmi ka.") == ["Title", "mi ka."]


def test_the_setting_decides_line_breaks():
    assert sentences("mi ka\nsu.", line_breaks="end") == ["mi ka", "su."]
    assert sentences("mi ka\nsu", line_breaks="wrap") == ["mi ka su"]


@pytest.mark.parametrize("treebank", ["Wolof-WTB", "Uyghur-UDT", "Georgian-GLC", "German-GSD"])
@pytest.mark.parametrize("width", [40, 72, 120])
def test_wrapping_prose_changes_nothing(shared, treebank, width):
    path = next((shared / "corpora" / "ud" / treebank).glob("*test*"))
    prose = " ".join(sentence.text for sentence in list(read_sentences(path))[:100])
    wrapped = textwrap.fill(prose, width, break_on_hyphens=False, break_long_words=False)
    assert sentences(wrapped, infer=False) == sentences(prose, infer=False)


def test_no_sentence_crosses_an_utterance_and_translations_follow():
    said = Annotations(titles={0: "Rain"}, translations={0: (Translation("I go. Rain"),)})
    prose = Prose("a", "elan", "mi ka. su\nta", ((0, 9), (10, 12)), said)
    document = split_text(prose, Orthography(line_breaks="wrap"))
    assert list(document.corpus.sentences()) == [["mi", "ka", "."], ["su"], ["ta"]]
    assert document.translations == dict.fromkeys([0, 1], (Translation("I go. Rain"),))
    assert document.titles == {0: "Rain"}


@pytest.mark.parametrize(
    "parts",
    [
        ["वह 10:30 पर गया|", "हम आए ||", "ठीक है|"],
        ["Արի այստեղ:", "Ժամը 10:30 է:", "Գնա տուն:"],
        ["Τι κάνεις;", "Είμαι καλά."],
        ["The word λόγος; Its sense | is wide."],
    ],
)
def test_an_ascii_mark_that_is_typed_for_the_scripts_own(parts):
    assert sentences(" ".join(parts)) == parts


def test_korean_in_separate_letters_is_split_as_in_syllables():
    text = "그는 한.미 회담에 갔다. 끝이다."
    apart = unicodedata.normalize("NFD", text)
    assert sentences(apart) == [unicodedata.normalize("NFD", each) for each in sentences(text)]


@pytest.mark.parametrize("seed", range(5))
def test_text_is_split_alike_however_it_is_composed(seed):
    parts = [*' . \n"É1', "é.", " É. ", "é.g.", "ébènë.", " Ça", 'و"أر', "が", "한.", "≠", "\u0958"]
    text = "".join(random.Random(seed).choices(parts, k=800))
    found = []
    for typed in (text, *(unicodedata.normalize(form, text) for form in ("NFC", "NFD"))):
        document = split_text(Prose("text", "text", typed), Orthography())
        assert "".join(document.forms()) == "".join(typed.split())
        words = [unicodedata.normalize("NFC", form) for form in document.forms()]
        assert words == document.corpus.words(0, len(words))
        found.append((words, document.corpus.offsets.tolist()))
    assert found[0] == found[1] == found[2]
