"""A record of each file that we write, so that we know it again and see what was changed in it.

A project keeps its records in `written/`. Each is also kept for the user, where it is found by the
file's path or time: that serves a model with no project. A record has fingerprints, and no words.
"""

import hashlib
import io
import json
import logging
import os
import tempfile
import time
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

import numpy as np
from platformdirs import user_state_path
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document
from tagsprout.core.errors import TagsproutError, argument
from tagsprout.core.files import atomic_write, digest_of, is_project, refuse_project_files
from tagsprout.core.labels import Source
from tagsprout.core.settings import Orthography
from tagsprout.formats.decoding import read_blocks, write_file
from tagsprout.formats.table import CONLLU, FORMATS, Format
from tagsprout.project.reading import BY_EXTENSION, NO_SETTINGS, ReadOptions, read_texts
from tagsprout.project.reading.machines import Machines
from tagsprout.project.returns.alignment import (
    WindowIndex,
    align,
    fingerprints,
    tag_keys,
    word_keys,
)

WRITTEN = "written"
# Of a longer stream of guesses, only the start is read back, so that tagging stays quick.
MOST_BYTES = 4 << 20
_MOST_CHECKED_BYTES = 1 << 20  # Longer CoNLL-U is left to its checks.
# What is kept for the user. A project keeps all of its own records.
_MOST_RECORDS, _MOST_KEPT_BYTES = 500, 100 << 20

logger = logging.getLogger(__name__)


class _TokenColumns(NamedTuple):
    words: Ints
    tags: Ints
    our_tags: Ints  # Those in a tier or line of our own, with any mark of a guess.
    sources: Ints


class Fingerprints(_TokenColumns):
    """A file's tokens, as fingerprints."""

    @cached_property
    def windows(self) -> WindowIndex:
        return WindowIndex(self.words)

    @classmethod
    def of(cls, document: Document, sources: Ints | None = None) -> "Fingerprints":
        corpus, ours = document.corpus, our_tags_of(document)
        marked = np.zeros(len(corpus), np.uint16)
        marked[np.fromiter(ours, np.intp, len(ours))] = fingerprints(ours.values())
        sources = np.zeros(len(corpus), np.int8) if sources is None else sources
        return cls(word_keys(corpus), tag_keys(corpus), marked, sources.astype(np.int8))


def our_tags_of(document: Document) -> Mapping[int, str]:
    return document.annotations.our_tags if FORMATS[document.format].write_back else {}


@dataclass(frozen=True)
class Record:
    format: str
    digest: str | None  # None if it is too long to read again.
    stamp: str  # Its size and time, which show at once that it is untouched.
    places: list[str]  # Digests of its path.
    made_from: list[str]  # The digests and places of the user's own files, which are not ours.
    reading: dict[str, Any]
    time: float
    exported: bool = False  # It has the project's own texts.
    checked: bool = False  # It showed its own changes, until someone deleted its comments.
    run: str = ""  # Shared by outputs that were written together. The last has all their inputs.
    file: Path = field(default=Path(), compare=False)

    @classmethod
    def read(cls, file: Path) -> "Record | None":
        with suppress(OSError, SafetensorError, KeyError, TypeError, ValueError):
            with safe_open(file, "numpy") as opened:
                record = cls(**json.loads(opened.metadata()["record"]), file=file)
            ReadOptions(**record.reading)
            return record
        return None

    @property
    def name(self) -> str:
        return _digest(repr((self.digest or self.time, self.places)).encode())

    @cached_property
    def tokens(self) -> Fingerprints | None:
        """None for a file that has no tags, or can only show its own changes."""
        arrays = load_file(self.file)
        return Fingerprints(**arrays) if arrays else None

    def to_bytes(self, tokens: Fingerprints | None) -> bytes:
        kept = {each.name: getattr(self, each.name) for each in fields(self) if each.compare}
        return save(tokens._asdict() if tokens else {}, {"record": json.dumps(kept)})

    def followed_by(self, other: "Record") -> "Record":
        """The record of a file in which a person has put both outputs."""
        assert self.tokens and other.tokens
        digest, exported = (
            _digest((self.name + other.name).encode()),
            self.exported & other.exported,
        )
        joined = replace(self, digest=digest, stamp="", places=[], exported=exported)
        vars(joined)["tokens"] = Fingerprints(
            *map(np.concatenate, zip(self.tokens, other.tokens, strict=True))
        )
        return joined

    def is_untouched(self, path: Path, digest: str | None) -> bool:
        return digest == self.digest if self.digest else _stamp(path) == self.stamp

    def went_to(self, path: Path, digest: str | None) -> bool:
        """Whether the file was moved there, or copied from a project's output.

        A tagger that was trained on a person's tags may repeat their file byte for byte, so what
        a lone model wrote must have its time too.
        """
        if not self.is_untouched(path, digest) or digest in self.made_from:
            return False
        later = path.is_file() and path.stat().st_mtime_ns >= int(self.stamp.rpartition("-")[2])
        return _stamp(path) == self.stamp or (later and len(self.places) > 1)


