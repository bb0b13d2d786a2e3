"""One token a line, as corpus tools and TreeTagger have it: the word, its tag, and perhaps more.

A blank line or a line of markup such as `</s>` parts the sentences. A line with a tab is always
a token, so a word such as `<script>` stays a word.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tagsprout.core.annotations import Annotations, Coverage, Translation
from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.characters import ENDS_SENTENCE, INVISIBLE, SPACE, character_flags, code_points
from tagsprout.core.document import Document, Passage
from tagsprout.core.errors import TagsproutError
from tagsprout.core.spans import corpus_of, intern_spans
from tagsprout.formats.cells import Lines, offsets_of, trim, with_tag_cells
from tagsprout.formats.recognition import OPENING_LENGTH

_ELEMENT = r"<(?P<end>/?)(?P<name>[A-Za-z][\w.:-]*)(?: [^\t\n]*)?/?>[ \t]*"
_OTHER = r"<!--(?:(?!-->|<!--)[^\t])*+-->[ \t]*|<[?!][^\t\n]*>[ \t]*|(?P<start>-DOCSTART-.*)"
# With spaces between the columns, `# SYM` is a token.
_COMMENTS = {False: r"# [^\t\n]*\S *", True: r"#(?=[^\t\n]*=|(?: +\S+){4}| new(?:doc|par))[^\t\n]*"}
_MARKUP = {
    spaced: re.compile(rf"(?m)^[ \ufeff]*+(?=[-<#])(?:{_ELEMENT}|{_OTHER}|{comment})$")
    for spaced, comment in _COMMENTS.items()
}
_TEXTS, _SENTENCES = {"doc", "text"}, {"s", "u", "sentence"}
_BLOCKS = {"p", "paragraph", *_TEXTS, *_SENTENCES}
_TOKEN, _BLOCK, _GLUE, _IGNORED = range(4)  # What a line is. Glue means no space here.
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9A-Fa-f]{1,6});")
_ATTRIBUTE = re.compile(r"""([\w.:-]{1,40})=(?:"([^"]*)"|'([^']*)')""")
_DECLARATION = re.compile(r"<!-- #vrt positional-attributes: (.*?) *-->")


@dataclass(frozen=True)
class _VerticalLayout:
    """A file's columns, as its opening shows them. Called, it finds a document's annotations."""

    names: tuple[str, ...]
    spaced: bool
    word: int
    tag: int

    @classmethod
    def of(cls, passage: Passage, column: str | None) -> "_VerticalLayout":
        opening = passage.opening or passage.text[:OPENING_LENGTH]
        rows = [row.strip() for row in _MARKUP[True].sub("", opening).split("\n") if row.strip()]
        spaced = sum(" " in row and "\t" not in row for row in rows) > len(rows) / 2
        width = max((len(row.split(None if spaced else "\t")) for row in rows), default=0)
        declared = found[1].split() if (found := _DECLARATION.search(opening)) else []
        names = (*declared, *(str(at + 1) for at in range(len(declared), max(width, 2))))
        wanted = [column or "", "upos", "pos", "tag", "xpos", names[1]]
        if column and column not in (*names, "upos", "xpos") and column.isdecimal():
            remedy = f"Give `column=` one of {', '.join(names[1:])}."
            raise TagsproutError(f"There is no column {column}.", remedy, passage.name)
        tag = next(names.index(name) for name in wanted if name in names)
        return cls(names, spaced, names.index("word") if "word" in names else 0, tag)

    def __call__(self, document: Document) -> Annotations:
        found: dict[str, dict[int, Any]] = defaultdict(dict)
        starts = document.spans[document.corpus.offsets[:-1], 0].astype(np.int64)
        for markup in _MARKUP[self.spaced].finditer(document.text):
            if markup["end"] or markup["name"] == "g":
                continue
            sentence = int(starts.searchsorted(markup.start()))
            for name, value in _said(markup) if sentence < len(starts) else ():
                found[name][sentence] = value
        roles = {self.word: "words", self.tag: "category"}
        for role, name in (("lemma", "lemmas"), ("gloss", "glosses")):
            if role in self.names:
                roles[self.names.index(role)] = role
                found[name] = self._column(document, self.names.index(role))
        shown = [f"column {name}" if name.isdecimal() else name for name in self.names]
        used = {shown[at]: role for at, role in roles.items()}
        coverage = Coverage(used, tuple(name for name in shown if name not in used), self.names[1:])
        return Annotations(**found, coverage=coverage)

    def codes(self, text: str) -> Ints:
        return code_points(re.sub(r"(?<=\S) (?= *\S)", "\t", text) if self.spaced else text)

    def _column(self, document: Document, column: int) -> dict[int, str]:
        lines = Lines.of(self.codes(document.text))
        rows = np.searchsorted(lines.spans[:, 0], document.spans[:, 0], side="right") - 1
        cells = (document.text[a:b].strip() for a, b in lines.cells(rows, column).tolist())
        return {token: cell for token, cell in enumerate(cells) if cell not in ("", "_")}


