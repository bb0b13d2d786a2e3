"""Where passages are worked on: this process's threads, or the workers of a Dask cluster.

Finished parts of an output are kept beside it until it is whole, so that a run can resume.
"""

import hashlib
import logging
import pickle
import shutil
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import atomic_write
from tagsprout.core.parallel import ordered_map, thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")
log = logging.getLogger(__name__)

_MOST_THREADS = 6  # With one that waits, seven passages are in hand, which bounds the memory.


@dataclass(frozen=True)
class Machines:
    """`workers` starts a local Dask cluster, and `scheduler` is the address of a running one."""

    threads: int | None = None
    workers: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers and self.scheduler:
            raise TagsproutError("`workers=` and `scheduler=` are both given.", "Choose one.")

    @property
    def uses_dask(self) -> bool:
        return bool(self.workers or self.scheduler)

    def map(
        self, job: Callable[[Item], Result], items: Iterable[Item]
    ) -> Generator[Result, None, None]:
        """The results in order, with only a few items in hand at a time."""
        if not self.uses_dask:
            yield from ordered_map(job, items, min(thread_count(self.threads), _MOST_THREADS))
            return
        try:
            from tagsprout.project.reading.distributed import distributed_map
        except ImportError as error:
            remedy = 'Run `pip install ".[dask]"` in the source folder.'
            raise TagsproutError("`workers=` and `scheduler=` need Dask.", remedy) from error
        yield from distributed_map(job, items, self.workers, self.scheduler)


class Shards:
    """A shard is named after all that went into it, so a stale one is never used."""

    def __init__(self, output: Path, recipe: bytes) -> None:
        self.folder = output.with_name(f".{output.name}.shards")
        self.recipe = hashlib.sha256(recipe + version("tagsprout").encode()).digest()

    def __enter__(self) -> "Shards":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: Any) -> None:
        if failure is None:
            shutil.rmtree(self.folder, ignore_errors=True)
        elif any(self.folder.glob("*.shard")):
            log.info("The finished parts are in %s. The same command resumes.", self.folder)

    def map(
        self, job: Callable[[Item], list[bytes]], items: Iterable[Item], machines: Machines
    ) -> Generator[list[bytes], None, None]:
        """Like `machines.map`, but it works only on the items that have no shard yet."""
        waiting: deque[tuple[Path, bool]] = deque()

        def unfinished() -> Iterator[Item]:
            for item in items:
                name = hashlib.sha256(self.recipe + pickle.dumps(item)).hexdigest()[:32]
                path = self.folder / f"{name}.shard"
                waiting.append((path, finished := path.exists()))
                if not finished:
                    yield item

        def finished_earlier() -> Iterator[list[bytes]]:
            while waiting and waiting[0][1]:
                yield [waiting.popleft()[0].read_bytes()]

        if count := len(list(self.folder.glob("*.shard"))):
            log.info("Resuming: %d parts were finished earlier.", count)
        with closing(machines.map(job, unfinished())) as results:
            for result in results:
                yield from finished_earlier()
                with atomic_write(waiting.popleft()[0]) as file:
                    file.writelines(result)
                yield result
        yield from finished_earlier()
