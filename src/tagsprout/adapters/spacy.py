"""A Tagsprout tagger as a spaCy pipeline component: `nlp.add_pipe("tagsprout", config=...)`."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain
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
_MOST_WORDS = 1 << 16

Token.set_extension(_CONFIDENCE, default=None, force=True)


class SpacyTagger:
    """Sets `tag_`, `pos_` where the tag maps to UPOS, and `_.tag_confidence`.

    A model that has learned them also sets `lemma_` and `morph`, and gives `tag_` its XPOS.
    """

    def __init__(self, model: str) -> None:
        self.path = model
        self._words: dict[int, tuple[str, bool]] = {}  # As `_meet` found them, by spaCy's hash.

    @cached_property
    def tagger(self) -> Tagger:
        """Loaded late, since a saved pipeline brings its own copy and the path may be gone."""
        return load(self.path)

    @cached_property
    def _meanings(self) -> list[tuple[str, int]]:
        """Each tag's name, and spaCy's number for its UPOS, which is much the quicker to set."""
        return [(tag.name, int(IDS[tag.upos or ""])) for tag in self.tagger.model.tagset.tags]

    def __call__(self, doc: Any) -> Any:
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Any], batch_size: int = 256) -> Iterator[Any]:
        for batch in minibatch(docs, batch_size):
            self._annotate(batch)
            yield from batch

    def _annotate(self, docs: Sequence[Doc]) -> None:
        model, sentences = self.tagger.model, list[list[str]]()
        found = [self._add_sentences(doc, sentences) for doc in docs]
        corpus = Corpus.from_words(sentences)
        tagging = model.with_columns(corpus, model.tag(corpus, details=True))
        assert tagging.confidence is not None
        tags, confidences = iter(tagging.tags.tolist()), iter(tagging.confidence.tolist())
        meanings = self._meanings
        for doc, tokens in zip(docs, found, strict=True):
            extensions = doc.user_data
            for token, tag, confidence in zip(tokens, tags, confidences, strict=False):
                token.tag_, token.pos = meanings[tag]
                extensions[_confidence_key(token.idx)] = confidence
        for name, column in tagging.columns.items():
            for token, cell in zip(chain.from_iterable(found), column.tolist(), strict=True):
                if name == "lemma":
                    token.lemma_ = token.text if cell == BLANK else cell
                elif name == "feats":
                    token.morph = _features(token.vocab, cell)
                elif cell != BLANK:
                    token.tag_ = cell

    def _add_sentences(self, doc: Doc, sentences: list[list[str]]) -> list[Any]:
        """Adds the pipeline's own sentences if it has set any, or else those up to each final mark.
        Returns the tokens of their words."""
        tokens, divided, met = [], doc.has_annotation("SENT_START"), self._words
        for stretch in doc.sents if divided else [doc]:
            words: list[str] = []
            for token in stretch:
                text, is_final = met.get(token.orth) or self._meet(token)
                if not text:
                    token.tag_, token.pos_ = "_SP", "SPACE"
                    continue
                tokens.append(token)
                words.append(text)
                if is_final and not divided:
                    sentences.append(words)
                    words = []
            sentences.append(words)
        return tokens

    def _meet(self, token: Token) -> tuple[str, bool]:
        """Its word, which a space lacks, and whether that is a final mark."""
        if len(self._words) > _MOST_WORDS:
            self._words.clear()
        text, ends = token.text, self.tagger.model.settings.orthography.sentence_ends
        is_mark = not text.isalnum() and bool(_SENTENCE_END.fullmatch(text))
        is_final = is_mark or (len(text) == 1 and text in ends)
        self._words[token.orth] = found = "" if text.isspace() else text, is_final
        return found

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        save_model(self.tagger.model, Path(path, _FILE))

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> "SpacyTagger":
        self.tagger = load(Path(path, _FILE))
        vars(self).pop("_meanings", None)
        self._words.clear()
        return self

    def to_bytes(self, exclude: Iterable[str] = ()) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.to_disk(folder)
            return Path(folder, _FILE).read_bytes()

    def from_bytes(self, data: bytes, exclude: Iterable[str] = ()) -> "SpacyTagger":
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, _FILE).write_bytes(data)
            return self.from_disk(folder)


@lru_cache(1 << 12)
def _confidence_key(place: int) -> tuple[str, str, int, None]:
    """Where spaCy keeps `token._`, since going through that costs as much as tagging. Documents
    share these keys, which spares the garbage collector."""
    return "._.", _CONFIDENCE, place, None


@lru_cache(1 << 12)
def _features(vocab: Vocab, cell: str) -> MorphAnalysis:
    """spaCy takes only `Name=Value` pairs."""
    return MorphAnalysis(vocab, "|".join(part for part in cell.split("|") if part.count("=") == 1))


def make_tagger(nlp: Language, name: str, model: str) -> SpacyTagger:
    return SpacyTagger(model)


Language.factory("tagsprout", assigns=["token.tag", "token.pos"], func=make_tagger)
