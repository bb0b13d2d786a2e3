"""The time and memory of the whole `induce` command, and of starting the annotator after it.

`induce` has one thread unless more are stated, and only a first run has kernels to compile. The
longest texts are from NLTK's corpora, in eleven languages, so they have very many different words.
"""

import argparse
import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.cluster_speed import real_texts
from benchmarks.corpora import BROWN, treebanks
from benchmarks.peers import crfsuite_on_brown
from benchmarks.raw_text import opening
from benchmarks.speed import Cost, run


def induce(folder: Path, text: Path, clone: Path | None = None, threads: int = 1) -> Cost:
    project = folder / "project"
    shutil.rmtree(project, ignore_errors=True)
    return run("induce", text, "-o", project, "--ignore-tags", "--threads", threads, clone=clone)


def on_brown(folder: Path, version: str, clone: Path | None) -> None:
    """The annotator ends by bringing the results up to date. It has every core."""
    annotate = partial(run, "annotate", folder / "project", "--terminal", clone=clone, quiet=True)
    induce(folder, treebanks()[0].files()[0], clone)
    annotate(typed="NOUN\n")  # These compile the kernels.
    costs = {
        "`induce`": induce(folder, BROWN, clone),
        "the annotator's first question": annotate(),
        "the same, an answer and new results": annotate(typed="NOUN\n"),
        "`induce` again": run(
            "induce", BROWN, "--ignore-tags", "-o", folder / "project", clone=clone
        ),
    }
    for job, cost in costs.items():
        figures = f"{cost.wall:.1f} s, {cost.cpu:.1f} CPU s, {cost.megabytes:.0f} MB"
        print(f"Brown, {version}, {job}: {figures}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out Brown")
    parser.add_argument("--nltk-data", type=Path, help="real text, for ten times the size")
    parser.add_argument("--release", type=Path, help="a checkout of the version to compare with")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        wolof = next(treebank for treebank in treebanks() if "Wolof" in treebank.name)
        lines = (sentence.text for sentence in opening(wolof.sentences(), 30_000))
        (folder / "short.txt").write_text("\n".join(lines), encoding="utf-8")
        versions = {"the release": options.release} if options.release else {}
        for version, clone in {**versions, "this version": None}.items():
            for threads in (2, 1):
                os.environ["NUMBA_CACHE_DIR"] = str(folder / f"{version} {threads}")
                first, short = (induce(folder, folder / "short.txt", clone, threads) for _ in "12")
                print(
                    f"30,000 raw words, {version}, `--threads {threads}`: {short.cpu:.1f} CPU s, "
                    f"{short.megabytes:.0f} MB. The first run is {first.wall - short.wall:.1f} s "
                    f"longer, or {first.cpu - short.cpu:.1f} CPU s."
                )
            if not options.quick:
                on_brown(folder, version, clone)
        print(f"CRFsuite trains on Brown in {crfsuite_on_brown()['training_seconds']:.0f} CPU s.")
        if options.nltk_data:
            tenth, whole = (induce(folder, text) for text in real_texts(folder, options.nltk_data))
            print(
                f"{tenth.cpu:.1f} and {whole.cpu:.1f} CPU s, {whole.cpu / tenth.cpu:.1f} times; "
                f"{whole.megabytes:.0f} MB"
            )


if __name__ == "__main__":
    main()
