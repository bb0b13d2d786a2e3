"""Fits the files that a run is given in among those that the project remembers."""

import hashlib
import itertools
import logging
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import atomic_write
from tagsprout.formats.decoding import find_encoding, read_blocks
from tagsprout.formats.office.tables import is_workbook, read_rows
from tagsprout.project.manifest import Role, StoredFile
from tagsprout.project.reading import find_files

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Treatment:
    """How to read the files of a run. What it leaves out, each file keeps from before."""

    reading: Mapping[str, Any] = field(default_factory=dict)  # Fields of `ReadOptions`.
    ignore_tags: bool | None = None
    reviewed: bool | None = None

    def of(self, file: StoredFile) -> StoredFile:
        """Beside the texts, a file's role says how to read it, but for its encoding."""
        if file.role == "text" and self.ignore_tags is not None:
            file = replace(file, ignore_tags=self.ignore_tags)
        if self.reviewed is not None:
            file = replace(file, reviewed=self.reviewed)
        reading = {k: v for k, v in self.reading.items() if file.role == "text" or k == "encoding"}
        return replace(file, reading=replace(file.reading, **reading))


@dataclass(frozen=True)
class Arrival:
    """A file that this run was given, and what became of it."""

    path: Path
    file: StoredFile
    earlier: StoredFile | None = None  # The input whose place it takes.
    in_folder: bool = False  # It was found in a folder, and not named.


def origin_of(path: Path, project: Path) -> str | None:
    """A relative path says little of the user's computer, and survives moving both together."""
    if not path.is_file():
        return None
    try:
        return Path(os.path.relpath(path.resolve(), project.resolve())).as_posix()
    except ValueError:  # On Windows, from one drive to another.
        return path.resolve().as_posix()


def name_files(
    given: Mapping[Role, Sequence[Path]], project: Path
) -> Iterator[tuple[Role, str, Path, bool]]:
    """Each file, with its role and its path below the folder that was given, if one was."""
    for role, paths in given.items():
        for path in paths:
            if path.is_dir() and project.exists() and path.samefile(project):
                remedy = "Give `output=` a folder of its own."
                raise TagsproutError("The texts and the project are one folder.", remedy, path)
            if role not in ("text", "translation", "hints") and not _is_readable(path):
                cause = "This is a folder." if path.is_dir() else "There is no such file."
                raise TagsproutError(cause, "Check the path of the file.", path)
            for file in find_files([path]):
                name = file.relative_to(path).as_posix() if path.is_dir() else file.name
                yield role, "stdin.txt" if str(file) == "-" else name, file, path.is_dir()


def _is_readable(path: Path) -> bool:
    return str(path) == "-" or (path.exists() and not path.is_dir())


def copy_in(
    project: Path, role: Role, name: str, path: Path, stream: BinaryIO | None = None
) -> Arrival:
    """Copies lie under their digest, so a changed text never replaces its earlier self."""
    arriving = project / "inputs" / f".{uuid.uuid4().hex[:8]}.partial"
    digest = hashlib.sha256()
    stream = stream or (sys.stdin.buffer if str(path) == "-" else None)
    with (
        nullcontext(stream) if stream else path.open("rb") as source,
        atomic_write(arriving) as copy,
    ):
        while block := source.read(1 << 20):
            digest.update(block)
            copy.write(block)
    file = StoredFile(name, digest.hexdigest()[:16], role, origin=origin_of(path, project))
    file.path_in(project).parent.mkdir(exist_ok=True)
    arriving.replace(file.path_in(project))
    return Arrival(path, file)


