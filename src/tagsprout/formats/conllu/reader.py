"""Finds the words of a CoNLL-U passage and checks its structure. The text itself is kept."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from tagsprout.core.arrays import Bools, Floats, Ints
from tagsprout.core.characters import INVISIBLE, SPACE, character_flags, code_points
from tagsprout.core.document import Document, Multiwords, Passage
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import BLANK, Column
from tagsprout.core.spans import corpus_of, intern_spans
from tagsprout.core.vocabulary import Vocabulary
from tagsprout.formats.cells import Lines, offsets_of, trim, with_tag_cells
from tagsprout.formats.conllu.annotations import ConlluAnnotator

ID, FORM, MISC = 0, 1, 9
TAG_COLUMNS = {"upos": 3, "xpos": 4}
OTHER_COLUMNS = {"lemma": 2, "xpos": 4, "feats": 5}

_WORD, _RANGE, _EMPTY_NODE, _INVALID = range(4)
_ID = re.compile(r"(0(?=\.)|[1-9][0-9]{0,8})(?:([-.])([1-9][0-9]{0,8}))?")
_TEXT = re.compile(r"(?m)^#[ \t]*text[ \t]*=(.*)")
SOURCE, CONFIDENCE = "TagSource=", "TagConfidence="
_DETAIL = re.compile(rf"(?<![^|])(?:{SOURCE}([^|]+)|{CONFIDENCE}([01](?:\.\d+)?))")


@dataclass(frozen=True, eq=False)
class Rows:
    """The lines that are neither comments nor blank. An ID is `first`, `first-last`, or
    `first.last`."""

    lines: Lines
    line: Ints
    sentence: Ints
    kind: Ints
    first: Ints
    last: Ints

    @cached_property
    def word_lines(self) -> Ints:
        return self.line[self.kind == _WORD]


def read_conllu(passage: Passage, column: str | None = None) -> Document:
    column = (column or "upos").lower()
    if column not in TAG_COLUMNS:
        raise TagsproutError(
            f"CoNLL-U has no tag column {column!r}.", "Give `column=` upos or xpos."
        )
    passage = replace(passage, text=mended(passage.text))
    codes = code_points(passage.text)
    rows = find_rows(passage, codes)
    _check_ids(passage, rows)
    spans = rows.lines.cells(rows.word_lines, FORM).astype(np.int32)
    passage.refuse_long_tokens(spans)
    corpus = corpus_of(codes, spans, offsets_of(rows.sentence[rows.kind == _WORD]))
    tags = rows.lines.cells(rows.word_lines, TAG_COLUMNS[column])
    corpus = with_tag_cells(corpus, codes, tags, passage)
    spaces = _spaces(codes, rows)
    annotator = ConlluAnnotator(column.upper(), passage.format)
    document = Document(passage.name, "conllu", passage.text, corpus, spans, annotator)
    return replace(document, spaces=spaces, multiwords=_multiwords(rows))


def mended(text: str) -> str:
    """Without the byte order marks of joined files, and with its last sentence closed."""
    if "\ufeff" in text:  # One character is far quicker to seek than two.
        text = text.replace("\n\ufeff", "\n").removeprefix("\ufeff")
    body = text.rstrip()
    closed = not body or text.count("\n", len(body)) > 1 or body[body.rfind("\n") + 1] == "#"
    if not closed:
        return text.removesuffix("\n") + "\n\n"
    return text if not text or text.endswith("\n") else text + "\n"


def find_rows(passage: Passage, codes: Ints) -> Rows:
    lines = Lines.of(codes)
    starts = lines.spans[:, 0]
    padding = character_flags(codes) & (SPACE | INVISIBLE) > 0
    blank = np.diff(trim(codes, lines.spans, padding))[:, 0] == 0
    comment = np.append(codes.take(starts[:-1]) == ord("#"), False)  # The last line is empty.
    is_row = ~blank & ~comment

    for line in np.flatnonzero(is_row & (lines.tab_count != MISC))[:1]:
        cause = f"A CoNLL-U line has 10 columns, and this one has {lines.tab_count[line] + 1}."
        raise passage.error(starts[line], cause, "Part the columns by tabs, or give `format=`.")
    for line in np.flatnonzero(is_row[:-1] & comment[1:])[:1] + 1:
        remedy = "Move it above the sentence, or put a blank line before it."
        raise passage.error(starts[line], "This comment is inside a sentence.", remedy)
    tabs = lines.tabs[:-1]
    following = codes[1:].take(tabs)
    bare = tabs[(following == ord("\t")) | (following == ord("\n"))]
    for tab in bare[is_row[np.searchsorted(starts, bare, side="right") - 1]][:1]:
        raise passage.error(tab, "A column is empty.", "Write _ for no value.")

    row_lines = np.flatnonzero(is_row)
    spellings, ids = intern_spans(codes, lines.cells(row_lines, ID))
    parsed = np.array([_parse_id(word) for word in spellings.words], np.int32).reshape(-1, 3)
    return Rows(lines, row_lines, np.cumsum(blank)[row_lines], *parsed.T.take(ids, axis=1))


def _parse_id(spelling: str) -> tuple[int, int, int]:
    if not (found := _ID.fullmatch(spelling)):
        return _INVALID, 0, 0
    kind = {None: _WORD, "-": _RANGE, ".": _EMPTY_NODE}[found[2]]
    return kind, int(found[1]), int(found[3] or 0)


def _check_ids(passage: Passage, rows: Rows) -> None:
    offsets = offsets_of(rows.sentence)
    so_far = np.append(0, np.cumsum(rows.kind == _WORD))
    earlier = np.repeat(so_far[offsets[:-1]], np.diff(offsets))
    before = so_far[:-1] - earlier  # Words above each row in its sentence.
    length = np.repeat(so_far[offsets[1:]], np.diff(offsets)) - earlier
    is_range, is_node = rows.kind == _RANGE, rows.kind == _EMPTY_NODE
    covered = np.maximum.accumulate(np.append(0, np.where(is_range, earlier + rows.last, 0)))[:-1]
    last_node = np.append(0, np.where(is_node, rows.last, 0))[:-1]
    last_node[offsets[:-1]] = 0

    faults = {
        "is not a number, a range or a decimal": rows.kind == _INVALID,
        "is out of order": ~is_node & (rows.first != before + 1),
        "is not a range of this sentence's words": is_range
        & ((rows.last < rows.first) | (rows.last > length) | (covered > so_far[:-1])),
        "is an empty node out of order": is_node
        & ((rows.first != before) | (rows.last != last_node + 1) | np.roll(is_range, 1)),
    }
    for row in np.flatnonzero(np.logical_or.reduce(list(faults.values())))[:1]:
        start, end = rows.lines.cells(rows.line[[row]], ID)[0]
        fault = next(name for name, found in faults.items() if found[row])
        raise passage.error(
            start,
            f"The ID {passage.text[start:end][:20]!r} {fault}.",
            "Number each sentence's words 1, 2, 3, with a blank line between sentences.",
        )


def _multiwords(rows: Rows) -> Multiwords:
    ranges = np.flatnonzero((rows.kind == _RANGE) & (rows.last > rows.first))
    firsts = rows.word_lines.searchsorted(rows.line[ranges])
    words = np.column_stack([firsts, firsts + rows.last[ranges] - rows.first[ranges] + 1])
    return Multiwords(words, rows.lines.cells(rows.line[ranges], FORM).astype(np.int32))


def _spaces(codes: Ints, rows: Rows) -> Bools:
    cells, ids = intern_spans(codes, rows.lines.cells(rows.line, MISC))
    glued = np.array(["SpaceAfter=No" in cell for cell in cells.words], bool)[ids]
    is_word = rows.kind == _WORD
    spaces = ~glued[is_word]
    ranges = np.flatnonzero(glued & (rows.kind == _RANGE))
    spaces[np.cumsum(is_word)[ranges] + rows.last[ranges] - rows.first[ranges]] = False
    return spaces


def read_cells(document: Document, column: int) -> Column:
    """One column of a CoNLL-U document's words."""
    codes = code_points(document.text)
    lines = Lines.of(codes)
    words = np.searchsorted(lines.spans[:, 0], document.spans[:, 0], side="right") - 1
    cells, ids = intern_spans(codes, lines.cells(words, column))
    return Column(cells.words, ids)


