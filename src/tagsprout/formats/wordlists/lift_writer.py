"""Words and their categories as LIFT 0.13, which FLEx imports into its lexicon."""

import re
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO
from xml.sax.saxutils import escape, quoteattr

from tagsprout.formats.decoding import read_bytes
from tagsprout.formats.xmltree import decode_xml, elements

_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_OID, "tagsprout")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_lift(stream: BinaryIO, entries: Mapping[str, Sequence[str]], writing_system: str) -> None:
    """An entry for each word, with a sense for each of its categories.

    FLEx knows entries and senses by their GUIDs. Ours follow from the word, so that importing a
    later export adds no entry twice.
    """
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<lift version="0.13" producer="Tagsprout">']
    for word, categories in sorted(entries.items()):
        guid = uuid.uuid5(_NAMESPACE, f"{writing_system} {word}")
        form = f"<form lang={quoteattr(writing_system)}><text>{escape(word)}</text></form>"
        lines.append(f'<entry id={quoteattr(f"{word}_{guid}")} guid="{guid}">')
        lines.append(f"  <lexical-unit>{form}</lexical-unit>")
        for category in categories:
            info = f"<grammatical-info value={quoteattr(category)}/>"
            lines.append(f'  <sense id="{uuid.uuid5(guid, category)}">{info}</sense>')
        lines.append("</entry>")
    stream.write(_NOT_IN_XML.sub("", "\n".join([*lines, "</lift>\n"])).encode())


def writing_system_of(path: Path) -> str | None:
    """The code that the words of a FLEx text or a LIFT dictionary have. Other files have none."""
    data = read_bytes(path)
    if not (root := re.search(rb"<(lift|document)[\s>]", data[:2000].replace(b"\0", b""))):
        return None
    wanted = {"lexical-unit", "item"}
    for element in elements(decode_xml(data, path), root[1].decode(), wanted, "XML from FLEx"):
        forms = [element] if element.get("type") == "txt" else element.children("form")
        for code in (form.get("lang") for form in forms):
            if code and not code.endswith("-audio"):
                return code
    return None
