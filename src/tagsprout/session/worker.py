"""A job that runs in the background whenever there is something new for it."""

import logging
import threading
import time
from collections.abc import Callable

from tagsprout.core.errors import TagsproutError


class Worker:
    """Runs the job on its own thread after each `wake`, once for all that came while it was busy.

    First it waits for `patience` seconds with no wake, but no longer than `limit` in all.
    """

    def __init__(self, job: Callable[[], None], patience: float = 0, limit: float = 0) -> None:
        self.problem: str | None = None
        self._job = job
        self._patience = patience
        self._limit = limit
        self._changed = threading.Condition()
        self._wakes = self._served = 0
        self._stopped = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return self._served < self._wakes

    def wake(self) -> None:
        with self._changed:
            self._wakes += 1
            self._changed.notify_all()

    def wait(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self.busy or self._stopped)

    def stop(self) -> None:
        """Returns once a job that has started is over."""
        with self._changed:
            self._stopped = True
            self._changed.notify_all()
        self._thread.join()

    def _run(self) -> None:
        while wakes := self._next_turn():
            try:
                self._job()
                self.problem = None
            except Exception as error:  # Answers must still be taken, and the next try may work.
                expected = isinstance(error, TagsproutError | OSError)
                self.problem = f"Your answers are saved, but the results lag behind them. {error}"
                logging.getLogger(__name__).error("%s", self.problem, exc_info=not expected)
            with self._changed:
                self._served = wakes
                self._changed.notify_all()

    def _next_turn(self) -> int:
        """The number of wakes that the next job will serve, or 0 to stop."""
        with self._changed:
            self._changed.wait_for(lambda: self.busy or self._stopped)
            deadline = time.monotonic() + self._limit
            while not self._stopped and (left := deadline - time.monotonic()) > 0:
                if not self._changed.wait(min(self._patience, left)):
                    break
            return 0 if self._stopped else self._wakes
