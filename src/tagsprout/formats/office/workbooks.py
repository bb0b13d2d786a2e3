"""`.xlsx` files whose cells are text: `=ka` is a clitic, and `1-2` is not a date."""

import datetime
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.writer.excel import ExcelWriter

from tagsprout.core.errors import TagsproutError
from tagsprout.formats.office.archives import open_archive, pack

MAX_ROWS = 1_048_576  # The format's own limit.
_SHEET = "xl/worksheets/sheet1.xml"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ESCAPED = re.compile("_x(00[01][0-9A-F]|FFF[EF])_")
_CONVERSIONS = {"d": "a date", "b": "a truth value", "e": "an error"}


class Worksheet(NamedTuple):
    """By row number: the cells' text, and by column what any converted cell became."""

    rows: dict[int, list[str]]
    converted: dict[int, dict[int, str]]


def read_workbook(path: Path) -> dict[str, Worksheet]:
    """The visible sheets, by name."""
    with open_archive(path, ".xlsx") as data, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about styles and charts.
        cells = _filled_cells(data, computed=False)
        if formulas := [place for place, (_, kind) in cells.items() if kind == "f"]:
            results = _filled_cells(data, computed=True)
            for place in formulas:
                cells[place] = _formula_or_result(_formula(cells[place][0]), results.get(place))
    sheets: dict[str, Worksheet] = defaultdict(lambda: Worksheet({}, {}))
    for (name, line, column), (value, kind) in cells.items():
        row = sheets[name].rows.setdefault(line, [])
        row += [""] * (column - len(row)) + [_as_text(value)]
        if kind in _CONVERSIONS:
            sheets[name].converted.setdefault(line, {})[column] = _CONVERSIONS[kind]
    return sheets


def _filled_cells(data: io.BytesIO, computed: bool) -> dict[tuple[str, int, int], tuple[Any, str]]:
    """The value and type of each, by sheet, row and column."""
    cells = {}
    book: Any = openpyxl.load_workbook(data, read_only=True, data_only=computed)
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        sheet.reset_dimensions()  # The size that a file states is often wrong.
        for line, row in enumerate(islice(sheet.iter_rows(), MAX_ROWS), 1):
            for column, cell in enumerate(row):
                if cell.value is not None:
                    cells[sheet.title, line, column] = cell.value, cell.data_type
    return cells


def _formula(value: Any) -> str:
    """Excel saves `=ka` as an array formula, since the unknown name might stand for a range."""
    text = value if isinstance(value, str) else getattr(value, "text", None) or "=TABLE()"
    return re.sub(r"^=_xlfn\.SINGLE\((.*)\)$", r"=\1", text)


def _formula_or_result(formula: str, result: tuple[Any, str] | None) -> tuple[Any, str]:
    """A spreadsheet takes `=ka` and `-ka` for formulas, and stores them as `=ka` and `=-ka`."""
    if result is not None and result[1] != "e":
        return result
    if re.search(r'[("]', formula):
        return formula, "e"
    return re.sub("^=(?=[-+])", "", formula), "s"


def _as_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return _ESCAPED.sub(lambda escape: chr(int(escape[1], 16)), str(value))


def write_workbook(
    stream: BinaryIO, title: str, header: Sequence[str], rows: Iterable[Sequence[str | float]]
) -> None:
    """One sheet. Numbers stay numbers so that they sort, and all text is in text cells."""
    body = list(rows)
    if len(body) >= MAX_ROWS:
        raise TagsproutError(
            f"There are {len(body):,} rows, and a spreadsheet holds {MAX_ROWS:,}.",
            "Write a .tsv file instead.",
        )
    workbook = openpyxl.Workbook(write_only=True)
    workbook.properties.creator = "Tagsprout"
    workbook.properties.created = workbook.properties.modified = datetime.datetime(2000, 1, 1)
    sheet = workbook.create_sheet(title)
    sheet.freeze_panes = "A2"
    for column in range(len(header)):
        dimension = sheet.column_dimensions[get_column_letter(column + 1)]
        dimension.width = 18
        dimension.number_format = "@"  # What is typed in later stays text too.
    headings = [WriteOnlyCell(sheet, "") for _ in header]
    for cell, name in zip(headings, header, strict=True):
        cell.value, cell.data_type, cell.font = _storable(name), "s", Font(bold=True)
    sheet.append(headings)
    as_text: Any = WriteOnlyCell(sheet)
    as_text.number_format = "@"
    markup = _rows_markup(body, as_text.style_id)
    packed = io.BytesIO()
    ExcelWriter(workbook, zipfile.ZipFile(packed, "w")).save()  # `Workbook.save` stamps the time.
    with zipfile.ZipFile(packed) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[_SHEET] = members[_SHEET].replace(b"</sheetData>", markup + b"</sheetData>")
    stream.write(pack(members))


def _rows_markup(rows: Sequence[Sequence[str | float]], text_style: int) -> bytes:
    """The rows under the header. openpyxl takes ten times as long, with an object for each cell."""

    @cache
    def cell(value: str | float) -> str:
        """All that follows its address."""
        if not isinstance(value, str):
            return f"><v>{value}</v></c>"
        if not value:
            return f' s="{text_style}"/>'
        text = f'<t xml:space="preserve">{escape(_storable(value))}</t>'
        return f' s="{text_style}" t="inlineStr"><is>{text}</is></c>'

    columns = [get_column_letter(at + 1) for at in range(max(map(len, rows), default=0))]
    lines = []
    for at, row in enumerate(rows, 2):
        cells = [
            f'<c r="{name}{at}"{cell(value)}' for name, value in zip(columns, row, strict=False)
        ]
        lines.append(f'<row r="{at}">{"".join(cells)}</row>')
    return "".join(lines).encode(errors="replace")


def _storable(text: str) -> str:
    return _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
