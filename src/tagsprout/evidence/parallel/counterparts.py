"""What the alignment has to show a person: a token's counterparts, and a word's translations."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tagsprout.core.corpus import Corpus
from tagsprout.evidence.parallel.projection import Bitext, Projection

LIKELY = 0.35  # A weaker link is not shown.
LEAST_SHARE = 0.15  # Of a word's uses, for a translation to be listed.
LISTED = 3


class MarkedTranslation(NamedTuple):
    text: str
    spans: tuple[tuple[int, int], ...]  # The characters of a token's counterparts.


@dataclass(frozen=True, eq=False)
class Counterparts:
    folded: Corpus
    projections: Sequence[Projection]

    def of_token(self, token: int) -> list[MarkedTranslation]:
        """Each aligned translation of the token's sentence."""
        marked = []
        for projection in self.projections:
            bitext = projection.bitext
            pair = int(bitext.spans[:, 0].searchsorted(token, side="right")) - 1
            if pair < 0 or token >= bitext.spans[pair, 1]:
                continue
            links, text = projection.links[[token]], bitext.texts[pair]
            least = max(LIKELY, 0.7 * links.data.max(initial=0))
            places = np.sort(links.indices[links.data >= least]) - bitext.corpus.offsets[pair]
            spans = bitext.language.spans(text)
            marked.append(MarkedTranslation(text, tuple(spans[at] for at in places)))
        return marked

    def mark(self, token: int, shown: str) -> list[str]:
        """`shown` and any further translations of the token, cut so that odd parts are its own."""
        cuts = set()
        for text, spans in self.of_token(token):
            if text not in shown:
                shown += f" / {text}" if shown else text
            cuts |= {(shown.index(text) + start, shown.index(text) + end) for start, end in spans}
        edges = [0]
        for start, end in sorted(cuts):
            edges += [start, end] * (start >= edges[-1])
        return [shown[start:end] for start, end in pairwise([*edges, len(shown)])]

    def of_word(self, word: int) -> list[str]:
        """A folded word's likeliest translations, in the language that translates most of all."""
        return self._listed.get(word, [])

    @cached_property
    def _listed(self) -> dict[int, list[str]]:
        projection = max(self.projections, key=lambda each: len(each.tokens))
        theirs, links = projection.bitext.corpus, projection.links.tocoo()
        # A word keeps its capital only if it never stands without one.
        spellings = [
            word.lower() if word.lower() in theirs.vocabulary.ids else word
            for word in theirs.vocabulary.words
        ]
        ids = theirs.vocabulary.find(spellings)[theirs.word_ids]
        cells = self.folded.word_ids[links.row], ids[links.col]
        totals = sparse.csr_array((links.data, cells), (len(self.folded.vocabulary), len(ids)))
        found, uses = totals.tocoo(), np.bincount(self.folded.word_ids[projection.tokens])
        kept = np.flatnonzero(found.data >= np.maximum(LIKELY, LEAST_SHARE * uses[found.row]))
        listed, elided = defaultdict(list), _elided(projection.bitext)
        for at in kept[np.argsort(-found.data[kept], kind="stable")]:
            spelling = spellings[found.col[at]]
            listed[int(found.row[at])].append(elided.get(spelling, spelling))
        return {word: translations[:LISTED] for word, translations in listed.items()}


def _elided(bitext: Bitext) -> dict[str, str]:
    """The scraps that apostrophes cut off, such as `j` and `t`, with their apostrophes."""
    text, theirs = " ".join(bitext.texts).lower().replace("'", "’"), bitext.corpus
    found = Counter(re.findall(r"\b\w\w?’(?=\w)", text) + re.findall(r"(?<=\w\w\w)’\w\w?\b", text))
    uses: Counter[str] = Counter()
    for word, count in zip(theirs.vocabulary.words, theirs.counts.tolist(), strict=True):
        uses[word.lower()] += count
    return {s.strip("’"): s for s, count in found.items() if count > 0.8 * uses[s.strip("’")]}
