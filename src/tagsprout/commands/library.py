"""A saved tagger for use from Python, with results as plain objects that a notebook can show."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise, repeat
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagsprout.commands.refreshing import open_fresh
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document, Passage
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.notebook import html_table
from tagsprout.core.settings import Orthography
from tagsprout.formats.passages import PASSAGE_LENGTH
from tagsprout.formats.xmltree import collector_paused
from tagsprout.project.reading import read_string
from tagsprout.segment.inference import infer_orthography
from tagsprout.segment.sentences import split_text
from tagsprout.taggers import COLUMNS
from tagsprout.taggers.model import Model, load_model


class Token(NamedTuple):
    form: str
    tag: str
    confidence: float
    source: str  # "Model" or "Lexicon".
    # As CoNLL-U has them, with "_" for none. Each is `None` unless the model has learned it.
    lemma: str | None = None
    feats: str | None = None
    xpos: str | None = None


_SOURCES = [source.label for source in Source]
_TOKENS, _NONE = repeat(Token), repeat(None)
_NO_COLUMNS = [_NONE] * len(COLUMNS)


class Tagged:
    """Tagged sentences. Iterate over it, or index it, for lists of tokens, or take `table()`."""

    def __init__(
        self, tagging: Tagging, offsets: Sequence[int], forms: Callable[[], Iterable[str]]
    ) -> None:
        self._tagging, self._offsets, self._forms = tagging, offsets, forms
        self._sentences: list[list[Token]] | None = None

    @property
    def sentences(self) -> list[list[Token]]:
        """The tokens are made when they are first wanted."""
        if self._sentences is None:
            tagging, filled = self._tagging, self._tagging.columns
            assert tagging.confidence is not None and tagging.sources is not None
            more = [filled[n].tolist() if n in filled else _NONE for n in COLUMNS] if filled else ()
            rows = zip(
                self._forms(),
                tagging.names(),
                tagging.confidence.tolist(),
                map(_SOURCES.__getitem__, tagging.sources.tolist()),
                *(more or _NO_COLUMNS),
                strict=False,
            )
            tokens = map(tuple.__new__, _TOKENS, rows)  # As `Token._make`, but in C.
            if len(self._offsets) == 2:
                self._sentences = [list(tokens)]
            else:
                with collector_paused():
                    made = list(tokens)
                    self._sentences = [made[start:end] for start, end in pairwise(self._offsets)]
        return self._sentences

    def table(self) -> dict[str, NDArray[Any]]:
        """An array for `sentence`, counted from 0, and for each of the tokens' fields that the
        model fills. `pandas.DataFrame` takes it as it is."""
        tagging = self._tagging
        assert tagging.confidence is not None and tagging.sources is not None
        filled = {name: tagging.columns[name] for name in COLUMNS if name in tagging.columns}
        return {
            "sentence": np.arange(len(self)).repeat(np.diff(self._offsets)),
            "form": np.fromiter(self._forms(), object, len(tagging.tags)),
            "tag": np.array(tagging.tagset.names, object)[tagging.tags],
            "confidence": tagging.confidence.copy(),
            "source": np.array(_SOURCES, object)[tagging.sources],
            **{name: np.array(values, object)[ids] for name, (values, ids) in filled.items()},
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tagged) and self.sentences == other.sentences

    def __repr__(self) -> str:
        return f"Tagged(sentences={self.sentences!r})"

    def __iter__(self) -> Iterator[list[Token]]:
        return iter(self.sentences)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, sentence: int) -> list[Token]:
        return self.sentences[sentence]

    def __str__(self) -> str:
        return "\n".join(" ".join(f"{t.form}/{t.tag}" for t in tokens) for tokens in self)

    def _repr_html_(self) -> str:
        first = next((token for tokens in self for token in tokens), Token("", "", 0, ""))
        fields = [name for name in Token._fields if getattr(first, name) is not None]
        cells = attrgetter(*fields)
        rows = ((at, *cells(token)) for at, tokens in enumerate(self, 1) for token in tokens)
        return html_table(("sentence", *fields), rows)


@dataclass(frozen=True, eq=False)
class Tagger:
    model: Model

    @property
    def tags(self) -> tuple[str, ...]:
        return self.model.tagset.names

    def tag(self, text: str) -> Tagged:
        """Split raw text into sentences and words as the model has learned to, and tag them."""
        if not isinstance(text, str):
            raise TypeError("The text must be a string. For lists of words, use `tag_words`.")
        document = self.model.in_words(self._split(text))
        return self._tagged(document.corpus, document.corpus.offsets.tolist(), document.forms)

    def tag_words(self, sentences: Iterable[Sequence[str]]) -> Tagged:
        """Tag sentences that are already lists of words."""
        given = word_lists(sentences)
        offsets = list(accumulate(map(len, given), initial=0))
        forms = list(chain.from_iterable(given))  # The caller may change its own lists later.
        return self._tagged(Corpus.from_words(given), offsets, forms.__iter__)

    def _split(self, text: str) -> Document:
        orthography, splitter = self._orthography, self.model.splitter
        text = text.replace("\0", " ")  # No word may have NUL, which parts a pool of spellings.
        if len(text) > PASSAGE_LENGTH or "\r" in text:  # Any other text is a passage as it stands.
            return read_string(text, orthography, reviser=splitter).documents[0]
        orthography = infer_orthography(text, orthography) if orthography.infer else orthography
        return split_text(Passage("text", "text", text), orthography, splitter)

    @cached_property
    def _orthography(self) -> Orthography:
        """A splitter mends the rules that it was trained with, so a text must not add to them."""
        orthography = self.model.settings.orthography
        return replace(orthography, infer=False) if self.model.splitter else orthography

    def _tagged(
        self, corpus: Corpus, offsets: list[int], forms: Callable[[], Iterable[str]]
    ) -> Tagged:
        tagging = self.model.with_columns(corpus, self.model.tag(corpus, details=True))
        return Tagged(tagging, offsets, forms)

    def __repr__(self) -> str:
        return f"<Tagger: {self.model.tagger.method}, {len(self.tags)} tags>"

    def _repr_html_(self) -> str:
        rows = ((tag.name, tag.upos or "", tag.description) for tag in self.model.tagset.tags)
        return html_table(("tag", "UPOS", "description"), rows)


def word_lists(sentences: Iterable[Sequence[str]]) -> list[Sequence[str]]:
    given = list(sentences)
    if any(map(isinstance, given, repeat(str))):
        raise TypeError("Each sentence must be a list of words. For raw text, use `tag`.")
    return given


def load(path: str | Path) -> Tagger:
    """The tagger at `path`: a model file, or a project, which first takes in any new answers."""
    path = Path(path)
    return Tagger(load_model(open_fresh(path).model_path if path.is_dir() else path))
