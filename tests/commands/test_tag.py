import io
import os
import signal
import subprocess
import sys

import pytest

from tagsprout.commands.tag import TagOptions, tag_files
from tagsprout.core.errors import TagsproutError
from tagsprout.core.settings import Orthography, Settings
from tagsprout.formats import passages
from tagsprout.project.reading import read_corpus, read_string
from tagsprout.project.reading.machines import Machines
from tagsprout.project.train import TrainOptions, train_tagger
from tagsprout.taggers.model import Model, save_model


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    corpus = read_string("mi/N 'ka/V ./P\nsu/N 'ka/V mi/N ./P\n" * 5, format="slash").corpus
    path = tmp_path_factory.mktemp("model") / "tagger.sprout"
    tagger = train_tagger(corpus, TrainOptions(method="hmm"))
    save_model(Model(tagger, Settings(Orthography(letters="'"))), path)
    return path


@pytest.fixture
def text(tmp_path, monkeypatch):
    """A file of about 30 passages."""
    monkeypatch.setattr(passages, "PASSAGE_LENGTH", 200)
    path = tmp_path / "a.txt"
    path.write_text("".join(f"su 'ka w{n} mi.\n" for n in range(400)), encoding="utf-8")
    return path


def tagged(model, path, machines=None, **options):
    stream = io.BytesIO()
    tag_files(model, [path], stream, TagOptions(**options), machines=machines or Machines(1))
    return stream.getvalue()


def test_the_models_orthography_splits_the_text(model, tmp_path):
    (tmp_path / "a.txt").write_text("mi 'ka.", encoding="utf-8")
    assert tagged(model, tmp_path / "a.txt", to="slash") == b"mi/N 'ka/V ./P\n"


@pytest.mark.parametrize("to", ["conllu", "jsonl", "vertical"])
def test_short_files_come_out_alike_together_and_apart(model, tmp_path, monkeypatch, to):
    texts = {
        "a.txt": "mi 'ka. su",
        "b.txt": "\u1361su\u1361mi e\u0301.\n",
        "c.txt": "",
        "d.tok": "MI SU\n'ka .",
        "e.csv": "text,translation\nmi su. 'ka.,I go\n",
        "f.pos": "mi/A su/B",
        "g.txt": "su.",
        "h.conllu": "1\tmi" + "\t_" * 8 + "\n\n",
    }
    for name, content in texts.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    together = tagged(model, tmp_path, to=to, details=to != "vertical")
    monkeypatch.setattr("tagsprout.commands.tag._BATCH_LENGTH", 0)
    assert tagged(model, tmp_path, to=to, details=to != "vertical") == together


@pytest.mark.parametrize("details", [False, True])
def test_conllu_files_come_out_together_as_each_does_alone(model, tmp_path, details):
    row = "1\tmi" + "\t_" * 8
    checked = f"# upos_checks = abc\n{row}\n\n"
    texts = [row, "", f"\ufeff{row}\n", checked, checked, "# Only this.", f"{row}\n\n\n", row]
    paths = [tmp_path / f"{at}.conllu" for at in range(len(texts))]
    for path, content in zip(paths, texts, strict=True):
        path.write_text(content, encoding="utf-8")
    alone = b"".join(tagged(model, path, details=details) for path in paths)
    assert tagged(model, tmp_path, details=details) == alone

    paths[-1].write_text(f"{row}\n{row}\n", encoding="utf-8")
    with pytest.raises(TagsproutError, match=r"7\.conllu.*2.*out of order"):
        tagged(model, tmp_path)


def test_files_may_have_more_tags_between_them_than_a_corpus_may(model, tmp_path, monkeypatch):
    monkeypatch.setattr("tagsprout.core.corpus.MAX_TAGS", 3)
    (tmp_path / "a.pos").write_text("mi/A su/B", encoding="utf-8")
    (tmp_path / "b.pos").write_text("su/C mi/D", encoding="utf-8")
    assert tagged(model, tmp_path, to="slash") == b"mi/N su/N\nsu/N mi/N\n"


