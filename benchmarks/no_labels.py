"""`induce` with no labels, each treebank scored by a namer that has not seen its family.

The score is exact UPOS on gold words. "Shape" is PUNCT, NUM, PROPN for a capital inside a sentence,
or else NOUN. "Word beliefs" are the namers' own. Calibration error is over ten equal bins, in
points. The last two columns score the words other than punctuation, in the text as it is and lower-
cased without punctuation.
"""

import argparse
import sys

import numpy as np

from benchmarks.corpora import treebanks
from benchmarks.tuning import held_out
from tagsprout.annotate.speaker import tag_by_shape
from tagsprout.core.corpus import Corpus
from tagsprout.core.tagset import UPOS
from tagsprout.evaluate.measures import accuracy, calibration_error
from tagsprout.naming.analysis import Analysis
from tagsprout.naming.universals.language import Typology
from tagsprout.pipeline.induction import analyse, fit_tagger
from training.treebanks import Treebank, held_out_combiner, held_out_weights


def analysed(treebank: Treebank, corpus: Corpus | None = None, **options) -> Analysis:
    """The treebank's words, or another `corpus` in its language, with its family held out."""
    weights, combiner = held_out_weights(treebank.fold), held_out_combiner(treebank.fold)
    if not (weights.exists() and combiner.exists()):
        sys.exit("First build the held-out models, as docs/results.md says.")
    text = treebank.gold() if corpus is None else corpus
    options.setdefault("typology", Typology(held_out(treebank.fold)))
    return analyse(text, weights=weights, combiner=combiner, threads=1, **options)


def print_table(header: list[str], rows: dict[str, list[float]], places: int = 1) -> None:
    means = np.mean(list(rows.values()), axis=0)
    print(f"| Treebank | {' | '.join(header)} |\n|---|{'--:|' * len(header)}")
    for name, row in (*rows.items(), ("Mean", means)):
        print(f"| {name} | {' | '.join(f'{value:.{places}f}' for value in row)} |")


def measure(treebank: Treebank) -> list[float]:
    corpus = treebank.gold()
    gold = corpus.tags_in(UPOS)
    analysis = analysed(treebank, corpus)
    tagging = fit_tagger(analysis, [], threads=1).tagging
    by_word = analysis.beliefs.argmax(axis=1)[analysis.folded.word_ids]
    error = calibration_error(tagging.confidence[gold >= 0], (tagging.tags == gold)[gold >= 0])

    spoken = (gold != UPOS.ids["PUNCT"]) & (gold >= 0)
    transcript = Corpus.from_tagged(
        [(word.lower(), tag) for word, tag in sentence.words() if tag != "PUNCT"]
        for sentence in treebank.sentences()
    )
    heard = fit_tagger(analysed(treebank, transcript), [], threads=1).tagging
    scores = [
        *(accuracy(gold, tags) for tags in (tag_by_shape(corpus), by_word, tagging.tags)),
        error,
        accuracy(gold[spoken], tagging.tags[spoken]),
        accuracy(transcript.tags_in(UPOS), heard.tags),
    ]
    return [100 * score for score in scores]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    rows = {treebank.name: measure(treebank) for treebank in treebanks(parser.parse_args().quick)}
    header = ["Shape", "Word beliefs", "`induce`", "Calibration error", "Without PUNCT"]
    print_table([*header, "As a transcript"], rows)
    print("Below the shape baseline:", [name for name, row in rows.items() if row[2] < row[0]])


if __name__ == "__main__":
    main()
