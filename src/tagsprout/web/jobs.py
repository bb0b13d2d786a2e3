"""Slow work on a thread of its own, which a page follows and can cancel."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tagsprout.core import kernels
from tagsprout.core.errors import TagsproutError
from tagsprout.core.progress import Progress
from tagsprout.web.messages import explain, plain

Work = Callable[[Progress], Any]


class _Cancelled(Exception):
    pass


class Job:
    """Work is cancelled when it next reports its progress, and tidies up as after any failure."""

    def __init__(self, kind: str, work: Work) -> None:
        self.kind = kind
        self._step, self._done = "Starting", 0.0
        self._cancelling = False
        self._outcome: dict[str, Any] = {"state": "running"}
        self._thread = threading.Thread(target=self._run, args=[work], daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._outcome["state"] == "running"

    def cancel(self) -> None:
        self._cancelling = True

    def wait(self) -> None:
        self._thread.join()

    def view(self) -> dict[str, Any]:
        progress = {"step": self._step, "done": self._done, "cancelling": self._cancelling}
        return {"kind": self.kind, **progress, **self._outcome}

    def _progress(self, step: str, done: float) -> None:
        if self._cancelling:
            raise _Cancelled
        self._step, self._done = step, done

    def _run(self, work: Work) -> None:
        try:
            with notices() as said:
                result = work(self._progress)
            self._outcome = {"state": "done", "result": result, "notices": said}
        except _Cancelled:
            self._outcome = {"state": "cancelled"}
        except Exception as error:
            if not isinstance(error, TagsproutError | OSError):
                logging.getLogger(__name__).exception("The %s failed.", self.kind)
            self._outcome = {"state": "failed", "error": explain(error)}


@contextmanager
def notices() -> Iterator[list[str]]:
    """Gathers what the library tells the user on this thread."""
    said: list[str] = []
    thread = threading.get_ident()

    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            # That Numba is compiling says nothing about a file, and is over when this is read.
            wanted = record.thread == thread and record.name != kernels.__name__
            message = plain(record.getMessage()) if wanted else ""
            if message and message not in said:
                said.append(message)

    logger, listener = logging.getLogger("tagsprout"), Listener()
    logger.addHandler(listener)
    try:
        yield said
    finally:
        logger.removeHandler(listener)
