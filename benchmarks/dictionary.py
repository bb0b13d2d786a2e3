"""`induce` with a dictionary of each treebank's 1,000 commonest lemmas, against no labels.

A dictionary gives UPOS tags, without counts. "Listed" and "Reached by affixes" are shares of the
tokens that have letters. The family is held out, but the model of inflection was developed on
treebanks that include Afrikaans, French, Manx and Welsh.
"""

import argparse

from benchmarks.corpora import treebanks
from benchmarks.no_labels import analysed, print_table
from tagsprout.core.tagset import UPOS
from tagsprout.evaluate.measures import accuracy
from tagsprout.evidence.dictionary import apply_dictionary
from tagsprout.formats.wordlists.dictionary import Dictionary
from tagsprout.pipeline.induction import fit_tagger
from training.combiner_trials import lemma_dictionary
from training.treebanks import Treebank

LEMMAS = 1000


def measure(treebank: Treebank, dictionary: Dictionary) -> list[float]:
    corpus = treebank.gold()
    analysis = analysed(treebank, corpus)
    found = apply_dictionary(dictionary, analysis.folded, analysis.morphology, analysis.settings)
    without, helped = (
        accuracy(corpus.tags_in(UPOS), fit_tagger(analysis, evidence, threads=1).tagging.tags)
        for evidence in ([], [found])
    )
    coverage = found.section.content
    reach = coverage.tokens_listed / coverage.tokens, coverage.tokens_inflected / coverage.tokens
    return [100 * share for share in (*reach, without, helped, helped - without)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    rows = {
        treebank.name: measure(treebank, dictionary)
        for treebank in treebanks(parser.parse_args().quick)
        if (dictionary := lemma_dictionary(treebank.sentences(), LEMMAS))
    }
    print_table(["Listed", "Reached by affixes", "No labels", "With the dictionary", "Gain"], rows)
    print(f"{len(rows)} treebanks have lemmas.")


if __name__ == "__main__":
    main()
