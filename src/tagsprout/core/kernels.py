"""The decorator that compiles a hot loop."""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, free of the interpreter lock. Kernels check no bounds: callers do."""
    options = {"nogil": True, "error_model": "numpy"}
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # Neither the install nor the user's cache folder can be written.
        return cast(Function, numba.njit(**options)(function))
    # Numba unpickles an index before it checks its age, and fails if a class in it was renamed.
    source = Path(function.__code__.co_filename)
    for index in Path(compiled.stats.cache_path).glob(f"{source.stem}.{function.__name__}-*.nbi"):
        with suppress(OSError):
            if index.stat().st_mtime < source.stat().st_mtime:
                index.unlink()
    return cast(Function, compiled)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the first run's wait, once."""

    said = False

    def on_start(self, compiling: event.Event) -> None:
        if not self.said and compiling.data["dispatcher"].__module__.startswith("tagsprout"):
            self.said = True
            logging.getLogger(__name__).info("Compiling for this machine. Later runs start faster.")

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
