"""What the page shows of the project and its answers, as JSON values."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cache
from typing import Literal

from tagsprout.annotate.anchors import NOWHERE
from tagsprout.annotate.answers import Misfit
from tagsprout.annotate.concordance import loose_spelling
from tagsprout.annotate.estimate import FEWEST_CHECKS
from tagsprout.annotate.events import Event
from tagsprout.annotate.notes import MAX_NOTE_LENGTH
from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.project.mending import describe_mend
from tagsprout.project.merging import find_disputes, measure_agreement
from tagsprout.report.html.pages import direction, tag_colours
from tagsprout.session.session import Session
from tagsprout.session.state import named_by
from tagsprout.session.tally import TARGETS, Tally
from tagsprout.web.messages import plain
from tagsprout.web.views import Json, better_view, blind_line, example

DISPUTES = 200

Only = Literal[
    "all",
    "words",
    "tokens",
    "checks",
    "aside",
    "notes",
    "mends",
    "retags",
    "replaced",
    "undone",
    "misfits",
]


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
        "version": session.version,
        "layout": session.layout,
        "tags": tags_view(session.tagset),
        "glossed": any(document.glosses for document in documents),
        "translated": bool(session.state.given.counterparts)
        or any(document.translations for document in documents),
        "upos": UPOS.names,
        "fewestChecks": FEWEST_CHECKS,
        "longestNote": MAX_NOTE_LENGTH,
        "tokens": len(corpus),
        "queue": session.order,
        "singletons": session.singletons,
        "texts": [
            {
                "file": document.name,
                "title": title,
                "first": int(first + document.corpus.offsets[at]),
            }
            for document, first in zip(documents, session.answers.anchors.firsts, strict=False)
            for at, title in document.text_starts.items()
            if at < document.corpus.sentence_count
        ],
    }


def status_view(session: Session) -> Json:
    trainer = session.trainer
    return {
        "learning": trainer.busy,
        "version": session.version,
        "position": session.state.position,
        "learned": f"{session.version} {trainer.checkpoint.position}",
        "asked": trainer.uses.position,
        "trained": trainer.checkpoint.position,
        "effects": [
            asdict(effect) | {"latest": effect.describe(True), "earlier": effect.describe(False)}
            for effect in trainer.effects
        ],
        "problem": trainer.problem and plain(trainer.problem),
        "drafts": len(session.queue("drafts")),
        "coverage": session.state.coverage,
        "given": not session.state.given.untagged.all(),
    }


def figures_view(tally: Tally) -> Json:
    """The rest of the status, which changes only with an answer or with what it taught."""
    estimate, folded = tally.estimate(), tally.replica.given.analysis.folded
    with tally.replica.answers() as answers:
        misfits = len(list(answers.misfits(folded.vocabulary.ids)))
        disputes = len(find_disputes(answers, folded, ""))
    return {
        "effort": asdict(tally.effort()),
        "estimate": estimate and asdict(estimate) | {"caveats": estimate.caveats},
        "outlooks": [outlook._asdict() for outlook in tally.outlooks(TARGETS, estimate)],
        "misfits": misfits,
        "disputes": disputes,
    }


def receipt_view(session: Session, event: Event) -> Json:
    """An event that was just logged, with the word whose main tag it may put in doubt."""
    view = event_view(session, event) | {"position": session.state.position}
    if event.kind == "answer" and not event.entries and not event.asked:
        folded = session.analysis.folded
        words = set(folded.word_ids[named_by(event, session.answers, folded)[1]].tolist())
        if len(words) == 1 and event.id in session.answers.counted:
            word = words.pop()
            view |= {
                "corrected": folded.vocabulary.words[word],
                "better": better_view(session, word),
            }
    return view


def event_view(session: Session, event: Event) -> Json:
    """An event in brief, with the place where it can be given again."""
    standing = session.answers.standing(event)
    view = {
        "id": event.id,
        "kind": _kind_of(event),
        "asked": event.asked,
        "time": event.time,
        "annotator": event.annotator,
        "words": len(event.entries),
        "lines": len(event.marks),
        "parts": len(standing),
        "replaced": 0 if event.id in session.answers.taken_back else standing.count(False),
        "text": event.details.get("text"),
    }
    if event.kind == "retag":
        old, new = event.details.get("tags") or (list(event.entries), _tags_given(event))
        change = {"action": event.details.get("action", "change"), "old": old, "tags": new}
        return view | change | {"words": 0, "line": None, "findable": False}
    if event.kind == "mend":
        how, written, words = describe_mend(event)
        mend = {"how": how, "word": written, "into": words, "lines": 0}
        mend |= {"everywhere": event.details["everywhere"], "displaced": _displaced(session, event)}
        return view | _token_part(session, event, 0) | mend
    if event.entries:
        return view | _word_part(session, event, next(iter(event.entries)))
    return view | _token_part(session, event, 0)


def _kind_of(event: Event) -> str:
    if event.details.get("unsure"):
        return "unsure"
    return "check" if event.marks and event.kind == "unsure" else event.kind


def _displaced(session: Session, mend: Event) -> Json | None:
    lost = session.displaced.get(mend.id)
    if not lost or not any(lost) or mend.id not in session.answers.counted:
        return None
    named = [{"word": misfit.word, "tags": misfit.tags} for misfit in lost.answers[:3]]
    return {"answers": len(lost.answers), "named": named, "categories": lost.categories}


def _word_part(session: Session, event: Event, word: str) -> Json:
    found = session.analysis.folded.vocabulary.ids.get(word)
    line = None if found is None else example(session, found)
    return _part(session, word, None, event.entries[word].tags, line)


def _token_part(session: Session, event: Event, at: int) -> Json:
    mark, token = event.marks[at], int(session.answers.place(event).tokens[at])
    line = None if token == NOWHERE else blind_line(session, token)
    return _part(session, mark.spelling, token, [mark.tag], line)


def _part(
    session: Session, word: str, token: int | None, tags: Sequence[str], line: Json | None
) -> Json:
    history = session.answers.history
    today = dict.fromkeys(new for tag in tags if tag for new in history.today(tag) or [tag])
    return {"word": word, "token": token, "tags": [*today], "line": line, "findable": bool(line)}


def _tags_given(event: Event) -> list[str]:
    tags = [tag for entry in event.entries.values() for tag in entry.tags]
    return list(dict.fromkeys([*tags, *(mark.tag for mark in event.marks)]))


def answers_view(session: Session, start: int, limit: int, only: Only, text: str) -> Json:
    """A page of the events of that sort, newest first, that have every word of `text` in them."""
    answers, history, fits = session.answers, session.answers.history, _matcher(text)
    if only == "misfits":
        misfits = [m for m in session.misfits() if fits([m.word, *m.tags])]
        page = misfits[start : start + limit]
        return {"answers": list(map(_misfit_view, page)), "total": len(misfits)}

    def wanted(event: Event) -> bool:
        if only == "replaced":
            return not all(answers.standing(event))
        if only == "notes":  # As they stand: All has their earlier versions.
            return event.id in answers.notes and bool(event.details["text"])
        return only in ("all", "undone", _sort_of(event))

    def searched(event: Event) -> Iterator[str]:
        yield from (event.annotator, event.details.get("text", ""), *event.entries)
        yield from event.details.get("words", ())
        yield from {mark.spelling for mark in event.marks}
        yield from (new for tag in _tags_given(event) for new in history.today(tag) or [tag])

    listed = answers.taken_back if only == "undone" else answers.counted
    events = [answers.by_id[id] for id in reversed(listed) if id in answers.by_id]
    events = [event for event in events if wanted(event) and fits(searched(event))]
    unfit = Counter(misfit.event.id for misfit in session.misfits())
    page_of_events = events[start : start + limit]
    rows = [event_view(session, one) | {"misfits": unfit[one.id]} for one in page_of_events]
    return {"answers": rows, "total": len(events)}


def _sort_of(event: Event) -> str:
    if event.kind == "answer":
        return "words" if event.entries else "tokens"
    if event.kind in ("skip", "unsure", "check"):
        return "checks" if _kind_of(event) == "check" else "aside"
    return f"{event.kind}s"


def _matcher(text: str) -> Callable[[Iterable[str]], bool]:
    terms, loose = list(map(loose_spelling, text.split())), cache(loose_spelling)

    def fits(fields: Iterable[str]) -> bool:
        held = "\n".join(map(loose, fields)) if terms else ""
        return all(term in held for term in terms)

    return fits


def parts_view(session: Session, event_id: str, start: int, limit: int, text: str) -> Json:
    """A bulk answer opened: its words, or else its lines with the rarest tags first."""
    answers, fits = session.answers, _matcher(text)
    event = answers.by_id.get(event_id)
    if event is None:
        raise TagsproutError("There is no such answer.", "Reload the page.")
    if event.marks:
        counts, marks = Counter(mark.tag for mark in event.marks), event.marks
        found = [at for at, mark in enumerate(marks) if fits([mark.spelling, mark.tag])]
        found.sort(key=lambda at: counts[marks[at].tag])
        standing = answers.place(event).standing.tolist()
        rows = [_token_part(session, event, at) for at in found[start : start + limit]]
    else:
        words, standing = list(event.entries), answers.standing(event)
        found = [at for at, word in enumerate(words) if fits([word, *event.entries[word].tags])]
        rows = [_word_part(session, event, words[at]) for at in found[start : start + limit]]
    for row, at in zip(rows, found[start:], strict=False):
        replaced = event.id in answers.counted and not standing[at]
        row |= {"kind": _kind_of(event), "parts": 1, "replaced": int(replaced), "shared": True}
    return {"answers": rows, "total": len(found)}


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
    return {
        "pairs": pairs,
        "disputes": rows,
        "total": len(disputes),
        "seen": session.state.position,
    }
