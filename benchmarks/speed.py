"""The speed and memory of the whole `tag` command, start-up included, beside CRFsuite's.

The text is Brown, repeated, and with `--nltk-data` also real text that has many more distinct
words. A shared machine's speed wanders, so the two sides of a ratio take five turns each, and the
median and the range of the five ratios are given. Threads and workers are timed by the clock, and
need two idle cores.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.corpora import BROWN, ROOT, brown, real_lines
from benchmarks.peers import crfsuite_on_brown, split_brown, tag_with_crfsuite

MEMORY_CAP = 4 << 30
PARTS = ("rates", "threads", "workers", "files", "memory", "help")
KINDS = {"tok": "tokenised", "txt": "raw"}
SECONDS, _TURNS = 10, 5
FILES, _SENTENCES_A_FILE = 1500, 5


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float


def environment(checkout: Path) -> dict[str, str]:
    """For a process that runs the package in that checkout."""
    return {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, [checkout / "src", ROOT]))}


def run(
    *arguments: object, clone: Path | None = None, quiet: bool = False, typed: str = ""
) -> Cost:
    """Runs the command from a small process, since a child inherits its parent's peak memory.

    `clone` is a checkout of another version, to run in place of this one.
    """
    command = [sys.executable, "-m", "tagsprout", *map(str, arguments)]
    figures = subprocess.check_output(
        [sys.executable, "-S", "-c", _MEASURE, *command],
        text=True,
        input=typed,
        env=environment(clone or ROOT),
        stderr=subprocess.PIPE if quiet else None,
    )
    wall, cpu, peak = map(float, figures.split())
    return Cost(wall, cpu, peak / (1e6 if sys.platform == "darwin" else 1e3))


_MEASURE = f"""
import resource, subprocess, sys, time
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_CAP}, {MEMORY_CAP}))
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def in_turns(first: Callable[[], float], second: Callable[[], float]) -> tuple[float, float, str]:
    """The median of each figure, and the ratio of the first to the second in words."""
    pairs = [(first(), second()) for _ in range(_TURNS)]
    ratios = sorted(one / other for one, other in pairs)
    one, other = map(median, zip(*pairs, strict=True))
    return one, other, f"{median(ratios):.2f} times ({ratios[0]:.2f} to {ratios[-1]:.2f})"