@dataclass(frozen=True)
class Ledger:
    project: Path | None = None
    exporting: bool = False
    run: str = field(default_factory=lambda: uuid.uuid4().hex, compare=False)

    @classmethod
    def of_model(cls, model: Path) -> "Ledger":
        """`model` is a project, a project's tagger, or a model on its own."""
        return cls(next(filter(is_project, (model, model.resolve().parent)), None))

    @cached_property
    def records(self) -> list[Record]:
        return _read_all((self.project / WRITTEN).glob("*.safetensors")) if self.project else []

    @cached_property
    def inputs_by_run(self) -> Mapping[str, set[str]]:
        """All that each run's outputs were `made_from`."""
        inputs = defaultdict(set)
        for record in self.records:
            inputs[record.run].update(record.made_from)
        return inputs

    @cached_property
    def _by_place(self) -> Mapping[str, list[Record]]:
        placed = defaultdict(list)
        for record in self.records:
            for place in record.places:
                placed[place].append(record)
        return placed

    def places(self, path: Path) -> list[str]:
        """A file is known by its whole path, and by its path from the project if both move."""
        names = [str(path.resolve())]
        with suppress(ValueError):  # On Windows, from one drive to another.
            names += [os.path.relpath(names[0], self.project.resolve())] if self.project else []
        return [_digest(os.fsencode(os.path.normcase(name))) for name in names]

    def at(self, path: Path) -> list[Record]:
        """What was written to this path, the latest first."""
        places = self.places(path)
        own = {record.file: record for place in places for record in self._by_place.get(place, ())}
        found = [*own.values(), *_read_all([_users_folder() / f"{places[0]}.safetensors"])]
        return sorted(found, key=lambda record: -record.time)

    @staticmethod
    def users_records() -> list[Record]:
        return _read_all(_users_files())

    def named(self, name: str) -> Record | None:
        return Record.read(self.project / WRITTEN / f"{name}.safetensors") if self.project else None

    def keep(self, record: Record) -> None:
        """Take a copy of another ledger's record."""
        if (
            self.project
            and not (copy := self.project / WRITTEN / f"{record.name}.safetensors").exists()
        ):
            with atomic_write(copy) as file:
                file.write(record.to_bytes(record.tokens))

    def refuse_if_changed(self, output: Path) -> bool:
        """Stop if a person has changed what we wrote here. Returns whether the file is ours."""
        refuse_project_files(output)
        if not output.is_file() or not output.stat().st_size or not (records := self.at(output)):
            return False
        if any(record.stamp == _stamp(output) and not record.digest for record in records):
            return True
        digest = digest_of(output) or ""
        folders = [self.project] if self.project else projects_near([output])
        taken = (folder / kind / digest for folder in folders for kind in ("inputs", "backups"))
        if any(record.digest == digest for record in records) or any(map(Path.exists, taken)):
            return True
        format, remedy = FORMATS[records[0].format], "Give `output=` another name, or delete it."
        option = "--lexicon " * (format.name in ("tsv", "xlsx"))
        option += "--dictionary " * bool(format.write_dictionary)
        if option or format.read:
            remedy = (
                f"Take its corrections in with `tagsprout induce {option}{argument(output)} -o"
                f" {argument(self.project or 'PROJECT')}`, or g{remedy[1:]}"
            )
        cause = "This file has changed since Tagsprout wrote it, so it is left as it is."
        raise TagsproutError(cause, remedy, output)

    def hand_over(self, output: Path) -> None:
        """Before a file that needs no record takes the place of one that may have had one."""
        if self.refuse_if_changed(output):
            with suppress(OSError):
                (_users_folder() / f"{self.places(output)[0]}.safetensors").unlink()

    @contextmanager
    def writing(
        self,
        output: Path | BinaryIO,
        format: Format,
        made_from: Collection[Path] = (),
        tagged: tuple[Corpus, Ints] | None = None,
        reading: ReadOptions = BY_EXTENSION,
        orthography: Orthography = NO_SETTINGS,
        as_read: Document | None = None,
        last: bool = True,
    ) -> Iterator[BinaryIO]:
        """A stream to `output`, of which a record is kept.

        `tagged` is the text with the source of each tag. Without it, all the tags are guesses.
        `as_read` is what the format's reader will find, where the writer knows that.
        Old records are cleared away only after the `last` of several outputs.
        """
        most = None if tagged else MOST_BYTES
        if isinstance(output, Path) and (output.is_file() or not output.exists()):
            self.refuse_if_changed(output)
            with write_file(output) as stream:
                yield stream
            if tagged and (as_read or not format.read):  # Only its opening will be looked at.
                head, whole = _head(read_blocks(output, limited=False), MOST_BYTES)[0], True
            else:
                head, whole = _head(read_blocks(output, limited=False), most)
            digest = digest_of(output) if whole else None
            places, stamp = self.places(output), _stamp(output)
        else:
            with write_file(output) if isinstance(output, Path) else nullcontext(output) as stream:
                tee = _Tee(stream, most if self.project else 0)
                yield cast(BinaryIO, tee)
            if not self.project:
                return
            head, whole = _head(tee.blocks, most)
            digest, places, stamp = _digest(head) if whole else None, [], ""
        if not format.write_back:
            column = reading.column if format is CONLLU else None
            reading = ReadOptions(format.name if format.read else None, column=column)
        digests = filter(None, map(digest_of, made_from if whole else ()))
        sources = sorted({*chain(digests, *map(self.places, made_from))})
        facts = digest, stamp, places, sources, asdict(reading), time.time(), self.exporting
        record = Record(format.name, *facts, format is CONLLU and _has_checks(head), self.run)
        if record.checked and not (self.project and whole and len(head) <= _MOST_CHECKED_BYTES):
            self._save(record, None)
        else:
            document = as_read or _read_back(head, format, reading, orthography)
            self._save(record, _fingerprints(document, tagged) if document else None)
        if last:
            _forget_oldest()

    def _save(self, record: Record, tokens: Fingerprints | None) -> None:
        data = record.to_bytes(tokens)
        paths = [self.project / WRITTEN / f"{record.name}.safetensors"] if self.project else []
        paths += [_users_folder() / f"{place}.safetensors" for place in record.places[:1]]
        errors = []
        for path in paths:
            try:
                with atomic_write(path) as file:
                    file.write(data)
            except (OSError, TagsproutError) as error:
                errors.append(error)
        if tokens and len(errors) == len(paths):
            logger.warning("No record can be kept of which tags are guesses. %s", errors[0])


