"""Writing that never leaves half a file, and never destroys an input."""

import hashlib
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from tagsprout.core.errors import FileInUseError, TagsproutError

File: TypeAlias = str | Path
Files: TypeAlias = File | Iterable[File]

MANIFEST = "tagsprout.json"  # It makes a folder a project.
# SQLite keeps its journals beside the log, under longer names.
_PROJECT_FILES = re.compile(
    r"tagsprout\.json|answers\.sqlite(-\w+)?|(settings|universals)\.toml|(categories|lexicon)\.tsv"
    r"|tagged\.conllu|tagger\.sprout|report\.html|inputs|backups|written|cache"
    r"|pending\.json|drafts|\.complete|\.lock",
    re.IGNORECASE,
)
_BUFFER_BYTES = 1 << 20  # Writes of a few kilobytes cost the system four times as much.
_PATIENCE = 2  # Seconds. A virus scanner or an indexer lets go of a file sooner than that.


def is_project(path: Path) -> bool:
    return os.path.isfile(path / MANIFEST)  # noqa: PTH113  This never raises.


def as_paths(files: Files) -> list[Path]:
    return [Path(files)] if isinstance(files, str | Path) else list(map(Path, files))


def digest_of(path: Path) -> str | None:
    """What a project knows a file's bytes by. It is `None` where there is no file to read."""
    with suppress(PermissionError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    return None


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    if path.is_dir():
        raise TagsproutError("This is a folder.", "Give `output=` the name of a file.", path)
    if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb", _BUFFER_BYTES) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        replace_file(partial, target)
    except OSError as error:
        if error.filename not in (None, str(partial), str(target.parent)):
            raise
        cause = f"Cannot write this file: {error.strerror}."
        raise TagsproutError(cause, "Free some space, or write elsewhere.", path) from error
    finally:
        if partial.exists():
            partial.unlink()


def replace_file(source: Path, target: Path, patient: bool = True) -> None:
    """Rename, and if `patient` try again for a while when the system refuses."""
    try:
        try:
            source.replace(target)
        except PermissionError:
            from tenacity import Retrying, stop_after_delay, wait_exponential

            stop = stop_after_delay(_PATIENCE * patient)
            Retrying(stop=stop, wait=wait_exponential(0.02), reraise=True)(source.replace, target)
    except PermissionError as error:
        cause = "Another program has this file open, or it is read-only."
        raise FileInUseError(cause, "Close it there, and try again.", target) from error


def refuse_project_files(output: Path) -> None:
    """Stop if `output` is, or would be, among the files that any project keeps for itself."""
    for path in (output.resolve(), *output.resolve().parents):
        if _PROJECT_FILES.fullmatch(path.name) and is_project(path.parent):
            cause = "This is one of a project's own files."
            raise TagsproutError(cause, "Give `output=` another name.", output)


def refuse_to_overwrite(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """Stop if `output` is a project's own, one of the inputs, or a file in an input folder."""
    if output is not None:
        refuse_project_files(output)
    if output is None or not output.is_file():
        return
    folders = output.resolve().parents
    for given in inputs:
        if given is None or not given.exists():
            continue
        if output.samefile(given) or (given.is_dir() and given.resolve() in folders):
            raise TagsproutError(
                "Writing here would overwrite an input.", "Give `output=` another name.", output
            )
