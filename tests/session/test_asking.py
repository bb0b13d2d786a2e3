"""The live queue: questions about uses, second looks, and what the answers change."""

import random
import shutil
from dataclasses import replace

import numpy as np
import pytest

from tagsprout.commands.induce import induce
from tagsprout.core.labels import Source
from tagsprout.project.merging import merge
from tagsprout.session import asking
from tagsprout.session.session import Session
from tagsprout.session.state import AnnotationState
from tests.annotating import main_tags, sentences, written_tags

GOLD = np.array([tag for sentence in sentences() for _, tag in sentence])


@pytest.fixture
def session(project):
    """Every word is answered, and `kamba` with a slip."""
    with Session(project.path) as session:
        session.answer_words(main_tags() | {"kamba": ["ADP"]})
        session.trainer.wait_for_questions()
        yield session


def about(session, word, kind, again=False, queue=None):
    wanted = session.word_id(word), kind, again
    return [q for q in asking.questions(session, queue) if (q.word, q.kind, q.again) == wanted]


def listed(session):
    return [(q.kind, q.word, q.again, q.tokens.tolist()) for q in asking.questions(session)]


def test_the_queue_goes_on_after_the_words_and_finds_the_other_tag(session):
    assert not len(session.queue()) and not list(asking.questions(session, "frequency"))
    uses, before = session.concordance.uses(session.word_id("lo")), session.effort().answers
    for _ in range(2):
        (question,) = about(session, "lo", "uses")
        assert not session.state.marked[question.tokens].any()
        session.answer_uses("lo", {t: GOLD[t] for t in question.tokens.tolist()}, question.group)
        session.trainer.wait_for_questions()
    session.trainer.wait()
    tags = np.array(session.tagset.names)[session.tags_of(uses).tags]
    assert np.mean(tags == GOLD[uses]) > 0.9
    assert session.effort().answers == before + 2


def test_nothing_is_asked_again_while_the_background_lags(session):
    session.trainer.stop()
    asked = []
    while (question := next(asking.questions(session), None)) and len(asked) < 100:
        asked.append(name := session.analysis.folded.vocabulary.words[question.word])
        if question.kind == "word":
            session.answer_words({name: ["X"]}, question.again)
        elif len(asked) % 2:
            session.answer_uses(name, {int(question.tokens[0]): "X"})
        else:
            session.set_uses_aside(name, question.tokens.tolist(), "skip")
    assert {"lo", "kamba"} <= set(asked) and len(asked) == len(set(asked))


def test_a_slip_comes_back_until_it_is_confirmed(session):
    (question,) = about(session, "kamba", "word", again=True)
    said = [*asking.describe(session, question), *map(str, asking.offers(session, question))]
    assert "ADP" in said[0] and "NOUN" not in "".join(said)
    before = session.effort().answers
    confirmed = session.answer_words({"kamba": ["ADP"]}, again=True)
    session.trainer.wait_for_questions()
    assert not about(session, "kamba", "word", again=True)
    assert session.effort().answers == before + 1
    session.undo(confirmed.id)
    session.trainer.wait_for_questions()
    assert about(session, "kamba", "word", again=True)

    token = int(session.concordance.uses(session.word_id("."))[3])
    session.answer_tokens({token: "NOUN"})
    session.trainer.wait_for_questions()
    assert about(session, ".", "uses", again=True)[0].tokens.tolist() == [token]
    session.answer_uses(".", {token: "NOUN"}, again=True)
    session.trainer.wait_for_questions()
    assert not about(session, ".", "uses", again=True)


def test_what_is_set_aside_stays_so_and_is_no_blind_check(session, project, tmp_path):
    tokens = about(session, "lo", "uses")[0].tokens.tolist()
    session.set_uses_aside("lo", tokens, "unsure")
    session.set_aside("kamba", "skip")
    session.check(session.next_check(), "X")
    assert session.estimate().checked == 1
    with Session(shutil.copytree(project.path, tmp_path / "awa"), "awa") as later:
        assert not about(later, "kamba", "word", again=True)
        assert not any(set(q.tokens.tolist()) & set(tokens) for q in asking.questions(later))
        assert about(later, "lo", "uses", queue="aside")[0].tokens.tolist() == tokens
        later.answer_uses("lo", dict.fromkeys(tokens, "PRON"))
    merge(project.path, [tmp_path / "awa"])
    session.sync()
    assert not about(session, "lo", "uses", queue="aside")


def test_blind_checks_do_not_steer_the_queue(session):
    before = listed(session)
    for _, _, _, tokens in before[:5]:
        for token in tokens[:2]:
            session.check(token, "X" if token % 2 else None)
    assert session.estimate().checked and listed(session) == before
    session.trainer.wait_for_questions()
    assert listed(session) == before


def test_corrections_make_an_offer_at_once_and_change_no_word(session):
    session.trainer.stop()
    ko = session.word_id("ko")
    offers = []
    for token in session.concordance.uses(ko)[:12].tolist():
        session.answer_tokens({token: "ADV"})
        offers.append(asking.better_tags(session, ko))
    assert offers[0] is None and offers[-1] == ("ko", ("ADV",), "ADP", 12, ("ADP", "ADV"))
    assert session.state.entry(ko)[0].tags == ("ADP",)
    session.answer_words({"ko": ["ADV"]})
    assert asking.better_tags(session, ko) is None


def test_the_offer_rests_once_the_word_is_answered_after_its_corrections(session):
    ko = session.word_id("ko")
    uses = session.concordance.uses(ko).tolist()
    for token in uses[:12]:
        session.answer_tokens({token: "ADV"})
    session.answer_words({"ko": ["ADP", "ADV"]})
    session.trainer.wait_for_questions()
    assert asking.better_tags(session, ko) is None
    assert str(asking.offers(session, asking.about_word(ko, True))[0]) == "1 as it stands: ADP ADV"
    session.answer_tokens({uses[12]: "ADV"})
    assert asking.better_tags(session, ko).tags == ("ADV", "ADP")


