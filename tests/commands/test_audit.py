import pytest

from tagsprout.commands.audit import audit, audit_page
from tagsprout.core.errors import TagsproutError

NOUNS = ["ka", "lo", "nu", "te", "si", "<i>"]
CLEAN = [f"a/DET {noun}/NOUN {verb}/VERB" for noun in NOUNS for verb in ("ran", "sat", "hid")]


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def test_the_command_lists_a_wrong_tag_first_with_its_place(run, tmp_path):
    first = write(tmp_path / "one.pos", CLEAN)
    second = write(tmp_path / "two.pos", [*CLEAN[:4], "", "a/DET <i>/VERB sat/VERB"])
    output = run("audit", first, second, "--html", tmp_path / "audit.html").stdout
    header, top, *_ = (line.split("\t") for line in output.splitlines())
    row = dict(zip(header, top, strict=True))
    assert row["file"].endswith("two.pos")
    assert top[2:8] == ["6", "5", "2", "<i>", "VERB", "NOUN"]
    assert row["context"] == "a [<i>] sat"
    assert "<i>" not in (tmp_path / "audit.html").read_text(encoding="utf-8")


def test_a_held_out_tagger_catches_a_word_that_occurs_once(tmp_path):
    found = audit([write(tmp_path / "one.pos", [*CLEAN * 3, "a/DET zo/DET ran/VERB"])]).findings
    assert [(error.line.word, error.suggestion) for error in found] == [("zo", "NOUN")]
    assert found[0].reason.startswith("a tagger trained on the rest says NOUN")


def test_a_file_with_no_sentence_breaks_is_still_checked(tmp_path):
    line = " ".join([*CLEAN, "a/DET ka/VERB ran/VERB"])
    found = audit([write(tmp_path / "one.pos", [line])]).findings[0]
    assert (found.line.word, found.tag, found.suggestion) == ("ka", "VERB", "NOUN")


@pytest.mark.parametrize("lines", [["a/DET"], ["a/DET", "b/DET"], CLEAN])
def test_a_consistent_corpus_has_no_findings_however_small(tmp_path, lines):
    found = audit([write(tmp_path / "one.pos", lines)])
    assert (found.findings, found.drift) == ([], [])
    assert "Nothing in the corpus" in audit_page(found)


def test_files_are_the_sections_of_a_words_plot(tmp_path):
    write(tmp_path / "early.pos", CLEAN)
    write(tmp_path / "late.pos", [line.replace("DET", "PRON") for line in CLEAN])
    found = audit([tmp_path])
    assert found.sections == ["early.pos", "late.pos"]
    assert [drift.counts for drift in found.drift] == [{"DET": [18, 0], "PRON": [0, 18]}]
    assert audit_page(found).count("<polyline") == 2
    with pytest.raises(TagsproutError, match="no tagged use of 'zz'"):
        audit([tmp_path], words=["zz"])
