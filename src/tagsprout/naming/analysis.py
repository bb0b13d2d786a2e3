"""What a text says about its own words, before anyone else has said anything.

Stated facts reweigh any namer's beliefs. The universals score each word twice: in the language that
the namer's own tags suggest, and in that language once the facts are entered. The ratio of the two
reweighs each tag, so a fact that the namer already agrees with changes little. A word that looks
like a category which the facts rule out, such as an article, loses more of that tag, and a tag with
no category left is never given.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from tagsprout.core.arrays import Floats, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.files.cache import NO_CACHE, Cache
from tagsprout.core.settings import Settings
from tagsprout.core.vocabulary import WordClasses
from tagsprout.morphology import Morphology
from tagsprout.naming.learned import LearnedNamer
from tagsprout.naming.universals.cues import Measured, TextStatistics
from tagsprout.naming.universals.language import Typology
from tagsprout.naming.universals.membership import Membership
from tagsprout.naming.universals.namer import (
    informed_scorer,
    name_tokens,
    name_words,
    pooled,
    sample,
    within_tags,
)
from tagsprout.naming.universals.orders import observe
from tagsprout.naming.universals.scoring import IMPOSSIBLE, Scorer, log_sum

LEARNED_WEIGHT, UNIVERSALS_WEIGHT, UNIVERSALS_FLOOR = 0.85, 0.3, 0.1
OWN_CLASS_WORDS = 40  # The commonest words are judged one by one, and the rest by their class.
OWN_CLASS_COUNT = 30
LOG_RATIO_BOUNDS = (-5.0, 2.0)


@dataclass(frozen=True, eq=False)
class Analysis:
    """Everything about words is about the words of `folded`, which has the tokens of `corpus`."""

    corpus: Corpus
    folded: Corpus
    settings: Settings
    clusterings: Sequence[WordClasses]
    morphology: Morphology
    typology: Typology
    learned: LearnedNamer | None  # None where the universals name the words.
    combiner: Path | None = None  # Weights in place of the shipped ones, as a benchmark needs.
    cache: Cache = NO_CACHE  # For whatever else follows from these fields alone.

    @cached_property
    def beliefs(self) -> Floats:
        """Words x UPOS, from the text and the stated facts alone."""
        return self.cache.keep("beliefs", lambda: self.beliefs_given(None))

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
        grounds = self.folded, self.clusterings, self.morphology, self.typology
        return self.cache.keep("universals", lambda: name_words(*grounds))


def apply_facts(
    folded: Corpus,
    clusterings: Sequence[WordClasses],
    morphology: Morphology,
    beliefs: Floats,
    typology: Typology,
) -> Floats:
    """Words x UPOS beliefs, reweighed by the facts that `typology` holds."""
    if not typology.facts:
        return beliefs
    text = TextStatistics(sample(folded), morphology)
    fine = _with_common_words_apart(clusterings[-1], text.corpus)
    measured = Measured(text, Membership.of_classes(text.corpus, fine), False)
    unaided = Typology(typology.universals)
    scorer = informed_scorer(unaided, measured, pooled(measured.classes, beliefs))
    seen = observe(typology.universals, measured, name_tokens(scorer, beliefs))
    scorer = replace(scorer, language=unaided.language(seen))
    before = _tag_scores(scorer)
    after = _tag_scores(replace(scorer, language=typology.language(seen)))
    ratios = np.exp(np.clip(after - before, *LOG_RATIO_BOUNDS))
    ruled_out = (within_tags(scorer) * ~typology.possible_categories) @ scorer.universals.to_upos
    ratios *= (1 - ruled_out) ** 2 + 1e-9
    reweighed = (beliefs + 1e-6) * ratios[fine.of_word] * allowed_tags(typology)
    return normalise_rows(reweighed).astype(beliefs.dtype)


def allowed_tags(typology: Typology) -> Floats:
    """For each UPOS tag, zero if the facts rule out all of its categories, and else one."""
    to_upos = typology.universals.to_upos
    return ((typology.possible_categories @ to_upos > 0) | ~to_upos.any(axis=0)).astype(float)


def _with_common_words_apart(classes: WordClasses, corpus: Corpus) -> WordClasses:
    commonest = np.argsort(-corpus.counts, kind="stable")[:OWN_CLASS_WORDS]
    commonest = commonest[corpus.counts[commonest] >= OWN_CLASS_COUNT]
    of_word = classes.of_word.copy()
    of_word[commonest] = classes.count + np.arange(len(commonest))
    return WordClasses(classes.vocabulary, of_word, classes.count + len(commonest))


def _tag_scores(scorer: Scorer) -> Floats:
    """Classes x UPOS."""
    has_tag = scorer.universals.to_upos.T > 0
    return log_sum(np.where(has_tag, scorer.scores[:, None, :], IMPOSSIBLE), 2)
