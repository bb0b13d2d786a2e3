"""Runs a query as a position automaton (Glushkov's construction): a state for each token of it.

One pass from the corpus's end to its start finds the longest match that begins at each token, so
no pattern of tokens can backtrack. A value's regular expression can, and is stopped in time.
"""

import time
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, partial, reduce
from typing import NamedTuple

import numpy as np
import regex

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.errors import TagsproutError
from tagsprout.core.kernels import kernel
from tagsprout.query.cql import (
    Alternatives,
    Branch,
    Condition,
    Constraint,
    Pattern,
    Repetition,
    Series,
)
from tagsprout.query.index import Index

MAX_STATES = 500
TIME_LIMIT = 5.0  # Seconds, and as many again for each further million tokens.
_TOKENS_AT_ONCE = 1 << 17
_STEPS_AT_ONCE = 1 << 24  # The clock is read after at most so many transitions.
_NEVER, _AT_EDGE, _ANYWHERE = range(3)
# Such as `of|Of|e\.g\.`, which a set finds twenty times as fast as a regular expression.
_WORD = regex.compile(r"((?:[^\\|.^$*+?{}\[\]()]|\\\W)*+)\|")
_ONLY_WORDS = regex.compile(rf"(?:{_WORD.pattern})*+")
_DIACRITIC = regex.compile(r"[\p{Mn}&&\p{Diacritic}]", regex.V1)


class _Fragment(NamedTuple):
    """The states in which a part of the query may start and end, and whether it may be empty."""

    first: frozenset[int] = frozenset()
    last: frozenset[int] = frozenset()
    optional: bool = True


class Automaton:
    def __init__(self, branches: Sequence[Branch]) -> None:
        self.conditions: list[Condition] = []  # What a token must be to enter each state.
        self._sources: list[set[int]] = []  # The states that each may follow.
        fragments = [self._build(branch.pattern) for branch in branches]
        self.starts, self.ends = np.full((2, len(self.conditions)), _NEVER, np.int8)
        for branch, fragment in zip(branches, fragments, strict=True):
            self.starts[list(fragment.first)] = _AT_EDGE if branch.opens else _ANYWHERE
            self.ends[list(fragment.last)] = _AT_EDGE if branch.closes else _ANYWHERE
        self.offsets = np.cumsum([0, *map(len, self._sources)])
        self.sources = np.array([state for each in self._sources for state in each], np.int64)

    def _build(self, pattern: Pattern) -> _Fragment:
        match pattern:
            case Series(parts):
                return self._chain(map(self._build, parts))
            case Alternatives(parts):
                firsts, lasts, optional = zip(*map(self._build, parts), strict=True)
                union = frozenset[int]().union
                return _Fragment(union(*firsts), union(*lasts), any(optional))
            case Repetition(part, fewest, most):
                return self._repeat(part, fewest, most)
        if len(self.conditions) == MAX_STATES:
            cause = f"With its repetitions, the query has more than {MAX_STATES} tokens."
            raise TagsproutError(cause, "Use smaller numbers, or * for any number.")
        self.conditions.append(pattern)
        self._sources.append(set())
        state = frozenset([len(self.conditions) - 1])
        return _Fragment(state, state, False)

    def _repeat(self, part: Pattern, fewest: int, most: int | None) -> _Fragment:
        copies = []
        for _ in range(max(fewest, 1) if most is None else most):
            copies.append(self._build(part))
            if not copies[-1].first:
                return _Fragment()
        if most is None:
            self._link(copies[-1], copies[-1])
        tail = _Fragment()  # Nested, as in (x (x x?)?)?, so that each copy follows only one.
        for copy in reversed(copies[fewest:]):
            tail = self._chain([copy, tail])._replace(optional=True)
        return self._chain([*copies[:fewest], tail])

    def _chain(self, fragments: Iterable[_Fragment]) -> _Fragment:
        whole = _Fragment()
        for part in fragments:
            self._link(whole, part)
            whole = _Fragment(
                whole.first | part.first if whole.optional else whole.first,
                whole.last | part.last if part.optional else part.last,
                whole.optional and part.optional,
            )
        return whole

    def _link(self, before: _Fragment, after: _Fragment) -> None:
        for state in after.first:
            self._sources[state] |= before.last


