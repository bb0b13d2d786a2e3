import subprocess
import sys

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


def test_a_cached_kernel_follows_a_change_to_one_that_it_imports(tmp_path):
    source = "from tagsprout.core.kernels import kernel\n{}\n@kernel\ndef {}(): return {}\n"
    (tmp_path / "outer.py").write_text(source.format("from inner import inner", "outer", "inner()"))
    for number in (1, 22):
        (tmp_path / "inner.py").write_text(source.format("", "inner", number))
        program = f"from outer import outer; assert outer() == {number}"
        subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
