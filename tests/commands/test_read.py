import io
import json

import pytest

import tagsprout
from tagsprout.project.reading import read_texts
from tagsprout.project.reading.summary import describe_formats


def test_a_summary_says_what_was_used_and_left_out(shared):
    [summary] = tagsprout.read_files(shared / "cases/toolbox-id-line.txt")
    assert (summary.format, summary.option, summary.left_out) == ("toolbox", "tier", ("\\id",))
    assert (summary.used["\\ps"], summary.choices[:2]) == ("category", ("\\ref", "\\tx"))
    counts = {"sentences": 1, "words": 2, "categories": 2, "glosses": 2, "translations": 1}
    assert (summary.counts, summary.categories) == (counts, {"n": 1, "v": 1})
    [first] = summary.sentences
    assert (first.reference, first.glosses) == ("a.001", ("dog", "run-PRS"))


def test_a_dictionary_is_shown_as_one(shared):
    files = [shared / "cases/flex-sfm.sfm", shared / "cases/conll-x.conll"]
    dictionary, text = tagsprout.read_files(files)
    assert (dictionary.counts["headwords"], text.format) == (2, "conllx")
    assert (dictionary.used["\\ps_Eng"], dictionary.left_out) == ("category", ("\\sn",))


def test_a_line_for_each_format(shared):
    names = ("toolbox-id-line.txt", "scripture.usfm", "stem-choice.db")
    toolbox, usfm = describe_formats(read_texts([shared / "cases" / n for n in names]).documents)
    assert toolbox.startswith("Read 2 files as Toolbox: 3 sentences, 6 words, 6 categories, 2 gl")
    assert usfm.endswith("Used: \\v as text. Left out: \\s, \\f.")


def test_the_command_shows_words_above_their_analyses(shared, run):
    shown = run("read", shared / "cases/toolbox-id-line.txt").stdout
    assert "  tolu  waneka\n  n     v\n  dog   run-PRS\n  ‘The dog runs.’\n" in shown
    assert "Left out:   \\id" in shown


def test_the_command_converts_with_the_files_own_categories(shared, run):
    done = run("read", shared / "cases/own-categories.flextext", "--to", "jsonl")
    token = json.loads(done.stdout.splitlines()[0])["tokens"][1]
    assert [token[key] for key in ("form", "category", "gloss", "lemma")] == [
        "bola",
        "vt",
        "see",
        "bol",
    ]


@pytest.mark.parametrize("to", ["conllu", "vertical", "slash"])
@pytest.mark.parametrize("name", ["verse-lines.txt", "underscore.txt", "conllup.conllup"])
def test_what_is_converted_reads_back(shared, tmp_path, name, to):
    path = tmp_path / "converted"
    [before] = tagsprout.convert_files(shared / "cases" / name, path, to)
    [after] = tagsprout.read_files(path, tagsprout.ReadOptions(to))
    assert [s.words for s in after.sentences] == [s.words for s in before.sentences]
    assert after.categories == before.categories


def test_converting_never_overwrites_an_input_or_guesses_a_format(tmp_path):
    (path := tmp_path / "a.vert").write_text("mi\tN\n")
    with pytest.raises(tagsprout.TagsproutError):
        tagsprout.convert_files(path, path)
    with pytest.raises(tagsprout.TagsproutError, match="`to=`"):
        tagsprout.convert_files(path, io.BytesIO(), "flex")
    assert path.read_text() == "mi\tN\n"


def test_a_bad_file_does_not_hide_the_others(tmp_path, run):
    contents = {"a.conllu": b"1\tmi\n", "b.txt": b"mi su.", "c.txt": b"b\xe9.", "d.lift": b"<"}
    contents |= {"e.xlsx": b"no", "f.eaf": b"<", "g.txt": b"ko pe."}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    done = run("read", *(tmp_path / name for name in ["gone.txt", *contents]), fails=True)
    assert "  mi  su  .\n" in done.stdout and "  ko  pe  .\n" in done.stdout
    assert done.stderr.count("Error: ") == 6
    with pytest.raises(tagsprout.TagsproutError):
        tagsprout.read_files([tmp_path / "b.txt", tmp_path / "c.txt"])


@pytest.mark.parametrize(
    ("table", "format"),
    [
        ("word\ttags\nmi\tPRON\nwax\tNOUN VERB\n", "lexicon"),
        ("mi\tPRON\nsu\tADP\n", "lexicon"),
        ("word\tpos\nmi\tpro\nsu\tv\n.\tpunct\n", "spreadsheet"),
        ("word\tpos\nmi\tpro\nsu\tv\nmi\tpro\n", "spreadsheet"),
        ("id\ttext\n1\tmi su\n", "spreadsheet"),
    ],
)
def test_a_lexicon_is_told_from_a_text_with_a_word_in_each_row(tmp_path, table, format):
    (path := tmp_path / "table.tsv").write_text(table)
    assert tagsprout.read_files(path)[0].format == format
