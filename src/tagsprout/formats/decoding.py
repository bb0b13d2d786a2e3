"""Bytes to text. A byte order mark decides the encoding, or else the user does; we never guess.

Text that goes back into the user's own file keeps its encoding, BOM and line ends.
"""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

import webencodings

from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import atomic_write, refuse_project_files

MAX_FILE_BYTES = 1 << 30  # For a file that is held in memory, once unpacked.
_BLOCK_BYTES = 1 << 18
_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}


def read_bytes(path: Path) -> bytes:
    """The whole of a file, a `.gz` file, or standard input for `-`."""
    return b"".join(read_blocks(path))


def decode(data: bytes, encoding: str, path: Path | str) -> str:
    """The text, with its line ends as they are."""
    return "".join(_decoded([data], encoding, path, translate=False))


def read_text(path: Path, encoding: str = "utf-8") -> str:
    """The whole text, with `\\n` for every style of line end."""
    return "".join(stream_text(path, encoding))


def stream_text(path: Path, encoding: str, limited: bool = True) -> Iterator[str]:
    """Like `read_text`, a block at a time."""
    return _decoded(read_blocks(path, limited), encoding, name_of(path), translate=True)


def name_of(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_blocks(path: Path, limited: bool = True) -> Iterator[bytes]:
    opener = gzip.open if _is_packed(path) else open
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else opener(path, "rb") as file:
            stated = path.stat().st_size if limited and path.is_file() else 0
            size = 0
            while block := file.read(_BLOCK_BYTES):
                size += len(block)
                if limited and max(size, stated) > MAX_FILE_BYTES:
                    cause = f"This file holds more than the limit of {MAX_FILE_BYTES >> 20:,} MB."
                    raise TagsproutError(cause, "Split it, or use a part of it.", name_of(path))
                yield block
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        cause = "This is not a whole gzip file."
        raise TagsproutError(cause, "Copy it again, or take .gz off its name.", path) from error
    except OSError as error:
        cause = f"Cannot read this file: {error.strerror}."
        raise TagsproutError(cause, "Check the path.", name_of(path)) from error


@contextmanager
def write_file(path: Path) -> Iterator[BinaryIO]:
    """A file that the user has named. One named `.gz` is packed, so that it can be read back."""
    refuse_project_files(path)
    with atomic_write(path) as file:
        if _is_packed(path):
            # With no name or time in the header, the same output has the same bytes.
            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield file


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def find_encoding(encoding: str) -> webencodings.Encoding:
    # Python spells some names otherwise than the web does: latin-1, utf_8, utf-8-sig, mac_roman.
    names = (encoding, *(encoding.removesuffix("-sig").replace(mark, "") for mark in "-_"))
    known = next(filter(None, map(webencodings.lookup, names)), None)
    if known is None:
        cause = f"There is no encoding called {encoding!r}."
        raise TagsproutError(cause, "Give `encoding=` a name such as utf-8 or windows-1252.")
    return known


def _decoded(
    blocks: Iterable[bytes], encoding: str, path: Path | str, translate: bool
) -> Iterator[str]:
    known = find_encoding(encoding)
    line_ends = io.IncrementalNewlineDecoder(None, translate)
    line, is_ascii = 1, True
    try:
        for decoded in webencodings.iter_decode(blocks, known, errors="strict")[0]:
            text = line_ends.decode(decoded)
            if "\0" in text:
                raise _not_text(path)
            line, is_ascii = line + text.count("\n"), is_ascii and text.isascii()
            yield text
    except UnicodeDecodeError as error:
        if b"\0" in error.object and not error.encoding.startswith("utf-16"):
            raise _not_text(path) from error
        before = line_ends.decode(
            error.object[: error.start].decode(error.encoding, "ignore"), True
        )
        # Text that was sound UTF-8 so far is unlikely to be in a legacy encoding.
        may_be_legacy = is_ascii and before.isascii() and known.name != "windows-1252"
        option = ", as in `encoding=windows-1252`," if may_be_legacy else " with `encoding=`"
        raise TagsproutError(
            f"The byte 0x{error.object[error.start]:02X} is not valid in the encoding {encoding}.",
            "Either the file is damaged there, or it has another encoding. Name the encoding"
            f"{option} or mend that line.",
            path,
            line + before.replace("\r\n", "\n").replace("\r", "\n").count("\n"),
        ) from error
    yield line_ends.decode("", final=True)


def _not_text(path: Path | str) -> TagsproutError:
    return TagsproutError(
        "This is a binary file, not text.",
        "Save it as plain text. If it is UTF-16 with no byte order mark, give `encoding=utf-16le`.",
        path,
    )


class Edit(NamedTuple):
    """Put `text` in the place of `start:end`. A long one may come as pieces of UTF-8."""

    start: int
    end: int
    text: str | Iterable[bytes]

    def moved(self, shift: int) -> "Edit":
        return Edit(self.start + shift, self.end + shift, self.text)


@dataclass(frozen=True)
class Original:
    """A decoded file. It is held as UTF-8, and edits count those bytes, as the XML parser does."""

    path: Path
    utf8: bytes
    bom: bytes
    encoding: str

    @classmethod
    def of(cls, data: bytes, encoding: str, path: Path) -> "Original":
        bom = next((bom for bom in _BOMS if data.startswith(bom)), b"")
        named = find_encoding(encoding).name
        named = _BOMS.get(bom) or named
        if named == "utf-8":  # It only needs checking, which is quicker in blocks.
            blocks = (data[at : at + _BLOCK_BYTES] for at in range(0, len(data), _BLOCK_BYTES))
            deque(_decoded(blocks, encoding, path, translate=False), maxlen=0)
            return cls(path, data[len(bom) :], bom, named)
        return cls(path, decode(data, encoding, path).encode(), bom, named)

    @property
    def line_end(self) -> str:
        first = re.search(rb"\r\n?|\n", self.utf8)
        return first[0].decode() if first else "\n"

    def edited(self, edits: Iterable[Edit], errors: str = "strict") -> Iterable[bytes]:
        """The pieces of the file after edits that do not overlap."""
        pieces = self._pieces(sorted(edits, key=itemgetter(0, 1)))
        if self.encoding == "utf-8":
            return chain([self.bom], pieces)
        whole = b"".join(pieces).decode()
        try:
            return [self.bom, webencodings.encode(whole, self.encoding, errors)]
        except UnicodeEncodeError as error:
            raise TagsproutError(
                f"A tag has the character '{whole[error.start]}', which {self.encoding} lacks.",
                "Rename the tag, or convert the file to UTF-8.",
                self.path,
            ) from error

    def _pieces(self, edits: Iterable[Edit]) -> Iterator[bytes]:
        done = 0
        for start, end, text in edits:
            yield self.utf8[done:start]
            yield from [text.encode()] if isinstance(text, str) else text
            done = end
        yield self.utf8[done:]
