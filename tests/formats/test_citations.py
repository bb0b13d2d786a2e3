"""Ids, markup and escapes in the formats that are written as a stream."""

import io
import json
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.annotations import Translation
from tagsprout.formats import passages, pieces
from tagsprout.formats.citations import Layout
from tagsprout.formats.table import FORMATS, TEXT
from tagsprout.project.reading import read_string


def document(text, name="story.txt", format="text", **annotations):
    found = read_string(text, name=name, format=format).documents[0]
    return found.with_annotations(**annotations) if annotations else found


def converted(to, *documents):
    FORMATS[to].write(stream := io.BytesIO(), documents, None)
    return stream.getvalue().decode()


def ids(*documents):
    return [json.loads(line)["id"] for line in converted("jsonl", *documents).splitlines()]


def test_ids_do_not_depend_on_other_texts():
    story, other = document("Mi ka. Su ta."), document("Lo.", "C:\\texts\\a b.txt.gz")
    assert ids(story) == ["story-1", "story-2"]
    assert ids(other, story) == ["a_b-1", "story-1", "story-2"]
    assert ids(story, document("Lo.", "old/story.eaf")) == ["story-1", "story-2", "story~2-1"]
    tales = document("A b. C d. E f.", titles={0: "The hen", 1: "The dog"})
    assert ids(tales)[1:] == ids(document("C d. E f.", titles={0: "The dog"}))


def test_ids_come_from_references_and_never_repeat():
    references = {1: "1", 2: "MAT 1:2", 3: "MAT 1:2", 4: "story.005"}
    assert ids(document("Mi ka. " * 5, references=references)) == [
        *("story-1~2", "story-1", "story-MAT_1:2", "story-MAT_1:2~2", "story.005")
    ]


def test_vertical_escapes_and_glues():
    assert converted("vertical", document("Mi <b> & ka.")) == (
        '<doc id="story" file="story.txt">\n<s id="story-1">\nMi\t_\n&lt;\t_\n<g/>\nb\t_\n<g/>\n'
        "&gt;\t_\n&amp;\t_\nka\t_\n<g/>\n.\t_\n</s>\n</doc>\n"
    )


def test_a_file_in_passages_is_one_vertical_doc(monkeypatch):
    monkeypatch.setattr(passages, "PASSAGE_LENGTH", 30)
    parts = list(passages.cut_passages(["Mi ka su. " * 10], "story.txt", TEXT))
    layouts = [Layout(passage=at, ends=part.ends) for at, part in enumerate(parts, 1)]
    encode = FORMATS["vertical"].encode
    written = (encode(document(p.text), None, each) for p, each in zip(parts, layouts, strict=True))
    doc = ElementTree.fromstring(b"".join(chunk for chunks in written for chunk in chunks))
    assert len(parts) > 2 and len({sentence.get("id") for sentence in doc}) == 10


def test_converted_categories_go_in_the_column_that_suits_them():
    rows = converted("conllu", document("ki/n ka/VERB su/_", format="slash")).split("\n")[2:5]
    assert [row.split("\t")[3:5] for row in rows] == [["_", "n"], ["VERB", "_"], ["_", "_"]]


AWKWARD = st.text("ab é<>&\"'\\|=#\t\n", min_size=1, max_size=8).filter(str.strip)


@given(st.lists(AWKWARD, min_size=6, max_size=6))
def test_a_users_text_stays_text(strings):
    text, title, speaker, translation, gloss, lemma = strings
    source = document(
        f"{text} ka. Mi su.",
        titles={0: title},
        speakers={0: speaker},
        translations={0: (Translation(translation, "en"),)},
        glosses={0: gloss},
        lemmas={0: lemma},
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "_PIECE_TOKENS", 2)
        jsonl, vertical, conllu = (converted(to, source) for to in ("jsonl", "vertical", "conllu"))
    title, speaker_line, translation_line = (" ".join(s.split()) for s in strings[1:4])

    sentences = [json.loads(line) for line in jsonl.splitlines()]
    first = sentences[0]
    assert (first["title"], first["speaker"], first["translation"]) == (title, speaker, translation)
    assert (first["tokens"][0]["gloss"], first["tokens"][0]["lemma"]) == (gloss, lemma)
    assert [s["text"] for s in sentences] == list(map(source.sentence_text, range(len(sentences))))
    placed = [(t["form"], s["text"][t["start"] : t["end"]]) for s in sentences for t in s["tokens"]]
    assert placed == [(form, form) for form in source.forms()]

    doc = ElementTree.fromstring(vertical)
    assert (doc.get("title"), doc[0].get("translation")) == (title, translation_line)
    rows = [line.split("\t") for line in "".join(doc.itertext()).split("\n") if line]
    assert [(row[0], len(row)) for row in rows] == [(form, 4) for form in source.forms()]

    back = document(conllu, format="conllu")
    assert (back.forms(), back.titles[0], back.speakers[0]) == (source.forms(), title, speaker_line)
    assert back.glosses[0] == " ".join(gloss.split()).replace("|", "¦")
