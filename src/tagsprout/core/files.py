"""Writing that never leaves half a file, and never destroys an input."""

import hashlib
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from tagsprout.core.errors import TagsproutError

File: TypeAlias = str | Path
Files: TypeAlias = File | Iterable[File]


def as_paths(files: Files) -> list[Path]:
    return [Path(files)] if isinstance(files, str | Path) else list(map(Path, files))


def digest_of(path: Path) -> str | None:
    """What a project knows a file's bytes by. It is `None` where there is no file to read."""
    if not path.is_file() or not os.access(path, os.R_OK):
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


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
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        if error.filename not in (None, str(partial), str(target.parent)):
            raise
        cause = f"Cannot write this file: {error.strerror}."
        raise TagsproutError(cause, "Free some space, or write elsewhere.", path) from error
    finally:
        if partial.exists():
            partial.unlink()


def refuse_to_overwrite(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """Stop if `output` is one of the inputs, or a file in an input folder."""
    if output is None or not output.is_file():
        return
    for given in inputs:
        if given is None or not given.exists():
            continue
        if output.samefile(given) or given.resolve() in output.resolve().parents:
            raise TagsproutError(
                "Writing here would overwrite an input.", "Give `output=` another name.", output
            )
