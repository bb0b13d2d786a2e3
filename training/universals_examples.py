"""What the treebanks say about the universals' categories and orders."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.cluster.consensus import find_clusterings
from tagsprout.core.arrays import Ints
from tagsprout.core.casing import fold_capitals
from tagsprout.core.corpus import Corpus
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import WordClasses
from tagsprout.morphology import induce_morphology
from tagsprout.naming.universals.cues import Measured, TextStatistics
from tagsprout.naming.universals.membership import Membership
from tagsprout.naming.universals.namer import CLUSTERINGS
from tagsprout.naming.universals.rulebook import Universals
from training.treebanks import Sentence, Treebank

DOMINANT = 2  # As in WALS, an order is dominant where it is more than twice as common.

_MAIN_CATEGORY = {
    "ADJ": "adjective", "ADV": "adverb", "AUX": "auxiliary", "CCONJ": "conjunction",
    "DET": "determiner", "INTJ": "interjection", "NOUN": "noun", "NUM": "numeral",
    "PART": "particle", "PRON": "pronoun", "PROPN": "proper noun", "PUNCT": "punctuation",
    "SCONJ": "subordinator", "SYM": "symbol", "VERB": "verb", "X": "foreign word",
}  # fmt: skip

# A trait's relation, its dependents' and heads' tags, and whether the dependent then comes first.
_ORDERS = {
    "object before verb": ("obj", {"NOUN", "PROPN"}, {"VERB"}, True),
    "verb before subject": ("nsubj", {"NOUN", "PROPN"}, {"VERB"}, False),
    "adposition before noun": ("case", {"ADP"}, {"NOUN", "PROPN", "PRON"}, True),
    "adjective before noun": ("amod", {"ADJ"}, {"NOUN"}, True),
}


@dataclass(frozen=True)
class _Word:
    upos: str
    features: str
    relation: str
    head_upos: str
    precedes_head: bool


def _words(sentence: Sentence) -> list[_Word]:
    rows = {row[0]: row for row in sentence.rows if row[0].isdigit()}
    return [
        _Word(
            upos,
            features,
            relation.partition(":")[0],
            rows[head][3] if head in rows else "",
            head not in rows or int(position) < int(head),
        )
        for position, _, _, upos, _, features, head, relation, *_ in rows.values()
    ]


def _category(word: _Word) -> str | None:
    special = {
        "ADP": {"preposition": word.precedes_head, "postposition": True},
        "ADV": {"qualifier": word.head_upos in ("ADJ", "ADV") and word.relation == "advmod"},
        "AUX": {"copula": word.relation == "cop"},
        "DET": {"article": "PronType=Art" in word.features},
        "PART": {
            "negator": "Polarity=Neg" in word.features,
            "genitive": word.relation == "case",
            "infinitive marker": word.relation == "mark" and word.precedes_head,
        },
        "PRON": {"question word": bool(re.search("PronType=(Int|Rel)", word.features))},
    }.get(word.upos, {})
    return next((name for name in special if special[name]), _MAIN_CATEGORY.get(word.upos))


def _dominant_orders(words: Sequence[_Word]) -> dict[str, bool]:
    orders = {}
    for trait, (relation, dependents, heads, first) in _ORDERS.items():
        counts = Counter(
            word.precedes_head == first
            for word in words
            if word.relation == relation and word.upos in dependents and word.head_upos in heads
        )
        for holds in (True, False):
            if counts[holds] > DOMINANT * counts[not holds]:
                orders[trait] = holds
    return orders


@dataclass(frozen=True, eq=False)
class Example:
    treebank: Treebank
    clusterings: list[WordClasses]
    gold: Measured  # The gold tags as classes.
    induced: list[Measured]  # The clusterings that the namer uses.
    categories: Corpus  # Tagged with each token's gold category.
    orders: dict[str, bool]  # The traits that the gold trees settle.

    @classmethod
    def of(cls, treebank: Treebank) -> "Example":
        sentences = treebank.sentences()
        words = [word for sentence in sentences for word in _words(sentence)]
        folded = fold_capitals(Corpus.from_tagged(s.words() for s in sentences), Orthography())
        text = TextStatistics(folded, induce_morphology(folded))
        clusterings = find_clusterings(folded, threads=1)
        return cls(
            treebank,
            clusterings,
            Measured(text, Membership.of_tokens(folded, folded.tags, len(folded.tagset)), True),
            [
                Measured(text, Membership.of_classes(folded, clustering), False)
                for clustering in clusterings[CLUSTERINGS]
            ],
            Corpus.from_tagged([[("", _category(word)) for word in words]]),
            _dominant_orders(words),
        )

    def category_ids(self, universals: Universals) -> Ints:
        """Each token's gold category, or the number of categories where it has none."""
        ids = {category.name: index for index, category in enumerate(universals.categories)}
        known = [ids.get(name, len(ids)) for name in self.categories.tagset.names]
        return np.array([*known, len(ids)])[self.categories.tags]
