"""Naming classes and words from the universals, and explaining names that came from elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tagsprout.core.arrays import Floats, normalise_rows, softmax
from tagsprout.core.corpus import Corpus
from tagsprout.core.vocabulary import WordClasses
from tagsprout.morphology import Morphology
from tagsprout.naming.universals.cues import Measured, TextStatistics
from tagsprout.naming.universals.language import ProfileEntry, Typology
from tagsprout.naming.universals.membership import Membership
from tagsprout.naming.universals.orders import Named, observe
from tagsprout.naming.universals.properties import Properties
from tagsprout.naming.universals.reasons import Reason, give_reasons
from tagsprout.naming.universals.scoring import Scorer, compete
from tagsprout.naming.universals.search import Phase, search

CLUSTERINGS = slice(3, None, 2)  # Of the clusterings, which go from few classes to many.
MOST_WHOLE_CLASSES = 25
SAMPLE_TOKENS = 300_000
SAMPLE_PASSAGES = 100
POOLING_POWER = 3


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


def pooled(classes: Membership, beliefs: Floats) -> Floats:
    """Each class's mean belief over its tokens. A class with none has the text's mean."""
    overall = classes.corpus.counts @ beliefs / len(classes.rows)
    return normalise_rows(classes.uses.T @ beliefs + 1e-9 * overall)


def pooled_whole(classes: Membership, beliefs: Floats) -> Floats:
    """Whole parts of speech say more than their words do, since no two of them are alike."""
    typical = classes.uses.T @ np.log(beliefs + 1e-3) / np.maximum(classes.sizes, 1)[:, None]
    possible = pooled(classes, beliefs) > 0
    return compete(softmax(POOLING_POWER * typical) * possible, np.eye(beliefs.shape[1]))


def informed_scorer(typology: Typology, measured: Measured, posterior: Floats) -> Scorer:
    """A scorer that takes the classes' tags as given, and picks only among a tag's categories."""
    universals = typology.universals
    to_upos = universals.to_upos
    language = typology.language(observe(universals, measured))
    evenly = posterior @ normalise_rows(to_upos.T)
    within = within_tags(Scorer(universals, measured, language, evenly))
    return Scorer(universals, measured, language, posterior @ to_upos.T * within)


def within_tags(scorer: Scorer) -> Floats:
    """Each class's probability of each category, given that category's tag."""
    within = np.zeros(scorer.scores.shape)
    for members in scorer.universals.to_upos.T > 0:
        if members.any():
            within[:, members] = softmax(scorer.scores[:, members])
    return within


def name_tokens(scorer: Scorer, beliefs: Floats) -> Named:
    """Each token's word, and each word's belief in a tag shared out among its categories."""
    classes, to_upos = scorer.measured.classes, scorer.universals.to_upos
    within = np.vstack([within_tags(scorer), to_upos @ (1 / np.maximum(to_upos.sum(axis=0), 1))])
    return Named(classes.corpus.word_ids, beliefs @ to_upos.T * within[classes.main_class])
