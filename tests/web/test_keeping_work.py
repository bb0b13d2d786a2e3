"""No way of using the page loses an answer, or gives one that nobody meant."""

import shutil

from tagsprout.commands.induce import induce
from tagsprout.project.listing import list_answers
from tagsprout.project.merging import merge
from tagsprout.session.session import Session
from tests.annotating import text
from tests.web.tabs import GOLD, line_answers, word_answers

LINES_OF_LO = ("#", "*", "=det", "Enter", "ArrowDown", "=pron", "Enter", "ArrowDown", "=x", "Enter")


def exceptions(project):
    return [tag for tag in line_answers(project, "lo") if tag != "DET"]


def test_similar_words_leave_the_words_own_answer_alone(tab, project):
    tab.go("lo")
    tab.keys(*LINES_OF_LO, "+", "Enter")
    assert "lo" not in word_answers(project)
    tab.go("lo")
    tab.keys("Enter", "/", "=kamba", "Enter", "=noun verb", "Enter")
    for word in ("lo", "kamba"):
        tab.go(word)
        tab.keys("+")
        assert "keeps its answer" in tab.text(".similar .left")
        tab.keys("Enter")
    tab.go("mi")
    tab.keys("=pron det ", "+", "Enter")
    answers = word_answers(project)
    assert (answers["kamba"], answers["mi"]) == ("NOUN VERB", "PRON DET")
    assert exceptions(project) == ["PRON", "X"]


def test_a_tab_never_replaces_what_it_has_not_shown(served, open_tab, project):
    one, two = open_tab(served[1]), open_tab(served[1])
    one.go("lo")
    two.go("lo")
    one.keys(*LINES_OF_LO, "Enter")
    two.wait_for(".heading", "Changed elsewhere")
    two.keys("Enter")
    assert "“lo” was changed in another tab" in two.text(".failure")
    assert two.text(".draft") == "1 line PRON 1 line X the rest DET"
    two.keys("Control+z")
    assert two.text(".receipt") == "Nothing to undo in this tab"
    assert exceptions(project) == ["PRON", "X"]

    for tab in (one, two):
        tab.keys("Escape", "c")
    one.keys("=x", "Enter")
    two.keys("=sym", "Enter")
    assert "in another tab" in two.text(".failure")
    two.keys("/", "=su", "Enter", "=pron", "Enter")
    one.keys("Control+z", "Control+z")
    assert [(row.word, row.tags) for row in list_answers(project.path)] == [("su", "PRON")]


def test_a_double_click_acts_once(tab, session, project, tmp_path):
    def entries_from(click, *target):
        before = len(project.log)
        click(*target, click_count=2, delay=120)
        return len(project.log) - before

    assert entries_from(tab.tag, "SYM") == 1
    assert entries_from(tab.button, "Accept") == 1
    assert entries_from(tab.button, "Undo") == 1
    tab.button("Check")
    assert entries_from(tab.tag, "X") == 1

    # With a slow disk, two single clicks also fall on one item.
    with session.lock:
        for _ in range(2):
            tab.find(".palette button").first.click()
    tab.keys()
    assert len(project.log) == 5

    with Session(shutil.copytree(project.path, tmp_path / "awa"), "Awa") as theirs:
        theirs.answer_words({"mi": ["X"], "su": ["X"]})
    with session.lock:
        session.answer_words({"mi": ["PRON"], "su": ["PRON"]})
    merge(project.path, [tmp_path / "awa"])
    tab.button("Team")
    assert entries_from(tab.button, "Awa") == 1


def test_a_draft_outlasts_the_server(tab, serve, open_tab, project):
    tab.go("lo")
    tab.keys(*LINES_OF_LO, "Escape", "q")
    assert "1 word are kept as drafts" in tab.text(".empty")
    again = open_tab(serve(project)[1])
    again.button("unfinished draft")
    assert (again.text("h1"), again.text(".draft")) == ("lo", "1 line PRON 1 line X the rest DET")
    again.keys("Enter")
    assert exceptions(project) == ["PRON", "X"]
    assert not any((project.path / "drafts").iterdir())


def test_one_history_goes_back_and_forth_over_everything(tab, session, project):
    def state():
        with session.lock:
            draft = session.drafts.get("lo")
            return word_answers(project), exceptions(project), session.tagset.names, draft

    states = [state()]
    for keys in (
        ("/", "=mi", "Enter", "=pron", "Enter"),
        ("/", "=lo", "Enter", "#", "*", "=det", "Enter"),
        ("ArrowDown", "=pron", "Enter"),
        ("Enter",),
        ("Escape", "a", "End", "Delete"),
    ):
        tab.keys(*keys)
        states.append(state())
    tab.keys("Escape", "t", *["ArrowDown"] * 10, "m")
    tab.keys("=DET", "Tab", "Enter")
    states.append(state())
    assert "PRON" not in states[-1][2] and len(set(map(repr, states))) == 7

    tab.reload()
    for steps, earlier in enumerate(reversed(states[:-1]), 1):
        tab.keys("Control+z")
        assert state() == earlier
        if steps == 3:
            assert tab.text(".draft") == "1 line PRON the rest DET"
    for later in states[1:]:
        tab.keys("Control+Shift+Z")
        assert state() == later


