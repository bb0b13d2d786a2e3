"""The usual names of the parts of speech, by which readers tell a category from other text."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files

from tagsprout.core.tagset import UPOS


@cache
def _lines() -> dict[str, dict[str, list[str]]]:
    """The names on each line of each of the table's sections."""
    listed = tomllib.loads(files(__package__).joinpath("category_names.toml").read_text("utf-8"))
    return {
        kind: {tags: re.split(r",\s+", line) for tags, line in lines.items()}
        for kind, lines in listed.items()
    }


@cache
def _known_names(*kinds: str) -> dict[str, tuple[str, ...]]:
    return {
        " ".join(_words(name)): tuple(tags.split())
        for kind in kinds or ("general", "particular")
        for tags, names in _lines()[kind].items()
        for name in names
    }


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFD", name[:100].casefold())
    bare = "".join(each for each in letters if unicodedata.category(each)[0] != "M")
    return re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", bare))


def is_general(category: str) -> bool:
    """Whether it names the whole of a part of speech, as `v` does and `vt` does not."""
    return " ".join(_words(category)) in _known_names("general")


@cache
def usual_spelling(category: str) -> str:
    """The same for all the names of one category, such as `v. tr.` and `Transitive verb`."""
    name = " ".join(_words(category))
    return "".join(_known_names("same").get(name, ())) or category


def standard_names(upos: str) -> tuple[str, str]:
    """A universal tag's abbreviation and name, which are FLEx's where it has that category."""
    lines = _lines()["general"]
    names = next((lines[tags] for tags in lines if tags.split()[0] == upos), [upos.lower()] * 2)
    return names[0], names[1].capitalize()


def universal_tags(category: str) -> tuple[str, ...]:
    """By the longest run of its words that is a known name: `v. tr.`, `Inalienable noun`."""
    if category in UPOS:
        return (category,)
    if re.fullmatch(r"[.,:;]", category):
        return ("PUNCT",)
    if re.search("[>+]", category):  # A derivation, or the tags of several words.
        return ()
    if re.fullmatch(r"(?i)[abeops]?[123]\.?(s|p|d|sg|pl|du)|[abe][123]", category):
        return ()  # Agreement, as in `A1S`.
    words = _words(category)
    known = _known_names()
    for length in range(min(len(words), 3), 0, -1):
        runs = [" ".join(words[at : at + length]) for at in range(len(words) - length + 1)]
        # A lone letter counts only at the start: `n f` is a noun, and `class a` is no adjective.
        found = [run for at, run in enumerate(runs) if run in known and (len(run) > 1 or not at)]
        if found:
            # In English the head comes last: a `verbal noun` is a noun.
            heads = [run for run in found if run in ("noun", "pronoun", "particle", "adjective")]
            return known[(heads or found)[0]]
    return ()


def is_known_category(category: str) -> bool:
    """Whether this looks like a category's name, and not like a definition."""
    return len(category.split()) <= 3 and bool(universal_tags(category))
