"""What differs on Windows, run here with the platform's name changed."""

import sys
from pathlib import Path

import pytest

from tagsprout.cli.options import with_windows_paths
from tagsprout.core.errors import argument, quoted


@pytest.mark.parametrize(
    ("text", "unix", "windows"),
    [
        ("my project", '"my project"', '"my project"'),
        ("!'", "'!'\"'\"''", '"!\'"'),
        ("C:\\a&b\\", "'C:\\a&b\\'", '"C:\\a&b\\\\"'),
        ('"|', "'\"|'", '"""|"'),
    ],
)
def test_suggested_commands_are_quoted_for_the_shell(monkeypatch, text, unix, windows):
    for platform, expected in (("linux", unix), ("win32", windows)):
        monkeypatch.setattr(sys, "platform", platform)
        assert quoted(text) == argument(text) == expected
    assert argument("C:\\work\\my-project") == "C:\\work\\my-project"


def test_only_paths_are_expanded(monkeypatch, tmp_path):
    for name in ("a.txt", "b[1].txt"):
        (tmp_path / name).touch()
    seen = []

    def command(texts: list[Path], output: Path | None, letters: str) -> None:
        seen.extend([texts, output, letters])

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "platform", "win32")
    texts = [Path("*.txt"), Path("b[1].txt"), Path("none*")]
    with_windows_paths(command)(texts=texts, output=Path("~/p"), letters="~*")
    expanded = list(map(Path, ["a.txt", "b[1].txt", "b[1].txt", "none*"]))
    assert seen == [expanded, Path.home() / "p", "~*"]
