"""Brill's transformation-based tagger: a start tag for each word, then rules in order."""

from tagsprout.taggers.brill.tagger import BrillTagger
from tagsprout.taggers.brill.training import train_brill

__all__ = ["BrillTagger", "train_brill"]
