"""Rows of text cells, from TSV, CSV or `.xlsx`, as people and spreadsheets save them."""

import csv
import io
import logging
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from tagsprout.core.errors import TagsproutError, as_known
from tagsprout.formats.decoding import read_text

log = logging.getLogger(__name__)

MAX_COLUMNS = 1000
HEADER_DEPTH = 20  # A header is looked for among this many rows.
# What a spreadsheet would take for a formula, a number, a date or a quoted cell. It is written
# after an apostrophe, which is taken off again when it is read.
_NOT_TEXT = re.compile(r"""'*(?:[=+\-@"\d]|(?i:true|false)$)""")
_PADDING = " \t\r\n\u00a0\u202f\u3000\u200b\u200e\u200f\u2060\ufeff"
_SAMPLED_LINES = 1000
_NAMED_ROWS = 10
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"((?:[^"\t]|"")*+)"(?![^\t\n])')


@dataclass(frozen=True, slots=True)
class Row:
    """A row that is not empty. `converted` has the cells that a spreadsheet no longer holds as
    typed, with what they became."""

    place: str
    line: int
    cells: tuple[str, ...]
    converted: Mapping[int, str] = field(default_factory=dict)

    def __getitem__(self, column: int | None) -> str:
        if column is None or column >= len(self.cells):
            return ""
        if column in self.converted:
            raise self.error(
                f"The spreadsheet has turned column {column + 1} of this row into "
                f"{self.converted[column]} ({self.cells[column]}).",
                "Format the column as Text, and type the cell again.",
            )
        return self.cells[column]

    @property
    def filled(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell]

    def has(self, column: int) -> bool:
        return column < len(self.cells) and bool(self.cells[column])

    def columns(self, names: Collection[str]) -> list[int]:
        """The columns that this row heads with one of `names`."""
        return [at for at, cell in enumerate(self.cells) if heading(cell) in names]

    def column(self, names: Sequence[str]) -> int | None:
        """The column headed by the earliest of `names` that this row has."""
        found = self.columns(names)
        return min(found, key=lambda at: names.index(heading(self.cells[at])), default=None)

    def error(self, cause: str, remedy: str) -> TagsproutError:
        return TagsproutError(cause, remedy, self.place, self.line)


def heading(cell: str) -> str:
    """A column's name without its case, number, brackets or punctuation: `Tag_2 (UD)` is `tag`."""
    return " ".join(re.findall(r"[^\W\d_]+", cell.partition("(")[0].casefold().replace(".", "")))


def read_rows(
    path: Path, encoding: str = "utf-8", *, delimiters: str = "\t;,", headed: Collection[str] = ()
) -> list[Row]:
    """The rows that have any text. The headings `headed` show which of several sheets to read."""
    if is_workbook(path):
        return _from_workbook(path, headed)
    text = re.sub(r"\Asep=.\n", "\n", read_text(path, encoding))  # A line that is meant for Excel.
    if text.startswith("```"):  # Pasted from a page, with its code fence.
        text = re.sub(r"(?m)^```\w*$", "", text)
    delimiter = _likeliest(delimiters, text)
    numbered = _split_tabs(text, path) if delimiter == "\t" else _split(text, delimiter, path)
    return _rows(str(path), numbered, {})


def _rows(
    place: str,
    numbered: Iterable[tuple[int, Sequence[str]]],
    converted: Mapping[int, Mapping[int, str]],
) -> list[Row]:
    rows = []
    for line, cells in numbered:
        if any(islice(cells, MAX_COLUMNS, None)):
            cause = f"This row has more than the limit of {MAX_COLUMNS:,} columns."
            raise TagsproutError(cause, "Check that the file is a table.", place, line)
        trimmed = tuple(cell.strip(_PADDING) for cell in cells[:MAX_COLUMNS])
        if any(trimmed):
            rows.append(Row(place, line, trimmed, converted.get(line, {})))
    return rows


