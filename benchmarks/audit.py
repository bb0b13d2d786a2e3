"""How many of `audit`'s top 100 are planted errors, with 1% of a corpus's tags swapped.

A swapped token takes the tag that a held-out tagger most often mistakes its tag for ("by tag"), or
that tagger's best other tag for this very token ("by token").

The corpus's own errors count as misses. The weights of the evidence were chosen on the ten
treebanks of `--quick`.
"""

import argparse

import numpy as np

from benchmarks.corpora import brown, treebanks
from tagsprout.commands.audit import second_opinion
from tagsprout.core.corpus import Corpus
from tagsprout.evaluate.measures import contingency
from tagsprout.evaluate.suspects import rank_suspects


def planted_in_top(corpus: Corpus) -> list[int]:
    clean = second_opinion(corpus, threads=1)
    mistaken = np.where(clean.rival_probability > clean.own, corpus.tags, -1)
    confusions = contingency(mistaken, clean.rival, len(corpus.tagset))[:, :-1]
    np.fill_diagonal(confusions, -1)
    tagged = np.flatnonzero(corpus.tags >= 0)
    swapped = np.random.default_rng(0).choice(tagged, len(tagged) // 100, replace=False)
    found = []
    for wrong in (confusions.argmax(axis=1)[corpus.tags], clean.rival):
        tags = corpus.tags.copy()
        tags[swapped] = wrong[swapped]
        noisy = corpus.with_tags(corpus.tagset, tags)
        suspects = rank_suspects(noisy, second_opinion(noisy, threads=1), 100)
        found.append(int(np.isin([suspect.token for suspect in suspects], swapped).sum()))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    row = "| {} | {} | {} | {} |".format
    print(row("Treebank", "Swaps", "By tag", "By token"), "|---|--:|--:|--:|", sep="\n")
    results = []
    for treebank in treebanks(quick):
        corpus = treebank.gold()
        results.append(planted_in_top(corpus))
        print(row(treebank.name, np.count_nonzero(corpus.tags >= 0) // 100, *results[-1]))
    print(row("Mean", "", *np.mean(results, axis=0).round(1)))
    if not quick:
        corpus = brown()
        print(row("Brown", len(corpus) // 100, *planted_in_top(corpus)))


if __name__ == "__main__":
    main()
