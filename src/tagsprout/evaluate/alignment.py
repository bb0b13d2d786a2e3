"""Scores a text that is split differently from the gold one, as the CoNLL 2018 shared task did.

Words are paired by the characters that they cover. Around a multiword token, they are paired by
the longest common subsequence of their forms (Zeman et al. 2018). Unlike that scorer, this one
overlooks invisible characters and how accents are composed, and skips words with no gold tag.
"""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import regex

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.document import Document
from tagsprout.core.labels import BLANK

UNPAIRED = -1
_UNSEEN = regex.compile(r"[\s\p{Cf}]")
# The features that the shared task scored.
_UNIVERSAL = regex.compile(
    "(?:PronType|NumType|Poss|Reflex|Foreign|Abbr|Gender|Animacy|Number|Case|Definite|Degree"
    "|VerbForm|Mood|Tense|Aspect|Voice|Evident|Polarity|Person|Polite)="
)


@dataclass(frozen=True)
class AlignedScores:
    """Each is `None` where one side lacks what it needs. Field names are keys of the JSON."""

    tokens_f1: float | None
    words_f1: float
    sentences_f1: float | None
    tags_f1: float
    lemma_f1: float | None = None
    feats_f1: float | None = None
    xpos_f1: float | None = None


class WordSpan(NamedTuple):
    start: int
    end: int  # These are its token's, among the text's characters.
    shares_token: bool
    form: str


@dataclass(frozen=True, eq=False)
class SplitText:
    """A text without its spaces, and the spans of its parts."""

    characters: str
    words: list[WordSpan]
    sentences: set[tuple[int, int]]

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        words: list[WordSpan] = []
        sentences: set[tuple[int, int]] = set()
        characters, at = [], 0
        for document in documents:
            (spans, offsets), corpus = document.written, document.corpus
            tokens = [_bare(document.text[start:end]) for start, end in spans.tolist()]
            edges, sizes = np.cumsum([at, *map(len, tokens)]), np.diff(offsets)
            columns = (
                np.repeat(each, sizes).tolist() for each in (edges[:-1], edges[1:], sizes > 1)
            )
            words += map(WordSpan, *columns, map(str.lower, corpus.words(0, len(corpus))))
            bounds = edges[offsets.searchsorted(corpus.offsets)].tolist()
            sentences.update(pairwise(bounds))
            characters.append("".join(tokens))
            at = int(edges[-1])
        return cls("".join(characters), words, sentences)

    @property
    def tokens(self) -> set[tuple[int, int]]:
        return {word[:2] for word in self.words}

    def word_at(self, character: int) -> int:
        """The first word that goes past that character, or one more than the last."""
        return sum(word.end <= character for word in self.words)


def _bare(token: str) -> str:
    return unicodedata.normalize("NFD", token if token.isalpha() else _UNSEEN.sub("", token))


def pair_words(gold: Sequence[WordSpan], predicted: Sequence[WordSpan]) -> Ints:
    """The predicted word of each gold word, or `UNPAIRED`. The characters must be the same."""
    partners, at, other = np.full(len(gold), UNPAIRED), 0, 0
    while at < len(gold) and other < len(predicted):
        left, right = gold[at], predicted[other]
        if left.shares_token or right.shares_token:
            # A plain word that began earlier is no part of the multiword token's stretch.
            other += not right.shares_token and right.start < left.start
            at += not left.shares_token and left.start < right.start
            limit = (left if left.shares_token else right).end
            end, other_end = _stretch(gold, predicted, at, other, limit)
            for one, partner in _common(gold[at:end], predicted[other:other_end]):
                partners[at + one] = other + partner
            at, other = end, other_end
        elif left[:2] == right[:2]:
            partners[at] = other
            at, other = at + 1, other + 1
        elif left.start <= right.start:
            at += 1
        else:
            other += 1
    return partners


def _stretch(
    gold: Sequence[WordSpan], predicted: Sequence[WordSpan], at: int, other: int, limit: int
) -> tuple[int, int]:
    """Where a multiword token's stretch ends on each side. Any that overlaps it extends it."""

    def is_inside(words: Sequence[WordSpan], place: int) -> bool:
        if place == len(words):
            return False
        word = words[place]
        return word.end <= limit or (word.shares_token and word.start < limit)

    while is_inside(gold, at) or is_inside(predicted, other):
        if at < len(gold) and (other == len(predicted) or gold[at].start <= predicted[other].start):
            word, at = gold[at], at + 1
        else:
            word, other = predicted[other], other + 1
        limit = max(limit, word.end * word.shares_token)
    return at, other


def _common(gold: Sequence[WordSpan], predicted: Sequence[WordSpan]) -> Iterator[tuple[int, int]]:
    """The places of a longest common subsequence of forms."""
    ahead = [[0] * (len(predicted) + 1) for _ in range(len(gold) + 1)]
    for at in reversed(range(len(gold))):
        for other in reversed(range(len(predicted))):
            both = ahead[at + 1][other + 1] + (gold[at].form == predicted[other].form)
            ahead[at][other] = max(both, ahead[at + 1][other], ahead[at][other + 1])
    at = other = 0
    while at < len(gold) and other < len(predicted):
        if gold[at].form == predicted[other].form:
            yield at, other
            at, other = at + 1, other + 1
        elif ahead[at][other] == ahead[at + 1][other]:
            at += 1
        else:
            other += 1


@dataclass(frozen=True, eq=False)
class Alignment:
    partners: Ints  # The predicted word of each gold word, or `UNPAIRED`.
    predicted_words: int
    texts: tuple[SplitText, SplitText] | None = None  # Where both show the same characters.

    def scores(
        self,
        gold_tags: Ints,
        right: Bools,
        gold: Mapping[str, Sequence[str]],
        predicted: Mapping[str, Sequence[str]],
    ) -> AlignedScores:
        """`right` marks the gold words that got their tag. The mappings hold other columns."""
        paired, total = self.partners != UNPAIRED, len(self.partners) + self.predicted_words
        pairs = np.column_stack([np.flatnonzero(paired), self.partners[paired]]).tolist()
        columns = {
            f"{name}_f1": 2 * sum(_agree(name, gold[name][a], cells[b]) for a, b in pairs) / total
            for name, cells in predicted.items()
            if name in gold
        }
        unscored = gold_tags < 0
        tagged = total - unscored.sum() - (unscored & paired).sum()
        return AlignedScores(
            self.texts and _f1(*(text.tokens for text in self.texts)),
            2 * len(pairs) / total,
            self.texts and _f1(*(text.sentences for text in self.texts)),
            float(2 * (right & ~unscored).sum() / tagged),
            **columns,
        )


def _f1(gold: set[tuple[int, int]], predicted: set[tuple[int, int]]) -> float:
    return 2 * len(gold & predicted) / (len(gold) + len(predicted))


def _agree(column: str, gold: str, predicted: str) -> bool:
    if gold == predicted or column != "feats":
        return gold == predicted or (column == "lemma" and gold == BLANK)
    left, right = (sorted(filter(_UNIVERSAL.match, cell.split("|"))) for cell in (gold, predicted))
    return left == right
