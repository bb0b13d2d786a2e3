"""A Tagsprout tagger as an NLTK `TaggerI`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from nltk.tag.api import TaggerI

from tagsprout.commands.library import Tagger, load, word_lists
from tagsprout.core.corpus import Corpus


class NltkTagger(TaggerI):  # type: ignore[misc]
    """From a model file, a project folder, or a tagger that is already loaded."""

    def __init__(self, model: str | Path | Tagger) -> None:
        self.tagger = model if isinstance(model, Tagger) else load(model)

    def tag(self, tokens: Sequence[str]) -> list[tuple[str, str]]:
        return self.tag_sents([tokens])[0]

    def tag_sents(self, sentences: Iterable[Sequence[str]]) -> list[list[tuple[str, str]]]:
        given = word_lists(sentences)  # NLTK has no place for confidences, so none are worked out.
        tagging = self.tagger.model.tag(Corpus.from_words(given))
        tags = tagging.names()
        return [list(zip(words, tags, strict=False)) for words in given]