def _from_workbook(path: Path, headed: Collection[str]) -> list[Row]:
    """The first sheet with such a header and all that share it, or else the longest sheet."""
    from tagsprout.formats.office.workbooks import read_workbook

    book = read_workbook(path)
    sheets, headers = {}, {}
    for name, (cells, converted) in book.items():
        place = f"{path}, sheet '{name}'" if len(book) > 1 else str(path)
        sheets[name] = rows = _rows(place, cells.items(), converted)
        found = [at for at, row in enumerate(rows[:HEADER_DEPTH]) if row.columns(headed)]
        if found:
            at = max(found, key=lambda at: len(rows[at].filled) > 1)
            headers[name] = rows[at].cells, at
    if not sheets:
        return []
    first = next(iter(headers), None) or max(sheets, key=lambda name: len(sheets[name]))
    more = [name for name in headers if name != first and headers[name][0] == headers[first][0]]
    if left := [name for name in sheets if name not in (first, *more)]:
        log.info("%s: left out the sheets %s.", as_known(path), ", ".join(left))
    return sheets[first] + [row for name in more for row in sheets[name][headers[name][1] + 1 :]]


def report_skipped(rows: Sequence[Row], wanted: str) -> None:
    """Name the rows that a reader takes nothing from."""
    if rows:
        named = [
            f"line {row.line} ({' '.join(filter(None, row.cells))[:40]!r})"
            for row in rows[:_NAMED_ROWS]
        ]
        more = f", and {len(rows) - _NAMED_ROWS:,} more" * (len(rows) > _NAMED_ROWS)
        place = as_known(rows[0].place)
        log.warning("%s: left out, for want of %s: %s%s.", place, wanted, ", ".join(named), more)


def is_workbook(path: Path) -> bool:
    name = path.name.lower().removesuffix(".gz")
    if name.endswith((".xls", ".ods", ".numbers")):
        raise TagsproutError("This kind of spreadsheet cannot be read.", "Save it as .xlsx.", path)
    return name.endswith((".xlsx", ".xlsm"))


def _likeliest(delimiters: str, text: str) -> str:
    """The delimiter that the most lines have. Cells seldom hold tabs, and often hold spaces."""
    lines = [line.strip(" ") for line in islice(io.StringIO(text), _SAMPLED_LINES)]
    bare = [re.sub(r'"[^"\t]*"|(?<=[,;])"[^"]*"(?=[,;])', "", line) for line in lines]
    for mark in filter(
        ";,".__contains__, delimiters
    ):  # CLDF has tabs inside the cells of a CSV file.
        columns = bare[0].count(mark) if bare and "\t" not in lines[0] else 0
        if columns > 2 and sum(line.count(mark) == columns for line in bare) > len(bare) / 2:
            return mark
    trust = {"\t": 2.5, ";": 1.25, ",": 1.0, " ": 0.4}
    return max(delimiters, key=lambda mark: trust[mark] * sum(mark in line for line in bare))


def _split_tabs(text: str, path: Path) -> Iterable[tuple[int, Sequence[str]]]:
    """Programs write quotation marks in TSV as they are, and spreadsheets quote them."""
    if _is_quoted(text):
        return _split(text, "\t", path)
    return enumerate((line.split("\t") for line in text.split("\n")), 1)


def _is_quoted(text: str) -> bool:
    """A spreadsheet quotes a cell only for a reason, unless it quotes all the text."""
    quoted, rest = _QUOTED_CELL.findall(text), _QUOTED_CELL.sub("", text)
    if not quoted or '"' in rest:
        return False
    for_a_reason = any(re.search(r'[",; \n]', cell) for cell in quoted)
    return for_a_reason or len(quoted) > max(1, len(re.findall(r"[^\W\d][^\t\n]*", rest)))


def _split(text: str, delimiter: str, path: Path) -> Iterator[tuple[int, Sequence[str]]]:
    if delimiter == " ":
        yield from enumerate((line.split() for line in text.split("\n")), 1)
        return
    # A line's only quotation mark, alone in its first cell, is a word that someone typed.
    text = re.sub(rf'^"(?={delimiter}[^"\n]*$)', '""""', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(f"{text}\n\n"), delimiter=delimiter, skipinitialspace=True)
    line, last = 1, text.count("\n") + 2
    try:
        for cells in reader:
            if cells and reader.line_num == last:  # It has swallowed the empty line at the end.
                raise csv.Error
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise TagsproutError(
            f"A quotation mark is never closed, or a cell has over {csv.field_size_limit():,} "
            "characters.",
            "Close the quotation mark, or save the table as .xlsx.",
            path,
            line,
        ) from error


def as_cell(cell: str) -> str:
    """Any text as a cell of TSV, which a spreadsheet shows as text."""
    return "'" * bool(_NOT_TEXT.match(cell)) + " ".join(cell.split())


def from_cell(cell: str) -> str:
    return cell.removeprefix("'") if _NOT_TEXT.match(cell) else cell
