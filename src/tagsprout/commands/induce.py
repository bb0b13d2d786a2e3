"""The main job: from texts to a project with a tagged corpus, a tagger, a lexicon and a report.

`demo` does it on a text that every Python has: the prose of its own help topics.
"""

import re
import tempfile
from dataclasses import replace
from pathlib import Path
from pydoc_data.topics import topics

from tagsprout.core.files import File, Files, as_paths
from tagsprout.core.progress import Progress, silent
from tagsprout.pipeline.induction import check_namer
from tagsprout.project.building import rebuild
from tagsprout.project.folder import Project
from tagsprout.project.manifest import RunOptions
from tagsprout.project.preparing import prepare_project
from tagsprout.project.reading import ALL_CORES, BY_EXTENSION, ReadOptions
from tagsprout.project.reading.machines import Machines

_PROSE = re.compile(r"[A-Z][a-z ].* .* .* .*[.:]")
_CODE = re.compile(r">>>|::=|[-=*]{4}|\|")


def induce(
    texts: Files,
    output: File,
    *,
    lexicon: File | None = None,
    dictionary: File | None = None,
    hints: File | None = None,
    encoder: str | None = None,
    encoder_classifier: File | None = None,
    namer: str = "learned",
    ignore_tags: bool = False,
    settings: File | None = None,
    letters: str = "",
    reading: ReadOptions = BY_EXTENSION,
    seed: int = 0,
    machines: Machines = ALL_CORES,
    progress: Progress = silent,
) -> Project:
    """Make a project from texts, or make it again and keep its answers and settings.

    Args:
        texts: Files or folders, in any format that Tagsprout reads.
        output: The project folder.
        lexicon: A table of words and their tags, which are never overruled.
        dictionary: Headwords and their categories, which also reach inflected forms.
        hints: Another tagger's output for the same text.
        encoder: A pretrained encoder's Hugging Face name, or its folder.
        encoder_classifier: The UPOS classifier for an encoder other than XLM-R base.
        namer: "learned" or "universals".
        ignore_tags: Neither keep nor learn from the tags that the texts have.
        settings: A `settings.toml` to take the place of the project's.
        letters: Marks and digits that are parts of words.
        reading: How to read the files, where their extensions are not enough.
        seed: The same seed and input give the same result.
        machines: The threads or Dask workers to use.
        progress: Called with the name of each step and the share of the work that is done.
    """
    check_namer(namer)
    given = {"lexicon": lexicon, "dictionary": dictionary, "hints": hints}
    given |= {"classifier": encoder_classifier, "settings": settings}
    files = {role: Path(file) for role, file in given.items() if file is not None}
    run = RunOptions(namer, seed, ignore_tags, encoder)
    with prepare_project(Path(output), as_paths(texts), reading, run, **files) as project:
        chosen = project.settings
        chosen = replace(chosen, orthography=chosen.orthography.with_letters(letters))
        if (reading.column or "").lower() == "xpos":
            chosen = replace(chosen, column="xpos")
        rebuild(project.with_settings(chosen), machines, progress)
    return Project.open(output)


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
