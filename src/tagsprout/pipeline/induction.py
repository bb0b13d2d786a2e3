"""The pipeline, from end to end: texts and evidence in, a tagger and its tags out.

1. `analyse` finds the word classes and the affixes, and names the words from the text alone.
2. `prepare` then asks each source of evidence what it has to say.
3. `combine_evidence` turns all that into a belief about each word's tags.
4. `fit_tagger` lets context choose among each word's tags, trains a CRF on that, and tags the text.

A live annotation runs the first two once, and the last two again after each answer. Between runs,
a project's cache keeps the slow results that no answer changes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse

from tagsprout.cluster.consensus import find_clusterings
from tagsprout.core.arrays import Floats, Ints, normalise_rows
from tagsprout.core.casing import fold_capitals
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files.cache import NO_CACHE, Cache
from tagsprout.core.labels import Labels, Source, Tagging
from tagsprout.core.lexicon import Lexicon
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.core.settings import Settings
from tagsprout.core.tagset import Tagset
from tagsprout.evidence import SOURCES
from tagsprout.evidence.base import Evidence, Inputs, by_people
from tagsprout.morphology import induce_morphology
from tagsprout.naming.analysis import Analysis
from tagsprout.naming.learned import SHIPPED_WEIGHTS, LearnedNamer, load_ensemble, read_passages
from tagsprout.naming.universals.language import Typology
from tagsprout.pipeline.combiner.blending import Blend, Trust, blend
from tagsprout.pipeline.corrections import Chosen, PeopleSaid
from tagsprout.pipeline.reach import choose_for_uses
from tagsprout.pipeline.spreading import type_features
from tagsprout.taggers import DEFAULT_METHOD
from tagsprout.taggers.context import as_listed
from tagsprout.taggers.model import Model
from tagsprout.taggers.tagger import Training

NAMERS = ("learned", "universals")
FEWEST_WORDS = 100
MOST_TOKENS = 3_000_000  # Bounds the memory that training on guesses takes.
DICTIONARY_WEIGHT = 0.7  # What a headword teaches about other words, beside an answer's 1.
UNLISTED_TAG = 0.01  # The room that a dictionary leaves for a tag that it lacks.


@dataclass(frozen=True, eq=False)
class Beliefs:
    of_words: Floats  # Folded words x the settings' tags.
    second_opinions: Floats  # The same, with no heed to what was said of the word itself.
    unaided: Floats  # And with no heed to what was said of any word.
    people: PeopleSaid
    blend: Blend

    def guesses(self, tagset: Tagset) -> Labels:
        """For every token, from its word's belief and any weak labels of its own."""
        return self.blend.in_context(self.of_words, tagset)


@dataclass(frozen=True, eq=False)
class FittedTagger:
    model: Model
    tagging: Tagging  # With confidence and sources.
    beliefs: Floats  # Folded words x tags.
    trust: tuple[Trust, ...]


def analyse(
    corpus: Corpus,
    settings: Settings = Settings(),  # noqa: B008
    *,
    namer: str = "learned",
    weights: Path = SHIPPED_WEIGHTS,
    combiner: Path | None = None,
    typology: Typology | None = None,
    seed: int = 0,
    cache: Cache = NO_CACHE,
    threads: int | None = None,
    progress: Progress = silent,
) -> Analysis:
    """Finds the classes and the affixes, and names the words. It never looks at the tags.

    `typology` is by default the shipped universals with the settings' facts.
    """
    typology = typology or Typology(facts=settings.facts)
    corpus = corpus.without_tags()
    folded = fold_capitals(corpus, settings.orthography)
    grounds = corpus, settings.orthography, seed, namer, str(weights), str(combiner)
    cache = cache.about(*grounds, shared=(folded.vocabulary,))
    finding = part_of(progress, 0, 0.55)
    classes = cache.keep("classes", lambda: find_clusterings(folded, seed, threads, finding))
    progress("Finding affixes", 0.55)
    morphology = cache.keep("affixes", lambda: induce_morphology(folded, settings.orthography))
    progress("Naming the words", 0.7)
    learned = None
    if namer == "learned":
        passages = cache.keep("passages", lambda: read_passages(folded, classes, morphology))
        learned = LearnedNamer(load_ensemble(weights), classes, folded.counts, passages)
    cache = cache.about(typology.universals, typology.facts)
    return Analysis(
        corpus, folded, settings, classes, morphology, typology, learned, combiner, cache
    )


