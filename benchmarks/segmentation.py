"""Words and sentences found in the treebanks' `# text`, and CoNLL-U read and written back.

Sentences are scored without Coptic, Naija, Sindhi and Thai. The rules were developed on these
treebanks, and none names a language. Many gold sentences are headings with no final mark: a
splitter that was right at every mark but a comma, and found nothing else, would score 95.4.
"""

import argparse
import gzip
import io
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from benchmarks.corpora import BROWN, treebanks
from tagsprout.core.labels import Tagging
from tagsprout.formats.conllu import write_conllu
from tagsprout.project.reading import read_string, read_texts

# Words in these are not what stands between spaces.
UNSPACED = ("Chinese", "Japanese", "Thai", "Vietnamese")
# Sentences in these often lack a final mark.
UNMARKED = ("Coptic", "Naija", "Sindhi", "Thai")


@dataclass(frozen=True)
class Segments:
    """Spans, counted in characters other than spaces."""

    words: set[tuple[int, int]]
    sentences: set[tuple[int, int]]

    @property
    def ends(self) -> set[tuple[int, int]]:
        return {(end, end) for _, end in self.sentences}


def gold_segments(sentences: list[list[str]]) -> Segments:
    lengths = [[len("".join(word.split())) for word in words] for words in sentences]
    words = accumulate((length for sentence in lengths for length in sentence), initial=0)
    return Segments(set(pairwise(words)), set(pairwise(accumulate(map(sum, lengths), initial=0))))


def found_segments(text: str) -> Segments:
    document = read_string(text).documents[0]
    counted = np.cumsum([0, *(not character.isspace() for character in document.text)])
    spans = counted[document.spans]
    offsets = document.corpus.offsets
    sentences = zip(
        spans[offsets[:-1], 0].tolist(), spans[offsets[1:] - 1, 1].tolist(), strict=True
    )
    return Segments(set(map(tuple, spans.tolist())), set(sentences))


def f1(gold: set[tuple[int, int]], found: set[tuple[int, int]]) -> float:
    return 200 * len(gold & found) / (len(gold) + len(found))


def scores(lines: list[str], tokens: list[list[str]]) -> list[float]:
    """Words and sentences from a sentence a line; then sentences and their ends, run together."""
    gold = gold_segments(tokens)
    by_line, together = found_segments("\n".join(lines)), found_segments(" ".join(lines))
    return [
        f1(gold.words, by_line.words),
        f1(gold.sentences, by_line.sentences),
        f1(gold.sentences, together.sentences),
        f1(gold.ends, together.ends),
    ]


def comes_back_the_same(path) -> bool:
    texts, written = read_texts([path]), io.BytesIO()
    write_conllu(written, texts.documents, Tagging(texts.corpus.tagset, texts.corpus.tags))
    data = path.read_bytes()
    return written.getvalue() == (gzip.decompress(data) if path.suffix == ".gz" else data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="every fourth treebank")
    chosen = treebanks(parser.parse_args().quick)
    print("| Treebank | Words | Sentences, one a line | Sentences, run together | Their ends |")
    print("|---|---|---|---|---|")
    rows = {}
    for treebank in chosen:
        sentences = treebank.sentences()
        tokens = [[word for word, _ in sentence.surface_tokens()] for sentence in sentences]
        rows[treebank.name] = scores([sentence.text for sentence in sentences], tokens)
        print(f"| {treebank.name} |", *(f"{score:.1f} |" for score in rows[treebank.name]))

    spaced = [row for name, row in rows.items() if not name.startswith(UNSPACED)]
    marked = np.array([row for name, row in rows.items() if not name.startswith(UNMARKED)])
    print(f"\nWord F1, {len(spaced)} treebanks: {np.mean(spaced, axis=0)[0]:.1f}")
    print(f"Sentence F1, {len(marked)} treebanks run together: {marked[:, 2].mean():.1f}")
    print(f"F1 of their ends alone: {marked[:, 3].mean():.1f}")
    files = [BROWN, *(path for treebank in chosen for path in treebank.files())]
    print(f"CoNLL-U with the same bytes: {sum(map(comes_back_the_same, files))} of {len(files)}")


if __name__ == "__main__":
    main()
