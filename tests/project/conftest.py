import logging

import pytest

from tests.remembering import started


@pytest.fixture
def work(tmp_path, tmp_path_factory, caplog, monkeypatch):
    """A project `P` with a lexicon and an answer, in the working directory."""
    project = started(tmp_path_factory, tmp_path)
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO, "tagsprout")
    return project
