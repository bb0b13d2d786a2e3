"""The one error that users see."""

from collections.abc import Iterable
from os import PathLike
from typing import Self


class TagsproutError(Exception):
    """Something that the user can put right: its place, its cause and its remedy."""

    def __init__(
        self,
        cause: str,
        remedy: str,
        path: str | PathLike[str] | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(cause, remedy, path, line)
        self.cause = cause
        self.remedy = remedy
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = [str(self.path)] if self.path is not None else []
        if self.line is not None:
            place.append(f"line {self.line}")
        prefix = f"{', '.join(place)}: " if place else ""
        return f"{prefix}{self.cause} {self.remedy}"


class FileInUseError(TagsproutError):
    """Windows will not replace a file that another program has open."""


class UnclearPartError(TagsproutError):
    """The user must say which tier or column of a file has its text."""

    offer: tuple[str, tuple[str, ...]] = ("", ())

    def offering(self, option: str, choices: Iterable[str]) -> Self:
        """With the reading option that decides it, and the values that a page can list."""
        self.offer = option, tuple(dict.fromkeys(choices))
        return self


class OnlyCopyError(TagsproutError):
    """Going on would delete what may be the last copy of a file, so the user must be asked."""
