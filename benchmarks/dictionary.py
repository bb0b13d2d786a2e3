"""`induce` with a dictionary of each treebank's 1,000 commonest lemmas, against no labels."""

import argparse
from collections import Counter, defaultdict

from benchmarks.corpora import treebanks
from benchmarks.no_labels import analysed, print_table
from tagsprout.core.tagset import UPOS
from tagsprout.core.vocabulary import word_key
from tagsprout.evaluate.measures import accuracy
from tagsprout.evidence.dictionary import apply_dictionary
from tagsprout.formats.wordlists.dictionary import Dictionary, Headword
from tagsprout.pipeline.induction import fit_tagger
from training.treebanks import Treebank

LEMMAS = 1000


def lemma_dictionary(treebank: Treebank) -> Dictionary | None:
    """Every tag of each lemma, commonest first, with no counts. None if most words lack lemmas."""
    words = [row for sentence in treebank.sentences() for row in sentence.rows if row[0].isdigit()]
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for _, _, lemma, tag, *_ in words:
        if lemma != "_" and tag != "_":
            tags[word_key(lemma)][tag] += 1
    if sum(counts.total() for counts in tags.values()) < len(words) / 2:
        return None
    commonest = sorted(tags, key=lambda lemma: -tags[lemma].total())[:LEMMAS]
    headwords = (
        Headword(lemma, tag) for lemma in commonest for tag, _ in tags[lemma].most_common()
    )
    return Dictionary(treebank.name, tuple(headwords))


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
        if (dictionary := lemma_dictionary(treebank))
    }
    print_table(["Listed", "Reached by affixes", "No labels", "With the dictionary", "Gain"], rows)
    print(f"{len(rows)} treebanks have lemmas.")


if __name__ == "__main__":
    main()
