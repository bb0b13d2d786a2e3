"""Whole annotation runs in Chromium, from the keyboard."""

import shutil

from tagsprout.commands.induce import induce
from tagsprout.project.listing import list_answers
from tagsprout.project.merging import merge
from tagsprout.session.session import Session
from tests.annotating import HEBREW, make_project, sentences, text, written_tags
from tests.web.tabs import GOLD, word_answers


def test_a_whole_run(serve, open_tab, project):
    session, server = serve(project)
    tab = open_tab(server)
    assert tab.text("h1") == "."
    tab.keys("Enter")
    assert tab.text(".receipt") == "Saved . PUNCT"
    tab.keys("/", "=ti", "Enter", "=de pron", "Enter", "/", "=mi", "Enter", "=x", "Enter")
    tab.keys("Control+z")
    assert (tab.text("h1"), tab.text(".receipt")) == ("mi", "Undone mi X")
    tab.keys("=pron", "Enter", "ArrowRight", ",")
    assert word_answers(project) == {".": "PUNCT", "ti": "DET PRON", "mi": "PRON"}
    assert len(session.answers.set_aside) == 2

    # Both guessers learn the ending, and one key takes the guess of each.
    with session.lock:
        session.answer_words({word: ["VERB"] for word in ("varkis", "helmis", "pondis", "zulkis")})
        session.answer_words({word: ["NOUN"] for word in ("kamba", "tolna", "rinsta", "desba")})
    session.trainer.wait()
    for word, key in (("helkis", "4"), ("murba", "5")):
        tab.go(word)
        tab.keys(key)
    assert word_answers(project)["helkis"] == "VERB"
    assert word_answers(project)["murba"].startswith("NOUN")

    tab.go("murna")
    tab.keys("=noun ", "+", "ArrowDown", "ArrowDown", "Space", "ArrowDown", "=x", "Enter")
    offered = tab.find(".similar mark").all_inner_texts()
    tab.keys("Enter")
    accepted = [word_answers(project).get(word) for word in offered]
    assert accepted == ["NOUN", None, "X", *["NOUN"] * (len(offered) - 3)]

    # Token mode: a default, and a whole group as the exception.
    tab.go("lo")
    tab.keys("*", "=det", "Enter", "ArrowDown")
    group = int(tab.text(".row.cursor").split()[0])
    tab.keys("=pron", "Enter")
    assert tab.text(".draft") == f"{group} lines PRON the rest DET"
    tab.keys("Enter", "Escape", "r", "ArrowRight", "=intj", "Enter", "Escape", "c")
    assert tab.find("main .tag").count() == 0
    for _ in range(10):
        tab.keys(f"={GOLD[session.next_check()]}", "Enter")
    tab.wait_for(".estimate", "from 10 checks")

    tab.keys("Escape", "a", "End", "Enter", "=sym", "Enter", "Escape", "q")
    assert tab.text("h2") == "Every answer is saved"
    session.trainer.wait()
    session.trainer.catch_up()
    written = written_tags(project)
    assert written[1][1:] == ("INTJ", "TokenAnswer")
    assert (".", "SYM", "WordAnswer") in written
    uses = session.concordance.uses(session.word_id("lo"))
    assert {written[token][2] for token in uses} == {"TokenAnswer"}
    lines = [row.tags for row in list_answers(project.path) if row[:2] == ("token", "lo")]
    assert (lines.count("PRON"), lines.count("DET")) == (group, len(uses) - group)


