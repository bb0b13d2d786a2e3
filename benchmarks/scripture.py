"""A treebank's words, alone and beside a New Testament with its English; and the time it takes.

Only the treebank's words are scored. The translation is the World English Bible, and Manx has only
the Gospels.
"""

import tempfile
from pathlib import Path

from benchmarks.corpora import SHARED, treebanks
from benchmarks.no_labels import analysed, print_table
from benchmarks.speed import run
from tagsprout.core.tagset import UPOS
from tagsprout.evaluate.measures import accuracy
from tagsprout.evidence.parallel.matching import match_translation
from tagsprout.evidence.translations import translation_evidence
from tagsprout.pipeline.induction import fit_tagger
from tagsprout.project.reading import read_texts
from training.treebanks import Treebank

SCRIPTURE = SHARED / "corpora" / "scripture"
ENGLISH = SCRIPTURE / "English.tsv.gz"


def words_alone(treebank: Treebank, folder: Path) -> Path:
    path = folder / "words.conllu"
    blocks = (
        "".join(f"{at}\t{word}" + "\t_" * 8 + "\n" for at, (word, _) in enumerate(each.words(), 1))
        for each in treebank.sentences()
    )
    path.write_text("\n".join(blocks) + "\n", encoding="utf-8")
    return path


def measure(treebank: Treebank, testament: Path) -> list[float]:
    gold = treebank.gold().tags_in(UPOS)
    with tempfile.TemporaryDirectory() as folder:
        texts = read_texts([words_alone(treebank, Path(folder)), testament])
    pairs = match_translation(texts.documents, read_texts([ENGLISH]).documents[0], ENGLISH)
    both = analysed(treebank, texts.corpus)
    runs = (analysed(treebank), []), (both, []), (both, [translation_evidence(both, pairs)])
    tags = (fit_tagger(*run, threads=1).tagging.tags[: len(gold)] for run in runs)
    return [100 * accuracy(gold, each) for each in tags]


def print_costs(testament: Path) -> None:
    """Of the whole command. The first run only compiles the kernels."""
    translated = ("--translation", ENGLISH)
    for label, options in ("", translated), ("Alone", ()), ("With its translation", translated):
        with tempfile.TemporaryDirectory() as folder:
            cost = run("induce", testament, *options, "-o", Path(folder, "p"), "--threads", 1)
        if label:
            print(f"{label}: {cost.cpu:.1f} CPU s, {cost.megabytes:.0f} MB")


def main() -> None:
    found = {t: SCRIPTURE / f"{t.name.split('-')[0]}.tsv.gz" for t in treebanks()}
    rows = {
        t.name: measure(t, path) for t, path in found.items() if path.exists() and path != ENGLISH
    }
    print_table(["Alone", "With a New Testament", "And its translation"], rows)
    print_costs(SCRIPTURE / "Wolof.tsv.gz")


if __name__ == "__main__":
    main()