def test_a_slip_that_was_undone_does_not_come_back_as_the_models_suggestion(project):
    with Session(project.path) as session:
        stop = session.word_id(".")
        session.answer_words({".": ["NOUN"]})
        session.trainer.wait()
        session.trainer.stop()
        session.undo()
        offers = asking.offers(session, asking.about_word(stop))
        assert offers[0].tags == ("PUNCT",) and "NOUN 100%" not in str(list(map(str, offers)))
        assert {*session.tags_of(session.concordance.uses(stop)).tags} == {
            session.tagset.ids["PUNCT"]
        }


def test_the_effect_of_an_answer_counts_the_other_tokens_that_changed(project):
    with Session(project.path) as session:
        session.trainer.stop()
        before = session.trainer.checkpoint.fitted.tagging.tags
        session.answer_words({"varkis": ["INTJ"], "helmis": ["INTJ"], "pondis": ["INTJ"]})
        session.answer_tokens({0: "SYM"})
        session.check(session.next_check(), "X")
        session.trainer.catch_up()
        changed = np.flatnonzero(before != session.trainer.checkpoint.fitted.tagging.tags)
        words = session.analysis.folded.words(0, len(GOLD))
        others = [t for t in changed if t and words[t] not in ("varkis", "helmis", "pondis")]
        assert 0 < len(others) < len(changed)
        (effect,) = session.trainer.effects
        told = f"{np.count_nonzero(changed) - len(others)} uses and {len(others)} other tokens"
        assert effect.describe(latest=True) == f"{told} changed by the last 2 answers together"


def test_the_live_tags_show_how_far_corrections_reached_until_the_word_is_changed(session):
    uses = session.concordance.uses(session.word_id("lo"))
    session.answer_tokens(dict.fromkeys(uses[GOLD[uses] == "PRON"][:8].tolist(), "PRON"))
    session.trainer.wait()
    session.trainer.stop()
    everything, learned = np.arange(len(GOLD)), session.trainer.checkpoint.fitted.tagging
    moved = uses[learned.sources[uses] == Source.MODEL]
    live = session.tags_of(everything)
    assert len(moved) and (live.tags == learned.tags).all()
    assert (live.sources == learned.sources).all()
    session.answer_tokens({int(moved[0]): "X"})
    assert (session.tags_of(moved[1:]).tags == learned.tags[moved[1:]]).all()
    session.answer_words({"lo": ["ADV"], "ko": ["ADP", "ADV"]})
    live = session.tags_of(moved[1:])
    assert {*live.tags} == {session.tagset.ids["ADV"]} and {*live.authors} == {Source.WORD_ANSWER}
    assert {*session.tags_of(session.concordance.uses(session.word_id("ko"))).authors} == {
        Source.MODEL
    }


def test_the_first_suggestion_agrees_with_lines_that_the_tagger_has_overruled(project):
    with Session(project.path) as session:
        word, checkpoint = session.word_id("ko"), session.trainer.checkpoint
        tags = checkpoint.fitted.tagging.tags.copy()
        tags[session.concordance.uses(word)] = session.tagset.ids["SYM"]
        fitted = replace(checkpoint.fitted, tagging=replace(checkpoint.fitted.tagging, tags=tags))
        session.trainer.checkpoint = replace(checkpoint, fitted=fitted)
        assert asking.offers(session, asking.about_word(word))[0].tags == ("SYM",)
        session.trainer.checkpoint = checkpoint


def test_the_state_that_follows_each_answer_equals_one_made_afresh(project):
    choose, names = random.Random(0), ["lo", "ti", "ko"]
    with Session(project.path) as session:
        session.trainer.stop()
        for _ in range(150):
            word, tag = choose.choice(names), choose.choice(["X", "DET"])
            tokens = choose.sample(session.concordance.uses(session.word_id(word))[:4].tolist(), 2)
            action, *given = choose.choice(
                [
                    (session.answer_words, {word: [tag]}),
                    (session.answer_lines, word, tag, {tokens[0]: "SYM"}),
                    (session.answer_uses, word, dict.fromkeys(tokens, tag)),
                    (session.set_aside, word, "skip"),
                    (session.check, tokens[0], choose.choice([tag, None])),
                    (session.undo,),
                    (session.undo, choose.choice([None, *session.answers.counted])),
                ]
            )
            action(*given)
            fresh = AnnotationState(session.state.given, session.answers)
            for name in ("marked", "checked", "fixed", "open_words", "answered_words"):
                assert (getattr(session.state, name) == getattr(fresh, name)).all()
            assert session.state.entry(session.word_id(word)) == fresh.entry(session.word_id(word))


@pytest.mark.parametrize("word", ["ti", "."])
def test_one_correction_in_the_tagged_file_moves_few_other_uses(project, word):
    before, lines = written_tags(project), project.tagged_path.read_text("utf-8").split("\n")
    at = [at for at, line in enumerate(lines) if line.split("\t")[1:2] == [word]][5]
    cells = lines[at].split("\t")
    lines[at] = "\t".join([*cells[:3], "INTJ", *cells[4:]])
    project.tagged_path.write_text("\n".join(lines), "utf-8")
    after = written_tags(induce([], project.path))
    uses = [(old[1], new[1:]) for old, new in zip(before, after, strict=True) if old[0] == word]
    assert uses.pop(5)[1] == ("INTJ", "TokenAnswer")
    assert sum(old != new for old, (new, _) in uses) <= 0.02 * len(uses)
