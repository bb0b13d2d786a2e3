"""XML read a piece at a time, with each element's place in the file, and with no entities.

The places let a writer add to a file and leave every other byte alone, which no library that
parses and prints a whole tree can do.
"""

import gc
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from tagsprout.core.errors import TagsproutError
from tagsprout.formats.decoding import Edit, Original

MAX_DEPTH = 200
_CHUNK = 1 << 20
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_INDENT = re.compile(rb"(?:\r\n?|\n)[ \t]*\Z")


@dataclass(slots=True)
class Element:
    """`name` has no namespace prefix. The element is the file's bytes `start:end`."""

    name: str
    attributes: dict[str, str]
    start: int
    end: int = 0
    content: list["Element | str"] = field(default_factory=list)

    @property
    def text(self) -> str:
        if len(self.content) == 1 and isinstance(self.content[0], str):
            return self.content[0]
        return "".join(part if isinstance(part, str) else part.text for part in self.content)

    def emptied(self) -> "Element":
        """Its place and attributes, which are small enough to keep."""
        return Element(self.name, self.attributes, self.start, self.end)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def children(self, *names: str) -> list["Element"]:
        """The elements at that path below this one. With no path, all of its children."""
        if not names:
            return [part for part in self.content if isinstance(part, Element)]
        name = names[0]
        found = [part for part in self.content if type(part) is Element and part.name == name]
        if len(names) > 1:
            found = [deeper for child in found for deeper in child.children(*names[1:])]
        return found


def decode_xml(data: bytes, path: Path) -> Original:
    declared = _DECLARED_ENCODING.match(data)
    encoding = declared[1].decode() if declared else "utf-8"
    # A declaration that is legible as ASCII is not in UTF-16, whatever it says.
    return Original.of(data, "utf-8" if encoding.lower() == "utf-16" else encoding, path)


def elements(
    original: Original, root: str, names: Collection[str], kind: str, skip: Collection[str] = ()
) -> Iterator[Element]:
    """Each element with one of `names`, as it ends, unless it lies within one in `skip`.

    Nothing else is kept. `kind` says what a file with that `root` is, for messages.
    """
    builder = _Builder(original, root, names, kind, skip)
    try:
        for at in range(builder.margin, len(original.utf8), _CHUNK):
            builder.parser.Parse(original.utf8[at : at + _CHUNK])
            yield from builder.take()
        builder.parser.Parse(b"", True)
    except expat.ExpatError as error:
        cause = f"The XML is broken: {expat.ErrorString(error.code)}."
        raise builder.error(cause, f"Save or export it again as {kind}.") from error
    yield from builder.take()


class _Builder:
    def __init__(
        self,
        original: Original,
        root: str,
        names: Collection[str],
        kind: str,
        skip: Collection[str],
    ) -> None:
        self.original, self.root, self.names, self.kind = original, root, names, kind
        self.skip = skip
        self.margin = max(original.utf8.find(b"<", 0, 100), 0)  # Blank lines, in a pasted file.
        self.open: list[Element] = []
        self.wanted = self.skipped = 0  # How many of the open elements are in `names` and `skip`.
        self.finished: list[Element] = []
        self.parser = expat.ParserCreate("utf-8")
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text
        self.parser.EntityDeclHandler = self._refuse_entity
        self.parser.SkippedEntityHandler = self._refuse_entity

    def take(self) -> list[Element]:
        finished, self.finished = self.finished, []
        return finished

    def error(self, cause: str, remedy: str) -> TagsproutError:
        line = self.parser.CurrentLineNumber + self.original.utf8.count(b"\n", 0, self.margin)
        return TagsproutError(cause, remedy, self.original.path, line)

    def _start(self, qualified: str, attributes: dict[str, str]) -> None:
        name = qualified.rpartition(":")[2]
        if not self.open and name != self.root:
            cause = f"This is not {self.kind}: it starts with <{name}>, not <{self.root}>."
            raise self.error(cause, "Check the file's extension, or `format=`.")
        if len(self.open) == MAX_DEPTH:
            cause = f"The XML is nested deeper than the limit of {MAX_DEPTH} elements."
            raise self.error(cause, f"Save or export it again as {self.kind}.")
        self.wanted += name in self.names
        self.skipped += name in self.skip
        self.open.append(Element(name, attributes, self.margin + self.parser.CurrentByteIndex))

    def _end(self, qualified: str) -> None:
        element = self.open.pop()
        if self.wanted and not self.skipped:
            element.end = self._end_of(element)
            (self.finished if element.name in self.names else self.open[-1].content).append(element)
        self.wanted -= element.name in self.names
        self.skipped -= element.name in self.skip

    def _end_of(self, element: Element) -> int:
        """The parser stands after an element such as `<a/>`, but before an end tag."""
        data, at = self.original.utf8, self.margin + self.parser.CurrentByteIndex
        opening = _TAG.match(data, element.start) if data.endswith(b"/>", 0, at) else None
        return at if opening and opening.end() == at else data.index(b">", at) + 1

    def _text(self, text: str) -> None:
        if self.wanted:
            self.open[-1].content.append(text)

    def _refuse_entity(self, name: str, *details: object) -> None:
        raise self.error(
            f"The XML has the entity '{name}', and entities are never expanded.",
            f"Write its text in its place, or export the file again as {self.kind}.",
        )


def indent_of(original: Original, element: Element) -> str:
    """The line end and spaces before an element, if it starts its line."""
    found = _INDENT.search(original.utf8, max(element.start - 200, 0), element.start)
    return found[0].decode() if found else ""


def insert_after(original: Original, element: Element, lines: list[str]) -> Edit:
    """Add markup after an element, indented as that element is."""
    indent = indent_of(original, element)
    return Edit(element.end, element.end, "".join(indent + line for line in lines))


def remove(original: Original, element: Element) -> Edit:
    return Edit(element.start - len(indent_of(original, element)), element.end, "")


@contextmanager
def collector_paused() -> Iterator[None]:
    """Python's search for cycles takes half the time of building a large tree."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()
