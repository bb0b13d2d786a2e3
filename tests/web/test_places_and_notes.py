"""Finding one's place among the sentences and the answers, leaving notes, and mending words."""

import re
import shutil

from tagsprout.commands.induce import induce
from tagsprout.project.listing import list_answers
from tagsprout.project.merging import merge
from tagsprout.session.session import Session
from tests.annotating import make_project, sentences, text
from tests.web.tabs import HARD_TO_READ


def test_read_goes_to_a_reference_and_comes_back_there(serve, open_tab, tmp_path):
    blocks = [
        f"# sent_id = MRK {number // 20 + 1}:{number % 20 + 1}\n"
        + "".join(f"{at}\t{word}" + "\t_" * 8 + "\n" for at, (word, _) in enumerate(words, 1))
        for number, words in enumerate(sentences(240))
    ]
    (tmp_path / "mark.conllu").write_text("\n".join([*blocks, ""]))
    tab = open_tab(serve(induce([tmp_path / "mark.conllu"], tmp_path / "project"))[1])
    here = ".sentence:has(.cursor) .reference"
    tab.keys("Escape", "r", "@")
    tab.keys("=LUK 9", "Enter")
    assert "No sentence has the reference" in tab.text("form .warning")
    for typed, found in (("mrk 11:2", "MRK 11:2"), ("2:1", "MRK 2:1"), ("mrk 7", "MRK 7:1")):
        tab.find("form input").fill(typed)
        tab.keys("Enter")
        assert tab.text(here) == found
        tab.keys("@")
    tab.keys("Escape", "ArrowRight")
    tab.reload()
    assert (tab.text(here), tab.text(".cursor .word")) == ("MRK 7:1", sentences(240)[120][1][0])


def test_read_tells_apart_the_texts_of_one_file(serve, open_tab, tmp_path):
    rows = [
        f"{title}\t{number}\t{line}\n"
        for seed, title in enumerate(["The hunt", "The flood"])
        for number, line in enumerate(text(20, seed).splitlines(), 1)
    ]
    (tmp_path / "all.tsv").write_text("".join(["title\tref\ttext\n", *rows]))
    tab = open_tab(serve(induce([tmp_path / "all.tsv"], tmp_path / "project"))[1])
    tab.keys("Escape", "r")
    tab.page.get_by_label("Text", exact=True).select_option(label="The flood (all.tsv)")
    tab.keys()
    assert tab.text("h2:has(+ .sentence .cursor)") == "The flood"
    tab.keys("@")
    tab.keys("=3", "Enter")
    assert tab.text("option:checked") == "The flood (all.tsv)"
    assert tab.texts(".sentence:has(.cursor) .word") == [word for word, _ in sentences(20, 1)[2]]


def test_answers_are_searched_filtered_and_opened(tab, session):
    with session.lock:
        session.answer_words({"kamba": ["NOUN"], "tolna": ["NOUN"], "varkis": ["NOUN"]})
        session.answer_words({"mi": ["X"]})
        session.answer_words({"mi": ["PRON"]})
        session.answer_words({"varkis": ["VERB"]})
        session.set_aside("su", "skip")
    tab.keys("Escape", "a")
    assert tab.texts(".answers .badge") == ["replaced", "1 of 3 replaced"]
    tab.button("Set aside")
    assert tab.texts(".answers .summary") == ["su skipped"]
    tab.keys("Delete")
    tab.button("Taken back")
    tab.button("Restore")
    assert "su" in session.answers.set_aside
    tab.button("All")
    tab.keys("f")
    tab.keys("=TOLNA noun", "Enter")
    assert tab.texts(".answers .summary") == ["kamba and 2 more words NOUN"]
    tab.keys("Enter")
    assert tab.texts(".answers .summary") == ["kamba NOUN", "tolna NOUN", "varkis NOUN"]
    assert tab.texts(".answers .replaced .summary") == ["varkis NOUN"]
    tab.keys("ArrowDown", "Enter")
    assert tab.text("h1") == "tolna"


