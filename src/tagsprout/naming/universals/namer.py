"""Naming classes and words from the universals, and explaining names that came from elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tagsprout.core.arrays import Floats
from tagsprout.core.corpus import Corpus
from tagsprout.core.vocabulary import WordClasses
from tagsprout.morphology import Morphology
from tagsprout.naming.universals.cues import Measured, TextStatistics
from tagsprout.naming.universals.given import informed_scorer, name_tokens, pooled, pooled_whole
from tagsprout.naming.universals.language import ProfileEntry, Typology
from tagsprout.naming.universals.membership import Membership
from tagsprout.naming.universals.orders import Named, observe
from tagsprout.naming.universals.properties import Properties
from tagsprout.naming.universals.reasons import Reason, give_reasons
from tagsprout.naming.universals.scoring import Scorer
from tagsprout.naming.universals.search import Phase, search

CLUSTERINGS = slice(3, None, 2)  # Of the clusterings, which go from few classes to many.
MOST_WHOLE_CLASSES = 25
SAMPLE_TOKENS = 300_000
SAMPLE_PASSAGES = 100


@dataclass(frozen=True, eq=False)
class Naming:
    """The classes' names with their reasons, and the language's profile."""

    posterior: Floats  # Classes x UPOS.
    reasons: tuple[Reason, ...]  # One for each class.
    profile: tuple[ProfileEntry, ...]
    properties: Properties
    phases: tuple[Phase, ...] = ()  # Empty where the names came from elsewhere.


def name_classes(classes: Membership, morphology: Morphology, typology: Typology) -> Naming:
    """The paper's method: names from the universals alone."""
    measured = Measured(TextStatistics(classes.corpus, morphology), classes, _are_whole(classes))
    beliefs, phases = search(typology, measured)
    named, posterior = Named(classes.likeliest, beliefs), beliefs @ typology.universals.to_upos
    return _naming(typology, measured, beliefs, named, posterior, phases)


def _are_whole(classes: Membership) -> bool:
    """A few classes that share words are a tagset's parts of speech. Induced ones split them."""
    return classes.count <= MOST_WHOLE_CLASSES and not classes.keeps_words_apart()


def name_words(
    folded: Corpus, clusterings: Sequence[WordClasses], morphology: Morphology, typology: Typology
) -> Floats:
    """Words x UPOS: the mean of the names that a word's classes get in several clusterings."""
    text = TextStatistics(sample(folded), morphology)
    beliefs = []
    for clustering in clusterings[CLUSTERINGS] or clusterings:
        measured = Measured(text, Membership.of_classes(text.corpus, clustering), whole=False)
        beliefs.append(search(typology, measured)[0][clustering.of_word])
    return (np.mean(beliefs, axis=0) @ typology.universals.to_upos).astype(np.float32)


def explain(
    classes: Membership, beliefs: Floats, morphology: Morphology, typology: Typology
) -> Naming:
    """Names pooled from any words x UPOS beliefs, with what the universals say for each."""
    measured = Measured(TextStatistics(classes.corpus, morphology), classes, _are_whole(classes))
    posterior = (pooled_whole if measured.whole else pooled)(classes, beliefs)
    scorer = informed_scorer(typology, measured, posterior)
    named = Named(classes.likeliest, scorer.beliefs)
    if not measured.whole:  # A word's own belief is surer than that of a mixed class.
        named = name_tokens(scorer, beliefs)
    return _naming(typology, measured, scorer.beliefs, named, posterior)


def _naming(
    typology: Typology,
    measured: Measured,
    beliefs: Floats,
    named: Named,
    posterior: Floats,
    phases: tuple[Phase, ...] = (),
) -> Naming:
    seen = observe(typology.universals, measured, named)
    scorer = Scorer(typology.universals, measured, typology.language(seen), beliefs)
    reasons = give_reasons(scorer, posterior)
    return Naming(posterior, reasons, typology.profile(seen), measured.properties, phases)


def sample(corpus: Corpus) -> Corpus:
    """Passages from all through a long text, with the whole vocabulary."""
    if len(corpus) <= SAMPLE_TOKENS:
        return corpus
    sentences = corpus.sample(SAMPLE_TOKENS, SAMPLE_PASSAGES)
    tokens = corpus.tokens_of(sentences)
    offsets = np.append(0, np.cumsum(corpus.lengths[sentences]))
    return replace(
        corpus, word_ids=corpus.word_ids[tokens], offsets=offsets, tags=corpus.tags[tokens]
    )