def find_spans(branches: Sequence[Branch], index: Index) -> tuple[Ints, Ints]:
    """Where each match starts, in the order of the text, and where it ends."""
    automaton, corpus = Automaton(branches), index.text.corpus
    column = cache(index.column)
    clock = _Clock(TIME_LIMIT * max(1, len(corpus) / 1e6))

    @cache
    def fitting(test: Constraint) -> Bools:
        values = column(test.attribute).values
        with clock:
            return _fitting_values(test, values, clock)

    def holds(condition: Condition, tokens: slice) -> Bools:
        if isinstance(condition, Constraint):
            return fitting(condition)[column(condition.attribute).ids[tokens]]
        parts = (holds(part, tokens) for part in condition.parts)
        if condition.operator == "or":
            return reduce(np.logical_or, parts)
        every = reduce(np.logical_and, parts, np.ones(tokens.stop - tokens.start, bool))
        return ~every if condition.operator == "not" else every

    edges = np.zeros(len(corpus) + 1, bool)
    edges[corpus.offsets] = True
    longest = np.zeros(len(corpus), np.int64)
    onward = np.zeros(len(automaton.conditions), np.int64)
    arrays = automaton.starts, automaton.ends, automaton.offsets, automaton.sources
    step = min(_TOKENS_AT_ONCE, _STEPS_AT_ONCE // (len(automaton.sources) + len(onward) + 1))
    for end in range(len(corpus) if len(onward) else 0, 0, -step):
        tokens = slice(max(0, end - step), end)
        fits = np.array(list(map(cache(partial(holds, tokens=tokens)), automaton.conditions)))
        _scan(fits[:, :0].copy(), 0, edges, *arrays, onward, longest)  # Compiles, off the clock.
        with clock:
            _scan(fits, tokens.start, edges, *arrays, onward, longest)
    starts = np.flatnonzero(longest)
    return starts, longest[starts]


class _Clock:
    """Counts only the time inside its blocks, so that loading a column is not the query's fault."""

    def __init__(self, limit: float) -> None:
        self._limit = self._left = limit

    def left(self) -> float:
        return max(self._deadline - time.monotonic(), 1e-6)

    def __enter__(self) -> None:
        self._deadline = time.monotonic() + self._left

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        self._left = self._deadline - time.monotonic()
        if self._left <= 0 or isinstance(error, TimeoutError | MemoryError):
            raise TagsproutError(
                f"The query was stopped, since it would take more than {self._limit:.0f} seconds.",
                "Simplify it. A repetition inside another, as in (a+)+, can run almost for ever.",
            ) from None


def _fitting_values(test: Constraint, values: Sequence[str], clock: _Clock) -> Bools:
    pattern = test.pattern
    if test.any_diacritics:
        pattern, values = _bare(pattern), list(map(_bare, values))
    if not test.any_case and _ONLY_WORDS.fullmatch(f"{pattern}|"):
        words = {regex.sub(r"(?s)\\(.)", r"\1", each) for each in _WORD.findall(f"{pattern}|")}
        return np.fromiter(map(words.__contains__, values), bool, len(values))
    try:
        fits = regex.compile(pattern, regex.I | regex.F if test.any_case else 0).fullmatch
    except regex.error as error:  # It was whole until it lost its diacritics.
        raise TagsproutError(f"{test.pattern} needs its diacritics.", "Leave out %d.") from error
    return np.array([fits(value, timeout=clock.left()) is not None for value in values])


def _bare(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _DIACRITIC.sub("", unicodedata.normalize("NFD", text)))


@kernel
def _scan(
    fits: Bools,
    first: int,
    edges: Bools,
    starts: Ints,
    ends: Ints,
    offsets: Ints,
    sources: Ints,
    onward: Ints,
    longest: Ints,
) -> None:
    """`fits` is states x the tokens from `first` on. `onward` has, for each state, the farthest end
    of a match that leaves it for the next token, or 0. It carries over to the next call."""
    reach = np.zeros_like(onward)
    for token in range(first + fits.shape[1] - 1, first - 1, -1):
        for state in range(len(onward)):
            reach[state] = 0
            if fits[state, token - first]:
                if onward[state] and not edges[token + 1]:
                    reach[state] = onward[state]
                elif ends[state] + edges[token + 1] >= _ANYWHERE:
                    reach[state] = token + 1
            onward[state] = 0
        for state in range(len(onward)):
            if reach[state]:
                if starts[state] + edges[token] >= _ANYWHERE:
                    longest[token] = max(longest[token], reach[state])
                for source in sources[offsets[state] : offsets[state + 1]]:
                    onward[source] = max(onward[source], reach[state])
