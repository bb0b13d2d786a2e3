"""The decorator that compiles a hot loop."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.dispatcher import Dispatcher

Function = TypeVar("Function", bound=Callable[..., Any])

_NEWEST_TESTED = (0, 68)  # A later Numba compiles in its own, slower way.
_OPTIONS = {"nogil": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile on first use, free of the interpreter lock. Kernels check no bounds: callers do."""
    if numba.version_info.short <= _NEWEST_TESTED:
        from tagsprout.core.kernels.compiler import Kernel

        compiled = Kernel(function, _OPTIONS)
    else:
        compiled = numba.njit(function, **_OPTIONS)
    with suppress(RuntimeError):  # Neither the install nor the user's cache folder can be written.
        compiled.enable_caching()
        _drop_stale(Path(compiled.stats.cache_path), function.__module__)
    return cast(Function, compiled)


@cache
def _drop_stale(folder: Path, name: str) -> None:
    """Numba unpickles an index before it checks its age, and fails if a class in it was renamed.
    Nor does it see that a kernel has changed in a module that this one imports it from."""
    module = vars(sys.modules[name])
    callees = [each.py_func for each in module.values() if isinstance(each, Dispatcher)]
    sources = [Path(module["__file__"]), *{Path(each.__code__.co_filename) for each in callees}]
    for index in folder.glob(f"{sources[0].stem}.*.nbi"):
        with suppress(OSError):
            if any(index.stat().st_mtime < source.stat().st_mtime for source in sources):
                index.unlink()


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
