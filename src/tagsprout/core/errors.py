"""The one error that users see, and arguments as they must be typed to follow its remedy."""

import re
import shlex
import sys
from collections.abc import Iterable
from os import PathLike
from typing import Self

_STORED_COPY = re.compile(r"(?s)\A(?:.*[/\\])?inputs[/\\][0-9a-f]{16}[/\\]")


def as_known(place: str | PathLike[str]) -> str:
    """A project's copy of a file goes by the file's name, since that is the one to mend."""
    return _STORED_COPY.sub("", str(place))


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
        place = [as_known(self.path)] if self.path is not None else []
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


def quoted(text: str) -> str:
    """In double quotes where they will do, since cmd.exe takes single ones for part of the text."""
    if sys.platform == "win32":
        # Backslashes are special only before a quote. Doubling one keeps cmd.exe inside the quotes.
        return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""') + '"'
    return shlex.quote(text) if set(text) & set('!$`"\\') else f'"{text}"'


def argument(path: str | PathLike[str]) -> str:
    """Quoted only if it has to be."""
    plain = r"[\w./:\\-]+" if sys.platform == "win32" else r"[\w./:-]+"
    return str(path) if re.fullmatch(plain, str(path)) else quoted(str(path))
