"""A Tagsprout tagger as a spaCy pipeline component: `nlp.add_pipe("tagsprout", config=...)`."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import regex
from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, MorphAnalysis, Token
from spacy.util import minibatch
from spacy.vocab import Vocab

from tagsprout.commands.library import Tagger, load
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import BLANK
from tagsprout.taggers.model import save_model

_FILE, _CONFIDENCE = "tagger.sprout", "tag_confidence"
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}+")
_PARTS_OF_SPEECH = {name or None: int(number) for name, number in IDS.items()}

Token.set_extension(_CONFIDENCE, default=None, force=True)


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
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Any], batch_size: int = 256) -> Iterator[Any]:
        for batch in minibatch(docs, batch_size):
            self._annotate(batch)
            yield from batch

    def _annotate(self, docs: Sequence[Doc]) -> None:
        tokens: list[Any] = []
        sentences: list[list[str]] = []
        for doc in docs:
            self._add_sentences(doc, tokens, sentences)
        model, corpus = self.tagger.model, Corpus.from_words(sentences)
        tagging = model.with_columns(corpus, model.tag(corpus, details=True))
        assert tagging.confidence is not None
        tags = map(model.tagset.tags.__getitem__, tagging.tags.tolist())
        for token, tag, confidence in zip(tokens, tags, tagging.confidence.tolist(), strict=True):
            token.tag_, token.pos = tag.name, _PARTS_OF_SPEECH[tag.upos]
            # This is where spaCy keeps `token._`, and going through that costs as much as tagging.
            token.doc.user_data["._.", _CONFIDENCE, token.idx, None] = confidence
        for name, column in tagging.columns.items():
            for token, cell in zip(tokens, column.tolist(), strict=True):
                if name == "lemma":
                    token.lemma_ = token.text if cell == BLANK else cell
                elif name == "feats":
                    token.morph = _features(token.vocab, cell)
                elif cell != BLANK:
                    token.tag_ = cell

    def _add_sentences(self, doc: Doc, tokens: list[Any], sentences: list[list[str]]) -> None:
        """The pipeline's own sentences if it has set any, or else up to each final mark."""
        divided = doc.has_annotation("SENT_START")
        ends = self.tagger.model.settings.orthography.sentence_ends
        for stretch in doc.sents if divided else [doc]:
            sentences.append(words := [])
            for token in stretch:
                if (text := token.text).isspace():
                    token.tag_, token.pos_ = "_SP", "SPACE"
                    continue
                tokens.append(token)
                words.append(text)
                if not divided and (text in ends or not text.isalpha()) and _is_final(text, ends):
                    sentences.append(words := [])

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


@lru_cache(1 << 10)
def _is_final(word: str, ends: str) -> bool:
    return bool(_SENTENCE_END.fullmatch(word)) or word in set(ends)


@lru_cache(1 << 12)
def _features(vocab: Vocab, cell: str) -> MorphAnalysis:
    """spaCy takes only `Name=Value` pairs."""
    return MorphAnalysis(vocab, "|".join(part for part in cell.split("|") if part.count("=") == 1))


def make_tagger(nlp: Language, name: str, model: str) -> SpacyTagger:
    return SpacyTagger(model)


Language.factory("tagsprout", assigns=["token.tag", "token.pos"], func=make_tagger)
