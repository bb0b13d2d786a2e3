"""Affixes, conflation sets and numerals, induced from a corpus with no labels."""

from tagsprout.morphology.induction import induce_morphology
from tagsprout.morphology.values import AffixRule, Morphology, Paradigm, Side, WordPairs

__all__ = ["AffixRule", "Morphology", "Paradigm", "Side", "WordPairs", "induce_morphology"]
