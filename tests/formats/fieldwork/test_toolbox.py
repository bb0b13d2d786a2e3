import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.errors import TagsproutError
from tagsprout.formats.fieldwork.toolbox import read_toolbox
from tests.fieldwork import (
    categorised_sentences,
    pairs,
    shown,
    tagged,
    translated,
    utterances,
    write_toolbox,
)


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    path = tmp_path_factory.mktemp("toolbox") / "text.db"

    def saved(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return saved


def test_columns_that_align_by_bytes(shared):
    document = read_toolbox(shared / "samples/toolbox/pem_txt_tb.txt")
    assert shown(document)[0] == (
        "sörö/dem penatokon/n apaurai/n tüpü/n me'yan/vi ikowampösakon/vi ekare/n "
        "wakü/n pe/postp ipoi/postp chinoro/adv tok/pro nekama/vi neke/ADV"
    )
    assert document.glosses[5] == "3-delay-PST-PL"
    assert translated(document)[1].startswith("Desde que")


def test_a_legacy_file_needs_its_encoding(shared):
    path = shared / "samples/toolbox/pem_txt_sb.db"
    with pytest.raises(TagsproutError, match=r"line 7.*`encoding="):
        read_toolbox(path)
    document = read_toolbox(path, "windows-1252")
    assert shown(document)[0] == "kaikuse/n ya/postp rö/part konok/n eseporü'pö/vt"
    assert translated(document)[2].endswith("weil sie im Freien sind.“")


@pytest.mark.parametrize(
    ("name", "encoding", "tier", "lines"),
    [
        ("pem_txt_tb.txt", "utf-8", None, 4),
        ("pem_txt_tb.txt", "utf-8", "otx", 2),
        ("pem_txt_sb.db", "cp1252", None, 9),
    ],
)
def test_a_sample_comes_back_with_only_lines_of_guesses_added(
    shared, save, name, encoding, tier, lines
):
    path = shared / "samples/toolbox" / name
    text = tagged(read_toolbox(path, encoding, tier))
    after = write_toolbox(path, text, encoding, tier)
    assert re.subn(rb"\r\n\\tsp( +NOUN\?)+", b"", after) == (path.read_bytes(), lines)
    again = tagged(read_toolbox(save(after), encoding, tier))
    assert shown(again.document) == shown(text.document)
    assert write_toolbox(save(after), again, encoding, tier) == after


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("\\tx kasumi ta\n\\mb ka- sumi ta\n\\ps agr- v n", "kasumi/v ta/n"),
        ("\\tx\tkasumi\tta\n\\ps\tv -sfx\tn", "kasumi/v ta/n"),
        ("\\tx kasumi ta\n\\mb kasu-mi ta\n\\ps v-sfx n", "kasumi/v ta/n"),
        ("\\tx kasumi   ta\n\\mb ka  sumi ta\n\\ps pfx v    n", "kasumi/v ta/n"),
        ("\\tx mi ka su\n\\mb mi ka su\n\\ps    v  n", "mi ka/v su/n"),
        ("\\tx mi  ka\n\\mb *mi ka\n\\ps *** v", "mi ka/v"),
        ("\\tx\u00a0mi\u00a0ka\n\\ps n v", "mi/n ka/v"),
        ("\\tx mi kasu ta\n\\ps pro v", "mi kasu ta"),
        ("\\tx «mi ka:, su?\n\\mb mi  ka:  su\n\\ps pro v    n", "« mi/pro ka:/v , su/n ?"),
        ("\\tx 'olu - !na\u200b\n\\ps n v", "'olu/n - !na/v"),
        ("\\tx Mi ka.\n\\wd mi ka\n\\mb mi ka\n\\ps n  v", "mi/n ka/v"),
    ],
)
def test_categories_reach_the_right_words_or_none(save, lines, expected):
    assert shown(tagged(read_toolbox(save(f"\\ref 1\n{lines}\n"))).document) == [expected]


def test_a_text_with_no_analysis_is_prose_and_keeps_answers(save):
    path = save("\\_sh v3.0\n\\ref 1\n\\ft I go\n\\tx mi   kasumi\nsu.\n\\ref 2\n\\tx ba\n")
    prose = read_toolbox(path)
    assert (utterances(prose), translated(prose)) == (["mi kasumi su.", "ba"], {0: "I go"})
    after = write_toolbox(path, tagged(prose, "ADV", answered=[1]))
    assert b"su.\n\\tsp ADV? ADV    ADV?\n" in after
    assert shown(read_toolbox(save(after))) == ["mi kasumi/ADV su .", "ba"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\\lx ka\n\\ps n\n", "`dictionary="),
        ("\\ref 1\n\\vern mi ka\n", r"markers are \\ref \\vern.*`tier="),
        ("mi ka\n", "not a Toolbox file"),
    ],
)
def test_another_kind_of_file_is_named(save, content, message):
    with pytest.raises(TagsproutError, match=message):
        read_toolbox(save(content))


@given(categorised_sentences, st.sampled_from([len, lambda text: len(text.encode())]))
def test_padded_columns_are_read_as_they_were_written(save, sentences, width):
    lines = []
    for sentence in sentences:
        columns = [(form, f"{form} -a", f"{tag} -sfx") for form, tag in sentence]
        lines.append("\\ref")
        for row, marker in enumerate(["tx", "mb", "ps"]):
            cells = (c[row] + " " * (max(map(width, c)) - width(c[row])) for c in columns)
            lines.append(f"\\{marker} {' '.join(cells)}")
        lines.append("\\ft")
    assert pairs(read_toolbox(save("\r\n".join(lines)))) == sentences


def test_what_a_record_says_of_itself_and_what_is_left_out(save):
    head = "\\id Dogs\n\\ref d.1\n\\ELANBegin 00:01:02.5\n\\ELANEnd 63.250\n\\ELANParticipant Ana\n"
    body = "\\tx mi kasu ta\n\\ge 1SG go\n\\ps n v n\n\\fte I go\n\\ftn Voy\n\\nt Fast.\n"
    document = read_toolbox(save(f"{head}{body}\\ref d.2\n\\fte Lost\n"))
    assert (document.titles, document.references) == ({0: "Dogs"}, {0: "d.1"})
    assert (document.speakers, document.times) == ({0: "Ana"}, {0: (62_500, 63_250)})
    assert [each.text for each in document.translations[0]] == ["I go", "Voy"]
    assert document.annotations.coverage.left_out == (
        "\\nt",
        "1 line of analysis that cannot be aligned with the words",
        "1 translation with no text",
    )


def test_a_marker_is_not_taken_for_a_longer_one(save):
    path = save("\\utterance_id a.001\n\\utterance mi ka\n\\eng I go\n")
    for tier in (None, "utterance"):
        prose = read_toolbox(path, tier=tier)
        assert utterances(prose) == ["mi ka"]
        assert prose.annotations.translations == {0: (("I go", "en"),)}
