"""An utterance on each line, known by its number. The eBible corpus keeps its verses so."""

import re
from pathlib import Path

from tagsprout.core.annotations import Annotations, Coverage
from tagsprout.core.document import Prose
from tagsprout.formats.decoding import name_of, read_blocks, read_text

_VERSES = 41_899  # Every file of the eBible corpus has a line for each.
_LARGEST = 30_000_000  # Bytes, which no Bible passes.
_RANGE = re.compile(r"(?m)^[^\w\n]*<range>[^\w\n]*$")


def has_verse_lines(path: Path) -> bool:
    """The opening of a whole Bible looks like any text, so this looks at all of the file."""
    if not path.is_file() or not _VERSES < path.stat().st_size < _LARGEST:
        return False
    lines = size = 0
    for block in read_blocks(path, limited=False):
        lines, size = lines + block.count(b"\n"), size + len(block)
        if re.search(rb"\n<range>\r?\n", block):
            return True
        if lines > _VERSES or size > _LARGEST:
            return False
    return lines == _VERSES


def read_lines(path: Path, encoding: str = "utf-8") -> Prose:
    """A blank line is a missing verse, and `<range>` one that an earlier line includes."""
    text = _RANGE.sub("", read_text(path, encoding))
    spans: list[tuple[int, int]] = []
    references, at = {}, 0
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            references[len(spans)] = str(number)
            spans.append((at, at + len(line)))
        at += len(line) + 1
    coverage = Coverage({"line numbers": "reference"})
    annotations = Annotations(references=references, coverage=coverage)
    return Prose(name_of(path), "lines", text, tuple(spans), annotations)
