"""One token a line, as corpus tools and TreeTagger have it: the word, a tab, then its tag.

A blank line or a line of markup such as `</s>` parts the sentences. A line with a tab is always
a token, so a word such as `<script>` stays a word.
"""

from dataclasses import replace
from xml.sax.saxutils import unescape

import numpy as np
import regex

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.characters import ENDS_SENTENCE, INVISIBLE, SPACE, character_flags, code_points
from tagsprout.core.document import Document, Passage
from tagsprout.core.spans import corpus_of
from tagsprout.formats.cells import Lines, offsets_of, trim, with_tag_cells

_MARKUP = regex.compile(r"(?m)^[ \ufeff]*</?([A-Za-z][\w.:-]*)(?: [^\t\n]*)?/?>[ \t]*$")
_BLOCKS = {"s", "p", "doc", "text", "u", "sentence"}


def read_vertical(passage: Passage) -> Document:
    if "&" in passage.text:
        text = regex.sub(r"(?m)^.*\t.*", lambda line: unescape(line[0]), passage.text)
        passage = replace(passage, text=text)
    codes = code_points(passage.text if "\t" in passage.text else _with_tabs(passage.text))
    table = character_flags(codes)
    padding = table & (SPACE | INVISIBLE) > 0
    lines = Lines.of(codes)
    blank = np.diff(trim(codes, lines.spans, padding))[:, 0] == 0
    markup = _markup(passage.text, lines)
    rows = np.flatnonzero(~blank & (markup == ""))
    spans = trim(codes, lines.cells(rows, 0), padding)
    for start, _ in spans[spans[:, 0] == spans[:, 1]][:1]:
        raise passage.error(start, "This line has no word.", "Write the word, a tab, then its tag.")
    passage.refuse_long_tokens(spans)

    sentence = np.cumsum(blank | (markup == "block"))[rows]
    if len(rows) and sentence[0] == sentence[-1] and not (markup == "block").any():
        sentence = _by_punctuation(table[codes[spans[:, 0]]] & ENDS_SENTENCE > 0)
    cells = trim(codes, lines.cells(rows, 1), padding)
    corpus = with_tag_cells(corpus_of(codes, spans, offsets_of(sentence)), codes, cells, passage)
    glued = np.append(markup, "")[rows + 1] == "glue"
    return Document(passage.name, "vertical", passage.text, corpus, spans, spaces=~glued)


def _with_tabs(text: str) -> str:
    """Where every line has a space and none has a tab, spaces part the columns."""
    if regex.search(r"(?m)^ *[^<\s]\S* *$", text):
        return text
    return regex.sub(r"(?m)(?<=^ *\S+) |(?<=^ *\S+ +\S+) ", "\t", text)


def _markup(text: str, lines: Lines) -> Ints:
    """For each line: "block", "glue" (no space here), "other", or "" if it is not markup."""
    kinds = np.zeros(len(lines.spans), "U5")
    found = [(match.start(), match[1]) for match in _MARKUP.finditer(text)]
    places = np.searchsorted(lines.spans[:, 0], [start for start, _ in found])
    kinds[places] = ["block" if n in _BLOCKS else "glue" if n == "g" else "other" for _, n in found]
    return kinds


def _by_punctuation(is_end: Bools) -> Ints:
    """Sentence numbers for a file that does not mark its sentences."""
    return np.cumsum(np.append(False, is_end[:-1] & ~is_end[1:]))
