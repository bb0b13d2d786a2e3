"""A tiny project, and a person's ways of working on it, for the tests of what a project keeps."""

import re
import shutil
from functools import cache
from pathlib import Path

import tagsprout
from tagsprout.project.folder import Project
from tagsprout.session.session import Session
from tests.annotating import text, written_tags

ONE_CORE = tagsprout.Machines(1)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding="utf-8")
    return path


def add(project, *texts, **options):
    return tagsprout.induce(texts, project, machines=ONE_CORE, **options)


@cache
def _built(base):
    folder = base / "remembered" / "work"
    story = write(folder / "texts" / "a.txt", text(24))
    add(folder / "P", story.parent, lexicon=write(folder / "known.tsv", "mi\tPRON\n"))
    with Session(folder / "P") as session:
        session.answer_words({"ti": ["DET"]})
    return folder


def started(factory, folder):
    """`P`, made from `texts/a.txt` and `known.tsv`, with `ti` answered as DET."""
    shutil.copytree(_built(factory.getbasetemp()), folder, dirs_exist_ok=True)
    return folder / "P"


def rows(project):
    return written_tags(Project.open(project))


def said(project, word):
    """The tags and sources of a word's tokens."""
    return {(tag, source) for form, tag, source in rows(project) if form == word}


def peoples(project):
    return [(at, *row) for at, row in enumerate(rows(project)) if row[2] != "Model"]


def names(project):
    return [one.name for one in tagsprout.list_inputs(project)]


def answer(project, word, *tags):
    with Session(project) as session:
        session.answer_words({word: tags})


def retag(path, token, tag):
    """Correct one token of a CoNLL-U, word/TAG or vertical file, and touch nothing else."""
    cell = {".conllu": r"(?m)^\d+\t[^\t]+\t[^\t]+\t([^\t]+)", ".pos": r"\S+/(\S+)"}
    content = Path(path).read_text("utf-8")
    pattern = cell.get(Path(path).suffix, r"(?m)^[^<\s]+\t(\S+)")
    start, end = list(re.finditer(pattern, content))[token].span(1)
    write(Path(path), content[:start] + tag + content[end:])


def relist(path, word, tags):
    """Change a word's tags in a TSV lexicon, and leave the rest of its row."""
    content = Path(path).read_text("utf-8")
    write(Path(path), re.sub(rf"(?m)^{re.escape(word)}\t[^\t]*", f"{word}\t{tags}", content))
