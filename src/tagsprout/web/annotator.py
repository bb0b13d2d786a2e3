"""One project's annotator, whose session is renewed when the project is rebuilt.

The page learns of that from the session's version, as it does of a change of tags.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from tagsprout.core.progress import Progress, silent
from tagsprout.project.folder import Project
from tagsprout.session.session import Session
from tagsprout.web.api import api_router
from tagsprout.web.guards import new_app, page
from tagsprout.web.jobs import Job
from tagsprout.web.searching import search_router


class Annotator:
    """Use it in a `with` block, whose end brings the project's results up to date.

    `options` are those of `Session`. `finish` is called when the page's user has finished.
    """

    def __init__(self, path: Path, **options: Any) -> None:
        self.path = path
        self.options = options
        self.finish: Callable[[], None] = lambda: None
        self.session: Session | None = None
        self._app: ASGIApp | None = None
        self._opening = threading.Lock()
        self._renewal: Job | None = None
        self._seen: object = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        if self._renewal:
            self._renewal.cancel()
            self._renewal.wait()
        if self.session:
            self.session.__exit__(kind, error, trace)

    def open(self, progress: Progress = silent) -> Session:
        """The session on the project as it now is."""
        with self._opening:
            earlier = self.session
            if earlier and not _is_outdated(earlier):
                return earlier
            session = Session(self.path, progress=progress, **self.options)
            app = new_app()
            app.include_router(api_router(session, lambda: self.finish()))
            app.include_router(search_router(session))
            self.session, self._app = session, app
        if earlier:
            with earlier.lock:
                earlier.trainer.stop()
        return session

    def _follow(self) -> None:
        """The old session goes on taking answers while a new one is made."""
        seen = times_of_change(self.path, (".json", ".toml", ".tsv"))
        if not self.session:
            self.open()
        elif seen != self._seen and not (self._renewal and self._renewal.running):
            self._seen = seen
            self._renewal = Job("renewal", self.open)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        if path == "/":
            return await page("main.js", "views.css", "search.css")(scope, receive, send)
        if not self._app or path == "/api/status":
            await run_in_threadpool(self._follow)
        assert self._app
        await self._app(scope, receive, send)


def times_of_change(project: Path, suffixes: tuple[str, ...] | str = "") -> frozenset[object]:
    """A quick sign, for a page that polls, that a project's files may have changed."""
    times = set()
    for file in project.glob("[!.]*"):
        with suppress(FileNotFoundError):  # SQLite's journal comes and goes.
            if file.name.endswith(suffixes):
                times.add((file.name, file.stat().st_mtime_ns, file.stat().st_size))
    return frozenset(times)


def _is_outdated(session: Session) -> bool:
    with session.lock:
        session.sync()  # It follows a change of tagset by itself.
        current = Project.open(session.project.path)
        return not current.same_inputs(session.project) or current.tables() != session.tables
