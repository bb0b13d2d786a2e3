"""Accuracy from simulated answers, each treebank with a namer that has not seen its family."""

import argparse
from collections.abc import Iterator

import numpy as np

from benchmarks.corpora import treebanks
from benchmarks.no_labels import analysed
from tagsprout.annotate.estimate import blind_sample, estimate_accuracy
from tagsprout.commands.simulate import Plan, Trial
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.naming.analysis import Analysis

COUNTS = (50, 200, 1000)
CHECKS = (20, 50, 200)
RUNS = 50
Row = tuple[str, list[float]]


class Bench:
    def __init__(self, analysis: Analysis, gold: Corpus) -> None:
        self.analysis = analysis
        self.gold = gold

    def trial(self, **plan) -> Trial:
        return Trial(self.analysis, self.gold, Plan(**plan), threads=1)

    def curve(self, words, **plan) -> list[float]:
        trial = self.trial(**plan)
        return [trial.score(trial.answer(words[:count])) for count in COUNTS]

    def queues(self) -> Iterator[Row]:
        trial = self.trial()
        yield "Look-up, by frequency", self.curve(trial.histogram, tagger="lookup")
        yield "Default, by frequency", self.curve(trial.histogram)
        yield "Default, by expected gain", self.curve(trial.by_gain(COUNTS[-1]))

    def noise(self) -> Iterator[Row]:
        trial = self.trial(noise=0.1)
        for queue, words in (("frequency", trial.histogram), ("gain", trial.by_gain(COUNTS[-1]))):
            for tagger in ("lookup", "default"):
                yield f"{tagger}, by {queue}", self.curve(words, tagger=tagger, noise=0.1)

    def kinds(self) -> Iterator[Row]:
        trial = self.trial()
        for kind, label in (("main", "The main tag"), ("all", "All tags"), ("tokens", "By token")):
            yield label, self.curve(trial.histogram, kind=kind)
        yield "Running text", [trial.score(trial.read_text(count)) for count in COUNTS]

    def singletons(self) -> Iterator[Row]:
        for label, tagger, kind in (
            ("Brill 1995, all tags", "brill", "all"),
            ("Default, all tags", "default", "all"),
            ("Default, main tag", "default", "main"),
        ):
            trial = self.trial(tagger=tagger, kind=kind)
            words = trial.histogram
            whole, cut = (trial.score(trial.answer(w)) for w in (words, words[: trial.repeated]))
            yield label, [whole, cut, whole - cut, 1 - trial.repeated / len(words)]

    def guessers(self) -> Iterator[Row]:
        trial = self.trial()
        for source, share in trial.suggestion_rates(trial.histogram[: COUNTS[-1]]).items():
            yield source, [share]

    def interval(self) -> Iterator[Row]:
        trial = self.trial()
        tags = trial.tag(trial.answer(trial.histogram[:200]))
        scored = trial.gold >= 0
        truth = (tags == trial.gold)[scored].mean()
        gold = Labels.hard(self.gold.with_tags(trial.tagset, trial.gold))
        unsure = np.zeros(len(tags), bool)
        samples = [blind_sample(self.gold, scored, seed) for seed in range(RUNS)]
        runs = [[estimate_accuracy(s[:n], gold, unsure, tags) for s in samples] for n in CHECKS]
        yield (
            "Holds the truth",
            [np.mean([e.low <= truth <= e.high for e in r]) for r in runs],
        )
        yield "Width", [np.mean([e.high - e.low for e in run]) for run in runs]


_ANSWERS = [f"{count:,} answers" for count in COUNTS]
PARTS = {
    "queues": (_ANSWERS, "Published look-up: 66.7, 75.0, 83.4."),
    "noise": (_ANSWERS, "One answer in ten is wrong."),
    "kinds": (_ANSWERS, "A CRF on running words scores 54.0, 67.9 and 81.9."),
    "singletons": (["Every word", "No singletons", "Lost", "Answers saved"], ""),
    "guessers": (["Offers the main tag"], ""),
    "interval": ([f"{count} checks" for count in CHECKS], ""),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    tables: dict[str, dict[str, list[list[float]]]] = {part: {} for part in options.only}
    for treebank in treebanks(options.quick):
        gold = treebank.gold()
        bench = Bench(analysed(treebank, gold), gold)
        for part, table in tables.items():
            for label, row in getattr(bench, part)():
                table.setdefault(label, []).append(row)
    for part, table in tables.items():
        header, note = PARTS[part]
        print(f"\n| {part.title()} | {' | '.join(header)} |\n|---|{'--:|' * len(header)}")
        for label, rows in table.items():
            print(f"| {label} | {' | '.join(f'{100 * x:.1f}' for x in np.mean(rows, axis=0))} |")
        if note:
            print(f"\n{note}")


if __name__ == "__main__":
    main()
