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
from numba.extending import _Intrinsic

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


def awaits_compiling(compiled: Any) -> bool:
    """Whether a kernel has a cache, and is not yet in it."""
    folder = compiled.stats.cache_path
    return bool(folder) and not any(Path(folder).glob(f"*.{compiled.__name__}-*.nbi"))


@cache
def _drop_stale(folder: Path, name: str) -> None:
    """Numba unpickles an index before it checks its age, and fails if a class in it was renamed.
    Nor does it see that a kernel has changed in another module, and is called from this one."""
    for cached in folder.glob(f"{Path(vars(sys.modules[name])['__file__']).stem}.*.nb[ic]"):
        with suppress(OSError):
            if cached.stat().st_mtime < _last_change(name):
                cached.unlink()


@cache
def _last_change(name: str) -> float:
    module = vars(sys.modules[name])
    homes = {e.__module__ for e in module.values() if isinstance(e, Dispatcher | _Intrinsic)}
    return max([Path(module["__file__"]).stat().st_mtime, *map(_last_change, homes - {name})])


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
