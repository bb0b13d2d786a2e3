"""The kinds of context that a learned rule may ask about."""

from typing import TypeAlias

from tagsprout.taggers.brill.rules import Question
from tagsprout.taggers.guessers.cues import Cue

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
