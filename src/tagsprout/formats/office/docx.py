"""The paragraphs of a Word document, as they read with tracked changes accepted."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from tagsprout.core.annotations import Annotations, Coverage
from tagsprout.core.document import Prose
from tagsprout.core.errors import TagsproutError
from tagsprout.formats.office.archives import open_archive
from tagsprout.formats.xmltree import Element, decode_xml, elements

_KIND = "a Word document"
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted text, the second copy of a text box, reading aids above the line, and tab stops.
_NOT_TEXT = {"del", "moveFrom", "Fallback", "rt", "pPr"}
_OTHER_PARTS = re.compile(r"word/(header|footer|footnote|endnote|comment)(?:s|\d+)\.xml")
_HIDDEN = "\0"  # Stands for a symbol that only its font can tell. XML has no such character.


def read_docx(path: Path) -> Prose:
    """The body, with its tables and text boxes. Headers, footnotes and comments are left out."""
    with open_archive(path, ".docx") as data, zipfile.ZipFile(data) as archive:
        body = decode_xml(archive.read(_main_part(archive, path)), path)
        parts = filter(None, map(_OTHER_PARTS.fullmatch, archive.namelist()))
        left_out = [f"{p[1]}s" for p in parts if re.search(rb"<w:t[ >]", archive.read(p[0]))]
    paragraphs, spans, at = [], [], 0
    for element in elements(body, "document", {"p"}, _KIND, _NOT_TEXT):
        paragraph = "".join(_characters(element))
        if _HIDDEN in paragraph:
            _refuse_hidden_letters(paragraph, path)
            left_out.append("symbols in picture fonts")
        if paragraph := paragraph.replace(_HIDDEN, "").strip():
            paragraphs.append(f"{paragraph}\n\n")
            spans.append((at, at + len(paragraph)))
            at += len(paragraphs[-1])
    if not paragraphs:
        raise TagsproutError("There is no text in this document.", "Leave the file out.", path)
    coverage = Coverage({"body": "text"}, tuple(dict.fromkeys(left_out)))
    return Prose(
        str(path), "docx", "".join(paragraphs), tuple(spans), Annotations(coverage=coverage)
    )


def _refuse_hidden_letters(paragraph: str, path: Path) -> None:
    if found := re.search(r"\w{0,20}(?:(?<=\w)\0|\0(?=\w))\w{0,20}", paragraph):
        raise TagsproutError(
            f"The word '{found[0].replace(_HIDDEN, '□')}' has a letter that its font hides.",
            "Type the letter again in a Unicode font.",
            path,
        )


def _main_part(archive: zipfile.ZipFile, path: Path) -> str:
    """Word on the web names it `document2.xml`."""
    if "_rels/.rels" in archive.namelist():
        links = decode_xml(archive.read("_rels/.rels"), path)
        for link in elements(links, "Relationships", {"Relationship"}, _KIND):
            if link.get("Type").endswith("/officeDocument"):
                return link.get("Target").lstrip("/")
    return "word/document.xml"


def _characters(element: Element) -> Iterator[str]:
    for child in element.children():
        if child.name == "t":
            yield child.text
        elif child.name in _CHARACTERS:
            yield _CHARACTERS[child.name]
        elif child.name == "sym":
            yield _symbol(child)
        else:
            yield from _characters(child)


def _symbol(element: Element) -> str:
    """Word moves the codes of a font that is not Unicode to U+F000 and up."""
    code = next((v for name, v in element.attributes.items() if name.endswith("char")), "")
    is_unicode = re.fullmatch("(?i)(?!00[01]|d[89a-f]|f0)[0-9a-f]{4}", code)
    return chr(int(code, 16)) if is_unicode else _HIDDEN
