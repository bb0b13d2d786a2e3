"""Readies a folder for `induce`: checks that nothing would be lost, and copies the inputs."""

import hashlib
import logging
import shutil
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import BinaryIO

from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import atomic_write
from tagsprout.formats.settings import read_settings
from tagsprout.project.answer_log import AnswerLog
from tagsprout.project.folder import (
    ANSWERS,
    RESULTS,
    SETTINGS,
    Project,
    finish_replacing,
    is_project,
    stored_settings,
)
from tagsprout.project.manifest import MANIFEST, Manifest, RunOptions, StoredFile
from tagsprout.project.reading import ReadOptions, find_files

logger = logging.getLogger(__name__)

# What file managers leave in a folder that its owner sees as empty.
_CLUTTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
_ABANDONED = 24 * 3600  # Seconds after which unfinished results belong to no living run.


@contextmanager
def prepare_project(
    path: Path,
    texts: Sequence[Path],
    read_options: ReadOptions,
    run: RunOptions,
    *,
    settings: Path | None = None,
    **extras: Path | None,
) -> Iterator[Project]:
    """The project as it will be once `new_results` succeeds. Until then, the old one stands.

    `extras` are the `lexicon`, `dictionary`, `hints` and `classifier` files.
    """
    _refuse_other_folders(path)
    if run.encoder and Path(run.encoder).is_dir():
        # From another directory, `models/xlmr` would be taken for a Hugging Face name.
        run = replace(run, encoder=str(Path(run.encoder).resolve()))
    given = {role: file for role, file in extras.items() if file is not None}
    named = _name_texts(texts, path)
    _refuse_own_results(path, [*(file for _, file in named), *given.values()])
    with _removed_on_failure(path):
        earlier = _open_or_create(path)
        chosen = read_settings(settings) if settings else stored_settings(path)
        own = path / SETTINGS
        keep_settings = own.exists() and (settings is None or settings.samefile(own))
        copies = [(_store(path, name, file), file) for name, file in named]
        roles = {role: _store(path, file.name, file) for role, file in given.items()}
        manifest = Manifest(tuple(copy for copy, _ in copies), asdict(read_options), roles, run)
        copies += [(roles[role], file) for role, file in given.items()]
        originals = {copy.path_in(path): file for copy, file in copies}
        try:
            yield Project(path, manifest, chosen, inducing=True, settings_are_new=not keep_settings)
        except TagsproutError as error:
            error.path = originals.get(Path(error.path or ""), error.path)
            raise
        _say_what_was_left_out(path, earlier, manifest)


def _refuse_other_folders(path: Path) -> None:
    remedy = "Give `output=` a new folder, an empty one, or an earlier project."
    if path.exists() and not path.is_dir():
        raise TagsproutError("This is a file, and a project is a folder.", remedy, path)
    if not is_project(path) and {file.name for file in path.glob("*")} - _CLUTTER:
        raise TagsproutError("This folder has files in it, and is not a project.", remedy, path)


def _name_texts(texts: Sequence[Path], project: Path) -> list[tuple[str, Path]]:
    """Each file, named by its path below the folder that was given."""
    named: dict[Path, tuple[str, Path]] = {}
    for given in texts:
        if given.is_dir() and project.exists() and given.samefile(project):
            raise TagsproutError(
                "The texts and the project are one folder.",
                "Give `output=` a folder of its own.",
                given,
            )
        for file in find_files([given]):
            name = file.relative_to(given).as_posix() if given.is_dir() else file.name
            named.setdefault(file.resolve(), ("stdin.txt" if str(file) == "-" else name, file))
    return list(named.values())


def _refuse_own_results(project: Path, inputs: Sequence[Path]) -> None:
    results = [project / name for name in RESULTS if (project / name).exists()]
    for file in inputs:
        if file.exists() and any(map(file.samefile, results)):
            raise TagsproutError(
                "This run would overwrite this input with its own result.",
                "Copy the file to another name, and give that.",
                file,
            )


@contextmanager
def _removed_on_failure(project: Path) -> Iterator[None]:
    """Take away what a failed run added, unless its results were already in place."""
    existed = project.exists()
    before = {*project.glob("*"), *project.glob("inputs/*")}
    manifest = (project / MANIFEST).read_bytes() if is_project(project) else Manifest(()).to_json()
    try:
        yield
    except BaseException:
        finish_replacing(project)
        if is_project(project) and (project / MANIFEST).read_bytes() == manifest:
            for copy in set(project.glob("inputs/*")) - before:
                shutil.rmtree(copy, ignore_errors=True)
            if project / MANIFEST not in before:
                _empty(project, keep=before)
                if not existed:
                    project.rmdir()
        raise


def _empty(project: Path, keep: set[Path]) -> None:
    for added in set(project.iterdir()) - keep:
        if added.is_dir():
            shutil.rmtree(added)
        else:
            added.unlink()


def _open_or_create(project: Path) -> Manifest:
    if not is_project(project):
        with atomic_write(project / MANIFEST) as file:
            file.write(Manifest(()).to_json())
    finish_replacing(project)
    manifest = Manifest.read(project)
    for killed in project.glob(".*.partial"):
        if time.time() - killed.stat().st_mtime > _ABANDONED:
            shutil.rmtree(killed, ignore_errors=True)
    if not (project / ANSWERS).exists():
        if manifest.texts:
            logger.warning("%s is missing, so this run starts with no answers.", project / ANSWERS)
        AnswerLog(project / ANSWERS).create()
    return manifest


def _store(project: Path, name: str, file: Path) -> StoredFile:
    if str(file) == "-":
        return _store_stream(project, name, sys.stdin.buffer)
    if file.is_dir() or not file.exists():
        raise TagsproutError("There is no such file.", "Check the path.", file)
    with file.open("rb") as stream:
        return _store_stream(project, name, stream)


def _store_stream(project: Path, name: str, stream: BinaryIO) -> StoredFile:
    """Copies lie under their digest, so a changed text never replaces its earlier self."""
    arriving = project / "inputs" / f".{uuid.uuid4().hex[:8]}.partial"
    digest = hashlib.sha256()
    with atomic_write(arriving) as copy:
        while block := stream.read(1 << 20):
            digest.update(block)
            copy.write(block)
    stored = StoredFile(name, digest.hexdigest()[:16])
    stored.path_in(project).parent.mkdir(exist_ok=True)
    arriving.replace(stored.path_in(project))
    return stored


def _say_what_was_left_out(project: Path, earlier: Manifest, now: Manifest) -> None:
    names, digests = {file.name for file in now.texts}, {file.digest for file in now.texts}
    texts = [f for f in earlier.texts if f.name not in names and f.digest not in digests]
    for file in texts + [file for role, file in earlier.extras.items() if role not in now.extras]:
        logger.info(
            "%s was part of the last run but not of this one. Its copy is still at %s.",
            file.name,
            file.path_in(project),
        )
