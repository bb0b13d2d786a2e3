"""From an analysis and any evidence to beliefs about words, and from those to a tagger."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from tagsprout.core.arrays import Floats, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels, Source, Tagging
from tagsprout.core.opinions import Trust
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.naming.opinions import Blend, blend
from tagsprout.project.analysis import Analysis
from tagsprout.project.evidence import Evidence
from tagsprout.taggers.crf_training import FROM_BELIEFS, train_crf
from tagsprout.taggers.model import Model

DICTIONARY_WEIGHT = 0.7  # What a headword teaches about other words, beside an answer's 1.
UNLISTED_TAG = 0.01  # The room that a dictionary leaves for a tag that it lacks.


@dataclass(frozen=True, eq=False)
class Growth:
    model: Model
    tagging: Tagging  # With confidence and sources.
    beliefs: Floats  # Folded words x tags.
    trust: tuple[Trust, ...]


def believe(analysis: Analysis, evidence: Evidence) -> Floats:
    """A distribution over the settings' tags for each folded word."""
    return _believe(analysis, evidence, evidence.by_people(analysis)[0])[0]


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
    beliefs, blended = _believe(analysis, evidence, people)
    labels = people.over(blended.in_context(beliefs, settings.tagset))
    tagger = train_crf(
        corpus,
        labels,
        analysis.runs,
        orthography=settings.orthography,
        choices=np.arange(len(labels.table)) >= len(labels.table) - len(people.table),
        options=replace(FROM_BELIEFS, pairs=bool(np.mean(sources >= Source.INPUT) > 0.1)),
        seed=seed,
        threads=threads,
        progress=part_of(progress, 0.1, 0.9),
    )
    progress("Tagging", 0.9)
    tagging = tagger.tag(corpus, people, confidence=True)
    model = Model(tagger, settings, evidence.lexicon | evidence.word_answers)
    return Growth(model, replace(tagging, sources=sources), beliefs, blended.trust)


def _believe(analysis: Analysis, evidence: Evidence, people: Labels) -> tuple[Floats, Blend]:
    folded, tagset = analysis.folded, analysis.settings.tagset
    blended = blend(folded, analysis.runs, analysis.beliefs, evidence.opinions, people)
    from_upos = _from_upos(tagset)
    beliefs = blended.beliefs @ from_upos
    said = _by_word(folded, people)
    rows = evidence.dictionary.rows(folded, analysis.settings.orthography)
    listed = _by_word(folded, Labels(tagset, evidence.dictionary.table(tagset), rows))
    answered, in_dictionary = said.any(axis=1), listed.any(axis=1)
    if not (answered | in_dictionary).any():
        return beliefs, blended

    def with_dictionary(beliefs: Floats) -> Floats:
        return normalise_rows(beliefs * (normalise_rows(listed) + UNLISTED_TAG))

    known = normalise_rows(np.where(answered[:, None], said, listed))
    weights = np.where(answered, 1, DICTIONARY_WEIGHT * in_dictionary)
    profiles = [0.5 * blended.beliefs]
    if evidence.vectors is not None:
        profiles.append(1.5 * evidence.vectors)
    beliefs = analysis.likeness.spread(beliefs, known, weights, profiles)
    # A person's tags for some of a word's tokens leave room for the others to differ.
    unsaid = (folded.counts - said.sum(axis=1)).clip(0, 1)[:, None]
    return normalise_rows(said + unsaid * with_dictionary(beliefs)).astype(np.float32), blended


def _by_word(corpus: Corpus, labels: Labels) -> Floats:
    """Words x tags: the sum of the labels of each word's tokens."""
    tokens = np.flatnonzero(labels.rows >= 0)
    pairs = np.ones(len(tokens), np.float32), (corpus.word_ids[tokens], labels.rows[tokens])
    return sparse.csr_array(pairs, (len(corpus.vocabulary), len(labels.table))) @ labels.table


def _from_upos(tagset: Tagset) -> Floats:
    """UPOS x tags. A UPOS tag that nothing maps to may be any of the tags that have no map."""
    mapped = np.array([[tag.upos == name for tag in tagset.tags] for name in UPOS.names])
    unmapped = ~mapped.any(axis=0)
    chances = np.where(mapped.any(axis=1, keepdims=True), mapped + 0.05 * unmapped, unmapped + 1e-3)
    return normalise_rows(chances).astype(np.float32)
