"""The pipeline, from end to end: texts and evidence in, a tagger and its tags out.

1. `analyse` finds the word classes and the affixes, and names the words from the text alone.
2. `prepare` then asks each source of evidence what it has to say.
3. `combine_evidence` turns all that into a belief about each word's tags.
4. `fit_tagger` trains a CRF on people's labels and on those beliefs, and tags the text.

A live annotation runs the first two once, and the last two again after each answer.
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
from tagsprout.core.labels import Labels, Source, Tagging
from tagsprout.core.lexicon import Lexicon
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.core.settings import Settings
from tagsprout.core.tagset import Tagset
from tagsprout.evidence import SOURCES
from tagsprout.evidence.base import Evidence, Inputs, by_people, people_labels
from tagsprout.morphology import induce_morphology
from tagsprout.naming.analysis import Analysis
from tagsprout.naming.learned import SHIPPED_WEIGHTS, LearnedNamer, load_ensemble
from tagsprout.naming.universals.language import Typology
from tagsprout.pipeline.combiner.blending import Blend, Trust, blend
from tagsprout.pipeline.spreading import type_features
from tagsprout.taggers import DEFAULT_METHOD
from tagsprout.taggers.hmm import train_hmm
from tagsprout.taggers.model import Model
from tagsprout.taggers.tagger import Training

NAMERS = ("learned", "universals")
FEWEST_WORDS = 100
MOST_TOKENS = 3_000_000  # Bounds the memory that training on guesses takes.
DICTIONARY_WEIGHT = 0.7  # What a headword teaches about other words, beside an answer's 1.
UNLISTED_TAG = 0.01  # The room that a dictionary leaves for a tag that it lacks.
# Up to this many known words, the namer's reading of them counts as much as the fitted model.
FEW_WORDS = 50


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
    threads: int | None = None,
    progress: Progress = silent,
) -> Analysis:
    """Finds the classes and the affixes, and names the words. It never looks at the tags.

    `typology` is by default the shipped universals with the settings' facts.
    """
    typology = typology or Typology(facts=settings.facts)
    corpus = corpus.without_tags()
    folded = fold_capitals(corpus, settings.orthography)
    clusterings = find_clusterings(folded, seed, threads, part_of(progress, 0, 0.55))
    progress("Finding affixes", 0.55)
    morphology = induce_morphology(folded, settings.orthography)
    progress("Naming the words", 0.7)
    learned = None
    if namer == "learned":
        learned = LearnedNamer.of(folded, clusterings, morphology, load_ensemble(weights))
    return Analysis(corpus, folded, settings, clusterings, morphology, typology, learned, combiner)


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


def combine_evidence(
    analysis: Analysis, evidence: Sequence[Evidence], people: Labels
) -> tuple[Floats, Blend]:
    """Folded words x the settings' tags, and how the weak labels went in."""
    folded, tagset = analysis.folded, analysis.settings.tagset
    weak_labels = [one.weak_labels for one in evidence if one.weak_labels]
    blended = blend(analysis, weak_labels, people)
    said = _by_word(folded, people)
    soft = (one.labels(analysis) for one in evidence if one.source == Source.MODEL)
    listed = sum((_by_word(folded, labels) for labels in soft), np.zeros_like(said))
    answered = said.sum(axis=1) > 0
    weights = np.where(answered, 1, DICTIONARY_WEIGHT * listed.any(axis=1))
    beliefs: Floats = blended.beliefs @ _from_upos(tagset)
    if not weights.any():
        return beliefs, blended

    known = normalise_rows(np.where(answered[:, None], said, listed))
    features = [0.5 * blended.beliefs]
    features += [1.5 * one.features for one in evidence if one.features is not None]
    beliefs = type_features(analysis).spread(beliefs, known, weights, features)
    if analysis.learned is not None and all(tag.upos for tag in tagset.tags):
        renamed = analysis.beliefs_given(known @ tagset.to_upos)
        renamed *= blended.beliefs / (analysis.beliefs + 1e-6)
        share = min(0.5, FEW_WORDS / (FEW_WORDS + np.count_nonzero(weights)))
        beliefs = beliefs ** (1 - share) * (renamed @ _from_upos(tagset) + 1e-9) ** share
    beliefs = normalise_rows(beliefs * (normalise_rows(listed) + UNLISTED_TAG))
    # A person's tags for some of a word's tokens leave room for the others to differ.
    unsaid = (folded.counts - said.sum(axis=1)).clip(0, 1)[:, None]
    return normalise_rows(said + unsaid * beliefs).astype(np.float32), blended


