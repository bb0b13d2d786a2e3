"""Cuts a plain file into passages of a bounded size, at places where a sentence ends.

The cuts depend on the text alone, so any number of threads or machines reads the same corpus.
"""

from collections.abc import Iterable, Iterator
from itertools import product

import regex

from tagsprout.core.document import Passage
from tagsprout.formats.recognition import OPENING_LENGTH
from tagsprout.formats.table import Format

PASSAGE_LENGTH = 1_000_000
_NEAR = 100_000
_MAX_SENTENCE_LENGTH = 50_000_000


def cut_passages(
    blocks: Iterable[str], name: str, format: Format, copies: int = 1
) -> Iterator[Passage]:
    """At least one passage, even of an empty file. They are shorter if the caller is to make
    several `copies` of each."""
    usual = PASSAGE_LENGTH // copies
    line, continues, opening = 1, False, ""
    held: list[str] = []
    length, window = 0, usual
    for block in blocks:
        held.append(block)
        length += len(block)
        while length > window:
            text = "".join(held)
            cut = _last_cut(text, window, format)
            if cut is None:  # Read on to the end of the sentence.
                held, window = [text], window * 2
                if length > _MAX_SENTENCE_LENGTH:
                    cause = f"A sentence here is longer than {_MAX_SENTENCE_LENGTH:,} characters."
                    remedy = "Put a blank line after each sentence."
                    raise Passage(name, format.name, text, line).error(0, cause, remedy)
                continue
            yield Passage(name, format.name, text[:cut], line, continues, opening, ends=False)
            opening = opening or text[:OPENING_LENGTH]
            line, continues = line + text.count("\n", 0, cut), True
            held, length, window = [text[cut:]], length - cut, usual
    yield Passage(name, format.name, "".join(held), line, continues, opening)


def _last_cut(text: str, window: int, format: Format) -> int | None:
    # The near places come first, since searching all the way back costs as much as reading.
    for start, pattern in product((max(window - _NEAR, 0), 0), format.cuts):
        if found := regex.search(f"(?r){pattern}", text, pos=start, endpos=window):
            return found.end()
    return window if format.cut_anywhere else None
