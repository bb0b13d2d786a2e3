"""When two files' ids name the same sentence or verse, however each spells them."""

import re
import tomllib
from functools import cache
from pathlib import Path

from tagsprout.core.vocabulary import word_key

_VERSES = re.compile(r"(.*:)(\d{1,3})[a-z]?(?:[-–,](\d{1,3})[a-z]?)?")
_IN_A_BOOK = re.compile(r"(\d?\D+)(\d{1,3})[:.,](\d.*)")
_ROMAN = re.compile(r"\A(i{1,3})[ .]")


def reference_keys(reference: str) -> list[str]:
    """One for each verse of a range. `Mark 1.1` and `MRK 1:1` have the same."""
    folded = word_key(reference).casefold().strip()
    key = "".join(folded.split())
    if (found := _IN_A_BOOK.fullmatch(folded)) and (code := _books().get(_bare(found[1]))):
        key = f"{code}{int(found[2])}:{''.join(found[3].split())}"
    if verses := _VERSES.fullmatch(key):
        first = int(verses[2])
        return [f"{verses[1]}{n}" for n in range(first, max(first, int(verses[3] or 0)) + 1)]
    return [key] if key else []


def _bare(book: str) -> str:
    """`II Sam. ` is `2sam`."""
    return re.sub(r"[\W_]", "", _ROMAN.sub(lambda numeral: str(len(numeral[1])), book))


@cache
def _books() -> dict[str, str]:
    table = tomllib.loads(Path(__file__).with_name("books.toml").read_text("utf-8"))
    return {
        _bare(name): code.lower()
        for code, names in table.items()
        for name in f"{code}, {names}".casefold().split(", ")
    }
