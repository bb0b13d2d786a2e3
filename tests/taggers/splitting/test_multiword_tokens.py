import io
import unicodedata

import numpy as np
import pytest

from tagsprout import Corpus, TrainOptions, load_model, save_model, tag_files, train_tagger
from tagsprout.commands.library import Tagger
from tagsprout.commands.tag import TagOptions
from tagsprout.core.document import Document
from tagsprout.core.settings import Orthography
from tagsprout.project.reading import read_string
from tagsprout.taggers.model import Model
from tagsprout.taggers.splitting.multiwords import MultiwordSplitter
from tagsprout.taggers.splitting.words import WHOLE, pieces_of, split_tokens

SPLITS = {"do": ("de", "o"), "á": ("a", "a"), "dámo": ("dá", "me", "o")}
SPLITTER = MultiwordSplitter(Orthography(), SPLITS)
TEXT = "Do mar á casa, dámo. Ven do, DO mar."
WORDS = "De o mar a a casa , dá me o . Ven de o , DE O mar .".split()  # noqa: SIM905


@pytest.fixture
def model(tmp_path):
    corpus = Corpus.from_tagged([[("de", "ADP"), ("o", "DET"), ("mar", "NOUN")]])
    tagger = train_tagger(corpus, TrainOptions("baseline"))
    save_model(Model(tagger, multiwords=SPLITTER), tmp_path / "model")
    return tmp_path / "model"


def tagged(model, text, **options):
    (path := model.with_name("text.txt")).write_text(text, encoding="utf-8")
    tag_files(model, path, output := io.BytesIO(), TagOptions(**options))
    return output.getvalue().decode()


@pytest.mark.parametrize(
    ("token", "words", "pieces"),
    [
        ("do", "de o", "d o"),
        ("facelo", "facer lo", "face lo"),
        ("Aux", "à les", "A ux"),
        ("cannot", "can not", "can not"),
        ("á", "a a", None),
    ],
)
def test_a_token_is_shared_out_among_its_words(token, words, pieces):
    found = pieces_of(token, tuple(words.split()))
    assert "".join(found) == token and len(found) == 2
    assert pieces is None or found == tuple(pieces.split())


def test_tokens_become_words_with_their_capitals_and_the_text_is_unchanged():
    document = SPLITTER.split(read_string(TEXT).documents[0])
    assert document.corpus.words(0, 99) == document.forms() == WORDS
    assert " ".join(map(document.sentence_text, range(2))) == TEXT
    joined = Document.join([document, document])
    assert joined.forms() == WORDS * 2
    assert [joined.text[a:b] for a, b in joined.multiwords.spans] == [
        *["Do", "á", "dámo", "do", "DO"] * 2
    ]


def test_one_use_is_split_among_others_and_glosses_follow_their_tokens():
    document = SPLITTER.split(read_string("do nos vimos nos").documents[0])
    document = document.with_annotations(glosses={3: "saw"})
    split = split_tokens(document, [("en", "os")], np.array([0, WHOLE, 0, WHOLE, WHOLE]))
    assert split.forms() == ["de", "o", "en", "os", "vimos", "nos"]
    assert split.multiwords.words.tolist() == [[0, 2], [2, 4]]
    assert split.glosses == {4: "saw"}


@pytest.mark.parametrize("normal_form", ["NFC", "NFD"])
def test_range_lines_are_written_and_read_back(model, normal_form):
    output = tagged(model, unicodedata.normalize(normal_form, TEXT))
    rows = [line.split("\t") for line in output.split("\n\n")[1].split("\n") if "\t" in line]
    assert "\n# text = Ven do, DO mar.\n" in output
    assert rows[1] == ["2-3", "do", *"_" * 7, "SpaceAfter=No"]
    assert rows[2:4] == [["2", "de", "_", "ADP", *"_" * 6], ["3", "o", "_", "DET", *"_" * 6]]
    document = read_string(output, format="conllu").documents[0]
    assert document.forms() == WORDS
    assert document.multiwords.words.tolist() == [[0, 2], [3, 5], [7, 10], [12, 14], [15, 17]]
    assert " ".join(map(document.sentence_text, range(2))) == TEXT


def test_other_formats_and_the_library_give_the_words(model):
    assert tagged(model, "do mar", to="slash") == "de/ADP o/DET mar/NOUN\n"
    assert str(Tagger(load_model(model)).tag("do mar")) == "de/ADP o/DET mar/NOUN"
