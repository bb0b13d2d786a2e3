"""A tagger with the settings and the lexicon that travel with it, and the file that holds them.

The file is safetensors: arrays, and one JSON value. Nothing in it is code. See
docs/model-format.md.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import TypeAdapter

from tagsprout.core.arrays import Floats, checksum
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File, atomic_write, refuse_project_files
from tagsprout.core.labels import Labels, Ranking, Source, Tagging
from tagsprout.core.lexicon import MINOR_TAG, Entry, Lexicon
from tagsprout.core.parallel import ordered_map
from tagsprout.core.settings import Settings
from tagsprout.core.tagset import MAX_TAGS, Tagset
from tagsprout.taggers import METHODS
from tagsprout.taggers.tagger import BaseTagger, Parts

if TYPE_CHECKING:  # A model that lacks these does without their code, and so starts sooner.
    from tagsprout.taggers.columns import ColumnFiller
    from tagsprout.taggers.splitting.apostrophe import UsualApostrophe
    from tagsprout.taggers.splitting.mending import Mender
    from tagsprout.taggers.splitting.multiwords import MultiwordSplitter
    from tagsprout.taggers.splitting.running_text import TextSplitter

FORMAT_VERSION = 2
_SIGNS_OF_DAMAGE = (
    safetensors.SafetensorError,
    ValueError,
    LookupError,
    TypeError,
    OverflowError,
    RecursionError,
)
_KEY = "tagsprout"
SUREST_CHOICE = 0.99
_OPTIONAL = {
    "multiwords": "splitting.multiwords:MultiwordSplitter",
    "splitter": "splitting.running_text:TextSplitter",
    "columns": "columns:ColumnFiller",
    "mender": "splitting.mending:Mender",
    "apostrophe": "splitting.apostrophe:UsualApostrophe",
}
_BLOCK_CELLS = 10_000_000  # A longer corpus is tagged in blocks of this many tokens x tags.


@dataclass(frozen=True, eq=False)
class Model:
    """A word in the lexicon gets one of its tags there, whatever the tagger would prefer.

    `splitter` finds the tokens and sentences of raw text, `multiwords` the words inside those
    tokens, and `columns` their lemmas, features and XPOS. Each is `None` if it was not learned.
    """

    tagger: BaseTagger
    settings: Settings = field(default_factory=Settings)
    lexicon: Lexicon = field(default_factory=Lexicon)
    multiwords: "MultiwordSplitter | None" = None
    splitter: "TextSplitter | None" = None
    columns: "ColumnFiller | None" = None
    mender: "Mender | None" = None
    apostrophe: "UsualApostrophe | None" = None

    @property
    def tagset(self) -> Tagset:
        return self.tagger.tagset

    def in_words(self, document: Document) -> Document:
        """With its multiword tokens split, if it is raw text, and mended as a person has ruled."""
        if self.multiwords:
            document = self.multiwords.split(document, self._as_trained(document.corpus))
        return self.mender.mend(document) if self.mender else document

    def tag(
        self,
        corpus: Corpus,
        details: bool = False,
        threads: int | None = 1,
        allowed: Labels | None = None,
    ) -> Tagging:
        """`details` adds each tag's confidence and source. `allowed` stands in for the lexicon."""
        corpus, allowed = self._prepared(corpus, allowed)
        if len(corpus.word_ids) <= self._block_size:
            return self._tag(corpus, allowed and allowed.part(0, len(corpus)), details)
        blocks = self._blocks(corpus, allowed)
        parts = list(ordered_map(lambda block: self._tag(*block, details), blocks, threads))
        tags = np.concatenate([part.tags for part in parts])
        if not details:
            return Tagging(self.tagset, tags)
        confidence = np.concatenate([np.asarray(part.confidence) for part in parts])
        sources = np.concatenate([np.asarray(part.sources) for part in parts])
        return Tagging(self.tagset, tags, confidence, sources)

    def with_columns(self, corpus: Corpus, tagging: Tagging) -> Tagging:
        """With any lemmas, features and XPOS that the model has learned, to suit those tags."""
        if self.columns is None or not len(corpus):
            return tagging
        columns = self.columns.fill(self._as_trained(corpus), tagging.tags.astype(np.int16))
        return Tagging(tagging.tagset, tagging.tags, tagging.confidence, tagging.sources, columns)

    def probabilities(self, corpus: Corpus) -> Floats:
        blocks = self._blocks(*self._prepared(corpus))
        return np.concatenate([self.tagger.probabilities(*block) for block in blocks])

    def top(self, corpus: Corpus, n: int) -> Ranking:
        blocks = self._blocks(*self._prepared(corpus), cost=8)
        parts = [self.tagger.top(part, n, only) for part, only in blocks]
        tags = np.hstack([part.tags for part in parts])
        return Ranking(self.tagset, tags, np.hstack([part.probabilities for part in parts]))

    def _as_trained(self, corpus: Corpus) -> Corpus:
        return self.apostrophe.respell(corpus) if self.apostrophe else corpus

    def _tag(self, corpus: Corpus, allowed: Labels | None, details: bool) -> Tagging:
        tagging = self.tagger.tag(corpus, allowed, confidence=details)
        if not details:
            return tagging
        sources = np.zeros(len(tagging.tags), np.int8)  # Source.MODEL
        if allowed is not None:
            from tagsprout.taggers.allowed import credit  # Only tagging should load Numba.

            # A confidence of 1 marks a person's tag, and the choice among several is the model's.
            sure = np.asarray(tagging.confidence)
            credit(allowed.table, allowed.rows, int(Source.LEXICON), SUREST_CHOICE, sources, sure)
        return Tagging(tagging.tagset, tagging.tags, tagging.confidence, sources)

    @property
    def _block_size(self) -> int:
        return _BLOCK_CELLS // max(len(self.tagger.tagset.tags), 16)

    @cached_property
    def _lexicon_table(self) -> Floats:
        return self.lexicon.table(self.tagset, MINOR_TAG)

    def _prepared(
        self, corpus: Corpus, allowed: Labels | None = None
    ) -> tuple[Corpus, Labels | None]:
        """As the tagger spells it, with the tags that its tokens may have."""
        corpus = self.mender.respell(corpus) if self.mender else corpus
        if allowed is None and self.lexicon.entries and len(corpus):
            rows = self.lexicon.rows(corpus, self.settings.orthography)
            allowed = Labels(self.tagset, self._lexicon_table, rows)
        return self._as_trained(corpus), allowed

    def _blocks(
        self, corpus: Corpus, allowed: Labels | None, cost: int = 1
    ) -> Iterator[tuple[Corpus, Labels | None]]:
        """Parts of a bounded size."""
        size = self._block_size // cost
        if len(corpus) <= size:
            yield corpus, allowed and allowed.part(0, len(corpus))
            return
        cuts = np.searchsorted(corpus.offsets, np.arange(0, len(corpus), size))
        for first, end in pairwise(np.unique(np.append(cuts, corpus.sentence_count))):
            part = corpus.select(np.arange(first, end))
            yield part, allowed and allowed.part(corpus.offsets[first], corpus.offsets[end])


