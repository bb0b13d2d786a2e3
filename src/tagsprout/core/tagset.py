"""A set of tags: Universal Dependencies' own, or the user's."""

import difflib
import string
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagsprout.core.arrays import Floats

UNTAGGED = -1
MAX_TAGS = 1000


def check_of(name: str) -> str:
    """Three characters that change with the name, for files that must show a correction."""
    signs, number = string.ascii_letters + string.digits, zlib.crc32(name.encode(errors="replace"))
    return signs[number % 26] + signs[number // 26 % 62] + signs[number // (26 * 62) % 62]


@dataclass(frozen=True)
class Tag:
    name: str
    description: str = ""
    upos: str | None = None


@dataclass(frozen=True)
class Tagset:
    """Tags in a fixed order. A tag's id is its position."""

    tags: tuple[Tag, ...] = ()

    @classmethod
    def of(cls, names: Iterable[str]) -> "Tagset":
        """Tags known only by name. One that UPOS also has keeps its meaning."""
        return cls(tuple(UPOS.tags[UPOS.ids[n]] if n in UPOS else Tag(n) for n in names))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(tag.name for tag in self.tags)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def to_upos(self) -> Floats:
        """Tags x UPOS, with a one where a tag maps to it."""
        return np.array(
            [[tag.upos == name for name in UPOS.names] for tag in self.tags], np.float32
        )

    def __len__(self) -> int:
        return len(self.tags)

    def __contains__(self, name: object) -> bool:
        return name in self.ids

    def match(self, typed: str) -> str | None:
        """The tag that a person means by `typed`, if only its case differs."""
        if typed in self:
            return typed
        alike = [name for name in self.names if name.casefold() == typed.casefold()]
        return alike[0] if len(alike) == 1 else None

    def nearest(self, typed: str) -> str:
        """The tag to suggest for a name that is not in the set."""
        by_folded = {name.casefold(): name for name in self.names}
        wanted = typed.casefold()
        alike = [name for name in by_folded if name.startswith(wanted) or wanted.startswith(name)]
        return by_folded[(alike or difflib.get_close_matches(wanted, by_folded, 1, 0))[0]]


_UPOS_DESCRIPTIONS = {
    "ADJ": "Adjective: describes a thing (big, old, green).",
    "ADP": "Adposition: stands before or after a noun and gives its role (in, to, with).",
    "ADV": "Adverb: says how, when, where or how much (quickly, today, very).",
    "AUX": "Auxiliary: carries tense or mood for another verb, or links a subject (will, is).",
    "CCONJ": "Coordinating conjunction: joins equals (and, or, but).",
    "DET": "Determiner: goes with a noun and says which or how many (the, this, every).",
    "INTJ": "Interjection: an exclamation or a reply that stands alone (oh, yes, hello).",
    "NOUN": "Noun: a kind of person, thing, place or idea (woman, stone, fear).",
    "NUM": "Numeral: a number, in words or digits (three, 1984).",
    "PART": "Particle: a small grammatical word that fits no other tag (not, the 's of Ana's).",
    "PRON": "Pronoun: stands in for a noun (she, them, who, something).",
    "PROPN": "Proper noun: the name of one person, place or group (Amina, Peru).",
    "PUNCT": "Punctuation: a mark that divides text (. , ?).",
    "SCONJ": "Subordinating conjunction: puts one clause inside another (if, because).",
    "SYM": "Symbol: a sign that is read as a word ($, %, +).",
    "VERB": "Verb: an action, an event or a state (run, eat, know).",
    "X": "Other: a foreign word, a fragment, or anything that no tag fits.",
}
UPOS = Tagset(tuple(Tag(name, text, name) for name, text in _UPOS_DESCRIPTIONS.items()))
