"""Algorithms over tag sequences."""
