"""A sample project, from a text that every Python has: the prose of its own help topics."""

import re
import tempfile
from pathlib import Path
from pydoc_data.topics import topics

from tagsprout.commands.induce import induce
from tagsprout.core.progress import Progress, silent
from tagsprout.project.folder import Project

_PROSE = re.compile(r"[A-Z][a-z ].* .* .* .*[.:]")
_CODE = re.compile(r">>>|::=|[-=*]{4}|\|")


def demo(output: str | Path = "demo", progress: Progress = silent) -> Project:
    """Make the project `output` from Python's own help text.

    `progress` is called with the name of each step and the share of the work that is done.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "python-help.txt"
        path.write_text(demo_text(), encoding="utf-8")
        return induce(path, output, progress=progress)


def demo_text() -> str:
    """The paragraphs that are sentences, once each, without the code and the tables."""
    blocks = (block for topic in topics.values() for block in re.split(r"\n\s*\n", topic))
    paragraphs = dict.fromkeys(" ".join(block.split()) for block in blocks)
    prose = (text for text in paragraphs if _PROSE.fullmatch(text) and not _CODE.search(text))
    return "\n\n".join(re.sub(r"\*(\w[\w -]*)\*", r"\1", text) for text in prose) + "\n"
