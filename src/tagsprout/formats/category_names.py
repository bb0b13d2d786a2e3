"""The usual names of the parts of speech, by which readers tell a category from other text."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from tagsprout.core.tagset import UPOS


@cache
def _known_names() -> dict[str, tuple[str, ...]]:
    listed = tomllib.loads(files(__package__).joinpath("category_names.toml").read_text("utf-8"))
    return {name: tuple(tags.split()) for tags, line in listed.items() for name in line.split(", ")}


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
    words = re.findall(r"[^\W\d_]+", category[:100].casefold())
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
