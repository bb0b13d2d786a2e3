"""A project saved in format 1, from an invented text with simulated answers, must keep opening."""

import io
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import tagsprout
from tagsprout.project.building import refresh
from tagsprout.project.folder import Project
from tagsprout.project.manifest import Manifest
from tagsprout.project.reading import read_string
from tagsprout.taggers.model import load_model
from tests.annotating import written_tags
from tests.remembering import add, relist, retag

SAVED = Path(__file__).parents[1] / "fixtures" / "project-format-1"


@pytest.fixture
def project(tmp_path):
    return Project.open(shutil.copytree(SAVED, tmp_path / "project"))


def test_its_answers_give_the_same_tags_again(project):
    def by_people():
        rows = enumerate(written_tags(project))
        # Context chooses between the two tags of `na`.
        return [(at, *row) for at, row in rows if row[2] != "Model" and row[0] != "na"]

    saved = by_people()
    project.tagged_path.unlink()
    refresh(project)
    assert by_people() == saved
    assert {row[1:] for row in saved} == {
        ("mi", "P", "Lexicon"),
        ("ti", "DET", "WordAnswer"),
        ("ti", "INTJ", "TokenAnswer"),
        ("lo", "DET", "TokenAnswer"),
        ("lo", "P", "TokenAnswer"),
        (".", "SYM", "TokenAnswer"),
    }


def test_it_is_migrated_whole_and_its_log_is_kept_as_it_was(project):
    assert json.loads((project.path / "tagsprout.json").read_text())["format"] == 2
    kept = project.path / "backups" / "format-1" / "answers.sqlite"
    assert kept.read_bytes() == (SAVED / "answers.sqlite").read_bytes()
    assert len(project.log.read()) == 8
    inputs = [(one.name, one.role) for one in tagsprout.list_inputs(project.path)]
    assert inputs == [("story.txt", "text"), ("known.tsv", "lexicon")]


def test_each_of_its_inputs_keeps_the_options_that_all_had(tmp_path):
    fields = json.loads((SAVED / "tagsprout.json").read_text())
    fields["read_options"] |= {"encoding": "cp1252", "tier": "tx"}
    fields["run"] |= {"ignore_tags": True, "seed": 5}
    fields["extras"]["hints"] = {"name": "other.pos", "digest": "ab"}
    (tmp_path / "tagsprout.json").write_text(json.dumps(fields))
    manifest = Manifest.read(tmp_path)
    assert [(f.role, f.reading.encoding, f.reading.tier) for f in manifest.inputs] == [
        ("text", "cp1252", "tx"),
        ("lexicon", "cp1252", None),
        ("hints", "cp1252", None),
    ]
    assert (manifest.run.seed, manifest.texts[0].ignore_tags) == (5, True)


def test_corrections_to_its_results_are_found_though_they_have_no_checks(project, tmp_path):
    token = [source for *_, source in written_tags(project)].index("Model")
    retag(tagged := shutil.copy(SAVED / "tagged.conllu", tmp_path), token, "INTJ")
    relist(words := shutil.copy(SAVED / "lexicon.tsv", tmp_path), "su", "SYM")
    size = len(written_tags(project))
    add(project.path, tagged, lexicon=words)
    by_word, by_token = project.log.read(after=8)
    assert (list(by_word.entries), [mark.tag for mark in by_token.marks]) == (["su"], ["INTJ"])
    assert len(written_tags(project)) == size


def test_its_word_and_tag_export_is_known_though_there_is_no_record(project, tmp_path):
    saved = written_tags(project)
    (path := tmp_path / "old.pos").write_text(" ".join(f"{word}/{tag}" for word, tag, _ in saved))
    retag(path, [source for *_, source in saved].index("Model"), "INTJ")
    add(project.path, path)
    assert [mark.tag for event in project.log.read(after=8) for mark in event.marks] == ["INTJ"]
    assert len(written_tags(project)) == len(saved)


def test_its_tagger_still_loads(project):
    model = load_model(project.model_path)
    tags = model.tag(read_string("mi varkis ti kamba.").corpus).tags
    assert [model.tagset.names[tags[at]] for at in (0, 2, 4)] == ["P", "DET", "PUNCT"]


def test_a_new_setting_with_a_default_needs_no_migration(tmp_path):
    """A copy of the package gains three settings, and opens what was saved without them."""
    package = shutil.copytree(
        Path(tagsprout.__file__).parent,
        tmp_path / "tagsprout",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for file, last in [
        ("core/settings.py", "    infer: bool = True"),
        ("core/settings.py", "    facts: tuple[str, ...] = ()"),
        ("project/manifest.py", "    encoder: str | None = None"),
    ]:
        source = (package / file).read_text(encoding="utf-8")
        added = f"{last}\n    new_{last.split(':')[0].strip()}: int = 7"
        (package / file).write_text(source.replace(last, added), encoding="utf-8")
    shutil.copytree(SAVED, tmp_path / "project")
    code = """
from tagsprout.project.folder import Project
from tagsprout.taggers.model import load_model
project = Project.open("project")
for settings in (project.settings, load_model(project.model_path).settings):
    print(settings.orthography.new_infer, settings.new_facts)
print(project.run.new_encoder)
"""
    shown = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert shown.split() == ["7"] * 5


def test_it_is_rebuilt_if_its_words_are_now_split_differently(project, monkeypatch):
    def split_more(text, given):
        return replace(given, clitics=("+ba",))

    monkeypatch.setattr("tagsprout.segment.inference.infer_orthography", split_more)
    stream = io.BytesIO()
    tagsprout.export(project.path, stream, "slash")
    assert b" kam/" in stream.getvalue()
    assert ("mi", "P", "Lexicon") in written_tags(project)
