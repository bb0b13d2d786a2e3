"""The languages that people translate and gloss into, each with a tagger and a vocabulary.

A text's language is found from its own words, since the labels in files are often wrong.
`training/metalanguages.py` builds the files beside this module.
"""

import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import regex

from tagsprout.core.arrays import Floats, normalise_rows
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import UPOS
from tagsprout.taggers.model import Model, load_model

FOLDER = Path(__file__).parent
NAMES = {
    "en": "English",
    "fr": "French",
    "es": "Spanish",
    "pt": "Portuguese",
    "ru": "Russian",
    "id": "Indonesian",
}
_OTHER_CODES = {"eng": "en", "fra": "fr", "fre": "fr", "spa": "es", "por": "pt", "rus": "ru"}
_OTHER_CODES |= {"ind": "id"} | {name.lower(): code for code, name in NAMES.items()}
# Apostrophes only divide: `don't` is `don` and `t`, and `l'eau` is `l` and `eau`.
_TOKEN = regex.compile(r"[\p{L}\p{M}\p{N}]+|[^\s'’]")
UNSEEN = 3e-7  # The frequency of a word that a vocabulary lacks.
USUAL_LANGUAGE = 12.0  # The log of the odds that a text is in the language of most others.
LEAST_COVERED = 0.5  # The share of its words that a language must know.
_TELLING = 3  # Letters. Any language has shorter words that another has too.


def split_words(text: str) -> list[str]:
    """Words and marks, as the shipped taggers were trained to read them."""
    return _TOKEN.findall(text)


@dataclass(frozen=True, eq=False)
class Metalanguage:
    """`counts` and `lemmas` are by lower-case word, and are empty for a user's own tagger."""

    name: str
    path: Path
    counts: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # Of each UPOS tag.
    lemmas: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def model(self) -> Model:
        return load_model(self.path)

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [token.span() for token in self._token.finditer(text)]

    def split(self, text: str) -> list[str]:
        return self._token.findall(text)

    @cached_property
    def _token(self) -> regex.Pattern[str]:
        """A user's tagger knows words that have apostrophes, and its own letters, inside them."""
        if self.counts:
            return _TOKEN
        letters = regex.escape(self.model.settings.orthography.letters, special_only=False)
        letter = rf"[\p{{L}}\p{{M}}\p{{N}}{letters}]"
        return regex.compile(rf"{letter}+(?:['’-]{letter}+)*|\S")

    def tag(self, corpus: Corpus) -> Floats:
        """Tokens x UPOS."""
        return self.model.probabilities(corpus) @ self.model.tagset.to_upos

    def look_up(self, words: Sequence[str]) -> Floats:
        """Words x UPOS, out of context: the vocabulary's counts, smoothed with a guess."""
        if not words:
            return np.zeros((0, len(UPOS)), np.float32)
        table = self.tag(Corpus.from_words([word] for word in words))
        for row, word in zip(table, words, strict=True):
            for tag, count in self.counts.get(word.lower(), {}).items():
                row[UPOS.ids[tag]] += count
        return normalise_rows(table)

    def frequencies(self, words: Sequence[str]) -> Floats:
        """How common each word is in this language, or `UNSEEN`."""
        uses = np.array([sum(self.counts.get(word.lower(), {}).values()) for word in words])
        return np.maximum(uses / self._size, UNSEEN)

    def coverage(self, words: Sequence[str]) -> float:
        """The share of some running words that it knows."""
        telling = [word.lower() for word in words if word.isalpha() and len(word) >= _TELLING]
        known = (
            self.frequencies(telling) > UNSEEN if self.counts else self.model.tagger.knows(telling)
        )
        return np.count_nonzero(known) / max(len(telling), 1)

    @cached_property
    def _size(self) -> int:
        return max(1, sum(sum(tags.values()) for tags in self.counts.values()))


def language_code(given: str) -> str:
    """The code of a shipped language, from its name or any of its ISO 639 codes."""
    base = regex.split(r"[-_]", given.strip().lower())[0]
    if (code := _OTHER_CODES.get(base, base)) not in NAMES:
        raise TagsproutError(
            f"There is no tagger for the language {given!r}.",
            f"Choose {', '.join(NAMES)}, or give a model of it to `translation_tagger=`.",
        )
    return code


@cache
def shipped(code: str) -> Metalanguage:
    vocabulary = json.loads(gzip.decompress((FOLDER / f"{code}.json.gz").read_bytes()))
    return Metalanguage(NAMES[code], FOLDER / f"{code}.model", **vocabulary)


def own_tagger(path: Path) -> Metalanguage:
    """A user's model of any other language."""
    language = Metalanguage(f"the language of {path.name}", path)
    if not language.model.tagset.to_upos.any():
        remedy = "Train it on UPOS tags, or map its tags to UPOS in the settings' tagset."
        raise TagsproutError("This tagger's tags are not UPOS.", remedy, path)
    return language


def identify(texts: Sequence[Sequence[str]]) -> list[Metalanguage | None]:
    """The language of each text, given as its words, or `None` where we have no tagger for it.

    The texts are taken to be mostly of one language, so a short one goes with the rest.
    """
    corpus = Corpus.from_words(
        [word.lower() for word in text if word.isalpha()] or [""] for text in texts
    )
    words, starts = corpus.vocabulary.words, corpus.offsets[:-1]
    languages = [shipped(code) for code in NAMES]
    frequencies = np.column_stack([language.frequencies(words) for language in languages])
    fits = np.add.reduceat(np.log(frequencies / UNSEEN)[corpus.word_ids], starts)
    fits[:, fits.sum(axis=0).argmax()] += USUAL_LANGUAGE
    best = fits.argmax(axis=1)
    chosen = np.repeat(best, corpus.lengths)
    telling = np.array([len(word) >= _TELLING for word in words])[corpus.word_ids]
    known = telling & (frequencies[corpus.word_ids, chosen] > UNSEEN)
    covered = np.bincount(chosen, known) / (np.bincount(chosen, telling) + 2)
    return [languages[at] if covered[at] >= LEAST_COVERED else None for at in best.tolist()]
