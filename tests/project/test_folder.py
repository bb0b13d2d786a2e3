import json
import shutil
import sqlite3
from pathlib import Path

import pytest

from tagsprout.annotate.events import Event, Mark
from tagsprout.core.errors import TagsproutError
from tagsprout.core.lexicon import Entry
from tagsprout.evidence.lexicon import LexiconSource
from tagsprout.project import results as moving
from tagsprout.project.adding import Treatment
from tagsprout.project.building import read_inputs
from tagsprout.project.folder import Project
from tagsprout.project.preparing import prepare_project
from tagsprout.project.reading import ReadOptions
from tagsprout.project.results import RESULTS

ANSWER = Event("answer", {"mi": Entry(("PRON",))})


def build(path, *texts, content="one", fail=None, options=None, **extras):
    """What `induce` does with the folder, with none of its analysis."""
    given = {"text": texts, "lexicon": [extras.pop("lexicon")] if "lexicon" in extras else []}
    with (
        prepare_project(path, given, Treatment(vars(options or ReadOptions())), **extras) as (
            project,
            _,
        ),
        project.new_results() as results,
    ):
        for name in RESULTS:
            (results / name).write_text(content)
            if fail:
                raise fail
    return Project.open(path)


def snapshot(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


@pytest.fixture
def text(tmp_path):
    path = tmp_path / "texts" / "stories" / "a.txt"
    path.parent.mkdir(parents=True)
    path.write_text("mi ka su. bé ka mi.", encoding="utf-8")
    return path


def test_a_moved_project_reads_its_texts_as_they_were_read(tmp_path, text):
    text.write_text("mi ka su. bé ka mi.", encoding="cp1252")
    build(tmp_path / "p", tmp_path / "texts", options=ReadOptions(encoding="windows-1252"))
    shutil.rmtree(tmp_path / "texts")
    moved = (tmp_path / "p").rename(tmp_path / "q")
    texts = Project.open(moved).read_texts()
    assert [document.name for document in texts.documents] == ["stories/a.txt"]
    assert "bé" in texts.corpus.vocabulary.words
    assert str(tmp_path) not in (moved / "tagsprout.json").read_text()


@pytest.mark.parametrize("target", ["texts", "texts/stories/a.txt"])
def test_other_folders_and_files_are_never_taken_over(tmp_path, text, target):
    before = snapshot(tmp_path)
    with pytest.raises(TagsproutError, match="project"):
        build(tmp_path / target, text)
    assert snapshot(tmp_path) == before


def test_a_project_inside_the_texts_folder_is_not_read_as_text(tmp_path, text):
    for _ in range(2):
        project = build(tmp_path / "texts" / "p", tmp_path / "texts")
    assert [name for name, _ in project.text_files] == ["stories/a.txt"]


def test_a_result_cannot_be_an_input(tmp_path, text):
    project = build(tmp_path / "p", text)
    project.lexicon_path.write_text("mi\tPRON\n")
    with pytest.raises(TagsproutError, match="overwrite"):
        build(project.path, text, lexicon=project.lexicon_path)
    assert project.lexicon_path.read_text() == "mi\tPRON\n"


def test_an_interrupted_run_changes_nothing(tmp_path, text):
    project = build(tmp_path / "p", text)
    project.log.append([ANSWER])
    before = snapshot(project.path)
    text.write_text("another text.")
    settings = tmp_path / "settings.toml"
    settings.write_text('letters = ":"')
    with pytest.raises(KeyboardInterrupt):
        build(project.path, text, content="two", fail=KeyboardInterrupt, settings=settings)
    assert snapshot(project.path) == before


def test_a_run_killed_while_moving_its_results_is_finished_later(tmp_path, text, monkeypatch):
    project = build(tmp_path / "p", text)

    def move_only_one(path, patient=True):
        if (path / ".complete").exists():
            (path / ".complete" / RESULTS[0]).replace(path / RESULTS[0])

    with monkeypatch.context() as patch:
        patch.setattr(moving, "move_into_place", move_only_one)
        with project.new_results() as results:
            for name in RESULTS:
                (results / name).write_text("two")
    assert (project.path / RESULTS[1]).read_text() == "one"
    Project.open(project.path)
    assert {(project.path / name).read_text() for name in RESULTS} == {"two"}


def test_a_failed_first_run_names_the_users_file_and_leaves_nothing(tmp_path, text):
    text.write_bytes(b"mi k\xe9 su")
    with pytest.raises(TagsproutError) as caught:
        build(tmp_path / "p", text)
    assert Path(caught.value.path) == text
    assert not (tmp_path / "p").exists()


def test_a_killed_first_run_does_not_block_the_next(tmp_path, text):
    with prepare_project(tmp_path / "p", {"text": [text]}):
        shutil.copytree(tmp_path / "p", tmp_path / "killed")
    with pytest.raises(TagsproutError, match="did not finish"):
        Project.open(tmp_path / "killed")
    assert not build(tmp_path / "killed", text).stale


def test_settings_stay_as_the_user_typed_them(tmp_path, text):
    settings = build(tmp_path / "p", text).path / "settings.toml"
    settings.write_text('# mine\nletters = ":"\n')
    assert build(tmp_path / "p", text).settings.orthography.letters == ":"
    build(tmp_path / "p", text, settings=settings)
    assert settings.read_text() == '# mine\nletters = ":"\n'


def test_results_go_stale_with_an_answer_or_a_setting(tmp_path, text):
    project = build(tmp_path / "p", text)
    assert not project.stale
    with project.new_results():
        project.log.append([ANSWER])  # Too late for these results.
    assert project.stale
    with project.new_results():
        pass
    assert not project.stale
    with project.new_results():
        (project.path / "settings.toml").write_text('letters = ":"')
    assert project.stale


def test_an_old_session_cannot_write_over_a_newer_run(tmp_path, text):
    old = build(tmp_path / "p", text)
    text.write_text("another text.")
    build(tmp_path / "p", text, content="two")
    with pytest.raises(TagsproutError, match="rebuilt"), old.new_results() as results:
        (results / RESULTS[0]).write_text("old")
    assert old.tagged_path.read_text() == "two"


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 3}, "Upgrade"), ({"inputs": 3}, "damaged")]
)
def test_a_newer_or_damaged_project_is_refused_untouched(tmp_path, text, change, message):
    manifest = build(tmp_path / "p", text).path / "tagsprout.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    before = snapshot(tmp_path)
    for attempt in (Project.open, lambda path: build(path, text)):
        with pytest.raises(TagsproutError, match=message):
            attempt(tmp_path / "p")
    assert snapshot(tmp_path) == before


