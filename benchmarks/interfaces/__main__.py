"""Words a CPU second through each command, reader, writer and Python call, on one thread.

A command is timed whole, with its start-up. With `--release`, a checkout of an earlier version is
timed beside this one. `speed` has the figures for threads, workers and memory. `annotate` and
`open` are timed by their pages, and `demo` is `induce` on a fixed text.

The model is a CRF trained on Brown. The rows that name a treebank use one trained on English EWT,
which also learns to split text.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from benchmarks.corpora import BROWN, ROOT, SHARED
from benchmarks.interfaces.calls import prepare
from benchmarks.interfaces.inputs import FILES, FOLDERS, LISTS, sentences_of, write_inputs
from benchmarks.peers import BROWN_MODEL, crfsuite_on_brown
from benchmarks.speed import environment, run
from tagsprout.project.reading import read_corpus

SIZES = (10_000, 100_000, 1_000_000)
_WARM = 1_000  # Each job is first run on this many words, which compiles its kernels.
_PATIENCE = 60  # The release skips a size that would take it more CPU seconds than this.
_TREEBANK = SHARED / "corpora/ud/English-EWT/dev.conllu.gz"
_TURN = 200  # Sentences.
_ONE = "--threads 1"
_TAG = f"tag {{model}} {_ONE} -o {{out}}"
_WRITTEN_BACK = {"text.flextext": "flex", "text.eaf": "elan", "glossed.eaf": "elan"}
_WRITTEN_BACK |= {"recordings": "elan", "text.db": "toolbox"}
_EXPORTS = ("conllu", "slash", "vertical", "jsonl", "xlsx", "tsv")

# A file's name stands for that input, and `project:NAME` for a project that was made from it.
# What starts with `call` is an entry of `calls.py`.
JOBS = {
    "CRFsuite, a sentence at a time": "call crfsuite text.tok {crfsuite}",
    "tag_words, a sentence at a time": "call each_words text.tok {model}",
    "NLTK, a sentence at a time": "call nltk text.tok {model}",
    "spaCy, a sentence at a time": "call spacy text.tok {model}",
    "Tagger.tag, a sentence at a time": "call each_raw text.txt {model}",
    "Tagger.tag, a sentence at a time, treebank": "call each_raw text.txt {treebank}",
    "tag_words, a sentence at a time, treebank, all columns": "call each_words text.tok {columns}",
    "tag_words, all at once, as tokens": "call all_words text.tok {model}",
    "tag_words, all at once, as a table": "call table_words text.tok {model}",
    "Tagger.tag, all at once, as tokens": "call all_raw text.txt {model}",
    "Tagger.tag, all at once, as a table": "call table_raw text.txt {model}",
    **{f"read_corpus {name}": f"call read {name} -" for name in FILES},
    **{f"tag {name}": f"{_TAG} {name}" for name in ("text.tok", "text.conllu", "text.txt", "tiny")},
    **{f"tag --to {to}": f"{_TAG} text.txt --to {to}" for to in _EXPORTS[1:]},
    **{f"tag {name} --to {to}": f"{_TAG} {name} --to {to}" for name, to in _WRITTEN_BACK.items()},
    **{f"induce {name}": f"induce {name} {_ONE} -o {{out}}" for name in ("text.txt", "tiny")},
    **{f"export --to {to}": f"export project:text.txt --to {to} -o {{out}}" for to in _EXPORTS},
    **{
        f"export {name} --to {to}": f"export project:{name} --to {to} -o {{out}}"
        for name, to in _WRITTEN_BACK.items()
    },
    "export --to lift": "export project:answered --to lift -o {out}",
    "tag --to lift": "tag project:answered text.txt --to lift -o {out}",
    **{f"read {name}": f"read {name}" for name in ("text.txt", *LISTS)},
    "read text.flextext --to conllu": "read text.flextext --to conllu -o {out}",
    "search": 'search project:text.txt [tag="ADJ"][tag="NOUN"]',
    "search, to xlsx": 'search project:text.txt [tag="ADJ"][tag="NOUN"] -o {out}.xlsx',
    "train": f"train text.conllu {_ONE} -o {{out}}",
    "evaluate": "evaluate text.conllu text.vert",
    "audit": f"audit text.conllu {_ONE}",
    "cluster": f"cluster text.txt {_ONE}",
    "name": f"name text.txt --classes {{classes}} {_ONE}",
    "simulate": f"simulate text.conllu --answers 50,200 {_ONE}",
    "rules": "rules {brill}",
    "inputs": "inputs project:text.txt",
    "answers": "answers project:text.txt",
    "tagset": "tagset project:text.txt",
    "merge": "merge project:merged project:text.txt",
}


@dataclass(frozen=True)
class Version:
    """A checkout, and the folder for what it makes."""

    checkout: Path
    folder: Path

    def made(self, path: Path, *arguments: object) -> Path:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            run(*arguments, "--threads", 1, "-o", path, clone=self.checkout, quiet=True)
        return path

    @property
    def model(self) -> Path:
        return self.made(self.folder / "brown.sprout", "train", BROWN)

    def argument(self, word: str, inputs: Path) -> object:
        own, text = self.folder / inputs.name, inputs / "text.txt"
        if word.startswith("{out}"):
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            return self.folder / "out" / word.format(out="result")
        if word.startswith("project:"):
            name = word.removeprefix("project:")
            given = {"answered": [text, "--lexicon", inputs.parent / "lexicon.tsv"]}
            given |= {"merged": [text]}
            return self.made(own / name, "induce", *given.get(name, [inputs / name]))
        brill = "train", inputs / "text.conllu", "--method", "brill"
        treebank, also = ("train", _TREEBANK), ("--also", "lemma,feats,xpos")
        makers = {
            "{model}": lambda: self.model,
            "{treebank}": lambda: self.made(self.folder / "treebank.sprout", *treebank),
            "{columns}": lambda: self.made(self.folder / "columns.sprout", *treebank, *also),
            "{crfsuite}": lambda: crfsuite_on_brown() and BROWN_MODEL,
            "{classes}": lambda: self.made(own / "classes.tsv", "cluster", text),
            "{brill}": lambda: self.made(own / "brill.sprout", *brill),
        }
        return makers[word]() if word in makers else inputs / word if word in _INPUTS else word

    def seconds(self, job: str, inputs: Path) -> float:
        arguments = [self.argument(word, inputs) for word in job.split()]
        if arguments[0] != "call":
            return run(*arguments, clone=self.checkout, quiet=True).cpu
        warm = inputs.with_name(str(_WARM)) / job.split()[2]
        command = [sys.executable, "-P", Path(__file__).with_name("calls.py"), *arguments[1:], warm]
        done = subprocess.run(
            list(map(str, command)), env=environment(self.checkout), capture_output=True, check=True
        )
        return float(done.stdout)

    def attempt(self, job: str, inputs: Path) -> float | None:
        with suppress(subprocess.CalledProcessError):
            return self.seconds(job, inputs)
        return None


_INPUTS = {*FILES, *LISTS, *FOLDERS}


def prepared(ours: Version, folder: Path, size: int, nltk_data: Path | None) -> tuple[Path, int]:
    """The folder of inputs of that size, and their true number of words."""
    if not (inputs := folder / str(size)).exists():
        write_inputs(inputs, sentences_of(ours.model, size, nltk_data))
        (folder / "lexicon.tsv").write_text("word\ttags\nthe\tDET\nand\tCCONJ\n", "utf-8")
    return inputs, len((inputs / "text.tok").read_text("utf-8").split())


def cells(
    job: str, ours: Version, release: Version | None, *texts: tuple[Path, int]
) -> Iterator[str]:
    (warm, _), *measured = texts
    ours.seconds(job, warm)
    if "crfsuite" in job or (release and release.attempt(job, warm) is None):
        release = None  # It lacks this command or format.
    pace = 0.0  # The release's seconds for a word.
    for inputs, words in measured:
        seconds, gain = ours.seconds(job, inputs), " (-)" * bool(release)
        if release and pace * words < _PATIENCE and (theirs := release.attempt(job, inputs)):
            gain, pace = f" ({theirs / seconds:.1f})", theirs / words
        yield f"{words / seconds:,.0f}{gain}"


def beside_crfsuite(ours: Version, inputs: Path) -> dict[str, float]:
    """Each job that takes a sentence at a time, as times CRFsuite's speed.

    They take turns in one process, so that a machine whose speed wanders slows them all alike.
    """
    calls = {}
    for name, job in JOBS.items():
        if "a sentence at a time" in name:
            _, kind, file, model = job.split()
            calls[name] = prepare(kind, inputs / file, str(ours.argument(model, inputs)))
    seconds = dict.fromkeys(calls, 0.0)
    for call, sentences in calls.values():
        call(sentences[:1])
    for at in range(0, len(sentences), _TURN):
        for name, (call, sentences) in calls.items():
            started = time.process_time()
            call(sentences[at : at + _TURN])
            seconds[name] += time.process_time() - started
    peer = seconds.pop("CRFsuite, a sentence at a time")
    return {name: peer / own for name, own in seconds.items()}


def heading(title: str, texts: list[tuple[Path, int]]) -> str:
    sizes = " | ".join(f"{words:,} words" for _, words in texts)
    return f"\n| {title} | {sizes} |\n|---|" + "--:|" * len(texts)


def pages(texts: list[tuple[Path, int]]) -> None:
    from benchmarks import annotation_speed

    print(f"\n{annotation_speed.HEADER}")
    for inputs, _ in texts:
        print(annotation_speed.measure(read_corpus(inputs / "text.tok").corpus), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the smallest size")
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES, help="in words")
    parser.add_argument("--only", default="", help="a pattern for jobs, `turns` or `pages`")
    parser.add_argument("--release", type=Path, help="a checkout of the version to compare with")
    parser.add_argument("--nltk-data", type=Path, help="real text, so that none is repeated")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep models and texts")
    options = parser.parse_args()
    sizes, started = options.sizes[: 1 if options.quick else None], time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        ours = Version(ROOT, folder / "ours")
        release = options.release and Version(options.release, folder / "release")
        texts = [prepared(ours, folder, size, options.nltk_data) for size in (_WARM, *sizes)]
        print("Words a CPU second.")
        if release:
            print(
                "In brackets is how many times the release's speed that is, where it has the job."
                f" A dash means that it would take over {_PATIENCE} s, or ran out of memory."
            )
        print(heading("Job", texts[1:]))
        for name, job in JOBS.items():
            if re.search(options.only, name):
                print(f"| {name} | {' | '.join(cells(job, ours, release, *texts))} |", flush=True)
        if re.search(options.only, "turns"):
            ratios = [beside_crfsuite(ours, inputs) for inputs, _ in texts[1:]]
            print(heading("Times CRFsuite's speed, taking turns with it", texts[1:]))
            for name in ratios[0]:
                print(f"| {name} | {' | '.join(f'{each[name]:.2f}' for each in ratios)} |")
        if re.search(options.only, "pages"):
            pages(texts[1:])
    print(f"\nThis run took {(time.monotonic() - started) / 60:.0f} minutes.")


if __name__ == "__main__":
    main()
