import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tagsprout.cli.app import app
from tagsprout.formats.table import READABLE

_LIST_MODULES = """import atexit, sys, tagsprout.cli.app
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
tagsprout.cli.app.main()"""


def test_help_loads_no_heavy_library():
    code = "import sys, tagsprout.cli.app; print({'numpy', 'numba', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_train_refuses_a_folder_for_its_model_before_it_reads_anything(run, tmp_path):
    assert "A model is a file" in run("train", "missing.conllu", "-o", tmp_path, fails=True).stderr


@pytest.mark.parametrize(
    "command", ["audit", "cluster", "evaluate", "induce", "name", "simulate", "tag", "train"]
)
def test_each_command_that_reads_texts_has_the_reading_options(command):
    shown = CliRunner().invoke(app, [command, "--help"]).output
    for word in ("--format", "--encoding", "--column", "--tier", "--threads", *READABLE):
        assert word in shown


def test_tag_loads_only_the_reader_that_it_uses(tmp_path):
    (tmp_path / "a.txt").write_text("mi kasu.")
    model = Path(__file__).parents[1] / "taggers/saved/crf.sprout"
    command = [sys.executable, "-c", _LIST_MODULES, "tag", model, tmp_path / "a.txt"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "formats.conllu" in loaded
    assert not re.findall(r"formats\.(?:plain|fieldwork|office)", loaded)


def test_the_librarys_parameters_are_shown_as_flags(run, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"caf\xe9")
    assert "as in --encoding windows-1252," in run("cluster", tmp_path / "a.txt", fails=True).stderr
    refusal = run("induce", tmp_path / "a.txt", "-o", tmp_path, fails=True).stderr
    assert "Give -o a new folder" in refusal


def test_the_list_of_commands_cuts_no_summary_short():
    listed = CliRunner().invoke(app, ["--help"], terminal_width=78).output.partition("Commands:")[2]
    assert "induce" in listed and "..." not in listed
