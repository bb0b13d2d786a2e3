import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

# As the command does. Idle BLAS threads spin, and slow everything else on a small machine.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def require(present, reason):
    """Skip on a machine that lacks something. CI must lack nothing."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def own_state(tmp_path_factory):
    """Keeps the records of what the tests write out of the user's own folder."""
    folder = str(tmp_path_factory.mktemp("state"))
    os.environ.update(XDG_STATE_HOME=folder, WIN_PD_OVERRIDE_LOCAL_APPDATA=folder)


@pytest.fixture(scope="session")
def shared():
    require(SHARED.is_dir(), "needs the corpora and samples in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium, "needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        offline = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture(scope="session")
def run():
    """Runs the real command, and checks that it ends as expected, with no traceback."""

    def run_command(*arguments, stdin=None, fails=False, **options):
        command = [sys.executable, "-m", "tagsprout", *map(str, arguments)]
        done = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", check=False, **options
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode != 0) == fails, done.stderr
        return done

    return run_command


@pytest.fixture(scope="session")
def unanswered(tmp_path_factory):
    from tests.annotating import make_project

    return make_project(tmp_path_factory.mktemp("unanswered")).path


@pytest.fixture
def project(unanswered, tmp_path):
    """A copy of one small project in the invented language, which has no answers yet."""
    from tagsprout.project.folder import Project

    return Project.open(shutil.copytree(unanswered, tmp_path / "project"))


@pytest.fixture(scope="session")
def model_path(tmp_path_factory):
    """A saved tagger that knows three words, with a tagset and a letter of its own."""
    import tagsprout
    from tagsprout.core.corpus import Corpus
    from tagsprout.core.settings import Orthography, Settings
    from tagsprout.core.tagset import Tag, Tagset
    from tagsprout.project.train import train_tagger
    from tagsprout.taggers.model import Model

    tagset = Tagset((Tag("N", "<i>a noun</i>", "NOUN"), Tag("STOP"), Tag("V", upos="VERB")))
    corpus = Corpus.from_tagged([[("'olu", "N"), ("ka", "V"), (".", "STOP")]])
    corpus = corpus.with_tags(tagset, corpus.tags_in(tagset))
    tagger = train_tagger(corpus, tagsprout.TrainOptions(method="baseline"))
    path = tmp_path_factory.mktemp("api") / "tagger.sprout"
    tagsprout.save_model(Model(tagger, Settings(Orthography(letters="'"), tagset)), path)
    return path
