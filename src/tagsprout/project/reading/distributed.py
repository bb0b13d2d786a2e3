"""Runs a job's items on a `dask.distributed` cluster. The workers need no shared disk."""

import io
import logging
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib.metadata import version
from itertools import count, islice
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import Any, NamedTuple, TypeAlias, TypeVar

import cryptography  # noqa: F401 (Dask needs it for certificates, and would say so too late.)
import dask
from distributed import Client, Future, KilledWorker, LocalCluster, get_worker
from distributed.comm import CommClosedError

from tagsprout.core.errors import TagsproutError

Item = TypeVar("Item")
Result = TypeVar("Result")
_Parcel: TypeAlias = bytes | Path

_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS, _WORKERLESS_SECONDS, _POLL_SECONDS = 10, 60, 5
_LARGEST_BUNDLE = 3
_LOGGERS = ("distributed", "distributed.client")
_CONFIG = {
    "distributed.admin.large-graph-warning-threshold": "1GB",  # A model travels as one task.
    "distributed.worker.profile.enabled": False,
    # Handing memory back after each array, only to ask for it again, is slow.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.admin.tick.interval": "500ms",
    # Dask's web pages ask for no certificate.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


def distributed_map(
    job: Callable[[Item], Result], items: Iterable[Item], workers: int | None, scheduler: str | None
) -> Iterator[Result]:
    """The results in order. If a worker dies, Dask gives its items to another."""
    ours = version("tagsprout")
    with ExitStack() as stack:
        post = _Post(stack.enter_context(TemporaryDirectory()) if workers else None)
        client = stack.enter_context(_connected(workers, scheduler))
        _await_workers(client)
        for address, theirs in client.run(version, "tagsprout", on_error="return").items():
            _require_version(ours, theirs if isinstance(theirs, str) else None, address)
        window = 2 * sum(client.nthreads().values()) + 1
        # Each worker unpacks the job once, and only when it has checked its own version.
        packed = client.submit(_Packed, post.send(job), ours, pure=False)
        pending: deque[tuple[_Parcel, Future]] = deque()

        def next_results() -> Any:
            sent, future = pending.popleft()
            results = _opened(returned := _result(client, future))
            _discard(sent, returned)
            return results

        for parcel in map(post.send, _bundles(iter(items), window)):
            pending.append((parcel, client.submit(_run, packed, parcel, post, pure=False)))
            if len(pending) >= window:
                yield from next_results()
        while pending:
            yield from next_results()


def _bundles(items: Iterator[Item], window: int) -> Iterator[list[Item]]:
    """Dask spends milliseconds on a task, so the longer a job proves, the more items each has."""
    for done in count():
        if not (bundle := list(islice(items, min(1 + done // (3 * window), _LARGEST_BUNDLE)))):
            return
        yield bundle


class _Post(NamedTuple):
    """Values travel as pickles. On one machine they wait in a private `folder`, which takes a
    fraction of the time that Dask needs to carry them."""

    folder: str | None

    def send(self, value: Any) -> _Parcel:
        if self.folder is None:
            return pickle.dumps(value)
        with NamedTemporaryFile(dir=self.folder, delete=False) as file:
            pickle.dump(value, file)
        return Path(file.name)


def _opened(parcel: _Parcel) -> Any:
    with io.BytesIO(parcel) if isinstance(parcel, bytes) else parcel.open("rb") as file:
        return pickle.load(file)


def _discard(*parcels: _Parcel) -> None:
    for parcel in parcels:
        if isinstance(parcel, Path):
            parcel.unlink()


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
    """A job that travels between workers unopened."""

    def __init__(self, data: _Parcel, made_by: str) -> None:
        self.data, self.made_by = data, made_by

    def __reduce__(self) -> tuple[Any, ...]:
        return _Packed, (self.data, self.made_by)

    @cached_property
    def job(self) -> Any:
        _require_version(self.made_by, version("tagsprout"), get_worker().address)
        return _opened(self.data)


def _run(packed: _Packed, items: _Parcel, post: _Post) -> Any:
    try:
        return post.send(list(map(packed.job, _opened(items))))
    except TagsproutError as error:  # Returned, since Dask would log it as a crash.
        return error
