"""The one queue on the page: groups of uses, second looks, offers and receipts."""

import re

import pytest

from tests.annotating import main_tags
from tests.web.tabs import HARD_TO_READ, SIDEWAYS, line_answers, word_answers


@pytest.fixture
def answered(session):
    with session.lock:
        session.answer_words(main_tags() | {"kamba": ["ADP"]})
    session.trainer.wait()
    return session


def skip_to(tab, word, why):
    tab.keys("Escape", "1")
    while tab.text("h1") != word or not re.search(why, tab.text(".why")):
        tab.keys("ArrowRight")


def to_group(tab):
    skip_to(tab, "lo", r"^([4-9]|\d\d) of its \d+ uses come")
    return tab.find(".uses .row").count()


def test_a_group_takes_one_tag_and_a_line_may_differ(answered, tab, project):
    tab.page.set_viewport_size({"width": 1366, "height": 1600})
    size = to_group(tab)
    assert tab.page.evaluate(HARD_TO_READ) == [] and not tab.page.evaluate(SIDEWAYS)
    tab.keys("ArrowDown", "ArrowDown", "Space", "=x", "Enter")
    assert line_answers(project, "lo") == ["X"] and tab.texts(".uses .tag")[1] == "X"
    tab.keys("Control+z")
    assert line_answers(project, "lo") == [] and f"for {size} lines" in tab.text(".primary")
    tab.keys("Control+y", "=pron", "Enter")
    assert line_answers(project, "lo") == ["X", *["PRON"] * (size - 1)]
    assert tab.text(".receipt") == f"Saved lo PRON {size - 1} lines"
    assert answered.effort().answers == len(main_tags()) + 1

    tab.keys("Control+z")
    assert tab.find(".uses .row").count() == size - 1
    tab.click(".uses .row", nth=0)  # And now by mouse alone.
    tab.tag("SYM")
    tab.button("Not sure")
    assert line_answers(project, "lo") == ["X", "SYM"]
    tab.keys("Escape", "a")
    tab.button("Set aside")
    assert tab.text(".answers .summary") == f"lo {size - 2} lines not sure"
    tab.keys("Escape", "3")
    while tab.text("h1") != "lo":
        tab.keys("Enter")
    tab.click(".suggestion")
    assert len(line_answers(project, "lo")) == size


def test_only_the_lines_that_were_in_sight_are_marked(answered, tab, project):
    size = to_group(tab)
    tab.page.set_viewport_size({"width": 1366, "height": 455})
    tab.keys("Escape", "1")
    rows = tab.find(".uses .line").all()
    edge = tab.find("footer").bounding_box()["y"]
    in_sight = sum(box["y"] + box["height"] <= edge + 2 for box in (r.bounding_box() for r in rows))
    tab.keys("=pron", "Enter")
    assert 0 < len(line_answers(project, "lo")) == in_sight < size


def test_a_group_that_another_tab_answered_is_not_replaced(answered, served, open_tab, project):
    first, second = open_tab(served[1]), open_tab(served[1])
    to_group(first)
    answered.trainer.wait()
    for tab in (first, second):
        tab.keys("Escape", "1")
    first.keys("=pron", "Enter")
    second.keys("=x", "Enter")
    assert "another tab" in second.text(".failure") and set(line_answers(project, "lo")) == {"PRON"}


def test_a_group_follows_a_change_of_tags_a_mend_and_a_reload(answered, tab, project):
    size = to_group(tab)
    with answered.lock:
        answered.change_tags("rename", ["PRON", "P"], None, None)
    tab.wait_for(".palette .match", re.compile("^P$"))
    tab.reload()
    tab.keys("Escape", "1")
    assert tab.find(".uses .row").count() == size and "PRON" not in tab.text("main")
    tab.keys("ArrowDown", "ArrowDown", "Space", "=x", "Enter")
    with answered.lock:
        answered.mend(0, 1, ["".join(answered.texts.corpus.words(0, 2))])
    tab.reload()
    tab.keys("Control+z")  # The line has another number now.
    assert tab.texts(".uses mark") == ["lo"] and line_answers(project, "lo") == []


def test_a_second_look_is_confirmed_with_one_key(answered, tab):
    skip_to(tab, "kamba", "second look")
    assert tab.text(".primary") == "Enter Keep ADP" and "NOUN" not in tab.text(".answer")
    tab.keys("Enter", "Control+z")
    assert tab.text("h1") == "kamba" and "second look" in tab.text(".why")
    tab.keys("Enter")
    assert tab.text(".receipt") == "Saved kamba ADP second look"
    assert answered.answers.looks() == {"kamba": ["ADP", "ADP"]}


def test_a_second_tag_takes_one_key_and_the_work_left_is_estimated(answered, tab, project):
    assert tab.text(".brand") == project.name
    tab.go("lo")
    assert "behave like PRON" in tab.text(".second") and tab.find(".second .line").count() == 3
    tab.keys("6")
    assert word_answers(project)["lo"] == "DET PRON"
    assert "rough estimate, from the model" in tab.text(".outlook")
    with answered.lock:
        for _ in range(10):
            answered.check(answered.next_check(), "X")
    tab.wait_for(".outlook", "from your checks")
    tab.find(".outlook select").select_option(label="85%")
    tab.wait_for(".outlook", re.compile(r"takes about [\d,]+ more answers"))


def test_a_choice_among_a_words_tags_is_shown_as_the_models(session, tab):
    with session.lock:
        session.answer_words({"ko": ["ADP", "ADV"]})
    session.trainer.wait()
    uses = session.concordance.uses(session.word_id("ko"))
    assert session.tags_of(uses).confidence.max() < 0.99
    tab.go("ko")
    assert tab.find(".verdict .tag").count() == tab.find(".verdict .guess").count() > 0
    tab.keys("ArrowDown", "ArrowDown", "Shift+Enter")
    assert "sure, among the tags given" in tab.text("footer .summary")
    assert not tab.find(".token.given").count()


def test_a_correction_is_an_exception_until_the_word_is_changed(session, tab, project):
    uses = session.concordance.uses(session.word_id("."))
    before = session.tags_of(uses).tags

    def correct(sentence):
        tab.keys("@")
        tab.keys(f"={sentence + 2}", "Enter")
        tab.keys("ArrowLeft", "=intj", "Enter")

    tab.keys("Escape", "r")
    correct(0)
    session.trainer.wait()
    tab.wait_for(".effect", re.compile(r"^\d other tokens? changed by the last answer"))
    changed = session.tags_of(uses).tags != before
    assert changed[0] and changed[1:].mean() <= 0.02 and not tab.find(".better").count()

    for sentence in range(1, 15):
        correct(sentence)
        if tab.find(".better").count():
            break
    assert "corrected to INTJ" in tab.text(".better") and word_answers(project) == {}
    tab.button("It has both")
    assert word_answers(project) == {".": "PUNCT INTJ"} and not tab.find(".better").count()
    tab.keys("Control+z")
    session.trainer.wait()
    tab.go(".")
    assert "Make it INTJ" in tab.text(".better")
    tab.keys("%")
    assert word_answers(project) == {".": "INTJ"} and not tab.find(".better").count()
