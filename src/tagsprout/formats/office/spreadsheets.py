"""A text kept in a spreadsheet's column: an utterance in each row, or a word in each row."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import regex

from tagsprout.core.annotations import Translation
from tagsprout.core.document import Document, Prose
from tagsprout.core.errors import TagsproutError
from tagsprout.formats.fieldwork.interlinear import Transcript, Utterance, Word, stated
from tagsprout.formats.office import headings
from tagsprout.formats.office.tables import HEADER_DEPTH, Row, heading, is_workbook, read_rows

_SENTENCE_END = regex.compile(r"\p{STerm}+$")
_DEEPEST_HEADER = 6  # Further down, `word` is more likely a word of the text, or a gloss.
_KNOWN = {*headings.TEXT, *headings.WORD, *headings.TRANSLATION, *headings.GLOSS, *headings.TAG}


class _Columns(NamedTuple):
    text: int
    category: int | None = None
    gloss: int | None = None
    translation: int | None = None
    sentence: int | None = None
    by_word: bool = False


def read_sheet(
    path: Path, encoding: str = "utf-8", column: str | None = None, letters: str = ""
) -> Prose | Document:
    """`column` is a heading, a letter or a number. Without it, the column must be clear."""
    column = None if column in ("upos", "xpos") else column  # Those are meant for CoNLL-U files.
    named = column and _column_number(column) is None
    headed = [heading(column)] if column and named else [*headings.TEXT, *headings.WORD]
    rows = read_rows(path, encoding, headed=headed)
    if not rows:
        raise TagsproutError("There is no text in this table.", "Leave the file out.", path)
    at, text = _find_text(rows, column)
    if at is not None and len(rows[at].cells) == 1 and not is_workbook(path):
        rows = read_rows(path, encoding, delimiters="\t")  # One column: its commas are text.
    columns = _Columns(text) if at is None else _other_columns(rows[at], text)
    body = rows if at is None else [row for row in rows[at:] if row.cells != rows[at].cells]
    if columns.by_word:
        utterances = [_from_words(sentence, columns) for sentence in _sentences(body, columns)]
    else:
        utterances = [_from_row(row, columns) for row in body]
    divided = any(utterance.words for utterance in utterances)
    return Transcript.of(utterances).read(path, "spreadsheet", letters, divided)


def _find_text(rows: Sequence[Row], wanted: str | None) -> tuple[int | None, int]:
    """The position of the header, if there is one, and the column of the text."""
    top = rows[:HEADER_DEPTH]
    widest = max(len(row.filled) for row in top)
    shown = next(row for row in top if len(row.filled) == widest)
    numbered = _column_number(wanted or "")
    if wanted and not wanted.isdigit():
        for at, row in enumerate(top):
            # A lone letter may be a word of the text, further down.
            named = [n for n in row.filled if row.cells[n].casefold() == wanted.strip().casefold()]
            if named and (numbered is None or row is shown):
                return at, named[0]
    # A title such as `Text 1` is alone in its row, above rows that are wider.
    headers = [at for at, row in enumerate(top[:_DEEPEST_HEADER]) if row.columns(_KNOWN)]
    wide = [at for at in headers if len(top[at].filled) > 1]
    header = next(iter(wide or [at for at in headers if widest == 1 or at == 0]), None)
    if numbered is not None and any(row.has(numbered) for row in top):
        return header, numbered
    if not wanted:
        if header is not None:
            headed = top[header].column((*headings.WORD, *headings.TEXT))
            if headed is not None:
                return header, _fullest(rows[header + 1 :], top[header], headed)
        used = {column for row in rows for column in row.filled}
        if len(used) == 1:
            return header, used.pop()
    listed = ", ".join(f"{at + 1} '{shown.cells[at][:30]}'" for at in shown.filled[:20])
    cause = f"There is no column '{wanted}'." if wanted else "The column of the text is not clear."
    raise shown.error(
        f"{cause} The columns are {listed}.",
        "Give its heading or its number to `column=`, or head it 'text'.",
    )


def _fullest(rows: Sequence[Row], header: Row, column: int) -> int:
    """Of the columns that are headed alike, such as `Text #` and `Text`, the one with most text."""
    alike = header.columns([heading(header.cells[column])])
    return max(alike, key=lambda at: sum(len("".join(row.cells[at : at + 1])) for row in rows))


def _column_number(wanted: str) -> int | None:
    if re.fullmatch("[A-Za-z]", wanted):
        return ord(wanted.upper()) - ord("A")
    return int(wanted) - 1 if re.fullmatch("[1-9][0-9]{0,2}", wanted) else None


def _other_columns(header: Row, text: int) -> _Columns:
    kinds = (headings.TAG, headings.GLOSS, headings.TRANSLATION, headings.SENTENCE)
    found = (header.column(names) for names in kinds)
    category, gloss, translation, sentence = (None if at == text else at for at in found)
    by_word = text in header.columns(headings.WORD)
    return _Columns(text, category, gloss, translation, sentence, by_word)


def _from_row(row: Row, columns: _Columns) -> Utterance:
    """Categories and glosses count only where a cell has one for each word."""
    text = row[columns.text]
    forms = text.split()
    categories, glosses = row[columns.category].split(), row[columns.gloss].split()
    translation = row[columns.translation] if text else ""
    if len(categories) != len(forms) or not forms:
        return Utterance(text, (), [Translation(translation or row[columns.gloss])])
    glosses = glosses if len(glosses) == len(forms) else [""] * len(forms)
    words = map(Word, forms, map(stated, categories), glosses)
    return Utterance(text, list(words), [Translation(translation)])


def _sentences(rows: Sequence[Row], columns: _Columns) -> Iterator[Sequence[Row]]:
    """Divide at a new sentence number; with no such column, at an empty row or a full stop."""
    start, number = 0, rows[0][columns.sentence] if rows else ""
    for at, (before, row) in enumerate(pairwise(rows), 1):
        if columns.sentence is None:
            ends = row.line > before.line + 1 or bool(
                _SENTENCE_END.match(before[columns.text][-1:])
            )
        else:
            ends = row[columns.sentence] not in ("", number)
            number = row[columns.sentence] or number
        if ends:
            yield rows[start:at]
            start = at
    yield rows[start:]


def _from_words(rows: Sequence[Row], columns: _Columns) -> Utterance:
    words = [
        Word(row[columns.text], stated(row[columns.category]), row[columns.gloss]) for row in rows
    ]
    translation = next(filter(None, (row[columns.translation] for row in rows)), "")
    return Utterance("", words, [Translation(translation)])
