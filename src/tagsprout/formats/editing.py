"""Text that goes back into the user's own file: same encoding, same BOM, same line ends."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import webencodings

from tagsprout.core.errors import TagsproutError
from tagsprout.formats.decoding import decode, find_encoding

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}


class Edit(NamedTuple):
    """Put `text` in the place of `start:end`."""

    start: int
    end: int
    text: str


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
        return cls(path, decode(data, encoding, path).encode(), bom, _BOMS.get(bom) or named)

    @property
    def line_end(self) -> str:
        first = re.search(rb"\r\n?|\n", self.utf8)
        return first[0].decode() if first else "\n"

    def edited(self, edits: Iterable[Edit], errors: str = "strict") -> bytes:
        """The file's bytes after edits that do not overlap."""
        pieces, done = [], 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            pieces += [self.utf8[done:start], text.encode()]
            done = end
        whole = b"".join([*pieces, self.utf8[done:]]).decode()
        try:
            return self.bom + webencodings.encode(whole, self.encoding, errors)
        except UnicodeEncodeError as error:
            raise TagsproutError(
                f"A tag has the character '{whole[error.start]}', which {self.encoding} lacks.",
                "Rename the tag, or convert the file to UTF-8.",
                self.path,
            ) from error
