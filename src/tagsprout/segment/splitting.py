"""Raw text to a document."""

from dataclasses import replace

import numpy as np

from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document, Passage, Prose
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UNTAGGED, Tagset
from tagsprout.segment.context import Context
from tagsprout.segment.scanner import BLANK_LINE, GLUED
from tagsprout.segment.sentences import sentence_ends
from tagsprout.segment.words import find_tokens


def split_text(source: Passage | Prose, orthography: Orthography) -> Document:
    """Words and sentences. An utterance's translation goes with each of its sentences."""
    passage = source if isinstance(source, Passage) else Passage(source.name, "", source.text)
    utterances = np.array(source.utterances if isinstance(source, Prose) else (), np.int64)
    tokens = find_tokens(source.text, orthography)
    passage.refuse_long_tokens(tokens.spans)
    if len(utterances):
        utterance = np.searchsorted(utterances[:, 0], tokens.spans[:, 0], side="right") - 1
        tokens.gaps[:-1][np.diff(utterance) > 0] = BLANK_LINE

    context = Context.of(tokens, orthography)
    vocabulary, ids, ends = context.vocabulary, context.ids, sentence_ends(context)
    offsets = np.append(0, np.flatnonzero(ends) + 1).astype(np.int64)
    corpus = Corpus(vocabulary, ids, offsets, Tagset(), np.full(len(ids), UNTAGGED, np.int16))
    spaces = tokens.gaps != GLUED
    spaces[-1:] = True
    document = Document(
        source.name, source.format, source.text, corpus, tokens.spans, spaces=spaces
    )
    if isinstance(source, Prose) and len(utterances):
        of_sentence = enumerate(utterance[offsets[:-1]].tolist())
        given = source.translations
        return replace(document, translations={s: given[u] for s, u in of_sentence if u in given})
    return document
