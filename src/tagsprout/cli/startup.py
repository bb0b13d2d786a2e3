"""Takes a third off the start-up of a command that runs compiled kernels."""

import atexit
import gc
import importlib
import sys

_BLAS = "scipy.linalg.cython_blas"


def start_quickly() -> None:
    """For the command line only: it changes the whole process."""
    # Numba's import makes many objects and no garbage, so looking for some is wasted.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if _BLAS not in sys.modules:
        # Numba would import half of SciPy to learn whether `np.convolve` can use BLAS.
        sys.modules[_BLAS] = None  # type: ignore[assignment]
        try:
            importlib.import_module("numba.np.arraymath")
        finally:
            del sys.modules[_BLAS]
