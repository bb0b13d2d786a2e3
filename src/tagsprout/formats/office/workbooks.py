"""`.xlsx` files whose cells are text: `=ka` is a clitic, and `1-2` is not a date."""

import io
import re
import warnings
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl

from tagsprout.formats.office.archives import open_archive
from tagsprout.formats.office.workbook_writer import MAX_ROWS

_ESCAPED = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_")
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
    # No text that we read has NUL, which parts the spellings in a pool of them.
    return _ESCAPED.sub(lambda escape: chr(int(escape[1], 16)).strip("\0"), str(value))
