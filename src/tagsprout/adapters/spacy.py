"""A Tagsprout tagger as a spaCy pipeline component: `nlp.add_pipe("tagsprout", config=...)`."""

import tempfile
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import regex
from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.util import minibatch

from tagsprout.commands.library import Tagger, load
from tagsprout.core.labels import BLANK
from tagsprout.taggers.model import save_model

_FILE = "tagger.sprout"
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}+")

Token.set_extension("tag_confidence", default=None, force=True)


class SpacyTagger:
    """Sets `tag_`, `pos_` where the tag maps to UPOS, and `_.tag_confidence`.

    A model that has learned them also sets `lemma_` and `morph`, and gives `tag_` its XPOS.
    """

    def __init__(self, model: str) -> None:
        self.path = model

    @cached_property
    def tagger(self) -> Tagger:
        """Loaded late, since a saved pipeline brings its own copy and the path may be gone."""
        return load(self.path)

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Any], batch_size: int = 256) -> Iterator[Any]:
        universal = {tag.name: tag.upos or "" for tag in self.tagger.model.tagset.tags}
        for batch in minibatch(docs, batch_size):
            sentences = [sentence for doc in batch for sentence in self._sentences(doc)]
            tagged = self.tagger.tag_words([token.text for token in each] for each in sentences)
            for sentence, results in zip(sentences, tagged, strict=True):
                for token, result in zip(sentence, results, strict=True):
                    token.tag_, token.pos_ = result.tag, universal[result.tag]
                    token._.tag_confidence = result.confidence
                    if result.xpos not in (None, BLANK):
                        token.tag_ = result.xpos
                    if result.lemma is not None:
                        token.lemma_ = token.text if result.lemma == BLANK else result.lemma
                    if result.feats is not None:
                        token.set_morph(_features(result.feats))
            for space in (token for doc in batch for token in doc if token.is_space):
                space.tag_, space.pos_ = "_SP", "SPACE"
            yield from batch

    def _sentences(self, doc: Doc) -> list[list[Any]]:
        """The pipeline's own sentences if it has set any, or else up to each final mark."""
        if doc.has_annotation("SENT_START"):
            return [[token for token in sentence if not token.is_space] for sentence in doc.sents]
        ends = set(self.tagger.model.settings.orthography.sentence_ends)
        sentences: list[list[Any]] = [[]]
        for token in doc:
            if not token.is_space:
                sentences[-1].append(token)
            if _SENTENCE_END.fullmatch(token.text) or token.text in ends:
                sentences.append([])
        return sentences

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        save_model(self.tagger.model, Path(path, _FILE))

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> "SpacyTagger":
        self.tagger = load(Path(path, _FILE))
        return self

    def to_bytes(self, exclude: Iterable[str] = ()) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.to_disk(folder)
            return Path(folder, _FILE).read_bytes()

    def from_bytes(self, data: bytes, exclude: Iterable[str] = ()) -> "SpacyTagger":
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, _FILE).write_bytes(data)
            return self.from_disk(folder)


def _features(cell: str) -> str:
    """spaCy takes only `Name=Value` pairs."""
    return "|".join(part for part in cell.split("|") if part.count("=") == 1)


def make_tagger(nlp: Language, name: str, model: str) -> SpacyTagger:
    return SpacyTagger(model)


Language.factory("tagsprout", assigns=["token.tag", "token.pos"], func=make_tagger)
