"""Every format of text that we read or write. The commands and their help follow from `FORMATS`.

To add one, write its module and give it an entry here. The entries name their functions, which
are imported when first called, so that a command loads only the readers and writers that it uses.
"""

import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from tagsprout.core.errors import TagsproutError
from tagsprout.formats import recognition
from tagsprout.formats.recognition import matches, tagged_words

_BLANK_LINE = r"\n[ \t]*\n"
_STOP = r"\p{Sentence_Terminal}[\p{Pe}\p{Quotation_Mark}]*"
_SENTENCE_ENDS = (_STOP + r"[ \t]*\n", r"\w{6}" + _STOP + " ", _STOP + " ", "[。！？]")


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
    # Other formats' extensions under which it is found, and is then recognised.
    borrowed: tuple[str, ...] = ()
    # Patterns for where to cut a file into passages, best first. With none, it is read whole.
    cuts: tuple[str, ...] = ()
    cut_anywhere: bool = True  # As a last resort.
    # (a passage if it has cuts, or else a path, **options) -> Document or Prose
    read: Callable[..., Any] | None = None
    options: tuple[str, ...] = ()  # Which of encoding, column, tier and letters it takes.
    write: Callable[..., None] | None = None  # (stream, documents, tagging or None)
    encode: Callable[..., Any] | None = None  # (document, tagging or None, layout) -> its bytes
    # (documents, their joined corpus, its tagging, layouts) -> what `encode` gives for each, sooner
    encode_together: Callable[..., Any] | None = None
    write_lexicon: Callable[..., None] | None = None  # (stream, the bytes of a lexicon.tsv)
    write_dictionary: Callable[..., None] | None = None  # (stream, categories by word, language)
    # (path, tags, **options) -> the pieces of the file, tagged
    write_back: Callable[..., Iterable[bytes]] | None = None
    describe_import: Callable[..., str] | None = None  # (outcomes) -> what its program will take

    @property
    def streamed(self) -> bool:
        """Whether it is a plain file of lines, which may be of any size."""
        return bool(self.cuts)

    def is_called(self, name: str) -> bool:
        return name in (self.name, *self.other_names) or f".{name}" in self.extensions


