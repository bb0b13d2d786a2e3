"""Paths as callers from Python give them."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

File: TypeAlias = str | Path
Files: TypeAlias = File | Iterable[File]


def as_paths(files: Files) -> list[Path]:
    return [Path(files)] if isinstance(files, str | Path) else list(map(Path, files))
