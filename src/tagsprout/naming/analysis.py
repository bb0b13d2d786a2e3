"""What a text says about its own words, before anyone else has said anything."""

from dataclasses import dataclass
from functools import cached_property

from tagsprout.core.arrays import Floats, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.settings import Settings
from tagsprout.core.vocabulary import WordClasses
from tagsprout.morphology import Morphology
from tagsprout.naming.facts import apply_facts
from tagsprout.naming.learned import LearnedNamer
from tagsprout.naming.universals.language import Typology
from tagsprout.naming.universals.namer import name_words

LEARNED_WEIGHT, UNIVERSALS_WEIGHT, UNIVERSALS_FLOOR = 0.85, 0.3, 0.1


@dataclass(frozen=True, eq=False)
class Analysis:
    """Everything about words is about the words of `folded`, which has the tokens of `corpus`."""

    corpus: Corpus
    folded: Corpus
    settings: Settings
    clusterings: list[WordClasses]
    morphology: Morphology
    typology: Typology
    learned: LearnedNamer | None  # None where the universals name the words.

    @cached_property
    def beliefs(self) -> Floats:
        """Words x UPOS, from the text and the stated facts alone."""
        return self.beliefs_given(None)

    def beliefs_given(self, known: Floats | None) -> Floats:
        """`known` is words x UPOS, with the tags that some words are known to have."""
        if self.learned is None:
            return self._from_universals
        # The two namers err in different languages, so a little of the weaker one helps.
        theirs = (self._from_universals + UNIVERSALS_FLOOR) ** UNIVERSALS_WEIGHT
        beliefs = normalise_rows(self.learned.beliefs(known) ** LEARNED_WEIGHT * theirs)
        return apply_facts(self.folded, self.clusterings, self.morphology, beliefs, self.typology)

    @cached_property
    def _from_universals(self) -> Floats:
        return name_words(self.folded, self.clusterings, self.morphology, self.typology)
