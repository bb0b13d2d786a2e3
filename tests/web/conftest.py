import threading
from contextlib import ExitStack

import pytest

from tagsprout.web.annotator import Annotator
from tagsprout.web.server import Server, listen
from tagsprout.web.shelf import Shelf
from tests.web.tabs import Tab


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


@pytest.fixture
def open_tab(browser):
    """Opens a server's page, and fails on a script's error or a request to anywhere else."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(30_000)
    problems = []

    def open_page(server):
        page = context.new_page()
        origin = server.url.partition("/?")[0]
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "request",
            lambda sent: (
                sent.url.removeprefix("blob:").startswith(origin) or problems.append(sent.url)
            ),
        )
        page.goto(server.url)
        page.locator("main").wait_for()
        return Tab(page)

    yield open_page
    context.close()
    assert not problems


@pytest.fixture
def served(serve, project):
    return serve(project)


@pytest.fixture
def session(served):
    return served[0]


@pytest.fixture
def tab(served, open_tab):
    return open_tab(served[1])