def read_column(documents: Sequence[Document], name: str) -> list[str]:
    """Each word's cell in one of `OTHER_COLUMNS`. Other formats have at most lemmas."""
    column: list[str] = []
    for document in documents:
        if document.format == "conllu":
            cells, ids = read_cells(document, OTHER_COLUMNS[name])
        elif name == "lemma" and (lemmas := document.lemmas):
            each = (lemmas.get(token, BLANK) for token in range(len(document.corpus)))
            vocabulary, ids = Vocabulary.intern(each)
            cells = vocabulary.words
        else:
            cells, ids = (BLANK,), np.zeros(len(document.corpus), np.int32)
        column += Column([" ".join(cell.split()) or BLANK for cell in cells], ids).tolist()
    return column


def sentence_texts(document: Document) -> list[str]:
    """Each sentence's `# text`, or ""."""
    starts = document.spans[document.corpus.offsets[:-1], 0]
    texts = {int(starts.searchsorted(one.start())): one[1] for one in _TEXT.finditer(document.text)}
    return [texts.get(sentence, "") for sentence in range(len(starts))]


@lru_cache(4096)
def parse_details(misc: str) -> tuple[str, float]:
    """A cell's source as it is written, or "", and its confidence, or 1."""
    source, confidence = "", "1"
    for found in _DETAIL.finditer(misc):
        source, confidence = found[1] or source, found[2] or confidence
    return source, float(confidence)


def read_details(document: Document) -> tuple[NDArray[np.object_], Floats]:
    """`parse_details` for each token of a document in any format."""
    details = [parse_details("")]
    ids: Ints = np.zeros(len(document.corpus), np.int32)
    if document.format == "conllu" and len(ids) and re.search("Tag[SC]", document.text):
        cells, ids = read_cells(document, MISC)
        details = [parse_details(cell) for cell in cells]
    sources, confidences = zip(*details, strict=True)
    return np.array(sources, object)[ids], np.array(confidences)[ids]