def prepare(
    inputs: Inputs, namer: str, typology: Typology, seed: int, progress: Progress = silent
) -> tuple[Analysis, list[Evidence]]:
    """All that comes before the tagger: the text's analysis, and every source's evidence."""
    sources = [source(inputs) for source in SOURCES]
    corpus, split = inputs.texts.corpus, 0.2 if inputs.encoder else 0.9
    analysis = analyse(
        corpus,
        inputs.settings,
        namer=namer,
        typology=typology,
        seed=seed,
        cache=Cache(inputs.cache),
        threads=inputs.threads,
        progress=part_of(progress, 0, split),
    )
    rest = part_of(progress, split, 1)
    evidence = [one for source in sources for one in source.evidence(analysis, rest)]
    if len(corpus) < FEWEST_WORDS and all(one.is_empty for one in evidence):
        raise TagsproutError(
            f"The text has {len(corpus)} words, and word classes need at least {FEWEST_WORDS}.",
            "Add more text, or give the tags of some words with `lexicon=`.",
        )
    return analysis, evidence


def combine_evidence(analysis: Analysis, evidence: Sequence[Evidence]) -> Beliefs:
    """What to believe of each word, from all the evidence but the corrections of single uses."""
    folded, tagset = analysis.folded, analysis.settings.tagset
    people = PeopleSaid.of(analysis, evidence)
    weak_labels = [one.weak_labels for one in evidence if one.weak_labels]
    blended = blend(analysis, weak_labels, people.general)
    said = _by_word(folded, people.general)
    soft = (one.labels(analysis) for one in evidence if one.source == Source.MODEL)
    listed = sum((_by_word(folded, labels) for labels in soft), np.zeros_like(said))
    answered = said.sum(axis=1) > 0
    weights = np.where(answered, 1, DICTIONARY_WEIGHT * listed.any(axis=1))
    unaided: Floats = blended.beliefs @ _from_upos(tagset)
    beliefs = unaided
    if analysis.learned is None and not weights.any():  # The universals stand as they are written.
        return Beliefs(beliefs, beliefs, beliefs, people, blended)

    features, is_known = type_features(analysis), weights > 0
    known = normalise_rows(np.where(answered[:, None], said, listed))
    if is_known.any():
        if analysis.learned is not None and all(tag.upos for tag in tagset.tags):
            renamed = analysis.beliefs_given(known @ tagset.to_upos)
            renamed *= blended.beliefs / (analysis.beliefs + 1e-6)
            beliefs = normalise_rows(renamed @ _from_upos(tagset))
        profiles = [0.5 * blended.beliefs]
        profiles += [1.5 * one.features for one in evidence if one.features is not None]
        beliefs = features.spread(beliefs, known, weights, profiles)
    revised, second_opinions = features.relatives.revise(beliefs, unaided, known)
    # The combiner has weighed a word's relatives already, and they blur a good label of its own.
    settled = blended.settled
    beliefs = normalise_rows(revised ** (1 - settled) * beliefs**settled)
    beliefs = normalise_rows(beliefs * (normalise_rows(listed) + UNLISTED_TAG))
    # A person's tags for some of a word's tokens leave room for the others to differ.
    unsaid = (folded.counts - said.sum(axis=1)).clip(0, 1)[:, None]
    beliefs = normalise_rows(said + unsaid * beliefs).astype(np.float32)
    return Beliefs(beliefs, second_opinions, unaided, people, blended)


def word_beliefs(analysis: Analysis, evidence: Sequence[Evidence]) -> Floats:
    """A distribution over the settings' tags for each folded word."""
    return combine_evidence(analysis, evidence).of_words