def word_beliefs(analysis: Analysis, evidence: Sequence[Evidence]) -> Floats:
    """A distribution over the settings' tags for each folded word."""
    return combine_evidence(analysis, evidence, people_labels(analysis, evidence)[0])[0]


def fit_tagger(
    analysis: Analysis,
    evidence: Sequence[Evidence],
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> FittedTagger:
    """Trains the tagger on people's tags where there are any, and on the beliefs elsewhere."""
    corpus, settings = analysis.corpus, analysis.settings
    progress("Weighing the evidence", 0)
    people, sources = people_labels(analysis, evidence)
    beliefs, blended = combine_evidence(analysis, evidence, people)
    guesses = blended.in_context(beliefs, settings.tagset)
    labels = _choose_in_context(analysis, people, guesses, threads).over(guesses)
    # Sure guesses count for more, so the tagger carries them over to the words that are in doubt.
    weights = np.ones(len(labels.table))
    weights[: len(guesses.table)] = guesses.table.max(axis=1) ** 2
    training = Training(
        settings.orthography,
        classes=analysis.clusterings,
        morphology=analysis.morphology,
        weights=weights,
        from_beliefs=bool(np.mean(sources >= Source.INPUT) <= 0.5),
        seed=seed,
        threads=threads,
        progress=part_of(progress, 0.1, 0.9),
    )
    tagger = training.fit(DEFAULT_METHOD, *_sample(corpus, labels, sources))
    progress("Tagging", 0.9)
    entries = {word: entry for e in by_people(evidence) for word, entry in e.words.entries.items()}
    model = Model(tagger, settings, Lexicon(entries))
    tagging = model.tag(corpus, details=True, threads=threads, allowed=people)
    tagging = replace(tagging, sources=sources)
    if training.from_beliefs:
        tagging = _by_own_glosses(tagging, evidence, guesses)
    return FittedTagger(model, tagging, beliefs, blended.trust)


def check_namer(namer: str) -> None:
    if namer not in NAMERS:
        raise TagsproutError(f"There is no namer {namer!r}.", f"Choose {' or '.join(NAMERS)}.")


def _by_own_glosses(tagging: Tagging, evidence: Sequence[Evidence], guesses: Labels) -> Tagging:
    """The tagger sees no glosses, so for a token that has one, the guess that saw it stands."""
    found = (one.weak_labels for one in evidence if one.weak_labels)
    glossed = np.any([each.labels.rows >= 0 for each in found if each.kind == "glosses"], axis=0)
    if not len(tokens := np.flatnonzero(glossed & (tagging.sources == Source.MODEL))):
        return tagging
    tags, confidence = np.array(tagging.tags), np.array(tagging.confidence)
    shares = guesses.table[guesses.rows[tokens]]
    tags[tokens], confidence[tokens] = shares.argmax(axis=1), shares.max(axis=1)
    return replace(tagging, tags=tags, confidence=confidence)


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


def _choose_in_context(
    analysis: Analysis, people: Labels, guesses: Labels, threads: int | None
) -> Labels:
    """Where a person gave a word several tags, an HMM says which each use is likely to have.

    The CRF could not: it would explain such labels by the word alone, and ignore the context.
    After one round of Baum-Welch, more only drift.
    """
    several = np.append(np.count_nonzero(people.table, axis=1) > 1, False)
    tokens = np.flatnonzero(several[people.rows])
    if not len(tokens):
        return people
    identity = np.eye(len(people.tagset), dtype=np.float32)
    best = guesses.table.argmax(axis=1).astype(np.int32)[guesses.rows]
    labels = people.over(Labels(people.tagset, identity, best))
    corpus, orthography = analysis.corpus, analysis.settings.orthography
    hmm = train_hmm(corpus, labels, Training(orthography, epochs=1, threads=threads))
    chosen = np.full(len(corpus), -1, np.int32)
    chosen[tokens] = Model(hmm).tag(corpus, threads=threads, allowed=labels).tags[tokens]
    return Labels(people.tagset, identity, chosen).over(people)
