import pympi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.errors import TagsproutError
from tagsprout.formats.fieldwork.elan import read_elan
from tests.fieldwork import (
    categorised_sentences,
    eaf,
    only_adds_lines,
    pairs,
    shown,
    tagged,
    translated,
    utterances,
    write_elan,
)

ONE, PARTS, TIMED = "Symbolic_Association", "Symbolic_Subdivision", "Time_Subdivision"
INTERLINEAR = eaf(
    ("ref@A", "", "", [("r1", (0, 9), "001"), ("r2", (20, 29), "002")]),
    ("tx@A", "ref@A", ONE, [("t1", "r1", "Mi kasu, su."), ("t2", "r2", "Ba na!")]),
    ("wd@A", "tx@A", PARTS, [("w1", "t1", "Mi"), ("w2", "t1", "kasu,"), ("w3", "t1", "su")]),
    ("mb@A", "wd@A", PARTS, [("m1", "w1", "mi"), ("m2", "w2", "ka-"), ("m3", "w2", "su")]),
    ("ge@A", "mb@A", ONE, [("g1", "m1", "I"), ("g2", "m2", "PST-"), ("g3", "m3", "go")]),
    ("ps@A", "mb@A", ONE, [("p1", "m1", "pro"), ("p2", "m2", "tense"), ("p3", "m3", "vi")]),
    ("ft@A", "ref@A", ONE, [("f1", "r1", "I went.")]),
    ("tx@B", "", "", [("b1", (10, 19), "Ee.")]),
    ("notes", "", "", [("n1", (0, 30), "a dog barks")]),
)


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    path = tmp_path_factory.mktemp("elan") / "talk.eaf"

    def saved(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return saved


def test_the_sample_gives_its_speech_once_and_no_markers(shared):
    spoken = utterances(read_elan(shared / "samples/elan/test.eaf"))
    assert (len(spoken), spoken[0], spoken[-1]) == (8, "How do you read this?", "Oh thanks")
    assert utterances(read_elan(shared / "samples/elan/test.eaf", "marker"))[0] == "convo start"


@pytest.mark.parametrize("tier", [None, "Person1 (Chunk)"])
def test_the_sample_comes_back_with_two_tiers_added(shared, save, tier):
    path = shared / "samples/elan/test.eaf"
    text = tagged(read_elan(path, tier), answered=[0])
    after = write_elan(path, text)
    assert only_adds_lines(path.read_bytes(), after)
    parsed = pympi.Eaf(str(save(after)), suppress_version_warning=True)
    name = tier or "Person1 (Utterance)"
    assert parsed.tiers[f"tagsprout-words@{name}"][2]["PARENT_REF"] == name
    tags = [each[1] for each in parsed.tiers[f"tagsprout-tags@{name}"][1].values()]
    assert tags == ["NOUN"] + ["NOUN?"] * (len(text.document.corpus) - 1)
    again = read_elan(save(after), tier)
    assert shown(again)[0] == "How/NOUN do you read this ?"
    assert again.spans.tolist() == text.document.spans.tolist()
    assert write_elan(save(after), tagged(again, answered=[0])) == after


def test_speakers_are_merged_by_time_with_their_analyses(save):
    document = read_elan(save(INTERLINEAR))
    assert shown(document) == ["Mi/pro kasu/vi , su .", "Ee .", "Ba na !"]
    assert document.glosses == {0: "I", 1: "PST-go"}
    assert translated(document) == {0: "I went."}


def test_tags_go_under_the_files_own_words_where_it_has_any(save):
    path = save(INTERLINEAR)
    after = write_elan(path, tagged(read_elan(path), answered=[3, 7]))
    assert only_adds_lines(INTERLINEAR.encode(), after)
    assert shown(read_elan(save(after))) == ["Mi/pro kasu/vi , su/NOUN .", "Ee .", "Ba/NOUN na !"]
    parsed = pympi.Eaf(str(save(after)), suppress_version_warning=True)
    assert [each[0] for each in parsed.tiers["tagsprout-tags@wd@A"][1].values()] == [
        "w1",
        "w2",
        "w3",
    ]
    assert {ONE, PARTS} <= set(parsed.constraints)


@pytest.mark.parametrize(
    ("tier", "sentences"), [("tx@A", 2), ("tx", 3), ("TX*", 3), ("tx@B, notes", 2), ("wd@A", 2)]
)
def test_a_choice_of_tier(save, tier, sentences):
    path = save(INTERLINEAR)
    assert tagged(read_elan(path, tier)).document.corpus.sentence_count == sentences


def test_words_that_only_their_times_place(save):
    spoken = ("A", "", "", [("u1", (0, 9), "mi ka"), ("u2", (9, 20), "su")])
    timed = [("w1", (0, None), "mi"), ("w2", (None, 9), "ka"), ("w3", (9, 20), "su")]
    categories = ("pos", "B", ONE, [("p1", "w2", "v"), ("p2", "w3", "n?")])
    assert shown(read_elan(save(eaf(spoken, ("B", "A", TIMED, timed), categories)))) == [
        "mi ka/v",
        "su",
    ]


def test_a_word_tier_with_gaps_loses_no_text(save):
    spoken = ("tx", "", "", [("u1", (0, 9), "Kasu mi, su ta")])
    listed = ("words", "tx", "Included_In", [("w1", (5, 6), "su")])
    path = save(eaf(spoken, listed, ("pos", "words", ONE, [("p1", "w1", "v")])))
    assert shown(read_elan(path)) == ["Kasu mi , su/v ta"]


@pytest.mark.parametrize(
    ("tier", "message"), [(None, "not clear"), ("Ana,Bem", "No tier with text is called 'Ana,Bem'")]
)
def test_an_unclear_tier_is_never_guessed(save, tier, message):
    path = save(eaf(("Ana", "", "", [("a", (0, 1), "mi")]), ("Ben", "", "", [("b", (0, 1), "I")])))
    with pytest.raises(TagsproutError, match=f"{message}.*'Ana', 'Ben'.*`tier="):
        read_elan(path, tier)


def test_a_cycle_of_tiers_is_refused(save):
    with pytest.raises(TagsproutError, match="descends from itself"):
        read_elan(save(eaf(("a", "b", ONE, [("1", "2", "x")]), ("b", "a", ONE, [("2", "1", "y")]))))


@given(categorised_sentences)
def test_write_then_read(save, sentences):
    lines = [" ".join(form for form, _ in sentence) for sentence in sentences]
    path = save(eaf(("tx", "", "", [(f"a{at}", (at, at + 1), s) for at, s in enumerate(lines)])))
    text = tagged(read_elan(path), answered=range(100))
    again = read_elan(save(write_elan(path, text)))
    assert [token for sentence in pairs(again) for token in sentence] == [
        (word, "NOUN") for sentence in pairs(text.document) for word, _ in sentence
    ]


def assert_writer_knows_the_reading(save, path, answered):
    text = tagged(read_elan(path), answered=answered)
    after = read_elan(save(write_elan(path, text)))
    known = text.read_again("")
    assert (pairs(known), known.annotations.our_tags) == (pairs(after), after.annotations.our_tags)


_WRITTEN = st.text("kaB.,!\"'(-<&\u1361\u200b\xad", min_size=1, max_size=5)


@given(st.lists(st.tuples(st.lists(_WRITTEN, max_size=4), st.booleans()), max_size=3))
def test_the_writer_knows_how_its_file_will_be_read(save, lines):
    lines = list(enumerate([(["ka"], False), *lines]))
    said = [(f"u{at}", (at, at + 1), " ".join(forms)) for at, (forms, _) in lines]
    words = [
        (f"w{at}-{place}", f"u{at}", form)
        for at, (forms, divided) in lines
        for place, form in enumerate(forms * divided)
    ]
    path = save(eaf(("tx", "", "", said), ("words", "tx", PARTS, words)))
    assert_writer_knows_the_reading(save, path, range(0, 100, 2))


@given(st.lists(_WRITTEN, max_size=6))
def test_the_writer_knows_how_a_file_with_no_words_will_be_read(save, forms):
    said = [("u1", (0, 1), " ".join(["ka", *forms])), ("u2", (1, 2), ""), ("u3", (2, 3), "su.")]
    assert_writer_knows_the_reading(save, save(eaf(("tx", "", "", said))), range(0, 100, 2))


def test_the_writer_says_how_a_file_will_be_read_only_if_it_is_sure(shared, save):
    assert_writer_knows_the_reading(save, save(INTERLINEAR), [0, 3, 7])
    tagged_before = write_elan(save(INTERLINEAR), tagged(read_elan(save(INTERLINEAR))))
    for path in (save(tagged_before), shared / "cases/elan-no-word-tier.eaf"):
        write_elan(path, text := tagged(read_elan(path)))
        assert text.read_again("") is None


@pytest.mark.parametrize("code", ["tl", "id", "gn", "ps"])
def test_tiers_that_elan_named_from_flex(save, code):
    morph, word, phrase = f"A_morph-txt-{code}", f"A_word-txt-{code}", f"A_phrase-txt-{code}"
    content = eaf(
        ("A_interlinear-text-title-en", "", "", [("i", (0, 9), "Song")]),
        (phrase, "", "", [("u", (2, 9), "kasu")]),
        ("A_phrase-segnum-en", phrase, ONE, [("n", "u", "4")]),
        (f"A_phrase-gls-{code}", phrase, ONE, [("f", "u", "a singer")]),
        (word, phrase, PARTS, [("w", "u", "kasu")]),
        (morph, word, PARTS, [("m1", "w", "ka"), ("m2", "w", "-su")]),
        ("A_morph-msa-en", morph, ONE, [("p1", "m1", "v (II)"), ("p2", "m2", "v>n")]),
        (f"A_morph-gls-{code}", morph, ONE, [("g1", "m1", "sing"), ("g2", "m2", "AG")]),
    )
    document = read_elan(save(content))
    assert (shown(document), document.glosses) == (["kasu/n"], {0: "sing-AG"})
    assert document.translations == {0: (("a singer", code),)}
    assert (document.titles, document.references) == ({0: "Song"}, {0: "4"})
    assert (document.speakers, document.times) == ({0: "A"}, {0: (2, 9)})


def test_tiers_are_known_by_their_content(save):
    content = eaf(
        ("one", "", "", [("u", (0, 9), "toluka wanemi")]),
        ("two", "one", ONE, [("o", "u", "tolúka wanemí")]),
        ("three", "one", ONE, [("f", "u", "the dogs were running")]),
        ("four", "one", PARTS, [("w1", "u", "toluka"), ("w2", "u", "wanemi")]),
        ("five", "four", ONE, [("p1", "w1", "n"), ("p2", "w2", "vi")]),
        ("six", "four", ONE, [("g1", "w1", "dogs"), ("g2", "w2", "running")]),
    )
    document = read_elan(save(content))
    assert (shown(document), document.glosses[1]) == (["toluka/n wanemi/vi"], "running")
    assert translated(document) == {0: "the dogs were running"}
    assert document.annotations.coverage.left_out == ("two",)


def test_morphemes_with_no_words_keep_their_analysis_once_words_are_added(shared, save):
    path = shared / "cases/elan-no-word-tier.eaf"
    before = read_elan(path)
    after = read_elan(save(write_elan(path, tagged(before))))
    assert (shown(after), after.glosses) == (shown(before), before.glosses)


def timed(name, *annotations):
    return name, "", "", [(f"{name}{start}", (start, end), v) for start, end, v in annotations]


SPEECH = (0, 90, "mi ka"), (100, 190, "su na"), (200, 290, "ba")


@pytest.mark.parametrize("speech", ["tx", "Maria", "Wolof@A"])
@pytest.mark.parametrize("name", ["Free Translation", "English", "English@Translator"])
def test_a_translation_tier_with_no_parent_is_matched_by_time(save, speech, name):
    rendered = (5, 104, "I go"), (104, 140, "he"), (140, 185, "came")
    prose = read_elan(save(eaf(timed(speech, *SPEECH), timed(name, *rendered))))
    assert utterances(prose) == ["mi ka", "su na", "ba"]
    assert translated(prose) == {0: "I go", 1: "he came"}
    assert prose.annotations.coverage.left_out == ()


def test_a_translation_of_two_utterances_goes_to_neither(save):
    both = timed("ft", (0, 190, "I go and he came"), (200, 290, "yes"))
    prose = read_elan(save(eaf(timed("tx", *SPEECH), both)))
    assert translated(prose) == {2: "yes"}
    assert prose.annotations.coverage.left_out == ("1 translation timed with no single utterance",)


def test_overlapping_speakers_keep_their_own_translations(save):
    speech = timed("tx@A", (0, 90, "mi ka")), timed("tx@B", (30, 50, "ee"))
    path = save(eaf(*speech, timed("ft", (0, 90, "I go"), (30, 50, "yes"))))
    assert translated(read_elan(path)) == {0: "I go", 1: "yes"}
    path = save(eaf(*speech, timed("ft@B", (0, 90, "yes"))))
    assert translated(read_elan(path)) == {1: "yes"}
    assert translated(read_elan(path, "tx@A")) == {}


def test_a_tier_named_for_a_language_is_speech_where_it_takes_turns(save):
    path = save(eaf(timed("Wolof@A", *SPEECH), timed("English@B", (300, 390, "say it again"))))
    assert utterances(read_elan(path)) == ["mi ka", "su na", "ba", "say it again"]