def test_a_redo_never_stands_beside_a_later_answer(tab, session, project):
    tab.keys("=sym", "Enter", "Control+z")
    with session.lock:
        session.answer_words({".": ["PUNCT"]})
    tab.keys("Control+y")
    assert "answered again since" in tab.text(".failure")
    assert word_answers(project) == {".": "PUNCT"}


def test_undo_takes_the_typing_and_the_similar_screen_first(tab, project):
    tab.keys("Enter", "/", "=kamba", "Enter", "=no", "Control+z", "+", "ArrowDown", "Space")
    assert tab.find(".similar .left").count() == 1
    tab.keys("Control+z")
    assert tab.find(".similar .left").count() == 0
    assert word_answers(project) == {".": "PUNCT"}


def test_an_answer_whose_reply_is_cut_off_counts_once(tab, project):
    # In the page, since a route that the browser has only just been given can miss a request.
    cut_off = """() => {
      const real = fetch;
      window.fetch = async (url, options) => {
        const reply = await real(url, options);
        if (!url.startsWith("api/answer/")) return reply;
        window.fetch = real;
        throw new TypeError("Failed to fetch");
      };
    }"""

    for then in (lambda: tab.button("Try again"), lambda: None):
        before = len(project.log)
        tab.page.evaluate(cut_off)
        tab.keys("=sym", "Enter")
        assert tab.text(".failure").startswith("Not confirmed.")
        then()
        assert len(project.log) == before + 1
        tab.keys("Escape" if tab.find(".entry .match").count() else "ArrowUp", "Control+z")
        assert word_answers(project) == {}


def test_a_button_takes_the_tag_that_was_typed(tab, project):
    tab.go("kamba")
    tab.keys("+", "=zz")
    tab.button("Accept")
    assert "No tag has the name" in tab.text(".failure") and not word_answers(project)
    tab.keys("Escape", "=intj")
    tab.button("Accept")
    assert set(word_answers(project).values()) == {"INTJ"}
    tab.go("ti")
    tab.keys("=sym")
    tab.button("Similar words")
    assert tab.text(".similar .tag") == "SYM"
    tab.button("Read")
    tab.keys("=x")
    tab.button("Confirm this tag")
    assert list_answers(project.path)[-1].tags == "X"


def test_the_measured_accuracy_outlasts_a_split_and_a_new_text(
    tab, session, serve, open_tab, project, tmp_path
):
    with session.lock:
        words = session.analysis.folded.words(0, len(GOLD))
        session.answer_words({word: [tag] for word, tag in zip(words, GOLD, strict=True)})
        for _ in range(30):
            session.check(token := session.next_check(), GOLD[token])
    session.trainer.wait()
    accuracy = f"{session.estimate().accuracy:.0%} of tags are right"
    tab.wait_for(".estimate", accuracy)
    tab.keys("Escape", "t", *["ArrowDown"] * 7, "s")
    tab.keys("=N1 N2", "Enter")
    tab.wait_for(".notices", "split since")
    assert accuracy in tab.text(".estimate")

    tab.page.close()
    session.trainer.stop()
    (tmp_path / "more.tok").write_text(text(seed=1))
    induce([tmp_path / "more.tok"], project.path)
    again = open_tab(serve(project)[1])
    assert "from 30 checks" in again.text(".estimate")
    assert "The texts have changed since" in again.text(".notices")

    report = again.page.context.new_page()
    report.set_viewport_size({"width": 700, "height": 1000})  # The printed part of A4.
    report.set_content((project.path / "report.html").read_text("utf-8"))
    assert again.text(".estimate b") == report.inner_text("#measured b")
    report.emulate_media(media="print")
    cut = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText)"
    assert report.locator("html, .scroll, .card, td, th").evaluate_all(cut) == []


def test_team_shows_differing_checks_as_they_are_merged(tab, session, project, tmp_path):
    with Session(shutil.copytree(project.path, tmp_path / "awa"), "Awa") as theirs:
        theirs.check(theirs.next_check(), "X")
    tab.keys("Escape", "c", "=sym", "Enter", "Escape", "d")
    merge(project.path, [tmp_path / "awa"])
    tab.wait_for(".disputes .row", "Awa")
    assert tab.text(".disputes .count") == "check"
    tab.keys("2")
    assert tab.find(".disputes .row").count() == 0
    assert [(row.kind, row.tags) for row in list_answers(project.path)] == [("check", "X")]
    assert "agree on 0%" in tab.text(".pairs")


def test_a_revision_is_no_new_answer_and_tags_explain_themselves(tab):
    tab.keys("=sym", "Enter", "/", "=.", "Enter", "=punct", "Enter", "Escape", "t", "a")
    tab.keys("=noun", "Enter")
    assert tab.text("form .warning").startswith("There would be two tags named NOUN.")
    tab.keys("Escape", "s")
    tab.keys("=A1", "Enter")
    assert tab.text("form .warning").endswith("at least two names for its parts.")
    tab.reload()
    assert tab.text(".figures b") == "1"
