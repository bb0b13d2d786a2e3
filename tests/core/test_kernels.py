import gc
import subprocess
import sys
import weakref

import numba
import numpy as np
import pytest

from tagsprout.core import kernels

MODULE = """
from typing import NamedTuple
from tagsprout.core.kernels import kernel

class {name}(NamedTuple):
    number: int

@kernel
def double(value):
    return 2 * value.number
"""


def test_a_kernel_cached_before_its_argument_was_renamed_compiles_again(tmp_path):
    for name in ("Old", "Newer"):
        (tmp_path / "doubling.py").write_text(MODULE.format(name=name))
        program = f"from doubling import *; assert double({name}(2)) == 4"
        subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_a_cached_kernel_loads_without_the_compiler(tmp_path):
    (tmp_path / "doubling.py").write_text(MODULE.format(name="Value"))
    program = (
        "import sys; from doubling import *; assert double(Value(2)) == 4;"
        "print(len(double.stats.cache_hits), 'numba.np.linalg' in sys.modules)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path) for _ in "12"]
    assert [run.split() for run in runs] == [[b"0", b"True"], [b"1", b"False"]]


def test_a_cached_kernel_follows_a_change_to_one_that_it_reaches(tmp_path):
    source = "from tagsprout.core.kernels import kernel\n{}\n@kernel\ndef {}(): return {}\n"
    for name, callee in ("outer", "middle"), ("middle", "inner"):
        calling = source.format(f"from {callee} import {callee}", name, f"{callee}()")
        (tmp_path / f"{name}.py").write_text(calling)
    for number in (1, 22):
        (tmp_path / "inner.py").write_text(source.format("", "inner", number))
        program = f"from outer import outer; assert outer() == {number}"
        subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def elements(table, row):
    total = 0
    for at in range(-len(row), len(row)):
        table[at, -1] += table[np.uint32(1), at] * row[at]
        row[at] = table[0, at] > 3
        total += table[at][at]
    return total


def views(table, row):
    for line in table[1:]:
        line[::2] = row[-1]
    return table[1:, :2]


def overlapping_copy(table, row):
    row[1:] = row[:-1]


def arrays_as_indices(table, row):
    row[0] = len(table[row % 2])


def new_arrays(table, row):
    rows = [np.zeros(2)]
    for at in range(len(row)):
        rows.append(table[at, :2] * 0.5 + row[at])
    return rows[-1], table.T.copy()


def closure(table, row):
    def moved(at):
        return row[at - 1] + len(table)

    return moved(0) - moved(2)


@pytest.mark.parametrize(
    ("function", "order", "kind"),
    [
        (elements, "C", np.int16),
        (elements, "C", np.bool_),
        (elements, "F", np.float32),
        *(
            (function, "C", np.int32)
            for function in (views, overlapping_copy, arrays_as_indices, new_arrays, closure)
        ),
    ],
)
def test_a_kernel_does_what_its_function_does_and_keeps_no_array(function, order, kind):
    def arguments():
        return np.arange(9.0).reshape(3, 3).copy(order), np.array([2, 0, 7], kind)

    ours, plain = arguments(), arguments()
    compiled = kernels.kernel(function)
    compiled.recompile()  # The cache may be from another compiler.
    np.testing.assert_equal((compiled(*ours), ours), (function(*plain), plain))
    kept = [weakref.ref(array) for array in ours]
    del ours
    gc.collect()
    assert all(array() is None for array in kept)


@kernels.kernel
def tail(row, start):
    return row[start:]


def test_a_view_from_a_kernel_that_another_calls_outlives_its_arguments():
    @kernels.kernel
    def without_two(row):
        return tail(tail(row, 1), len(row[:1]))

    without_two.recompile()
    row = np.arange(5)
    kept, view = weakref.ref(row), without_two(row)
    del row
    gc.collect()
    assert kept() is not None and view.tolist() == [2, 3, 4]
    del view
    assert kept() is None


def test_a_newer_numba_compiles_in_its_own_way(monkeypatch):
    monkeypatch.setattr(kernels, "_NEWEST_TESTED", (0, 0))
    compiled = kernels.kernel(tail.py_func)
    assert type(compiled) is type(numba.njit(closure))
    assert compiled(np.arange(3), 1).tolist() == [1, 2]


def test_a_cached_kernel_returns_an_array_after_its_cached_caller_has_loaded(tmp_path):
    (tmp_path / "pair.py").write_text(
        "import numpy as np\nfrom tagsprout.core.kernels import kernel\n"
        "@kernel\ndef inner(size): return np.zeros(size, np.int32)\n"
        "@kernel\ndef outer(size): return len(inner(size))\n"
    )
    program = "from pair import *; assert outer(2) == 2 and inner(2).tolist() == [0, 0]"
    for _ in range(2):
        subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
