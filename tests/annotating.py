"""An invented language for the annotator's tests, whose true tags are known."""

import random

WORDS = {
    "DET": ["ti", "na"],
    "PRON": ["mi", "su"],
    "ADP": ["ko", "pe"],
    "ADJ": [f"{stem}el" for stem in ("bor", "dim", "gan", "lut")],
    "NOUN": [f"{a}{b}a" for a in ("kam", "tol", "rin", "des", "mur") for b in ("b", "st", "n")],
    "VERB": [f"{a}{b}is" for a in ("var", "hel", "pon", "zul") for b in ("k", "m", "d")],
}
# `lo` is a determiner before a noun, and a pronoun before a verb.
PATTERNS = [
    "DET NOUN VERB DET NOUN",
    "PRON VERB ADP DET ADJ NOUN",
    "lo/DET NOUN VERB",
    "lo/PRON VERB DET NOUN",
    "DET ADJ NOUN VERB PRON",
]
HEBREW = str.maketrans("abdeghiklmnoprstuvz", "אבדעגהיכלמנופרסתחשז")


def sentences(count=200, seed=0):
    choose = random.Random(seed).choice

    def word(slot):
        return tuple(slot.split("/")) if "/" in slot else (choose(WORDS[slot]), slot)

    return [[*map(word, choose(PATTERNS).split()), (".", "PUNCT")] for _ in range(count)]


def text(count=200, seed=0):
    return "".join(" ".join(word for word, _ in s) + "\n" for s in sentences(count, seed))


def main_tags():
    """An answer for every word, which takes `lo` for a determiner alone."""
    return {word: [tag] for sentence in sentences() for word, tag in sentence} | {"lo": ["DET"]}


def written_tags(project):
    """Each token of a project's `tagged.conllu`, as (word, tag, source)."""
    rows = (line.split("\t") for line in project.tagged_path.read_text("utf-8").splitlines())
    return [
        (row[1], row[3], row[9].partition("TagSource=")[2].partition("|")[0])
        for row in rows
        if len(row) == 10
    ]


def make_project(folder, content=None, name="project", **options):
    from tagsprout.commands.induce import induce

    source = folder / "story.tok"
    source.write_text(text() if content is None else content, encoding="utf-8")
    return induce([source], folder / name, **options)
