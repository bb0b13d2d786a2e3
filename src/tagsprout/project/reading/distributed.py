"""Runs a job's items on a `dask.distributed` cluster. The workers need no shared disk."""

import logging
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib.metadata import version
from typing import Any, TypeVar

import cryptography  # noqa: F401 (Dask needs it for certificates, and would say so too late.)
import dask
from distributed import Client, Future, KilledWorker, LocalCluster, get_worker
from distributed.comm import CommClosedError

from tagsprout.core.errors import TagsproutError

Item = TypeVar("Item")
Result = TypeVar("Result")

_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS, _WORKERLESS_SECONDS, _POLL_SECONDS = 10, 60, 5
_LOGGERS = ("distributed", "distributed.client")
_CONFIG = {
    "distributed.admin.large-graph-warning-threshold": "1GB",  # A model travels as one task.
    "distributed.worker.profile.enabled": False,
    # Dask's web pages ask for no certificate.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


def distributed_map(
    job: Callable[[Item], Result], items: Iterable[Item], workers: int | None, scheduler: str | None
) -> Iterator[Result]:
    """The results in order. If a worker dies, Dask gives its items to another."""
    ours = version("tagsprout")
    with _connected(workers, scheduler) as client:
        _await_workers(client)
        for address, theirs in client.run(version, "tagsprout", on_error="return").items():
            _require_version(ours, theirs if isinstance(theirs, str) else None, address)
        window = 2 * sum(client.nthreads().values()) + 1
        # Each worker unpacks the job once, and only when it has checked its own version.
        packed = client.submit(_Packed, pickle.dumps(job), ours, pure=False)
        pending: deque[Future] = deque()
        for item in items:
            pending.append(client.submit(_run, packed, pickle.dumps(item), pure=False))
            if len(pending) >= window:
                yield _result(client, pending.popleft())
        while pending:
            yield _result(client, pending.popleft())


@contextmanager
def _connected(workers: int | None, scheduler: str | None) -> Iterator[Client]:
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_CONFIG))
        stack.enter_context(_quietly())
        place = scheduler or stack.enter_context(local_cluster(workers))
        try:
            client = Client(
                place,
                timeout=_CONNECT_SECONDS,
                set_as_default=False,
                direct_to_workers=bool(workers),
            )
        except (OSError, ValueError) as error:
            cause = f"No Dask scheduler answers at {scheduler}."
            remedy = "Start one with `dask scheduler`, and give its address as tcp://HOST:PORT."
            raise TagsproutError(cause, remedy) from error
        stack.callback(client.close)
        try:
            yield client
        except (CancelledError, CommClosedError) as error:
            raise _lost() from error


def _lost() -> TagsproutError:
    return TagsproutError("The Dask scheduler has gone.", "Start it, and run this command again.")


@contextmanager
def _quietly() -> Iterator[None]:
    """Dask logs tracebacks for failures that it recovers from, or that we explain."""
    levels = {logger: logger.level for logger in map(logging.getLogger, _LOGGERS)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


def local_cluster(workers: int | None, private: bool = True) -> LocalCluster:
    """Every user of a machine can reach loopback, and Dask runs any code that it is sent. So a
    `private` cluster wants a certificate that is made for it, and known only to its processes."""
    try:
        return LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host=_LOOPBACK,
            security=private or None,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        )
    except RuntimeError as error:
        cause = f"Dask could not start its workers: {error}"
        raise TagsproutError(cause, "Use `threads=` in place of `workers=`.") from error


def _await_workers(client: Client) -> None:
    deadline = time.monotonic() + _WORKERLESS_SECONDS
    while client.status == "running" and not client.nthreads():
        if time.monotonic() > deadline:
            cause = f"The Dask cluster has had no workers for {_WORKERLESS_SECONDS} seconds."
            raise TagsproutError(cause, "Start some with `dask worker ADDRESS`.")
        time.sleep(0.2)
    if client.status != "running":
        raise _lost()


def _result(client: Client, future: Future) -> Any:
    while True:
        try:
            result = future.result(timeout=_POLL_SECONDS)
            break
        except TimeoutError:
            _await_workers(client)
        except KilledWorker as error:
            cause = "Several Dask workers died on the same passage."
            raise TagsproutError(cause, "Give each worker more memory.") from error
    if isinstance(result, TagsproutError):
        raise result
    return result


def _require_version(ours: str, theirs: str | None, worker: str) -> None:
    if theirs != ours:
        has = f"Tagsprout {theirs}" if theirs else "no Tagsprout"
        cause = f"The Dask worker {worker} has {has}, and this machine has {ours}."
        raise TagsproutError(cause, "Install the same version on every machine.")


class _Packed:
    """A job that travels between workers as bytes."""

    def __init__(self, data: bytes, made_by: str) -> None:
        self.data, self.made_by = data, made_by

    def __reduce__(self) -> tuple[Any, ...]:
        return _Packed, (self.data, self.made_by)

    @cached_property
    def job(self) -> Any:
        _require_version(self.made_by, version("tagsprout"), get_worker().address)
        return pickle.loads(self.data)


def _run(packed: _Packed, item: bytes) -> Any:
    try:
        return packed.job(pickle.loads(item))
    except TagsproutError as error:  # Returned, since Dask would log it as a crash.
        return error
