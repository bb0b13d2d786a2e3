"""Existing dictionaries: LIFT, Toolbox, and tables of headwords with their categories."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tagsprout.core.annotations import Coverage, Translation, counted
from tagsprout.core.errors import TagsproutError
from tagsprout.core.tagset import MAX_TAGS
from tagsprout.core.vocabulary import word_key
from tagsprout.formats.category_names import is_known_category
from tagsprout.formats.wordlists.entries import DictionaryEntry, read_entries
from tagsprout.formats.words import squeeze, stated

_AFFIX_KINDS = {"prefix": "prefix", "pfx": "prefix", "suffix": "suffix", "sfx": "suffix"}


class Headword(NamedTuple):
    """One form and one category of an entry. The form has no hyphens: `kind` says what it is."""

    form: str
    category: str  # As the dictionary names it. Empty where it gives none.
    kind: str = "word"  # Or "prefix", "suffix", "clitic".


@dataclass(frozen=True)
class Dictionary:
    name: str
    headwords: tuple[Headword, ...]
    glosses: Mapping[Headword, tuple[Translation, ...]] = field(default_factory=dict)
    coverage: Coverage = field(default_factory=Coverage)


def read_dictionary(path: Path, encoding: str = "utf-8") -> Dictionary:
    """`.xlsx` is known by its extension, Toolbox by its markers, and LIFT by either."""
    roles: dict[str, str] = {}  # Of the file's fields; "" for one that is not read.
    listed = list(read_entries(path, encoding, roles))
    entries = [
        each for each in listed if not each.kind.endswith("fix") or each.kind in _AFFIX_KINDS
    ]
    left_out = [name for name, role in roles.items() if not role]
    if inner := len(listed) - len(entries):
        left_out.append(counted(inner, "headword", "of infixes, circumfixes and their like"))
    coverage = Coverage({name: role for name, role in roles.items() if role}, tuple(left_out))
    _give_variants_senses(entries)
    found = [pair for entry in entries for pair in _headwords(entry) if pair[0].form]
    kept = [headword for headword, _ in found]
    if not any(entry.kind for entry in entries):
        kept = _with_bound_stems(kept)
    glosses: dict[Headword, dict[Translation, None]] = defaultdict(dict)
    for headword, (_, meanings) in zip(kept, found, strict=True):
        for meaning in meanings:
            glosses[headword][meaning] = None
    categories = {headword.category for headword in kept} - {""}
    if not categories and not glosses:
        raise TagsproutError(
            "No headword in this dictionary has a category or a gloss.",
            "A table needs a column of headwords, and one of parts of speech or glosses.",
            path,
        )
    if len(categories) > MAX_TAGS:
        raise TagsproutError(
            f"There are {len(categories):,} different categories, and the limit is {MAX_TAGS:,}.",
            "Head the columns 'headword' and 'category', in case they are swapped.",
            path,
        )
    return Dictionary(
        path.name, tuple(kept), {key: tuple(each) for key, each in glosses.items()}, coverage
    )


def _give_variants_senses(entries: Sequence[DictionaryEntry]) -> None:
    """A variant with no category of its own takes its main entry's senses."""
    by_key = {key: entry for entry in reversed(entries) for key in entry.keys}
    for _ in range(3):  # The main entry may be a variant too.
        for entry in entries:
            if entry.variant_of and not any(sense.categories for sense in entry.senses):
                mains = [by_key[key] for key in entry.variant_of if key in by_key]
                senses = [sense for main in mains for sense in main.senses]
                entry.senses = list({id(each): each for each in senses}.values()) or entry.senses


def _headwords(entry: DictionaryEntry) -> Iterator[tuple[Headword, list[Translation]]]:
    """Each form with each category, and the glosses of the senses that have that category."""
    meanings: dict[str, list[Translation]] = defaultdict(list)
    last = [""]
    for sense in entry.senses:  # A sense with no category goes on with the one before.
        last = list(filter(None, map(stated, sense.categories))) or last
        given = [each for each in sense.glosses if each.text.strip()] or sense.definitions
        for category in last:
            meanings[category] += [
                each._replace(text=squeeze(each.text)) for each in given if each.text.strip()
            ]
    if len(meanings) > 1 and not meanings.get(""):
        meanings.pop("", None)
    for typed in dict.fromkeys(map(squeeze, entry.forms)):
        form = re.sub(r"(?<=.)[₀-₉]+$|^\*(?=\w)", "", typed)
        bare = form.strip("-=") or form
        shown = "suffix" if form.startswith("-") else "prefix" if form.endswith("-") else "word"
        shown = "word" if bare == form else "clitic" if "=" in form else shown
        for category, glosses in (meanings or {"": []}).items():
            named = _AFFIX_KINDS.get(category.casefold().rstrip("."))
            yield Headword(word_key(bare), category, entry.kind or named or shown), glosses


def _with_bound_stems(headwords: Iterable[Headword]) -> list[Headword]:
    """Where most verbs have a hyphen, they are stems. Where few do, those are verbal affixes."""
    found = list(headwords)
    sizes = Counter(each.category for each in found)
    hyphenated = Counter(each.category for each in found if each.kind in ("prefix", "suffix"))
    stems = {c for c, n in hyphenated.items() if 2 * n > sizes[c] and is_known_category(c)}
    return [each._replace(kind="word") if each.category in stems else each for each in found]
