"""An `.xlsx` file of one sheet, whose text stays text.

openpyxl takes ten times as long for a cell, and longer to import than a lexicon takes to write.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from string import ascii_uppercase
from typing import BinaryIO

from tagsprout.core.errors import TagsproutError
from tagsprout.formats.office.archives import pack

MAX_ROWS = 1_048_576  # The format's own limit.
# What XML cannot hold is written as `_x0001_`, and so is the start of text that looks like it.
_ESCAPED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-"
_PARTS = {"workbook": "sheet.main", "worksheets/sheet1": "worksheet", "styles": "styles"}
_TEXT, _HEADING = 1, 2  # Places in `cellXfs`. The number format 49 is Text.
_STYLES = f"""<styleSheet {_MAIN}>
<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="3"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>"""
_FROZEN_HEADER = """<sheetViews><sheetView workbookViewId="0">
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>
<selection pane="bottomLeft" activeCell="A1" sqref="A1"/></sheetView></sheetViews>"""

_Row = Sequence[str | float]


def write_workbook(stream: BinaryIO, title: str, header: _Row, rows: Iterable[_Row]) -> None:
    """Numbers stay numbers so that they sort, and all text is in text cells."""
    body = list(rows)
    if len(body) >= MAX_ROWS:
        raise TagsproutError(
            f"There are {len(body):,} rows, and a spreadsheet holds {MAX_ROWS:,}.",
            "Write a .tsv file instead.",
        )
    types = "".join(
        f'<Override PartName="/xl/{part}.xml" ContentType="{_TYPE}officedocument.spreadsheetml.'
        f'{kind}+xml"/>'
        for part, kind in _PARTS.items()
    )
    members = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{_TYPE}package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": _links(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _links(
            worksheet="worksheets/sheet1.xml", styles="styles.xml"
        ),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINKS}">'
        "<bookViews><workbookView/></bookViews>"
        f'<sheets><sheet name="{escape(title)}" sheetId="1" r:id="rId1"/></sheets></workbook>',
        "xl/styles.xml": _STYLES,
        "xl/worksheets/sheet1.xml": _sheet(header, body),
    }
    stream.write(pack({name: text.encode(errors="replace") for name, text in members.items()}))


def _links(**targets: str) -> str:
    links = "".join(
        f'<Relationship Id="rId{at}" Type="{_LINKS}/{kind}" Target="{target}"/>'
        for at, (kind, target) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def _sheet(header: _Row, body: Sequence[_Row]) -> str:
    columns = list(map(_column_name, range(max(map(len, [header, *body])))))
    # What is typed in later stays text too.
    layout = f'<col min="1" max="{len(header)}" width="18" customWidth="1" style="{_TEXT}"/>'
    lines = [f"<worksheet {_MAIN}>{_FROZEN_HEADER}<cols>{layout}</cols><sheetData>"]
    heading, text = (lambda value: _cell(value, _HEADING)), cache(_cell)
    for at, row in enumerate([header, *body], 1):
        number, cells = str(at), zip(columns, map(text if at > 1 else heading, row), strict=False)
        markup = "".join([f'<c r="{column}{number}"{cell}' for column, cell in cells])
        lines.append(f'<row r="{number}">{markup}</row>')
    return "".join([*lines, "</sheetData></worksheet>"])


def _column_name(at: int) -> str:
    return (_column_name(at // 26 - 1) if at >= 26 else "") + ascii_uppercase[at % 26]


def _cell(value: str | float, style: int = _TEXT) -> str:
    """All that follows its address."""
    if not isinstance(value, str):
        return f"><v>{value}</v></c>"
    if not value:
        return f' s="{style}"/>'
    text = escape(_ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", value))
    return f' s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
