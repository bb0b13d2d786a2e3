"""The requests of the Search view. They query the live tags, with every answer so far."""

import io
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Body, Response

from tagsprout.commands.search import TaggedCorpus, hints_for, text_index, write_matches
from tagsprout.core.labels import Source
from tagsprout.query.cql import QueryError
from tagsprout.query.index import Index
from tagsprout.query.matches import CONTEXT, Matches
from tagsprout.session.session import Session
from tagsprout.web.guards import attachment
from tagsprout.web.views import Json

Text = Annotated[str, Body(embed=True)]
Grouping = Annotated[str | None, Body(embed=True)]
Spans = Annotated[list[tuple[int, int]], Body(embed=True, max_length=200)]

LISTED_MATCHES = 50_000
LISTED_COUNTS = 500


def search_router(session: Session) -> APIRouter:
    router, corpus = APIRouter(prefix="/api/query"), _live_corpus(session)

    @router.post("")
    def find(query: Text, by: Grouping = None) -> Json:
        try:
            matches = corpus().search(query)
        except QueryError as error:
            return {"fault": {"at": error.position, "message": f"{error.cause} {error.remedy}"}}
        counts = matches.counts(by) if by else []
        return {
            "total": len(matches),
            "spans": np.column_stack([matches.starts, matches.ends])[:LISTED_MATCHES].tolist(),
            "counts": counts[:LISTED_COUNTS],
            "kinds": len(counts),
            "hints": hints_for(matches, query),
        }

    @router.post("/lines")
    def lines(spans: Spans) -> list[Json]:
        index = corpus().index
        size = len(index.text.corpus)
        inside = [(start, end) for start, end in spans if 0 <= start < end <= size]
        starts, ends = np.array(inside, int).reshape(-1, 2).T
        return [
            line._asdict() | {"tokens": _tokens(index, start, end)}
            for line, start, end in zip(Matches(index, starts, ends), starts, ends, strict=True)
        ]

    @router.post("/export")
    def export(query: Text, by: Grouping = None) -> Response:
        stream = io.BytesIO()
        write_matches(stream, corpus().search(query), by, ".xlsx")
        return attachment(f"{session.project.name}-{by or 'concordance'}.xlsx", stream.getvalue())

    return router


def _live_corpus(session: Session) -> Callable[[], TaggedCorpus]:
    """A snapshot, so that a slow query keeps no answer waiting."""
    indexed = lru_cache(1)(lambda texts: text_index(session.project, texts))

    @lru_cache(1)
    def tagged(*state: object) -> TaggedCorpus:
        tagging = session.tags_of(np.arange(len(session.texts.corpus)))
        return TaggedCorpus(Index(indexed(session.texts), tagging))

    def current() -> TaggedCorpus:
        with session.lock:
            return tagged(session.state.position, session.trainer.checkpoint)

    return current


def _tokens(index: Index, start: int, end: int) -> list[Json]:
    words, tags, authors = index.column("word"), index.column("tag"), index.tagging.authors
    return [
        {
            "word": words.text(at, at + 1),
            "tag": tags.text(at, at + 1),
            "guess": bool(authors[at] == Source.MODEL),
        }
        for at in range(start, end)[:CONTEXT]
    ]
