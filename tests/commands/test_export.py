import io
import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import openpyxl
import pytest

from tagsprout.commands.export import export
from tagsprout.commands.induce import induce
from tagsprout.commands.search import search
from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import UPOS
from tagsprout.formats.fieldwork.flex import read_flex
from tagsprout.formats.wordlists.lexicon import read_lexicon
from tagsprout.project.reading import read_texts
from tagsprout.session.session import Session
from tests.fieldwork import eaf, flextext, item, only_adds_lines, shown, words

SOURCES = {
    "a/story.flextext": flextext(
        words(item("txt", "mi") + item("gls", "I") + item("pos", "pro"), item("txt", "tana"))
        + item("gls", "I sing")
    ),
    "b/story.flextext": flextext(words(item("txt", "su"), item("txt", "=ka"))),
    "notes.txt": "\\_sh v3.0\n\\ref 1\n\\tx mi  su tana\n\\ps pro\n",
    "talk.eaf": eaf(("tx", "", "", [("a1", (0, 1), "su be\u0301.")])),
    "tree.conllu": "1\tbe\u0301\t_\tADJ\t_\t_\t0\troot\t_\t_\r\n",
}
WORDS = ["mi", "tana", "su", "=ka", "mi", "su", "tana", "su", "bé", ".", "bé"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    for name, content in SOURCES.items():
        (folder / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "texts" / name).write_bytes(content.encode())
    (folder / "words.tsv").write_text("su\tVERB\n")
    return induce(folder / "texts", folder / "project", lexicon=folder / "words.tsv").path


def tokens(path):
    corpus = read_texts([path]).corpus
    return corpus.words(0, len(corpus)), [corpus.tagset.names[tag] for tag in corpus.tags]


@pytest.mark.parametrize("name", ["out.conllu", "out.pos", "out.vrt"])
def test_the_corpus_reads_back_the_same(project, tmp_path, name):
    assert export(project, tmp_path / name) == [tmp_path / name]
    forms, tags = tokens(tmp_path / name)
    assert (forms, tags) == (WORDS, tokens(project / "tagged.conllu")[1])
    assert (tags[0], tags[2], tags[-1]) == ("PRON", "VERB", "ADJ")


def test_conllu_passes_the_official_validator(project, tmp_path):
    export(project, tmp_path / "out.conllu")
    validator = shutil.which("udvalidate", path=Path(sys.executable).parent)
    command = [validator, "--level", "1", "--lang", "ud", tmp_path / "out.conllu"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_json_lines(project):
    stream = io.BytesIO()
    export(project, stream, "jsonl")
    sentences = [json.loads(line) for line in stream.getvalue().splitlines()]
    assert sentences[0]["document"] == "a/story.flextext"
    assert sentences[0]["translation"] == "I sing"
    first = {"form": "mi", "tag": "PRON", "start": 0, "end": 2, "source": "Input", "gloss": "I"}
    assert sentences[0]["tokens"][0] == {**first, "confidence": 1, "category": "pro"}
    found = [s["text"][t["start"] : t["end"]] == t["form"] for s in sentences for t in s["tokens"]]
    assert found == [True] * len(WORDS)


def test_the_lexicon_can_be_edited_and_read_back(project, tmp_path):
    path = tmp_path / "words.xlsx"
    export(project, path, "xlsx")
    assert read_lexicon(path, UPOS) == read_lexicon(project / "lexicon.tsv", UPOS)
    book = openpyxl.load_workbook(path)
    rows = {row[0].value: row for row in book.active.iter_rows(min_row=2)}
    assert (rows["=ka"][0].data_type, rows["su"][3].value) == ("s", 3)
    rows["=ka"][1].value = "intj"
    book.save(path)
    assert read_lexicon(path, UPOS).entries["=ka"].tags == ("INTJ",)


def test_several_files_go_into_a_folder_and_only_peoples_tags_come_back(project, tmp_path):
    paths = export(project, tmp_path / "out", "flex")
    assert paths == [tmp_path / "out/a/story.flextext", tmp_path / "out/b/story.flextext"]
    assert [shown(read_flex(path)) for path in paths] == [["mi/pro tana"], ["su/v =ka"]]


@pytest.mark.parametrize(("to", "name"), [("elan", "talk.eaf"), ("toolbox", "notes.txt")])
def test_a_file_is_written_back(project, tmp_path, run, to, name):
    run("export", project, "--to", to, "-o", tmp_path / name)
    assert only_adds_lines(SOURCES[name].encode(), (tmp_path / name).read_bytes())
    assert "su/v" in shown(read_texts([tmp_path / name]).documents[0])[0]


@pytest.mark.parametrize(
    ("output", "to", "message"),
    [
        ("texts/talk.eaf", "elan", "an input"),
        ("texts", "flex", "an input"),
        ("words.tsv", "tsv", "an input"),
        ("project/answers.sqlite", "jsonl", "project's own files"),
        ("out", None, "not clear"),
        ("out", "pdf", "no format called 'pdf'"),
    ],
)
def test_a_refusal_writes_nothing(project, output, to, message):
    def contents():
        return {path: path.read_bytes() for path in project.parent.rglob("*") if path.is_file()}

    before = contents()
    with pytest.raises(TagsproutError, match=message):
        export(project, project.parent / output, to)
    assert contents() == before


def test_an_edit_of_the_category_table_reaches_the_export(project, tmp_path):
    copy = Path(shutil.copytree(project, tmp_path / "copy"))
    table = copy / "categories.tsv"
    table.write_text(table.read_text().replace("pro\tPRON", "pro\tDET"))
    export(copy, tmp_path / "out.pos")
    assert tokens(tmp_path / "out.pos")[1][0] == "DET"


def test_the_apalai_text_with_its_dictionary(shared, tmp_path):
    samples = shared / "samples/flex"
    made = induce(samples / "apalai.flextext", tmp_path / "p", dictionary=samples / "apalai.lift")
    export(made.path, tmp_path / "out.flextext")
    before = (samples / "apalai.flextext").read_bytes()
    assert only_adds_lines(before, (tmp_path / "out.flextext").read_bytes())
    own = read_flex(samples / "apalai.flextext").corpus
    pairs = zip(own.tags.tolist(), tokens(made.tagged_path)[1], strict=True)
    assert Counter(tag for id, tag in pairs if id == own.tagset.ids["post"]).keys() == {"ADP"}
    with pytest.raises(TagsproutError, match="not made from any ELAN file"):
        export(made.path, tmp_path / "out.eaf")


def test_a_gz_export_reads_back(project, tmp_path):
    export(project, tmp_path / "a.conllu.gz")
    corpus = read_texts([tmp_path / "a.conllu.gz"]).corpus
    assert corpus.words(0, len(corpus)) == WORDS


def test_an_input_that_was_edited_since_is_pointed_out_wherever_its_text_is_shown(tmp_path, caplog):
    (text := tmp_path / "story.txt").write_text("mi tana su.")
    (words := tmp_path / "words.tsv").write_text("su\tVERB\n")
    project = induce(text, tmp_path / "project", lexicon=words).path
    export(project, io.BytesIO(), "conllu")
    assert "You have changed" not in caplog.text

    text.write_text("mi tana su. ko tana.")
    export(project, io.BytesIO(), "conllu")
    search(project, "tana")
    with Session(project):
        assert caplog.text.count("You have changed story.txt, but") == 3
