"""The learned namer: a graph network from a text's statistics to a belief about each word."""

from tagsprout.naming.learned.namer import LearnedNamer
from tagsprout.naming.learned.network import SHIPPED_WEIGHTS, load_ensemble

__all__ = ["SHIPPED_WEIGHTS", "LearnedNamer", "load_ensemble"]
