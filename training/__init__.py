"""Rebuilds the models that ship in the package. Run as `python -m training.NAME`."""
