"""The requests that the page makes. Each one holds the session's lock, so tabs take turns."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Body, Query
from fastapi.responses import JSONResponse

from tagsprout.annotate.concordance import Order
from tagsprout.project.tagsets import change_tagset
from tagsprout.session.session import Aside, Queue, Session
from tagsprout.web import records, views
from tagsprout.web.views import Json

Text = Annotated[str, Body(embed=True)]
MaybeText = Annotated[str | None, Body(embed=True)]
Number = Annotated[int, Body(embed=True)]
Limit = Annotated[int, Query(ge=1, le=200)]
Handler = Callable[..., Any]

CHECK_WIDTH = 40


def api_router(session: Session, finish: Callable[[], None]) -> APIRouter:
    router = APIRouter(prefix="/api")

    def route(method: str, path: str) -> Callable[[Handler], None]:
        def register(handler: Handler) -> None:
            @wraps(handler)
            def locked(**arguments: Any) -> JSONResponse:
                with session.lock:
                    return JSONResponse(handler(**arguments))

            router.add_api_route(path, locked, methods=[method], response_model=None)

        return register

    _add_views(route, session)
    _add_answers(route, session)
    route("POST", "/finish")(finish)
    return router


Route = Callable[[str, str], Callable[[Handler], None]]


def _add_views(route: Route, session: Session) -> None:
    last_token = len(session.texts.corpus) - 1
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
        return known | {"learning": busy, "problem": trainer.problem}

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
        return views.lines(session, np.array([t for t in tokens if 0 <= t <= last_token], int))

    @route("GET", "/similar")
    def similar(name: str, tag: str, limit: Limit, singletons: bool = True) -> list[Json]:
        return views.similar_view(session, name, tag, limit, singletons)

    @route("GET", "/search")
    def search(text: str) -> list[Json]:
        return views.search_view(session, text)

    @route("GET", "/passage")
    def passage(token: int) -> Json:
        return views.passage_view(session, min(max(token, 0), last_token))

    @route("GET", "/check")
    def next_check() -> Json:
        token = session.next_check()
        return {"line": None if token is None else views.blind_line(session, token, CHECK_WIDTH)}

    @route("GET", "/answers")
    def answers(
        start: Annotated[int, Query(ge=0)], limit: Limit, only: Literal["all", "misfits"]
    ) -> Json:
        return records.answers_view(session, start, limit, only)


def _add_answers(route: Route, session: Session) -> None:
    """Words come in lists of pairs, since a word such as `__proto__` is no safe key in a script."""

    @route("POST", "/answer/words")
    def words(
        words: Annotated[list[tuple[str, list[str]]], Body(embed=True, min_length=1)],
    ) -> Json:
        return records.event_view(session, session.answer_words(dict(words)))

    @route("POST", "/answer/lines")
    def lines(word: Text, tag: Text, exceptions: Annotated[list[tuple[int, str]], Body()]) -> Json:
        return records.event_view(session, session.answer_lines(word, tag, dict(exceptions)))

    @route("POST", "/answer/token")
    def token(token: Number, tag: Text) -> Json:
        return records.event_view(session, session.answer_tokens({token: tag}))

    @route("POST", "/answer/tokens")
    def tokens(tokens: Annotated[list[int], Body()], tag: Text) -> Json:
        return records.event_view(session, session.answer_tokens(dict.fromkeys(tokens, tag)))

    @route("POST", "/check")
    def check(token: Number, tag: MaybeText = None) -> Json:
        return records.event_view(session, session.check(token, tag))

    @route("POST", "/aside")
    def aside(word: Text, kind: Annotated[Aside, Body()]) -> Json:
        return records.event_view(session, session.set_aside(word, kind))

    @route("POST", "/settle")
    def settle(word: Text, tags: Annotated[list[str], Body()]) -> Json:
        return records.event_view(session, session.side_with(word, tags))

    @route("POST", "/undo")
    def undo(id: MaybeText = None) -> Json:
        event = session.undo(id)
        return records.event_view(session, event) if event else {}

    @route("POST", "/tagset")
    def tagset(
        action: Text,
        names: Annotated[list[str], Body()],
        description: MaybeText = None,
        upos: MaybeText = None,
    ) -> Json:
        change_tagset(session.project.path, action, names, description=description, upos=upos)
        session.sync()
        return {}
