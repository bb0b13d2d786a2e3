"""Cuts glosses into lexical parts (`run`) and grammatical ones (`PST`, `3SG`).

The Leipzig rules put the grammatical parts in capitals. Where a corpus does not, `top` and `past`
are taken for grammatical only beside a person's number or another word.
"""

import tomllib
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from tagsprout.core.arrays import Floats, normalise_rows
from tagsprout.core.tagset import UPOS

LONGEST = 200  # Characters. The rest of a longer gloss is a note.
# A change of case divides too: `takeIPFV`, `3SG.POSSmother`, `3SingGen`.
_PART = regex.compile(r"\d+|\p{Lu}{2,}|\p{L}[\p{L}\p{M}--\p{Lu}]*", regex.V1)
_ASIDE = regex.compile(r"(?<=\w)\s*(\(\p{Ll}{4}[^)]*\)|\[[^]]*\])")
_BOUNDARIES = ("=", "-")


@dataclass(frozen=True, eq=False)
class Grammeme:
    """What a group of abbreviations says of a word's tag. See `abbreviations.toml`."""

    weight: float
    alone: Floats
    host: Floats


class Gloss(NamedTuple):
    lexical: tuple[str, ...]
    grammatical: tuple[str, ...]  # In capitals.
    is_bound: bool  # It is marked as a clitic or an affix.


@cache
def abbreviations() -> dict[str, Grammeme]:
    def shares(weights: dict[str, float]) -> Floats:
        return normalise_rows(np.array([weights.get(tag, 0) for tag in UPOS.names], np.float32))

    groups = tomllib.loads(Path(__file__).with_name("abbreviations.toml").read_text("utf-8"))
    return {
        name: grammeme
        for group in groups.values()
        for grammeme in [Grammeme(group["weight"], shares(group["alone"]), shares(group["host"]))]
        for name in group["names"].split()
    }


def parse_glosses(glosses: Sequence[str], vocabulary: Container[str] = ()) -> list[Gloss]:
    """The glosses of one corpus. `vocabulary` has the words of the language that they are in."""
    parts = [_PART.findall(_ASIDE.sub("", gloss[:LONGEST])) for gloss in glosses]
    listed = abbreviations()
    sure = [p for each in parts for p in each if p.upper() in listed and p.isalpha() and p[1:]]
    sure = [part for part in sure if part.isupper() or part.lower() not in vocabulary]
    in_capitals = sum(map(str.isupper, sure)) >= len(sure) / 2
    return [
        _parse(gloss.strip(), each, vocabulary, in_capitals)
        for gloss, each in zip(glosses, parts, strict=True)
    ]


def _parse(gloss: str, parts: list[str], vocabulary: Container[str], in_capitals: bool) -> Gloss:
    listed = abbreviations()
    has_word = any(part.upper() not in listed and not part.isupper() for part in parts)
    lexical: list[str] = []
    grammatical = []
    for before, part in zip(["", *parts], parts, strict=False):
        if part.isdigit():
            is_grammatical = part in listed or len(parts) > 1
        elif part.isupper():
            is_grammatical = part.upper() in listed or len(part) > 1
        elif part.upper() not in listed:
            is_grammatical = False
        elif part.lower() in vocabulary and not before.isdigit():
            is_grammatical = not in_capitals and (has_word or bool(lexical) or len(part) == 1)
            is_grammatical |= not in_capitals and len(parts) > 1 and part.istitle()
        else:
            is_grammatical = True
        if is_grammatical:
            grammatical.append(part.upper())
        else:
            lexical.append(part)
    is_bound = gloss.startswith(_BOUNDARIES) or gloss.endswith(_BOUNDARIES)
    return Gloss(tuple(lexical), tuple(grammatical), is_bound)
