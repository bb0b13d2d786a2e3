"""The project folder: copies of the inputs, the settings, the answers, and the results.

The results change together. They are written to a folder of their own, which one rename marks
as complete; whoever next opens the project finishes moving them into place, if need be.
"""

import hashlib
import logging
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from tagsprout.core.document import Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File, atomic_write
from tagsprout.core.settings import Settings
from tagsprout.formats.settings import read_settings, write_settings
from tagsprout.project.answer_log import AnswerLog
from tagsprout.project.manifest import MANIFEST, Manifest, RunOptions, StoredFile
from tagsprout.project.reading import ALL_CORES, read_texts
from tagsprout.project.reading.machines import Machines

TAGGED, MODEL, LEXICON, REPORT = "tagged.conllu", "tagger.sprout", "lexicon.tsv", "report.html"
RESULTS = (TAGGED, MODEL, LEXICON, REPORT)
SETTINGS, CATEGORIES, ANSWERS = "settings.toml", "categories.tsv", "answers.sqlite"
UNIVERSALS = "universals.toml"
LOCK = ".lock"
_COMPLETE = ".complete"


@dataclass(frozen=True)
class Project:
    path: Path
    manifest: Manifest
    settings: Settings
    inducing: bool = False  # The manifest is a new one, and not yet on disk.
    settings_are_new: bool = False

    @classmethod
    def open(cls, path: File) -> "Project":
        path = Path(path)
        remedy = "Make one with `tagsprout induce TEXT... -o PROJECT`."
        if not is_project(path):
            raise TagsproutError("This is not a Tagsprout project.", remedy, path)
        finish_replacing(path)
        manifest = Manifest.read(path)
        if not manifest.texts:
            raise TagsproutError("The first run on this project did not finish.", remedy, path)
        return cls(path, manifest, stored_settings(path))

    @property
    def name(self) -> str:
        return self.path.resolve().name

    @property
    def tagged_path(self) -> Path:
        return self.path / TAGGED

    @property
    def model_path(self) -> Path:
        return self.path / MODEL

    @property
    def lexicon_path(self) -> Path:
        return self.path / LEXICON

    @property
    def categories_path(self) -> Path:
        return self.path / CATEGORIES

    @property
    def cache(self) -> Path:
        """A folder for what is slow to compute and safe to delete."""
        return self.path / "cache"

    @property
    def log(self) -> AnswerLog:
        return AnswerLog(self.path / ANSWERS)

    @property
    def run(self) -> RunOptions:
        return self.manifest.run

    @property
    def text_files(self) -> list[tuple[str, Path]]:
        """Each text's name, and its copy."""
        return [(file.name, self.copy_of(file)) for file in self.manifest.texts]

    def copy_of(self, file: StoredFile) -> Path:
        path = file.path_in(self.path)
        if not path.is_file():
            cause = f"The project's copy of {file.name} is missing."
            raise TagsproutError(cause, "Give it to `tagsprout induce` again.", path)
        return path

    def read_texts(self, machines: Machines = ALL_CORES) -> Texts:
        """The stored texts, with any tags of their own, even if the run ignores those."""
        files = self.text_files
        texts = read_texts(
            [path for _, path in files],
            [file.reading.following(self.settings) for file in self.manifest.texts],
            self.settings.orthography,
            machines,
        )
        named = zip(texts.documents, files, strict=True)
        return replace(texts, documents=tuple(replace(d, name=name) for d, (name, _) in named))

    def with_settings(self, settings: Settings) -> "Project":
        """The project with other settings, which are saved with its next results."""
        changed = self.settings_are_new or settings != self.settings
        return replace(self, settings=settings, settings_are_new=changed)

    def same_inputs(self, other: "Project") -> bool:
        return self.manifest.same_inputs(other.manifest) and self.settings == other.settings

    @property
    def stale(self) -> bool:
        """Whether the results lag behind the answers or the settings."""
        missing = not all((self.path / name).is_file() for name in RESULTS)
        return missing or Manifest.read(self.path).basis != self._basis(len(self.log), self.path)

    def tables(self) -> str:
        """The state of the files besides the settings that the user may edit."""
        return _digest(self.categories_path, self.path / UNIVERSALS)

    def _basis(self, answers: int, settings_folder: Path, tables: str | None = None) -> str:
        return f"{answers}-{_digest(settings_folder / SETTINGS)}-{tables or self.tables()}"

    @contextmanager
    def new_results(self, answers: int | None = None, tables: str | None = None) -> Iterator[Path]:
        """A folder whose files replace the project's, all or none, when the block ends.

        Enter the block before reading the evidence, or else say what was read: the length of
        the log as `answers`, and `tables()` as `tables`.
        """
        with sole_writer(self.path):
            answers = len(self.log) if answers is None else answers
            for killed in self.path.glob(".*.partial"):
                shutil.rmtree(killed, ignore_errors=True)
            folder = self.path / f".{uuid.uuid4().hex[:8]}.partial"
            folder.mkdir()
            try:
                if self.settings_are_new:
                    with atomic_write(folder / SETTINGS) as file:
                        write_settings(file, self.settings)
                yield folder
                with self.log.locked():
                    self._complete(folder, answers, tables)
            finally:
                shutil.rmtree(folder, ignore_errors=True)

    def _complete(self, folder: Path, answers: int, tables: str | None) -> None:
        _move_into_place(self.path)
        if not self.inducing and not Manifest.read(self.path).same_inputs(self.manifest):
            raise TagsproutError(
                "`induce` has rebuilt this project since it was opened.",
                "Start again to work on the new texts. Every answer is kept.",
                self.path,
            )
        basis = self._basis(answers, folder if self.settings_are_new else self.path, tables)
        if not self.settings_are_new and stored_settings(self.path) != self.settings:
            basis = ""  # They were edited meanwhile.
        with atomic_write(folder / MANIFEST) as file:
            file.write(replace(self.manifest, basis=basis).to_json())
        folder.rename(self.path / _COMPLETE)
        _move_into_place(self.path)


@contextmanager
def sole_writer(project: Path) -> Iterator[None]:
    """Wait for any other thread or program that is changing the project. It may be nested."""
    lock = FileLock(project.resolve() / LOCK, is_singleton=True)
    try:
        lock.acquire(timeout=0.5)
    except Timeout:
        logging.getLogger(__name__).info("Waiting for another run to finish with %s.", project)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def is_project(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def stored_settings(project: Path) -> Settings:
    path = project / SETTINGS
    return read_settings(path if path.exists() else None)


def finish_replacing(project: Path) -> None:
    """Complete a change of results that was cut short."""
    if (project / _COMPLETE).exists():
        with AnswerLog(project / ANSWERS).locked():
            _move_into_place(project)


def _digest(*paths: Path) -> str:
    contents = b"\0".join(path.read_bytes() if path.exists() else b"" for path in paths)
    return hashlib.sha256(contents).hexdigest()[:16]


def _move_into_place(project: Path) -> None:
    complete = project / _COMPLETE
    if complete.exists():
        for file in sorted(complete.iterdir(), key=lambda file: file.name == MANIFEST):
            file.replace(project / file.name)
        complete.rmdir()
