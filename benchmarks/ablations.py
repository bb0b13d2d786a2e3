"""What each paper's method adds: the same job with and without it, family held out.

Nothing is trained again without a part. The line under each table compares a column with the first,
paired by treebank. "Induced classes" scores the word beliefs of `--namer universals`, and "CPU
seconds" is the time to find them from the classes.
"""

import argparse
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from benchmarks.classes import classes_of_tokens, scores
from benchmarks.corpora import treebanks
from benchmarks.no_labels import analysed, print_table
from benchmarks.tuning import example, held_out
from benchmarks.universals import by_tokens
from tagsprout.cluster import entropy
from tagsprout.commands.cluster import ClusterOptions
from tagsprout.core.arrays import Floats
from tagsprout.core.corpus import Corpus
from tagsprout.core.tagset import UPOS
from tagsprout.evaluate.measures import accuracy
from tagsprout.morphology import induction
from tagsprout.naming.universals import namer
from tagsprout.naming.universals.language import Typology
from tagsprout.naming.universals.search import first_guess
from training.treebanks import Treebank

Row = dict[str, float]


def without_filter() -> AbstractContextManager:
    """With equal entropies, every class is a candidate for merging."""
    return patch.object(entropy, "lowest_entropies", lambda trigrams: np.zeros(trigrams.classes))


def without_search() -> AbstractContextManager:
    return patch.object(namer, "search", lambda *given: (first_guess(*given).beliefs, ()))


def without_morphology() -> AbstractContextManager:
    """No word has affixes or relatives, and only Unicode's digits are numerals."""
    return patch.object(induction, "MOST_FORMS", 0)


def right(gold: Corpus, folded: Corpus, beliefs: Floats) -> float:
    return 100 * accuracy(gold.tags_in(UPOS), beliefs.argmax(axis=1)[folded.word_ids])


def entropy_filter(treebank: Treebank) -> dict[str, Row]:
    gold, options = treebank.gold(), ClusterOptions(17, "entropy")
    on = scores(gold, classes_of_tokens(gold, options))
    with without_filter():
        off = scores(gold, classes_of_tokens(gold, options))
    return {
        measure: {"Filter on": on[index], "Filter off": off[index]}
        for index, measure in enumerate(("Many-to-one", "V-measure"))
    }


def staged_search(treebank: Treebank) -> dict[str, Row]:
    case, typology = example(treebank), Typology(held_out(treebank.fold))
    gold, text = treebank.gold(), case.gold.text

    def measure() -> dict[str, float]:
        named = namer.search(typology, case.gold)[0] @ typology.universals.to_upos
        started = time.process_time()
        beliefs = namer.name_words(text.corpus, case.clusterings, text.morphology, typology)
        seconds = time.process_time() - started
        return {
            "Gold classes": by_tokens(case.gold, named),
            "Induced classes": right(gold, text.corpus, beliefs),
            "CPU seconds": seconds,
        }

    searched = measure()
    with without_search():
        guessed = measure()
    return {name: {"Search": searched[name], "First guess": guessed[name]} for name in searched}


def default_induce(treebank: Treebank) -> dict[str, Row]:
    """The word beliefs that the tagger trains on. Nothing is trained again without a part."""
    gold = treebank.gold()
    whole = analysed(treebank, gold)
    beliefs = {"Default": whole.beliefs, "No universals": whole.learned.beliefs()}
    with without_search():
        beliefs["No search"] = replace(whole).beliefs  # A copy has nothing cached.
    with without_morphology():
        beliefs["No morphology"] = analysed(treebank, gold).beliefs
    return {"Word beliefs": {name: right(gold, whole.folded, b) for name, b in beliefs.items()}}


PARTS: dict[str, Callable[[Treebank], dict[str, Row]]] = {
    "entropy": entropy_filter,
    "search": staged_search,
    "induce": default_induce,
}


def print_comparison(title: str, rows: dict[str, Row]) -> None:
    """The table, then each later column against the first, paired by treebank."""
    header = list(next(iter(rows.values())))
    table = {name: list(row.values()) for name, row in rows.items()}
    print(f"\n### {title}\n")
    print_table(header, table, places=2)
    print()
    first, *others = np.array(list(table.values())).T
    for name, column in zip(header[1:], others, strict=True):
        change = column - first
        error = change.std(ddof=1) / np.sqrt(len(change))
        print(
            f"- {name}: {change.mean():+.2f} (standard error {error:.2f}); "
            f"higher on {np.sum(change > 0)} and lower on {np.sum(change < 0)} of {len(change)}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a quarter of the treebanks")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    for part in arguments.only:
        measured = {treebank.name: PARTS[part](treebank) for treebank in treebanks(arguments.quick)}
        print(f"\n## `--only {part}`")
        for title in next(iter(measured.values())):
            print_comparison(title, {name: tables[title] for name, tables in measured.items()})


if __name__ == "__main__":
    main()
