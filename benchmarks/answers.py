"""`induce` with simulated answers: the commonest gold tag of each of the commonest words."""

import argparse

import numpy as np

from benchmarks.corpora import treebanks
from benchmarks.no_labels import analysed, print_table
from tagsprout.annotate.speaker import tag_by_shape
from tagsprout.core.casing import fold_capitals
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Source
from tagsprout.core.lexicon import Lexicon
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UPOS
from tagsprout.evaluate.measures import accuracy
from tagsprout.evidence.base import Evidence
from tagsprout.pipeline.induction import fit_tagger
from training.treebanks import Treebank

ANSWERS = (50, 200, 1000)


def commonest_words(gold: Corpus, count: int) -> Lexicon:
    folded = fold_capitals(gold, Orthography())
    tagged = folded.tags >= 0
    uses = np.zeros((len(folded.vocabulary), len(folded.tagset)))
    np.add.at(uses, (folded.word_ids[tagged], folded.tags[tagged]), 1)
    words = np.argsort(-uses.sum(axis=1), kind="stable")[:count]
    names = folded.tagset.names
    return Lexicon.of((folded.vocabulary.words[w], [names[uses[w].argmax()]]) for w in words)


def measure(treebank: Treebank) -> list[float]:
    corpus = treebank.gold()
    gold = corpus.tags_in(UPOS)
    analysis = analysed(treebank, corpus)
    scores = []
    for count in ANSWERS:
        lexicon = commonest_words(corpus, count)
        rows = lexicon.rows(corpus, Orthography())
        answered = lexicon.table(UPOS).argmax(axis=1)[rows]
        scores.append(accuracy(gold, np.where(rows >= 0, answered, tag_by_shape(corpus))))
        tagging = fit_tagger(analysis, [Evidence(Source.LEXICON, lexicon)], threads=1).tagging
        scores.append(accuracy(gold, tagging.tags))
    return [100 * score for score in scores]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    rows = {treebank.name: measure(treebank) for treebank in treebanks(parser.parse_args().quick)}
    print_table([f"{name}, {count}" for count in ANSWERS for name in ("Look-up", "`induce`")], rows)


if __name__ == "__main__":
    main()