def find_earlier(
    project: Path, stored: Sequence[StoredFile], arrivals: Sequence[Arrival]
) -> list[Arrival]:
    """Pair each file with the input that it is a version of, and drop mere copies."""

    def moved(old: StoredFile, new: StoredFile) -> bool:
        return (old.given or old.digest) == new.digest and old.original_state(project) != "same"

    def same_name(old: StoredFile, new: StoredFile) -> bool:
        # Two texts may well share a name, so where we know both places their words decide.
        lost = ("unknown",) if old.role == "text" else ("unknown", "gone")
        piped = old.role == "text" and new.origin is None
        return old.name == new.name and not piped and old.original_state(project) in lost

    def same_place(old: StoredFile, new: StoredFile) -> bool:
        return old.origin is not None and old.origin == new.origin

    def untouched(old: StoredFile, new: StoredFile) -> bool:
        return (old.given or old.digest) == new.digest and same_place(old, new)

    def moved_and_edited(old: StoredFile, new: StoredFile) -> bool:
        if old.role == "text" or old.original_state(project) != "gone":
            return False  # A text is known later, by its words.
        before, now = (_rows(file.path_in(project)) for file in (old, new))
        return 2 * len(before & now) > len(before)

    free, found = list(stored), list(arrivals)
    for test in (untouched, moved, same_place, same_name, moved_and_edited):
        for at, arrival in enumerate(found):
            new = arrival.file
            matches = (old for old in free if old.role == new.role and test(old, new))
            if not arrival.earlier and (old := next(matches, None)):
                free.remove(old)
                found[at] = replace(arrival, earlier=old)
    known = {(file.role, key): file for file in free for key in (file.digest, file.given)}
    known |= {(one.file.role, one.file.digest): one.file for one in found if one.earlier}
    kept = []
    for arrival in found:
        first = known.setdefault((arrival.file.role, arrival.file.digest), arrival.file)
        if arrival.earlier or first is arrival.file:
            kept.append(arrival)
            continue
        if first in free:
            free.remove(first)
            kept.append(Arrival(arrival.path, first, first))
        if first.origin != arrival.file.origin:
            logger.info("%s is a copy of %s, and is not added again.", arrival.path, first.name)
    return kept


def _rows(path: Path) -> set[object]:
    with suppress(TagsproutError):
        if is_workbook(path):
            return {row.cells for row in read_rows(path)}
        words = re.sub(rb"<[^<>\n]*>", b"", b"".join(read_blocks(path)))  # All XML looks alike.
        return {*filter(None, map(bytes.strip, words.splitlines()))}
    return set()


def treated(
    project: Path, arrival: Arrival, treatment: Treatment, stored: Sequence[StoredFile]
) -> Arrival:
    """A file is read as its earlier version was, or else as its like in the folder given."""
    file, earlier = arrival.file, arrival.earlier
    siblings = (old for old in stored if arrival.in_folder and _are_siblings(old, file))
    if like := earlier or next(siblings, None):
        encoding = like.reading.encoding
        if "encoding" not in treatment.reading and is_converted(project, like, file):
            if earlier:
                cause = f"This file looks like UTF-8, and it was read as {encoding} before."
                remedy = f"Give `encoding=utf-8` or `encoding={encoding}`."
                raise TagsproutError(cause, remedy, arrival.path)
            encoding = file.reading.encoding
        reading = replace(like.reading, encoding=encoding)
        file = replace(file, reading=reading, ignore_tags=like.ignore_tags)
    if earlier and file.digest == earlier.given:
        file = replace(earlier, origin=file.origin)
    elif earlier and file.digest == earlier.digest:
        file = replace(earlier, name=file.name, origin=file.origin)
    return replace(arrival, file=treatment.of(file))


def is_converted(project: Path, old: StoredFile, new: StoredFile) -> bool:
    """A legacy encoding would read a file that is now UTF-8 as nonsense, and without an error."""
    return _is_legacy(old) and _shows_utf8(project, new) and not _shows_utf8(project, old)


def sparing_utf8(project: Path, arrivals: Sequence[Arrival]) -> list[Arrival]:
    """An encoding that some of a run's files need would turn those in UTF-8 into nonsense."""
    legacy = [one for one in arrivals if _is_legacy(one.file)]
    if all(_as_utf8(project, one.file) is not None for one in legacy):
        return list(arrivals)
    spared = [one for one in legacy if _shows_utf8(project, one.file)]
    if spared:
        names = ", ".join(one.file.name for one in spared[:_NAMED])
        logger.info("These are in UTF-8, and are read as that: %s.", names)
    utf8 = Treatment({"encoding": "utf-8"})
    return [replace(one, file=utf8.of(one.file)) if one in spared else one for one in arrivals]


def _is_legacy(file: StoredFile) -> bool:
    return find_encoding(file.reading.encoding).name != "utf-8"


