"""Schone and Jurafsky's (2001) experiment on Brown's gold classes, beside their figures.

The shipped models have seen English-EWT, though not Brown, so the second table is the held-out
result.
"""

import argparse
import resource
import subprocess
import sys
import time

import numpy as np
from scipy import sparse

from benchmarks.corpora import BROWN_19, treebanks
from benchmarks.universals import ABLATIONS, ablated
from tagsprout.core.arrays import Floats
from tagsprout.core.casing import fold_capitals
from tagsprout.core.tagset import UPOS
from tagsprout.morphology import induce_morphology
from tagsprout.naming.universals.cues import Measured, TextStatistics
from tagsprout.naming.universals.language import Typology
from tagsprout.naming.universals.membership import Membership
from tagsprout.naming.universals.properties import scaled_count
from tagsprout.naming.universals.search import search
from tagsprout.project.reading import ReadOptions, read_corpus

RIGHT = {
    "PU": ["PUNCT"], "N": ["NOUN"], "NP": ["PROPN"], "V": ["VERB"], "J": ["ADJ"], "R": ["ADV"],
    "M": ["NUM"], "DT": ["DET"], "P": ["PRON"], "I": ["ADP"], "C": ["CCONJ"],
    "G": ["PART", "ADP"], "TO": ["PART"], "VM": ["AUX"], "UH": ["INTJ"],
}  # fmt: skip
HEADS = ("N", "V", "NP", "J", "R")
PAPER_AFFIXATION = {"V": "21.8%", "N": "10.7%", "J": "1.0%"}
PAPER_OPTIONALITY = {
    ("J", "before"): (21.7, 0, 0.2, 0, 0),
    ("J", "after"): (0, 0, 0, 0, 0),
    ("R", "before"): (0.7, 6.2, 0, 1.6, 0),
    ("R", "after"): (1.8, 8.2, 0, 0, 0),
    ("DT", "before"): (0, 0, 0, 0, 0),
    ("DT", "after"): (0, 0, 0, 0, 0),
}
DELETABLE_SHARE = 0.15


def verdict(names: dict[str, str]) -> str:
    wrong = [f"{label} as {names[label]}" for label in RIGHT if names[label] not in RIGHT[label]]
    return f"{len(RIGHT) - len(wrong)} | {', '.join(wrong)}"


def print_commands() -> None:
    print("| `name`, as shipped | Right of 15 | Wrong | CPU seconds | Peak MB so far |")
    print("|---|--:|---|--:|--:|")
    for namer in ("universals", "learned"):
        command = [sys.executable, "-m", "tagsprout", "name", BROWN_19, "--format", "slash"]
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        done = subprocess.run(
            [*command, "--namer", namer, "--threads", "1"],
            capture_output=True,
            text=True,
            check=True,
        )
        after, wall = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - started
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        names = dict(line.split("\t")[:2] for line in done.stdout.splitlines())
        cost = f"{seconds:.1f} ({wall:.0f} by the clock) | {after.ru_maxrss / 1024:.0f}"
        print(f"| {namer} | {verdict(names)} | {cost} |")
    print("The paper: 10 of 15 in 30-40 minutes.\n")


def optional_beside(measured: Measured, side: int) -> Floats:
    """`[k, j]`: the share of class k's common words that are optional with class j on that side."""
    corpus, heads = measured.text.corpus, measured.text.sides[side]
    kept = np.flatnonzero(measured.properties.deletable & (heads >= 0))
    own, width = measured.classes.likeliest, measured.classes.count + 1
    members, member, uses = np.unique(
        corpus.word_ids.astype(np.int64) * width + own, return_inverse=True, return_counts=True
    )
    entries = np.ones(len(kept)), (member[kept], own[heads[kept]])
    removals = sparse.csr_array(entries, shape=(len(members), width)).tocoo()
    least = scaled_count(corpus)
    optional = removals.data >= np.maximum(least, DELETABLE_SHARE * uses[removals.row])
    table = np.zeros((width, width))
    np.add.at(table, (members[removals.row[optional]] % width, removals.col[optional]), 1)
    common = np.bincount(members[uses >= least] % width, minlength=width)
    return table / np.maximum(common, 1)[:, None]


def print_properties(measured: Measured) -> None:
    ids, affixation = measured.text.corpus.tagset.ids, measured.properties.affixation
    print("| Class | Words with an affix map | The paper |\n|---|--:|--:|")
    for label in sorted(RIGHT, key=lambda label: -affixation[ids[label]]):
        print(f"| {label} | {affixation[ids[label]]:.1%} | {PAPER_AFFIXATION.get(label, '<1%')} |")
    print("\nTable 1: the percentage of words that are optional, ours (the paper's).\n")
    print(f"| Class | Side | {' | '.join(HEADS)} |\n|---|---|{'--:|' * len(HEADS)}")
    tables = {"before": optional_beside(measured, 1), "after": optional_beside(measured, 0)}
    for (label, side), published in PAPER_OPTIONALITY.items():
        ours = (100 * tables[side][ids[label], ids[head]] for head in HEADS)
        cells = (f"{our:.1f} ({their})" for our, their in zip(ours, published, strict=True))
        print(f"| {label} | {side} | {' | '.join(cells)} |")


def print_phases(measured: Measured, typology: Typology) -> None:
    labels = measured.text.corpus.tagset.names
    print("\nTable 4: the best hypothesis at each phase, without retries that change nothing.\n")
    print("| Phase | Stage | Category | Classes | Weight of the hypotheses that agree |")
    print("|--:|--:|---|---|--:|")
    last = {}
    for number, phase in enumerate(search(typology, measured)[1], 1):
        if last.get(phase.category) != phase.classes:
            taken = " ".join(labels[k] for k in phase.classes) or "(empty)"
            cells = number, phase.stage, phase.category, taken, f"{phase.probability:.2f}"
            print(f"| {' | '.join(map(str, cells))} |")
        last[phase.category] = phase.classes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only run and time the command")
    quick = parser.parse_args().quick
    print_commands()
    if quick:
        return
    read = read_corpus([BROWN_19], ReadOptions("slash"))
    folded = fold_capitals(read.corpus, read.orthography)
    classes = Membership.of_tokens(folded, folded.tags, len(folded.tagset))
    measured = Measured(TextStatistics(folded, induce_morphology(folded)), classes, whole=True)
    [fold] = {treebank.fold for treebank in treebanks() if treebank.family == "Indo-European"}
    print("| Indo-European held out, and without | Right of 15 | Wrong |\n|---|--:|---|")
    for name in (None, *ABLATIONS):
        typology = ablated(fold, name)
        tags = (search(typology, measured)[0] @ typology.universals.to_upos).argmax(axis=1)
        names = {
            label: UPOS.names[tag] for label, tag in zip(folded.tagset.names, tags, strict=True)
        }
        print(f"| {name or 'nothing'} | {verdict(names)} |", flush=True)
    print("The paper, of its own 18 decisions: 77.7%, and 55% without the network.\n")
    print_properties(measured)
    print_phases(measured, ablated(fold, None))


if __name__ == "__main__":
    main()