class Bench:
    def __init__(self, folder: Path, quick: bool, nltk_data: Path | None = None) -> None:
        self.folder, self.corpus, self.nltk_data = folder, brown(), nltk_data
        self.scale = 0.25 if quick else 1
        tokens = "".join(" ".join(words) + "\n" for words in self.corpus.sentences())
        raw = re.sub(r" (?=[.,;:?!)]|'')|(?<=``) |(?<=\() ", "", tokens)
        self.texts = {"tok": tokens, "txt": raw}

    def text(self, kind: str, millions: float) -> tuple[Path, int]:
        """A file of at least that many words, and their number."""
        copies = max(-int(-millions * 1e6 // len(self.corpus)), 1)
        path = self.folder / f"{copies}.{kind}"
        if not path.exists():
            with path.open("w", encoding="utf-8") as file:
                file.writelines([self.texts[kind]] * copies)
        return path, copies * len(self.corpus)

    def model(self, method: str = "crf") -> Path:
        path = self.folder / f"{method}.sprout"
        if not path.exists():
            run("train", BROWN, "--method", method, "-o", path)
            for kind, text in self.texts.items():  # Compiles the kernels.
                (self.folder / f"warm.{kind}").write_text(text[:10_000], encoding="utf-8")
                run("tag", path, self.folder / f"warm.{kind}")
        return path

    def rates(self) -> None:
        crfsuite_on_brown()
        _, test = split_brown(self.corpus)
        cases = [
            (method, KINDS[kind], *self.text(kind, 10 * self.scale))
            for method, kind in (("crf", "tok"), ("crf", "txt"), ("hmm", "tok"), ("brill", "tok"))
        ]
        if self.nltk_data:
            text = re.sub(r'(?=[.,;:!?()"]\s)', " ", "\n".join(real_lines(self.nltk_data)))
            (path := self.folder / "real.tok").write_text(text, encoding="utf-8")
            cases.append(("crf", "real tokenised", path, len(text.split())))
        for method, kind, path, words in cases:
            ours = partial(self._rate, method, path, words)
            rate, peer, ratio = in_turns(ours, lambda: tag_with_crfsuite(test)[1])
            print(
                f"{method}, {words:,} {kind} words: "
                f"{rate:,.0f} a CPU second to CRFsuite's {peer:,.0f}, {ratio}"
            )

    def _rate(self, method: str, path: Path, words: int) -> float:
        return words / self._cpu(path, method)

    def _cpu(self, path: Path, method: str = "crf") -> float:
        return run("tag", self.model(method), path, "--threads", 1).cpu

    def threads(self) -> None:
        self._one_against_two("--threads")

    def workers(self) -> None:
        self._one_against_two("--workers")

    def _one_against_two(self, option: str) -> None:
        """On a text that takes one thread `SECONDS`, as judged from two shorter ones."""
        texts = [self.text("tok", millions) for millions in (1, 10)]
        short, long = (run("tag", self.model(), path, "--threads", 1).wall for path, _ in texts)
        rate = (texts[1][1] - texts[0][1]) / (long - short)
        path, words = self.text("tok", (texts[1][1] + (SECONDS * self.scale - long) * rate) / 1e6)
        tag = partial(run, "tag", self.model(), path, option)
        one, two, ratio = in_turns(lambda: tag(1).wall, lambda: tag(2).wall)
        print(f"{option} 1 and 2, {words:,} words: {one:.1f} s and {two:.1f} s, {ratio}")

    def files(self) -> None:
        sentences = self.texts["txt"].splitlines(keepends=True)[: FILES * _SENTENCES_A_FILE]
        (source := self.folder / "short.txt").write_text("\n".join(sentences), encoding="utf-8")
        run("tag", self.model(), source, "-o", tagged := self.folder / "short.conllu")
        rows = re.sub(r"# .pos_checks.*\n", "", tagged.read_text(encoding="utf-8"))
        for kind, parts in ("txt", sentences), ("conllu", re.findall(r"(?s).+?\n\n", rows)):
            (folder := self.folder / kind).mkdir(exist_ok=True)
            for at in range(FILES):
                text = "".join(parts[at * _SENTENCES_A_FILE : (at + 1) * _SENTENCES_A_FILE])
                (folder / f"{at:04}.{kind}").write_text(text, encoding="utf-8")
            whole = self.folder / f"whole.{kind}"
            whole.write_bytes(b"".join(path.read_bytes() for path in sorted(folder.iterdir())))
            many, one, ratio = in_turns(partial(self._cpu, folder), partial(self._cpu, whole))
            print(f"{FILES:,} .{kind} files and one: {many:.2f} and {one:.2f} CPU s, {ratio}")

    def memory(self) -> None:
        for millions in (1, 10 * self.scale, 100 * self.scale):
            path, words = self.text("txt", millions)
            cost = run("tag", self.model(), path, "--threads", 2)
            print(
                f"{words:,} raw words on two threads: {cost.cpu:.1f} CPU s, {cost.megabytes:.0f} MB"
            )
        for kind, name in KINDS.items():
            path, words = self.text(kind, 10 * self.scale)
            cost = run("tag", self.model(), path, "--threads", 16)
            print(f"{words:,} {name} words with --threads 16: {cost.megabytes:.0f} MB")

    def help(self) -> None:
        cost = min((run("--help") for _ in range(5)), key=lambda cost: cost.wall)
        print(f"--help: {cost.wall:.2f} s, {cost.cpu:.2f} CPU s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a quarter of the text")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep models and texts")
    parser.add_argument("--nltk-data", type=Path, help="the folder of real text for `rates`")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.keep or Path(folder), arguments.quick, arguments.nltk_data)
        for part in arguments.only:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
