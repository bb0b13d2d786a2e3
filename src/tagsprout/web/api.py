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
from tagsprout.session import asking
from tagsprout.session.session import Aside, Queue, Session
from tagsprout.session.submissions import StaleError, Submission
from tagsprout.web import records, views
from tagsprout.web.views import Json

Text = Annotated[str, Body(embed=True)]
MaybeText = Annotated[str | None, Body(embed=True)]
Number = Annotated[int, Body(embed=True)]
Flag = Annotated[bool, Body(embed=True)]
Limit = Annotated[int, Query(ge=1, le=200)]
Start = Annotated[int, Query(ge=0)]
Group = Annotated[str, Body(embed=True, max_length=40)]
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
                return records.receipt_view(session, event) if event else {}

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

    figures = lru_cache(1)(lambda tally, *state: records.figures_view(tally))

    @router.get("/status", response_model=None)
    def status() -> JSONResponse:
        with session.lock:
            session.sync()
            now, tally = records.status_view(session), session.tally
        # These take longer the more answers there are, so no key waits for them.
        return JSONResponse(now | figures(tally, now["position"], now["learned"], now["asked"]))

    _add_views(route, session)
    _add_actions(action, session)
    return router


Route = Callable[[str, str], Callable[[Handler], None]]


def _add_views(route: Route, session: Session) -> None:
    def within(token: int) -> int:
        return min(max(token, 0), len(session.texts.corpus) - 1)

    route("GET", "/project")(lambda: records.project_view(session))
    route("GET", "/examples")(lambda: views.examples_view(session))
    route("GET", "/team")(lambda: records.team_view(session))

    @route("GET", "/word")
    def word(
        name: str | None = None,
        queue: Queue | None = None,
        singletons: bool | None = None,
        order: Order = "similar",
        reply: str = "",
    ) -> Json:
        """The question that an event was the `reply` to, a word by `name`, or the queue's next."""
        lagging = session.trainer.asking
        chosen = asking.question_behind(session, reply)
        if chosen is None and name is not None:
            chosen = asking.about_word(session.word_id(name))
        view = views.question_view(session, chosen, queue, singletons, order)
        return {"word": view, "lagging": lagging and (queue or session.order) == "gain"}

    @route("GET", "/better")
    def better(name: str) -> Json:
        return {"better": views.better_view(session, session.word_id(name))}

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
        again: Flag = False,
    ) -> Event:
        return session.answer_words(dict(words), again)

    @action("/answer/lines")
    def lines(
        word: Text,
        tag: Text,
        exceptions: Annotated[list[tuple[int, str]], Body()],
        again: Flag = False,
    ) -> Event:
        return session.answer_lines(word, tag, dict(exceptions), again)

    @action("/answer/uses")
    def uses(
        word: Text,
        lines: Annotated[list[tuple[int, str]], Body()],
        group: Group = "",
        again: Flag = False,
        continues: Flag = False,
    ) -> Event:
        return session.answer_uses(word, dict(lines), group, again, continues)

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

    @action("/aside/uses")
    def uses_aside(
        word: Text,
        tokens: Annotated[list[int], Body(min_length=1)],
        kind: Annotated[Aside, Body()],
        group: Group = "",
        again: Flag = False,
    ) -> Event:
        return session.set_uses_aside(word, tokens, kind, group, again)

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