def test_a_right_to_left_run(serve, open_tab, tmp_path):
    project = make_project(tmp_path, text().translate(HEBREW))
    tab = open_tab(serve(project)[1])
    word = "ko".translate(HEBREW)
    tab.keys("/")
    tab.page.keyboard.insert_text(word)
    tab.keys("Enter", "<")
    line = tab.find(".kwic .line").first
    before, keyword, after = (
        line.locator(part).bounding_box()["x"] for part in (".before", "mark", ".after")
    )
    assert after < keyword < before
    neighbours = [words.split()[-1] for words in tab.find(".kwic .before").all_inner_texts()]
    assert neighbours == sorted(neighbours) and len(set(neighbours)) > 1

    # With a Hebrew keyboard, the keys of A, D and P still type the tag.
    for key, code in (("ש", "KeyA"), ("ג", "KeyD"), ("פ", "KeyP")):
        tab.find(".entry input").dispatch_event("keydown", {"key": key, "code": code})
    tab.keys("Enter", "Escape", "r", "ArrowLeft")
    first, second = (token.bounding_box()["x"] for token in tab.find(".token").all()[:2])
    assert second < first
    tab.keys("=x", "Enter")
    rows = [(row.word, row.tags) for row in list_answers(project.path)]
    assert rows == [(word, "ADP"), (sentences()[0][1][0].translate(HEBREW), "X")]


def test_corpus_text_is_never_markup(serve, open_tab, tmp_path):
    words = ["<img/src=x/onerror=alert(1)>", "__proto__", "</script>"]
    project = make_project(tmp_path, f"{' '.join(words)} .\n" * 3 + text())
    tab = open_tab(serve(project)[1])
    for word in words:
        tab.go(word)
        assert tab.text("h1") == word
        tab.keys("=x", "Enter")
    for view in "rat":
        tab.keys("Escape", view)
        assert tab.find("body img, body script").count() == 0
    assert word_answers(project) == dict.fromkeys(words, "X")


def test_a_failed_write_shows_and_can_be_tried_again(serve, open_tab, project, tmp_path):
    tab = open_tab(serve(project)[1])
    away = project.log.path.rename(tmp_path / "away")
    tab.keys("=sym", "Enter")
    assert tab.text(".failure").startswith("Not saved.")
    assert (tab.text("h1"), tab.text(".receipt")) == (".", "")
    away.rename(project.log.path)
    tab.page.get_by_text("Try again").click()
    tab.wait_for(".receipt", "Saved")
    assert word_answers(project) == {".": "SYM"}


def test_fifty_thousand_lines_scroll_and_are_tagged_at_once(serve, open_tab, tmp_path):
    project = make_project(tmp_path, "ka " * 49_999 + "ka last .\n" + text())
    session, server = serve(project)
    tab = open_tab(server)
    tab.keys("#", "*", "=x", "Enter", "End", "=sym", "Enter")
    tab.wait_for(".row.cursor .after", "last")
    assert tab.find(".kwic .row").count() < 100
    tab.keys("Enter")
    marks = session.answers.labels()
    tags = [marks.tagset.names[marks.table[marks.rows[t]].argmax()] for t in (0, 49_998, 49_999)]
    assert tags == ["X", "X", "SYM"]


def test_tags_are_changed_and_disagreements_settled_on_the_page(serve, open_tab, project, tmp_path):
    other = shutil.copytree(project.path, tmp_path / "other")
    with Session(other, "Awa") as theirs:
        theirs.answer_words({".": ["PUNCT"]})
    tab = open_tab(serve(project)[1])
    tab.keys("=sym", "Enter")
    merge(project.path, [other])
    tab.wait_for(".tab small", "1")
    tab.keys("Escape", "d")
    assert "Awa PUNCT" in tab.text(".disputes .row")
    tab.keys("2", "Escape", "t", "a")
    tab.keys("=IDEO", "Tab", "=Ideophone", "Enter")
    tab.wait_for(".tagset", "Ideophone")
    tab.keys("/", "=ko", "Enter", "=id")
    assert "Ideophone" in tab.text(".help")
    tab.keys("Enter")
    assert word_answers(project) == {".": "PUNCT", "ko": "IDEO"}


def test_glosses_and_translations_show(serve, open_tab, shared, tmp_path):
    (source,) = (shared / "samples" / "flex").glob("*.flextext")
    session, server = serve(induce([source], tmp_path / "project"))
    document = session.texts.documents[0]
    tab = open_tab(server)
    tab.keys("Escape", "r")
    assert tab.text(".token .gloss") == document.glosses[min(document.glosses)]
    assert tab.text(".sentence q") == " ".join(document.translations[0][0].text.split())
    tab.keys("Shift+Enter", "#")
    assert tab.text(".translation") == " ".join(document.translations[0][0].text.split())
