"""Tokens, word/TAG and vertical files, and what all the plain readers have in common."""

import io
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Tagging
from tagsprout.core.vocabulary import word_key
from tagsprout.formats.conllu import write_conllu
from tagsprout.formats.plain.slash_writer import write_slash
from tagsprout.formats.plain.vertical_writer import write_vertical
from tagsprout.formats.table import FORMATS
from tagsprout.project.reading import ReadOptions, read_string, read_texts

WRITERS = {"conllu": write_conllu, "slash": write_slash, "vertical": write_vertical}


def tagged(text, format):
    corpus = read_string(text, format=format).corpus
    names = iter([[*corpus.tagset.names, "_"][tag] for tag in corpus.tags])
    return [[(word, next(names)) for word in sentence] for sentence in corpus.sentences()]


def test_tokens():
    text = "\u200b mi,\xa0 ka\u200e\t1\u202f000\u202f\n\n\ufeffsu . ta\n"
    assert tagged(text, "tokens") == [
        [("mi,", "_"), ("ka", "_"), ("1\u202f000", "_")],
        [("su", "_"), (".", "_"), ("ta", "_")],
    ]


def test_the_tag_follows_the_last_slash():
    assert tagged("3/4/NUM //SYM ka/_", "slash") == [[("3/4", "NUM"), ("/", "SYM"), ("ka", "_")]]


@pytest.mark.parametrize("token", ["ka/", "ka", "/N"])
def test_half_a_pair_is_placed(token):
    with pytest.raises(TagsproutError, match=f"a.pos, line 2: The token '{token}'"):
        read_string(f"a/D\nmi/PRON {token} su/VERB", name="a.pos", format="slash")


@pytest.mark.parametrize(
    "text",
    [
        '<doc id="1">\n<s>\nmi\tN\tlemma\n<g/>\n.\tP\n</s>\n<s>\n<b>\tX\n</s>\n</doc>\n',
        "mi \t N\n.\tP\n\n\n<b>\tX",
        "mi\tN\n.\tP\n<b>\tX\n",
        "mi N\n.  P B-NP\n\n<b> X\n",
    ],
)
def test_vertical(text):
    assert tagged(text, "vertical") == [[("mi", "N"), (".", "P")], [("<b>", "X")]]


@pytest.mark.parametrize("count", [300, 3000])
def test_swapped_columns_are_refused(count):
    with pytest.raises(TagsproutError, match="swapped"):
        read_string("".join(f"NOUN\tw{n}\n" for n in range(count)), format="vertical")


def test_a_word_with_a_space_stays_one_token_as_word_and_tag():
    texts, stream = read_string("ba na\tN/A\n", format="vertical"), io.BytesIO()
    write_slash(stream, texts.documents, Tagging(texts.corpus.tagset, texts.corpus.tags))
    assert tagged(stream.getvalue().decode(), "slash") == [[("ba_na", "N∕A")]]


WORDS = st.text(st.characters(categories=("L", "N", "P", "S"), exclude_characters="ᅟᅠㅤﾠ"), min_size=1)
PAIRS = st.tuples(WORDS | st.sampled_from(["_", "#", "<s>", "/"]), st.sampled_from(["N", "V", "_"]))


@pytest.mark.parametrize("format", WRITERS)
@given(st.lists(st.lists(PAIRS, min_size=1, max_size=5), min_size=1, max_size=5))
def test_what_is_written_reads_back(format, sentences):
    source = "\n".join(" ".join(map("/".join, sentence)) for sentence in sentences)
    texts, stream = read_string(source, format="slash"), io.BytesIO()
    WRITERS[format](stream, texts.documents, Tagging(texts.corpus.tagset, texts.corpus.tags))
    expected = [[(unicodedata.normalize("NFC", w), t) for w, t in pairs] for pairs in sentences]
    assert tagged(stream.getvalue().decode(), format) == expected


FRAGMENTS = st.sampled_from(
    [
        *(b"\t", b"\n", b"\r", b" ", b"/", b"#", b"1", b"1-2", b"0.1", b"a", b".", b"<s>"),
        *(b"\xef\xbb\xbf", b"\xff\xfe", b"\xe2\x80\x8b", b"\t_" * 9, b"1\ta" + b"\t_" * 8 + b"\n"),
    ]
)


@pytest.mark.parametrize("format", [name for name in FORMATS if FORMATS[name].streamed])
@given(st.binary() | st.lists(FRAGMENTS).map(b"".join))
def test_any_bytes_give_our_error_or_offsets_into_the_text(tmp_path_factory, format, data):
    path = tmp_path_factory.getbasetemp() / "any"
    path.write_bytes(data)
    try:
        texts = read_texts([path], ReadOptions(format))
    except TagsproutError as error:
        assert error.path is not None
        return
    document = texts.documents[0]
    typed = [word_key(document.text[a:b]) for a, b in document.spans]
    assert all(typed) and typed == texts.corpus.words(0, len(typed))
    assert all(0 <= at < texts.corpus.sentence_count for at in document.references)
    stream = io.BytesIO()
    write_conllu(stream, texts.documents, Tagging(texts.corpus.tagset, texts.corpus.tags), True)
    assert len(read_string(stream.getvalue().decode(), format="conllu").corpus) == len(typed)
