"""A saved tagger for use from Python, with results as plain objects that a notebook can show."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, repeat
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Source
from tagsprout.core.notebook import html_table
from tagsprout.project.folder import Project
from tagsprout.project.reading import read_string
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


@dataclass(frozen=True)
class Tagged:
    """Tagged sentences. Iterate over it, or index it, for lists of tokens."""

    sentences: list[list[Token]]

    def __iter__(self) -> Iterator[list[Token]]:
        return iter(self.sentences)

    def __len__(self) -> int:
        return len(self.sentences)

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
        orthography, learned = self.model.settings.orthography, self.model.splitter
        # A splitter mends the rules that it was trained with, so this text must not add to them.
        orthography = replace(orthography, infer=orthography.infer and not learned)
        document = read_string(text, orthography, reviser=learned).documents[0]
        document = self.model.in_words(document)
        return self._tagged(document.corpus, document.forms(), document.corpus.offsets.tolist())

    def tag_words(self, sentences: Iterable[Sequence[str]]) -> Tagged:
        """Tag sentences that are already lists of words."""
        given = list(sentences)
        if any(isinstance(sentence, str) for sentence in given):
            raise TypeError("Each sentence must be a list of words. For raw text, use `tag`.")
        forms = [word for sentence in given for word in sentence]
        return self._tagged(Corpus.from_words(given), forms, [0, *accumulate(map(len, given))])

    def _tagged(self, corpus: Corpus, forms: list[str], offsets: list[int]) -> Tagged:
        tokens: list[Token] = []
        if forms:
            tagging = self.model.with_columns(corpus, self.model.tag(corpus, details=True))
            assert tagging.confidence is not None and tagging.sources is not None
            tags = (self.tags[tag] for tag in tagging.tags.tolist())
            sources = (Source(source).label for source in tagging.sources.tolist())
            filled = {name: column.tolist() for name, column in tagging.columns.items()}
            columns = (filled.get(name, repeat(None)) for name in COLUMNS)
            tokens = list(map(Token, forms, tags, tagging.confidence.tolist(), sources, *columns))
        return Tagged([tokens[start:end] for start, end in pairwise(offsets)])

    def __repr__(self) -> str:
        return f"<Tagger: {self.model.tagger.method}, {len(self.tags)} tags>"

    def _repr_html_(self) -> str:
        rows = ((tag.name, tag.upos or "", tag.description) for tag in self.model.tagset.tags)
        return html_table(("tag", "UPOS", "description"), rows)


def load(path: str | Path) -> Tagger:
    """The tagger at `path`: a model file, or a project, which first takes in any new answers."""
    path = Path(path)
    if path.is_dir():
        from tagsprout.project.building import refresh

        project = Project.open(path)
        refresh(project)
        path = project.model_path
    return Tagger(load_model(path))
