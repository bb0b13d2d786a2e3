"""Lines that are tagged but not yet saved as an answer. They outlast the page and the server.

A draft holds only what was changed since the word's answer, so drafts made in two tabs add up.
It is no evidence, and so stays out of the log.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tagsprout.annotate.anchors import NOWHERE
from tagsprout.annotate.answers import Answers
from tagsprout.annotate.events import Mark
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import atomic_write

DRAFTS = "drafts"  # The folder, in a project.


class Draft(NamedTuple):
    tag: str | None  # The default.
    lines: dict[int, str]  # An empty tag puts the line back to the default.


@dataclass(frozen=True)
class Drafts:
    """A file for each word: a line with the word and its default, and a line with the marks."""

    folder: Path
    answers: Answers

    def words(self) -> list[str]:
        return sorted(_read(path, 1)[0][0] for path in self.folder.glob("*.jsonl"))

    def get(self, word: str) -> Draft:
        """In today's tags. Of a tag that was split since, the first part stands in."""
        tag, marks = self._load(word)
        history = self.answers.history
        today = {
            old: (*history.today(old), "")[0]
            for old in {tag or "", *(m.tag for m in marks.values())}
        }
        return Draft(today[tag or ""] or None, {t: today[m.tag] for t, m in marks.items()})

    def change(self, word: str, tag: str | None, lines: Mapping[int, str | None]) -> None:
        """Set the default and those lines. `None` takes one out of the draft."""
        marks = {t: mark for t, mark in self._load(word)[1].items() if t not in lines}
        given = {token: name for token, name in lines.items() if name is not None}
        added = self.answers.anchors.marks(np.array(list(given), np.int64), list(given.values()))
        if tag is None and not marks and not added:
            self._path(word).unlink(missing_ok=True)
            return
        with atomic_write(self._path(word)) as file:
            file.write(
                f"{json.dumps([word, tag])}\n{json.dumps([*marks.values(), *added])}\n".encode()
            )

    def _load(self, word: str) -> tuple[str | None, dict[int, Mark]]:
        if not self._path(word).exists():
            return None, {}
        (_, tag), stored = _read(self._path(word), 2)
        marks = list(map(Mark._make, stored))
        tokens = self.answers.anchors.place(marks).tolist()
        return tag, {t: mark for t, mark in zip(tokens, marks, strict=True) if t != NOWHERE}

    def _path(self, word: str) -> Path:
        return self.folder / f"{hashlib.sha256(word.encode()).hexdigest()[:16]}.jsonl"


def count_drafts(project: Path) -> int:
    return len(list((project / DRAFTS).glob("*.jsonl")))


def _read(path: Path, lines: int) -> list[Any]:
    try:
        with path.open("rb") as file:
            return [json.loads(file.readline()) for _ in range(lines)]
    except ValueError as error:
        cause = f"The draft {path.name} is damaged."
        raise TagsproutError(cause, "Delete it from the project's drafts folder.", path) from error
