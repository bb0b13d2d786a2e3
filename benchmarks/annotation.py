"""Accuracy from simulated answers, each treebank with a namer that has not seen its family.

The whole corpus is scored. An answer about a word gives its main tag, or else all the tags that
have a tenth of its uses. An answer about a group of uses gives their commonest tag. Each counts as
one, as does a second look. The queue is ranked again after every 5 answers at first, and after
every 100 by the thousandth.
"""

import argparse
from collections.abc import Iterator

import numpy as np

from benchmarks.corpora import SHARED, treebanks
from benchmarks.no_labels import analysed
from tagsprout.annotate.estimate import blind_sample, wilson
from tagsprout.annotate.outlook import answers_needed
from tagsprout.commands.simulate import Plan, Trial
from tagsprout.core.corpus import Corpus
from tagsprout.evaluate.measures import accuracy
from tagsprout.naming.analysis import Analysis
from training.treebanks import find_treebanks

COUNTS = (50, 200, 1000)
FURTHER = (*COUNTS, 3000)
USES = 300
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

    def interviewed(self, counts=COUNTS, **plan) -> list[float]:
        """Accuracy through the default queue."""
        trial = self.trial(**plan)
        interview, scores = trial.interview(), []
        for count in counts:
            interview.go_on_to(count)
            scores.append(trial.score(interview.evidence()))
        return scores

    def frequency(self) -> Iterator[Row]:
        trial = self.trial()
        yield "Look-up", self.curve(trial.histogram, tagger="lookup")
        yield "Default", self.curve(trial.histogram)

    def main_tags(self) -> Iterator[Row]:
        yield "The queue", self.interviewed()

    def all_tags(self) -> Iterator[Row]:
        yield "The queue", self.interviewed(kind="all")

    def noise(self) -> Iterator[Row]:
        yield (
            "Look-up, by frequency",
            self.curve(self.trial().histogram, tagger="lookup", noise=0.1),
        )
        yield "The queue, main tags", self.interviewed(noise=0.1)

    def outlook(self) -> Iterator[Row]:
        """At each stop, the answers foretold for the accuracy of the next, over those it took."""
        trial = self.trial(kind="all")
        interview, scores, guesses = trial.interview(), [], []
        for count in FURTHER:
            interview.go_on_to(count)
            scores.append(trial.score(interview.evidence()))
            guesses.append(interview.questions().accuracy)
        yield "The queue, all tags", scores
        yield "Its own estimate", guesses
        words = len(self.analysis.folded.vocabulary)
        for label, starts in (("own estimate", guesses), ("true accuracy", scores)):
            stops = zip(starts, FURTHER, scores[1:], FURTHER[1:], strict=False)
            ratios = [(answers_needed(a, n, words, to) or 0) / (m - n) for a, n, to, m in stops]
            close = [float(0.5 <= ratio <= 2) for ratio in ratios]
            yield f"Foretold within a factor of two, from its {label}", [*close, np.nan]

    def context(self) -> Iterator[Row]:
        trial = self.trial(kind="all")
        interview, scored = trial.interview(), self.analysis.folded.word_ids
        interview.answer_words(trial.histogram)
        main = accuracy(trial.gold, trial.speaker.main_tags[scored])
        listed = trial.score(interview.evidence())
        beliefs = interview.questions().beliefs
        for end in range(10, USES + 1, 10):
            interview.ask(interview.questions(beliefs).about_uses(), end)
        yield "Every word answered", [main, listed, trial.score(interview.evidence())]

    def exception(self) -> Iterator[Row]:
        """One use of each of three common words, in turn, is given a tag that it never has."""
        trial, words = self.trial(), self.analysis.folded.word_ids
        before, followed = trial.tag([]), []
        for word in trial.histogram[[0, 4, 19]]:
            uses = np.flatnonzero(words == word)
            tag = min(set(range(len(trial.tagset))) - {*trial.gold[uses], *before[uses]})
            given = np.full(len(words), -1)
            given[uses[len(uses) // 2]] = tag
            after = trial.tag([trial.by_token(given)])
            followed.append((np.sum(after[uses] == tag) - 1) / (len(uses) - 1))
        yield "Other uses that follow", [np.mean(followed), max(followed)]

    def second_tags(self) -> Iterator[Row]:
        trial = self.trial()
        interview, words = trial.interview(), trial.histogram[:200]
        interview.answer_words(words)
        questions, names = interview.questions(), trial.tagset.names
        entries = trial.speaker.lexicon(words, "all").entries.values()
        pairs = [(questions.second_tag(w), e.tags[1:]) for w, e in zip(words, entries, strict=True)]
        right = sum(bool(found) and names[found.tag] in true for found, true in pairs)
        counts = [sum(map(bool, side)) for side in zip(*pairs, strict=True)]
        yield "Of 200 answered words", [count / len(words) for count in (*counts, right)]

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
        right = tags == trial.gold
        samples = [blind_sample(self.gold, scored, seed) for seed in range(RUNS)]
        runs = [[wilson(right[s[:n]].sum(), n, n) for s in samples] for n in CHECKS]
        yield (
            "Holds the truth",
            [np.mean([low <= truth <= high for low, high in run]) for run in runs],
        )
        yield "Width", [np.mean([high - low for low, high in run]) for run in runs]


_ANSWERS = [f"{count:,} answers" for count in COUNTS]
PARTS = {
    "frequency": (_ANSWERS, "Published look-up: 66.7, 75.0, 83.4."),
    "main_tags": (_ANSWERS, ""),
    "all_tags": (_ANSWERS, ""),
    "noise": (_ANSWERS, "One answer in ten is wrong."),
    "outlook": ([f"{count:,} answers" for count in FURTHER], ""),
    "context": (["The main tag", "All tags", f"And {USES} answers about uses"], ""),
    "exception": (["Mean", "Most"], ""),
    "second_tags": (["Suggested", "Ambiguous", "Rightly suggested"], ""),
    "kinds": (_ANSWERS, "A CRF on running words scores 54.0, 67.9 and 81.9."),
    "singletons": (["Every word", "No singletons", "Lost", "Answers saved"], ""),
    "guessers": (["Offers the main tag"], ""),
    "interval": ([f"{count} checks" for count in CHECKS], ""),
}


def _cells(row) -> str:
    return " | ".join("" if np.isnan(share) else f"{100 * share:.2f}" for share in row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--field", action="store_true", help="use the field corpora")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    tables: dict[str, dict[str, dict[str, list[float]]]] = {part: {} for part in options.only}
    field = find_treebanks(SHARED / "corpora" / "field")
    for treebank in field if options.field else treebanks(options.quick):
        gold = treebank.gold()
        bench = Bench(analysed(treebank, gold), gold)
        for part, table in tables.items():
            for label, row in getattr(bench, part)():
                table.setdefault(label, {})[treebank.name] = row
    for part, table in tables.items():
        header, note = PARTS[part]
        print(f"\n## `--only {part}`")
        for label, rows in table.items():
            print(f"\n| {label} | {' | '.join(header)} |\n|---|{'--:|' * len(header)}")
            for name, row in (*rows.items(), ("Mean", np.mean(list(rows.values()), axis=0))):
                print(f"| {name} | {_cells(row)} |")
        if note:
            print(f"\n{note}")


if __name__ == "__main__":
    main()
