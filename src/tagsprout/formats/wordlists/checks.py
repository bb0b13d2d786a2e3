"""The `check` column of a lexicon that we wrote, which shows the rows that a person has changed.

A check is made from the row's tags and then its word. It starts with a small letter for a guess.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, get_args

from tagsprout.core.labels import Source
from tagsprout.core.tagset import check_of
from tagsprout.core.vocabulary import word_key
from tagsprout.formats.office.tables import HEADER_DEPTH, Row

# "own" is any row of a table that is not ours. Of the rows that we wrote, "entry" repeats what a
# person said of the word, and "summary" sums up the tags that people gave its tokens.
RowKind = Literal["own", "changed", "entry", "summary", "guess"]
ALL_ROWS: tuple[RowKind, ...] = get_args(RowKind)
PEOPLES_ROWS = ALL_ROWS[:-1]
_PEOPLE = {source.label for source in Source if source != Source.MODEL}
_FIGURES = ("count", "confidence")


def row_check(word: str, tags: str, guess: bool) -> str:
    """The underscore keeps a spreadsheet from seeing a date or a number."""
    check = f"{_tags_check(tags)}_{_word_check(word)}"
    return check if guess else check[0].upper() + check[1:]


@lru_cache(1000)
def _tags_check(tags: str) -> str:
    return check_of(" ".join(re.findall("[^ ,;]+|^[,;]$", tags.upper())))


def _word_check(word: str) -> str:
    return check_of("".join(filter(str.isalpha, word_key(word).casefold())))


def our_header(rows: Sequence[Row]) -> Row | None:
    def is_ours(row: Row) -> bool:
        marked = row.columns(["check"]) or (row.columns(["source"]) and row.columns(_FIGURES))
        return bool(marked and row.columns(["word"]) and row.columns(["tags"]))

    header = next(filter(is_ours, rows[:HEADER_DEPTH]), None)
    labels = {source.label for source in Source}
    if header and any(
        _cell(row, header, "source") in labels or _is_check(_cell(row, header, "check"))
        for row in rows
    ):
        return header
    return None


def kinds_of(rows: Sequence[Row], header: Row, earlier: Sequence[Row] = ()) -> list[RowKind]:
    """Format 1 wrote no checks, so its rows are held against `earlier` ones with their figures."""

    def figures(row: Row, header: Row) -> tuple[str, ...]:
        numbers = (_cell(row, header, name).removesuffix(".0") for name in _FIGURES)
        return _cell(row, header, "word"), *numbers

    before = {figures(row, earlier[0]): _cell(row, earlier[0], "tags") for row in earlier}

    def kind(row: Row) -> RowKind:
        word, tags, source, check = (_cell(row, header, name) for name in _COLUMNS)
        of_tokens = source in (Source.INPUT.label, Source.TOKEN_ANSWER.label)
        repeated: RowKind = "summary" if of_tokens else "entry"
        if not _is_check(check):
            if before.get(figures(row, header), tags) != tags or not source:
                return "changed"
            return "guess" if source.casefold() == Source.MODEL.label.casefold() else repeated
        guess = check[0].islower()
        now = row_check(word, tags, guess)
        # Spreadsheets rewrite figures, and words that look like formulas.
        mangled = re.search(r"\d|^[#=+'-]|\ufffd|\?", word)
        # To respell a word is not to vouch for the tag that was guessed for it.
        if now[:3] != check[:3] or (now != check and not mangled and not guess):
            return "changed"
        confirmed = header.columns(["source"]) and (not source or source in _PEOPLE)
        return repeated if not guess else "changed" if confirmed else "guess"

    return list(map(kind, rows))


_COLUMNS = ("word", "tags", "source", "check")


def _is_check(cell: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z]\w\w_[a-z]\w\w", cell))


def _cell(row: Row, header: Row, name: str) -> str:
    at = header.cells.index(name) if name in header.cells else header.column([name])
    return row.cells[at].strip() if at is not None and at < len(row.cells) else ""
