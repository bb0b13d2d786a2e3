import numpy as np
import pytest

from tagsprout.annotate.speaker import SimulatedSpeaker
from tagsprout.core.corpus import Corpus
from tagsprout.core.tagset import UPOS
from tagsprout.pipeline.induction import analyse, fit_tagger
from tagsprout.session.interview import Interview
from tests.annotating import sentences

# `walu` is both a noun and a verb. `lo` is left out: its tags have too few other words to go by.
WALU = {"kamba", "tolsta", "rinna", "varkis", "helmis"}
GOLD = Corpus.from_tagged(
    [("walu" if word in WALU else word, tag) for word, tag in sentence]
    for sentence in sentences(500)
    if sentence[0][0] != "lo"
)
TAGS = GOLD.tags_in(UPOS)
IDS = GOLD.vocabulary.ids


@pytest.fixture(scope="module")
def analysis():
    return analyse(GOLD)


def interview_with(analysis, tags=TAGS, answered=True, **options):
    interview = Interview(analysis, SimulatedSpeaker(GOLD.with_tags(UPOS, tags), **options))
    interview.answer_words(np.arange(len(IDS) * answered))
    return interview


def test_the_queue_starts_with_words_in_order_of_gain(analysis):
    questions = list(interview_with(analysis, answered=False).questions())
    assert sorted(question.word for question in questions) == [*range(len(IDS))]
    assert {(question.kind, question.again) for question in questions} == {("word", False)}
    assert (np.diff([question.gain for question in questions]) <= 0).all()


def test_after_the_words_it_finds_the_uses_that_their_main_tag_gets_wrong(analysis):
    interview = interview_with(analysis)
    first = next(interview.questions().about_uses())
    assert first.word == IDS["walu"]
    assert (TAGS[first.tokens] != interview.speaker.main_tags[first.word]).all()
    interview.go_on_to(40)
    assert (fit_tagger(analysis, interview.evidence()).tagging.tags == TAGS).all()


def test_only_the_ambiguous_word_is_offered_a_second_tag(analysis):
    questions = interview_with(analysis).questions()
    offered = {word: found for word in IDS if (found := questions.second_tag(IDS[word]))}
    assert list(offered) == ["walu"]
    assert (TAGS[offered["walu"].tokens] == offered["walu"].tag).all()


def test_a_slip_comes_back_first_and_not_once_it_is_confirmed(analysis):
    stop = IDS["."]
    interview = interview_with(analysis, np.where(GOLD.word_ids == stop, UPOS.ids["NOUN"], TAGS))
    first = next(iter(interview.questions()))
    assert (first.kind, first.word, first.again) == ("word", stop, True)
    interview.ask([first], 1)
    assert stop not in [question.word for question in interview.questions().words_again()]


def test_second_looks_mend_most_of_a_careless_speakers_slips(analysis):
    interview = interview_with(analysis, noise=0.2, seed=1)

    def wrong():
        return np.mean(fit_tagger(analysis, interview.evidence()).tagging.tags != TAGS)

    before = wrong()
    interview.go_on_to(40)
    assert before > 0.1
    assert wrong() < before / 2