def test_the_log_keeps_events_exactly_once_and_cannot_be_edited(tmp_path, text):
    log = build(tmp_path / "p", text).log
    mark = Mark("X", "a.txt", "00", 0, 2, "'; --", "", "ka su")
    other = Event("answer", {"\0": Entry(("A", "B"), (3, 1))}, (mark,), (ANSWER.id,), "Awa")
    log.append([ANSWER, other])
    log.append([other])
    assert (log.read(), log.read(after=1), len(log)) == ([ANSWER, other], [other], 2)
    with sqlite3.connect(log.path) as database, pytest.raises(sqlite3.Error, match="append-only"):
        database.execute("DELETE FROM events")


def test_an_encoder_folder_is_found_from_any_directory(tmp_path, text, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models" / "xlmr").mkdir(parents=True)
    for given, kept in [("models/xlmr", str(tmp_path.resolve() / "models/xlmr")), ("a/b", "a/b")]:
        with prepare_project(Path("p"), {"text": [text]}, encoder=given) as (made, _):
            assert made.run.encoder == kept


def test_a_utf8_lexicon_beside_legacy_texts_is_not_lost_in_silence(tmp_path, text):
    text.write_text("mi ka su? bé ka mi.", encoding="cp1252")
    lexicon, legacy = tmp_path / "words.tsv", ReadOptions(encoding="windows-1252")

    def entries(content, encoding):
        lexicon.write_text(content, encoding=encoding)
        project = build(tmp_path / "p", text, options=legacy, lexicon=lexicon)
        return list(LexiconSource(read_inputs(project, project.read_texts())).lexicon.entries)

    assert entries("bé\tNOUN\nŋ\tX", "utf-8-sig") == ["bé", "ŋ"]
    assert entries("bé\tNOUN\nçà\tX", "cp1252") == ["bé", "çà"]
    assert entries("bé\tNOUN", "utf-8") == ["bé"]
    project = build(tmp_path / "p", options=legacy, lexicon=lexicon)  # Here it is the only file.
    with pytest.raises(TagsproutError, match="turns 'bé' into 'bÃ©'"):
        LexiconSource(read_inputs(project, project.read_texts()))
