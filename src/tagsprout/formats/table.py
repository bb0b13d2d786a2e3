"""Every format of text that we read or write. The commands and their help follow from `FORMATS`.

To add one, write its module and give it an entry here. The entries name their functions, which
are imported when first called, so that a command loads only the readers and writers that it uses.
"""

import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_LENGTH = 20_000
_TAG = r"[A-Z.,:_][!-.0-`{-~]{0,19}"  # Printable ASCII, with no small letter and no slash.
_ANY_TAG = r"[!-.0-~]{1,20}"
_BLANK_LINE = r"\n[ \t]*\n"
_STOP = r"\p{Sentence_Terminal}[\p{Pe}\p{Quotation_Mark}]*"
_SENTENCE_ENDS = (_STOP + r"[ \t]*\n", r"\w{6}" + _STOP + " ", _STOP + " ", "[。！？]")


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


@dataclass(frozen=True)
class Format:
    """A kind of file. A function that it lacks is something that we cannot do with it."""

    name: str
    title: str  # What its users call it.
    extensions: tuple[str, ...] = ()
    other_names: tuple[str, ...] = ()  # For output, where the extensions also serve as names.
    has_tags: bool = False  # It is a format for tagged text.
    # Whether the opening of a file that is named as plain text is really in this format.
    recognise: Callable[[str], bool] | None = None
    # Patterns for where to cut a file into passages, best first. With none, it is read whole.
    cuts: tuple[str, ...] = ()
    cut_anywhere: bool = True  # As a last resort.
    # (a passage if it has cuts, or else a path, **options) -> Document or Prose
    read: Callable[..., Any] | None = None
    options: tuple[str, ...] = ()  # Which of encoding, column, tier and letters it takes.
    write: Callable[..., None] | None = None  # (stream, documents, tagging or None)
    encode: Callable[..., Any] | None = None  # (document, tagging or None, layout) -> its bytes
    write_lexicon: Callable[..., None] | None = None  # (stream, the path of lexicon.tsv)
    write_back: Callable[..., bytes] | None = None  # (path, tags, **options) -> the file, tagged

    @property
    def streamed(self) -> bool:
        """Whether it is a plain file of lines, which may be of any size."""
        return bool(self.cuts)

    def is_called(self, name: str) -> bool:
        return name in (self.name, *self.other_names) or f".{name}" in self.extensions


def _lazy(function: str) -> Callable[..., Any]:
    return lambda *args, **kw: pkgutil.resolve_name(f"{__package__}.{function}")(*args, **kw)


# Raw text has no reader: `segment` finds its words.
TEXT = Format(
    "text", "raw text", (".txt", ".text"), cuts=(_BLANK_LINE, *_SENTENCE_ENDS, r"\n", r"\s")
)
CONLLU = Format(
    "conllu",
    "CoNLL-U",
    (".conllu", ".conll"),
    other_names=("conll-u",),
    has_tags=True,
    recognise=matches(r"(?m)^1(\t[^\t\n]+){9}$"),
    cuts=(_BLANK_LINE,),
    cut_anywhere=False,  # Only a whole sentence can be checked.
    read=_lazy("conllu:read_conllu"),
    options=("column",),
    write=_lazy("conllu:write_conllu"),
    encode=_lazy("conllu:conllu_bytes"),
)
SPREADSHEET = Format(
    "spreadsheet",
    "spreadsheet",
    (".xlsx", ".csv", ".tsv"),
    read=_lazy("office.spreadsheets:read_sheet"),
    options=("encoding", "column", "letters"),
)
_ALL = (
    TEXT,
    Format(
        "tokens",
        "tokenised text",
        (".tok", ".tokens"),
        cuts=(r"\n", " "),
        read=_lazy("plain.tokens:read_tokens"),
    ),
    CONLLU,
    Format(
        "slash",
        "word/TAG",
        (".pos", ".slash"),
        other_names=("word/tag",),
        has_tags=True,
        recognise=tagged_words(".+/TAG"),
        cuts=(r"\n", " "),
        read=_lazy("plain.slash:read_slash"),
        write=_lazy("plain.slash_writer:write_slash"),
        encode=_lazy("plain.slash_writer:slash_bytes"),
    ),
    Format(
        "vertical",
        "vertical",
        (".vert", ".vrt"),
        has_tags=True,
        recognise=tagged_lines(r"\S+\tTAG(\t\S*)*"),
        cuts=(_BLANK_LINE, r"\n</s>\n", r"\n\p{Sentence_Terminal}(\t.*)?\n", r"\n"),
        read=_lazy("plain.vertical:read_vertical"),
        write=_lazy("plain.vertical_writer:write_vertical"),
        encode=_lazy("plain.vertical_writer:vertical_bytes"),
    ),
    Format(
        "jsonl",
        "JSON Lines",
        other_names=("jsonlines",),
        write=_lazy("plain.jsonl:write_jsonl"),
        encode=_lazy("plain.jsonl:jsonl_bytes"),
    ),
    Format(
        "flex",
        "FLEx",
        (".flextext",),
        has_tags=True,
        read=_lazy("fieldwork.flex:read_flex"),
        options=("letters",),
        write_back=_lazy("fieldwork.flex_writer:write_flex"),
    ),
    Format(
        "elan",
        "ELAN",
        (".eaf",),
        has_tags=True,
        read=_lazy("fieldwork.elan:read_elan"),
        options=("tier", "letters"),
        write_back=_lazy("fieldwork.elan_writer:write_elan"),
    ),
    Format(
        "toolbox",
        "Toolbox",
        (".db", ".sfm", ".tbt"),
        has_tags=True,
        recognise=matches(r"\A\s*\\_sh"),
        read=_lazy("fieldwork.toolbox:read_toolbox"),
        options=("encoding", "tier", "letters"),
        write_back=_lazy("fieldwork.toolbox_writer:write_toolbox"),
    ),
    Format("docx", "Word", (".docx",), read=_lazy("office.docx:read_docx")),
    SPREADSHEET,
    Format("xlsx", "Excel", write_lexicon=_lazy("wordlists.lexicon:copy_as_workbook")),
    Format("tsv", "TSV", write_lexicon=lambda stream, path: stream.write(path.read_bytes())),
)
FORMATS = {format.name: format for format in _ALL}
READABLE = {format.name: format for format in _ALL if format.read or format is TEXT}
WRITABLE = {f.name: f for f in _ALL if f.write or f.write_lexicon or f.write_back}
STREAM_WRITABLE = {format.name: format for format in _ALL if format.write}
EXTENSIONS = {suffix: format for format in READABLE.values() for suffix in format.extensions}


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def format_of(path: Path) -> Format | None:
    """The format that a file of this name is read in."""
    return EXTENSIONS.get(suffix_of(path))


def names_of(wanted: Callable[[Format], object]) -> str:
    """The formats of some kind, for a sentence: `a, b or c`."""
    names = [format.name for format in _ALL if wanted(format)]
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
