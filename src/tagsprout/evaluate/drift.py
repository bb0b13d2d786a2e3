"""How a word's tags drift across a corpus's sections, as Jansche's lecture plots for "before".

Words are ranked by the G test of independence between tag and section, as a z-score.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus

MIN_OTHER_USES = 3  # A word needs this many uses beyond its commonest tag to be ranked.
MIN_DRIFT = 3.0


@dataclass(frozen=True)
class Drift:
    word: str
    z: float
    counts: dict[str, list[int]]  # By tag, commonest first, then by section.


def find_drift(
    corpus: Corpus, section_of: Ints, most: int, words: Sequence[int] = ()
) -> list[Drift]:
    """The drift of these words or, given none, of the `most` that drift far beyond chance."""
    tagged = np.flatnonzero(corpus.tags >= 0)
    by_word = tagged[np.argsort(corpus.word_ids[tagged], kind="stable")]
    starts = np.searchsorted(corpus.word_ids[by_word], np.arange(len(corpus.vocabulary) + 1))
    sections = int(section_of.max()) + 1

    def drift(word: int) -> Drift:
        tokens = by_word[starts[word] : starts[word + 1]]
        tags, tag_of = np.unique(corpus.tags[tokens], return_inverse=True)
        cells = np.bincount(tag_of * sections + section_of[tokens], minlength=len(tags) * sections)
        table = cells.reshape(len(tags), sections)
        ranked = np.argsort(-table.sum(axis=1), kind="stable")
        counts = {corpus.tagset.names[tags[row]]: table[row].tolist() for row in ranked}
        return Drift(corpus.vocabulary.typed[word], _z_score(table), counts)

    if words:
        return [drift(word) for word in words]
    drifts = sorted(map(drift, _ambiguous(corpus, tagged)), key=lambda found: -found.z)
    return [found for found in drifts[:most] if found.z >= MIN_DRIFT]


def _ambiguous(corpus: Corpus, tagged: Ints) -> list[int]:
    words = corpus.word_ids[tagged].astype(np.int64)
    cells, uses = np.unique(words * len(corpus.tagset) + corpus.tags[tagged], return_counts=True)
    totals = np.bincount(words)
    commonest = np.zeros_like(totals)
    np.maximum.at(commonest, cells // len(corpus.tagset), uses)
    return np.flatnonzero(totals - commonest >= MIN_OTHER_USES).tolist()


def _z_score(table: Ints) -> float:
    table = table[:, table.any(axis=0)]
    if min(table.shape) < 2:
        return 0.0
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    seen = table > 0
    g = 2 * (table[seen] * np.log(table[seen] / expected[seen])).sum()
    # Wilson and Hilferty: the cube root of a chi-squared value is nearly normal.
    variance = 2 / (9 * freedom)
    return float((np.cbrt(g / freedom) - 1 + variance) / np.sqrt(variance))
