"""The speed and memory of the whole `cluster` command, start-up included.

The peers are not packaged. Their times were measured on a machine on which CRFsuite trained on
Brown in 168 s, and are scaled here by its time on this one. `threads` needs two idle cores.
"""

import argparse
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.corpora import brown, real_lines
from benchmarks.peers import crfsuite_on_brown
from benchmarks.speed import Cost, run

PARTS = ("peers", "threads", "scaling", "types")


def cluster(path: Path, classes: int, *options: object, threads: int = 1) -> Cost:
    return run("cluster", path, "--classes", classes, "--threads", threads, *options)


def peers(text: Path) -> None:
    scale = crfsuite_on_brown()["training_seconds"] / 168
    for options, classes, peer, seconds in (
        ((), 45, "brown-cluster", 10.3),
        (("--fast",), 45, "brown-cluster", 10.3),
        (("--fast",), 200, "ClusterCat", 18.1),
    ):
        ours = min(cluster(text, classes, *options).cpu for _ in range(3))
        print(
            f"{' '.join(options) or 'Defaults'}, Brown, {classes} classes: {ours:.1f} CPU s; "
            f"{peer} {seconds * scale:.1f} s "
            f"(scaled), {seconds * scale / ours:.1f} times as long"
        )


def threads(text: Path) -> None:
    one, two = (cluster(text, 45, threads=count).wall for count in (1, 2))
    print(f"Brown, 45 classes, 1 and 2 threads: {one:.1f} and {two:.1f} s, {one / two:.2f} times")


def real_texts(folder: Path, nltk_data: Path) -> list[Path]:
    """A tenth of a long text, as every tenth line, and the whole of it."""
    lines = real_lines(nltk_data)
    for step in (10, 1):
        text = "\n".join(lines[::step])
        (folder / f"{step}.txt").write_text(text, encoding="utf-8")
        print(f"{len(text.split()):,} words between spaces")
    return [folder / "10.txt", folder / "1.txt"]


def scaling(folder: Path, nltk_data: Path) -> None:
    costs = [(cluster(p, 45, "--fast"), cluster(p, 17)) for p in real_texts(folder, nltk_data)]
    for name, short, long in zip(("--fast, 45 classes", "17 classes"), *costs, strict=True):
        print(
            f"{name}: {short.cpu:.1f} and {long.cpu:.1f} CPU s, {long.cpu / short.cpu:.1f} times; "
            f"{short.megabytes:.0f} and {long.megabytes:.0f} MB"
        )


def types(folder: Path, count: int) -> None:
    """Made-up text: copies of Brown in which each use of a rare word gets random first letters."""
    corpus, random, path = brown(), np.random.default_rng(0), folder / "types.tok"
    rare = corpus.counts[corpus.word_ids] < 20
    starts = ["".join(letters) for letters in random.choice(list("abcdefghijklmnop"), (999, 3))]
    seen: set[str] = set()
    tokens = 0
    with path.open("w", encoding="utf-8") as file:
        while len(seen) < count:
            drawn = zip(rare.tolist(), random.choice(starts, len(corpus)).tolist(), strict=True)
            for sentence in corpus.sentences():
                changes = zip(sentence, islice(drawn, len(sentence)), strict=True)
                words = [start * change + word for word, (change, start) in changes]
                seen.update(words)
                file.write(" ".join(words) + "\n")
            tokens += len(corpus)
    cost = cluster(path, 1000, "--fast")
    print(
        f"--fast, 1,000 classes, {len(seen):,} types in {tokens:,} made-up tokens: "
        f"{cost.cpu:.0f} CPU s, {cost.megabytes:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the word types")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--nltk-data", type=Path, help="the folder of real text for `scaling`")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        text = "".join(" ".join(words) + "\n" for words in brown().sentences())
        (folder / "brown.tok").write_text(text, encoding="utf-8")
        (folder / "warm.tok").write_text(text[:10_000], encoding="utf-8")
        cluster(folder / "warm.tok", 5)  # Compiles the kernels.
        if "peers" in arguments.only:
            peers(folder / "brown.tok")
        if "threads" in arguments.only:
            threads(folder / "brown.tok")
        if "scaling" in arguments.only and arguments.nltk_data:
            scaling(folder, arguments.nltk_data)
        elif "scaling" in arguments.only:
            print("Scaling is left out: it needs --nltk-data.")
        if "types" in arguments.only:
            types(folder, 100_000 if arguments.quick else 1_000_000)


if __name__ == "__main__":
    main()
