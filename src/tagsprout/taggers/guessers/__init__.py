"""The two guessers of Vilain's histogram hopping, which tag a word from its spelling alone."""

from tagsprout.taggers.guessers.examples import Examples
from tagsprout.taggers.guessers.rule_guesser import RuleGuesser, train_rule_guesser
from tagsprout.taggers.guessers.share_guesser import ShareGuesser, train_share_guesser

__all__ = ["Examples", "RuleGuesser", "ShareGuesser", "train_rule_guesser", "train_share_guesser"]
