"""What every tagger can do, what it learns from, and how it becomes arrays and JSON."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tagsprout.core.arrays import Bools, Floats
from tagsprout.core.casing import fold_sentences
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels, Ranking, Tagging
from tagsprout.core.lexicon import MINOR_TAG, Lexicon
from tagsprout.core.progress import Progress, silent
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import Tagset
from tagsprout.core.vocabulary import WordClasses
from tagsprout.taggers import METHODS

if TYPE_CHECKING:  # Tagging does without it, and so starts sooner.
    from tagsprout.morphology import Morphology


@dataclass(frozen=True, eq=False)
class Parts:
    """A tagger taken apart for storage.

    Kernels check no bounds, so a tagger reads its parts only through these checks. Each raises
    `ValueError` or `KeyError`, which `load_model` reports as a damaged model.
    """

    arrays: Mapping[str, NDArray[Any]]
    values: Mapping[str, Any]  # Anything that JSON can hold.

    def array(self, name: str, dtype: DTypeLike, *shape: int | None) -> NDArray[Any]:
        """A finite array of that type and shape. `None` allows any length."""
        array = self.arrays[name]
        fits = array.ndim == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
        )
        if array.dtype != dtype or not fits or not np.isfinite(array).all():
            raise ValueError(f"bad array {name}")
        return array

    def ids(self, name: str, dtype: DTypeLike, within: range, *shape: int | None) -> NDArray[Any]:
        """An array whose values all lie `within` a range, so that they are safe as indices."""
        array = self.array(name, dtype, *shape)
        if array.size and not within.start <= array.min() <= array.max() < within.stop:
            raise ValueError(f"{name} is out of range")
        return array

    def scores(self, name: str, *shape: int | None) -> Floats:
        """Natural logarithms, of a size that leaves any sum of them finite."""
        array = self.array(name, np.float32, *shape)
        if np.abs(array).max(initial=0) > 1e4:
            raise ValueError(f"{name} is out of range")
        return array

    def probabilities(self, name: str, *shape: int | None) -> Floats:
        array = self.array(name, np.float32, *shape)
        if array.size and not 0 <= array.min() <= array.max() <= 1:
            raise ValueError(f"{name} is out of range")
        return array

    def part(self, name: str) -> "Parts":
        """One of those that `joined` put together."""
        arrays = self.arrays.items()
        own = {key[len(name) + 1 :]: array for key, array in arrays if key.startswith(f"{name}.")}
        return Parts(own, self.values[name])

    def joined(self, **others: Any) -> "Parts":
        """These parts, and under its name those of each other thing that is not `None`."""
        arrays, values = dict(self.arrays), dict(self.values)
        for name, other in others.items():
            if other is not None:
                parts = other.to_parts()
                arrays |= {f"{name}.{key}": array for key, array in parts.arrays.items()}
                values[name] = parts.values
        return Parts(arrays, values)

    def optional(self, name: str, kind: Any, *arguments: Any) -> Any:
        """The thing that `joined` stored under that name, or `None`."""
        return kind.from_parts(self.part(name), *arguments) if name in self.values else None

    def strings(self, name: str) -> tuple[str, ...]:
        strings = self.values[name]
        if not isinstance(strings, list) or not set(map(type, strings)) <= {str}:
            raise ValueError(f"{name} is not a list of strings")
        return tuple(strings)


class BaseTagger(ABC):
    """A finished tagger. Its answers never change, so threads may share it.

    A sentence's tags depend on that sentence alone, and one in capitals is read in lower case, as
    it was in training.

    `allowed` has the tagger's own tagset, and keeps each labelled token to the tags that have
    weight in its row, even to tags that the tagger has never seen on that word. The weights count
    only for a word that was not in training, since it has already learned them for the others.
    """

    method: ClassVar[str]  # As given to `train --method`.
    tagset: Tagset

    @abstractmethod
    def tag(
        self, corpus: Corpus, allowed: Labels | None = None, *, confidence: bool = False
    ) -> Tagging:
        """The best tags. A tag's confidence is its share in `probabilities`."""

    @abstractmethod
    def probabilities(self, corpus: Corpus, allowed: Labels | None = None) -> Floats:
        """Each token's distribution over tags: float32, tokens x tags."""

    @abstractmethod
    def knows(self, words: Sequence[str]) -> Bools:
        """Whether training met each of these words, which are in lower case."""

    def top(self, corpus: Corpus, n: int, allowed: Labels | None = None) -> Ranking:
        """Each sentence's `n` best sequences, of which `tag` gives the first.

        A tagger with no model of sequences takes its tokens as independent.
        """
        from tagsprout.sequence.ranking import rank_independent

        return rank_independent(self.tagset, self.probabilities(corpus, allowed), corpus.offsets, n)

    @abstractmethod
    def to_parts(self) -> Parts:
        """Everything but the tagset and the orthography, which the model stores."""

    @classmethod
    @abstractmethod
    def from_parts(cls, parts: Parts, tagset: Tagset, orthography: Orthography) -> Self:
        """The tagger that `to_parts` took apart."""


@dataclass(frozen=True, eq=False)
class Training:
    """All that a method may learn from, beside a corpus and its labels. Each takes what it can."""

    orthography: Orthography = field(default_factory=Orthography)
    lexicon: Lexicon = field(default_factory=Lexicon)
    classes: Sequence[WordClasses] = ()
    morphology: "Morphology | None" = None
    weights: Floats | None = None  # Of each row of the labels' table.
    from_beliefs: bool = False  # Whether most labels are guesses about words, not people's tags.
    epochs: int | None = None
    order: int | None = None
    max_rules: int | None = None
    rules: Sequence[Any] | None = None
    seed: int = 0
    threads: int | None = None
    progress: Progress = silent

    def fit(self, method: str, corpus: Corpus, labels: Labels) -> BaseTagger:
        return resolve_name(f"{__package__}.{METHODS[method].fit}")(corpus, labels, self)

    def listed(self, corpus: Corpus, tagset: Tagset) -> Labels:
        """The labels that the lexicon gives."""
        if not self.lexicon:
            return Labels.missing(tagset, len(corpus))
        rows = self.lexicon.rows(fold_sentences(corpus, self.orthography), self.orthography)
        return Labels(tagset, self.lexicon.table(tagset, MINOR_TAG), rows)
