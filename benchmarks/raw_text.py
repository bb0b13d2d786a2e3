"""`induce` on the treebanks' raw text, family held out. A mis-split token counts as wrong."""

import argparse
import json
from bisect import bisect_left
from itertools import accumulate

import numpy as np

from benchmarks.corpora import treebanks
from benchmarks.no_labels import analysed, print_table
from tagsprout.annotate.speaker import tag_by_shape
from tagsprout.core.arrays import Ints
from tagsprout.core.settings import Settings
from tagsprout.core.tagset import UPOS
from tagsprout.naming.analysis import Analysis
from tagsprout.pipeline.induction import fit_tagger
from tagsprout.project.reading import read_string
from tagsprout.report.forecast import MEASUREMENTS, PERCENTILES
from training.treebanks import Sentence, Treebank

SIZES = (100, 1000, 3000, None)


def opening(sentences: list[Sentence], words: int | None) -> list[Sentence]:
    if words is None:
        return sentences
    totals = list(accumulate(len(sentence.words()) for sentence in sentences))
    return sentences[: bisect_left(totals, words) + 1]


def gold_spans(sentences: list[Sentence]) -> list[tuple[tuple[int, int], int]]:
    """Each tagged surface token's place in the text, one sentence a line, and its tag."""
    found = []
    line = 0
    for sentence in sentences:
        end = 0
        for form, tag in sentence.surface_tokens():
            start = sentence.text.find(form, end)
            end = end if start < 0 else start + len(form)
            if tag is not None:
                found.append(((line + start, line + end), UPOS.ids[tag]))
        line += len(sentence.text) + 1
    return found


def measure(treebank: Treebank, sentences: list[Sentence], namer: str) -> tuple[int, float, float]:
    analysis, *scores = tag_raw_text(treebank, sentences, namer)
    return len(analysis.corpus), *scores


def tag_raw_text(
    treebank: Treebank, sentences: list[Sentence], namer: str
) -> tuple[Analysis, float, float]:
    """The text's analysis, the shape baseline's accuracy and ours."""
    texts = read_string("\n".join(sentence.text for sentence in sentences))
    spans = list(map(tuple, texts.documents[0].spans.tolist()))
    gold = gold_spans(sentences)

    def score(tags: Ints) -> float:
        tagged = dict(zip(spans, tags.tolist(), strict=True))
        return 100 * sum(tagged.get(span) == tag for span, tag in gold) / len(gold)

    analysis = analysed(treebank, texts.corpus, settings=Settings(texts.orthography), namer=namer)
    tags = fit_tagger(analysis, [], threads=1).tagging.tags
    return analysis, score(tag_by_shape(texts.corpus)), score(tags)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--namer", default="learned")
    parser.add_argument("--write", action="store_true", help="update what the report tells users")
    options = parser.parse_args()
    if options.write and options.namer == "learned":
        parser.error("benchmarks.forecast writes the forecast for the learned namer")
    measured = {}
    for treebank in treebanks(options.quick):
        sentences = treebank.sentences()
        parts = (opening(sentences, size) for size in SIZES)
        measured[treebank.name] = [measure(treebank, part, options.namer) for part in parts]
    header = [f"{name}, {size or 'whole'}" for size in SIZES for name in ("Shape", "`induce`")]
    print_table(header, {name: np.array(row)[:, 1:].ravel() for name, row in measured.items()})
    ranges = [
        [int(np.median(tokens)), *(np.percentile(ours, PERCENTILES) / 100).round(3).tolist()]
        for tokens, _, ours in np.array(list(measured.values())).transpose(1, 2, 0)
    ]
    print(f"Tokens, and percentiles {PERCENTILES} of the languages:", ranges)
    if options.write:
        earlier = json.loads(MEASUREMENTS.read_bytes())
        MEASUREMENTS.write_text(json.dumps(earlier | {options.namer: ranges}) + "\n")


if __name__ == "__main__":
    main()
