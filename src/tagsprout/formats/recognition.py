"""Tells a format from the opening of a file whose name does not settle it."""

import re
from collections.abc import Callable
from pathlib import Path

from tagsprout.core.errors import TagsproutError

OPENING_LENGTH = 20_000
CONLLU_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_TAG = r"[A-Z.,:_][!-.0-`{-~]{0,19}"  # Printable ASCII, with no small letter and no slash.
_ANY_TAG = r"[!-.0-~]{1,20}"
_NO_TOKEN = re.compile(r"<|# .*=|-DOCSTART-")


def matches(pattern: str, *signs: str) -> Callable[[str], bool]:
    """`signs` are stretches of which any match has one. They are far quicker to seek."""
    return lambda head: (
        any(sign in head for sign in signs) and bool(re.search(pattern, head[:OPENING_LENGTH]))
    )


def tagged_words(mark: str) -> Callable[[str], bool]:
    """Words that this mark joins to their tags."""
    return lambda head: mark in head and _all_tagged(_whole(head, str.split), f".+{mark}TAG", 2)


def is_vertical(head: str) -> bool:
    lines = [line for line in _lines(head) if not _NO_TOKEN.match(line)]
    if "\t" in head and _all_tagged(lines, r"\S+ ?\t ?TAG(\t\S*)*", 3):
        return True
    # Short lines of prose have spaces too, so the tags must be well known, or unlike the words.
    rows = [line.split() for line in lines]
    widths = [len(row) for row in rows]
    if len(rows) < 3 or (width := max(set(widths), key=widths.count)) < 2:
        return False
    rows, enough = [row for row in rows if len(row) == width], max(3, 0.9 * len(lines) - 1)
    if len(rows) < enough:
        return False
    from tagsprout.formats.category_names import is_known_category

    shouted = sum(row[0].isupper() for row in rows) > len(rows) / 2
    capitals = {row[1] for row in rows if re.fullmatch(_TAG, row[1]) and not shouted}
    known = {tag for tag in {row[1] for row in rows} if is_known_category(tag)}
    tags = [row[1] for row in rows if row[1] in capitals or row[1] in known]
    names = {tag for tag in tags if tag[0].isalpha()}
    return len(tags) >= enough and len(names) > 1


def declared_columns(head: str) -> tuple[str, ...]:
    """Those that CoNLL-U Plus names in its first line."""
    found = re.match(r"\s*#\s*global\.columns\s*=(.*)", head)
    return tuple(found[1].split()) if found else ()


def is_conllu_plus(head: str) -> bool:
    return declared_columns(head) not in ((), CONLLU_COLUMNS)


def is_conllx(head: str) -> bool:
    """Numbered words, in fewer columns than CoNLL-U has."""
    if "\t" not in head:
        return False
    rows = [line for line in _lines(head) if not line.startswith("#")]
    short = [row for row in rows if re.fullmatch(r"\d+\t\S+\t[^\t]*\t\S{1,20}(\t[^\t]*){0,5}", row)]
    return bool(short) and short[0].startswith("1\t") and len(short) >= 0.9 * len(rows)


def is_usfm(head: str) -> bool:
    """Numbered verses, or a book's code and one of the markers that follow it."""
    head = head[:OPENING_LENGTH].lstrip()
    if not head.startswith("\\"):
        return False
    verses = re.search(r"(?m)^\\c\s+\d", head) and re.search(r"\\v\s+\d", head)
    book = re.match(r"\\id [1-4A-Z]{3}\b", head) and re.search(r"\n\\(mt|toc|ide|h|v)\d?\s", head)
    return bool(verses or book)


def has_markers(head: str) -> bool:
    """Toolbox's header, or else lines with backslash markers: one for text, or several kinds."""
    if "\\" not in head:
        return False
    lines = _lines(head)
    marked = [found[1].lower() for line in lines if (found := re.match(r"\\(\w+)(\s|$)", line))]
    has_text = not {"t", "tx", "txt", "text", "gla", "ref", "lx"}.isdisjoint(marked)
    is_marked = (has_text or len(set(marked)) > 2) and len(marked) > len(lines) / 2
    return head.lstrip().startswith("\\_sh") or is_marked


def xml_with(element: str) -> Callable[[str], bool]:
    return matches(rf"\A\s*(?=<)(?s:.*)<{element}[\s/>]", "<")


def refuse_other_kinds(head: str, name: str) -> None:
    """Stop at a file that is in no format of ours, and would make nonsense as raw text."""
    start = head[:OPENING_LENGTH].lstrip()
    if start.startswith(("{\\rtf", "%PDF-")):
        raise TagsproutError("This is not plain text.", "Save it as .txt or .docx.", name)
    if xml_with("lift")(start):
        raise dictionary_error(name)
    if start.startswith("<?xml"):
        kind = "XML that is neither FLEx's nor ELAN's"
    elif re.match(r'(\[\s*)?\{\s*"[^"\n]*"\s*:', start):
        kind = "JSON, which is not read"
    else:
        return
    remedy = "Give its text in another format, or give `format=text` to read it as it stands."
    raise TagsproutError(f"This is {kind}.", remedy, name)


def dictionary_error(path: Path | str) -> TagsproutError:
    remedy = "Give it to `dictionary=`. Only `tagsprout induce` takes one."
    return TagsproutError("This is a dictionary, not a text.", remedy, path)


def _lines(head: str) -> list[str]:
    return _whole(head, lambda text: list(filter(None, map(str.strip, text.split("\n")))))


def _whole(head: str, split: Callable[[str], list[str]]) -> list[str]:
    """The opening's items, less the last if it may be cut short."""
    return split(head[:OPENING_LENGTH])[: None if len(head) <= OPENING_LENGTH else -1]


def _all_tagged(items: list[str], pattern: str, fewest: int) -> bool:
    """Nearly all, so that one slip gets the reader's message, and not a reading as raw text."""

    def tags(shape: str) -> list[str]:
        item_with_tag = re.compile(pattern.replace("TAG", f"({shape})"))
        return [found[1] for item in items if (found := item_with_tag.fullmatch(item))]

    enough = max(fewest, 0.9 * len(items) - 1)
    # Small letters may be a gloss or the end of an address, but those seldom recur as tags do.
    any_case = tags(_ANY_TAG)
    return len(tags(_TAG)) >= enough or len(any_case) >= max(enough, 4 * len(set(any_case)))
