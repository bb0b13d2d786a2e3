"""What a project is built from: list it, take something out, or read something in a new way."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from tagsprout.core.errors import OnlyCopyError, TagsproutError
from tagsprout.core.files import File
from tagsprout.core.progress import Progress, silent
from tagsprout.project.adding import Treatment, delete_copies
from tagsprout.project.folder import Project, sole_writer
from tagsprout.project.manifest import StoredFile
from tagsprout.project.reading import ALL_CORES, ReadOptions


@dataclass(frozen=True)
class Input:
    """A file that a project is built from."""

    name: str
    role: str  # text, lexicon, dictionary, hints, translation, tagger or classifier
    reading: ReadOptions
    ignore_tags: bool
    reviewed: bool
    copy: Path  # The project's own.
    original: Path | None  # Where it was given from.
    state: str  # Of the original: same, changed, gone or unknown.


def list_inputs(project: File) -> list[Input]:
    """The inputs of the `project` folder, in the order in which they were first given."""
    opened = Project.open(project)
    path = opened.path
    return [
        Input(
            *(file.name, file.role, file.reading, file.ignore_tags, file.reviewed),
            copy=file.path_in(path),
            original=(path / file.origin).resolve() if file.origin else None,
            state=file.original_state(path),
        )
        for file in opened.manifest.inputs
    ]


def remove_inputs(
    project: File, names: str | Iterable[str], *, force: bool = False, progress: Progress = silent
) -> Project:
    """Take inputs out of a project, delete its copies of them, and rebuild. Answers are kept.

    Args:
        project: The project folder.
        names: As `list_inputs` gives them, or the paths of the originals.
        force: Go on even where the project has the only copy. Otherwise that raises
            `OnlyCopyError`, and nothing changes.
        progress: Called with the name of each step and the share of the work that is done.
    """
    with sole_writer(Project.open(project).path):
        opened = Project.open(project)
        path, manifest = opened.path, opened.manifest
        going = [_named(opened, name) for name in ([names] if isinstance(names, str) else names)]
        staying = tuple(file for file in manifest.inputs if file not in going)
        if not any(file.role == "text" for file in staying):
            cause = "That would leave the project with no text."
            raise TagsproutError(cause, "Add another text first.", path)
        digests = {file.digest for file in going} - {file.digest for file in staying}
        held = [file for file in going if file.digest in digests and file.path_in(path).exists()]
        only = [file for file in held if file.given or file.original_state(path) != "same"]
        if only and not force:
            raise OnlyCopyError(
                f"The project may have the only copy of {', '.join(file.name for file in only)}.",
                f"Save {' and '.join(str(file.path_in(path)) for file in only)} elsewhere if you"
                " need it, and then give `force=`.",
            )
        logging.getLogger(__name__).info("Removing %s.", ", ".join(file.name for file in going))
        _rebuild(opened, staying, progress)
        delete_copies(path, going, staying)
    return Project.open(project)


def change_input(
    project: File,
    name: str,
    *,
    ignore_tags: bool | None = None,
    reviewed: bool | None = None,
    progress: Progress = silent,
    **reading: Any,
) -> Project:
    """Read one of a project's inputs in a new way, and rebuild. What is not given stays.

    Args:
        project: The project folder.
        name: As `list_inputs` gives it.
        ignore_tags: Neither keep nor learn from the tags that the text has.
        reviewed: A person has checked every tag in it, the model's included.
        progress: Called with the name of each step and the share of the work that is done.
        reading: Fields of `ReadOptions`, as in `encoding="windows-1252"` or `tier=None`.
    """
    with sole_writer(Project.open(project).path):
        opened = Project.open(project)
        old = _named(opened, name)
        new = Treatment({}, ignore_tags, reviewed).of(old)
        new = replace(new, reading=replace(old.reading, **reading))
        _rebuild(opened, tuple(new if f == old else f for f in opened.manifest.inputs), progress)
    return Project.open(project)


def _rebuild(project: Project, inputs: tuple[StoredFile, ...], progress: Progress) -> None:
    from tagsprout.project.building import rebuild

    manifest = replace(project.manifest, inputs=inputs)
    rebuild(replace(project, manifest=manifest, inducing=True), ALL_CORES, progress)


def _named(project: Project, name: str) -> StoredFile:
    files, given = project.manifest.inputs, Path(name).resolve()
    found = (
        [file for file in files if file.name == name]
        or [f for f in files if f.origin and (project.path / f.origin).resolve() == given]
        or [file for file in files if PurePosixPath(file.name).name == name]
    )
    if len({file.name for file in found}) != 1:
        cause = f"{'Several inputs are' if found else 'No input is'} called {name}."
        known = ", ".join(file.name for file in (found or files)[:20])
        raise TagsproutError(cause, f"Give one of {known}.", project.path)
    return found[0]
