"""What keeps the server to its own user's browser tab.

It listens on loopback. The Host check stops DNS rebinding, the Origin check stops other sites,
and the token stops other users of the machine. The token is never a cookie, since browsers send
those to every port of a host.
"""

import secrets
from pathlib import Path
from string import Template
from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tagsprout.core.errors import TagsproutError
from tagsprout.web.messages import explain

LOOPBACK = "127.0.0.1"
STATIC = Path(__file__).with_name("static")
MAX_REQUEST_BYTES = 4_000_000
MAX_FILE_BYTES = 200_000_000

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none';"
    " form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Stands before the whole app. `takes_files` lets a PUT, which sends a file, be larger."""

    def __init__(self, app: ASGIApp, port: int, takes_files: bool) -> None:
        self._app = app
        self._port = port
        self._takes_files = takes_files
        self._token = secrets.token_urlsafe(24)
        self.url = f"http://{LOOPBACK}:{port}/?token={self._token}"
        # A browser is started with its address on a command line, which other users can read.
        self._ticket: str | None = secrets.token_urlsafe(24)
        self.single_use_url = f"http://{LOOPBACK}:{port}/?ticket={self._ticket}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        request = Request(scope)
        instead = self._check_sender(request) or self._check_size(request)
        await (instead or self._app)(scope, receive, send_guarded)

    def _check_sender(self, request: Request) -> Response | None:
        local, query = self._is_local(request), request.query_params
        token = request.headers.get("x-tagsprout-token") or query.get("token", "")
        is_code = request.scope["path"].startswith("/static/")  # It is the same for everyone.
        if local and (is_code or _same(token, self._token)):
            return None
        if local and self._ticket and _same(query.get("ticket", ""), self._ticket):
            self._ticket = None
            return RedirectResponse(self.url)
        refusal = "Open the address that Tagsprout showed when it last started."
        if "/api/" in request.scope["path"]:
            return JSONResponse({"error": refusal}, 403)
        return PlainTextResponse(refusal, 403)

    def _is_local(self, request: Request) -> bool:
        host = request.headers.get("host")
        own = host in (f"{LOOPBACK}:{self._port}", f"localhost:{self._port}")
        return own and request.headers.get("origin") in (None, f"http://{host}")

    def _check_size(self, request: Request) -> Response | None:
        """The HTTP server reads no more than the stated length."""
        is_file = self._takes_files and request.method == "PUT"
        limit = MAX_FILE_BYTES if is_file else MAX_REQUEST_BYTES
        if "transfer-encoding" in request.headers:
            refusal = f"A request must state its length, of at most {limit // 10**6} MB."
            return JSONResponse({"error": refusal}, 411)
        if int(request.headers.get("content-length", 0)) > limit:
            refusal = f"This is larger than the limit of {limit // 10**6} MB."
            return JSONResponse({"error": refusal}, 413)
        return None


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


def new_app() -> FastAPI:
    """An app whose refusals are in plain words, and never send a request back."""

    def refuse(request: Request, error: Exception) -> Response:
        return JSONResponse({"error": explain(error)}, 409)

    def malformed(request: Request, error: Exception) -> Response:
        return JSONResponse({"error": "Tagsprout cannot use this request. Reload the page."}, 422)

    app = FastAPI(openapi_url=None)
    app.add_exception_handler(TagsproutError, refuse)
    app.add_exception_handler(OSError, refuse)
    app.add_exception_handler(RequestValidationError, malformed)
    app.add_exception_handler(UnicodeError, malformed)  # JSON can spell half a character.
    return app


def page(script: str, *styles: str) -> Response:
    """An empty page, which its script fills."""
    links = "\n".join(f'<link rel="stylesheet" href="/static/{style}">' for style in styles)
    shell = Template((STATIC / "page.html").read_text("utf-8"))
    return HTMLResponse(shell.substitute(script=script, styles=links))


def attachment(name: str, content: bytes) -> Response:
    """A file to save, which no browser shows as a page of ours."""
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, headers=headers, media_type="application/octet-stream")
