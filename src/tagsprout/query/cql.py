"""The core of CQL, the query language of the IMS Corpus Workbench and of Sketch Engine.

A query is a regular expression over tokens, and a token is a condition on attributes, whose values
are regular expressions over letters. Labels, global constraints and structures other than the
sentence are left out.
"""

import difflib
import math
import re
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, TypeAlias

import regex
from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from tagsprout.core.errors import TagsproutError
from tagsprout.core.vocabulary import word_key

ATTRIBUTES = ("word", "tag", "upos", "lemma", "gloss", "source")
MAX_LENGTH = 2000
MAX_DEPTH = 50
_MAX_LETTER_REPEATS = 100_000  # `regex` writes them out as it compiles, with no time-out.

_GRAMMAR = r"""
    start: branch ("|" branch)* ("within" ("s" | "<s/>"))? ";"?
    branch: [OPENS] sequence [CLOSES]
    sequence: repeat+
    ?repeat: item | item REPEAT -> repeated
    ?item: "[" [either] "]" -> token
        | STRING [FLAGS] -> word
        | "(" sequence ("|" sequence)* ")" -> choice
    ?either: both ("|" both)*
    ?both: test ("&" test)*
    ?test: NAME COMPARISON STRING [FLAGS] -> comparison
        | "!" test -> negation
        | "(" either ")"
    OPENS: "<s>"
    CLOSES: "</s>"
    NAME: /[^\W\d]\w*/
    COMPARISON: "!==" | "==" | "!=" | "="
    STRING: /"(\\.|[^"\\])*"/ | /'(\\.|[^'\\])*'/ | /[“„](\\.|[^“”\\])*[”“]/
    FLAGS: /%[cdl]+/
    REPEAT: /[?*+]|\{\s*(\d+\s*(,\s*\d*\s*)?|,\s*\d+\s*)\}/
    %ignore /[\s\u200e\u200f]+/
"""
# What to say is missing, for the first of these that the parser could have taken.
_EXPECTED = {
    "COMPARISON": "An attribute is followed by = or !=.",
    "NAME": f"An attribute goes here: {', '.join(ATTRIBUTES)}.",
    "RSQB": "Close the token with ], or join two conditions with & or |.",
    "RPAR": "Close the group with ).",
    "LSQB": 'A token goes here, such as [tag="NOUN"], [] or a "word" in quotes.',
    "STRING": 'A value goes here, between two quotes, as in "NOUN".',
    "S": "A query can only be within s, the sentence.",
}


class QueryError(TagsproutError):
    """A query that goes wrong at the character with the index `position`."""

    def __init__(self, cause: str, remedy: str, position: int) -> None:
        super().__init__(cause, remedy)
        self.position = position
        self.query = ""

    def __str__(self) -> str:
        line = re.sub(r"\s", " ", self.query)
        place = f"The query goes wrong at character {self.position + 1}."
        return f"{place} {self.cause} {self.remedy}\n  {line}\n  {' ' * self.position}^"


@dataclass(frozen=True)
class Constraint:
    attribute: str
    pattern: str  # The whole value must match it.
    any_case: bool = False
    any_diacritics: bool = False


@dataclass(frozen=True)
class Logic:
    """With no parts, `and` is true of every token."""

    operator: Literal["and", "or", "not"]
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Series:
    parts: tuple["Pattern", ...]


@dataclass(frozen=True)
class Alternatives:
    parts: tuple["Pattern", ...]


@dataclass(frozen=True)
class Repetition:
    part: "Pattern"
    fewest: int
    most: int | None


@dataclass(frozen=True)
class Branch:
    """One of a query's outermost alternatives. It may have to open or close its sentence."""

    pattern: "Pattern"
    opens: bool = False
    closes: bool = False


Condition: TypeAlias = Constraint | Logic
Pattern: TypeAlias = Condition | Series | Alternatives | Repetition


def is_phrase(query: str) -> bool:
    """Whether it is plain words, and not CQL."""
    return not re.search(r'[][]|</?s>|["“„]', query)


def parse_query(query: str) -> tuple[Branch, ...]:
    try:
        return _parse(query)
    except QueryError as error:
        error.query = query
        raise


