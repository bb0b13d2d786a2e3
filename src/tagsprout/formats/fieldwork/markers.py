"""SIL's Standard Format, in which Toolbox and Shoebox keep both texts and dictionaries."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tagsprout.core.errors import TagsproutError
from tagsprout.formats.decoding import Original

# In UTF-8, EF BB BF is the BOM of a joined file, and C2 A0 is a no-break space.
_MARKER = re.compile(
    rb"(?<![^\r\n])[ \t]*(?:\xef\xbb\xbf)?\\((?:(?!\xc2\xa0)\S)+)(?:[ \t]|\xc2\xa0)?"
)


class MarkerField(NamedTuple):
    """`value` keeps its spaces and wrapped lines. The field is the file's bytes `start:end`."""

    marker: str
    value: str
    start: int
    end: int

    @property
    def name(self) -> str:
        """The marker whatever its case, and without the language that FLEx adds: `ps_Eng`."""
        return self.marker.lower().partition("_")[0] or self.marker

    @property
    def language(self) -> str:
        return self.marker.lower().partition("_")[2]


def read_fields(original: Original) -> list[MarkerField]:
    data = original.utf8
    markers = list(_MARKER.finditer(data))
    if not markers:
        raise TagsproutError(
            "This is not a Toolbox file: no line starts with a backslash marker.",
            "Check the file's extension, or `format=`.",
            original.path,
        )
    fields = []
    stops = [*(marker.start() for marker in markers[1:]), len(data)]
    for marker, stop in zip(markers, stops, strict=True):
        # DOS programs end a file with Ctrl-Z.
        whole = data[marker.start() : stop].rstrip(b"\x1a").rstrip()
        end = marker.start() + len(whole)
        while data[end : end + 1] in (b" ", b"\t"):
            end += 1
        value = whole[len(marker[0]) :].decode()
        fields.append(MarkerField(marker[1].decode(), value, marker.start(), end))
    return fields


def first_used(markers: Iterable[str], fields: Sequence[MarkerField]) -> str | None:
    """The first of those markers that has a value somewhere, as the file spells it.

    A whole marker goes before a longer one that starts with it: `text` before `text_id`.
    """
    filled = list({field.marker: field for field in fields if field.value}.values())[::-1]
    used = {field.name: field.marker for field in filled}
    used |= {field.marker.lower(): field.marker for field in filled}
    used |= {field.marker: field.marker for field in filled}
    return next((used[marker] for marker in markers if marker in used), None)


def list_markers(fields: Sequence[MarkerField]) -> str:
    used = dict.fromkeys(field.marker for field in fields if not field.marker.startswith("_"))
    return " ".join(f"\\{marker}" for marker in list(used)[:30])
