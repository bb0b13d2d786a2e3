"""Affixes, conflation sets and numerals, induced from a corpus with no labels."""

from tagsprout.morphology.induction import induce_morphology
from tagsprout.morphology.values import Morphology, Pairs, Paradigm, Rule, Side

__all__ = ["Morphology", "Pairs", "Paradigm", "Rule", "Side", "induce_morphology"]
