"""Reads another tagger's output on our text as weak labels for our tokens."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tagsprout.core.arrays import Floats, Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Labels
from tagsprout.core.progress import Progress
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.evidence.base import Evidence, EvidenceSource, Inputs, WeakLabels
from tagsprout.evidence.matching import align
from tagsprout.formats.conllu.details import read_details
from tagsprout.formats.wordlists.categories import propose_tags
from tagsprout.naming.analysis import Analysis

LEAST_OVERLAP = 0.5
LEVELS = 20  # Confidences are rounded to this many, so that tokens share rows.


class HintSource(EvidenceSource):
    def __init__(self, inputs: Inputs) -> None:
        path, corpus, tagset = (
            inputs.files.get("hints"),
            inputs.texts.corpus,
            inputs.settings.tagset,
        )
        self.hints = match_hints(inputs.read(path), path, corpus, tagset) if path else None

    def evidence(self, analysis: Analysis, progress: Progress) -> Iterator[Evidence]:
        if self.hints:
            yield Evidence(weak_labels=self.hints)


def match_hints(texts: Texts, path: Path, corpus: Corpus, tagset: Tagset = UPOS) -> WeakLabels:
    """The hints in `texts` may split the words otherwise, and cover more or less than `corpus`."""
    theirs = texts.corpus
    tags = _upos_tags(theirs, tagset, path)
    alignment = align(corpus, theirs)
    partners = alignment.partners
    found = np.append(tags, -1)[partners]
    if alignment.overlap < LEAST_OVERLAP or (found < 0).all():
        raise TagsproutError(
            f"These hints are for a different text. They begin “{_opening(theirs)}”, "
            f"and the text begins “{_opening(corpus)}”.",
            "Run the other tagger on this text, and give its output to --hints.",
            path,
        )
    confidence = np.concatenate([read_details(document)[1] for document in texts.documents])
    return hints_of(f"the hints in {path.name}", found, confidence[partners])


def hints_of(name: str, tags: Ints, confidence: Floats) -> WeakLabels:
    """From each token's UPOS id, or -1, and a confidence. What it lacks goes to the other tags."""
    sure = np.arange(2, LEVELS + 1)[:, None, None] / LEVELS
    identity = np.eye(len(UPOS))
    table = sure * identity + (1 - sure) * (1 - identity) / (len(UPOS) - 1)
    level = np.rint(confidence * LEVELS).clip(2, LEVELS).astype(np.int32) - 2
    rows = np.where(tags >= 0, level * len(UPOS) + tags, -1).astype(np.int32)
    return WeakLabels(name, Labels(UPOS, table.reshape(-1, len(UPOS)).astype(np.float32), rows))


def _upos_tags(theirs: Corpus, tagset: Tagset, path: Path) -> Ints:
    """Their tags as UPOS ids, by the project's own map or else by their usual meaning."""
    own = {tag.name: tag.upos for tag in tagset.tags}
    names = theirs.tagset.names
    meanings = [own.get(name) or next(iter(propose_tags(name, UPOS)), "") for name in names]
    tags = np.array([*(UPOS.ids.get(meaning, -1) for meaning in meanings), -1])[theirs.tags]
    tagged = np.count_nonzero(theirs.tags >= 0)
    if not tagged:
        remedy = "Give --hints CoNLL-U with a UPOS column, word/TAG as .pos, or columns as .vert."
        raise TagsproutError("These hints have no tags.", remedy, path)
    if np.count_nonzero(tags >= 0) < tagged / 2:
        unknown = [name for name, meaning in zip(names, meanings, strict=True) if not meaning]
        raise TagsproutError(
            f"Most of these hints' tags are not UPOS: {', '.join(unknown[:5])}.",
            "Have the other tagger write UPOS, or map its tags to UPOS in the settings' tagset.",
            path,
        )
    return tags


def _opening(corpus: Corpus) -> str:
    return " ".join(corpus.words(0, 6))[:60]