def save_model(model: Model, path: File) -> None:
    """Write `model` to the file `path`, which appears whole or not at all."""
    parts = model.tagger.to_parts()
    more = Parts(parts.arrays, {}).joined(**{name: getattr(model, name) for name in _OPTIONAL})
    arrays = {name: np.ascontiguousarray(array) for name, array in more.arrays.items()}
    entries = model.lexicon.entries.items()
    contents = {
        "method": model.tagger.method,
        "tagset": asdict(model.tagset),
        "settings": asdict(model.settings),
        "lexicon": [[word, entry.tags, entry.weights] for word, entry in entries],
        "tagger": parts.values,
        **more.values,
    }
    text = json.dumps(contents, sort_keys=True, separators=(",", ":"))
    arrays["contents"] = np.frombuffer(text.encode(), np.uint8)
    header = json.dumps({"version": FORMAT_VERSION, "checksum": checksum(arrays)})
    refuse_project_files(Path(path))
    with atomic_write(Path(path)) as file:
        file.write(safetensors.numpy.save(arrays, {_KEY: header}))


def load_model(path: File) -> Model:
    """The model in the file `path`. A damaged file is refused, and no code in it can run."""
    path = Path(path)
    remedy = "Give a file that `train` or `induce` wrote, or make the model again."
    if not path.is_file():
        raise TagsproutError("There is no model file here.", remedy, path)
    path.open("rb").close()  # The system explains an unreadable file better than safetensors does.
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})[_KEY])
            if header["version"] > FORMAT_VERSION:
                cause = f"This model has format {header['version']}, from a newer Tagsprout."
                raise TagsproutError(cause, "Upgrade Tagsprout to use it.", path)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header["checksum"] != checksum(arrays):
            raise ValueError("wrong checksum")
        return _assemble(json.loads(arrays.pop("contents").tobytes()), arrays)
    except _SIGNS_OF_DAMAGE as error:
        raise TagsproutError("This is not a model, or it is damaged.", remedy, path) from error


def _assemble(contents: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Model:
    stored = contents["tagset"], contents["settings"]
    tagset, settings = TypeAdapter(tuple[Tagset, Settings]).validate_python(stored, extra="forbid")
    if not 0 < len(tagset) == len(tagset.ids) <= MAX_TAGS:
        raise ValueError("bad tagset")
    kind = resolve_name(f"{__package__}.{METHODS[contents['method']].tagger}")
    tagger = kind.from_parts(Parts(arrays, contents["tagger"]), tagset, settings.orthography)
    entries = {
        word: Entry(tuple(tags), weights and tuple(weights))
        for word, tags, weights in contents["lexicon"]
    }
    parts, orthography = Parts(arrays, contents), settings.orthography
    more = {
        name: resolve_name(f"{__package__}.{code}").from_parts(parts.part(name), orthography)
        for name, code in _OPTIONAL.items()
        if name in contents
    }
    model = Model(tagger, settings, Lexicon(entries), **more)
    if not set(map(type, entries)) <= {str} or not (model._lexicon_table >= 0).all():
        raise ValueError("bad lexicon")
    return model
