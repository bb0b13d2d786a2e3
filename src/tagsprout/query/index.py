"""A tagged corpus as columns. Each attribute has its distinct values, and a number for each token,
so that a query tests a value once however often it is used."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document, Texts
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.notebook import html_table
from tagsprout.core.vocabulary import Vocabulary, word_key
from tagsprout.query.cql import ATTRIBUTES


@dataclass(frozen=True, eq=False)
class Attribute:
    """Token `i` has `values[ids[i]]`. The last value is the empty one, which -1 also reaches."""

    values: tuple[str, ...]
    ids: Ints

    @classmethod
    def of(cls, names: Sequence[str], ids: Ints) -> "Attribute":
        """With equal names as one value."""
        distinct = {name: at for at, name in enumerate(dict.fromkeys(filter(None, names)))}
        merged = np.array([*(distinct.get(name, -1) for name in names), -1], np.int32)
        return cls((*distinct, ""), merged[ids])

    def text(self, start: int, end: int, between: str = " ") -> str:
        values = [self.values[at] for at in self.ids[start:end].tolist()]
        return between.join(values).strip() if any(values) else ""

    def array(self) -> NDArray[np.object_]:
        return np.array(self.values, object)[self.ids]


class Citation(NamedTuple):
    document: str
    reference: str  # The file's own, or else the sentence's number in it.
    translation: str


class TokenTable(dict[str, NDArray[Any]]):
    """Columns by name, with a row for each token. `pandas.DataFrame(table)` takes it as it is."""

    def _repr_html_(self) -> str:
        return html_table(list(self), zip(*self.values(), strict=True))


class TextIndex:
    """What the texts themselves say, which no change of tags outdates."""

    def __init__(self, texts: Texts, apart: Mapping[int, Sequence[str]] | None = None) -> None:
        """`apart` has translations from other files, by the corpus's sentence."""
        self._apart = apart or {}
        self.texts = texts
        self.corpus = texts.corpus
        sizes = [(len(one.corpus), one.corpus.sentence_count) for one in texts.documents]
        self._tokens, self._sentences = np.cumsum([(0, 0), *sizes], axis=0).T.tolist()
        written = (
            Corpus.join([one.corpus for one in texts.documents]) if texts.mends else self.corpus
        )
        # They differ where a person has marked a spelling as a variant.
        self.word, self.standard = (
            Attribute((*each.vocabulary.words, ""), each.word_ids)
            for each in (written, self.corpus)
        )
        self._spellings: dict[object, Mapping[str, list[str]]] = {}

    def spelled_like(self, word: str, simplify: Callable[[str], str]) -> list[str]:
        """The corpus's words that `simplify` makes the same as this one."""
        if simplify not in self._spellings:
            groups = defaultdict(list)
            for known in dict.fromkeys(self.word.values + self.standard.values):
                groups[word_key(simplify(known))].append(known)
            groups.pop("", None)
            self._spellings[simplify] = groups
        return self._spellings[simplify].get(word_key(simplify(word_key(word))), [])

    @cached_property
    def lemma(self) -> Attribute:
        return self._annotated(lambda document: document.lemmas)

    @cached_property
    def gloss(self) -> Attribute:
        return self._annotated(lambda document: document.glosses)

    def _annotated(self, by_token: Callable[[Document], Mapping[int, str]]) -> Attribute:
        given = list(map(by_token, self.texts.documents))
        values, numbers = Vocabulary.intern(value for one in given for value in one.values())
        places = [np.fromiter(one, int) + at for one, at in zip(given, self._tokens, strict=False)]
        ids = np.full(len(self.corpus), -1, np.int32)
        ids[np.concatenate(places)] = numbers
        return Attribute.of(values.words, ids)

    @cached_property
    def document(self) -> Attribute:
        """A file's name, and the title of the text where the file holds several."""
        names, firsts = [], []
        for document, first in zip(self.texts.documents, self._sentences, strict=False):
            for sentence, title in document.text_starts.items():
                names.append(document.name + f": {title}" * bool(title))
                firsts.append(first + sentence)
        lengths = np.diff(self.corpus.offsets[firsts], append=len(self.corpus))
        return Attribute.of(names, np.repeat(np.arange(len(names)), lengths))

    def cite(self, sentence: int) -> Citation:
        at = bisect_right(self._sentences, sentence) - 1
        document, own = self.texts.documents[at], sentence - self._sentences[at]
        translations = [each.text for each in document.translations.get(own, ())]
        return Citation(
            self.document.values[self.document.ids[self.corpus.offsets[sentence]]],
            document.references.get(own) or str(own + 1),
            " / ".join([*translations, *self._apart.get(sentence, ())]),
        )


@dataclass(frozen=True, eq=False)
class Index:
    """Texts with their tags. `universal` is a file's own UPOS column, if it has one."""

    text: TextIndex
    tagging: Tagging
    universal: Attribute | None = None

    def column(self, attribute: str) -> Attribute:
        tagset, tags, sources = self.tagging.tagset, self.tagging.tags, self.tagging.sources
        match attribute:
            case "tag":
                return Attribute((*tagset.names, ""), tags)
            case "upos":
                return self.universal or Attribute.of([tag.upos or "" for tag in tagset.tags], tags)
            case "source":
                return Attribute((*(source.label for source in Source), ""), np.asarray(sources))
        return getattr(self.text, attribute)

    def table(self) -> TokenTable:
        corpus = self.text.corpus
        sentences = np.repeat(np.arange(corpus.sentence_count), corpus.lengths)
        cited = [self.text.cite(sentence) for sentence in range(corpus.sentence_count)]
        documents, references, translations = np.array(cited, object)[sentences].T
        return TokenTable(
            document=documents,
            reference=references,
            sentence=sentences + 1,
            token=np.arange(len(corpus)) - corpus.offsets[sentences] + 1,
            **{name: self.column(name).array() for name in ATTRIBUTES},
            confidence=np.asarray(self.tagging.confidence),
            translation=translations,
        )
