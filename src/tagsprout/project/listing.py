"""A project's standing answers as a table, those that no longer fit included."""

from typing import NamedTuple

import numpy as np

from tagsprout.annotate.anchors import NOWHERE
from tagsprout.annotate.answers import LOST_TOKEN
from tagsprout.annotate.events import Event, Mark
from tagsprout.annotate.notes import standing_notes
from tagsprout.core.casing import fold_capitals
from tagsprout.core.files import File
from tagsprout.evidence.input_tags import InputTagSource
from tagsprout.project.building import read_inputs
from tagsprout.project.folder import Project
from tagsprout.project.mending import describe_mend
from tagsprout.project.own_tags import conflicts


class AnswerRow(NamedTuple):
    kind: str  # word, token, check, split, join, variant, unmend or note
    word: str
    tags: str  # Or the words that a token was mended into.
    annotator: str
    text: str
    before: str
    after: str
    misfit: str  # Why it does not apply now, if it does not.
    note: str = ""


def list_answers(path: File) -> list[AnswerRow]:
    """What stands in the project at `path`: word answers, tokens, checks, mends and notes."""
    project = Project.open(path)
    texts = project.read_texts()
    inputs = read_inputs(project, texts)
    answers = inputs.answers
    history = answers.history
    folded, own = fold_capitals(texts.corpus, texts.orthography), InputTagSource(inputs)
    apart = conflicts(answers, own.among(~own.repeated), folded, texts.orthography)
    misfits = [*apart, *answers.misfits(folded.vocabulary.ids)]
    reasons = {(m.event.id, m.mark or m.word): m.reason for m in misfits}

    def today(*tags: str) -> str:
        return " ".join(new for tag in tags for new in history.today(tag) or [tag])

    def token_row(event: Event, mark: Mark) -> AnswerRow:
        kind = "token" if event.kind == "answer" else "check"
        place = mark.document, mark.before, mark.after
        reason = reasons.get((event.id, mark), "")
        return AnswerRow(kind, mark.spelling, today(mark.tag), event.annotator, *place, reason)

    rows = []
    for word, events in answers.by_word.items():
        for event in events:
            tags, reason = today(*event.entries[word].tags), reasons.get((event.id, word), "")
            rows.append(AnswerRow("word", word, tags, event.annotator, "", "", "", reason))
    for placed in answers.marks("answer") + answers.marks("check"):
        event = placed.event
        rows += [token_row(event, event.marks[at]) for at in np.flatnonzero(placed.standing)]
    for event in answers.mends:
        (kind, written, mended), first = describe_mend(event), event.marks[0]
        once = not event.details["everywhere"]
        place = (first.document, first.before, event.marks[-1].after) if once else ("", "", "")
        reason = LOST_TOKEN if once and answers.place(event).tokens[0] == NOWHERE else ""
        rows.append(AnswerRow(kind, written, " ".join(mended), event.annotator, *place, reason))
    for note in standing_notes(answers):
        mark = note.mark
        place = (mark.document, mark.before, mark.after) if mark else ("", "", "")
        reason = LOST_TOKEN if note.token == NOWHERE else ""
        rows.append(AnswerRow("note", note.word, "", note.annotator, *place, reason, note.text))
    return rows
