"""XML read a piece at a time, with each element's place in the file, and with no entities.

The places let a writer add to a file and leave every other byte alone, which no library that
parses and prints a whole tree can do.
"""

import gc
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar
from xml.parsers import expat

from tagsprout.core.errors import TagsproutError
from tagsprout.formats.decoding import Edit, Original

MAX_DEPTH = 200
_CHUNK = 1 << 16
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_LINE_END = re.compile(rb"\r\n?|\n")

Result = TypeVar("Result")


@dataclass(slots=True)
class Element:
    """`name` has no namespace prefix. The element is the file's bytes `start:end`.

    One that repeats an earlier element shares its content, whose places lie `shift` bytes back.
    """

    name: str
    attributes: dict[str, str]
    start: int
    end: int = 0
    content: list["Element | str"] = field(default_factory=list)
    shift: int = 0

    @property
    def text(self) -> str:
        if len(self.content) == 1 and isinstance(self.content[0], str):
            return self.content[0]
        return "".join([part if isinstance(part, str) else part.text for part in self.content])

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
    original: Original,
    root: str,
    names: Collection[str],
    kind: str,
    skip: Collection[str] = (),
    recurring: Sequence[str] = (),
) -> Iterator[Element]:
    """Each element with one of `names`, as it ends, unless it lies within one in `skip`.

    Nothing else is kept. `kind` says what a file with that `root` is, for messages. Elements with
    the `recurring` names, outermost first, are parsed once however often their very bytes recur,
    and the spaces before them may be dropped.
    """
    return _Builder(original, root, names, kind, skip).parse(recurring)


def leaves(original: Original, root: str, names: Collection[str], kind: str) -> Iterator[Element]:
    """Like `elements`, and quicker, but each has only the text after any others within it."""
    return _FlatBuilder(original, root, names, kind, ()).parse(())


def _has_opening(data: bytes, mark: int, at: int) -> bool:
    """Whether `<` comes before this mark. The mark is the rarer, so it is the quicker to seek."""
    while (at := data.find(mark, at) + 1) and data[at - 2] != ord("<"):
        pass
    return at > 0


