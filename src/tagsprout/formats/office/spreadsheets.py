"""A text kept in a table: an utterance in each row, as in CLDF's examples, or a word in each."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, groupby, pairwise
from pathlib import Path

import regex

from tagsprout.core.annotations import Coverage, Translation, counted
from tagsprout.core.document import Document, Prose
from tagsprout.core.errors import TagsproutError, UnclearPartError, as_known
from tagsprout.formats.fieldwork.interlinear import Transcript, Utterance, match_words
from tagsprout.formats.languages import translation_language
from tagsprout.formats.office import headings
from tagsprout.formats.office.tables import HEADER_DEPTH, Row, heading, is_workbook, read_rows
from tagsprout.formats.words import Word, has_letters, split_morphemes, stated

_SENTENCE_END = regex.compile(r"\p{STerm}+$")
_DEEPEST_HEADER = 6  # Further down, `word` is more likely a word of the text, or a gloss.
_TEXTS = (*headings.FORM, *headings.TEXT, *headings.HEADWORD)
_KNOWN = {*_TEXTS, *headings.TRANSLATION, *headings.GLOSS, *headings.TAG}
_ROLES = {
    "category": headings.TAG,
    "gloss": headings.GLOSS,
    "morphemes": headings.MORPHEMES,
    "lemma": headings.HEADWORD,
    "title": headings.TITLE,
    "speaker": headings.SPEAKER,
    "translation's language": ("meta language id",),
}
_OF_WORDS = ("morphemes", "gloss", "category", "lemma")
_LONGEST_REFERENCE = 40


@dataclass(frozen=True)
class _Columns:
    roles: Mapping[str, int]
    translations: Mapping[int, str]  # The language of each.
    by_word: bool = False

    @cached_property
    def analysed(self) -> bool:
        return not self.roles.keys().isdisjoint(_OF_WORDS)

    def cell(self, row: Row, role: str) -> str:
        return row[self.roles.get(role)]

    def pieces(self, row: Row, role: str) -> list[str]:
        """A cell with something for each word. CLDF parts them by tabs, or by `\\t` as typed."""
        cell = self.cell(row, role).replace("\\t", "\t")
        return [piece.strip() for piece in cell.split("\t")] if "\t" in cell else cell.split()


def read_sheet(
    path: Path, encoding: str = "utf-8", column: str | None = None, letters: str = ""
) -> Prose | Document:
    """`column` is a heading, a letter or a number. Without it, the column must be clear."""
    column = None if column in ("upos", "xpos") else column  # Those are meant for CoNLL-U files.
    rows = _rows(path, encoding, column)
    at, text = _find_text(rows, column)
    header = None if at is None else rows[at]
    body = rows if at is None else rows[at + 1 :]
    if header and len(header.filled) > 1:  # Joined tables repeat it. A lone heading is a word.
        body = [row for row in body if row.cells != header.cells]
    if header and ".csv" in path.name.lower():
        _refuse_cut_cells(header, body)
    columns = _find_columns(header, body, text) if header else _Columns({"text": text}, {})
    groups = list(_sentences(body, columns)) if columns.by_word else [[row] for row in body]
    utterances = _with_titles([_utterance(group, columns) for group in groups])
    if header:
        _report_languages(path, header, body)
    divided = any(utterance.words for utterance in utterances)
    coverage = _coverage(header, body, columns, _losses(rows[: at or 0], body, utterances, columns))
    return Transcript.of(utterances).read(path, "spreadsheet", letters, divided, coverage)


def translation_column(path: Path, encoding: str) -> str | None:
    """The heading to read a table of translations by, if it has no column headed as the text."""
    rows = read_rows(path, encoding, headed=_TEXTS)[:_DEEPEST_HEADER]
    for row in (row for row in rows if len(row.filled) > 1):
        others = [at for at in row.filled if at not in row.columns(headings.REFERENCE)]
        if set(others) & set(row.columns(_TEXTS)):
            break
        named = [at for at in others if translation_language(row.cells[at]) is not None]
        if named or len(others) == 1:
            return row.cells[(named or others)[0]]
    return None


def _rows(path: Path, encoding: str, column: str | None) -> list[Row]:
    named = column and _column_number(column) is None
    rows = read_rows(path, encoding, headed=[heading(column)] if column and named else _TEXTS)
    if not rows:
        raise TagsproutError("There is no text in this table.", "Leave the file out.", path)
    at = _find_header(rows, column)
    widths = {len(row.cells) for row in (rows if at is None else [rows[at]])}
    if is_workbook(path) or 1 not in widths or all(len(row.cells) == 1 for row in rows):
        return rows
    # One column, whose commas are text, if it has a heading or they are typed as in prose.
    lines = read_rows(path, encoding, delimiters="\t")
    if at is None and any(
        re.search(r'[,;](?![\s\d]|["”’](\s|$)|$)', row.cells[0]) for row in lines
    ):
        return rows
    quoted = {row.line: row for row in rows if len(row.cells) == 1}
    kept = (line for line in lines if line.cells != ('""',))
    return [
        quoted.get(line.line, line) if re.fullmatch('".*"', line.cells[0]) else line
        for line in kept
    ]


def _widest(rows: Sequence[Row]) -> Row:
    return max(rows[:HEADER_DEPTH], key=lambda row: len(row.filled))


def _named(row: Row, wanted: str | None) -> list[int]:
    name = "" if not wanted or wanted.isdigit() else wanted.strip().casefold()
    return [at for at in row.filled if row.cells[at].casefold() == name]


def _find_header(rows: Sequence[Row], wanted: str | None) -> int | None:
    widest = _widest(rows)
    for at, row in enumerate(rows[:HEADER_DEPTH]):
        # A lone letter may be a word of the text, further down.
        if _named(row, wanted) and (_column_number(wanted or "") is None or row is widest):
            return at
    # A title such as `Text 1` is alone in its row, above rows that are wider.
    headers = [at for at, row in enumerate(rows[:_DEEPEST_HEADER]) if row.columns(_KNOWN)]
    wide = [at for at in headers if len(rows[at].filled) > 1]
    return next(iter(wide or [at for at in headers if len(widest.filled) == 1 or at == 0]), None)


def _find_text(rows: Sequence[Row], wanted: str | None) -> tuple[int | None, int]:
    """The position of the header, if there is one, and the column of the text."""
    header, numbered = _find_header(rows, wanted), _column_number(wanted or "")
    if header is not None and (named := _named(rows[header], wanted)):
        return header, named[0]
    if numbered is not None and any(row.has(numbered) for row in rows[:HEADER_DEPTH]):
        return header, numbered
    if not wanted:
        text = None if header is None else _text_by_heading(rows[header + 1 :], rows[header])
        if text is not None:
            return header, text
        used = {column for row in rows for column in row.filled}
        if len(used) == 1:
            return header, used.pop()
    shown = _widest(rows)
    listed = ", ".join(f"{at + 1} '{shown.cells[at][:30]}'" for at in shown.filled[:20])
    cause = f"There is no column '{wanted}'." if wanted else "The column of the text is not clear."
    raise UnclearPartError(
        f"{cause} The columns are {listed}.",
        "Give its heading or its number to `column=`, or head it 'text'.",
        shown.place,
        shown.line,
    ).offering("column", (str(at + 1) for at in shown.filled))


def _text_by_heading(body: Sequence[Row], header: Row) -> int | None:
    """`Text` or `Sentence` may name or number the rows, with their words under another heading."""
    if (headed := header.column(_TEXTS)) is None:
        return None
    column = _fullest(body, header, headed)
    if column in header.columns(headings.WORD) or not _labels_rows(body, column):
        return column
    for other in header.columns(_TEXTS):
        if not _labels_rows(body, other):
            return other
    known = header.columns([*_KNOWN, *headings.REFERENCE, *chain.from_iterable(_ROLES.values())])
    unknown = (at for at in header.filled if translation_language(header.cells[at]) is None)
    return column if all(at in known or _labels_rows(body, at) for at in unknown) else None


def _labels_rows(body: Sequence[Row], column: int) -> bool:
    """Whether the cells, numbers aside, mostly repeat the one above."""
    cells = [
        re.sub(r"\d", "", cell) for row in body[:200] for cell in row.cells[column : column + 1]
    ]
    cells = [cell for cell in cells if cell] or [""]
    return len(list(groupby(cells))) <= max(len(cells) / 2, 1)


def _fullest(rows: Sequence[Row], header: Row, column: int) -> int:
    """Of the columns that are headed alike, such as `Text #` and `Text`, the one with most text."""
    alike = header.columns([heading(header.cells[column])])
    return max(alike, key=lambda at: sum(len("".join(row.cells[at : at + 1])) for row in rows))


def _column_number(wanted: str) -> int | None:
    if re.fullmatch("[A-Za-z]", wanted):
        return ord(wanted.upper()) - ord("A")
    return int(wanted) - 1 if re.fullmatch("[1-9][0-9]{0,2}", wanted) else None


def _refuse_cut_cells(header: Row, body: Sequence[Row]) -> None:
    for row in body:
        if row.filled[-1] >= len(header.cells):
            raise row.error(
                "This row has more cells than the header, so a comma may have cut its text.",
                "Put the text in quotation marks, or give each column a heading.",
            )


def _report_languages(path: Path, header: Row, body: Sequence[Row]) -> None:
    """A typologist's examples are of many languages. A corpus's may be of several dialects."""
    at = header.column(["language id"])
    if len(ids := list(dict.fromkeys(filter(None, (row[at] for row in body))))) > 1:
        logging.getLogger(__name__).warning(
            f"{as_known(path)} has rows in {len(ids):,} languages, such as {ids[0][:30]!r} and"
            f" {ids[1][:30]!r}, and they are read as one. If they are not, keep only one's rows."
        )


def _find_columns(header: Row, body: Sequence[Row], text: int) -> _Columns:
    roles = {"text": text}

    def claim(role: str, names: Sequence[str]) -> None:
        if (at := header.column(names)) is not None and at not in roles.values():
            roles[role] = at

    for role, names in _ROLES.items():
        claim(role, names)
    phrases = sum(" " in row[text] for row in body)
    analysed = roles.keys() & {"category", "lemma"} and phrases <= len(body) / 5
    by_word = bool(analysed) or text in header.columns(headings.WORD)
    claim("reference", headings.SENTENCE if by_word else headings.REFERENCE)
    if header.columns(["chapter"]) and header.columns(["verse"]):
        roles.pop("reference", None)
        for part in ("book", "chapter", "verse"):
            claim(part, [part])
    languages = {at: translation_language(header.cells[at]) for at in header.filled}
    free = {
        at: code for at, code in languages.items() if code is not None and at not in roles.values()
    }
    columns = _Columns(roles, free, by_word)
    if "gloss" in roles and not (by_word or _has_word_glosses(body, columns)):
        gloss = roles.pop("gloss")
        return replace(columns, translations=free or {gloss: ""})
    return columns


def _has_word_glosses(body: Sequence[Row], columns: _Columns) -> bool:
    """A column headed `gloss` may hold free translations, which match the words only by chance."""
    if columns.translations or columns.roles.keys() & {"morphemes", "category"}:
        return True
    glossed = [row for row in body if columns.cell(row, "gloss")]
    return sum(bool(_from_row(row, columns)) for row in glossed) > 0.8 * len(glossed)


def _sentences(rows: Sequence[Row], columns: _Columns) -> Iterator[Sequence[Row]]:
    """Divide at a new sentence number; with no such column, at an empty row or a full stop."""
    start, number = 0, _reference(rows[0], columns) if rows else ""
    for at, (before, row) in enumerate(pairwise(rows), 1):
        if columns.roles.keys() & {"reference", "verse"}:
            ends = _reference(row, columns) not in ("", number)
            number = _reference(row, columns) or number
        else:
            stopped = _SENTENCE_END.match(columns.cell(before, "text")[-1:])
            ends = row.line > before.line + 1 or bool(stopped)
        if ends:
            yield rows[start:at]
            start = at
    if rows:
        yield rows[start:]


def _reference(row: Row, columns: _Columns) -> str:
    if verse := columns.cell(row, "verse"):
        return f"{columns.cell(row, 'book')} {columns.cell(row, 'chapter')}:{verse}".strip()
    return columns.cell(row, "reference")


def _utterance(rows: Sequence[Row], columns: _Columns) -> Utterance:
    def first(column: int | None) -> str:
        return next(filter(None, (row[column] for row in rows)), "") if column is not None else ""

    stated_language = first(columns.roles.get("translation's language"))
    reference = _reference(rows[0], columns)
    # A column headed `sentence` may hold the sentence itself.
    is_label = len(reference) <= _LONGEST_REFERENCE and re.search(r"\d|^\S+$", reference)
    by_word = columns.by_word
    return Utterance(
        "" if by_word else columns.cell(rows[0], "text") or _analysis_as_text(rows[0], columns),
        [_from_word(row, columns) for row in rows] if by_word else _from_row(rows[0], columns),
        [
            Translation(first(at), code or stated_language)
            for at, code in columns.translations.items()
        ],
        " ".join(reference.split()) if is_label else "",
        " ".join(first(columns.roles.get("speaker")).split()),
        title=" ".join(first(columns.roles.get("title")).split()) or None,
    )


def _analysis_as_text(row: Row, columns: _Columns) -> str:
    return " ".join(columns.pieces(row, "morphemes"))


def _with_titles(utterances: Sequence[Utterance]) -> list[Utterance]:
    """A text starts where the title changes."""
    titled, current = [], None
    for utterance in utterances:
        titled.append(
            utterance._replace(title=None) if current and utterance.title == current else utterance
        )
        current = utterance.title or current
    return titled


def _word(form: str, analysis: str, gloss: str, category: str, lemma: str) -> Word:
    morphs = tuple(split_morphemes(analysis, gloss)) if analysis else ()
    return Word(form, stated(category), gloss, analysis, morphs, "" if lemma == "_" else lemma)


def _from_word(row: Row, columns: _Columns) -> Word:
    return _word(*(columns.cell(row, role) for role in ("text", *_OF_WORDS)))


def _from_row(row: Row, columns: _Columns) -> list[Word]:
    """A cell counts only if it has something for each word, with or without the punctuation."""
    lines = [columns.pieces(row, role) for role in _OF_WORDS] if columns.analysed else []
    if not any(lines):
        return []
    text = columns.cell(row, "text") or _analysis_as_text(row, columns)
    forms = lines[0] or text.split()
    if len(forms) not in map(len, lines):
        forms = list(filter(has_letters, forms))
    if not forms or len(forms) not in map(len, lines):
        return []
    cells = [line if len(line) == len(forms) else [""] * len(forms) for line in lines]
    return match_words(text, list(map(_word, forms, *cells)))


def _is_unmatched(row: Row, words: Sequence[Word], columns: _Columns) -> bool:
    has_categories = any(map(stated, columns.pieces(row, "category")))
    return (
        (has_categories and not any(word.category for word in words))
        or (bool(columns.cell(row, "gloss")) and not any(word.gloss for word in words))
        or (bool(columns.cell(row, "morphemes")) and not words)
    )


def _losses(
    above: Sequence[Row], body: Sequence[Row], utterances: Sequence[Utterance], columns: _Columns
) -> Iterator[str]:
    """What is left out of the columns that are read."""
    kinds = {"above the header": above}
    if columns.by_word:
        kinds["with no word"] = [row for row in body if not columns.cell(row, "text")]
    elif columns.analysed:
        pairs = zip(body, utterances, strict=True)
        unmatched = [row for row, each in pairs if _is_unmatched(row, each.words, columns)]
        kinds["of analysis that cannot be matched with the words"] = unmatched
    return (counted(len(rows), "row", kind, rows[0].line) for kind, rows in kinds.items() if rows)


def _coverage(
    header: Row | None, body: Sequence[Row], columns: _Columns, losses: Iterator[str]
) -> Coverage:
    filled = sorted({at for row in body for at in row.filled})
    choices = {at: header.cells[at] if header and header.has(at) else str(at + 1) for at in filled}
    names = {at: f"column {name}" if name.isdigit() else name for at, name in choices.items()}
    roles = {at: role for role, at in columns.roles.items()}
    roles |= dict.fromkeys(columns.translations, "translation")
    return Coverage(
        {name: roles[at] for at, name in names.items() if at in roles},
        (*(name for at, name in names.items() if at not in roles), *losses),
        tuple(choices.values()),
    )
