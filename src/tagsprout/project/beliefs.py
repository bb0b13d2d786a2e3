"""What to believe about each word, given what the text and all the evidence say."""

import numpy as np
from scipy import sparse

from tagsprout.core.arrays import Floats, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.tagset import Tagset
from tagsprout.naming.opinions import Blend, blend
from tagsprout.project.analysis import Analysis
from tagsprout.project.evidence import Evidence

DICTIONARY_WEIGHT = 0.7  # What a headword teaches about other words, beside an answer's 1.
UNLISTED_TAG = 0.01  # The room that a dictionary leaves for a tag that it lacks.
# Up to this many known words, the namer's reading of them counts as much as the fitted model.
FEW_WORDS = 50


def weigh(analysis: Analysis, evidence: Evidence, people: Labels) -> tuple[Floats, Blend]:
    """Folded words x the settings' tags, and how the outside opinions went in."""
    folded, tagset = analysis.folded, analysis.settings.tagset
    blended = blend(folded, analysis.runs, analysis.beliefs, evidence.opinions, people)
    said = _by_word(folded, people)
    rows = evidence.dictionary.rows(folded, analysis.settings.orthography)
    listed = _by_word(folded, Labels(tagset, evidence.dictionary.table(tagset), rows))
    answered = said.sum(axis=1) > 0
    weights = np.where(answered, 1, DICTIONARY_WEIGHT * listed.any(axis=1))
    beliefs: Floats = blended.beliefs @ _from_upos(tagset)
    if not weights.any():
        return beliefs, blended

    known = normalise_rows(np.where(answered[:, None], said, listed))
    profiles = [0.5 * blended.beliefs]
    if evidence.vectors is not None:
        profiles.append(1.5 * evidence.vectors)
    beliefs = analysis.likeness.spread(beliefs, known, weights, profiles)
    if analysis.learned is not None and all(tag.upos for tag in tagset.tags):
        renamed = analysis.beliefs_given(known @ tagset.to_upos)
        renamed *= blended.beliefs / (analysis.beliefs + 1e-6)
        share = min(0.5, FEW_WORDS / (FEW_WORDS + np.count_nonzero(weights)))
        beliefs = beliefs ** (1 - share) * (renamed @ _from_upos(tagset) + 1e-9) ** share
    beliefs = normalise_rows(beliefs * (normalise_rows(listed) + UNLISTED_TAG))
    # A person's tags for some of a word's tokens leave room for the others to differ.
    unsaid = (folded.counts - said.sum(axis=1)).clip(0, 1)[:, None]
    return normalise_rows(said + unsaid * beliefs).astype(np.float32), blended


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