def _has_checks(conllu: bytes) -> bool:
    from tagsprout.formats.conllu.checks import has_checks

    return has_checks(conllu[:100_000].decode(errors="ignore"))


def _forget_oldest() -> None:
    with suppress(OSError):
        kept = sorted(((f.stat(), f) for f in _users_files()), key=lambda f: -f[0].st_mtime_ns)
        sizes = accumulate(stat.st_size for stat, _ in kept)
        for newer, (size, (_, file)) in enumerate(zip(sizes, kept, strict=True)):
            if newer >= _MOST_RECORDS or (newer and size > _MOST_KEPT_BYTES):
                file.unlink()


def projects_near(paths: Sequence[Path]) -> list[Path]:
    """The projects in the working folder, in these files' folders, and in the ones above those."""
    folders = {Path.cwd(), *(f for path in paths for f in path.resolve().parents[:2])}
    found = set(filter(is_project, folders))
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            found |= set(filter(is_project, (Path(each) for each in entries if each.is_dir())))
    return sorted(found)


def _read_back(
    data: bytes, format: Format, reading: ReadOptions, orthography: Orthography
) -> Document | None:
    """Our own reader finds the tokens, so they are just as it will find them when they return."""
    if not (format.has_tags and format.read):
        return None
    with tempfile.TemporaryDirectory() as folder, suppress(TagsproutError):
        (path := Path(folder) / "written").write_bytes(data)
        options = replace(reading, format=format.name)
        plain = replace(orthography, infer=False)
        return read_texts(path, options, plain, Machines(1)).documents[0]
    return None


def _fingerprints(document: Document, tagged: tuple[Corpus, Ints] | None) -> Fingerprints:
    tokens = Fingerprints.of(document)
    if tagged is None:
        return tokens
    partners = align(tokens.words, word_keys(tagged[0]))
    return tokens._replace(sources=np.append(tagged[1], Source.MODEL).astype(np.int8)[partners])


def _head(blocks: Iterable[bytes], most: int | None) -> tuple[bytes, bool]:
    """The whole, or else the first sentences, and which it is."""
    data = bytearray()
    for block in blocks:
        data += block
        if most is not None and len(data) > most:
            end = data.rfind(b"\n\n", 0, most) + 1 or data.rfind(b"\n", 0, most) + 1
            return bytes(data[:end]), False
    return bytes(data), True


class _Tee(io.RawIOBase):
    """Passes bytes on, and keeps a little more than the first `most`."""

    def __init__(self, stream: BinaryIO, most: int | None) -> None:
        self.stream, self.most, self.size = stream, most, 0
        self.blocks: list[bytes] = []

    def write(self, data: Any) -> int:
        if self.most is None or self.size <= self.most:
            self.blocks.append(bytes(data))
        self.size += len(data)
        self.stream.write(data)
        return len(data)

    def flush(self) -> None:
        self.stream.flush()

    def __del__(self) -> None:
        """The stream is its owner's to close."""


def _read_all(files: Iterable[Path]) -> list[Record]:
    return sorted(filter(None, map(Record.read, files)), key=lambda record: -record.time)


def _users_folder() -> Path:
    return user_state_path("tagsprout", appauthor=False) / WRITTEN


def _users_files() -> list[Path]:
    with suppress(OSError):
        return list(_users_folder().glob("*.safetensors"))
    return []


def _stamp(path: Path) -> str:
    return f"{path.stat().st_size}-{path.stat().st_mtime_ns}" if path.is_file() else "none"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
