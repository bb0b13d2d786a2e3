import numpy as np
import pytest

from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Tagging
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UPOS, Tag, Tagset
from tagsprout.evidence.hints import match_hints
from tagsprout.formats.conllu import write_conllu
from tagsprout.project.reading import ReadOptions, read_beside, read_string

CORPUS = Corpus.from_words([["mi", "kaka", "susu", "."]])


def read_hints(path, corpus, tagset=UPOS, encoding="utf-8"):
    return match_hints(
        read_beside(path, ReadOptions(encoding=encoding), Orthography()), path, corpus, tagset
    )


def conllu(tmp_path, words, tags):
    pairs = enumerate(zip(words.split(), tags.split(), strict=True), 1)
    path = tmp_path / "hints.conllu"
    path.write_text("".join(f"{i}\t{w}\t_\t{t}" + "\t_" * 6 + "\n" for i, (w, t) in pairs))
    return path


def tags_of(opinions):
    labels = opinions.labels
    return " ".join(UPOS.names[labels.table[r].argmax()] if r >= 0 else "_" for r in labels.rows)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("PRON VERB NOUN PUNCT", "PRON VERB NOUN PUNCT"),
        ("pron v Noun PUNCT", "PRON VERB NOUN PUNCT"),
        ("PRON _ ZZZ PUNCT", "PRON _ _ PUNCT"),
    ],
)
def test_tags_become_opinions(tmp_path, tags, expected):
    assert tags_of(read_hints(conllu(tmp_path, "mi kaka susu .", tags), CORPUS)) == expected


def test_word_slash_tag_in_a_text_file(tmp_path):
    path = tmp_path / "hints.txt"
    path.write_text("mi/PRON kaka/VERB susu/NOUN ./PUNCT\n")
    assert tags_of(read_hints(path, CORPUS)) == "PRON VERB NOUN PUNCT"


def test_the_projects_own_tags_follow_its_map(tmp_path):
    own = Tagset((Tag("Z1", upos="NOUN"), Tag("Z2", upos="VERB")))
    path = conllu(tmp_path, "mi kaka susu .", "Z1 Z2 Z1 _")
    assert tags_of(read_hints(path, CORPUS, tagset=own)) == "NOUN VERB NOUN _"


def test_our_own_details_give_the_confidence(tmp_path):
    texts = read_string("mi kaka susu.")
    confidence = np.array([0.9, 0.4, 0.75, 1], np.float32)
    tagging = Tagging(UPOS, np.array([10, 15, 7, 12], np.int16), confidence, np.zeros(4, np.int8))
    with (tmp_path / "hints.conllu").open("wb") as file:
        write_conllu(file, texts.documents, tagging, details=True)
    labels = read_hints(tmp_path / "hints.conllu", CORPUS).labels
    assert np.allclose(labels.table[labels.rows, tagging.tags], confidence)
    assert np.allclose(labels.table.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("words", "tags", "message"),
    [
        ("the old cat .", "DET ADJ NOUN PUNCT", "different text.*the old cat.*mi kaka.*Run the"),
        ("mi kaka susu .", "_ _ _ _", "have no tags"),
        ("mi kaka susu .", "Z1 Z2 Z1 PUNCT", "not UPOS: Z1, Z2"),
    ],
)
def test_unusable_hints_are_refused_with_the_cause(tmp_path, words, tags, message):
    with pytest.raises(TagsproutError, match=f"hints.conllu: .*{message}"):
        read_hints(conllu(tmp_path, words, tags), CORPUS)


def test_conllu_hints_are_utf8_whatever_the_texts_encoding(tmp_path):
    path = tmp_path / "hints.conllu"
    path.write_text("1\tbébé\t_\tNOUN\t_\t_\t_\t_\t_\t_\n\n", encoding="utf-8")
    hinted = read_hints(path, Corpus.from_words([["bébé"]]), encoding="windows-1252")
    assert hinted.labels.rows[0] >= 0
