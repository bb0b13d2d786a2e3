"""People's remarks on words and tokens. They are kept with the answers, and teach nothing."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from tagsprout.annotate.anchors import NOWHERE
from tagsprout.annotate.answers import Answers
from tagsprout.annotate.events import Mark
from tagsprout.core.document import Amendments, Document

MAX_NOTE_LENGTH = 2000

_Key = TypeVar("_Key")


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


def word_notes(answers: Answers) -> dict[str, str]:
    """The notes on each word, on one line."""
    return _lines((note.word, note) for note in standing_notes(answers) if note.mark is None)


def with_notes(answers: Answers) -> list[Document]:
    """The documents, each with the notes on its tokens, for the writers to put out."""
    anchors, documents = answers.anchors, list(answers.anchors.documents)
    notes = standing_notes(answers)
    lines = _lines((n.token, n) for n in notes if n.token is not None and n.token != NOWHERE)
    by_document: dict[int, dict[int, str]] = {}
    for token, line in lines.items():
        at = int(anchors.document_of(np.array(token)))
        by_document.setdefault(at, {})[token - int(anchors.firsts[at])] = line
    for at, own in by_document.items():
        amendments = replace(documents[at].amendments or Amendments(), notes=own)
        documents[at] = replace(documents[at], amendments=amendments)
    return documents


def _lines(notes: Iterable[tuple[_Key, Note]]) -> dict[_Key, str]:
    texts: dict[_Key, list[str]] = {}
    for key, note in notes:
        signed = f"{note.text} ({note.annotator})" if note.annotator else note.text
        texts.setdefault(key, []).append(" ".join(signed.split()))
    return {key: " / ".join(each) for key, each in texts.items()}
