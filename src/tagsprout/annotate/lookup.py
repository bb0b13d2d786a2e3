"""The baseline that learns nothing: look each word up, or else go by its shape."""

import unicodedata

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.tagset import UNTAGGED, UPOS, Tagset


def tag_by_shape(corpus: Corpus, tagset: Tagset = UPOS) -> Ints:
    """PUNCT, NUM, PROPN for a capital inside a sentence, or else NOUN, as the tagset has them."""
    mapped = {tag.upos: index for index, tag in reversed(list(enumerate(tagset.tags)))}
    noun = mapped.get("NOUN", UNTAGGED)
    shapes = [_shape(word) for word in corpus.vocabulary.words]
    tags = np.array([mapped.get(shape, noun) for shape in shapes])[corpus.word_ids]
    firsts = corpus.offsets[:-1]
    capital = np.array([shape == "PROPN" for shape in shapes])
    tags[firsts[capital[corpus.word_ids[firsts]]]] = noun
    return tags


def look_up(corpus: Corpus, given: Labels) -> Ints:
    main = np.append(given.table.argmax(axis=1), UNTAGGED)
    return np.where(given.rows >= 0, main[given.rows], tag_by_shape(corpus, given.tagset))


def _shape(word: str) -> str:
    if all(unicodedata.category(character)[0] in "PS" for character in word):
        return "PUNCT"
    if any(map(str.isdigit, word)):
        return "NUM"
    return "PROPN" if word[0].isupper() else "NOUN"
