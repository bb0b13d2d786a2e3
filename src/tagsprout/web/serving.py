"""The functions behind `open` and `annotate`, which serve pages until their user has finished."""

import contextlib
import logging
import os
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path

from tagsprout.core.files import File
from tagsprout.core.progress import Progress, silent
from tagsprout.session.session import Queue
from tagsprout.web.annotator import Annotator
from tagsprout.web.server import Server, listen
from tagsprout.web.shelf import Shelf

logger = logging.getLogger(__name__)


def open_folder(
    folder: File = ".",
    *,
    port: int = 0,
    browser: bool = True,
    ready: Callable[[str], object] = print,
) -> None:
    """Serve the pages for the whole job, until their user quits or presses Ctrl+C.

    Args:
        folder: Where projects are kept, or one project. It is made if need be.
        port: On this computer alone. 0 takes any free one.
        browser: Whether to open the page in a browser, if there is a desktop.
        ready: Called with the page's address, which holds the key to it, before serving starts.
    """
    shelf, usual = Shelf(Path(folder)), tempfile.tempdir
    try:
        with listen(port) as listener, shelf.scratch() as scratch, shelf:
            tempfile.tempdir = str(scratch)  # A spreadsheet is put together in temporary files.
            _serve(Server(shelf, listener), browser, ready)
    finally:
        tempfile.tempdir = usual


def annotate_project(
    project: File,
    *,
    annotator: str = "",
    queue: Queue = "gain",
    singletons: bool = True,
    port: int = 0,
    browser: bool = True,
    ready: Callable[[str], object] = print,
    progress: Progress = silent,
) -> None:
    """Serve a project's annotator until its user finishes, and then write the results.

    Args:
        project: The project's folder.
        annotator: Who answers, for when answers are merged.
        queue: The order of the words, "gain" or "frequency".
        singletons: Whether to ask about words that are used once.
        port: On this computer alone. 0 takes any free one.
        browser: Whether to open the page in a browser, if there is a desktop.
        ready: Called with the page's address, which holds the key to it, before serving starts.
        progress: Called with each step of opening the project, and the share that is done.
    """
    served = Annotator(Path(project), annotator=annotator, order=queue, singletons=singletons)
    with listen(port) as listener, served:
        served.open(progress)
        _serve(Server(served, listener), browser, ready)


def _serve(server: Server, browser: bool, ready: Callable[[str], object]) -> None:
    ready(server.url)
    if browser and _has_desktop():
        threading.Thread(target=webbrowser.open, args=[server.single_use_url], daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt):
        server.run()
    logger.info("Every answer is saved. Writing the results...")


def _has_desktop() -> bool:
    """Without one, `webbrowser` would take over the terminal with a text browser."""
    return sys.platform in ("win32", "darwin") or bool(
        {"DISPLAY", "WAYLAND_DISPLAY"} & {*os.environ}
    )
