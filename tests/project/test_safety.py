"""Slips, damage and other programs never cost a project its answers or its results."""

import shutil
import sqlite3
import threading
from pathlib import Path

import pytest

import tagsprout
from tagsprout import TagsproutError
from tagsprout.annotate.events import Event
from tagsprout.core import files
from tagsprout.core.lexicon import Entry
from tagsprout.project.building import refresh
from tagsprout.project.folder import Project
from tagsprout.session.session import Session
from tests.annotating import text
from tests.remembering import add, names, rows, said, write


def log_answer(project, word, tag):
    Project.open(project).log.append([Event("answer", {word: Entry((tag,))})])


@pytest.mark.parametrize(
    "name", ["answers.sqlite", "answers.sqlite-journal", "Settings.toml", "inputs/new", "link"]
)
def test_no_output_goes_over_any_projects_own_files(work, name):
    other = shutil.copytree(work, "Q")
    target = Path(other, name)
    if name == "link":
        (target := Path("out.conllu")).symlink_to("Q/answers.sqlite")
    before = target.exists() and target.read_bytes()
    for attempt in (
        lambda: tagsprout.tag_files(work / "tagger.sprout", "texts/a.txt", target),
        lambda: tagsprout.save_model(tagsprout.load_model(work / "tagger.sprout"), target),
        lambda: tagsprout.export(work, target, "conllu"),
        lambda: add(target, "texts/a.txt"),
    ):
        with pytest.raises(TagsproutError, match="project's own"):
            attempt()
    assert before == (target.exists() and target.read_bytes())


@pytest.mark.parametrize("size", [0, 50, 4096, -4096, -10, None])
def test_a_cut_or_missing_log_is_named_and_its_backup_has_every_answer(work, size):
    log_answer(work, "ko", "ADP")
    log = work / "answers.sqlite"
    log.unlink() if size is None else log.write_bytes(log.read_bytes()[:size])
    for attempt in (tagsprout.list_answers, add):
        with pytest.raises(TagsproutError, match=r"(damaged|missing).*backups") as caught:
            attempt(work)
        assert caught.value.path == log
    shutil.copy(work / "backups" / "answers.sqlite", log)
    assert [row.word for row in tagsprout.list_answers(work)] == ["ti", "ko"]


def test_a_restored_log_of_the_same_length_is_noticed_and_the_other_is_kept(work):
    shutil.copytree(work, "Q")
    log_answer("Q", "ko", "INTJ")
    log_answer(work, "ko", "SYM")
    refresh(Project.open(work))
    shutil.copy("Q/answers.sqlite", work)
    tagsprout.export(work, "out.conllu")
    assert said(work, "ko") == {("INTJ", "WordAnswer")}
    (kept,) = work.glob("backups/answers-*.sqlite")
    assert "SYM" in str(sqlite3.connect(kept).execute("SELECT body FROM events").fetchall())


def test_a_damaged_backup_costs_no_answer(work):
    (work / "backups" / "answers.sqlite").write_bytes(b"not a database" * 400)
    log_answer(work, "ko", "ADP")
    shutil.copy(work / "backups" / "answers.sqlite", work)
    assert len(tagsprout.list_answers(work)) == 2


@pytest.mark.parametrize("name", ["tagged.conllu", "lexicon.tsv", "tagger.sprout"])
def test_a_cut_result_is_named_and_made_again(work, name, caplog):
    whole = (work / name).read_bytes()
    # In the middle of a row of the lexicon, after the first letters of its tag.
    (work / name).write_bytes(whole[: whole.find(b"\t", len(whole) // 2) + 2])
    tagsprout.export(work, "out.conllu")
    assert (work / name).read_bytes() == whole
    assert name in caplog.text and len(tagsprout.list_answers(work)) == 1


def test_an_edited_copy_of_an_input_is_named_and_mended_by_giving_it_again(work):
    tagsprout.list_inputs(work)[0].copy.write_text("mi")
    with pytest.raises(TagsproutError, match=r"copy of a\.txt"):
        add(work)
    add(work, "texts")
    assert len(rows(work)) > 100


def test_a_result_that_is_open_elsewhere_stops_nothing_but_itself(work, monkeypatch):
    rename, old = Path.replace, (work / "lexicon.tsv").read_bytes()

    def as_on_windows(source, target):
        if target == work / "lexicon.tsv":
            raise PermissionError(13, "Access is denied", str(source))
        return rename(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        patch.setattr(files, "_PATIENCE", 0.05)
        with pytest.raises(TagsproutError, match="Close it") as caught:
            add(work, write(Path("b.txt"), "mi zabo su."))
        assert caught.value.path == work / "lexicon.tsv"
        assert names(work) == ["a.txt", "known.tsv", "b.txt"]
        log_answer(work, "zabo", "INTJ")
        tagsprout.export(work, "words.tsv")
        assert "zabo\tINTJ" in Path("words.tsv").read_text()
        assert (work / "lexicon.tsv").read_bytes() == old
    assert not Project.open(work).stale
    assert "zabo\tINTJ" in (work / "lexicon.tsv").read_text()


def test_a_rename_that_is_refused_for_a_moment_is_tried_again(tmp_path, monkeypatch):
    rename, refusals = Path.replace, [1, 2]

    def while_scanned(source, target):
        if refusals and refusals.pop():
            raise PermissionError
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", while_scanned)
    with files.atomic_write(tmp_path / "a") as file:
        file.write(b"new")
    assert (tmp_path / "a").read_bytes() == b"new" and not refusals


def test_a_second_run_waits_and_outlives_the_first_being_cancelled(work, caplog):
    new = write(Path("b.txt"), text(3, seed=5))
    second = threading.Thread(target=add, args=(work, new))

    def cancel(step, done):
        second.start()
        while "Waiting for another run" not in caplog.text and second.is_alive():
            second.join(0.05)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        add(work, new, write(Path("c.txt"), "mi zabo."), progress=cancel)
    second.join()
    assert "Waiting for another run" in caplog.text
    assert [d.name for d in Project.open(work).read_texts().documents] == ["a.txt", "b.txt"]


def test_of_a_check_and_an_answer_about_one_token_the_later_is_written(work):
    with Session(work) as session:
        session.check(0, "INTJ")
        session.answer_tokens({0: "SYM", 1: "SYM"})
        session.check(1, "INTJ")
    assert [row[1] for row in rows(work)[:2]] == ["SYM", "INTJ"]
