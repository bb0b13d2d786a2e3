"""Cuts a plain file into passages of a bounded size, at places where a sentence ends.

The cuts depend on the text alone, so any number of threads or machines reads the same corpus.
"""

from collections.abc import Iterable, Iterator
from itertools import product

import regex

from tagsprout.core.document import Passage

PASSAGE_LENGTH = 1_000_000
_NEAR = 100_000
_MAX_SENTENCE_LENGTH = 50_000_000

_BLANK_LINE = r"\n[ \t]*\n"
_STOP = r"\p{Sentence_Terminal}[\p{Pe}\p{Quotation_Mark}]*"
# For each format, the places to cut, best first.
_CUTS = {
    "text": (
        _BLANK_LINE,
        _STOP + r"[ \t]*\n",
        r"\w{6}" + _STOP + " ",
        _STOP + " ",
        "[。！？]",
        r"\n",
        r"\s",
    ),
    "tokens": (r"\n", " "),
    "slash": (r"\n", " "),
    "vertical": (_BLANK_LINE, r"\n</s>\n", r"\n\p{Sentence_Terminal}(\t.*)?\n", r"\n"),
    "conllu": (_BLANK_LINE,),
}
PLAIN_FORMATS = tuple(_CUTS)


def cut_passages(
    blocks: Iterable[str], name: str, format: str, copies: int = 1
) -> Iterator[Passage]:
    """At least one passage, even of an empty file. They are shorter if the caller is to make
    several `copies` of each."""
    usual = PASSAGE_LENGTH // copies
    line, continues = 1, False
    held: list[str] = []
    length, window = 0, usual
    for block in blocks:
        held.append(block)
        length += len(block)
        while length > window:
            text = "".join(held)
            cut = _last_cut(text, window, format)
            if cut is None:  # Only a whole sentence of CoNLL-U can be checked, so read on.
                held, window = [text], window * 2
                if length > _MAX_SENTENCE_LENGTH:
                    cause = f"A sentence here is longer than {_MAX_SENTENCE_LENGTH:,} characters."
                    remedy = "Put a blank line after each sentence."
                    raise Passage(name, format, text, line).error(0, cause, remedy)
                continue
            yield Passage(name, format, text[:cut], line, continues)
            line, continues = line + text.count("\n", 0, cut), True
            held, length, window = [text[cut:]], length - cut, usual
    yield Passage(name, format, "".join(held), line, continues)


def _last_cut(text: str, window: int, format: str) -> int | None:
    # The near places come first, since searching all the way back costs as much as reading.
    for start, pattern in product((max(window - _NEAR, 0), 0), _CUTS[format]):
        if found := regex.search(f"(?r){pattern}", text, pos=start, endpos=window):
            return found.end()
    return None if format == "conllu" else window