def once_each(read: Callable[[Element], Result]) -> Callable[[Element], Result]:
    """A function of one file's elements, which gives a repeated one its first result again."""
    results: dict[int, Result] = {}

    def remembered(element: Element) -> Result:
        if (first := element.start - element.shift) not in results:
            results[first] = read(element)
        return results[first]

    return remembered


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
        self.data, self.skip, self.counted = original.utf8, skip, {*names, *skip}
        # The bytes that the parser has not been shown: at first, any blank lines of a pasted file.
        self.ahead = max(self.data.find(b"<", 0, 100), 0)
        # The content of all the open elements, and for each its start, attributes and first part.
        self.parts: list[Element | str] = []
        self.open: list[tuple[int, str, dict[str, str], int]] = []
        self.wanted = self.skipped = 0  # How many of the open elements are in `names` and `skip`.
        self.finished: list[Element] = []
        self.seen: dict[bytes, Element] = {}
        self.parser = expat.ParserCreate("utf-8")
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self.parts.append
        self.parser.EntityDeclHandler = self._refuse_entity
        self.parser.SkippedEntityHandler = self._refuse_entity

    def parse(self, recurring: Sequence[str]) -> Iterator[Element]:
        data = self.data
        # In a comment, an instruction or CDATA, what looks like an element is none.
        if recurring and any(_has_opening(data, mark, self.ahead + 2) for mark in b"!?"):
            recurring = ()
        tags = [(f"<{name}".encode(), f"</{name}>".encode()) for name in recurring]
        try:
            at = self.ahead
            while at < len(data):
                end = data.find(b"<", at + _CHUNK) % (len(data) + 1)
                self.feed(at, at := end, tags)
                yield from self.take()
            self.parser.Parse(b"", True)
        except expat.ExpatError as error:
            cause = f"The XML is broken: {expat.ErrorString(error.code)}."
            raise self.error(cause, f"Save or export it again as {self.kind}.") from error
        yield from self.take()

    def feed(self, at: int, end: int, tags: Sequence[tuple[bytes, bytes]]) -> None:
        """Parse those bytes, but for elements with these `tags` that have been seen before."""
        data, parts = self.data, self.parts
        while tags and (stop := data.find(tags[0][1], at, end)) >= 0:
            stop += len(tags[0][1])
            start = max(data.rfind(tags[0][0], at, stop), at)
            known, before = self.seen.get(stretch := data[start:stop]), data[at:start]
            if known and not before.strip(b" \t\r\n"):
                self.ahead, at = self.ahead + len(before), start
            elif known:
                self.feed(at, at := start, ())
            if known and self.wanted and not self.skipped:
                shift = start - known.start
                parts.append(
                    Element(known.name, known.attributes, start, stop, known.content, shift)
                )
                self.ahead += stop - start
            else:
                finished = len(self.finished)
                self.feed(at, stop, tags[1:])
                last = parts[-1] if parts and len(self.finished) == finished else None
                if isinstance(last, Element) and (last.start, last.end) == (start, stop):
                    self.seen.setdefault(stretch, last)
            at = stop
        self.parser.Parse(data[at:end])

    def take(self) -> list[Element]:
        finished, self.finished = self.finished, []
        return finished

    def error(self, cause: str, remedy: str) -> TagsproutError:
        at = self.ahead + max(self.parser.CurrentByteIndex, 0)
        line = 1 + sum(1 for _ in _LINE_END.finditer(self.data, 0, at))
        return TagsproutError(cause, remedy, self.original.path, line)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if ":" in name:
            name = name.rpartition(":")[2]
        if not 0 < len(self.open) < MAX_DEPTH:
            self._check_depth(name, len(self.open))
        if name in self.counted:
            self.wanted += name in self.names
            self.skipped += name in self.skip
        start = self.ahead + self.parser.CurrentByteIndex
        self.open.append((start, name, attributes, len(self.parts)))

    def _check_depth(self, name: str, depth: int) -> None:
        if not depth and name != self.root:
            cause = f"This is not {self.kind}: it starts with <{name}>, not <{self.root}>."
            raise self.error(cause, "Check the file's extension, or `format=`.")
        if depth:
            cause = f"The XML is nested deeper than the limit of {MAX_DEPTH} elements."
            raise self.error(cause, f"Save or export it again as {self.kind}.")

    def _end(self, qualified: str) -> None:
        start, name, attributes, first = self.open.pop()
        content, at = self.parts[first:], self.ahead + self.parser.CurrentByteIndex
        del self.parts[first:]
        if self.wanted and not self.skipped:
            end = self.data.index(b">", at) + 1 if content else self._end_of_empty(start, at)
            element = Element(name, attributes, start, end, content)
            (self.finished if name in self.names else self.parts).append(element)
        if name in self.counted:
            self.wanted -= name in self.names
            self.skipped -= name in self.skip

    def _end_of_empty(self, start: int, at: int) -> int:
        """The parser stands after an element such as `<a/>`, but before an end tag."""
        opening = _TAG.match(self.data, start) if self.data.endswith(b"/>", 0, at) else None
        return at if opening and opening.end() == at else self.data.index(b">", at) + 1

    def _refuse_entity(self, name: str, *details: object) -> None:
        raise self.error(
            f"The XML has the entity '{name}', and entities are never expanded.",
            f"Write its text in its place, or export the file again as {self.kind}.",
        )


class _FlatBuilder(_Builder):
    depth = 0

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if ":" in name:
            name = name.rpartition(":")[2]
        if not 0 < self.depth < MAX_DEPTH:
            self._check_depth(name, self.depth)
        self.depth += 1
        if name in self.names:
            start = self.ahead + self.parser.CurrentByteIndex
            self.open.append((start, name, attributes, self.wanted))
            self.wanted = self.depth  # Here it is the depth of the innermost one.
            self.parts.clear()

    def _end(self, qualified: str) -> None:
        if self.depth == self.wanted:
            start, name, attributes, self.wanted = self.open.pop()
            at, text = self.ahead + self.parser.CurrentByteIndex, "".join(self.parts)  # type: ignore[arg-type]
            end = self.data.index(b">", at) + 1 if text else self._end_of_empty(start, at)
            self.finished.append(Element(name, attributes, start, end, [text]))
            self.parts.clear()
        self.depth -= 1


def indent_of(original: Original, element: Element) -> str:
    """The line end and spaces before an element, if it starts its line."""
    before = original.utf8[max(element.start - 200, 0) : element.start]
    line = before.rstrip(b" \t")
    size = 2 if line.endswith(b"\r\n") else line.endswith((b"\r", b"\n"))
    return before[len(line) - size :].decode() if size else ""


def insert_after(original: Original, element: Element, lines: list[str]) -> Edit:
    """Add markup after an element, indented as that element is."""
    indent = indent_of(original, element)
    return Edit(element.end, element.end, indent.join(["", *lines]))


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