def test_threads_give_the_same_bytes_and_sentence_ids_are_unique(model, text):
    output = tagged(model, text, details=True)
    assert tagged(model, text, Machines(3), details=True) == output
    assert len({line for line in output.splitlines() if b"sent_id" in line}) == 400


def test_top_lists_different_sequences_best_first(model, tmp_path):
    (tmp_path / "a.txt").write_text("mi zz zz.", encoding="utf-8")
    blocks = tagged(model, tmp_path / "a.txt", top=3, details=True).decode().split("\n\n")[:-1]
    lines = [block.splitlines() for block in blocks]
    assert [block[2] for block in lines] == ["# rank = 1", "# rank = 2", "# rank = 3"]
    chances = [float(block[3].removeprefix("# probability = ")) for block in lines]
    assert chances == sorted(chances, reverse=True) and sum(chances) <= 1.001
    assert len({tuple(row.split("\t")[3] for row in block[5:]) for block in lines}) == 3
    assert (
        lines[0][4:] == tagged(model, tmp_path / "a.txt", details=True).decode().split("\n")[2:-2]
    )


def test_an_empty_text_is_an_error_but_empty_conllu_comes_back(model, tmp_path):
    for name in ("a.txt", "a.conllu"):
        (tmp_path / name).touch()
    assert tagged(model, tmp_path / "a.conllu") == b""
    with pytest.raises(TagsproutError, match="empty"):
        tagged(model, tmp_path / "a.txt")


def test_a_failure_leaves_the_earlier_output_whole(model, text, tmp_path):
    output = tmp_path / "out.conllu"
    output.write_bytes(b"earlier")
    text.write_bytes(text.read_bytes() + b"a" * 300_000 + b"\xff")
    with pytest.raises(TagsproutError, match="line 401"):
        tag_files(model, [text], output)
    assert output.read_bytes() == b"earlier"
    assert {path.name for path in tmp_path.iterdir()} == {"a.txt", "out.conllu"}


def test_inputs_are_never_overwritten(model, text):
    for output in (text, model):
        with pytest.raises(TagsproutError, match="overwrite"):
            tag_files(model, [text], output)


def test_an_endless_pipe_is_tagged_until_its_reader_leaves(model):
    endless = [sys.executable, "-c", "while True: print('é mi ka. ' * 999)"]
    command = [sys.executable, "-m", "tagsprout", "tag", model, "-"]
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(endless, env=os.environ | {"PYTHONUTF8": "1"}, **pipes) as source:
        with subprocess.Popen(command, stdin=source.stdout, env=ascii_locale, **pipes) as tagger:
            assert "_input-1\n# text = é mi ka." in tagger.stdout.read(55).decode()
            tagger.stdout.close()
            messages = [line for line in tagger.stderr if not line.startswith(b"Compiling")]
        source.kill()
    assert (tagger.returncode, messages) == (0, [])


