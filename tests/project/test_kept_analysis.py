import shutil

import numpy as np
import pytest

from tagsprout.annotate.events import Event
from tagsprout.commands.induce import induce
from tagsprout.core.files.cache import Cache
from tagsprout.core.lexicon import Entry
from tagsprout.project.results import RESULTS
from tagsprout.session import training
from tagsprout.session.session import Session
from tests.annotating import sentences, text


@pytest.fixture
def computed(monkeypatch):
    """The names of the results that were not found in the cache."""
    names, put = [], Cache.put
    monkeypatch.setattr(Cache, "put", lambda self, n, r: names.append(n) or put(self, n, r))
    return names


def assert_same_without_cache(project):

    results = [(project.path / name).read_bytes() for name in RESULTS]
    shutil.rmtree(project.cache)
    induce([], project.path)
    assert results == [(project.path / name).read_bytes() for name in RESULTS]


def answer(project):
    project.log.append([Event("answer", {"ti": Entry(("X",))})])


def test_answers_alone_leave_the_analysis_as_it_was(project, computed):
    answer(project)
    induce([], project.path)
    assert computed == ["tags"]
    assert_same_without_cache(project)


def test_the_alignment_is_kept_too(project, tmp_path, computed):
    english = {"NOUN": "house", "VERB": "see", "DET": "the", "PRON": "she", "ADJ": "old"}
    lines = (" ".join(english.get(tag, "of") for _, tag in each) for each in sentences())
    (tmp_path / "english.txt").write_text("\n".join(lines))
    induce([], project.path, translation=tmp_path / "english.txt", translation_language="en")
    assert computed == ["links-0", "blend", "tags"]
    answer(project)
    induce([], project.path)
    assert computed[3:] == ["tags"]
    assert_same_without_cache(project)


@pytest.mark.parametrize("change", ["text", "seed", "namer", "facts", "hints"])
def test_whatever_the_analysis_reads_renews_it(project, tmp_path, change):
    (tmp_path / "more.tok").write_text(text()[:200] + " zo zo .")
    (tmp_path / "settings.toml").write_text('facts = ["no articles", "SOV"]')
    rows = (f"{word}\t{tag}\n" for each in sentences() for word, tag in each)
    (tmp_path / "hints.vert").write_text("".join(rows).replace("PUNCT\n", "PUNCT\n\n"))
    options = {
        "text": {"texts": tmp_path / "more.tok"},
        "seed": {"seed": 1},
        "namer": {"namer": "universals"},
        "facts": {"settings": tmp_path / "settings.toml"},
        "hints": {"hints": tmp_path / "hints.vert"},
    }
    before = project.tagged_path.read_bytes()
    induce(**{"texts": [], "output": project.path, **options[change]})
    assert project.tagged_path.read_bytes() != before
    assert_same_without_cache(project)


def test_the_annotator_starts_from_the_written_tags_unless_they_lag(project, monkeypatch):
    fits, fit = [], training.fit_tagger
    monkeypatch.setattr(training, "fit_tagger", lambda *a, **k: fits.append(1) or fit(*a, **k))

    def tagging():
        with Session(project.path) as session:
            return session.trainer.checkpoint.fitted.tagging

    unanswered = tagging()
    assert not fits
    answer(project)
    trained, kept = tagging(), tagging()
    assert len(fits) == 1
    assert (trained.tags != unanswered.tags).any()
    for name in ("tags", "confidence", "sources"):
        np.testing.assert_array_equal(getattr(kept, name), getattr(trained, name), strict=True)
