"""From raw text to every column, beside UDPipe 1 trained on the same files.

UDPipe takes over an hour to train, so its models are kept in `.cache/udpipe`, and its scores and
times in `results/udpipe.json`. It is trained only on a treebank that the file lacks.
`--quick` scores a few treebanks on their dev sets, without UDPipe. `--release` times a checkout
of another version too, with a model of its own.

Both train on `train`, and tag the `# text` lines of `test` joined by spaces. Scores are `udeval`'s
F1, ours and then UDPipe's, for each column that a third of the words have. Our times are CPU
seconds of the whole command on one thread, and UDPipe's are of its training or tagging call. Speed
is the better of two runs on a million words of each treebank's text, repeated.
"""

import argparse
import gzip
import io
import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from udtools import udeval
from ufal import udpipe

from benchmarks.corpora import CACHE, ROOT, treebanks
from benchmarks.speed import run
from tagsprout import load_model, save_model
from training.treebanks import Treebank

RESULTS = ROOT / "benchmarks" / "results" / "udpipe.json"
MEASURES = ("Words", "Sentences", "UPOS", "UFeats", "Lemmas", "XPOS")
COLUMNS = {"Lemmas": 2, "XPOS": 4, "UFeats": 5}
QUICK = ("Coptic-Scriptorium", "Vietnamese-VTB", "Welsh-CCG")
FEWEST_WORDS = 10_000
TIMED_WORDS = 1_000_000
TIMINGS = 2  # The quicker counts, so a first one may compile.

Scores = dict[str, float]


def conllu_of(bank: Treebank, split: str) -> str:
    return "".join(gzip.decompress(path.read_bytes()).decode() for path in bank.files(split))


def raw_text(bank: Treebank, *splits: str) -> str:
    return " ".join(sentence.text for sentence in bank.sentences(*splits))


def with_placeholder_tree(conllu: str) -> io.StringIO:
    rows = [line.split("\t") for line in conllu.split("\n")]
    for row in rows:
        if row[0].isdigit():
            row[6:9] = ("0", "root", "_") if row[0] == "1" else ("1", "dep", "_")
    return io.StringIO("\n".join(map("\t".join, rows)))


def score(gold: str, predicted: str) -> Scores:
    """`udeval`'s F1, for the columns that a third of the gold words have."""
    both = [udeval.load_conllu(with_placeholder_tree(text), "", {}) for text in (gold, predicted)]
    found = udeval.evaluate(*both)
    rows = [row for line in gold.split("\n") if (row := line.split("\t"))[0].isdigit()]
    return {
        name: round(100 * found[name].f1, 2)
        for name in MEASURES
        if name not in COLUMNS or np.mean([row[COLUMNS[name]] != "_" for row in rows]) >= 1 / 3
    }


def udpipe_model(bank: Treebank) -> tuple[Path, float]:
    """Its file, and the CPU seconds that it took to train."""
    path, times = (CACHE / "udpipe" / f"{bank.name}.{suffix}" for suffix in ("udpipe", "json"))
    if not times.exists():
        reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText(conllu_of(bank, "train"))
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.append(sentence)
        options = "epochs=30", udpipe.Trainer.DEFAULT, udpipe.Trainer.NONE
        error, started = udpipe.ProcessingError(), time.process_time()
        data = "morphodita_parsito", sentences, udpipe.Sentences()
        model = udpipe.Trainer.train(*data, *options, error)
        seconds = time.process_time() - started
        if error.occurred():
            raise RuntimeError(error.message)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            model if isinstance(model, bytes) else model.encode("utf-8", "surrogateescape")
        )
        times.write_text(json.dumps({"training_seconds": seconds}))
    return path, json.loads(times.read_text())["training_seconds"]


def run_udpipe(path: Path, bank: Treebank) -> tuple[str, float]:
    """Its CoNLL-U for the test text, and its words a CPU second."""
    model, text = udpipe.Model.load(str(path)), raw_text(bank, "test")
    steps = "tokenize", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.NONE, "conllu"
    started = time.process_time()
    tagged = udpipe.Pipeline(model, *steps).process(text)
    seconds = time.process_time() - started
    return tagged, len(bank.gold("test")) / seconds


def udpipe_results(bank: Treebank) -> Scores:
    kept = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    if bank.name not in kept:
        path, seconds = udpipe_model(bank)
        tagged, rate = run_udpipe(path, bank)
        costs = {"training_seconds": round(seconds, 1), "words_a_second": round(rate)}
        kept[bank.name] = score(conllu_of(bank, "test"), tagged) | costs
        RESULTS.write_text(json.dumps(kept, indent=1, sort_keys=True) + "\n")
    return kept[bank.name]


