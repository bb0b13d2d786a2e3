"""What a text says about its own words, before anyone else has said anything."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tagsprout.cluster.consensus import cluster_runs
from tagsprout.core.arrays import Floats, normalise_rows
from tagsprout.core.casing import fold_capitals
from tagsprout.core.classes import WordClasses
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.core.settings import Settings
from tagsprout.morphology import Morphology, induce_morphology
from tagsprout.naming.facts import apply_facts
from tagsprout.naming.learned import SHIPPED_WEIGHTS, LearnedNamer, load_ensemble
from tagsprout.naming.spreading import Likeness
from tagsprout.naming.universals.language import Typology
from tagsprout.naming.universals.namer import name_words

NAMERS = ("learned", "universals")
LEARNED_WEIGHT, UNIVERSALS_WEIGHT, UNIVERSALS_FLOOR = 0.85, 0.3, 0.1


@dataclass(frozen=True, eq=False)
class Analysis:
    """Everything about words is about the words of `folded`, which has the tokens of `corpus`."""

    corpus: Corpus
    folded: Corpus
    settings: Settings
    runs: list[WordClasses]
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
        return apply_facts(self.folded, self.runs, self.morphology, beliefs, self.typology)

    @cached_property
    def _from_universals(self) -> Floats:
        return name_words(self.folded, self.runs, self.morphology, self.typology)

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness.of(self.folded, self.runs, self.morphology)


def analyse(
    corpus: Corpus,
    settings: Settings = Settings(),  # noqa: B008
    *,
    namer: str = "learned",
    weights: Path = SHIPPED_WEIGHTS,
    typology: Typology | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> Analysis:
    """Finds the classes and the affixes, and names the words. It never looks at the tags.

    `typology` is by default the shipped universals with the settings' facts.
    """
    typology = typology or Typology(facts=settings.facts)
    corpus = corpus.without_tags()
    folded = fold_capitals(corpus, settings.orthography)
    runs = cluster_runs(folded, seed, threads, part_of(progress, 0, 0.55))
    progress("Finding affixes", 0.55)
    morphology = induce_morphology(folded, settings.orthography)
    progress("Naming the words", 0.7)
    learned = None
    if namer == "learned":
        learned = LearnedNamer.of(folded, runs, morphology, load_ensemble(weights))
    return Analysis(corpus, folded, settings, runs, morphology, typology, learned)


def check_namer(namer: str) -> None:
    if namer not in NAMERS:
        raise TagsproutError(f"There is no namer {namer!r}.", f"Choose {' or '.join(NAMERS)}.")
