"""Naming classes and words from the universals, and explaining names that came from elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Floats, Ints, normalise_rows, softmax
from tagsprout.core.classes import WordClasses
from tagsprout.core.corpus import Corpus
from tagsprout.morphology import Morphology
from tagsprout.naming.universals.cues import Text
from tagsprout.naming.universals.language import Finding, Typology
from tagsprout.naming.universals.membership import Membership
from tagsprout.naming.universals.orders import observe
from tagsprout.naming.universals.properties import Properties
from tagsprout.naming.universals.reasons import Reason, give_reasons
from tagsprout.naming.universals.scoring import Measured, Scorer
from tagsprout.naming.universals.search import Phase, search

RUNS = slice(3, None, 2)  # Of the cluster runs, which go from few classes to many.
MOST_WHOLE_CLASSES = 25
SAMPLE_TOKENS = 300_000
SAMPLE_PASSAGES = 100


@dataclass(frozen=True, eq=False)
class Naming:
    """The classes' names with their reasons, and the language's profile."""

    posterior: Floats  # Classes x UPOS.
    reasons: tuple[Reason, ...]  # One for each class.
    profile: tuple[Finding, ...]
    properties: Properties
    phases: tuple[Phase, ...] = ()  # Empty where the names came from elsewhere.


def name_classes(classes: Membership, morphology: Morphology, typology: Typology) -> Naming:
    """A few classes that share words are taken for whole parts of speech, and others for parts."""
    whole = classes.count <= MOST_WHOLE_CLASSES and not classes.keeps_words_apart()
    measured = Measured(Text(classes.corpus, morphology), classes, whole)
    beliefs, phases = search(typology, measured)
    named = np.append(beliefs.argmax(axis=1), -1)[classes.likeliest]
    return _naming(
        typology, measured, beliefs, named, beliefs @ typology.universals.to_upos, phases
    )


def name_words(
    folded: Corpus, runs: Sequence[WordClasses], morphology: Morphology, typology: Typology
) -> Floats:
    """Words x UPOS: the mean of the names that a word's classes get in several runs."""
    text = Text(sample(folded), morphology)
    beliefs = [
        search(typology, Measured(text, Membership.of_classes(text.corpus, run), False))[0][
            run.of_word
        ]
        for run in runs[RUNS] or runs
    ]
    return (np.mean(beliefs, axis=0) @ typology.universals.to_upos).astype(np.float32)


def explain(
    classes: Membership, beliefs: Floats, morphology: Morphology, typology: Typology
) -> Naming:
    """Names for classes, pooled from any words x UPOS beliefs, with what the universals say."""
    measured = Measured(Text(classes.corpus, morphology), classes, False)
    posterior = pooled(classes, beliefs)
    scorer = informed_scorer(typology, measured, posterior)
    named = name_tokens(scorer, beliefs)
    return _naming(typology, measured, scorer.beliefs, named, posterior)


def pooled(classes: Membership, beliefs: Floats) -> Floats:
    """Each class's mean belief over its tokens. A class with none has the text's mean."""
    return normalise_rows(
        classes.uses.T @ beliefs + 1e-9 * (classes.corpus.counts @ beliefs) / len(classes.rows)
    )


def informed_scorer(typology: Typology, measured: Measured, posterior: Floats) -> Scorer:
    """A scorer that takes the classes' tags as given, and picks only among a tag's categories."""
    universals = typology.universals
    to_upos = universals.to_upos
    unnamed = np.full(len(measured.classes.rows), -1)
    language = typology.language(observe(universals, measured.text, unnamed))
    evenly = posterior @ normalise_rows(to_upos.T)
    within = _within_tags(Scorer(universals, measured, language, evenly))
    return Scorer(universals, measured, language, posterior @ to_upos.T * within)


def _within_tags(scorer: Scorer) -> Floats:
    """Each class's probability of each category, given that category's tag."""
    within = np.zeros(scorer.scores.shape)
    for members in scorer.universals.to_upos.T > 0:
        if members.any():
            within[:, members] = softmax(scorer.scores[:, members])
    return within


def name_tokens(scorer: Scorer, beliefs: Floats) -> Ints:
    """Each token's category: of those with its word's likeliest tag, the best for its class."""
    classes, to_upos = scorer.measured.classes, scorer.universals.to_upos
    fits = np.where(to_upos.T[None] > 0, scorer.scores[:, None, :], -np.inf)
    best = np.where(to_upos.any(axis=0), fits.argmax(axis=2), -1)
    best = np.vstack([best, np.full(best.shape[1], -1)])
    return best[classes.likeliest, beliefs.argmax(axis=1)[classes.corpus.word_ids]]


def _naming(
    typology: Typology,
    measured: Measured,
    beliefs: Floats,
    named: Ints,
    posterior: Floats,
    phases: tuple[Phase, ...] = (),
) -> Naming:
    seen = observe(typology.universals, measured.text, named)
    scorer = Scorer(typology.universals, measured, typology.language(seen), beliefs)
    reasons = give_reasons(scorer, posterior)
    return Naming(posterior, reasons, typology.profile(seen), measured.properties, phases)


def sample(corpus: Corpus) -> Corpus:
    """Passages from all through a long text, with the whole vocabulary. More would add nothing."""
    if len(corpus) <= SAMPLE_TOKENS:
        return corpus
    stride = len(corpus) // SAMPLE_PASSAGES
    sentences = np.flatnonzero(corpus.offsets[:-1] % stride < SAMPLE_TOKENS // SAMPLE_PASSAGES)
    tokens = corpus.tokens_of(sentences)
    offsets = np.append(0, np.cumsum(corpus.lengths[sentences]))
    return Corpus(
        corpus.vocabulary, corpus.word_ids[tokens], offsets, corpus.tagset, corpus.tags[tokens]
    )
