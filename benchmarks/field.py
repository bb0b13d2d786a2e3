"""`induce` on field corpora with their translations and glosses, family held out.

The score is exact UPOS on gold words. Answers are simulated, for the commonest words. Under "Other
languages", each translation that is not English is given alone, and a corpus's scores are averaged.
Under "Harm", the translations are shuffled among the sentences, or replaced by another corpus's
text.
"""

import argparse
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from benchmarks.answers import commonest_words
from benchmarks.corpora import SHARED
from benchmarks.no_labels import analysed, print_table
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Source
from tagsprout.core.tagset import UPOS
from tagsprout.evaluate.measures import accuracy
from tagsprout.evidence.base import Evidence
from tagsprout.evidence.glosses import gloss_evidence
from tagsprout.evidence.parallel.matching import Pair, pairs_of
from tagsprout.evidence.translations import translation_evidence
from tagsprout.pipeline.induction import FittedTagger, fit_tagger
from training.treebanks import Sentence, Treebank, annotations_of, find_treebanks

FIELD = SHARED / "corpora" / "field"
ANSWERS = (50, 200)


class FieldCorpus:
    """A treebank's gold words, and the evidence that the protocols allow."""

    def __init__(self, treebank: Treebank, sentences: Sequence[Sentence] = ()) -> None:
        self.treebank, self.sentences = treebank, sentences or treebank.sentences()
        self.corpus = Corpus.from_tagged(sentence.words() for sentence in self.sentences)
        self.gold = self.corpus.tags_in(UPOS)
        self.analysis = analysed(treebank, self.corpus)

    def pairs(self, languages: Collection[str]) -> list[Pair]:
        return pairs_of([(self.corpus, annotations_of(self.sentences, languages))])

    def translations(self, languages: Collection[str]) -> Evidence:
        return translation_evidence(self.analysis, self.pairs(languages))

    def false_translations(self, texts: Sequence[str]) -> Evidence:
        """These texts in turn, in place of the real ones."""
        pairs = enumerate(self.pairs(self.treebank.translations[:1]))
        false = [pair._replace(text=texts[at % len(texts)]) for at, pair in pairs]
        return translation_evidence(self.analysis, false)

    def glosses(self, sentences: int | None = None) -> Evidence:
        found = annotations_of(self.sentences, glossed=sentences or len(self.sentences))
        return gloss_evidence(self.analysis.folded, [found.glosses])

    def fit(self, *evidence: Evidence) -> FittedTagger:
        return fit_tagger(self.analysis, evidence, threads=1)

    def score(self, fitted: FittedTagger, start: int = 0) -> float:
        return 100 * accuracy(self.gold[start:], fitted.tagging.tags[start:])


def measure(text: FieldCorpus, stranger: Treebank) -> dict[str, dict[str, float]]:
    """The corpus's row in each table that it belongs to."""
    languages, unaided = text.treebank.translations, text.fit()
    alone = {"Text alone": text.score(unaided)}
    rows = {"All": alone}
    if "en" in languages:
        english = text.translations(["en"])
        rows["Translated"] = alone | {"English": text.score(text.fit(english))}
    if others := [code for code in languages if code != "en"]:
        scores = [text.score(text.fit(text.translations([code]))) for code in others]
        rows["Other languages"] = alone | {"Translated": float(np.mean(scores))}
    if "en" in text.treebank.glosses:
        glosses = text.glosses()
        row = {"Glosses": text.fit(glosses), "With translations": text.fit(glosses, english)}
        for count in ANSWERS:
            answers = Evidence(Source.LEXICON, commonest_words(text.corpus, count))
            row[f"And {count} answers"] = text.fit(glosses, english, answers)
        rows["Glossed"] = alone | {name: text.score(fitted) for name, fitted in row.items()}
        fifth = len(text.sentences) // 5
        rest = int(text.corpus.offsets[fifth])
        rows["Glosses on a fifth, scored on the rest"] = {
            "Text alone": text.score(unaided, rest),
            "Glosses": text.score(text.fit(text.glosses(fifth)), rest),
        }
    if languages:
        own = [pair.text for pair in text.pairs(languages[:1])]
        false = {
            "Shuffled": [own[at] for at in np.random.default_rng(0).permutation(len(own))],
            "Unknown language": [sentence.text for sentence in stranger.sentences()],
        }
        rows["Harm"] = alone | {
            name: text.score(text.fit(text.false_translations(texts)))
            for name, texts in false.items()
        }
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    treebanks = find_treebanks(FIELD)[:: 4 if parser.parse_args().quick else 1]
    tables: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    for at, treebank in enumerate(treebanks):
        for title, row in measure(FieldCorpus(treebank), treebanks[at - 1]).items():
            tables[title][treebank.name] = row
    for title, rows in tables.items():
        print(f"\n## {title}\n")
        print_table([*next(iter(rows.values()))], {n: [*row.values()] for n, row in rows.items()})


if __name__ == "__main__":
    main()
