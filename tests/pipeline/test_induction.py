import random

import numpy as np
import pytest

from tagsprout.annotate.anchors import Anchors
from tagsprout.annotate.answers import Answers
from tagsprout.annotate.events import Event
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels, Source
from tagsprout.core.lexicon import Lexicon
from tagsprout.core.settings import Settings
from tagsprout.core.tagset import UPOS, Tag, Tagset
from tagsprout.evidence.answers import answer_evidence
from tagsprout.evidence.base import Evidence, people_labels
from tagsprout.pipeline.induction import analyse, fit_tagger, word_beliefs
from tagsprout.project.reading import read_string

STEMS = [a + b + c for a in "bdgkmnpt" for b in "aeiou" for c in "lrs"]
random.Random(0).shuffle(STEMS)
THINGS = [stem + "om" for stem in STEMS[:60]]
DEEDS = [stem + "iki" for stem in STEMS[60:]]


@pytest.fixture(scope="module")
def corpus():
    """An invented language, in which `walu` is both a thing and a deed."""
    pick = random.Random(0).choice
    things, deeds = [*THINGS, *["walu"] * 4], [*DEEDS, *["walu"] * 4]
    return Corpus.from_words(
        ["na", pick(things), "e", pick(deeds), *pick([[], ["na", pick(things)]]), "."]
        for _ in range(500)
    )


@pytest.fixture(scope="module")
def analysis(corpus):
    return analyse(corpus)


def answers(thing="NOUN", deed="VERB"):
    return Lexicon.of([(w, [thing]) for w in THINGS[:8]] + [(w, [deed]) for w in DEEDS[:8]])


def share_with(tag, analysis, evidence, words):
    beliefs = word_beliefs(analysis, evidence)[analysis.folded.vocabulary.find(words)]
    return np.mean(beliefs.argmax(axis=1) == analysis.settings.tagset.ids[tag])


def tags_of(corpus, tagging, chosen):
    return {tagging.tagset.names[tag] for tag in tagging.tags[chosen]}


@pytest.mark.parametrize(("thing", "deed"), [("NOUN", "VERB"), ("VERB", "NOUN")])
@pytest.mark.parametrize("source", [Source.WORD_ANSWER, Source.LEXICON, Source.MODEL])
def test_a_few_words_decide_the_words_that_are_like_them(analysis, source, thing, deed):
    evidence = [Evidence(source, answers(thing, deed))]
    assert share_with(thing, analysis, evidence, THINGS[8:]) > 0.85
    assert share_with(deed, analysis, evidence, DEEDS[8:]) > 0.85


def test_context_chooses_among_a_words_answered_tags(corpus, analysis):
    evidence = [Evidence(Source.WORD_ANSWER, answers() | Lexicon.of([("walu", ["NOUN", "VERB"])]))]
    tagging = fit_tagger(analysis, evidence).tagging
    ids = corpus.vocabulary.ids
    walu, after_e = corpus.word_ids == ids["walu"], corpus.neighbours(-1) == ids["e"]
    assert tags_of(corpus, tagging, walu & after_e) == {"VERB"}
    assert tags_of(corpus, tagging, walu & ~after_e) == {"NOUN"}


def test_a_token_answer_outranks_a_word_answer_which_outranks_a_lexicon(corpus, analysis):
    first_only = np.where(np.arange(len(corpus)) == 0, UPOS.ids["X"], -1).astype(np.int32)
    evidence = [
        Evidence(
            Source.TOKEN_ANSWER,
            tokens=Labels(UPOS, np.eye(len(UPOS), dtype=np.float32), first_only),
        ),
        Evidence(Source.WORD_ANSWER, Lexicon.of([("na", ["DET"])])),
        Evidence(Source.LEXICON, Lexicon.of([("na", ["SYM"]), ("e", ["INTJ"])])),
    ]
    tagging = fit_tagger(analysis, evidence).tagging
    tokens = [0, corpus.offsets[1], 2]
    assert [UPOS.names[tag] for tag in tagging.tags[tokens]] == ["X", "DET", "INTJ"]
    assert tagging.sources[tokens].tolist() == [
        Source.TOKEN_ANSWER,
        Source.WORD_ANSWER,
        Source.LEXICON,
    ]
    assert tagging.sources[1] == Source.MODEL


def test_a_long_text_is_sampled_and_still_tagged_whole(corpus, analysis, monkeypatch):
    evidence = [Evidence(Source.LEXICON, answers())]
    whole = fit_tagger(analysis, evidence).tagging.tags
    monkeypatch.setattr("tagsprout.pipeline.induction.MOST_TOKENS", len(corpus) // 3)
    assert np.mean(fit_tagger(analysis, evidence).tagging.tags == whole) > 0.9


def test_the_blind_sample_changes_nothing():
    texts = read_string("na bal e kir. " * 30)
    anchors, analysis = Anchors(texts.documents, texts.corpus), analyse(texts.corpus)
    marks = anchors.marks(np.arange(20), ["X"] * 20)

    def beliefs(kind):
        evidence = answer_evidence(Answers(anchors, UPOS, [Event(kind, marks=marks)]))
        return word_beliefs(analysis, evidence)

    assert (beliefs("check") == word_beliefs(analysis, [])).all()
    assert (beliefs("answer") != word_beliefs(analysis, [])).any()


def test_a_few_tokens_get_the_labels_that_they_have_in_the_whole_text():
    analysis = analyse(Corpus.from_words([["Na", "bal", "."], ["E", "na", "Na"], ["NA", "BAL"]]))
    evidence = [
        Evidence(Source.WORD_ANSWER, Lexicon.of([("bal", ["VERB", "NOUN"])])),
        Evidence(Source.LEXICON, Lexicon.of([("na", ["DET"]), ("bal", ["X"]), ("e", ["PART"])])),
    ]
    whole, sources = people_labels(analysis, evidence)
    tokens = np.array([7, 0, 5, 3, 6])
    few, their_sources = people_labels(analysis, evidence, tokens)
    assert their_sources.tolist() == sources[tokens].tolist() == [2, 1, 0, 1, 1]
    said = few.rows >= 0
    assert np.array_equal(few.table[few.rows[said]], whole.table[whole.rows[tokens[said]]])


def test_a_word_that_no_tag_fits_gets_no_confident_guess(corpus):
    tagset = Tagset((Tag("N", upos="NOUN"), Tag("V", upos="VERB"), Tag("IDEO")))
    tagging = fit_tagger(analyse(corpus, Settings(tagset=tagset)), []).tagging
    assert tagging.confidence[corpus.word_ids == corpus.vocabulary.ids["."]].max() < 0.6


def test_mapped_tags_start_from_the_namer_and_unmapped_ones_from_answers(corpus):
    tagset = Tagset((Tag("stop", upos="PUNCT"), Tag("thing"), Tag("deed"), Tag("other")))
    analysis = analyse(corpus, Settings(tagset=tagset))
    assert share_with("stop", analysis, [], ["."]) > 0.85
    assert (
        share_with(
            "deed", analysis, [Evidence(Source.LEXICON, answers("thing", "deed"))], DEEDS[8:]
        )
        > 0.85
    )
