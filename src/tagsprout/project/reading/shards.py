"""Finished parts of an output, kept beside it until it is whole, so that a run can resume."""

import hashlib
import logging
import pickle
import shutil
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from tagsprout.core.files import atomic_write
from tagsprout.project.reading.machines import Machines

log = logging.getLogger(__name__)

Item = TypeVar("Item")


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
