"""Ways to know a format by a file's opening, without loading its reader."""

import re
from collections.abc import Callable

_LENGTH = 20_000
_TAG = r"[A-Z.,:_][!-.0-`{-~]{0,19}"  # Printable ASCII, with no small letter and no slash.
_ANY_TAG = r"[!-.0-~]{1,20}"


def matches(pattern: str) -> Callable[[str], bool]:
    return lambda head: bool(re.search(pattern, head[:_LENGTH]))


def tagged_words(pattern: str) -> Callable[[str], bool]:
    """`TAG` in the pattern stands for a tag."""
    return lambda head: _all_tagged(_whole(head, r"\S+"), pattern, 2)


def tagged_lines(pattern: str) -> Callable[[str], bool]:
    """Like `tagged_words`, for the lines that are not markup."""
    return lambda head: _all_tagged(
        [line for line in _whole(head, r"(?m)^.*\S.*") if not line.startswith("<")], pattern, 5
    )


def _whole(head: str, item: str) -> list[str]:
    """The opening's items, less the last if it may be cut short."""
    return re.findall(item, head[:_LENGTH])[: None if len(head) <= _LENGTH else -1]


def _all_tagged(items: list[str], pattern: str, fewest: int) -> bool:
    """Nearly all, so that one slip gets the reader's message, and not a reading as raw text."""

    def tags(shape: str) -> list[str]:
        item_with_tag = re.compile(pattern.replace("TAG", f"({shape})"))
        return [found[1] for item in items if (found := item_with_tag.fullmatch(item.strip()))]

    enough = max(fewest, 0.9 * len(items) - 1)
    # Small letters may be a gloss or the end of an address, but those seldom recur as tags do.
    any_case = tags(_ANY_TAG)
    return len(tags(_TAG)) >= enough or len(any_case) >= max(enough, 4 * len(set(any_case)))
