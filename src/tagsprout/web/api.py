"""The requests that the page makes. Each one holds the session's lock, so tabs take turns."""

import inspect
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Body, Depends, Query
from fastapi.responses import JSONResponse

from tagsprout.annotate.concordance import Order
from tagsprout.annotate.events import Event
from tagsprout.session.session import Aside, Queue, Session
from tagsprout.session.submissions import StaleError, Submission
from tagsprout.web import records, views
from tagsprout.web.messages import plain
from tagsprout.web.views import Json

Text = Annotated[str, Body(embed=True)]
MaybeText = Annotated[str | None, Body(embed=True)]
Number = Annotated[int, Body(embed=True)]
Flag = Annotated[bool, Body(embed=True)]
Limit = Annotated[int, Query(ge=1, le=200)]
Start = Annotated[int, Query(ge=0)]
Handler = Callable[..., Any]

CHECK_WIDTH = 40
_SUBMISSION = inspect.Parameter(
    "submission", inspect.Parameter.KEYWORD_ONLY, annotation=Annotated[Submission, Depends()]
)


def api_router(session: Session, finish: Callable[[], None]) -> APIRouter:
    router = APIRouter(prefix="/api")

    def route(method: str, path: str) -> Callable[[Handler], None]:
        def register(handler: Handler) -> None:
            @wraps(handler)
            def locked(**arguments: Any) -> JSONResponse:
                with session.lock:
                    try:
                        return JSONResponse(handler(**arguments))
                    except StaleError as error:
                        return JSONResponse({"error": str(error), "stale": True}, 409)

            router.add_api_route(path, locked, methods=[method], response_model=None)

        return register

    def action(path: str) -> Callable[[Handler], None]:
        """A request that changes something. Its address carries a `Submission`."""

        def register(handler: Handler) -> None:
            def submitted(submission: Submission, **arguments: Any) -> Json:
                with session.submitting(submission) as done:
                    event = session.answers.subject(done) if done else handler(**arguments)
                return records.event_view(session, event) if event else {}

            signature = inspect.signature(handler)
            parameters = [*signature.parameters.values(), _SUBMISSION]
            submitted.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
            route("POST", path)(submitted)

        return register

    @route("POST", "/finish")
    def finished() -> Json:
        drafts = len(session.queue("drafts"))
        finish()
        return {"drafts": drafts}

    _add_views(route, session)
    _add_actions(action, session)
    return router


Route = Callable[[str, str], Callable[[Handler], None]]


def _add_views(route: Route, session: Session) -> None:
    def within(token: int) -> int:
        return min(max(token, 0), len(session.texts.corpus) - 1)

    progress = lru_cache(1)(lambda *state: records.status_view(session))
    route("GET", "/project")(lambda: records.project_view(session))
    route("GET", "/examples")(lambda: views.examples_view(session))
    route("GET", "/team")(lambda: records.team_view(session))

    @route("GET", "/status")
    def status() -> Json:
        session.sync()
        trainer = session.trainer
        busy = trainer.busy
        known = progress(session.state, trainer.checkpoint)
        drafts = len(session.queue("drafts"))
        problem = trainer.problem and plain(trainer.problem)
        return known | {"learning": busy, "problem": problem, "drafts": drafts}

    @route("GET", "/word")
    def word(
        name: str | None = None,
        queue: Queue | None = None,
        singletons: bool | None = None,
        order: Order = "similar",
    ) -> Json:
        return {"word": views.word_view(session, name, queue, singletons, order)}

    @route("POST", "/lines")
    def lines(tokens: Annotated[list[int], Body(embed=True, max_length=1000)]) -> list[Json]:
        return views.lines(session, np.array([t for t in tokens if t == within(t)], int))

    @route("GET", "/similar")
    def similar(name: str, tag: str, limit: Limit, singletons: bool = True) -> Json:
        return views.similar_view(session, name, tag, limit, singletons)

    @route("GET", "/search")
    def search(text: str) -> list[Json]:
        return views.search_view(session, text)

    @route("GET", "/passage")
    def passage(token: int, sentence: Start = 0, reference: str | None = None) -> Json:
        """`token` counts from the start of `sentence`, whose number no mended word changes."""
        near = within(int(session.texts.corpus.offsets.take(sentence, mode="clip")) + token)
        found = near if reference is None else session.answers.anchors.find(reference, near)
        return views.passage_view(session, found)

    @route("GET", "/check")
    def next_check() -> Json:
        token = session.next_check()
        line = None if token is None else views.blind_line(session, token, CHECK_WIDTH)
        return {"line": line, "seen": session.state.position}

    @route("GET", "/answers")
    def answers(start: Start, limit: Limit, only: records.Only, text: str = "") -> Json:
        return records.answers_view(session, start, limit, only, text)

    @route("GET", "/parts")
    def parts(id: str, start: Start, limit: Limit, text: str = "") -> Json:
        return records.parts_view(session, id, start, limit, text)

    @route("GET", "/mending")
    def mending(token: int) -> Json:
        return views.mending_view(session, within(token))

    @route("GET", "/logged")
    def logged(id: str) -> Json:
        return {"logged": id in session.answers.by_id}


def _add_actions(action: Callable[[str], Callable[[Handler], None]], session: Session) -> None:
    """Words come in lists of pairs, since a word such as `__proto__` is no safe key in a script."""

    @action("/answer/words")
    def words(
        words: Annotated[list[tuple[str, list[str]]], Body(embed=True, min_length=1)],
    ) -> Event:
        return session.answer_words(dict(words))

    @action("/answer/lines")
    def lines(word: Text, tag: Text, exceptions: Annotated[list[tuple[int, str]], Body()]) -> Event:
        return session.answer_lines(word, tag, dict(exceptions))

    @action("/answer/token")
    def token(token: Number, tag: Text) -> Event:
        return session.answer_tokens({token: tag})

    @action("/answer/tokens")
    def tokens(tokens: Annotated[list[int], Body()], tag: Text) -> Event:
        return session.answer_tokens(dict.fromkeys(tokens, tag))

    @action("/draft")
    def draft(
        word: Text, lines: Annotated[list[tuple[int, str | None]], Body()], tag: MaybeText = None
    ) -> None:
        session.change_draft(word, tag, dict(lines))

    @action("/check")
    def check(token: Number, tag: MaybeText = None, settles: Flag = False) -> Event:
        return session.check(token, tag, settles)

    @action("/aside")
    def aside(word: Text, kind: Annotated[Aside, Body()]) -> Event:
        return session.set_aside(word, kind)

    @action("/settle")
    def settle(word: Text, tags: Annotated[list[str], Body()]) -> Event:
        return session.side_with(word, tags)

    @action("/note")
    def note(about: Annotated[str | int, Body()], text: Text, replaces: MaybeText = None) -> Event:
        return session.note(about, text, replaces)

    @action("/mend")
    def mend(
        first: Number, last: Number, words: Annotated[list[str], Body()], everywhere: Flag
    ) -> Event:
        return session.mend(first, last, words, everywhere)

    @action("/undo")
    def undo(event: Text) -> Event | None:
        return session.undo(event) if event else None

    @action("/redo")
    def redo(event: Text) -> Event | None:
        return session.redo(event)

    @action("/tagset")
    def tagset(
        action: Text,
        names: Annotated[list[str], Body()],
        description: MaybeText = None,
        upos: MaybeText = None,
    ) -> Event:
        return session.change_tags(action, names, description, upos)
