"""Each figure in the manual, measured beside its peers. Run as `python -m benchmarks.NAME`."""