def _lazy(function: str) -> Callable[..., Any]:
    resolved = cache(lambda: pkgutil.resolve_name(f"{__package__}.{function}"))
    return lambda *args, **kw: resolved()(*args, **kw)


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
    recognise=matches(r"(?m)^1(\t[^\t\n]+){9}$", "\t"),
    cuts=(_BLANK_LINE,),
    cut_anywhere=False,  # Only a whole sentence can be checked.
    read=_lazy("conllu:read_conllu"),
    options=("column",),
    write=_lazy("conllu:write_conllu"),
    encode=_lazy("conllu:conllu_bytes"),
    encode_together=_lazy("conllu:conllu_together"),
)
LINES = Format(
    "lines",
    "verse-a-line",
    recognise=matches(r"(?m)^<range> *$|\n{1000}", "<range>", "\n" * 1000),
    read=_lazy("plain.lines:read_lines"),
    options=("encoding",),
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
    LINES,
    Format(
        "conllup",
        "CoNLL-U Plus",
        (".conllup",),
        has_tags=True,
        recognise=recognition.is_conllu_plus,
        borrowed=CONLLU.extensions,
        cuts=CONLLU.cuts,
        cut_anywhere=False,
        read=_lazy("conllu.variants:read_conllu_plus"),
        options=("column",),
    ),
    CONLLU,
    Format(
        "conllx",
        "CoNLL-X",
        (".conllx",),
        has_tags=True,
        recognise=recognition.is_conllx,
        borrowed=(".conll",),
        cuts=CONLLU.cuts,
        cut_anywhere=False,
        read=_lazy("conllu.variants:read_conllx"),
        options=("column",),
    ),
    Format(
        "slash",
        "word/TAG",
        (".pos", ".slash"),
        other_names=("word/tag",),
        has_tags=True,
        recognise=tagged_words("/"),
        cuts=(r"\n", " "),
        read=_lazy("plain.slash:read_slash"),
        write=_lazy("plain.slash_writer:write_slash"),
        encode=_lazy("plain.slash_writer:slash_bytes"),
    ),
    Format(
        "underscore",
        "word_TAG",
        has_tags=True,
        recognise=tagged_words("_"),
        borrowed=(".pos", ".slash"),
        cuts=(r"\n", " "),
        read=_lazy("plain.slash:read_underscored"),
    ),
    Format(
        "vertical",
        "vertical",
        (".vert", ".vrt"),
        has_tags=True,
        recognise=recognition.is_vertical,
        borrowed=(".conll",),
        options=("column",),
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
        recognise=recognition.xml_with("interlinear-text"),
        read=_lazy("fieldwork.flex:read_flex"),
        options=("letters",),
        write_back=_lazy("fieldwork.flex_writer:write_flex"),
        describe_import=_lazy("fieldwork.flex_writer:describe_import"),
    ),
    Format(
        "elan",
        "ELAN",
        (".eaf",),
        has_tags=True,
        recognise=recognition.xml_with("ANNOTATION_DOCUMENT"),
        read=_lazy("fieldwork.elan:read_elan"),
        options=("tier", "letters"),
        write_back=_lazy("fieldwork.elan_writer:write_elan"),
    ),
    Format(
        "usfm",
        "USFM",
        (".usfm",),
        recognise=recognition.is_usfm,
        borrowed=(".sfm",),
        read=_lazy("fieldwork.usfm:read_usfm"),
        options=("encoding",),
    ),
    Format(
        "toolbox",
        "Toolbox",
        (".db", ".sfm", ".tbt"),
        has_tags=True,
        recognise=recognition.has_markers,
        read=_lazy("fieldwork.toolbox:read_toolbox"),
        options=("encoding", "tier", "letters"),
        write_back=_lazy("fieldwork.toolbox_writer:write_toolbox"),
    ),
    Format("docx", "Word", (".docx",), read=_lazy("office.docx:read_docx")),
    SPREADSHEET,
    Format("xlsx", "Excel", write_lexicon=_lazy("wordlists.lexicon:write_lexicon_workbook")),
    Format("tsv", "TSV", write_lexicon=lambda stream, table: stream.write(table)),
    Format("lift", "LIFT", write_dictionary=_lazy("wordlists.lift_writer:write_lift")),
)
FORMATS = {format.name: format for format in _ALL}
READABLE = {format.name: format for format in _ALL if format.read or format is TEXT}
FLEX = FORMATS["flex"]
WRITABLE = {
    f.name: f for f in _ALL if f.write or f.write_lexicon or f.write_dictionary or f.write_back
}
STREAM_WRITABLE = {format.name: format for format in _ALL if format.write}
EXTENSIONS = {suffix: format for format in READABLE.values() for suffix in format.extensions}


def suffix_of(path: Path) -> str:
    stem, dot, ending = path.name.lower().removesuffix(".gz").rpartition(".")
    return dot + ending if stem and ending else ""


def format_of(path: Path) -> Format | None:
    """The format that a file of this name is read in."""
    return EXTENSIONS.get(suffix_of(path))


def writable(name: str) -> Format | None:
    """The format for output that has this name or extension."""
    return next((format for format in WRITABLE.values() if format.is_called(name.lower())), None)


def output_format(to: str | None, output: object, default: Format | None = None) -> Format:
    """The one named `to`, or else the one that the extension of a path calls for."""
    by_extension = writable(suffix_of(output)[1:]) if isinstance(output, Path) else None
    if to and to.lower() == "lexicon":
        return by_extension if by_extension and by_extension.write_lexicon else FORMATS["tsv"]
    if format := writable(to) if to else by_extension or default:
        return format
    cause = f"There is no format called {to!r}." if to else "The format is not clear."
    raise TagsproutError(cause, f"Give `to=` one of {', '.join(WRITABLE)}.")


def names_of(wanted: Callable[[Format], object]) -> str:
    """The formats of some kind, for a sentence: `a, b or c`."""
    names = [format.name for format in _ALL if wanted(format)]
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
