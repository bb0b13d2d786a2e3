"""Rules as small values."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from tagsprout.taggers.guessers.cues import Cue

MAX_REACH = 9


class Grade(IntEnum):
    """How much a word is used with a tag."""

    FORBIDDEN = 0  # A person has ruled the tag out.
    ANY = 1
    CAN = 2
    SOMETIMES = 3
    OFTEN = 4


# The least share of a word's uses that earns each grade.
LEAST_SHARE = {Grade.CAN: 0.01, Grade.SOMETIMES: 0.08, Grade.OFTEN: 0.25}


class Question(NamedTuple):
    """Asks for a `cue`, or with `None` the tag, at any one offset from `first` to `last`."""

    cue: Cue | None
    first: int
    last: int

    @property
    def offsets(self) -> range:
        return range(self.first, self.last + 1)


class Condition(NamedTuple):
    question: Question
    value: str | None  # `None` is the tag of a place outside the sentence.


@dataclass(frozen=True)
class Rule:
    """Change the tag `old` to `new`, where the word has `grade` for it and all conditions hold.

    With no `old` tags, the rule changes any tag. With several, it narrows: it applies to a token
    that may still have exactly those tags.
    """

    old: tuple[str, ...]
    new: str
    conditions: tuple[Condition, ...] = ()
    grade: Grade = Grade.ANY
    note: str = field(default="", compare=False)

    @property
    def narrows(self) -> bool:
        return len(self.old) > 1

    @property
    def reach(self) -> int:
        """How far away a token can be and still matter."""
        return max((max(-q.first, q.last) for q, _ in self.conditions), default=0)
