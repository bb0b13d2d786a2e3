"""An utterance on each line, known by its number. The eBible corpus keeps its verses so."""

import re
from pathlib import Path

from tagsprout.core.annotations import Annotations, Coverage
from tagsprout.core.document import Prose
from tagsprout.formats.decoding import name_of, read_text

_RANGE = re.compile(r"(?m)^[^\w\n]*<range>[^\w\n]*$")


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
