import threading
from contextlib import ExitStack

import pytest

from tagsprout.session.session import Session
from tagsprout.web.server import Server, listen


@pytest.fixture
def serve():
    """Starts the real server on a project, and gives its session and the server."""
    with ExitStack() as stack:

        def start(project, **options):
            session = stack.enter_context(Session(project.path, order="frequency", **options))
            server = Server(session, stack.enter_context(listen(0)))
            thread = threading.Thread(target=server.run)
            thread.start()
            stack.callback(thread.join)
            stack.callback(server.stop)
            return session, server

        yield start
