"""What it costs that `induce` trains its tagger on a sample of a very long text.

The text is Brown, which alone is scored, followed by NLTK's other English. Answers are simulated.
"""

import argparse
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.answers import commonest_words
from benchmarks.corpora import REAL_TEXT, brown, real_lines, treebanks
from benchmarks.no_labels import analysed
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Source
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.evidence.base import Evidence
from tagsprout.pipeline import induction
from tagsprout.project.reading import read_string

ENGLISH = [name if name != "europarl_raw" else "europarl_raw/english" for name in REAL_TEXT]
# Brown's 12 tags under their UPOS names, and the UPOS tags that it does not tell apart from those.
RENAMED = {".": "PUNCT", "CONJ": "CCONJ", "PRT": "PART"}
MERGED = {"AUX": "VERB", "PROPN": "NOUN", "SCONJ": "ADP", "SYM": "PUNCT", "INTJ": "PART"}
RARE = 2  # The most uses of a rare word.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nltk_data", type=Path)
    lines, gold = real_lines(parser.parse_args().nltk_data, ENGLISH), brown()
    gold = gold.with_tags(Tagset.of(RENAMED.get(n, n) for n in gold.tagset.names), gold.tags)
    coarse = np.array([UPOS.ids[MERGED.get(name, name)] for name in UPOS.names])
    text = Corpus.join([gold.without_tags(), read_string("\n".join(lines)).corpus])
    # With the models that have seen no Indo-European language.
    analysis = analysed(next(t for t in treebanks() if t.name.startswith("French")), text)
    rare = analysis.folded.counts[analysis.folded.word_ids[: len(gold)]] <= RARE
    print(f"{len(text):,} words\n\n| Answers | Trained on | Right | Rare words right | CPU s |")
    print("|--:|--:|--:|--:|--:|")
    for answers in (0, 1000):
        evidence = [Evidence(Source.LEXICON, commonest_words(gold, answers))]
        beliefs = induction.combine_evidence(analysis, evidence)
        for most in (len(text), induction.MOST_TOKENS, induction.MOST_TOKENS // 3):
            started = time.process_time()
            with patch.object(induction, "MOST_TOKENS", most):
                fitted = induction.fit_tagger(analysis, evidence, threads=1, beliefs=beliefs)
            right = 100 * (coarse[fitted.tagging.tags[: len(gold)]] == gold.tags_in(UPOS))
            figures = f"{np.mean(right):.2f} | {np.mean(right[rare]):.2f}"
            print(f"| {answers:,} | {most:,} | {figures} | {time.process_time() - started:.0f} |")


if __name__ == "__main__":
    main()
