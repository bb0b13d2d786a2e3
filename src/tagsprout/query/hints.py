"""Why a query may not find what its writer meant.

A misspelled value is no error, but it fits no token, and after != it lets every token through.
"""

import difflib
from collections.abc import Callable, Iterator

import regex

from tagsprout.query.cql import Constraint, Pattern, Repetition, is_phrase, parse_query
from tagsprout.query.index import Index

MAX_HINTS = 3
_CLOSED_SETS = ("tag", "upos", "source")
_SPECIAL = regex.compile(r"[\\.^$*+?()[\]{}]")

Simplifier = Callable[[str], str]


def find_hints(index: Index, query: str, found: bool, loosely: Simplifier) -> list[str]:
    """`found` says whether the query has matches. `loosely` spells alike words the same."""
    if is_phrase(query):
        return [] if found else _other_readings(index, query.strip(), loosely)
    tests = (test for branch in parse_query(query) for test in _constraints(branch.pattern))
    hints: dict[str, None] = {}
    for test in tests:
        if len(hints) < MAX_HINTS and (not found or test.attribute in _CLOSED_SETS):
            hints |= dict.fromkeys(_absences(index, test, loosely))
    return list(hints)[:MAX_HINTS]


def _constraints(pattern: Pattern) -> Iterator[Constraint]:
    if isinstance(pattern, Constraint):
        yield pattern
    else:
        for part in [pattern.part] if isinstance(pattern, Repetition) else pattern.parts:
            yield from _constraints(part)


def _absences(index: Index, test: Constraint, loosely: Simplifier) -> Iterator[str]:
    """Only plain values are looked at, since a regular expression could run away."""
    values = index.column(test.attribute).values
    if not any(values):
        yield f"No token has any {test.attribute}."
    elif not (_SPECIAL.search(test.pattern) or test.any_case or test.any_diacritics):
        missing = [value for value in test.pattern.split("|") if value not in values]
        by_spelling = {loosely(value): value for value in reversed(values)} if missing else {}
        for value in missing[:MAX_HINTS]:
            spelling = loosely(value)
            closed = test.attribute in _CLOSED_SETS
            near = difflib.get_close_matches(spelling, by_spelling, 1) if closed else [spelling]
            meant = near and by_spelling.get(near[0])
            remedy = f" Did you mean “{meant}”?" if meant else ""
            yield f"There is no {test.attribute} “{value}”.{remedy}"


def _other_readings(index: Index, phrase: str, loosely: Simplifier) -> list[str]:
    """A phrase is looked for among the words, but may have been meant as a tag or a gloss."""
    if "*" in phrase:
        words = regex.sub(r"\.?\*", "*", phrase).split()
        query = " ".join('"' + ".*".join(map(_literal, word.split("*"))) + '"' for word in words)
        return [f"In a phrase, * is only a star. For any letters, search for {query}"]
    hints, spelling = [], loosely(phrase)
    for name in ("tag", "gloss", "lemma"):
        for value in [v for v in index.column(name).values if v and loosely(v) == spelling][:1]:
            hints.append(f'To find that {name}, search for [{name}="{_literal(value)}"]')
    return hints


def _literal(text: str) -> str:
    return regex.escape(text, literal_spaces=True)
