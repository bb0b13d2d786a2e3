"""Tags written into a copy of a Toolbox text, as lines of their own."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from tagsprout.formats.decoding import Edit, Original, read_bytes
from tagsprout.formats.fieldwork.interlinear import (
    Transcript,
)
from tagsprout.formats.fieldwork.tagged import TaggedDocument
from tagsprout.formats.fieldwork.toolbox import (
    OUR_MARKER,
    WIDTHS,
    Bundle,
    Width,
    cell_starts,
    column_sizes,
    records_of,
    utterance_of,
)


def write_toolbox(
    path: Path, tagged: TaggedDocument, encoding: str = "utf-8", tier: str | None = None
) -> Iterable[bytes]:
    """The file, with a `\\tsp` line of tags under each line of text."""
    original = Original.of(read_bytes(path), encoding, path)
    records = records_of(original, tier)
    transcript = Transcript.of([utterance_of(record) for record in records])
    line_end = original.line_end
    edits, words = [], tagged.words(transcript.word_spans)
    for record in records:
        for bundle in record.bundles:
            columns = cell_starts(bundle.text.value, _width_of(bundle, original.encoding))
            tags = [tagged.marked(next(words)) or "***" for _ in columns]
            line = f"\\{OUR_MARKER} {_pad(tags, columns)}"
            if earlier := bundle.lines.get("ours"):
                edits.append(Edit(earlier.start, earlier.end, line))
            elif tags:
                end = max(each.end for each in [bundle.text, *bundle.lines.values()])
                edits.append(Edit(end, end, line_end + line))
    return original.edited(edits)


def _width_of(bundle: Bundle, encoding: str) -> Width:
    """How the bundle's own lines are padded, or else how Toolbox would pad them."""
    for line in bundle.lines.values():
        for width in WIDTHS:
            if column_sizes(cell_starts(bundle.text.value, width), cell_starts(line.value, width)):
                return width
    return WIDTHS[0] if encoding.startswith("utf") else len


def _pad(tags: Sequence[str], columns: Sequence[int]) -> str:
    """A tag that is wider than its word pushes on the next, since the other lines cannot move."""
    pieces, at = [], 0
    for tag, column in zip(tags, columns, strict=True):
        pieces.append(" " * max(column - at, bool(at)) + tag.replace(" ", "_"))
        at += len(pieces[-1])
    return "".join(pieces)
