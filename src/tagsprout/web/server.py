"""The annotator's server, which only its own user's browser tab can use.

It listens on loopback. The Host check stops DNS rebinding, the Origin check stops other sites,
and the token stops other users of the machine. The token is never a cookie, since browsers send
those to every port of a host.
"""

import os
import secrets
import socket
from collections.abc import Awaitable, Callable
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse, RedirectResponse

from tagsprout.core.errors import TagsproutError
from tagsprout.session.session import Session
from tagsprout.web.api import api_router

LOOPBACK = "127.0.0.1"

_STATIC = Path(__file__).with_name("static")
# Stated here, since Windows' registry often gives scripts a type that browsers refuse.
_TYPES = {".js": "text/javascript", ".css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none';"
    " form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def listen(port: int) -> socket.socket:
    """A socket on loopback. Port 0 asks for any free one."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}."
        raise TagsproutError(cause, "Give another --port, or leave it out.") from error


class Server:
    def __init__(self, session: Session, listener: socket.socket) -> None:
        self._listener = listener
        self._port = listener.getsockname()[1]
        self._token = secrets.token_urlsafe(24)
        self.url = f"http://{LOOPBACK}:{self._port}/?token={self._token}"
        # A browser is started with its address on a command line, which other users can read.
        self._ticket: str | None = secrets.token_urlsafe(24)
        self.single_use_url = f"http://{LOOPBACK}:{self._port}/?ticket={self._ticket}"
        config = uvicorn.Config(self._app(session), log_level="warning", lifespan="off")
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Returns after `stop`, or when the page's user finishes."""
        self._server.run([self._listener])

    def stop(self) -> None:
        self._server.should_exit = True

    def _app(self, session: Session) -> FastAPI:
        app = FastAPI(openapi_url=None)
        app.include_router(api_router(session, self.stop))
        app.middleware("http")(self._guard)
        app.exception_handler(TagsproutError)(_explain)
        app.exception_handler(OSError)(_explain)
        assets = {
            file.relative_to(_STATIC).as_posix(): file
            for file in _STATIC.rglob("*")
            if file.suffix in _TYPES
        }

        @app.get("/")
        def page() -> Response:
            return FileResponse(_STATIC / "index.html", media_type="text/html")

        @app.get("/static/{name:path}")
        def asset(name: str) -> Response:
            if name not in assets:
                return Response(status_code=404)
            return FileResponse(assets[name], media_type=_TYPES[assets[name].suffix])

        return app

    async def _guard(
        self, request: Request, proceed: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        response: Response
        local, query = self._is_local(request), request.query_params
        token = request.headers.get("x-tagsprout-token") or query.get("token", "")
        is_code = request.scope["path"].startswith("/static/")  # It is the same for everyone.
        if local and (is_code or _same(token, self._token)):
            response = await proceed(request)
        elif local and self._ticket and _same(query.get("ticket", ""), self._ticket):
            self._ticket = None
            response = RedirectResponse(self.url)
        else:
            refusal = "Open the address that `tagsprout annotate` printed when it last started."
            asks_json = request.scope["path"].startswith("/api/")
            response = (
                JSONResponse({"error": refusal}, 403)
                if asks_json
                else PlainTextResponse(refusal, 403)
            )
        response.headers.update(_HEADERS)
        return response

    def _is_local(self, request: Request) -> bool:
        host = request.headers.get("host")
        own = host in (f"{LOOPBACK}:{self._port}", f"localhost:{self._port}")
        return own and request.headers.get("origin") in (None, f"http://{host}")


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


def _explain(request: Request, error: Exception) -> Response:
    return JSONResponse({"error": str(error)}, 409)
