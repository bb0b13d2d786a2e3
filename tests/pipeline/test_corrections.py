import numpy as np
import pytest

from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels, Source
from tagsprout.core.lexicon import Lexicon
from tagsprout.core.tagset import UPOS
from tagsprout.evidence.base import Evidence
from tagsprout.pipeline.corrections import PeopleSaid
from tagsprout.pipeline.induction import analyse, fit_tagger
from tests.annotating import WORDS, sentences

GOLD = Corpus.from_tagged(sentences(300))
TAGS = GOLD.tags_in(UPOS)
DET, PRON, SYM = (UPOS.ids[tag] for tag in ("DET", "PRON", "SYM"))
LO = GOLD.word_ids == GOLD.vocabulary.ids["lo"]
PRONOUNS = np.flatnonzero(LO & (TAGS == PRON))
KNOWN = [(word, [tag]) for tag, words in WORDS.items() for word in words]
ANSWERS = Evidence(Source.WORD_ANSWER, Lexicon.of([*KNOWN, ("lo", ["DET"])]))


@pytest.fixture(scope="module")
def analysis():
    return analyse(GOLD)


def given(tokens, tags, source=Source.TOKEN_ANSWER, asked=False):
    rows = np.full(len(GOLD), -1)
    rows[tokens] = tags
    questions = np.where(rows >= 0, 0, -1) if asked else None
    return Evidence(source, tokens=Labels.hard(GOLD.with_tags(UPOS, rows)), questions=questions)


def trigram(token):
    return GOLD.words(token - 1, token + 2)


@pytest.mark.parametrize("source", [Source.TOKEN_ANSWER, Source.INPUT])
@pytest.mark.parametrize("word", [".", "ti", "kamba"])
def test_a_lone_correction_moves_at_most_a_few_uses_between_the_same_words(analysis, source, word):
    uses = np.flatnonzero(GOLD.word_ids == GOLD.vocabulary.ids[word])
    before = fit_tagger(analysis, []).tagging.tags
    after = fit_tagger(analysis, [given(uses[3], SYM, source)]).tagging
    moved = set(np.flatnonzero(after.tags != before)) - {uses[3]}
    assert (after.tags[uses[3]], after.sources[uses[3]]) == (SYM, source)
    assert len(moved) <= max(1, 0.02 * len(uses))
    assert all(trigram(token)[:2] == trigram(uses[3])[:2] for token in moved)


def test_a_twin_follows_a_correction_as_a_guess():
    corpus = Corpus.from_words([*GOLD.sentences(), *[["su", "ko", "mi", "ti", "."]] * 2])
    rows = np.where(np.arange(len(corpus)) == len(corpus) - 4, SYM, -1)
    correction = Evidence(Source.TOKEN_ANSWER, tokens=Labels.hard(corpus.with_tags(UPOS, rows)))
    tagging = fit_tagger(analyse(corpus), [correction]).tagging
    assert np.flatnonzero(tagging.tags == SYM).tolist() == [len(corpus) - 9, len(corpus) - 4]
    assert tagging.authors[[-9, -4]].tolist() == [Source.MODEL, Source.TOKEN_ANSWER]


def test_a_lone_correction_leaves_a_words_answer_alone(analysis):
    fitted = fit_tagger(analysis, [ANSWERS, given(PRONOUNS[0], PRON)])
    assert np.sum(fitted.tagging.tags[LO] == PRON) == 1
    assert fitted.model.lexicon.entries["lo"].tags == ("DET",)


@pytest.mark.parametrize(("count", "asked"), [(14, False), (4, True)])
def test_several_that_agree_reach_like_contexts_and_no_others(analysis, count, asked):
    fitted = fit_tagger(analysis, [ANSWERS, given(PRONOUNS[:count], PRON, asked=asked)])
    tags, authors = fitted.tagging.tags, fitted.tagging.authors
    reached = PRONOUNS[count:][tags[PRONOUNS[count:]] == PRON]
    assert len(reached) > len(PRONOUNS[count:]) / 2
    assert (authors[reached] == Source.MODEL).all()
    assert (tags[LO & (TAGS == DET)] == DET).all()
    assert (authors[LO & (TAGS == DET)] == Source.WORD_ANSWER).all()
    later = fitted.model.tag(GOLD, details=True)
    assert np.mean(later.tags[LO] == TAGS[LO]) > 0.75
    assert (later.sources[LO] == Source.MODEL).all()


@pytest.mark.parametrize("answered", [[], [ANSWERS]])
def test_corrections_never_make_a_new_main_tag(analysis, answered):
    uses = np.flatnonzero(GOLD.word_ids == GOLD.vocabulary.ids["ti"])
    corrected = uses[::3]
    tags = fit_tagger(analysis, [*answered, given(corrected, SYM)]).tagging.tags
    assert np.mean(tags[np.setdiff1d(uses, corrected)] == SYM) < 0.5


@pytest.mark.parametrize("source", [Source.TOKEN_ANSWER, Source.INPUT])
def test_whole_sentences_are_a_fair_sample(analysis, source):
    sample = np.arange(GOLD.offsets[2])
    tags = np.where(TAGS[sample] == UPOS.ids["PUNCT"], SYM, TAGS[sample])
    tagging = fit_tagger(analysis, [given(sample, tags, source)]).tagging
    assert np.mean(tagging.tags[GOLD.offsets[1:] - 1] == SYM) > 0.9


def test_a_partly_tagged_input_is_a_sample_but_as_many_corrections_are_not(analysis):
    scattered = np.arange(0, len(GOLD), 9)
    for source, corrections in ((Source.INPUT, 0), (Source.TOKEN_ANSWER, len(scattered))):
        said = PeopleSaid.of(analysis, [given(scattered, TAGS[scattered], source)])
        assert len(said.corrections) == corrections


def test_the_lines_of_answered_words_do_not_make_a_correction_a_sample(analysis):
    stop = GOLD.offsets[1] - 1
    tags = np.where(UPOS.ids["PUNCT"] == TAGS, -1, TAGS)
    tags[GOLD.offsets[1:6] - 1] = SYM
    said = PeopleSaid.of(analysis, [ANSWERS, given(np.arange(len(GOLD)), tags)])
    assert (len(said.corrections), said.corrections.tokens[0]) == (5, stop)


def test_a_word_may_be_given_more_tags_than_context_chooses_among(analysis):
    uses = np.flatnonzero(GOLD.word_ids == GOLD.vocabulary.ids["ti"])
    sample = np.arange(GOLD.offsets[GOLD.sentence_of(uses[0]) + 1])
    tags = np.repeat(np.arange(6), 2)
    evidence = [ANSWERS, given(sample, SYM, Source.INPUT), given(uses[-12:], tags)]
    tagging = fit_tagger(analysis, evidence).tagging
    assert tagging.tags[[uses[0], *uses[-12:]]].tolist() == [SYM, *tags]
