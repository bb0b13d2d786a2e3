"""The tags and categories that the texts already have."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tagsprout.core.arrays import Bools
from tagsprout.core.labels import Labels, Source
from tagsprout.core.progress import Progress
from tagsprout.core.tagset import UNTAGGED, Tagset
from tagsprout.evidence.base import Evidence, EvidenceSource, Inputs
from tagsprout.evidence.categories import corpus_labels
from tagsprout.naming.analysis import Analysis


class InputTagSource(EvidenceSource):
    """A tag that was renamed since follows its new name. Others go through the category table."""

    def __init__(self, inputs: Inputs) -> None:
        corpus, history = inputs.own_tags, inputs.answers.history
        former = Tagset.of(history.former_names)
        rows = corpus.tags_in(former).astype(np.int32)
        renamed = Labels(history.tagset, history.table(former.names), rows)
        others = corpus.with_tags(corpus.tagset, np.where(rows >= 0, UNTAGGED, corpus.tags))
        self.labels = renamed.over(corpus_labels(others, history.tagset, inputs.categories))
        self.repeated = np.zeros(len(rows), bool) if inputs.repeated is None else inputs.repeated

    def evidence(self, analysis: Analysis, progress: Progress) -> Iterator[Evidence]:
        for source, tokens in (Source.INPUT, ~self.repeated), (Source.LEXICON, self.repeated):
            if (self.labels.rows[tokens] >= 0).any():
                yield Evidence(source, tokens=self.among(tokens))

    def among(self, tokens: Bools) -> Labels:
        return replace(self.labels, rows=np.where(tokens, self.labels.rows, -1))
