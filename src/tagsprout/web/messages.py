"""The library's messages in the page's terms: its controls, and no commands or inner paths."""

import re
import textwrap
from pathlib import PurePath

from tagsprout.core.errors import TagsproutError

LONGEST = 700  # A message may quote what was sent, but never much of it.

_ROLES = {"dictionary": "Dictionary", "lexicon": "Word list", "hints": "Another tagger's tags"}
# What the page has in a command's place. A sentence that names any other is left out.
_PLACES = {
    r"to `tagsprout induce`": "to the project",
    r"`tagsprout tagset[^`]*`": "“Tags”",
    r"`tagsprout answers[^`]*`": "“Answers”",
    r"`tagsprout annotate[^`]*`": "“Annotate”",
}
_PARAMETER = re.compile(r"`([a-z_]+)=([^`\s]*)`")
_COMMAND = re.compile(r"`(tagsprout|induce|train)\b")
_FOLDERS = r"(?<!\S)(?:[A-Za-z]:\\|/)(?:[^\n/\\]+[/\\])+?"
_STORED_COPY = re.compile(_FOLDERS + r"inputs[/\\][0-9a-f]{16}[/\\]")
_CATEGORY_TABLE = re.compile(_FOLDERS + r"categories\.tsv")


def explain(error: Exception) -> str:
    if isinstance(error, OSError):
        cause = f"{error.strerror or error}."
        error = TagsproutError(cause, "Check that the disk has room.", error.filename)
    if not isinstance(error, TagsproutError):
        return f"Tagsprout has a fault, and could not do this ({type(error).__name__})."
    name = None if error.path is None else PurePath(error.path).name
    return plain(str(TagsproutError(error.cause, error.remedy, name, error.line)))


def plain(message: str) -> str:
    def control(found: re.Match[str]) -> str:
        if found[1] in _ROLES:
            return f"the project as “{_ROLES[found[1]]}”"
        return f"“{found[1].replace('_', ' ').capitalize()}” {found[2]}".rstrip()

    message = _CATEGORY_TABLE.sub("“Categories”", _STORED_COPY.sub("", message[: 3 * LONGEST]))
    for command, place in _PLACES.items():
        message = re.sub(command, place, message)
    sentences = re.split(r"(?<=\.) (?=[A-Z`])", message)
    kept = " ".join(sentence for sentence in sentences if not _COMMAND.search(sentence))
    return textwrap.shorten(_PARAMETER.sub(control, kept), LONGEST, placeholder="…")
