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
