"""A project saved in format 1, from an invented text with simulated answers, must keep opening."""

import shutil
from pathlib import Path

import pytest

from tagsprout.project.building import refresh
from tagsprout.project.folder import Project
from tagsprout.project.reading import read_string
from tagsprout.taggers.model import load_model
from tests.annotating import written_tags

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


def test_its_tagger_still_loads(project):
    model = load_model(project.model_path)
    tags = model.tag(read_string("mi varkis ti kamba.").corpus).tags
    assert [model.tagset.names[tags[at]] for at in (0, 2, 4)] == ["P", "DET", "PUNCT"]
