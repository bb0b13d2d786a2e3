"""A Tagsprout tagger as a spaCy pipeline component: `nlp.add_pipe("tagsprout", config=...)`."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, compress, count, filterfalse, pairwise
from operator import attrgetter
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
_TEXT, _PLACE = attrgetter("text"), attrgetter("idx")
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
        model, sentences = self.tagger.model, list[list[str]]()
        ends = model.settings.orthography.sentence_ends
        found = [_add_sentences(doc, ends, sentences) for doc in docs]
        corpus = Corpus.from_words(sentences)
        tagging = model.with_columns(corpus, model.tag(corpus, details=True))
        assert tagging.confidence is not None
        tags, confidence = tagging.tags.tolist(), tagging.confidence.tolist()
        end = 0
        for doc, tokens in zip(docs, found, strict=True):
            start, end = end, end + len(tokens)
            own, add, ids = tags[start:end], doc.vocab.strings.add, {}
            for tag in set(own):  # Numbers are set several times as fast as strings.
                said = model.tagset.tags[tag]
                ids[tag] = add(said.name), _PARTS_OF_SPEECH[said.upos]
            for token, tag in zip(tokens, own, strict=True):
                token.tag, token.pos = ids[tag]
            keys = map(_confidence_key, map(_PLACE, tokens))
            doc.user_data.update(zip(keys, confidence[start:end], strict=True))
        for name, column in tagging.columns.items():
            for token, cell in zip(chain.from_iterable(found), column.tolist(), strict=True):
                if name == "lemma":
                    token.lemma_ = token.text if cell == BLANK else cell
                elif name == "feats":
                    token.morph = _features(token.vocab, cell)
                elif cell != BLANK:
                    token.tag_ = cell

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


def _add_sentences(doc: Doc, ends: str, sentences: list[list[str]]) -> list[Any]:
    """Adds the pipeline's own sentences if it has set any, or else those up to each final mark.
    Returns the tokens of their words."""
    tokens = list(doc)
    words = list(map(_TEXT, tokens))
    if doc.has_annotation("SENT_START"):
        starts = [sentence.start for sentence in doc.sents]
    else:
        marks = words if ends else filterfalse(str.isalpha, words)
        final = {mark for mark in marks if _is_final(mark, ends)}
        starts = [0, *compress(count(1), map(final.__contains__, words))]
    stretches = [words[start:end] for start, end in pairwise([*starts, len(words)])]
    if not any(map(str.isspace, words)):
        sentences += stretches
        return tokens
    for token in compress(tokens, map(str.isspace, words)):
        token.tag_, token.pos_ = "_SP", "SPACE"
    sentences += (list(filterfalse(str.isspace, stretch)) for stretch in stretches)
    return [token for token in tokens if not token.text.isspace()]


@lru_cache(1 << 10)
def _is_final(word: str, ends: str) -> bool:
    return bool(_SENTENCE_END.fullmatch(word)) or word in set(ends)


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
