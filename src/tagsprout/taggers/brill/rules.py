"""Rules as small values."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, TypeAlias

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


class Trigger(NamedTuple):
    question: Question
    value: str | None  # `None` is the tag of a place outside the sentence.


@dataclass(frozen=True)
class Transformation:
    """Change the tag `old` to `new`, where the word has `grade` for it and all conditions hold.

    With no `old` tags, the rule changes any tag. With several, it narrows: it applies to a token
    that may still have exactly those tags.
    """

    old: tuple[str, ...]
    new: str
    conditions: tuple[Trigger, ...] = ()
    grade: Grade = Grade.ANY
    note: str = field(default="", compare=False)

    @property
    def narrows(self) -> bool:
        return len(self.old) > 1

    @property
    def reach(self) -> int:
        """How far away a token can be and still matter."""
        return max((max(-q.first, q.last) for q, _ in self.conditions), default=0)


Template: TypeAlias = tuple[Question, ...]  # At most three questions.


def tag(first: int, last: int | None = None) -> Question:
    return Question(None, first, first if last is None else last)


def word(first: int, last: int | None = None) -> Question:
    return tag(first, last)._replace(cue=Cue("word"))


def ending(offset: int, size: int) -> Question:
    return Question(Cue("suffix", size), offset, offset)


def shape(offset: int) -> Question:
    return Question(Cue("shape"), offset, offset)


# After Brill's own tagger. Of two rules that gain as much, the earlier wins.
BRILL_TEMPLATES: tuple[Template, ...] = (
    (tag(-1),),
    (tag(1),),
    (word(-1),),
    (word(1),),
    (tag(-1), tag(1)),
    (word(0),),
    (word(0), tag(-1)),
    (word(0), tag(1)),
    (tag(-2), tag(-1)),
    (tag(1), tag(2)),
    (word(-1), word(0)),
    (word(0), word(1)),
    (tag(-2, -1),),
    (tag(1, 2),),
    (tag(-3, -1),),
    (tag(1, 3),),
    (tag(-2),),
    (tag(2),),
    (word(-2, -1),),
    (word(1, 2),),
    (word(-2),),
    (word(2),),
    (word(0), word(-1), tag(-1)),
    (word(0), word(1), tag(1)),
)

TEMPLATES: tuple[Template, ...] = (
    *BRILL_TEMPLATES,
    (shape(0), tag(-1)),
    (shape(0), tag(1)),
    (shape(0), shape(-1)),
    (shape(0), shape(1)),
    (ending(-1, 2),),
    (ending(1, 2),),
    (ending(0, 2), tag(-1)),
    (ending(0, 2), tag(1)),
    (word(-1), tag(1)),
    (word(1), tag(-1)),
    (word(0), tag(-1), tag(1)),
)
