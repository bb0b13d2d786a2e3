"""Keeps slow results on disk, so that a later run on the same text need not compute them.

A result is built of dataclasses, tuples, arrays and plain values, and is stored as a model is:
arrays and JSON, never a pickle. Its key covers all that it was computed from, the installed code
included, so these files need no format version. One that is stale or damaged is made again.
"""

import hashlib
import json
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy import sparse

from tagsprout.core.arrays import checksum

Result = TypeVar("Result")
Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Cache:
    """With no folder, it keeps nothing."""

    folder: Path | None = None
    key: str = ""
    shared: tuple[object, ...] = ()

    def about(self, *grounds: object, shared: tuple[object, ...] = ()) -> "Cache":
        """For results that depend on these too. They may refer to `shared`, which is not stored."""
        if self.folder is None:
            return self
        digest = hashlib.sha256((self.key or _installation()).encode())
        for array in self._flatten(grounds).values():
            digest.update(array.data)
        return replace(self, key=digest.hexdigest(), shared=(*self.shared, *shared))

    def keep(self, name: str, compute: Callable[[], Result]) -> Result:
        """The result of that name, computed only if need be. Its lists come back as tuples."""
        if self.folder is None:
            return compute()
        found = self.get(name)
        return cast(Result, self._restore(self.put(name, compute())) if found is None else found)

    def get(self, name: str) -> Any:
        """`None` unless it was put here under this key."""
        with (
            suppress(OSError, safetensors.SafetensorError),
            safetensors.safe_open(self._path(name), "numpy") as file,
        ):
            key, _, stored = (file.metadata() or {}).get("key", "").partition(" ")
            if key == f"{name}:{self.key}":
                arrays = {each: file.get_tensor(each) for each in file.keys()}  # noqa: SIM118
                return self._restore(arrays) if stored == str(checksum(arrays)) else None
        return None

    def put(self, name: str, result: object) -> Arrays:
        arrays, path = self._flatten(result), self._path(name)
        label = f"{name}:{self.key} {checksum(arrays)}"
        # A folder that is full or read-only costs only time, and half a file fails its checksum.
        with suppress(OSError, safetensors.SafetensorError):
            path.parent.mkdir(exist_ok=True)
            path.unlink(missing_ok=True)  # Another run may be reading it.
            safetensors.numpy.save_file(arrays, path, {"key": label})
        return arrays

    def _path(self, name: str) -> Path:
        assert self.folder is not None
        return self.folder / f"{name}.safetensors"

    def _flatten(self, result: object) -> Arrays:
        arrays: Arrays = {}

        def plain(value: Any) -> object:
            for at, known in enumerate(self.shared):
                if value is known:
                    return {"shared": at}
            if isinstance(value, np.generic):
                return value.item()
            if isinstance(value, np.ndarray):
                arrays[name := str(len(arrays))] = np.ascontiguousarray(value)
                return {"array": name, "shape": value.shape, "type": value.dtype.str}
            if isinstance(value, sparse.csr_array):
                return {"sparse": (value.data, value.indices, value.indptr), "shape": value.shape}
            values = [getattr(value, field.name) for field in fields(value)]
            return {"module": value.__module__, "class": type(value).__name__, "fields": values}

        text = json.dumps(result, default=plain)
        return arrays | {"contents": np.frombuffer(text.encode(), np.uint8)}

    def _restore(self, arrays: Arrays) -> object:
        def rich(stored: Mapping[str, Any]) -> object:
            if "shared" in stored:
                return self.shared[stored["shared"]]
            if "array" in stored:
                return arrays[stored["array"]]
            if "sparse" in stored:
                return sparse.csr_array(tuple(stored["sparse"]), stored["shape"])
            kind = getattr(sys.modules[stored["module"]], stored["class"])
            if not (isinstance(kind, type) and is_dataclass(kind)):
                raise TypeError(f"{kind} cannot be kept")
            return kind(*_as_tuples(stored["fields"]))

        return _as_tuples(json.loads(arrays["contents"].tobytes(), object_hook=rich))


NO_CACHE = Cache()


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


@cache
def _installation() -> str:
    """It changes with any of our files, and differs between computers, whose arithmetic may."""
    files = sorted(Path(__file__).parents[2].rglob("*.*"))
    return repr([f.stat().st_mtime_ns for f in files if "__pycache__" not in f.parts])