def our_results(bank: Treebank, split: str, folder: Path) -> Scores:
    """The whole commands, on one thread. The model stays in the folder."""
    model, text, output = (folder / f"{bank.name}.{end}" for end in ("sprout", "txt", "conllu"))
    options = "--also", "lemma,feats,xpos", "--threads", 1, "-o", model
    seconds = run("train", *bank.files("train"), *options).cpu
    text.write_text(raw_text(bank, split), encoding="utf-8")
    output.unlink(missing_ok=True)
    run("tag", model, text, "-o", output)
    found = score(conllu_of(bank, split), output.read_text(encoding="utf-8"))
    return found | {"training_seconds": seconds}


def our_rates(bank: Treebank, folder: Path, release: Path | None) -> list[float]:
    """Words a CPU second of the whole command: with every column, with UPOS alone, and with UPOS
    in the release, or else after the rules alone. The text is all of the treebank's, repeated."""
    words, text = len(bank.gold()), folder / "timed.txt"
    copies = -(-TIMED_WORDS // words)
    text.write_text(f"{raw_text(bank)}\n\n" * copies, encoding="utf-8")
    whole = load_model(folder / f"{bank.name}.sprout")
    tags_alone = replace(whole, columns=None)
    models = [folder / f"{name}.sprout" for name in (bank.name, "learned", "ruled")]
    save_model(tags_alone, models[1])
    if release:
        run("train", *bank.files("train"), "--threads", 1, "-o", models[2], clone=release)
    else:
        save_model(replace(tags_alone, splitter=None, multiwords=None), models[2])
    jobs = list(zip(models, (None, None, release), strict=True))
    seconds = [
        [run("tag", model, text, "--threads", 1, clone=clone).cpu for model, clone in jobs]
        for _ in range(TIMINGS)
    ]
    return (copies * words / np.min(seconds, axis=0)).tolist()


def print_scores(ours: dict[str, Scores], theirs: dict[str, Scores]) -> None:
    """Each cell has ours, then UDPipe's."""
    names = (*MEASURES, "training_seconds")
    print(f"| Treebank | {' | '.join(MEASURES)} | Training, CPU s |\n|---|{'--:|' * len(names)}")
    for bank in [*ours, "Mean"]:
        cells = []
        for name in names:
            banks = [each for each in ours if bank in (each, "Mean") and name in ours[each]]
            systems = [system for system in (ours, theirs) if system and banks]
            means = (np.mean([system[each][name] for each in banks]) for system in systems)
            cells.append(" / ".join(f"{mean:.1f}" for mean in means))
        print(f"| {bank} | {' | '.join(cells)} |")
    if theirs:
        ahead = sum(ours[bank]["UPOS"] > theirs[bank]["UPOS"] for bank in ours)
        ratios = [theirs[bank][names[-1]] / ours[bank][names[-1]] for bank in ours]
        print(f"\nOur UPOS is ahead on {ahead} of {len(ours)}.")
        print(f"We train {np.mean(ratios):.0f} times as fast, and at least {min(ratios):.0f}.\n")


def print_rates(
    banks: list[Treebank], theirs: dict[str, Scores], folder: Path, release: Path | None
) -> None:
    other = "the release" if release else "by rules alone"
    print(f"| Words a CPU second | UDPipe | Every column | UPOS | UPOS, {other} |")
    print("|---|--:|--:|--:|--:|")
    rows = []
    for bank in banks:
        # The machine's speed varies, so UDPipe is timed afresh wherever its model is at hand.
        model = CACHE / "udpipe" / f"{bank.name}.udpipe"
        peer = run_udpipe(model, bank)[1] if model.exists() else theirs[bank.name]["words_a_second"]
        rows.append([peer, *our_rates(bank, folder, release)])
        print(f"| {bank.name} | {' | '.join(f'{rate:,.0f}' for rate in rows[-1])} |", flush=True)
    peer, whole, learned, ruled = np.transpose(rows)
    lead, kept = whole / peer, learned / ruled
    print(f"\nEvery column is {lead.mean():.0f} times as fast, and at least {min(lead):.0f}.")
    print(f"UPOS alone keeps {kept.mean():.0%} of the speed, and at least {min(kept):.0%}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", nargs="+", metavar="TREEBANK")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep models and output")
    parser.add_argument("--release", type=Path, metavar="CHECKOUT")
    arguments = parser.parse_args()
    wanted = arguments.only or (QUICK if arguments.quick else None)
    banks = [bank for bank in treebanks() if not wanted or bank.name in wanted]
    banks = [bank for bank in banks if len(bank.gold("train")) > FEWEST_WORDS]
    theirs = {} if arguments.quick else {bank.name: udpipe_results(bank) for bank in banks}
    with tempfile.TemporaryDirectory() as temporary:
        folder, split = arguments.keep or Path(temporary), "dev" if arguments.quick else "test"
        print_scores({bank.name: our_results(bank, split, folder) for bank in banks}, theirs)
        if theirs:
            print_rates(banks, theirs, folder, arguments.release)


if __name__ == "__main__":
    main()