def _as_utf8(project: Path, file: StoredFile) -> str | None:
    with suppress(UnicodeDecodeError, TagsproutError):
        return b"".join(read_blocks(file.path_in(project))).decode()
    return None


def _shows_utf8(project: Path, file: StoredFile) -> bool:
    text = _as_utf8(project, file) or ""
    return not text.isascii() and not text.startswith("\ufeff")


def _are_siblings(old: StoredFile, new: StoredFile) -> bool:
    first, second = PurePosixPath(old.origin or ""), PurePosixPath(new.origin or "")
    alike = (old.role, first.parent, first.suffix) == (new.role, second.parent, second.suffix)
    return alike and bool(old.origin and new.origin)


def joined(
    stored: Sequence[StoredFile], arrivals: Sequence[Arrival]
) -> tuple[tuple[StoredFile, ...], list[Arrival]]:
    """The inputs with these in their places, and the arrivals with names of their own."""
    inputs, named = list(stored), []
    for arrival in arrivals:
        file, earlier = arrival.file, arrival.earlier
        at = inputs.index(earlier) if earlier else len(inputs)
        taken = {other.name for other in inputs[:at] + inputs[at + 1 :]}
        stays = earlier and earlier.origin == file.origin and file.origin
        if earlier and (stays or (file.name in taken and _base(file) == _base(earlier))):
            file = replace(file, name=earlier.name if _base(file) == _base(earlier) else file.name)
        if file.name in taken:
            folder = PurePosixPath(file.origin or "").parent.name.strip(".")
            folders = itertools.chain(filter(None, [folder]), itertools.count(2))
            names = (f"{folder}/{file.name}" for folder in folders)
            file = replace(file, name=next(name for name in names if name not in taken))
        inputs[at : at + 1] = [file]
        named.append(replace(arrival, file=file))
    return tuple(inputs), named


def _base(file: StoredFile) -> str:
    return PurePosixPath(file.name).name


def delete_copies(
    project: Path, going: Sequence[StoredFile], staying: Sequence[StoredFile]
) -> None:
    """Their earlier versions go too, unless they may be those of an input that stays."""
    called = {file.path_in(project).name for file in going}
    called -= {file.path_in(project).name for file in staying}
    digests = {file.digest for file in going}
    digests |= {copy.parent.name for copy in project.glob("inputs/*/*") if copy.name in called}
    for digest in digests - {key for file in staying for key in (file.digest, file.given)}:
        shutil.rmtree(project / "inputs" / digest, ignore_errors=True)


def announce(project: Path, inputs: Sequence[StoredFile], arrivals: Sequence[Arrival]) -> None:
    """Say what the run adds or replaces, and which of the user's files have moved on."""
    news: dict[str, list[str]] = {}
    for arrival in arrivals:
        file, earlier = arrival.file, arrival.earlier
        shown = file.name if file.role == "text" else f"{file.name} ({file.role})"
        if not earlier:
            news.setdefault("Adding %s.", []).append(shown)
        elif earlier.digest != file.digest:
            other = f" with {file.name}" if file.name != earlier.name else ""
            news.setdefault("Replacing %s.", []).append(earlier.name + other)
        elif earlier.name != file.name:
            news.setdefault("Renaming %s.", []).append(f"{earlier.name} to {file.name}")
        elif replace(earlier, origin=file.origin) != file:
            news.setdefault("Reading %s in a new way.", []).append(shown)
    if not news:
        logger.info("Rebuilding from the same inputs.")
    given = {arrival.file for arrival in arrivals}
    for file in inputs:
        if file not in given and (notice := _NOTICES.get(file.original_state(project))):
            news.setdefault(notice, []).append(file.name)
    for message, names in news.items():
        more = f" and {len(names) - _NAMED:,} more" * (len(names) > _NAMED)
        logger.info(message, ", ".join(names[:_NAMED]) + more)


_NAMED = 20
_NOTICES = {
    "gone": "Missing from where it was: %s. The project's copy stays in use until you take it out"
    " with `tagsprout inputs PROJECT remove NAME`.",
    "changed": "Changed since it was given: %s. Give it again to replace the project's copy.",
}
