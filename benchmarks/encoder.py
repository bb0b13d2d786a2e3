"""`induce --encoder` and `--hints` on each treebank's first 10,000 words, family held out.

The encoder is XLM-R base. "Encoder alone" is its classifier's likeliest tag, and "Trust" is our
estimate of that accuracy, made without gold tags. Answers are simulated. Unrelated hints come from
a CRF trained on 10,000 words of a treebank of another family. The combiner's training trials for
one fold use namers and classifiers that may have seen another, tested, fold.
"""

import argparse
import sys

import numpy as np

from benchmarks.answers import commonest_words
from benchmarks.corpora import treebanks
from benchmarks.no_labels import analysed, print_table
from tagsprout.core.labels import Source
from tagsprout.core.tagset import UPOS
from tagsprout.evaluate.measures import accuracy
from tagsprout.evidence.base import Evidence
from tagsprout.evidence.encoder import encoder_evidence, summarise
from tagsprout.evidence.encoder.classifier import load_classifier
from tagsprout.evidence.encoder.loading import DEFAULT_ENCODER
from tagsprout.pipeline.induction import fit_tagger
from training.combiner_trials import plain, tagger_hints, tagger_of
from training.encoder import fold_classifier, opening, vectors_of
from training.treebanks import Treebank

ANSWERS = 200
RELATIVES = {  # Each treebank, and the one whose tagger gives it hints.
    "French-Sequoia": "Spanish-GSD",
    "Naija-NSC": "English-EWT",
    "Javanese-CSUI": "Indonesian-GSD",
    "Afrikaans-AfriBooms": "German-GSD",
    "Faroese-FarPaHC": "Danish-DDT",
    "Manx-Cadhan": "Irish-IDT",
}


class Test:
    """One treebank's opening, with a namer and a combiner that have not seen its family."""

    def __init__(self, treebank: Treebank) -> None:
        self.corpus = opening(treebank)
        self.gold = self.corpus.tags_in(UPOS)
        self.analysis = analysed(treebank, self.corpus)

    def induce(self, evidence: list[Evidence]) -> tuple[float, list[float]]:
        """The accuracy of the tagger, and the trust in each set of weak labels."""
        fitted = fit_tagger(self.analysis, evidence, threads=1)
        return self.score(fitted.tagging.tags), [100 * trust.text for trust in fitted.trust]

    def score(self, tags: np.ndarray) -> float:
        return 100 * accuracy(self.gold, tags)


def measure(treebank: Treebank) -> dict[str, float]:
    test = Test(treebank)
    folded, tokens = test.analysis.folded, len(test.corpus)
    upos = load_classifier(fold_classifier(DEFAULT_ENCODER, treebank.fold))
    said = summarise(vectors_of(treebank, DEFAULT_ENCODER), folded.word_ids, upos)
    encoder = encoder_evidence(DEFAULT_ENCODER, folded, np.arange(tokens), said)
    lexicon = commonest_words(test.corpus, ANSWERS)

    random = np.random.default_rng(list(treebank.name.encode()))
    strangers = [other for other in treebanks() if other.family != treebank.family]
    stranger = tagger_of(strangers[random.integers(len(strangers))])
    unrelated = tagger_hints("unrelated", stranger, test.corpus, confidence=False)
    noise = plain("random", random.integers(len(UPOS), size=tokens))
    blended, [trust] = test.induce([encoder])
    return {
        "Default": test.induce([])[0],
        "Encoder alone": test.score(said["shares"].argmax(axis=1)),
        "Trust": trust,
        "`--encoder`": blended,
        "200 answers": test.induce([Evidence(Source.LEXICON, lexicon)])[0],
        "With `--encoder`": test.induce([encoder, Evidence(Source.LEXICON, lexicon)])[0],
        "Random hints": test.induce([Evidence(weak_labels=noise)])[0],
        "Unrelated hints": test.induce([Evidence(weak_labels=unrelated)])[0],
    }


def measure_relative(treebank: Treebank, relative: Treebank) -> list[float]:
    test = Test(treebank)
    hints = tagger_hints("related", tagger_of(relative), test.corpus, confidence=True)
    alone = test.score(hints.labels.table.argmax(axis=1)[hints.labels.rows])
    blended, [trust] = test.induce([Evidence(weak_labels=hints)])
    return [test.induce([])[0], alone, trust, blended]


def print_gains(rows: dict[str, dict[str, float]]) -> None:
    names = list(rows)
    column = {key: np.array([row[key] for row in rows.values()]) for key in rows[names[0]]}
    print(f"\nNo labels: {column['`--encoder`'].mean():.1f}")
    better = np.maximum(column["Default"], column["Encoder alone"])
    changes = {
        "Against the better of the two": column["`--encoder`"] - better,
        "Against the default": column["`--encoder`"] - column["Default"],
        "With 200 answers": column["With `--encoder`"] - column["200 answers"],
        "Random hints": column["Random hints"] - column["Default"],
        "Unrelated hints": column["Unrelated hints"] - column["Default"],
    }
    for label, change in changes.items():
        print(f"{label}: {change.mean():+.1f}; worst {change.min():+.1f}, {names[change.argmin()]}")
    error = np.abs(column["Trust"] - column["Encoder alone"]).mean()
    print(f"Trust misses the encoder's accuracy by {error:.1f} on average.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    chosen = treebanks(parser.parse_args().quick)
    if not fold_classifier(DEFAULT_ENCODER, 0).exists():
        sys.exit("First run training.encoder with --folds.")
    rows = {treebank.name: measure(treebank) for treebank in chosen}
    print_table(list(rows[chosen[0].name]), {name: [*row.values()] for name, row in rows.items()})
    print_gains(rows)
    named = {treebank.name: treebank for treebank in treebanks()}
    pairs = [(t, named[RELATIVES[t.name]]) for t in chosen if t.name in RELATIVES]
    related = {f"{t.name}, from {other.name}": measure_relative(t, other) for t, other in pairs}
    print_table(["Default", "Hints alone", "Trust", "`--hints`"], related)


if __name__ == "__main__":
    main()
