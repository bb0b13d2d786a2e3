"""How long work says where it has got to. Only `cli` and `web` show it."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, float], None]
"""Called with the step's name and the share of the work that is done, from 0 to 1."""


def silent(step: str, done: float) -> None:
    """Show nothing."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a step that makes up `start` to `end` of the whole."""
    return lambda step, done: progress(step, start + (end - start) * done)
