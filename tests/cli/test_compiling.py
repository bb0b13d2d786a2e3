from tagsprout.cli import compiling
from tagsprout.core import kernels
from tagsprout.formats.conllu import writer
from tagsprout.taggers import crf
from tagsprout.taggers.crf import descent, memo
from tests.annotating import make_project


def test_the_rehearsal_compiles_what_induce_runs(tmp_path, monkeypatch):
    """With other types of arguments, it would compile the same kernels to no purpose."""
    calls = []

    def watch(module, name):
        kernel = getattr(module, name)

        def watched(*arguments):
            calls.append((name, *map(kernel.typeof_pyval, arguments)))
            return kernel(*arguments)

        return watched

    monkeypatch.setattr("tagsprout.taggers.crf_training.descend", watch(descent, "descend"))
    for module, name in (memo, "_find_forms"), (crf, "_tag"), (writer, "_write_sentences"):
        monkeypatch.setattr(module, name, watch(module, name))
    compiling.rehearse()
    rehearsed = set(calls)
    calls.clear()
    make_project(tmp_path)
    assert len(rehearsed) == 4 and rehearsed == set(calls)


def test_a_second_process_runs_only_while_there_is_work_and_a_thread_for_it(monkeypatch):
    started, popen = [], compiling.subprocess.Popen
    monkeypatch.setattr(
        compiling.subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1]
    )
    compiling.rehearse()
    with compiling.compiling_ahead(2):
        assert not started
    monkeypatch.setattr(kernels, "awaits_compiling", lambda _: True)
    with compiling.compiling_ahead(1):
        assert not started
    with compiling.compiling_ahead(2):
        assert started[0].poll() is None
    assert started[0].returncode is not None
