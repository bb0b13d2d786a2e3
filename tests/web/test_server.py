import subprocess
import sys

import httpx
import pytest

from tagsprout.commands.tag import tag_files
from tagsprout.core.errors import TagsproutError
from tagsprout.web.server import listen
from tests.annotating import make_project, sentences, text

ANSWER = {"words": [["ti", ["X"]]]}


def client(url):
    base, _, token = url.partition("/?token=")
    return httpx.Client(base_url=base, headers={"X-Tagsprout-Token": token}, trust_env=False)


def test_only_the_page_with_the_token_gets_in(serve, tmp_path):
    project = make_project(tmp_path)
    with client(serve(project)[1].url) as http:
        port = http.base_url.port
        for headers in (
            {"X-Tagsprout-Token": ""},
            {"X-Tagsprout-Token": "wrong"},
            {"Host": f"rebound.example:{port}"},
            {"Origin": "http://other.example"},
            {"Origin": f"http://127.0.0.1:{port + 1}"},
            {"Origin": "null"},
        ):
            assert http.post("/api/answer/words", json=ANSWER, headers=headers).status_code == 403
            assert http.get("/api/word", headers=headers).status_code == 403
            assert http.get("/", headers=headers).status_code == 403
        assert http.get("/static/..%2Fserver.py").status_code == 404
        assert len(project.log) == 0
        assert http.post("/api/answer/words", json=ANSWER).status_code == 200
        assert "default-src 'self'" in http.get("/").headers["Content-Security-Policy"]


def test_the_address_given_to_a_new_browser_works_once(serve, tmp_path):
    _, server = serve(make_project(tmp_path))
    first, second = (httpx.get(server.single_use_url, trust_env=False) for _ in range(2))
    assert (first.headers["Location"], second.status_code) == (server.url, 403)


def test_a_wrong_request_is_explained_and_saves_nothing(serve, tmp_path):
    project = make_project(tmp_path)
    with client(serve(project)[1].url) as http:
        for path, body, message in (
            ("answer/words", {"words": [["ti", ["DET"]], ["na", ["NUON"]]]}, "Did you mean NOUN"),
            ("answer/words", {"words": [["absent", ["DET"]]]}, "No text has"),
            ("answer/words", {"words": [["ti", []]]}, "needs a tag"),
            ("answer/token", {"token": -1, "tag": "DET"}, "no such token"),
        ):
            assert message in http.post(f"/api/{path}", json=body).json()["error"]
    assert len(project.log) == 0


def test_pages_of_running_text_hold_every_token_once(serve, tmp_path):
    long_sentence = " ".join(word for sentence in sentences(120) for word, _ in sentence)
    session, server = serve(make_project(tmp_path, f"{text(60)}{long_sentence}\n{text(60)}"))
    seen = []
    with client(server.url) as http:
        while len(seen) < len(session.texts.corpus):
            page = http.get("/api/passage", params={"token": len(seen)}).json()
            last = {"token": page["end"] - 1}
            assert http.get("/api/passage", params=last).json() == page | last
            seen += [token["token"] for one in page["sentences"] for token in one["tokens"]]
    assert seen == list(range(len(session.texts.corpus)))


def test_the_server_listens_on_loopback_and_names_a_port_in_use():
    with listen(0) as first:
        host, port = first.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(TagsproutError, match=f"port {port}"):
            listen(port)


def test_an_answer_outlives_a_killed_server_and_reaches_the_tagger(tmp_path):
    project = make_project(tmp_path)
    command = [sys.executable, "-m", "tagsprout", "annotate", str(project.path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with client(server.stdout.readline().strip()) as http:
                http.post("/api/answer/words", json=ANSWER, timeout=60).raise_for_status()
        finally:
            server.kill()
    assert project.stale
    tag_files(project.path, [tmp_path / "story.tok"], tmp_path / "out.conllu")
    rows = [line.split("\t") for line in (tmp_path / "out.conllu").read_text().splitlines()]
    assert {row[3] for row in rows if row[1:2] == ["ti"]} == {"X"}
