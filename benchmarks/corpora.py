"""The shared corpora, read where they lie."""

from collections.abc import Sequence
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


# Of NLTK's corpora, those that are plain text.
REAL_TEXT = ("gutenberg", "reuters", "europarl_raw", "movie_reviews", "abc", "state_union")


def real_lines(nltk_data: Path, names: Sequence[str] = REAL_TEXT) -> list[str]:
    corpora = (nltk_data / "corpora" / name for name in names)
    files = (path for corpus in corpora for path in sorted(corpus.rglob("*")) if path.is_file())
    texts = (path.read_text("utf-8", "ignore").replace("\0", "") for path in files)
    return [line for text in texts for line in text.splitlines()]
