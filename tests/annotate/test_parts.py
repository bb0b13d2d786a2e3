import numpy as np
import pytest

from tagsprout.annotate.anchors import Anchors
from tagsprout.annotate.answers import Answers
from tagsprout.annotate.concordance import Concordance, Group
from tagsprout.annotate.estimate import blind_sample, estimate_accuracy, measure_effort
from tagsprout.annotate.events import Event
from tagsprout.annotate.queue import by_frequency, expected_gains
from tagsprout.annotate.replies import Reply, parse_reply
from tagsprout.annotate.speaker import SimulatedSpeaker
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.lexicon import Entry
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.core.vocabulary import WordClasses
from tagsprout.project.reading import read_string

FRENCH = Tagset.of(["DT", "INDT", "NN", "NNS", ","])


def tagged(*sentences):
    return Corpus.from_tagged([tuple(t.split("/")) for t in s.split()] for s in sentences)


def arranged(corpus, word, order):
    concordance = Concordance(corpus, corpus)
    tokens, groups = concordance.arrange(corpus.vocabulary.ids[word], order, corpus.tags)
    return [" ".join(concordance.line(token)).strip() for token in tokens], groups


def test_lines_sort_outwards_from_the_keyword_and_stay_in_their_sentence():
    corpus = Corpus.from_words(s.split() for s in ["b a K z", "K b", "a b K a b", "a a K a a"])
    assert arranged(corpus, "K", "before")[0] == ["K b", "a a K a a", "b a K z", "a b K a b"]
    assert arranged(corpus, "K", "after")[0] == ["a a K a a", "a b K a b", "K b", "b a K z"]


def test_similar_contexts_come_together():
    nouns = ["the/D saw/X broke/V", "a/D saw/X cuts/V"] * 2
    verbs = ["we/P saw/X it/P", "I/P saw/X us/P", "we/P saw/X us/P"]
    lines, groups = arranged(tagged(*verbs[:1], *nouns, "saw/X", *verbs[1:]), "saw", "similar")
    assert groups == [
        Group(4, ("the", "a"), ("broke", "cuts")),
        Group(3, ("we", "I"), ("us", "it")),
        Group(1),
    ]
    assert [line.split()[0] for line in lines] == ["a", "a", "the", "the", "I", "we", "we", "saw"]


def test_expected_gain_passes_over_a_common_word_that_is_certain():
    counts, beliefs = np.array([100, 30, 1]), np.array([[1, 0], [0.5, 0.5], [0.5, 0.5]])
    assert by_frequency(counts).tolist() == [0, 1, 2]
    apart = [WordClasses(None, np.arange(3), 3)]
    assert np.argsort(-expected_gains(counts, beliefs, np.zeros(3, bool), apart)).tolist() == [
        1,
        0,
        2,
    ]


def test_expected_gain_prefers_a_class_that_has_no_answer_yet():
    counts, beliefs = np.array([50, 21, 20, 20, 20]), np.full((5, 2), 0.5)
    clusterings = [WordClasses(None, np.array([0, 0, 0, 1, 1]), 2)]
    order = np.argsort(-expected_gains(counts, beliefs, np.arange(5) == 0, clusterings)).tolist()
    assert order.index(3) < order.index(2)


@pytest.mark.parametrize(
    ("typed", "reply"),
    [
        ("DT INDT", Reply(("DT", "INDT"), {})),
        ("DT 4 INDT", Reply(("INDT",), {4: "DT"})),
        ("in dt 0,2-3 nn 7", Reply(("INDT",), {0: "DT", 2: "DT", 3: "DT", 7: "NN"})),
        ("NN, NNS", Reply(("NN", "NNS"), {})),
        (", 1", Reply((), {1: ","})),
    ],
)
def test_the_papers_replies(typed, reply):
    assert parse_reply(typed, FRENCH, lines=8) == reply


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("DT 8 INDT", "no line 8"),
        ("4 DT", "tag first"),
        ("DT 4 NN 4 INDT", "two tags"),
        ("DT 4 INDT NN", "cannot both"),
        ("N", "NN or NNS"),
        ("DET", "Did you mean DT"),
    ],
)
def test_an_unclear_reply_is_refused(typed, message):
    with pytest.raises(TagsproutError, match=message):
        parse_reply(typed, FRENCH, lines=8)


