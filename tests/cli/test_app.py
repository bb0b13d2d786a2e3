import subprocess
import sys


def test_help_loads_no_heavy_library():
    code = "import sys, tagsprout.cli.app; print({'numpy', 'numba', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_train_refuses_a_folder_for_its_model_before_it_reads_anything(run, tmp_path):
    assert "A model is a file" in run("train", "missing.conllu", "-o", tmp_path, fails=True).stderr
