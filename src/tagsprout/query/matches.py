"""What a query finds, as a concordance or as counts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex
from numpy.lib.stride_tricks import sliding_window_view

from tagsprout.core.arrays import Ints, stretches_of, take
from tagsprout.core.errors import TagsproutError
from tagsprout.core.notebook import html_table
from tagsprout.query.automaton import find_spans
from tagsprout.query.cql import (
    ATTRIBUTES,
    MAX_LENGTH,
    Alternatives,
    Branch,
    Constraint,
    Logic,
    Series,
    is_phrase,
    parse_query,
)
from tagsprout.query.index import Index

CONTEXT = 30  # Words on each side, inside the sentence.
GROUPINGS = ("form", *ATTRIBUTES[1:], "document")
MAX_LISTED = 30_000_000  # Tokens in all the matches together.

Splitter = Callable[[str], list[str]]


class Match(NamedTuple):
    document: str
    reference: str
    before: str
    match: str
    after: str
    tags: str
    gloss: str
    translation: str


@dataclass(frozen=True, eq=False)
class Matches:
    """Take its length, iterate over it or index it for concordance lines, or ask for `counts`.

    Match `i` is the corpus's tokens from `starts[i]` up to `ends[i]`.
    """

    index: Index
    starts: Ints
    ends: Ints

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[Match]:
        self._refuse_too_much()
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, at: int) -> Match:
        text, start, end = self.index.text, int(self.starts[at]), int(self.ends[at])
        sentence = int(text.corpus.offsets.searchsorted(start, side="right")) - 1
        first, last = text.corpus.offsets[sentence : sentence + 2].tolist()
        document, reference, translation = text.cite(sentence)
        return Match(
            document,
            reference,
            text.word.text(max(first, start - CONTEXT), start),
            text.word.text(start, end),
            text.word.text(end, min(last, end + CONTEXT)),
            self.index.column("tag").text(start, end),
            text.gloss.text(start, end, " | "),  # A gloss may have spaces.
            translation,
        )

    def counts(self, by: str = "form") -> list[tuple[str, int]]:
        """The number of matches with each `form`, `tag`, `document` or other attribute, commonest
        first."""
        if by not in GROUPINGS:
            remedy = f"Give `by=` one of {', '.join(GROUPINGS)}."
            raise TagsproutError(f"Matches cannot be counted by {by!r}.", remedy)
        self._refuse_too_much()
        column = self.index.column("word" if by == "form" else by)
        ends = self.starts + 1 if by == "document" else self.ends
        firsts, counts = _commonest(column.ids, self.starts, ends - self.starts)
        tokens, edges = stretches_of(self.starts[firsts], (ends - self.starts)[firsts])
        values = take(column.values, column.ids[tokens])
        forms = [" ".join(values[start:end]).strip() for start, end in pairwise(edges.tolist())]
        return list(zip(forms, counts.tolist(), strict=True))

    def _refuse_too_much(self) -> None:
        if (self.ends - self.starts).sum() > MAX_LISTED:
            cause = f"The matches hold more than the limit of {MAX_LISTED:,} words."
            raise TagsproutError(cause, "Narrow the query.")

    def _repr_html_(self) -> str:
        return html_table(Match._fields, self)


def _commonest(ids: Ints, starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """The first of each set of equal stretches of the `ids`, and its size, the largest first."""
    first_equal, order = np.arange(len(starts)), np.argsort(lengths, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1) if len(order) else ():
        stretches = sliding_window_view(ids, lengths[rows[0]])[starts[rows]]
        packed = stretches.view(f"V{stretches[0].nbytes}").ravel().tolist()
        seen: dict[bytes, int] = {}
        first_equal[rows] = np.fromiter(map(seen.setdefault, packed, rows.tolist()), int)
    firsts = np.flatnonzero(counts := np.bincount(first_equal))
    firsts = firsts[np.argsort(-counts[firsts], kind="stable")]
    return firsts, counts[firsts]


def find_matches(
    index: Index, query: str, split: Splitter, loosely: Callable[[str], str]
) -> Matches:
    """In a plain phrase, `split` cuts a word as the texts' words were cut. One that the texts lack
    stands for those that `loosely` spells the same."""
    if len(query) > MAX_LENGTH:
        cause = f"The query is longer than the limit of {MAX_LENGTH:,} characters."
        raise TagsproutError(cause, "Shorten it.")
    if not query.strip():
        raise TagsproutError("The query is empty.", 'Give some words, or CQL such as [tag="NOUN"].')
    branches = [_phrase(index, query, split, loosely)] if is_phrase(query) else parse_query(query)
    return Matches(index, *find_spans(branches, index))


def _phrase(index: Index, phrase: str, split: Splitter, loosely: Callable[[str], str]) -> Branch:
    """Each word is taken literally, with or without capitals, and whole or as `split` cuts it."""
    text = index.text

    def literal(word: str) -> Logic:
        alike = text.spelled_like(word, text.texts.orthography.lower)
        spellings = alike or text.spelled_like(word, loosely) or [word]
        columns = ("word", "standard") if text.texts.mends else ("word",)
        pattern = "|".join(map(regex.escape, spellings))
        return Logic("or", tuple(Constraint(column, pattern) for column in columns))

    def either_way(word: str) -> Alternatives:
        cuts = dict.fromkeys([(word,), tuple(split(word)) or (word,)])
        return Alternatives(tuple(Series(tuple(map(literal, cut))) for cut in cuts))

    return Branch(Series(tuple(map(either_way, phrase.split()))))