def checked(tags):
    """Answers on a text of 300 tokens, with these checks by token. An empty tag is "not sure"."""
    document = read_string("ka " * 300, Orthography()).documents[0]
    anchors = Anchors([document], document.corpus)
    events = [
        Event("check" if tag else "unsure", marks=anchors.marks(np.array([token]), [tag]))
        for token, tag in tags.items()
    ]
    return Answers(anchors, Tagset.of("AB"), events)


def estimated(answers):
    return estimate_accuracy(answers, np.arange(300), np.zeros(300, int))


def test_wilsons_interval_for_81_of_263():
    # The worked example of Newcombe (1998).
    estimate = estimated(checked({token: "AB"[token >= 81] for token in range(263)}))
    assert (round(estimate.low, 4), round(estimate.high, 4)) == (0.2553, 0.3662)


def test_gaps_in_the_checks_are_owed_and_doubt_widens_the_interval():
    given = dict.fromkeys([*range(10), *range(15, 20), 250], "A")
    sure = estimated(checked(given))
    doubtful = estimated(checked(given | dict.fromkeys(range(10, 15), "")))
    assert (sure.checked, sure.owed, doubtful.checked, doubtful.owed) == (16, 5, 21, 0)
    assert doubtful.low < sure.low


def test_a_check_whose_tag_was_split_is_right_for_any_part():
    answers = checked({0: "B", 1: "B"})
    answers.extend([Event("retag", {"B": Entry(("B", "A"))})])
    answers.extend([Event("check", marks=answers.anchors.marks(np.array([2]), ["B"]))])
    estimate = estimated(answers)
    assert (estimate.accuracy, estimate.coarse) == (2 / 3, 2)


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("\u0643\u062a\u0627\u0628\u064a", "\u06a9\u062a\u0627\u0628\u06cc"),  # Arabic kaf and yeh
        ("میروم", "می\u200cروم"),
        ("می روم", "می\u200cروم"),
        ("مرد", "م\u064eرد"),
        ("שלום", "שָׁלוֹם"),
        ("12", "۱۲"),
        ("ka'a", "KAʼÁ"),
    ],
)
def test_search_forgives_what_keyboards_lack(typed, word):
    corpus = Corpus.from_words([["कि", word, "का"]])
    assert Concordance(corpus, corpus).search(typed) == [1]
    assert Concordance(corpus, corpus).search("का") == [2]


def test_an_added_text_joins_the_sample_in_proportion():
    old = [[f"w{n}", "ka", "su"] for n in range(500)]
    new = [["mi", "ka", "su"]] * 500
    before = blind_sample(Corpus.from_words(old), np.ones(1500, bool), 0)
    after = blind_sample(Corpus.from_words(new + old), np.ones(3000, bool), 0)
    assert (after[after >= 1500] - 1500).tolist() == before.tolist()
    assert 120 < (after[:300] < 1500).sum() < 180


def test_rates_leave_out_breaks_and_count_a_revised_word_once():
    corpus = Corpus.from_words([["a"] * 10 + ["b"] * 5 + ["c"]])
    steps = [(0, "a"), (30, "a"), (9000, "bc")]
    events = [Event("answer", dict.fromkeys(w, Entry(("X",))), time=t) for t, w in steps]
    effort = measure_effort(events, corpus)
    assert (effort.answers, effort.answers_an_hour, effort.words_an_hour) == (3, 120, 640)


def test_the_simulated_speaker_gives_three_kinds_of_answer():
    speaker = SimulatedSpeaker(tagged("saw/V saw/N saw/V it/P"))
    saw = np.array([0])
    assert speaker.lexicon(saw, "main").entries == {"saw": Entry(("V",))}
    assert speaker.lexicon(saw, "all").entries == {"saw": Entry(("V", "N"))}
    assert speaker.tags_of_words(saw).tolist() == [2, 0, 2, -1]
    assert speaker.tags_of_text(2).tolist() == [2, 0, -1, -1]


def test_noise_makes_that_share_of_answers_wrong():
    gold = tagged(" ".join(f"w{n}/{'NVA'[n % 3]}" for n in range(3000)))
    speaker = SimulatedSpeaker(gold, noise=0.1)
    for said in (speaker.tags_of_words(np.arange(3000)), speaker.tags_of_text(3000)):
        assert (said != gold.tags).mean() == pytest.approx(0.1, abs=0.02)
