"""The annotator with the mouse alone, on a Persian keyboard, and with poor sight."""

from tagsprout.report.html.pages import nth_colour
from tests.annotating import make_project, text
from tests.web.tabs import HARD_TO_READ, SIDEWAYS, line_answers, word_answers


def test_the_mouse_alone_reaches_every_kind_of_answer(tab, project):
    tab.page.get_by_label("Give several tags").check()
    for name in ("PUNCT", "X", "SYM"):
        tab.tag(name)
    tab.page.get_by_label("Remove X").click()
    tab.button("Save")
    assert word_answers(project) == {".": "PUNCT SYM"}

    # One line, clicked in word mode; then the default; then that line back to the default.
    word = tab.text("h1")
    tab.click(".kwic .line")
    tab.tag("X")
    assert word not in word_answers(project)
    tab.click(".kwic .line", nth=1)
    tab.tag("SYM")
    tab.button("the rest")
    tab.tag("INTJ")
    assert tab.text(".draft") == "1 line SYM 1 line X the rest INTJ"
    tab.click(".kwic .line")
    tab.button("Back to the default")
    tab.button("Save all lines")
    assert [tag for tag in line_answers(project, word) if tag != "INTJ"] == ["SYM"]

    tab.go("kamba")
    tab.button("Similar words")
    tab.click(".similar .line", nth=1)
    tab.button("Another tag", nth=2)
    tab.tag("X")
    assert tab.texts(".similar .tag").count("X") == 1
    tab.tag("PROPN")
    offered = tab.texts(".similar mark")
    tab.button("Accept")
    answers = word_answers(project)
    assert [answers.get(word) for word in offered] == ["PROPN", None, *["PROPN"] * len(offered[2:])]

    # The list of keys is also a list of buttons.
    tab.button("Keys")
    tab.click(".dialog button", "In its text")
    assert tab.text(".tab.active") == "Read"
    tab.click("[type=range]")
    assert abs(int(tab.text(".heading .muted").partition("%")[0]) - 50) < 3


def test_a_persian_keyboard_and_persian_spellings(serve, open_tab, tmp_path):
    word = "\u06a9\u062a\u0627\u0628\u200c\u0647\u064e\u0627\u06cc"
    project = make_project(tmp_path, text().replace("ti ", f"{word} "))
    session, server = serve(project)
    tab = open_tab(server)

    def press(key, code, shift=False):
        event = {"key": key, "code": code, "shiftKey": shift}
        tab.find("body").dispatch_event("keydown", event)
        tab.keys()

    tab.keys("/")
    tab.page.keyboard.insert_text("\u0643\u062a\u0627\u0628\u0647\u0627\u064a")
    tab.keys("Enter")
    assert tab.text("h1") == word
    press("چ", "BracketRight")
    assert tab.find(".row.heading.cursor").count() == 1
    press("\u066b", "Digit3", shift=True)
    assert tab.text(".segments .active") == "# Text"
    press("؟", "Slash", shift=True)
    assert tab.text(".dialog h2") == "Here"
    tab.keys("Escape")
    press("é", "Digit2")  # As in France, where it is a letter too.
    tab.keys("Escape")
    assert len(project.log) == 0
    press("و", "Comma")
    assert session.answers.set_aside[word].kind == "unsure"
    press("۱", "Digit1")
    assert word_answers(project) == {".": "PUNCT"}


def test_every_view_can_be_read(tab):
    tab.keys("Enter", "/", "=lo", "Enter", "!")
    tab.keys("=A note", "Enter")
    hard = set()
    for keys in (
        ("ArrowDown", "Space", "=p"),
        ("Escape", "+", "ArrowDown", "ArrowDown", "Space"),
        ("Escape", "?"),
        ("Escape", "Escape", "r"),
        *(("Escape", view) for view in "cadt"),
    ):
        tab.keys(*keys)
        hard.update(tab.page.evaluate(HARD_TO_READ))
        for width in (320, 1366):
            tab.page.set_viewport_size({"width": width, "height": 768})
            assert not tab.page.evaluate(SIDEWAYS), (keys, width)
    assert tab.text("h1") == "Tags" and not hard

    # The colours of a tagset of one's own, in the palest place where they stand.
    chip = "<div class='row cursor'><b class='tag'>A</b><b class='tag guess'>A</b></div>"
    tab.page.evaluate(
        """([chip, colours]) => colours.forEach((colour) => {
          document.body.insertAdjacentHTML("beforeend", chip);
          document.body.lastChild.style.setProperty("--colour", colour);
        })""",
        [chip, list(map(nth_colour, range(100)))],
    )
    assert tab.page.evaluate(HARD_TO_READ) == []
