"""People's remarks on words and tokens. They are kept with the answers, and teach nothing."""

from typing import NamedTuple

from tagsprout.annotate.answers import Answers
from tagsprout.annotate.events import Mark

MAX_NOTE_LENGTH = 2000


class Note(NamedTuple):
    id: str
    word: str
    text: str
    annotator: str
    mark: Mark | None = None  # For a note on one token.
    token: int | None = None  # `NOWHERE` if the mark no longer fits.


def standing_notes(answers: Answers) -> list[Note]:
    """Oldest first. A note is removed by replacing it with an empty one."""
    notes = []
    for event in answers.notes.values():
        if not (text := event.details["text"]):
            continue
        if event.marks:
            mark, token = event.marks[0], int(answers.place(event).tokens[0])
            notes.append(Note(event.id, mark.spelling, text, event.annotator, mark, token))
        else:
            notes.append(Note(event.id, next(iter(event.entries)), text, event.annotator))
    return notes
