import threading
from contextlib import ExitStack

import pytest

from tagsprout.web.annotator import Annotator
from tagsprout.web.server import Server, listen
from tagsprout.web.shelf import Shelf


@pytest.fixture
def serve():
    """Starts the real server on a project, and gives its session and the server."""
    with ExitStack() as stack:

        def start(project, **options):
            annotator = stack.enter_context(Annotator(project.path, order="frequency", **options))
            session = annotator.open()
            return session, _run(annotator, stack)

        yield start


@pytest.fixture
def opened(tmp_path):
    """The real server, opened on the empty folder `tmp_path / "work"`."""
    with ExitStack() as stack:
        yield _run(stack.enter_context(Shelf(tmp_path / "work")), stack)


def _run(served, stack):
    server = Server(served, stack.enter_context(listen(0)))
    thread = threading.Thread(target=server.run)
    thread.start()
    stack.callback(thread.join)
    stack.callback(server.stop)
    return server
