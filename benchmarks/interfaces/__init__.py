"""The speed of every way in: `python -m benchmarks.interfaces`."""
