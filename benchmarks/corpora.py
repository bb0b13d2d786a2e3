"""The shared corpora, read where they lie."""

from pathlib import Path

from tagsprout.core.corpus import Corpus
from training.treebanks import Treebank, find_treebanks, read_sentences

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
CACHE = ROOT / ".cache"
BROWN = SHARED / "corpora" / "brown" / "brown.conllu.gz"
BROWN_19 = SHARED / "corpora" / "brown" / "brown-19.txt.gz"


def treebanks(quick: bool = False) -> list[Treebank]:
    """All 39, or every fourth one for development."""
    return find_treebanks(SHARED / "corpora" / "ud")[:: 4 if quick else 1]


def brown() -> Corpus:
    return Corpus.from_tagged(sentence.words() for sentence in read_sentences(BROWN))
