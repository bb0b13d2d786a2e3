"""The typed replies of Vilain's line interface.

`DT INDT` gives a word's tags, main tag first. `DT 4 INDT` tags line 4 as DT, and every other line
as INDT: a tag takes the line numbers that follow it, and the one tag with none is the default.
"""

import re
from dataclasses import dataclass

from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import Tagset

_LINES = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")


@dataclass(frozen=True)
class Reply:
    tags: tuple[str, ...]  # Those with no line numbers.
    by_line: dict[int, str]


def parse_reply(typed: str, tagset: Tagset, lines: int) -> Reply:
    parts: list[tuple[str, list[int]]] = []
    for item in _items(typed, tagset):
        if (numbers := _LINES.fullmatch(item)) and item not in tagset:
            first, last = sorted((int(numbers[1]), int(numbers[2] or numbers[1])))
            if not parts:
                raise TagsproutError("Line numbers follow their tag.", "Type the tag first.")
            if last >= lines:
                raise TagsproutError(f"There is no line {last}.", f"The last is {lines - 1}.")
            parts[-1][1].extend(range(first, last + 1))
        else:
            parts.append((find_tag(item, tagset), []))
    by_line: dict[int, str] = {}
    for tag, numbered in parts:
        for line in numbered:
            if by_line.setdefault(line, tag) != tag:
                raise TagsproutError(f"Line {line} has two tags.", "Give it one.")
    tags = tuple(dict.fromkeys(tag for tag, numbered in parts if not numbered))
    if by_line and len(tags) > 1:
        cause = f"{' and '.join(tags)} cannot both be the tag of the other lines."
        raise TagsproutError(cause, "Give line numbers to all but one tag.")
    return Reply(tags, by_line)


def find_tag(typed: str, tagset: Tagset) -> str:
    """The tag with that name in any case, or the only one that starts so."""
    if tag := tagset.match(typed):
        return tag
    starting = [name for name in tagset.names if name.casefold().startswith(typed.casefold())]
    if len(starting) == 1:
        return starting[0]
    meant = " or ".join(starting[:6]) or tagset.nearest(typed)
    raise TagsproutError(f"There is no tag {typed}.", f"Did you mean {meant}?")


def _items(typed: str, tagset: Tagset) -> list[str]:
    """Commas separate too, except in a tag's name."""
    pieces = ([item] if tagset.match(item) else item.split(",") for item in typed.split())
    return [piece for items in pieces for piece in items if piece]