def fit_tagger(
    analysis: Analysis,
    evidence: Sequence[Evidence],
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
    beliefs: Beliefs | None = None,
) -> FittedTagger:
    """Trains the tagger on people's tags where there are any, and on the beliefs elsewhere.

    `beliefs` are those of `combine_evidence`, if they are at hand.
    """
    corpus, settings = analysis.corpus, analysis.settings
    progress("Weighing the evidence", 0)
    beliefs = beliefs or combine_evidence(analysis, evidence)
    people, guesses = beliefs.people, beliefs.guesses(settings.tagset)
    labels, origins, own = _in_context(analysis, evidence, people, guesses)
    # Sure guesses count for more, so the tagger carries them over to the words that are in doubt.
    weights = np.where(origins < len(guesses.table), labels.table.max(axis=1) ** 2, 1)
    training = Training(
        settings.orthography,
        classes=analysis.clusterings,
        morphology=analysis.morphology,
        weights=weights,
        from_beliefs=not people.tagged_most,
        seed=seed,
        threads=threads,
        progress=part_of(progress, 0.1, 0.9),
    )
    tagger = training.fit(DEFAULT_METHOD, *_sample(corpus, labels, people.sources))
    progress("Tagging", 0.9)
    entries = {word: entry for e in by_people(evidence) for word, entry in e.words.entries.items()}
    model = Model(tagger, settings, people.unchallenged(Lexicon(entries), analysis.folded))
    tagging = model.tag(corpus, details=True, threads=threads, allowed=people.labels)
    tagging = people.overruling(replace(tagging, sources=people.sources), own, analysis.folded)
    return FittedTagger(model, tagging, beliefs.of_words, beliefs.blend.trust)


def check_namer(namer: str) -> None:
    if namer not in NAMERS:
        raise TagsproutError(f"There is no namer {namer!r}.", f"Choose {' or '.join(NAMERS)}.")


def _in_context(
    analysis: Analysis, evidence: Sequence[Evidence], people: PeopleSaid, guesses: Labels
) -> tuple[Labels, Ints, Chosen]:
    """Labels that differ between a word's uses, without which the CRF has no context to learn.

    Also the row behind each label, and the choices that the CRF cannot be left to repeat: it sees
    no glosses, and it learns too little from the few corrected uses of a word.
    """
    words, corrections = (
        analysis.folded.word_ids,
        people.corrections.among(~people.corrections.lone),
    )
    labels = as_listed(people.general).over(guesses)
    choices = choose_for_uses(analysis, labels, corrections, people.sources)
    found = (one.weak_labels for one in evidence if one.weak_labels)
    glossed = np.any([each.labels.rows >= 0 for each in found if each.kind == "glosses"], axis=0)
    glossed &= not people.tagged_most
    corrected = np.isin(words, words[corrections.tokens]) & (people.sources < Source.INPUT)
    tokens = np.flatnonzero(corrected | glossed & (people.sources == Source.MODEL))
    own = Chosen(tokens, choices.best[tokens], choices.shares[tokens].max(axis=1))
    return *choices.labels(labels), own


def _by_word(corpus: Corpus, labels: Labels) -> Floats:
    """Words x tags: the sum of the labels of each word's tokens."""
    tokens = np.flatnonzero(labels.rows >= 0)
    pairs = np.ones(len(tokens), np.float32), (corpus.word_ids[tokens], labels.rows[tokens])
    return sparse.csr_array(pairs, (len(corpus.vocabulary), len(labels.table))) @ labels.table


def _from_upos(tagset: Tagset) -> Floats:
    """UPOS x tags. What nothing maps to may be any tag, and most likely one with no map."""
    mapped = tagset.to_upos.T
    unmapped = ~mapped.any(axis=0)
    chances = np.where(mapped.any(axis=1, keepdims=True), mapped + 0.05 * unmapped, 1 + unmapped)
    return normalise_rows(chances).astype(np.float32)


def _sample(corpus: Corpus, labels: Labels, sources: Ints) -> tuple[Corpus, Labels]:
    """Of a very long text, evenly spaced sentences and any in which someone tagged a token."""
    if len(corpus) <= MOST_TOKENS:
        return corpus, labels
    kept = np.maximum.reduceat(sources, corpus.offsets[:-1]) >= Source.INPUT
    kept[corpus.sample(MOST_TOKENS)] = True
    sentences = np.flatnonzero(kept)
    return corpus.select(sentences), replace(labels, rows=labels.rows[corpus.tokens_of(sentences)])
