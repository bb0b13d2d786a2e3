import gzip
from pathlib import Path

import numpy as np
import pytest

from tagsprout.core.errors import TagsproutError
from tagsprout.formats import decoding, passages
from tagsprout.project.reading import ReadOptions, find_files, read_corpus, read_string, read_texts
from tagsprout.project.reading.machines import Machines
from tests.fieldwork import eaf, flextext, item

ROWS = "1\tmi\t_\tN\t_\t_\t_\t_\t_\t_\n2\tka\t_\tV\t_\t_\t_\t_\t_\t_\n\n"


@pytest.fixture
def save(tmp_path):
    def save_file(data, name="a.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return save_file


def sentences(path, **options):
    return list(read_texts([path], ReadOptions(**options)).corpus.sentences())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_byte_order_marks_and_line_ends(save, encoding, line_end):
    path = save(f"\ufeff mi{line_end}ka.{line_end}".encode(encoding))
    assert sentences(path) == [["mi", "ka", "."]]


def test_a_legacy_encoding_must_be_named(save, monkeypatch):
    monkeypatch.setattr(decoding, "_BLOCK_BYTES", 5)
    path = save("mi ka.\r\nsu.\r\n\r\nbé.".encode("cp1252"))
    with pytest.raises(TagsproutError, match=r"a\.txt, line 4: The byte 0xE9 .*`encoding="):
        sentences(path)
    for name in ("windows-1252", "cp1252", "latin-1"):
        assert sentences(path, encoding=name)[-1] == ["bé", "."]
    with pytest.raises(TagsproutError, match="no encoding called 'klingon'"):
        sentences(path, encoding="klingon")


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b"\xef\xbb\xbf \r\n", "empty"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        ("a.txt", "mi ka".encode("utf-16-le"), "utf-16le"),
        ("a.txt.gz", gzip.compress(b"mi ka" * 99)[:-9], "gzip"),
        ("a.txt.gz", b"mi ka", "gzip"),
        ("a.conllu", b"mi ka\n", "line 1: A CoNLL-U line has 10 columns"),
        ("a.lift", b'<?xml version="1.0"?>\n<lift/>', "dictionary, not a text.*tagsprout induce"),
        ("a.xml", b'<?xml version="1.0"?>\n<TEI/>', "XML that is neither"),
        ("a.jsonl", b'{"document": "a", "text": "mi ka"}\n', "JSON"),
        ("a.json", b'[\n  {\n    "text": "mi ka"}]', "JSON"),
        ("a.txt", b"\\nr 1\n\\vern mi ka\n\\sv jag\n", "markers are .*`tier=`"),
        ("a.rtf", rb"{\rtf1\ansi mi ka}", "Save it as"),
    ],
)
def test_bad_files(save, name, data, message):
    with pytest.raises(TagsproutError, match=f"{name}.*{message}"):
        sentences(save(data, name))


def test_a_missing_path():
    with pytest.raises(TagsproutError, match="nowhere: There is no such file"):
        sentences(Path("nowhere"))


def test_the_size_limit_counts_unpacked_bytes(save, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_FILE_BYTES", 1000)
    path = save(gzip.compress(b"mi ka. " * 200), "a.txt.gz")
    with pytest.raises(TagsproutError, match="limit"):
        read_texts([path])
    assert len(read_corpus([path]).corpus) == 600


def test_a_folder_gives_its_texts_in_order(save, tmp_path):
    wanted = [save("mi", "a.TXT"), save(gzip.compress(ROWS.encode()), "b/c.conllu.gz")]
    for name in ("p/tagsprout.json", "p/x.txt", ".git/x.txt", "._a.txt", "~$a.docx", "a.wav"):
        save(b"\0", name)
    assert find_files([tmp_path]) == wanted
    assert sentences(tmp_path) == [["mi"], ["mi", "ka"]]


@pytest.mark.parametrize("text", [ROWS, "mi/N ka/V\n", "mi\tN\nka\tV\n\n" * 5])
def test_tagged_text_is_recognised_in_a_txt_file(save, text):
    assert sentences(save(text))[0] == ["mi", "ka"]
    assert "N" in sentences(save(text), format="text")[0]


@pytest.mark.parametrize(
    ("format", "unit"),
    [
        ("text", "Mi ka,\nsu bé. "),
        ("text", "mi ka su\n"),
        ("tokens", "mi ka .\n"),
        ("slash", "mi/N ka/V\n"),
        ("vertical", "<s>\nmi\tN\n.\tP\nka\tV\n</s>\n"),
        ("conllu", ROWS),
    ],
)
def test_passages_leave_no_seams(save, monkeypatch, format, unit):
    path, options = save(unit * 100), ReadOptions(format)
    whole = read_texts([path], options).documents[0]
    monkeypatch.setattr(passages, "PASSAGE_LENGTH", 130)
    (joined,) = read_texts([path], options, machines=Machines(threads=3)).documents
    assert joined.text == whole.text
    assert np.array_equal(joined.spans, whole.spans)
    assert np.array_equal(joined.corpus.tags, whole.corpus.tags)
    assert list(joined.corpus.sentences()) == list(whole.corpus.sentences())


def test_a_bad_line_in_a_later_passage_has_its_own_number(monkeypatch):
    monkeypatch.setattr(passages, "PASSAGE_LENGTH", 130)
    with pytest.raises(TagsproutError, match="line 301: "):
        read_string(ROWS * 100 + "oops\n\n" + ROWS, format="conllu")


def test_a_conllu_sentence_may_be_longer_than_a_passage(monkeypatch):
    monkeypatch.setattr(passages, "PASSAGE_LENGTH", 10)
    assert read_string(ROWS * 3, format="conllu").corpus.lengths.tolist() == [2, 2, 2]


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("The/at dog/nn ran/vbd ./.\n" * 5, "slash"),
        ("The\tat\ndog\tnn\nran\tvbd\n\n" * 5, "vertical"),
        ("and/or he/she", "text"),
        ("00:01\tana\tmi ka su\n00:02\tBEN\tba na\n" * 5, "text"),
        ("".join(f"mi{letter}\tgloss{letter}\n" for letter in "abcdefgh"), "text"),
    ],
)
def test_tags_in_small_letters_are_known_by_their_recurring(tmp_path, text, format):
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    assert read_texts(tmp_path / "a.txt").documents[0].format == format


def test_a_field_file_is_known_under_another_extension(save):
    story = flextext(item("txt", "mi ka"))
    assert sentences(save(story.encode(), "story.xml")) == [["mi", "ka"]]
    talk = eaf(("tx", "", "", [("a1", (0, 9), "mi ka")]))
    assert sentences(save(talk.encode(), "talk.txt")) == [["mi", "ka"]]


def test_a_format_may_be_named_as_its_users_write_it():
    named = [ReadOptions(name).format for name in ("ELAN", "FLEx", "CoNLL-U", "Word")]
    assert named == ["elan", "flex", "conllu", "docx"]
