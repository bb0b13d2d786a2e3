"""How well the classes of `cluster` match gold tags: many-to-one, then V-measure.

The peers are brown-cluster, ClusterCat and Clark (2003), with reference figures that are not rerun.
Our constants were tuned on Brown and on these treebanks. Kashefi's test has Brown in place of his
Wall Street Journal and English-EWT in place of his Brown, so it is not the same experiment.
"""

import argparse
import time

import numpy as np

from benchmarks.corpora import BROWN, brown, treebanks
from benchmarks.no_labels import print_table
from tagsprout.commands.cluster import ClusterOptions, cluster_corpus
from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.tagset import Tagset
from tagsprout.evaluate.measures import accuracy, many_to_one, v_measure
from tagsprout.taggers.hmm import train_hmm
from tagsprout.taggers.tagger import Training
from training.treebanks import Sentence, read_sentences

PARTS = ("treebanks", "brown", "entropy")

# EAGLES' 13 categories, from the coarse tag unless the fine tag is listed.
_BY_COARSE_TAG = {
    "noun": "NOUN PROPN",
    "verb": "VERB AUX",
    "adjective": "ADJ",
    "pronoun/determiner": "PRON DET PRT",
    "adverb": "ADV",
    "adposition": "ADP",
    "conjunction": "CONJ CCONJ SCONJ",
    "numeral": "NUM",
    "interjection": "INTJ",
    "unique": "PART",
    "residual": "X SYM",
    "punctuation": ". PUNCT",
}
_EAGLES = {tag: name for name, tags in _BY_COARSE_TAG.items() for tag in tags.split()}
_BY_FINE_TAG = {"CS": "conjunction", "RP": "adverb", "UH": "interjection"}
_BY_FINE_TAG |= dict.fromkeys(("TO", "EX", "*"), "unique")


def classes_of_tokens(gold: Corpus, options: ClusterOptions) -> Ints:
    return cluster_corpus(gold.without_tags(), options, threads=1).classes.of_word[gold.word_ids]


def scores(gold: Corpus, classes: Ints) -> list[float]:
    return [100 * many_to_one(gold.tags, classes), 100 * v_measure(gold.tags, classes)]


def on_treebanks(quick: bool) -> None:
    methods = {
        "Default": ClusterOptions(17),
        "Fast": ClusterOptions(17, fast=True),
        "Entropy": ClusterOptions(17, "entropy"),
    }
    rows = {}
    for treebank in treebanks(quick):
        gold = treebank.gold()
        found = (classes_of_tokens(gold, options) for options in methods.values())
        rows[treebank.name] = [score for classes in found for score in scores(gold, classes)]
    print_table([f"{name} {of}" for name in methods for of in ("many-to-one", "V")], rows)
    print("brown-cluster 57.2 / 37.9, ClusterCat 56.6 / 38.5, Clark 56.2 / 43.7.")


def on_brown(quick: bool) -> None:
    gold = brown()
    for count, fast, beside in (
        (12, False, "brown-cluster 68.5, ClusterCat 67.0, Clark 67.5"),
        (45, False, "brown-cluster 82.3, ClusterCat 81.4, Clark 84.3"),
        (45, True, "Clark 84.3"),
        (200, True, "brown-cluster 88.5, ClusterCat 86.0"),
    ):
        for seed in range(3 if not quick and (fast or count == 12) else 1):
            classes = classes_of_tokens(gold, ClusterOptions(count, fast=fast, seed=seed))
            name = f"Brown, {count} classes{', --fast' if fast else ''}, seed {seed}"
            print("{}: {:.1f} / {:.1f} ({})".format(name, *scores(gold, classes), beside))


def in_eagles(sentences: list[Sentence]) -> Corpus:
    def category(row: list[str]) -> str:
        if row[3] == "DET" and row[1].lower() in ("the", "a", "an"):
            return "article"
        return _BY_FINE_TAG.get(row[4].partition("-")[0]) or _EAGLES[row[3]]

    return Corpus.from_tagged(
        [(row[1], category(row)) for row in sentence.rows if row[0].isdigit()]
        for sentence in sentences
    )


def kashefi(quick: bool) -> None:
    """The paper's test, with Brown for its Wall Street Journal and English-EWT for its Brown."""
    gold, eagles = brown(), in_eagles(list(read_sentences(BROWN)))
    web = in_eagles(next(t for t in treebanks() if t.name == "English-EWT").sentences())
    web_tags = web.tags_in(eagles.tagset)
    for word_form in (True,) if quick else (True, False):
        started = time.process_time()
        classes = classes_of_tokens(gold, ClusterOptions(13, "entropy", word_form=word_form))
        seconds = time.process_time() - started
        induced = gold.with_tags(Tagset.of(map(str, range(13))), classes)
        tagged = train_hmm(induced, Labels.hard(induced), Training(threads=1)).tag(web).tags
        names = np.array([np.bincount(eagles.tags[classes == c]).argmax() for c in range(13)])
        print(
            f"Entropy, 13 classes, {'with' if word_form else 'without'} word form: {seconds:.0f} s"
        )
        print("  Brown's column 4: {:.1f} / {:.1f}".format(*scores(gold, classes)))
        print(f"  Brown in EAGLES' categories: {scores(eagles, classes)[0]:.1f} (the paper: 68)")
        print(
            f"  Its HMM on English-EWT: {100 * accuracy(web_tags, names[tagged]):.1f} with classes "
            f"named on Brown, {scores(web, tagged)[0]:.1f} named on EWT (the paper: 73)"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a quarter of the treebanks, one seed")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    for part, measure in zip(PARTS, (on_treebanks, on_brown, kashefi), strict=True):
        if part in arguments.only:
            measure(arguments.quick)


if __name__ == "__main__":
    main()
