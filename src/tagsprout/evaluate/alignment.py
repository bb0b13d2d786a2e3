"""Scores a text that is split differently from the gold one, as the CoNLL 2018 shared task did.

Words are paired by the characters that they cover. Around a multiword token, they are paired by
the longest common subsequence of their forms (Zeman et al. 2018). Unlike that scorer, this one
overlooks invisible characters and how accents are composed, and skips words with no gold tag.
"""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple, Self

import numpy as np
import regex

from tagsprout.core.arrays import Bools, Ints, take
from tagsprout.core.corpus import Corpus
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
    corpora: list[Corpus]
    edges: Ints  # Where each token starts, and where the last one ends.
    sizes: Ints  # The number of words in each token.
    sentence_edges: Ints

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        tokens: list[str] = []
        sizes, firsts, bare = [], [], cache(_bare)
        for document in documents:
            (spans, offsets), text = document.written, document.text
            sizes.append(np.diff(offsets))
            firsts.append(len(tokens) + offsets.searchsorted(document.corpus.offsets[:-1]))
            tokens += [bare(text[start:end]) for start, end in zip(*spans.T.tolist(), strict=True)]
        edges = np.append(0, np.cumsum(np.fromiter(map(len, tokens), int, len(tokens))))
        corpora, sentences = [each.corpus for each in documents], np.concatenate([*firsts, [-1]])
        return cls("".join(tokens), corpora, edges, np.concatenate(sizes), edges[sentences])

    @cached_property
    def words(self) -> list[WordSpan]:
        columns = self.edges[:-1], self.edges[1:], self.sizes > 1
        forms = (form.lower() for each in self.corpora for form in each.words(0, len(each)))
        return list(map(WordSpan, *(each.repeat(self.sizes).tolist() for each in columns), forms))

    def word_at(self, character: int) -> int:
        """The first word that goes past that character, or one more than the last."""
        return int(self.sizes[self.edges[1:] <= character].sum())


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
        ours, theirs = np.flatnonzero(paired), self.partners[paired]
        columns = {}
        for name in filter(gold.__contains__, predicted):
            cells = take(gold[name], ours), take(predicted[name], theirs)
            columns[f"{name}_f1"] = 2 * sum(map(partial(_agree, name), *cells)) / total
        unscored = gold_tags < 0
        tagged = total - unscored.sum() - (unscored & paired).sum()
        return AlignedScores(
            self.texts and _f1(*(text.edges for text in self.texts)),
            2 * len(ours) / total,
            self.texts and _f1(*(text.sentence_edges for text in self.texts)),
            float(2 * (right & ~unscored).sum() / tagged),
            **columns,
        )


def _f1(gold: Ints, predicted: Ints) -> float:
    """Of the distinct spans between each one's edges."""
    spans = [edges[:-1] * (int(gold[-1]) + 1) + edges[1:] for edges in (gold, predicted)]
    left, right = (each[np.diff(each, prepend=-1) > 0] for each in spans)
    return 2 * len(np.intersect1d(left, right, assume_unique=True)) / (len(left) + len(right))


def _agree(column: str, gold: str, predicted: str) -> bool:
    if gold == predicted or column != "feats":
        return gold == predicted or (column == "lemma" and gold == BLANK)
    left, right = (sorted(filter(_UNIVERSAL.match, cell.split("|"))) for cell in (gold, predicted))
    return left == right
