"""From an empty folder to an exported corpus, in Chromium."""

import re
import threading
from dataclasses import replace

import openpyxl

import tagsprout
from tagsprout.project.copies import pack_copy
from tagsprout.session.session import Session
from tagsprout.web import previews
from tests.annotating import HEBREW, make_project, sentences, text
from tests.web.tabs import HARD_TO_READ, SIDEWAYS, line_answers, word_answers

MARKUP = "<img src=x onerror=alert(1)>"
PAGES_IDLE = """async () => {
  const { state } = await import("/static/projects/state.js");
  do await new Promise((resolve) => setTimeout(resolve, 30)); while (state.busy || state.reading);
}"""
DROP = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, content] of files) dataTransfer.items.add(new File([content], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


class Pages:
    """The project pages, each of which is checked for legibility when it has been used."""

    def __init__(self, tab):
        self.page = tab.page

    def settle(self):
        self.page.evaluate(PAGES_IDLE)
        assert not self.page.evaluate(SIDEWAYS)
        assert self.page.evaluate(HARD_TO_READ) == []

    def control(self, name):
        link = self.page.get_by_role("link", name=name, exact=True)
        return link.or_(self.page.get_by_role("button", name=name, exact=True)).first

    def click(self, *names):
        for name in names:
            self.control(name).click()
            self.settle()

    def press(self, name):
        """With the keyboard alone."""
        control = self.control(name)
        for _ in range(60):
            if control.evaluate("(control) => control === document.activeElement"):
                return self.page.keyboard.press("Enter")
            self.page.keyboard.press("Tab")
        raise AssertionError(f"The Tab key never reaches {name}.")

    def download(self, name, folder):
        with self.page.expect_download() as started:
            self.control(name).click()
        started.value.save_as(path := folder / started.value.suggested_filename)
        return path


def test_the_whole_job_from_an_empty_folder(opened, open_tab, tmp_path):
    tab = open_tab(opened)
    pages, page = Pages(tab), tab.page
    page.get_by_label("A new project").fill("Tiña #1")
    pages.click("Create")

    # A spreadsheet whose text column is not clear, a text with a doubtful mark, and a dictionary.
    rows = "".join(f"{line[::-1]}\t{line}\n" for line in text(30, 1).splitlines())
    story = text(60) + "ti ka:mba varkis .\nna to:lsta helmis .\nmi zu:ldis na ri:nba .\n"
    story += "ti k\u0430mba helkis .\n"  # With a Cyrillic a.
    page.evaluate(DROP, [("rows.tsv", rows), (f"{MARKUP}.txt", story)])
    page.get_by_role("button", name="rows.tsv").click()
    tab.wait_for(".problem", "column of the text is not clear")
    page.get_by_label("Column").select_option("2")
    tab.wait_for(".facts", "30 sentences")
    (tmp_path / "words.csv").write_text("headword,category\nborel,quality\nkamba,n\n")
    with page.expect_file_chooser() as chooser:
        pages.press("Add a dictionary…")
    chooser.value.set_files(tmp_path / "words.csv")
    tab.wait_for(".facts", "2 headwords")
    pages.settle()
    lines = (f"The speaker says line {at + 1}.\n" for at in range(story.count("\n")))
    (tmp_path / "english.txt").write_text("".join(lines))
    page.locator("[data-role=translation]").set_input_files(tmp_path / "english.txt")
    tab.wait_for(".sample", "speaker")
    assert tab.texts(".files bdi") == [f"{MARKUP}.txt", "rows.tsv", "words.csv", "english.txt"]

    pages.click("Settings", "Read it as a letter", "Count each pair as one word")
    assert not page.locator(".finding.open").count()
    assert page.get_by_label("Marks and digits").input_value() == ":"
    page.get_by_label("Language of the translations").select_option("English")
    pages.click("Files")
    pages.press("Build")
    report = page.frame_locator("iframe").locator("body")
    report.get_by_text("Parts of speech in 2 files").wait_for(timeout=300_000)  # It may compile.
    assert "--" not in report.inner_text() and "tagsprout " not in report.inner_text()
    project = tagsprout.Project.open(tmp_path / "work/Tiña #1")
    (found,) = tagsprout.search(project.path, '"ka:mba"')
    assert found.translation == "The speaker says line 61."
    assert project.run.translation_language == "en"

    pages.click("Categories", "Change quality", "ADJ")
    assert "quality\tADJ" in project.categories_path.read_text("utf-8-sig")
    pages.click("Colleagues")
    page.get_by_label("Your name").fill("Awa")
    page.keyboard.press("Enter")
    copy = pages.download("Download a copy", tmp_path)
    assert copy.name == "Tiña #1-Awa.zip"

    pages.control("Annotate").click()
    page.get_by_label("Uses of the word").wait_for()
    tab.go("ti")
    tab.keys("=det", "Enter")
    assert word_answers(project) == {"ti": "DET"}
    pages.control("Project").click()

    # The colleague opens the copy, answers otherwise, and sends theirs back.
    pages.click("Projects")
    page.locator("[type=file]").set_input_files(copy)
    tab.wait_for("nav .name", "Tiña #1-Awa")
    with Session(tmp_path / "work/Tiña #1-Awa", "Bo") as theirs:
        theirs.answer_words({"ti": ["PRON"], "na": ["DET"]})
    pages.click("Colleagues")
    returned = pages.download("Download a copy", tmp_path / "returned")
    pages.click("Projects")
    page.get_by_text("Tiña #1", exact=True).click()
    pages.click("Colleagues")
    page.locator("[type=file]").set_input_files(returned)
    tab.wait_for(".finding", "Awa and Bo agree on 0% of 1 word ")
    tab.wait_for(".finding", "1 disagreement")

    pages.click("Download")
    tagged = pages.download("CoNLL-U", tmp_path)
    assert tagsprout.search(tagged, '"na"').counts("source")[0][0] == "WordAnswer"
    assert tagsprout.search(tagged, '"borel"').counts("tag")[0][0] == "ADJ"
    answers = openpyxl.load_workbook(pages.download("Answers and notes", tmp_path)).active
    assert ("variant", "k\u0430mba", "kamba") in [row[:3] for row in answers.values]
    pages.control("Quit").click()
    tab.wait_for("h1", "Everything is saved")


def test_chosen_matches_are_retagged_as_one_answer(tab, project, tmp_path):
    tab.keys("Escape", "f")
    tab.keys(f'="lo" [word="{MARKUP}" &]', "Enter")
    assert tab.text(".fault mark") == "]" and MARKUP in tab.text(".fault")
    tab.page.get_by_label("Query", exact=True).fill('[tag!="noun"]')
    tab.keys("Enter")
    assert tab.text(".hint") == "There is no tag “noun”. Did you mean “NOUN”?"
    tab.page.get_by_label("Query", exact=True).fill('"lo" [word=".*is"]')
    tab.keys("Enter")
    assert not tab.find(".hint").count()
    total = sum(sentence[0] == ("lo", "PRON") for sentence in sentences())
    assert tab.text(".outcome b") == f"{total} matches"

    tab.keys("=intj", "Enter")
    assert "First tick" in tab.text(".failure") and len(project.log) == 0
    tab.keys("Escape", " ", "ArrowDown", "ArrowDown", " ", "=intj", "Enter")
    assert line_answers(project, "lo") == ["INTJ", "INTJ"] and len(project.log) == 1
    assert [tags.split()[1] == "INTJ" for tags in tab.texts(".hit mark")[:3]] == [True, False, True]
    assert tab.page.evaluate(HARD_TO_READ) == [] and not tab.page.evaluate(SIDEWAYS)
    tab.keys("Control+z")
    assert line_answers(project, "lo") == [] and "INTJ" not in tab.texts(".hit .tag")

    tab.button("Choose all")
    tab.page.get_by_label("The word of each match").select_option("last")
    tab.tag("X")
    tab.button("Clear")
    tab.page.get_by_label("A token to add").select_option(label="X")
    tab.button("Add")
    tab.click(".query button", "Search")
    tab.button("By document")
    assert tab.texts(".counts li")[0].split()[1] == "story.tok"
    assert len(tagsprout.list_answers(project.path)) == total
    sheet = openpyxl.load_workbook(Pages(tab).download("5 Spreadsheet", tmp_path)).active
    assert sheet["A2"].value == "story.tok" and sheet["B2"].value >= total


def test_an_open_page_follows_a_rebuild_and_runs_right_to_left(serve, open_tab, tmp_path):
    project = make_project(tmp_path, text(40).translate(HEBREW))
    tab = open_tab(serve(project)[1])
    tab.keys("Escape", "f")
    tab.page.get_by_label("Query", exact=True).fill("חדש")
    tab.keys("Enter")
    assert tab.text(".outcome b") == "0 matches"
    (tmp_path / "more.tok").write_text("אב חדש גד .\n", encoding="utf-8")
    tagsprout.induce(tmp_path / "more.tok", project.path)
    tab.page.set_default_timeout(120_000)
    tab.wait_for(".outcome b", "1 match")
    before, after = (tab.find(f".hit .{side} span").bounding_box() for side in ("before", "after"))
    assert before["x"] > after["x"]
    tab.keys(" ", "=intj", "Enter")
    assert line_answers(project, "חדש") == ["INTJ"]

    # A mark that stands alone, such as a bracket, faces the way of its sentence.
    tab.keys("Shift+Enter")
    directions = "all => all.map((word) => getComputedStyle(word).direction)"
    assert tab.find(".token .word").evaluate_all(directions) == ["rtl"] * 4


def test_the_pages_can_be_used_while_a_file_is_being_read(opened, open_tab, monkeypatch):
    may_end, preview = threading.Event(), previews.preview

    def slowly(project, file):
        if file.name == "long.txt":
            may_end.wait(60)
        return preview(project, file)

    monkeypatch.setattr(previews, "preview", slowly)
    tab = open_tab(opened)
    pages = Pages(tab)
    tab.page.get_by_label("A new project").fill("mine")
    pages.click("Create")
    try:
        tab.page.evaluate(DROP, [("long.txt", text(30)), ("short.txt", text(3))])
        tab.wait_for(".panel", "Reading…")
        pages.control("Report").click()
        tab.wait_for("h1", "Report")
        pages.control("Files").click()
        tab.find(".files button", has_text="short.txt").click()
        tab.wait_for(".facts", "3 sentences")
    finally:
        may_end.set()
    pages.settle()
    assert "30 sentences" not in tab.text(".facts")


def test_a_small_screen_has_room_to_say_what_was_saved(opened, open_tab, tmp_path):
    make_project(tmp_path, text(40), name="work/mine")
    tab = open_tab(opened)
    tab.find(".shelf a").click()
    Pages(tab).control("Annotate").click()
    tab.page.get_by_label("Uses of the word").wait_for()
    tab.keys("Enter")
    tab.wait_for(".receipt", "Saved")
    for width in (1024, 1100, 1280):
        tab.page.set_viewport_size({"width": width, "height": 768})
        assert tab.find(".receipt").evaluate("e => e.scrollWidth <= e.clientWidth"), width
        assert not tab.page.evaluate(SIDEWAYS), width


def test_download_says_what_work_its_files_would_lack(opened, open_tab, tmp_path):
    project = make_project(tmp_path, text(40), name="work/mine")
    with Session(project.path) as session:
        session.change_draft("ti", "DET", {})
    tab = open_tab(opened)
    pages = Pages(tab)
    tab.find(".shelf a").click()
    pages.click("Download")
    assert "unfinished lines of 1 word" in tab.text(".left-out")

    pages.control("Annotate").click()
    tab.button("unfinished draft")
    tab.page.evaluate(DROP, [("more.txt", text(3))])
    tab.wait_for(".failure", "Click Project, and drop it there")
    tab.keys("Enter")
    pages.control("Project").click()
    pages.click("Download")
    assert tab.text(".left-out") == ""
    tab.page.evaluate(DROP, [("more.txt", text(3))])
    tab.wait_for(".facts", "3 sentences")
    pages.click("Download")
    assert "Click Build first" in tab.text(".left-out")


def test_a_colleagues_copy_cannot_name_an_encoder(opened, open_tab, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr("tagsprout.evidence.encoder._encoder_for", lambda *it: asked.append(it))
    theirs = make_project(tmp_path, text(40))
    manifest = replace(theirs.manifest, run=replace(theirs.run, encoder="someone/model"))
    with (tmp_path / "theirs.zip").open("wb") as stream:
        pack_copy(replace(theirs, manifest=manifest), stream)
    tab = open_tab(opened)
    tab.find("[type=file]").set_input_files(tmp_path / "theirs.zip")
    tab.wait_for(".banner", "someone/model, which is left out")
    Pages(tab).click("Build")
    tab.find("footer", has_text=re.compile("are up to date|failed")).wait_for(timeout=300_000)
    assert not asked
    assert tagsprout.Project.open(tmp_path / "work/theirs").tagged_path.exists()


def test_merging_an_unrelated_project_asks_first(opened, open_tab, tmp_path):
    mine = make_project(tmp_path, text(40), name="work/mine")
    other = make_project(tmp_path, text(40, 1), name="work/other")
    with Session(other.path) as session:
        session.answer_words({"ti": ["DET"]})
    with (tmp_path / "other.zip").open("wb") as stream:
        pack_copy(other, stream)
    tab = open_tab(opened)
    pages, page, questions = Pages(tab), tab.page, []
    tab.find(".shelf a", has_text="mine").click()
    pages.click("Colleagues")

    def reply(question):
        questions.append(question.message)
        question.accept() if len(questions) > 2 else question.dismiss()

    page.on("dialog", reply)
    pages.click("Merge")
    tab.find("[type=file]").set_input_files(tmp_path / "other.zip")
    pages.settle()
    assert ["no text in common" in question for question in questions] == [True, True]
    assert word_answers(mine) == {}
    pages.click("Merge")
    assert word_answers(mine) == {"ti": "DET"}
