"""The paragraphs of a Word document, as they read with tracked changes accepted."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from tagsprout.core.document import Prose
from tagsprout.core.errors import TagsproutError
from tagsprout.formats.office.archives import open_archive
from tagsprout.formats.xmltree import Element, decode_xml, elements

_KIND = "a Word document"
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted text, the second copy of a text box, reading aids above the line, and tab stops.
_NOT_TEXT = {"del", "moveFrom", "Fallback", "rt", "pPr"}


def read_docx(path: Path) -> Prose:
    """The body, with its tables and text boxes. Headers, footnotes and comments are left out."""
    with open_archive(path, ".docx") as data, zipfile.ZipFile(data) as archive:
        body = decode_xml(archive.read(_main_part(archive, path)), path)
    paragraphs, spans, at = [], [], 0
    for element in elements(body, "document", {"p"}, _KIND, _NOT_TEXT):
        if paragraph := "".join(_characters(element)).strip():
            paragraphs.append(f"{paragraph}\n\n")
            spans.append((at, at + len(paragraph)))
            at += len(paragraphs[-1])
    if not paragraphs:
        raise TagsproutError("There is no text in this document.", "Leave the file out.", path)
    return Prose(str(path), "docx", "".join(paragraphs), tuple(spans))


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
        else:
            yield from _characters(child)