def _said(markup: re.Match[str]) -> Iterator[tuple[str, Any]]:
    """What a line of markup says of the sentence after it."""
    given = {key: html.unescape(a or b) for key, a, b in _ATTRIBUTE.findall(markup[0])}
    if markup["start"] or markup["name"] in _TEXTS:
        yield "titles", given.get("title") or given.get("id", "")
    elif found := re.match(r"# *sent_id *= *(\S.*)", markup[0]):
        yield "references", found[1].strip()
    elif markup["name"] in _SENTENCES:
        if reference := given.get("reference") or given.get("id"):
            yield "references", reference
        if speaker := given.get("speaker") or given.get("who"):
            yield "speakers", speaker
        times = given.get("start_ms", ""), given.get("end_ms", "")
        if all(re.fullmatch(r"\d{1,12}", time) for time in times):
            yield "times", tuple(map(int, times))
        if translations := tuple(
            Translation(text, given.get(key.replace("translation", "translation_language"), ""))
            for key, text in given.items()
            if text and re.fullmatch(r"translation(_\d+)?", key)
        ):
            yield "translations", translations


def read_vertical(passage: Passage, column: str | None = None) -> Document:
    """`column` is that of the tags, by its number or its declared name."""
    layout = _VerticalLayout.of(passage, column)
    text = passage.text
    if "&" in text and _ENTITY.search(text):
        text = re.sub(r"(?m)^(?![ \ufeff]*<)[^&\n]*&.*", _unescaped, text)
    return _read(Passage(passage.name, passage.format, text, passage.first_line), layout)


def _unescaped(line: re.Match[str]) -> str:
    """The tab keeps a word such as `<s>` from being taken for markup."""

    def character(entity: re.Match[str]) -> str:
        found = html.unescape(entity[0])
        return found if found.isprintable() and found.strip() else entity[0]

    return _ENTITY.sub(character, line[0]) + "\t" * ("\t" not in line[0])


def _read(passage: Passage, layout: _VerticalLayout) -> Document:
    codes = layout.codes(passage.text)
    table = character_flags(codes)
    padding = table & (SPACE | INVISIBLE) > 0
    lines = Lines.of(codes)
    filled = trim(codes, lines.spans, padding)
    blank = filled[:, 0] == filled[:, 1]
    markup = _markup(passage.text, lines, codes, filled, layout.spaced)
    rows = np.flatnonzero(~blank & (markup == _TOKEN))
    spans = trim(codes, lines.cells(rows, layout.word), padding)
    for start, _ in spans[spans[:, 0] == spans[:, 1]][:1]:
        raise passage.error(start, "This line has no word.", "Write the word, a tab, then its tag.")
    passage.refuse_long_tokens(spans)

    sentence = np.cumsum(blank | (markup == _BLOCK))[rows]
    if len(rows) and sentence[0] == sentence[-1] and not (markup == _BLOCK).any():
        sentence = _by_punctuation(table[codes[spans[:, 0]]] & ENDS_SENTENCE > 0)
    cells = trim(codes, lines.cells(rows, layout.tag), padding)
    _part_at_spaces(passage.text, spans, cells, np.flatnonzero(lines.tab_count[rows] == 0))
    corpus = with_tag_cells(corpus_of(codes, spans, offsets_of(sentence)), codes, cells, passage)
    glued = np.append(markup, _TOKEN)[rows + 1] == _GLUE
    return Document(passage.name, "vertical", passage.text, corpus, spans, layout, ~glued)


def _part_at_spaces(text: str, spans: Ints, cells: Ints, untabbed: Ints) -> None:
    """Among lines with tabs, `word TAG` is typed with a space if the others have that tag."""
    if 0 < len(untabbed) < len(spans):
        tags = {text[start:end] for start, end in cells.tolist()}
        for token in untabbed.tolist():
            start, end = spans[token].tolist()
            word, _, tag = text[start:end].rpartition(" ")
            if word and tag in tags:
                spans[token, 1], cells[token] = start + len(word.rstrip()), (end - len(tag), end)


def _markup(text: str, lines: Lines, codes: Ints, filled: Ints, spaced: bool) -> Ints:
    """What each line is. `filled` are the lines without their margins."""
    codes = code_points(text) if spaced else codes  # With the spaces as they were typed.
    kinds, pattern = np.full(len(filled), _TOKEN, np.int8), _MARKUP[spaced]
    rows = np.flatnonzero(filled[:, 0] < filled[:, 1])
    rows = rows[np.isin(codes[filled[rows, 0]], code_points("-<#"))]
    # Most such lines are alike, as `</s>` and `<g/>` are, so the first of each is looked at.
    _, alike = intern_spans(codes, lines.spans[rows])
    starts = lines.spans[rows[np.unique(alike, return_index=True)[1]], 0].tolist()
    kinds[rows] = np.array([_kind(pattern.match(text, at)) for at in starts], np.int8)[alike]
    if "<!--" in text:  # A comment may have several lines.
        comments = [match for match in pattern.finditer(text) if "\n" in match[0]]
        firsts = np.searchsorted(lines.spans[:, 0], [match.start() for match in comments])
        for first, match in zip(firsts.tolist(), comments, strict=True):
            kinds[first : first + match[0].count("\n") + 1] = _IGNORED
    return kinds


def _kind(line: re.Match[str] | None) -> int:
    if line is None or "\n" in line[0]:
        return _TOKEN
    if line["start"] or line["name"] in _BLOCKS:
        return _BLOCK
    return _GLUE if line["name"] == "g" else _IGNORED


def _by_punctuation(is_end: Bools) -> Ints:
    """Sentence numbers for a file that does not mark its sentences."""
    return np.cumsum(np.append(False, is_end[:-1] & ~is_end[1:]))
