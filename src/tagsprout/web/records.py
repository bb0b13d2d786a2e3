"""What the page shows of the project and its answers, as JSON values."""

from dataclasses import asdict
from typing import Literal

from tagsprout.annotate.anchors import NOWHERE
from tagsprout.annotate.answers import Misfit
from tagsprout.annotate.events import Event
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.project.merging import find_disputes, measure_agreement
from tagsprout.report.html.pages import direction, tag_colours
from tagsprout.session.session import Session
from tagsprout.web.views import Json, blind_line, example

DISPUTES = 200


def tags_view(tagset: Tagset) -> list[Json]:
    colours = tag_colours(tagset.names)
    mapped = [tag.upos for tag in tagset.tags]
    universal = tag_colours(UPOS.names)
    for tag in tagset.tags:  # A renamed tag keeps the colour that its user knows.
        if tag.upos and mapped.count(tag.upos) == 1:
            colours[tag.name] = universal[tag.upos]
    return [asdict(tag) | {"colour": colours[tag.name]} for tag in tagset.tags]


def project_view(session: Session) -> Json:
    corpus, documents = session.texts.corpus, session.texts.documents
    spread = corpus.word_ids[:: max(1, len(corpus) // 1000)].tolist()
    return {
        "name": session.project.name,
        "direction": direction(corpus.vocabulary.words[word] for word in spread),
        "tagset": _version(session),
        "tags": tags_view(session.tagset),
        "glossed": any(document.glosses for document in documents),
        "translated": any(document.translations for document in documents),
        "upos": UPOS.names,
        "tokens": len(corpus),
        "queue": session.order,
        "singletons": session.singletons,
        "documents": [
            {"name": document.name, "first": int(first)}
            for document, first in zip(documents, session.answers.anchors.firsts, strict=False)
            if len(document.corpus)
        ],
    }


def _version(session: Session) -> str:
    return str(hash(session.tagset))


def status_view(session: Session) -> Json:
    """The part of the status that changes only with an answer, or with a new tagger."""
    estimate = session.estimate()
    return {
        "tagset": _version(session),
        "learned": f"{_version(session)} {session.trainer.checkpoint.position}",
        "coverage": session.state.coverage,
        "effort": asdict(session.effort()),
        "estimate": estimate and asdict(estimate),
        "misfits": len(_misfits(session)),
        "disputes": len(find_disputes(session.answers, session.analysis.folded, "")),
    }


def event_view(session: Session, event: Event) -> Json:
    """An event in brief, with the place where it can be given again."""
    word = next(iter(event.entries), None)
    token = None
    if word is None:
        word, tags = event.marks[0].spelling, [event.marks[0].tag]
        token = int(session.answers.anchors.place(event.marks[:1])[0])
        line = blind_line(session, token) if token != NOWHERE else None
    else:
        tags = list(event.entries[word].tags)
        found = session.analysis.folded.vocabulary.ids.get(word) if event.kind != "retag" else None
        line = example(session, found) if found is not None else None
    return {
        "id": event.id,
        "kind": "check" if event.marks and event.kind != "answer" else event.kind,
        "time": event.time,
        "annotator": event.annotator,
        "word": word,
        "words": len(event.entries),
        "token": token,
        "tags": [new for tag in tags if tag for new in session.answers.history.today(tag) or [tag]],
        "lines": len(event.marks),
        "line": line,
        "findable": line is not None,
    }


def answers_view(session: Session, start: int, limit: int, only: Literal["all", "misfits"]) -> Json:
    misfits = _misfits(session)
    events = list(reversed(session.answers.counted.values()))
    if only == "misfits":
        rows = [_misfit_view(misfit) for misfit in misfits[start : start + limit]]
    else:
        rows = [event_view(session, event) for event in events[start : start + limit]]
    total = len(misfits if only == "misfits" else events)
    return {"answers": rows, "total": total, "misfits": len(misfits)}


def _misfits(session: Session) -> list[Misfit]:
    return list(session.answers.misfits(session.analysis.folded.vocabulary.ids))


def _misfit_view(misfit: Misfit) -> Json:
    mark, event = misfit.mark, misfit.event
    line = {"before": mark.before, "word": mark.spelling, "after": mark.after} if mark else None
    return {
        "id": event.id,
        "kind": event.kind,
        "word": misfit.word,
        "tags": misfit.tags,
        "line": line,
        "reason": misfit.reason,
        # Taking back the event would also take back the parts of it that still fit.
        "shared": len(event.entries) + len(event.marks) > 1,
    }


def team_view(session: Session) -> Json:
    folded, name = session.analysis.folded, session.project.name
    disputes = find_disputes(session.answers, folded, name)
    rows = []
    for dispute in disputes[:DISPUTES]:
        if dispute.token is None:
            word = session.word_id(dispute.word)
            place = {"line": example(session, word), "count": int(folded.counts[word])}
        else:
            place = {"line": blind_line(session, dispute.token)}
        rows.append(asdict(dispute) | place)
    pairs = list(map(asdict, measure_agreement(session.answers, name)))
    return {"pairs": pairs, "disputes": rows, "total": len(disputes)}
