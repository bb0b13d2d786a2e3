"""Builds the taggers and vocabularies for translations and glosses.

python -m training.metalanguages TREEBANKS...
"""

import argparse
import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.tagset import UPOS
from tagsprout.core.vocabulary import word_key
from tagsprout.evidence.metalanguages import FOLDER, NAMES, split_words
from tagsprout.taggers.crf import CrfTagger
from tagsprout.taggers.crf.features import PLACES
from tagsprout.taggers.crf_training import CrfOptions, train_crf
from tagsprout.taggers.model import Model, save_model
from training.treebanks import Sentence, find_treebanks, may_ship

OPTIONS = CrfOptions(epochs=8, learners=1, pairs=False, emissions=False)
KEPT_ROWS = 30_000  # Of each tagger's weights.

Word = tuple[str, str | None, str]  # Its spelling, tag and lemma.


def split_again(sentence: Sentence) -> list[Word]:
    """A gold sentence in the words that `split_words` finds. French `du` has the tag of `de`."""
    rows = {int(row[0]): row for row in sentence.rows if row[0].isdigit()}
    words: list[Word] = []
    covered = 0
    for row in sentence.rows:
        first, _, last = row[0].partition("-")
        if int(first) <= covered:
            continue
        covered = int(last or first)
        parts = [rows[index] for index in range(int(first), covered + 1)]
        pieces = split_words(row[1])
        size = sum(piece[0].isalnum() for piece in pieces)
        for piece in pieces:
            if size and not piece[0].isalnum():
                words.append((piece, "PUNCT", piece))
                continue
            whole = len(parts) == size
            _, _, lemma, tag, *_ = parts.pop(0) if len(parts) > 1 and whole else parts[0]
            size -= whole and size > 1
            words.append((piece, tag if tag in UPOS else None, lemma if whole else piece))
    return words


def vocabulary(sentences: Sequence[Sequence[Word]]) -> dict[str, object]:
    """A use counts for its lemma too, since glosses are mostly lemmas."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    lemmas: dict[str, Counter[str]] = defaultdict(Counter)
    for spelling, tag, lemma in (word for sentence in sentences for word in sentence):
        form = word_key(spelling.lower())
        if tag and form.isalpha():
            lemma = word_key(lemma.lower()) if lemma.isalpha() else form
            is_content = tag in ("NOUN", "VERB", "ADJ", "AUX")
            lemmas[form][lemma if is_content else form] += 1
            for word in {form, lemma if is_content else form}:
                counts[word][tag] += 1
    likeliest = {form: found.most_common(1)[0][0] for form, found in lemmas.items()}
    return {"counts": counts, "lemmas": {f: lemma for f, lemma in likeliest.items() if f != lemma}}


def pruned(tagger: CrfTagger) -> CrfTagger:
    """Only the attributes with the largest weights."""
    order = np.argsort(tagger.attribute_rows)
    keys, firsts = tagger.attribute_keys[order], tagger.attribute_rows[order]
    sizes = np.diff(firsts, append=len(tagger.weights))
    strength = np.maximum.reduceat(np.ptp(tagger.weights[:, : len(UPOS)], axis=1), firsts)
    ranked = np.argsort(-strength, kind="stable")
    kept = np.zeros(len(keys), bool)
    kept[ranked[np.cumsum(sizes[ranked]) <= KEPT_ROWS]] = True
    rows = np.append(np.ones(firsts[0], bool), np.repeat(kept, sizes))
    # A look-up reads a whole window of rows, so the last attribute needs some after it.
    weights = np.pad(tagger.weights[rows], ((0, PLACES), (0, 0)))
    firsts = (np.cumsum(rows) - 1)[firsts[kept]].astype(np.int32)
    return replace(tagger, attribute_keys=keys[kept], attribute_rows=firsts, weights=weights)


def train(sentences: Sequence[Sequence[Word]]) -> Model:
    gold = Corpus.from_tagged([word[:2] for word in sentence] for sentence in sentences)
    labels = Labels.hard(gold.with_tags(UPOS, gold.tags_in(UPOS)))
    return Model(pruned(train_crf(gold, labels, options=OPTIONS, threads=1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, nargs="+", help="folders of treebanks")
    folders = parser.parse_args().treebanks
    treebanks = [t for folder in folders for t in find_treebanks(folder) if may_ship(t)]
    for code, name in NAMES.items():
        chosen = [treebank for treebank in treebanks if treebank.name.startswith(f"{name}-")]
        sentences = [split_again(s) for treebank in chosen for s in treebank.sentences()]
        save_model(train(sentences), FOLDER / f"{code}.model")
        text = json.dumps(vocabulary(sentences), ensure_ascii=False, sort_keys=True)
        (FOLDER / f"{code}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
        print(f"{name}: {', '.join(treebank.name for treebank in chosen)}", flush=True)


if __name__ == "__main__":
    main()
