"""The requests behind the project pages."""

import io
import json
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PureWindowsPath
from queue import SimpleQueue

import httpx
import pytest

import tagsprout
from tagsprout.core.errors import TagsproutError
from tagsprout.project import building
from tagsprout.web import guards
from tagsprout.web.messages import explain
from tests.annotating import make_project, text

STORY = text(40).encode()


class Client(httpx.Client):
    def __init__(self, url):
        base, _, token = url.partition("/?token=")
        super().__init__(
            base_url=f"{base}/api/",
            headers={"X-Tagsprout-Token": token},
            trust_env=False,
            timeout=120,
        )

    def ask(self, method, path, body=None, content=None, **query):
        params = {"project": "p", **query}
        return self.request(method, path, params=params, json=body, content=content)

    def files(self):
        return {f["name"]: f["state"] for f in self.ask("GET", "project").json()["files"]}

    def outcome(self):
        while (job := self.ask("GET", "project").json()["job"])["state"] == "running":
            time.sleep(0.1)
        return job

    def build(self):
        self.ask("POST", "job/build").raise_for_status()
        return self.outcome()


@pytest.fixture
def http(opened):
    with Client(opened.url) as client:
        client.ask("POST", "projects", {"name": "p"}).raise_for_status()
        yield client


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def test_nothing_is_written_outside_the_folder(http, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/tagsprout.json").write_text('{"format": 2}')
    (tmp_path / "work/link").symlink_to(tmp_path / "elsewhere")
    for name in ("../out", "..", str(tmp_path / "out"), "a\\b", "C:x", "NUL", "", "P", "link"):
        assert http.ask("POST", "projects", {"name": name}).status_code == 409
    for project in ("..", "../elsewhere", "link"):
        assert http.ask("PUT", "file", content=STORY, name="a", project=project).status_code == 409
    assert http.ask("PUT", "file", content=STORY, name="..").status_code == 409
    http.ask("PUT", "file", content=STORY, name="../../../../out.txt").raise_for_status()
    manifest = json.dumps({"format": 2, "inputs": [{"name": "..\\..\\x", "digest": "ab"}]})
    copy = zipped({"tagsprout.json": manifest, "inputs/ab/x": "a", "../../../out": "a"})
    assert "cannot be used" in http.ask("PUT", "projects", content=copy, name="q").json()["error"]
    assert {path.name for path in tmp_path.iterdir()} == {"work", "elsewhere"}
    assert {path.name for path in (tmp_path / "work").iterdir()} == {"p", "link"}
    assert len(list((tmp_path / "elsewhere").iterdir())) == 1


def test_every_route_has_the_guards(http):
    for path in ("projects", "report", "export", "../projects/p/", "../projects/p/api/status"):
        for headers in ({"X-Tagsprout-Token": ""}, {"Origin": "http://other.example"}):
            assert http.get(path, headers=headers).status_code == 403


def test_a_large_request_is_refused_and_none_is_sent_back(http, monkeypatch):
    monkeypatch.setattr(guards, "MAX_FILE_BYTES", 5_000_000)
    for status, reply in (
        (413, http.ask("POST", "projects", {"name": "x" * 4_000_000})),
        (413, http.ask("PUT", "file", content=b"x" * 5_000_001, name="a.txt")),
        (411, http.ask("PUT", "file", content=iter([STORY]), name="a.txt")),
        (422, http.ask("POST", "projects", {"name": ["x" * 100_000]})),
        (409, http.ask("POST", "file/remove", {"name": "x" * 100_000})),
    ):
        assert (reply.status_code, len(reply.content) < 1000) == (status, True)
    assert http.files() == {}


def test_changes_wait_for_a_build_that_succeeds(http, tmp_path, monkeypatch):
    http.ask("PUT", "file", content=STORY, name="a.tok")
    http.ask("PUT", "file", content="ti café .\n".encode("cp1252"), name="b.tok")
    assert "already" in http.ask("PUT", "file", content=STORY, name="c.tok").json()["error"]
    error = http.build()["error"]
    assert error.startswith("b.tok, line 1") and "“Encoding” windows-1252" in error
    file = http.ask("GET", "project").json()["files"][1]
    http.ask("POST", "file", file | {"reading": {"encoding": "windows-1252"}}).raise_for_status()
    assert http.build()["state"] == "done"
    project = tmp_path / "work/p"
    assert len(tagsprout.search(project, "café")) == 1

    http.ask("POST", "file/remove", {"name": "b.tok"})
    http.ask("PUT", "file", content=text(41).encode(), name="a.tok")
    before = (project / "tagged.conllu").read_bytes()
    cancelled, prepare = threading.Event(), building.prepare_inputs
    monkeypatch.setattr(building, "prepare_inputs", lambda *a: cancelled.wait() and prepare(*a))
    http.ask("POST", "job/build")
    busy = http.ask("POST", "file/revert", {"name": "b.tok"})
    http.ask("POST", "cancel")
    cancelled.set()
    assert "busy" in busy.json()["error"] and http.outcome()["state"] == "cancelled"
    assert (project / "tagged.conllu").read_bytes() == before
    assert http.files() == {"a.tok": "replaced", "b.tok": "removed"}

    assert http.build()["state"] == "done"
    assert http.files() == {"a.tok": "built"} and not list(project.rglob("b.tok"))
    assert len(tagsprout.search(project, "<s> []")) == 41


def test_a_bad_setting_is_refused_and_a_good_one_keeps_the_rest(http, tmp_path):
    assert "contradict" in http.ask("POST", "settings", {"facts": ["SOV", "VSO"]}).json()["error"]
    assert http.ask("POST", "settings", {"line_breaks": "never"}).status_code == 409
    http.ask("POST", "settings", {"letters": "'\""})
    http.ask("POST", "settings", {"facts": ["SOV"]})
    settings = tagsprout.read_settings(tmp_path / "work/p/settings.toml")
    assert (settings.orthography.letters, settings.facts) == ("'\"", ("SOV",))


def test_a_copy_holds_no_paths_and_opens_as_a_project(http, tmp_path):
    make_project(tmp_path, text(40), name="work/mine")
    copy = http.ask("GET", "export", to="copy", project="mine").content
    manifest = json.loads(zipfile.ZipFile(io.BytesIO(copy)).read("mine/tagsprout.json"))
    assert [file["origin"] for file in manifest["inputs"]] == [None]
    http.ask("PUT", "projects", content=copy, name="theirs").raise_for_status()
    assert len(tagsprout.search(tmp_path / "work/theirs", "<s> []")) == 40
    for wrong, says in ((STORY, "not a .zip"), (zipped({"a": "b"}), "no project")):
        assert says in http.ask("PUT", "projects", content=wrong, name="x").json()["error"]


def test_messages_name_controls_and_no_commands():
    remedy = "Give it to `dictionary=`, or check `tier=`. Or run `tagsprout induce` again."
    error = TagsproutError("It is odd.", remedy, "/home/a/p/inputs/0123456789abcdef/a.db", 3)
    assert explain(error) == (
        "a.db, line 3: It is odd. Give it to the project as “Dictionary”, or check “Tier”."
    )


def test_a_file_that_is_now_in_utf8_is_not_read_in_its_earlier_encoding(http):
    http.ask("PUT", "file", content="ti café .\n".encode("cp1252"), name="a.tok")
    file = http.ask("GET", "project").json()["files"][0]
    http.ask("POST", "file", file | {"reading": {"encoding": "windows-1252"}})
    for encoding in ("cp1252", "utf-8"):
        http.ask("PUT", "file", content="na café .\n".encode(encoding), name="a.tok")
        preview = http.ask("GET", "file", name="a.tok").json()
        assert preview["sentences"][0]["words"] == ["na", "café", "."]


def test_an_option_waits_for_one_build_and_no_encoder_can_be_named(http, tmp_path):
    http.ask("POST", "options", {"glosses": False, "encoder": "someone/model"})
    http.ask("PUT", "file", content=STORY, name="a.tok")
    assert http.ask("GET", "project").json()["waiting"] == 2
    assert http.build()["state"] == "done"
    run = tagsprout.Project.open(tmp_path / "work/p").run
    assert (run.glosses, run.encoder) == (False, None)
    assert not (tmp_path / "work/p/pending.json").exists()


def test_a_project_that_was_zipped_by_hand_opens(http, tmp_path):
    project = make_project(tmp_path, text(40)).path
    (text_folder,) = (project / "inputs").iterdir()
    members = {
        f"mine/inputs/{text_folder.name}/.DS_Store": "",
        "__MACOSX/mine/._tagsprout.json": "",
    }
    members["mine/backups/format-1/tagsprout.json"] = "{}"
    for file in filter(Path.is_file, project.rglob("*")):
        members[str(PureWindowsPath("mine", file.relative_to(project)))] = file.read_bytes()
    http.ask("PUT", "projects", content=zipped(members), name="theirs").raise_for_status()
    assert len(tagsprout.Project.open(tmp_path / "work/theirs").read_texts().corpus.lengths) == 40


def test_the_sample_is_a_text_that_waits_for_its_build(http):
    http.ask("POST", "projects", {"name": "Sample", "sample": True}).raise_for_status()
    preview = http.ask("GET", "file", project="Sample", name="python-help.txt").json()
    assert preview["counts"]["sentences"] > 100


def test_the_command_opens_on_a_project_and_leaves_no_temporary_files(tmp_path):
    project = make_project(tmp_path, text(40)).path
    command = [sys.executable, "-m", "tagsprout", "open", str(project)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with Client(server.stdout.readline().strip()) as http:
                shelf = http.ask("GET", "projects").json()
                assert shelf["single"] and [one["name"] for one in shelf["projects"]] == ["project"]
                assert http.ask("POST", "projects", {"name": "inner"}).status_code == 409
                assert http.ask("GET", "export", project="project", to="xlsx").content[:2] == b"PK"
                http.ask("POST", "quit")
            assert server.wait(60) == 0
        finally:
            server.kill()
    assert not list(tmp_path.rglob(".tagsprout-*"))


@pytest.mark.parametrize(
    ("serve_pages", "ending"),
    [(tagsprout.open_folder, "quit"), (tagsprout.annotate_project, "finish")],
)
def test_python_serves_the_pages_until_their_user_has_finished(serve_pages, ending, tmp_path):
    project, addresses, usual = make_project(tmp_path, text(40)), SimpleQueue(), tempfile.tempdir
    with ThreadPoolExecutor() as pool:
        serving = pool.submit(serve_pages, str(project.path), browser=False, ready=addresses.put)
        with Client(addresses.get(timeout=120)) as http:
            assert not serving.done()
            assert http.ask("POST", ending).status_code == 200
        serving.result(60)
    assert tempfile.tempdir == usual


def test_a_file_in_the_wrong_box_finds_its_place(http):
    def add(name, content, role):
        return http.ask("PUT", "file", content=content, name=name, role=role).json()

    assert add("a.flextext", b"<document/>", "dictionary")["role"] == "text"
    assert add("b.eaf", b"<ANNOTATION_DOCUMENT/>", "translation")["role"] == "translation"
    assert add("c.txt", b"\\lx kamba\n\\ps n\n", "translation")["role"] == "dictionary"
    assert add("d.csv", b"kamba,n\n", "dictionary")["role"] == "dictionary"
    assert "under “Colleagues”" in add("Awa.ZIP", zipped({"a": "b"}), "text")["error"]
    assert len(http.files()) == 4


def test_a_failure_is_shown_only_until_something_changes(http):
    http.ask("PUT", "file", content=b"\x89PNG\0\0", name="photo.png")
    assert "photo.png" in http.build()["error"]
    assert http.ask("POST", "file/remove", {"name": "another.png"}).status_code == 409
    assert http.outcome()["state"] == "failed"
    http.ask("POST", "file/remove", {"name": "photo.png"}).raise_for_status()
    assert http.ask("GET", "project").json()["job"] is None
