"""Where passages are worked on: this process's threads, or the workers of a Dask cluster."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import TypeVar

from tagsprout.core.errors import TagsproutError
from tagsprout.core.parallel import ordered_map

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Machines:
    """`workers` starts a local Dask cluster, and `scheduler` is the address of a running one."""

    threads: int | None = None
    workers: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers and self.scheduler:
            raise TagsproutError("--workers and --scheduler are both given.", "Choose one.")

    @property
    def uses_dask(self) -> bool:
        return bool(self.workers or self.scheduler)

    def map(
        self, job: Callable[[Item], Result], items: Iterable[Item]
    ) -> Generator[Result, None, None]:
        """The results in order, with only a few items in hand at a time."""
        if not self.uses_dask:
            yield from ordered_map(job, items, self.threads)
            return
        try:
            from tagsprout.project.reading.distributed import distributed_map
        except ImportError as error:
            remedy = 'Run `pip install ".[dask]"` in the source folder.'
            raise TagsproutError("--workers and --scheduler need Dask.", remedy) from error
        yield from distributed_map(job, items, self.workers, self.scheduler)