def _parse(query: str) -> tuple[Branch, ...]:
    parser = _parser().parse_interactive(query)
    depth = 0
    try:
        for token in parser.iter_parse():
            depth += (token == "(") - (token == ")") + (token == "!")
            if depth > MAX_DEPTH:
                cause = f"It is nested more deeply than the limit of {MAX_DEPTH}."
                raise QueryError(cause, "Simplify it.", token.start_pos or 0)
        return parser.feed_eof()
    except (UnexpectedCharacters, UnexpectedToken) as error:
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        at = len(query.rstrip()) if ended else error.pos_in_stream or 0
        cause = "It ends too soon." if ended else f"{query[at]} cannot stand here."
        if isinstance(error, UnexpectedCharacters) and query[at] in "\"'“„":
            raise QueryError("This quote is never closed.", "Close it.", at) from None
        accepted = parser.accepts()
        remedy = next((text for name, text in _EXPECTED.items() if name in accepted), "Remove it.")
        raise QueryError(cause, remedy, at) from None


@cache
def _parser() -> Any:
    return Lark(_GRAMMAR, parser="lalr", transformer=_QueryBuilder())


@v_args(inline=True)
class _QueryBuilder(Transformer[Token, Any]):
    def start(self, *branches: Branch) -> tuple[Branch, ...]:
        return branches

    def branch(self, opens: Token | None, pattern: Pattern, closes: Token | None) -> Branch:
        return Branch(pattern, bool(opens), bool(closes))

    def sequence(self, *parts: Pattern) -> Pattern:
        return Series(parts)

    def choice(self, *parts: Pattern) -> Pattern:
        return Alternatives(parts)

    def repeated(self, part: Pattern, sign: Token) -> Pattern:
        bounds = {"?": "0,1", "*": "0,", "+": "1,"}.get(sign) or re.sub(r"[{}\s]", "", sign)
        low, high = bounds.split(",")[0], bounds.split(",")[-1]
        fewest, most = int(low or 0), int(high) if high else None
        if most is not None and most < fewest:
            cause = "The first number of a repetition is larger than the second."
            raise QueryError(cause, "Swap them.", sign.start_pos or 0)
        return Repetition(part, fewest, most)

    def token(self, condition: Condition | None) -> Condition:
        return condition or Logic("and", ())

    def word(self, value: Token, flags: Token | None) -> Condition:
        return _comparison("word", value, flags or "")

    def either(self, *parts: Condition) -> Condition:
        return Logic("or", parts)

    def both(self, *parts: Condition) -> Condition:
        return Logic("and", parts)

    def negation(self, part: Condition) -> Condition:
        return Logic("not", (part,))

    def comparison(self, name: Token, sign: Token, value: Token, flags: Token | None) -> Condition:
        if name.lower() not in ATTRIBUTES:
            nearest = difflib.get_close_matches(name.lower(), ATTRIBUTES, 1)
            remedy = f"Did you mean {nearest[0]}? " if nearest else ""
            remedy += f"The attributes are {', '.join(ATTRIBUTES)}."
            raise QueryError(f"There is no attribute {name}.", remedy, name.start_pos or 0)
        test = _comparison(name.lower(), value, (flags or "") + "l" * sign.endswith("=="))
        return self.negation(test) if sign.startswith("!") else test


def _comparison(attribute: str, value: Token, flags: str) -> Constraint:
    """The flags are %c for any case, %d for any diacritics, and %l for a literal value."""
    pattern, start = value[1:-1], (value.start_pos or 0) + 1
    if "l" in flags:
        pattern = regex.escape(re.sub(r"""\\(["'\\])""", r"\1", pattern))
    repeats = re.findall(r"(?<!\\[pPNxuU])\{\s*(\d+)", pattern)
    if math.prod(max(int(count), 1) for count in repeats) > _MAX_LETTER_REPEATS:
        raise QueryError("This value repeats its letters too often.", "Use + or *.", start)
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        cause = f"This value is not a regular expression: {getattr(error, 'msg', 'too complex')}."
        remedy = r"To find one of . ? * + ( ) [ ] itself, put \ before it."
        raise QueryError(cause, remedy, start + (getattr(error, "pos", 0) or 0)) from None
    return Constraint(attribute, word_key(pattern), "c" in flags, "d" in flags)
