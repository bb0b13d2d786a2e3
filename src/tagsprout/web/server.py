"""The local server, for one project's annotator or for a folder of projects."""

import os
import socket

import uvicorn
from fastapi import Response
from fastapi.responses import FileResponse

from tagsprout.core.errors import TagsproutError
from tagsprout.web.annotator import Annotator
from tagsprout.web.guards import LOOPBACK, STATIC, Guard, new_app
from tagsprout.web.projects import add_projects
from tagsprout.web.shelf import Shelf

# Stated here, since Windows' registry often gives scripts a type that browsers refuse.
_TYPES = {".js": "text/javascript", ".css": "text/css"}


def listen(port: int) -> socket.socket:
    """A socket on loopback. Port 0 asks for any free one."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}."
        raise TagsproutError(cause, "Give another `port=`, or leave it out.") from error


class Server:
    def __init__(self, served: Annotator | Shelf, listener: socket.socket) -> None:
        self._listener = listener
        app = new_app()
        app.get("/static/{name:path}")(_asset)
        served.finish = self.stop
        if isinstance(served, Shelf):
            add_projects(app, served)
        else:
            app.mount("/", served)
        guard = Guard(app, listener.getsockname()[1], takes_files=isinstance(served, Shelf))
        self.url, self.single_use_url = guard.url, guard.single_use_url
        config = uvicorn.Config(guard, log_level="warning", lifespan="off", ws="none")
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Returns after `stop`, or when the page's user finishes."""
        self._server.run([self._listener])

    def stop(self) -> None:
        self._server.should_exit = True


_ASSETS = {
    file.relative_to(STATIC).as_posix(): file for file in STATIC.rglob("*") if file.suffix in _TYPES
}


def _asset(name: str) -> Response:
    if name not in _ASSETS:
        return Response(status_code=404)
    return FileResponse(_ASSETS[name], media_type=_TYPES[_ASSETS[name].suffix])