def test_notes_are_shown_changed_listed_and_merged(tab, project, tmp_path):
    def notes():
        rows = list_answers(project.path)
        return [(row.word, row.annotator, row.note) for row in rows if row.kind == "note"]

    markup, first = "<img src=x onerror=alert(1)> שאלה", sentences()[0][0][0]
    with Session(shutil.copytree(project.path, tmp_path / "awa"), "Awa") as theirs:
        theirs.note(first, "Only in stories")
    merge(project.path, [tmp_path / "awa"])
    tab.keys("Escape", "r", "!")
    tab.find("textarea").first.fill(markup)
    tab.keys("Escape", "!")  # What was typed waits in the closed form.
    tab.keys("Enter")
    assert tab.texts(".notes li") == [
        "On the word, by Awa Only in stories",
        f"On this use {markup}",
    ]
    tab.keys("Shift+Enter", "!")
    tab.keys("=Ask again", "Enter")
    tab.keys("!")
    tab.find("textarea").first.fill("Asked")
    tab.keys("Enter")
    assert notes() == [(first, "Awa", "Only in stories"), (first, "", markup), (first, "", "Asked")]
    tab.keys("Control+z", "Escape", "a")
    tab.button("Notes")
    assert tab.texts(".answers .said") == ["Ask again", markup, "Only in stories"]
    assert tab.find("body img").count() == 0
    assert {row.kind for row in list_answers(project.path)} == {"note"}


def test_words_are_mended_where_they_are_seen(serve, open_tab, tmp_path):
    project = make_project(tmp_path, "tikamba var kis kamab .\n" * 2 + text())
    session, server = serve(project)
    tab = open_tab(server)

    def read():
        return [" ".join(tab.texts(f".sentence:nth-child({at}) .token > .word")) for at in (1, 2)]

    # A split of one use, with the mouse.
    tab.button("Read")
    tab.button("Mend")
    tab.page.get_by_label("Cut before letter 3").click()
    tab.click("form button.primary")
    assert read() == ["ti kamba var kis kamab .", "tikamba var kis kamab ."]
    assert tab.text(".receipt") == "Saved tikamba split into ti + kamba once"

    # A join of all uses, with the keyboard.
    tab.keys("ArrowRight", "ArrowRight", "&")
    tab.keys("ArrowDown", "Tab", "=varkis", "Tab", "ArrowDown", "Enter")
    assert tab.texts(".token.mended .gloss") == ["= varkis"] * 2

    tab.go("kamab")
    tab.keys("&")
    tab.page.get_by_label("It is a variant").check()
    tab.click(".alike button", "kamba")
    tab.click("form button.primary")
    tab.go("kamba")
    tab.keys("#")
    assert tab.texts(".kwic mark")[:3] == ["kamba", "kamab", "kamab"]
    tab.keys("Control+z", "Control+z")
    assert read() == ["ti kamba var kis kamab .", "tikamba var kis kamab ."]
    assert tab.text(".cursor .word") == "var" and len(session.answers.mends) == 1


def test_a_mend_says_what_it_sets_aside(serve, open_tab, tmp_path):
    rows = ["1\ttikamba\t_\t_", "2\tvar\t_\tVERB", "3\tkis\t_\tPART", "4\tnatolba\t_\t_"]
    (tmp_path / "own.conllu").write_text("".join(row + "\t_" * 6 + "\n" for row in rows) + "\n")
    (tmp_path / "story.tok").write_text(text(40))
    session, server = serve(
        induce([tmp_path / "own.conllu", tmp_path / "story.tok"], tmp_path / "p")
    )
    tab = open_tab(server)

    def mend(word, way, words):
        tab.click(".token", word)
        tab.keys("&")
        tab.page.get_by_label(way).check()
        tab.find("form input.word").fill(words)
        tab.click("form button.primary")
        return " ".join(tab.texts(".banner > span"))

    tab.button("Read")
    tab.keys("=noun", "Enter")
    tab.wait_for(".figures div", re.compile(r"^1\s*answer$"))
    assert "your files' own tags" in tab.text(".progress")
    said = mend("tikamba", "Split it", "ti kamba")
    assert "1 answer no longer counts: tikamba NOUN" in said and "category" not in said
    assert tab.page.evaluate(HARD_TO_READ) == []
    tab.button("Undo the mend")
    assert not tab.texts(".banner") and not session.misfits()
    tab.keys("Control+y")
    said = mend("var", "Join it to the next", "varkis")
    assert "category is not used for 2 words" in said and "answer" not in said
    assert mend("natolba", "Split it", "na to lo ba kambakamba varkisvarkis") == ""
    assert tab.find(".receipt b").bounding_box()["x"] >= tab.find(".receipt").bounding_box()["x"]
    tab.button("Answers")
    assert tab.texts(".row:has(.badge) .summary") == ["tikamba NOUN"]
    assert tab.texts(".badge") == ["no longer fits"]
