"""An interlinear word, and what its morphemes say about it as a whole.

A word's category follows the rule of FLEx's `SyncMonomorphemicGlossAndPos`. It departs from it
in passing over clitics, and in finding the stem where a file does not mark it.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tagsprout.core.annotations import Morpheme
from tagsprout.formats.category_names import is_known_category

GUESS_MARK = "?"
BOUNDARIES = ("-", "=", "~")
_EDGES = "".join(BOUNDARIES)
_INNER_BOUNDARY = re.compile(r"(?<=[^-=~])[-=~]+(?=[^-=~>])")
_AFFIX_CATEGORY = re.compile(
    r"(?i)(sfx|pfx|ifx|suff?|suffix|pref|prefix|infix|aff|affix)\.?"
    r"|(inflects|attaches to) any category"
)
_SPACES = re.compile("[ \t\r\n\u00a0\u0085\u2028\u2029]+")
_DERIVES = re.compile(r"[^<>]+[>→]([^<>]+)")


class Word(NamedTuple):
    """`analysed` is its spelling among the morphemes, which shows what marks are its letters."""

    form: str
    category: str = ""
    gloss: str = ""
    analysed: str = ""
    morphemes: tuple[Morpheme, ...] = ()
    lemma: str = ""
    our_tag: str = ""  # As we wrote it or as it was corrected, with any mark of a guess.

    @classmethod
    def of(
        cls, form: str, morphs: Sequence[Morpheme], category: str = "", gloss: str = ""
    ) -> "Word":
        """The morphemes supply whatever is not said of the whole word."""
        if not morphs:
            return cls(form, category, gloss)
        return cls(
            form,
            category or stem_category(morphs),
            gloss or join_morphs([morph.gloss for morph in morphs]),
            "".join(morph.form for morph in morphs),
            tuple(morphs),
            _lemma(morphs),
        )


def squeeze(text: str) -> str:
    is_plain = text.isprintable() and "  " not in text
    return (text if is_plain else _SPACES.sub(" ", text)).strip(" ")


def has_letters(text: str) -> bool:
    return any(map(str.isalnum, text))


@lru_cache(1024)
def stated(category: str) -> str:
    """The category, or nothing if it is a guess or a program's sign for an unknown one."""
    category = squeeze(category)
    unknown = category.endswith(GUESS_MARK) or category.startswith("<") or not category.strip("*_")
    return "" if unknown else category


@lru_cache(1 << 14)
def is_bound(morph: Morpheme) -> bool:
    if morph.kind.endswith(("fix", "clitic")) or _is_affix_category(morph.category):
        return True
    declared_stem = morph.kind.endswith(("stem", "root"))  # FLEx may hyphenate a bound one.
    return not declared_stem and any(
        part != part.strip(_EDGES) for part in (morph.form, morph.category)
    )


def _is_affix_category(category: str) -> bool:
    return bool(_AFFIX_CATEGORY.fullmatch(category.strip(_EDGES)) or _DERIVES.fullmatch(category))


def stem_category(morphs: Sequence[Morpheme]) -> str:
    """The category that a word's derivational affix gives it, or else that of its stems.

    It has none if its stems disagree, or if it has several such affixes, whose order is unknown.
    """
    stems = [morph for morph in morphs if not is_bound(morph)]
    if len(morphs) == 1 and not stems:  # A clitic that is written as a word.
        morph = morphs[0]
        is_affix = morph.kind.endswith("fix")  # Its category is that of the words that it inflects.
        return (
            ""
            if is_affix or _is_affix_category(morph.category)
            else stated(morph.category.strip(_EDGES))
        )
    categories = {stated(stem.category) for stem in stems}
    if len(categories) > 1 and not any(stem.kind for stem in stems):
        # `x-in-ok` does not show its stem, but an affix's label is seldom a part of speech.
        categories = {name for name in categories if not name or is_known_category(name)}
    targets = _derivations(morphs)
    if len(categories) != 1 or len(targets) > 1:
        return ""
    return stated(targets[0]) if targets else categories.pop()


def _derivations(morphs: Sequence[Morpheme]) -> list[str]:
    """The target of each affix such as `v>n`. FLEx writes `Any` where there is none."""
    found = filter(None, (_DERIVES.fullmatch(morph.category) for morph in morphs))
    return [target for each in found if (target := each[1].strip(f"{_EDGES} ")) != "Any"]


def _lemma(morphs: Sequence[Morpheme]) -> str:
    """The stem's headword, unless the word is a compound or is derived from it."""
    stems = [morph for morph in morphs if not is_bound(morph)] or morphs
    return stems[0].headword if len(stems) == 1 and not _derivations(morphs) else ""


def split_morphemes(form: str, gloss: str = "", category: str = "") -> list[Morpheme]:
    """One cell of each line: `dog-s`, `dog-PL` and `n-sfx`. It stays whole unless all agree."""
    forms = _INNER_BOUNDARY.split(form)
    rows = [
        _INNER_BOUNDARY.split(cell) if cell else [""] * len(forms) for cell in (gloss, category)
    ]
    if len(forms) == len(rows[0]) == len(rows[1]) > 1:
        return list(map(Morpheme, forms, *rows))
    morph = Morpheme(form, gloss, category)
    if form.startswith(BOUNDARIES) != form.endswith(BOUNDARIES):
        sides = ("proclitic", "enclitic") if "=" in form else ("prefix", "suffix")
        return [morph._replace(kind=sides[form.startswith(BOUNDARIES)])]
    return [morph if is_bound(morph) or len(forms) > 1 else morph._replace(kind="stem")]


def join_morphs(parts: Sequence[str]) -> str:
    """`dog`, `-PL` and `ERG` as `dog-PL-ERG`."""
    joined: list[str] = []
    for part in filter(None, parts):
        if joined and not joined[-1].endswith(BOUNDARIES) and not part.startswith(BOUNDARIES):
            joined.append("-")
        joined.append(part)
    return "".join(joined)


def hyphenated(cells: Sequence[str]) -> list[int]:
    """The sizes of the runs of cells that hyphens join into words."""
    sizes: list[int] = []
    for at, cell in enumerate(cells):
        if at and (cell.startswith(BOUNDARIES) or cells[at - 1].endswith(BOUNDARIES)):
            sizes[-1] += 1
        else:
            sizes.append(1)
    return sizes


def without_boundaries(form: str) -> str:
    return re.sub(f"[{_EDGES}∅]", "", form) or form