@pytest.fixture(scope="module")
def client():
    """A real scheduler and two worker processes, on loopback."""
    from distributed import Client

    from tagsprout.project.reading.distributed import local_cluster

    with (
        local_cluster(2, private=False) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def cluster(client):
    return Machines(scheduler=client.scheduler.address)


def test_workers_read_the_same_corpus(text, cluster):
    sentences = list(read_corpus([text], machines=cluster).corpus.sentences())
    assert sentences == list(read_corpus([text]).corpus.sentences())


def test_a_workers_error_has_its_file_and_line(model, tmp_path, cluster):
    (tmp_path / "a.pos").write_text("mi/N\nka\n", encoding="utf-8")
    with pytest.raises(TagsproutError, match=r"a\.pos, line 2: "):
        tagged(model, tmp_path / "a.pos", cluster)


def at_passage(number, action):
    passages_seen = []

    def progress(step, done):
        passages_seen.append(step)
        if len(passages_seen) == number:
            action()

    return progress


def test_an_interrupted_run_resumes_from_its_shards(model, text, tmp_path, cluster):
    def interrupt():
        raise KeyboardInterrupt

    output = tmp_path / "out.conllu"
    with pytest.raises(KeyboardInterrupt):
        tag_files(model, [text], output, machines=cluster, progress=at_passage(15, interrupt))
    assert not output.exists()
    # A mark in one shard shows that it is used, and not made again.
    shard = next(tmp_path.glob(".out.conllu.shards/*.shard"))
    shard.write_bytes(b"# resumed\n" + shard.read_bytes())
    tag_files(model, [text], output, machines=cluster)
    before, mark, after = output.read_bytes().partition(b"# resumed\n")
    assert mark and before + after == tagged(model, text)
    assert {path.name for path in tmp_path.iterdir()} == {"a.txt", "out.conllu"}


def test_a_worker_with_another_version_is_refused(model, text, tmp_path, client, cluster):
    (tmp_path / "tagsprout-9.9.dist-info").mkdir()
    (tmp_path / "tagsprout-9.9.dist-info/METADATA").write_text("Name: tagsprout\nVersion: 9.9\n")
    worker = list(client.nthreads())[:1]
    client.run(exec, f"import sys; sys.path.insert(0, {str(tmp_path)!r})", workers=worker)
    try:
        with pytest.raises(TagsproutError, match=r"has Tagsprout 9\.9"):
            tagged(model, text, cluster)
    finally:
        client.run(exec, "import sys; del sys.path[0]", workers=worker)


def test_killing_a_worker_changes_no_byte(model, text, tmp_path, client, cluster):
    def kill():
        os.kill(min(client.run(os.getpid).values()), getattr(signal, "SIGKILL", signal.SIGTERM))

    before = set(client.nthreads())
    output = tmp_path / "out.conllu"
    tag_files(model, [text], output, machines=cluster, progress=at_passage(12, kill))
    assert output.read_bytes() == tagged(model, text)
    assert before - set(client.nthreads())


def test_an_unreachable_scheduler(model, text, tmp_path, monkeypatch):
    import socket

    from tagsprout.project.reading import distributed

    monkeypatch.setattr(distributed, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        machines = Machines(scheduler=f"tcp://127.0.0.1:{unanswered.getsockname()[1]}")
        with pytest.raises(TagsproutError, match="No Dask scheduler answers"):
            tag_files(model, [text], tmp_path / "out.conllu", machines=machines)
    assert list(tmp_path.iterdir()) == [text]


def test_a_local_cluster_takes_work_only_from_its_own_client():
    from distributed import Client
    from distributed.comm.core import FatalCommClosedError
    from distributed.security import Security

    from tagsprout.project.reading.distributed import _connected

    with _connected(1, None) as client:
        address = client.scheduler.address
        assert all(each.startswith("tls://127.0.0.1:") for each in [address, *client.nthreads()])
        assert client.submit(abs, -1).result() == 1
        assert not client.cluster.scheduler.http_application.applications
        for place, security in (
            (address.replace("tls", "tcp"), None),
            (address, Security.temporary()),
        ):
            with pytest.raises((OSError, FatalCommClosedError)):
                Client(place, security=security, timeout=1, set_as_default=False)


@pytest.mark.parametrize("folder", ["t", "deep" * 30], ids=["short", "deep"])
def test_local_workers_give_the_same_bytes_and_leave_no_text_behind(model, text, tmp_path, folder):
    (temporary := tmp_path / folder).mkdir()
    (tmp_path / "distributed.py").write_text("raise SystemExit('The working folder was imported.')")
    command = [sys.executable, "-P", "-m", "tagsprout", "tag", model, text, "--workers", "2"]
    environment = os.environ | {"TMPDIR": str(temporary)}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    output = subprocess.check_output(command, cwd=tmp_path, env=environment)
    assert output == subprocess.check_output(command[:-2], env=environment)
    assert not any(b"w1" in path.read_bytes() for path in temporary.rglob("*") if path.is_file())
