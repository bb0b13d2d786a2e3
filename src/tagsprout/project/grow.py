"""From an analysis and any evidence to a tagger, and the text's tags."""

from dataclasses import dataclass, replace

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.casing import fold_sentences
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels, Source, Tagging
from tagsprout.core.opinions import Trust
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.project.analysis import Analysis
from tagsprout.project.beliefs import weigh
from tagsprout.project.evidence import Evidence
from tagsprout.taggers.crf_training import FROM_BELIEFS, FROM_PEOPLE, train_crf
from tagsprout.taggers.hmm import train_hmm
from tagsprout.taggers.model import Model

MOST_TOKENS = 3_000_000  # Bounds the memory that training on guesses takes.


@dataclass(frozen=True, eq=False)
class Growth:
    model: Model
    tagging: Tagging  # With confidence and sources.
    beliefs: Floats  # Folded words x tags.
    trust: tuple[Trust, ...]


def believe(analysis: Analysis, evidence: Evidence) -> Floats:
    """A distribution over the settings' tags for each folded word."""
    return weigh(analysis, evidence, evidence.by_people(analysis)[0])[0]


def grow(
    analysis: Analysis,
    evidence: Evidence,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> Growth:
    """Trains the tagger on people's tags where there are any, and on the beliefs elsewhere."""
    corpus, settings = analysis.corpus, analysis.settings
    progress("Weighing the evidence", 0)
    people, sources = evidence.by_people(analysis)
    beliefs, blended = weigh(analysis, evidence, people)
    guesses = blended.in_context(beliefs, settings.tagset)
    labels = _choose_in_context(analysis, people, guesses, threads).over(guesses)
    # Sure guesses count for more, so the tagger carries them over to the words that are in doubt.
    weights = np.ones(len(labels.table))
    weights[: len(guesses.table)] = guesses.table.max(axis=1) ** 2
    mostly_tagged = np.mean(sources >= Source.INPUT) > 0.5
    sample, labels = _sample(corpus, labels, sources)
    tagger = train_crf(
        fold_sentences(sample, settings.orthography),
        labels,
        analysis.runs,
        orthography=settings.orthography,
        morphology=analysis.morphology,
        weights=weights,
        options=FROM_PEOPLE if mostly_tagged else FROM_BELIEFS,
        seed=seed,
        threads=threads,
        progress=part_of(progress, 0.1, 0.9),
    )
    progress("Tagging", 0.9)
    model = Model(tagger, settings, evidence.lexicon | evidence.word_answers)
    tagging = model.tag(corpus, details=True, threads=threads, allowed=people)
    return Growth(model, replace(tagging, sources=sources), beliefs, blended.trust)


def _sample(corpus: Corpus, labels: Labels, sources: Ints) -> tuple[Corpus, Labels]:
    """Of a very long text, evenly spaced sentences and any in which someone tagged a token."""
    if len(corpus) <= MOST_TOKENS:
        return corpus, labels
    kept = np.maximum.reduceat(sources, corpus.offsets[:-1]) >= Source.INPUT
    kept[:: -(-len(corpus) // MOST_TOKENS)] = True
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
    orthography = analysis.settings.orthography
    corpus = fold_sentences(analysis.corpus, orthography)
    hmm = train_hmm(corpus, labels, orthography=orthography, rounds=1, threads=threads)
    chosen = np.full(len(corpus), -1, np.int32)
    chosen[tokens] = Model(hmm).tag(corpus, threads=threads, allowed=labels).tags[tokens]
    return Labels(people.tagset, identity, chosen).over(people)
