"""The folder that `open` was given: its projects, and the work that is going on in each.

Every path that the server writes to is made here, from a name that has been checked.
"""

import re
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from types import TracebackType
from typing import Self

from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import atomic_write, is_project
from tagsprout.core.progress import Progress
from tagsprout.core.vocabulary import word_key
from tagsprout.project.building import refresh
from tagsprout.project.copies import unpack_copy
from tagsprout.project.folder import Project
from tagsprout.project.pending import PendingInputs
from tagsprout.project.preparing import open_or_create
from tagsprout.web.annotator import Annotator, times_of_change
from tagsprout.web.jobs import Job, Work

_ANNOTATOR = ".tagsprout-annotator"
_LONGEST_NAME = 60
_NOT_EVERYWHERE = re.compile(
    r'[<>:"/\\|?*\x00-\x1f]|^\.|\.$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE
)


class Desk:
    """One project, which does one slow job at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.pending = PendingInputs(path)
        self.annotator = Annotator(path)
        self.job: Job | None = None
        self._lock = threading.Lock()
        self._stale = lru_cache(1)(lambda times: self.pending.project().stale)

    @property
    def stale(self) -> bool:
        return self._stale(times_of_change(self.path))

    @contextmanager
    def idle(self) -> Iterator[None]:
        """Hold the project for a change, after which an earlier failure is out of date."""
        with self._lock:
            if self.job and self.job.running:
                raise TagsproutError("The project is busy.", "Wait for that work, or cancel it.")
            earlier = self.job
            yield
            if earlier and earlier is self.job and earlier.view()["state"] == "failed":
                self.job = None

    def start(self, kind: str, work: Work) -> None:
        with self.idle():
            self.job = Job(kind, work)

    def update(self, progress: Progress) -> None:
        """Bring the results up to date. A live session has done most of that work already."""
        if self.annotator.session:
            session = self.annotator.open(progress)
            progress("Learning from the latest answers", 0.7)
            session.trainer.flush()
        refresh(Project.open(self.path), progress)


class Shelf:
    """Use it in a `with` block, whose end brings the projects' results up to date."""

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise TagsproutError("This is a file.", "Give a folder to keep projects in.", folder)
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.finish: Callable[[], None] = lambda: None
        self._desks: dict[str, Desk] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        with ExitStack() as stack:
            for desk in self._desks.values():
                stack.enter_context(desk.annotator)
                if desk.job:
                    desk.job.cancel()
                    desk.job.wait()

    def projects(self) -> dict[str, Path]:
        """The folder itself if it is a project, or else those directly in it. Links lead out."""
        if is_project(self.folder):
            return {self.folder.name: self.folder}
        inside = (path for path in sorted(self.folder.iterdir()) if not path.name.startswith("."))
        return {path.name: path for path in inside if _is_own_project(path)}

    def desk(self, name: str) -> Desk:
        path = self.projects().get(name)
        if path is None:
            raise TagsproutError("There is no such project here.", "Choose one from the list.")
        with self._lock:
            if name not in self._desks:
                self._desks[name] = Desk(path)
                self._desks[name].annotator.options["annotator"] = self.annotator
            return self._desks[name]

    def create(self, name: str, copy: Path | None = None) -> str:
        """A new project, which is empty or else unpacked from a colleague's copy."""
        name = checked_name(name)
        if is_project(self.folder):
            raise TagsproutError("This folder is itself a project.", "Open the one above it.")
        if name.casefold() in {word_key(path.name).casefold() for path in self.folder.iterdir()}:
            raise TagsproutError(f"This folder already has a {name}.", "Choose another name.")
        with self.scratch() as scratch:
            made = scratch / "project"
            made.mkdir()
            unpack_copy(copy, made) if copy else open_or_create(made)
            made.rename(self.folder / name)
        return name

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix=".tagsprout-", dir=self.folder) as folder:
            yield Path(folder)

    @property
    def annotator(self) -> str:
        """The name that answers given here go by."""
        path = self.folder / _ANNOTATOR
        return path.read_text("utf-8").strip() if path.exists() else ""

    @annotator.setter
    def annotator(self, name: str) -> None:
        name = name.strip() and checked_name(name)
        with atomic_write(self.folder / _ANNOTATOR) as file:
            file.write(name.encode())
        for desk in self._desks.values():
            desk.annotator.options["annotator"] = name
            if desk.annotator.session:
                desk.annotator.session.annotator = name


def _is_own_project(path: Path) -> bool:
    try:
        return path.resolve() == path and is_project(path)
    except OSError:  # Someone else's folder.
        return False


def checked_name(name: str) -> str:
    """A name that can be a folder's on every system."""
    name = word_key(name.strip())
    if not 0 < len(name) <= _LONGEST_NAME or _NOT_EVERYWHERE.search(name):
        raise TagsproutError(
            "That name cannot be used for a folder.",
            f'Give 1 to {_LONGEST_NAME} letters, without < > : " / \\ | ? * or a full stop at'
            " either end.",
        )
    return name
