import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.errors import TagsproutError
from tagsprout.formats.fieldwork.flex import read_flex
from tests.fieldwork import (
    categorised_sentences,
    flextext,
    item,
    pairs,
    shown,
    tagged,
    translated,
    utterances,
    words,
    write_flex,
)


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    path = tmp_path_factory.mktemp("flex") / "text.flextext"

    def saved(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return saved


def morphemes(*morphs, status=""):
    body = "".join(
        f'<morph type="{kind}">{item("txt", form)}{item("gls", gloss)}{item("msa", msa)}</morph>'
        for kind, form, gloss, msa in morphs
    )
    return f'<morphemes analysisStatus="{status or "humanApproved"}">{body}</morphemes>'


def test_the_apalai_text(shared):
    document = read_flex(shared / "samples/flex/apalai.flextext")
    assert shown(document)[0] == "Sero/dem kaikuxi/n a/post ahno/n ekahmatopõpyry ."
    assert document.sentence_text(0) == "Sero kaikuxi a ahno ekahmatopõpyry."
    assert document.corpus.sentence_count == 61
    assert (document.corpus.tags >= 0).sum() >= 257
    assert not any(name.startswith("<") for name in document.corpus.tagset.names)
    assert document.glosses[1] == "jaguar"
    assert translated(document)[0] == "This is about a jaguar who followed people."


def test_the_apalai_text_comes_back_with_only_guesses_added(shared, save):
    path = shared / "samples/flex/apalai.flextext"
    document = read_flex(path)
    after = write_flex(path, tagged(document))
    guess = (
        rb'\s*<item type="pos" lang="en" analysisStatus="guessByStatisticalAnalysis">NOUN</item>'
    )
    # Of the 54 words with no category, 52 have an analysis, with which FLEx would approve a guess.
    assert re.subn(guess, b"", after) == (path.read_bytes(), 2)
    assert shown(read_flex(save(after))) == shown(document)
    again = write_flex(save(after), tagged(read_flex(save(after)), "VERB"))
    assert again == after.replace(b">NOUN<", b">VERB<")


def test_a_file_that_changed_since_it_was_read_is_not_written_into(save):
    document = read_flex(save(flextext(words(item("txt", "mi")))))
    with pytest.raises(TagsproutError, match="changed while"):
        write_flex(save(flextext(words(item("txt", "kami")))), tagged(document))


def test_a_word_without_a_category_takes_its_stems(save):
    parts = (
        ("prefix", "tyty-", "3", "v:Any"),
        ("stem", "ka", "go", "vi"),
        ("enclitic", "e", "Q", "q"),
    )
    document = read_flex(save(flextext(words(item("txt", "tytykae") + morphemes(*parts)))))
    assert shown(document) == ["tytykae/vi"]
    assert document.glosses == {0: "3-go-Q"}


def test_guesses_are_not_evidence_and_give_way_only_to_answers(save):
    guessed = item("txt", "ka") + item("pos", "n", "guess")
    analysed = item("txt", "su") + morphemes(("root", "su", "go", "vi"), status="guess")
    empty = item("txt", "mi") + '<item type="pos" lang="xx"/>'
    path = save(
        flextext(words(guessed, guessed, analysed, empty, item("txt", "a") + item("pos", "n")))
    )
    document = read_flex(path)
    assert shown(document) == ["ka ka su mi a/n"]
    after = write_flex(path, tagged(document, "VERB", answered=[1, 3, 4]))
    items = ElementTree.fromstring(after).iterfind(".//word/item[@type='pos']")
    assert [(each.text, each.get("analysisStatus")) for each in items] == [
        ("n", "guess"),
        ("VERB", None),
        ("VERB", "guessByStatisticalAnalysis"),
        ("VERB", None),
        ("n", None),
    ]


def test_words_stay_whole_and_punctuation_is_split(save):
    listed = [item("txt", "ka:"), item("txt", "ba na"), item("punct", '?" ')]
    document = read_flex(save(flextext(item("txt", 'Ka: ba na?"') + words(*listed))))
    assert [word for word, _ in pairs(document)[0]] == ["Ka:", "ba na", "?", '"']


@pytest.mark.parametrize("empty", ["", "<words/>"])
def test_a_text_that_was_never_divided_gains_words(save, empty):
    path = save(flextext(item("txt", "mi ka & su.") + empty + item("gls", "I go")))
    prose = read_flex(path)
    assert (utterances(prose), translated(prose)) == (["mi ka & su."], {0: "I go"})
    after = write_flex(path, tagged(prose, answered=[0]))
    assert after.count(b"<words") == 1
    assert shown(read_flex(save(after))) == ["mi/NOUN ka & su ."]


@pytest.mark.parametrize(("declared", "codec"), [("UTF-16", "utf-16"), ("ISO-8859-1", "latin-1")])
def test_the_encoding_is_kept(save, declared, codec):
    text = f'<?xml version="1.0" encoding="{declared}"?>' + flextext(words(item("txt", "bé")))
    path = save(text.encode(codec))
    after = write_flex(path, tagged(read_flex(path), answered=[0]))
    added = '<item type="pos" lang="en">NOUN</item></word>'
    assert after == text.replace("</word>", added).encode(codec)


@given(categorised_sentences)
def test_write_then_read(save, sentences):
    phrases = [words(*(item("txt", form) for form, _ in sentence)) for sentence in sentences]
    path = save(flextext(*phrases))
    after = write_flex(path, tagged(read_flex(path), answered=range(12)))
    expected = [[(form, "NOUN") for form, _ in sentence] for sentence in sentences]
    assert pairs(read_flex(save(after))) == expected


_MORPH = f"<morphemes><morph>{item('txt', 'ka')}{item('msa', 'v')}</morph></morphemes>"
_REPEATED = [
    item("txt", "ka"),
    item("txt", "ka") + item("pos", "n"),
    item("txt", "ka") + "\n  " + item("pos", "n", "guess"),
    item("txt", "ka") + "\r\n " + item("pos", "v", "guessByStatisticalAnalysis"),
    item("txt", "ka") + _MORPH,
    item("txt", "Ka") + _MORPH + item("gls", "go"),
    item("punct", "."),
]


@given(st.lists(st.lists(st.sampled_from(_REPEATED), min_size=1, max_size=6), min_size=1))
def test_repeated_words_are_read_and_tagged_as_if_each_were_parsed(save, phrases):
    """A comment anywhere in a file has every word parsed."""
    content = flextext(*(words(*phrase) for phrase in phrases)).replace("<word>", "\n <word>")
    results = []
    for ending in ("", "<!-- -->"):
        document = read_flex(path := save(content + ending))
        written = write_flex(path, tagged(document, answered=range(0, 200, 3)))
        results.append((pairs(document), document.annotations, written.removesuffix(b"<!-- -->")))
    assert results[0] == results[1]


def test_a_repeated_word_is_no_word_in_a_comment_and_still_has_its_lines(save):
    word = f"<word>\n{item('txt', 'ka')}\n</word>\n"
    commented = flextext(f"<words>{word}<!--{word}-->{word}</words>")
    assert shown(read_flex(save(commented))) == ["ka ka"]
    with pytest.raises(TagsproutError, match="mismatched tag") as raised:
        read_flex(save(flextext(f"<words>{word * 3}</phrase>")))
    assert raised.value.line == 10
