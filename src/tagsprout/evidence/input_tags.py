"""The tags and categories that the texts already have."""

import logging
from collections.abc import Iterator

import numpy as np

from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Texts
from tagsprout.core.labels import Labels, Source
from tagsprout.core.progress import Progress
from tagsprout.core.tagset import UNTAGGED, Tagset
from tagsprout.evidence.base import Evidence, EvidenceSource, Inputs
from tagsprout.evidence.categories import corpus_labels
from tagsprout.formats.conllu.reader import read_details
from tagsprout.naming.analysis import Analysis


class InputTagSource(EvidenceSource):
    """A tag that was renamed since follows its new name. Others go through the category table."""

    def __init__(self, inputs: Inputs) -> None:
        texts, history = inputs.texts, inputs.answers.history
        corpus = texts.corpus.without_tags() if inputs.ignore_tags else without_guesses(texts)
        former = Tagset.of(history.former_names)
        rows = corpus.tags_in(former).astype(np.int32)
        renamed = Labels(history.tagset, history.table(former.names), rows)
        others = corpus.with_tags(corpus.tagset, np.where(rows >= 0, UNTAGGED, corpus.tags))
        self.labels = renamed.over(corpus_labels(others, history.tagset, inputs.categories))

    def evidence(self, analysis: Analysis, progress: Progress) -> Iterator[Evidence]:
        yield Evidence(Source.INPUT, tokens=self.labels)


def without_guesses(texts: Texts) -> Corpus:
    """The corpus, less the tags that our own CoNLL-U marks as a model's and not a person's."""
    marked = [read_details(document)[0] == Source.MODEL.label for document in texts.documents]
    tags = np.where(np.concatenate(marked), UNTAGGED, texts.corpus.tags)
    if guesses := np.count_nonzero(tags != texts.corpus.tags):
        logging.getLogger(__name__).info(
            "%s tags are marked TagSource=Model, so they count as guesses and are not kept."
            " Where you have corrected one, remove its mark.",
            f"{guesses:,}",
        )
    return texts.corpus.with_tags(texts.corpus.tagset, tags)
