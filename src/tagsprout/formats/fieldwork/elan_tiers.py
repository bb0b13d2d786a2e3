"""The tiers of an ELAN file, and the part that each plays.

ELAN gives tiers no meaning, so their parts come from their structure and from the names that
Toolbox, FLEx and common templates give them.
"""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from tagsprout.core.errors import TagsproutError, UnclearPartError
from tagsprout.formats.category_names import is_known_category
from tagsprout.formats.decoding import Original
from tagsprout.formats.fieldwork.timing import Interval, mostly_paired, pair_by_time
from tagsprout.formats.languages import translation_language
from tagsprout.formats.words import BOUNDARIES, squeeze
from tagsprout.formats.xmltree import Element, leaves

MAX_TIERS = 1000
MAX_TIER_DEPTH = 50
OUR_TAGS = "tagsprout-tags"
_KIND = "an ELAN file"
_SUBDIVISIONS = ("Symbolic_Subdivision", "Time_Subdivision", "Included_In")
# The first role that has a word of the tier's name is its role: `word-gls` is a gloss.
_ROLES = {
    "category": "ps pos upos msa category p",
    "translation": "ft fte tf translation translations free trad traducción traduction tl lit",
    "gloss": "ge gl gls gloss glosses gn g",
    "headword": "cf lemma lemmas lx headword",
    "title": "title",
    "other": "nt note notes comment comments source hn language paragraph",
    "reference": "ref segnum id",
    "morph": "mb morph morphs morpheme morphemes m",
    "word": "wd word words token tokens tok mot w",
    "text": "tx txt text transcription transcript trs utterance sentence orth phrase t",
}
# ELAN names a tier from FLEx by its speaker, element, type of item and language.
_FLEX_NAME = re.compile(
    r"(?:(?P<speaker>.*)_)?(?P<element>interlinear-text|paragraph|phrase|word|morph"
    r"|Transcription|Translation)-(?P<item>[A-Za-z]+)(?:-(?P<language>.+))?"
)
_FLEX_ROLES = {
    "interlinear-text": {"title": "title"},
    "phrase": {"txt": "text", "gls": "translation", "lit": "translation", "segnum": "reference"},
    "word": {"txt": "word", "gls": "gloss", "pos": "category"},
    "morph": {"txt": "morph", "gls": "gloss", "msa": "category", "cf": "headword", "type": "kind"},
    "Transcription": {"txt": "text"},
    "Translation": {"gls": "translation"},
}
_OUTLINE = ("TIME_SLOT", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE", "CONSTRAINT")
_ANNOTATIONS = ("ALIGNABLE_ANNOTATION", "REF_ANNOTATION")
_START = attrgetter("start")

_Cell = tuple[dict[str, str], str]  # An annotation's attributes and value.


class Annotation(NamedTuple):
    id: str
    value: str
    parent: str  # Empty where only its time says what it belongs to.
    previous: str
    start: float
    end: float


@dataclass(eq=False)
class Tier:
    element: Element
    constraint: str
    annotations: list[Annotation]
    parent: "Tier | None" = None
    children: list["Tier"] = field(default_factory=list)
    read_as: str = ""  # Set once something has been taken from it.

    @cached_property
    def name(self) -> str:
        return self.element.get("TIER_ID")

    @cached_property
    def kind(self) -> str:
        return self.element.get("LINGUISTIC_TYPE_REF")

    @cached_property
    def speaker(self) -> str:
        from_flex = _FLEX_NAME.fullmatch(self.name)
        named = from_flex["speaker"] if from_flex else self.name.partition("@")[2]
        return self.element.get("PARTICIPANT") or named or ""

    @cached_property
    def language(self) -> str:
        from_flex = _FLEX_NAME.fullmatch(self.name)
        named = (
            from_flex["language"]
            if from_flex
            else translation_language(self.name.partition("@")[0])
        )
        return named or self.element.get("LANG_REF")

    @property
    def may_translate(self) -> bool:
        """Whether it hangs from no tier, and is named as a translation or for a language."""
        named = translation_language(self.name.partition("@")[0]) is not None
        return not self.parent and (self.role == "translation" or (named and not self.role))

    @property
    def intervals(self) -> list[Interval]:
        return [(each.start, each.end) for each in self.annotations if each.value]

    @cached_property
    def divides(self) -> bool:
        return self.constraint in _SUBDIVISIONS

    @cached_property
    def has_text(self) -> bool:
        return any(annotation.value for annotation in self.annotations)

    @cached_property
    def role(self) -> str:
        """What its name says, or else what its place and its values show."""
        if self.named_role or not (self.parent and self.has_text) or self.holds_words:
            return self.named_role
        of_words = self.parent.holds_words or self.parent.role == "morph"
        if self.divides:
            values = [annotation.value for annotation in self.annotations]
            is_morph = self.parent.holds_words or (_has_affixes(values) and not of_words)
            return "morph" if is_morph else ""
        return self._role_under_words() if of_words else self._role_under_speech(self.parent)

    def _role_under_words(self) -> str:
        values = [annotation.value for annotation in self.annotations if annotation.value]
        taken = {tier.named_role for tier in self.parent.children} if self.parent else set()
        if sum(map(is_known_category, values[:500])) > len(values[:500]) / 2:
            return "other" if "category" in taken else "category"
        wordy = sum(any(map(str.isalpha, value)) for value in values) > len(values) / 2
        return (
            "gloss"
            if wordy and "gloss" not in taken and self._differs_from(self.parent)
            else "other"
        )

    def _role_under_speech(self, parent: "Tier") -> str:
        """A translation goes with most utterances, is about as long, and has other words."""
        beside = (tier for tier in parent.children if tier.named_role == "text")
        speech = parent if parent.role in ("text", "") and parent.has_text else next(beside, None)
        if speech is None:
            return ""
        if translation_language(self.name.partition("@")[0]) is not None:
            return "translation"
        own, theirs = ([a.value for a in tier.annotations if a.value] for tier in (self, speech))
        ratio = sum(map(len, own)) / max(sum(map(len, theirs)), 1)
        is_prose = sum(" " in value for value in own) > len(own) / 2
        matches = len(own) > len(theirs) / 2 and 0.5 < ratio < 4 and is_prose
        return "translation" if matches and self._differs_from(speech) else ""

    def _differs_from(self, other: "Tier | None") -> bool:
        """Whether it is in another language, and not another spelling of the same words."""
        own, theirs = (
            {
                run
                for each in tier.annotations[:50]
                for run in re.findall(r"(?=(\w{3}))", each.value.casefold())
            }
            for tier in (self, other or self)
        )
        return len(own & theirs) < 0.25 * min(len(own), len(theirs))

    @cached_property
    def named_role(self) -> str:
        if self.kind == OUR_TAGS:
            return OUR_TAGS
        if from_flex := _FLEX_NAME.fullmatch(self.name):
            return _FLEX_ROLES.get(from_flex["element"], {}).get(from_flex["item"], "other")
        for label in (self.name.partition("@")[0], self.kind):
            words = re.findall(r"[^\W\d_]+", label.casefold())
            for role, names in _ROLES.items():
                # A lone letter in a longer name is a speaker's initial.
                if any(w in names.split() and (len(w) > 1 or len(words) == 1) for w in words):
                    return role
        return ""

    @cached_property
    def holds_words(self) -> bool:
        if self.parent and self.parent.holds_words and not self.named_role:
            return False
        values = [annotation.value for annotation in self.annotations if annotation.value]
        if not (self.parent and self.divides and values):
            return False
        if self.named_role in ("word", "text") and self.constraint == "Symbolic_Subdivision":
            return (
                self.named_role == "word"
                or sum(" " in value for value in values) <= len(values) / 10
            )
        if self.named_role not in ("word", "text", ""):
            return False
        if not self.named_role and _has_affixes(values):
            return False
        written = {word for above in self.parent.annotations for word in above.value.split()}
        return self.named_role == "word" or sum(value in written for value in values) > 0.6 * len(
            values
        )

    @cached_property
    def children_by_role(self) -> dict[str, list["Tier"]]:
        found: dict[str, list[Tier]] = {}
        for child in self.children:
            found.setdefault(child.role, []).append(child)
        return found

    def under(self, parent: Annotation) -> list[Annotation]:
        return self._by_parent.get(parent.id, [])

    @cached_property
    def _by_parent(self) -> dict[str, list[Annotation]]:
        groups = defaultdict(list)
        parents = sorted(self.parent.annotations if self.parent else [], key=_START)
        at = 0
        for annotation in sorted(self.annotations, key=_START):
            while at + 1 < len(parents) and parents[at + 1].start <= annotation.start:
                at += 1
            groups[annotation.parent or (parents[at].id if parents else "")].append(annotation)
        return {parent: _in_order(group) for parent, group in groups.items()}


def _has_affixes(values: Sequence[str]) -> bool:
    marked = (v.startswith(BOUNDARIES) != v.endswith(BOUNDARIES) for v in values)
    return sum(marked) > len(values) / 10


def _in_order(siblings: list[Annotation]) -> list[Annotation]:
    """Follow the links of a symbolic subdivision, where they form one chain."""
    if len(siblings) == 1:
        return siblings
    following = {annotation.previous: annotation for annotation in siblings}
    chain, last = [], ""
    while last in following:
        chain.append(following.pop(last))
        last = chain[-1].id
    return chain if len(chain) == len(siblings) else siblings


class Outline(NamedTuple):
    tiers: list[Tier]
    declarations: list[Element]  # Types, locales, languages and constraints, in the file's order.


def read_outline(original: Original) -> Outline:
    found: dict[str, list[Element]] = defaultdict(list)
    cells: list[list[_Cell]] = [[]]  # By tier.
    for element in leaves(original, "ANNOTATION_DOCUMENT", {*_OUTLINE, *_ANNOTATIONS}, _KIND):
        if element.name in _ANNOTATIONS:
            cells[-1].append((element.attributes, squeeze(element.text.strip(" \t\n"))))
        elif element.name == "TIER":
            found["TIER"].append(element.emptied())
            cells.append([])
        else:
            found[element.name if element.name == "TIME_SLOT" else ""].append(element)
    if len(found["TIER"]) > MAX_TIERS:
        raise TagsproutError(
            f"There are over {MAX_TIERS:,} tiers.", "Export only the tiers you need.", original.path
        )
    slots = ((slot.get("TIME_SLOT_ID"), slot.get("TIME_VALUE")) for slot in found["TIME_SLOT"])
    times = {name: float(time) for name, time in slots if time.isdecimal() and len(time) < 13}
    constraints = {kind.get("LINGUISTIC_TYPE_ID"): kind.get("CONSTRAINTS") for kind in found[""]}
    tiers = [
        Tier(tier, constraints.get(tier.get("LINGUISTIC_TYPE_REF"), ""), _annotations(own, times))
        for tier, own in zip(found["TIER"], cells, strict=False)
    ]
    by_name = {tier.name: tier for tier in tiers}
    for tier in tiers:
        if parent := by_name.get(tier.element.get("PARENT_REF")):
            if tier in lineage(parent):
                cause = f"The tier '{tier.name}' descends from itself."
                raise TagsproutError(cause, f"Save it again as {_KIND}.", original.path)
            tier.parent = parent
            parent.children.append(tier)
    if any(len(list(lineage(tier))) > MAX_TIER_DEPTH for tier in tiers):
        cause = f"The tiers are nested deeper than the limit of {MAX_TIER_DEPTH}."
        raise TagsproutError(cause, f"Save it again as {_KIND}.", original.path)
    return Outline(tiers, found[""])


def _annotations(cells: list[_Cell], times: dict[str, float]) -> list[Annotation]:
    """A time slot with no time takes the one before it, which keeps the file's order."""
    annotations, now = [], 0.0
    for attributes, value in cells:
        get = attributes.get
        start = times.get(get("TIME_SLOT_REF1", ""), now)
        now = times.get(get("TIME_SLOT_REF2", ""), start)
        links = get("ANNOTATION_REF", ""), get("PREVIOUS_ANNOTATION", "")
        annotations.append(Annotation(get("ANNOTATION_ID", ""), value, *links, start, now))
    return annotations


def lineage(tier: Tier | None) -> Iterator[Tier]:
    while tier:
        yield tier
        tier = tier.parent


def choose_tiers(tiers: Sequence[Tier], wanted: str | None, path: Path) -> list[Tier]:
    """The tiers that `wanted` names, or else each speaker's transcription, if that is clear."""
    usable = [tier for tier in tiers if tier.has_text]
    if not usable:
        raise TagsproutError("No tier of this file has any text.", "Leave the file out.", path)
    chosen = _named(usable, wanted) if wanted else _transcriptions(usable)
    if not chosen:
        listed = ", ".join(f"'{tier.name}'" for tier in usable[:30])
        cause = f"No tier with text is called '{wanted}'." if wanted else "The tier is not clear."
        raise UnclearPartError(
            f"{cause} The tiers are {listed}.",
            "Name the transcription with `tier=`; separate several with commas.",
            path,
        ).offering("tier", (tier.name for tier in usable))
    # A tier below a chosen one repeats its speech.
    return [tier for tier in chosen if not any(above in chosen for above in lineage(tier.parent))]


def _named(tiers: Sequence[Tier], wanted: str) -> list[Tier]:
    """By name, by name before `@speaker`, by a pattern with `*`, or else by linguistic type."""
    chosen: list[Tier] = []
    whole = any(tier.name == wanted for tier in tiers)
    for name in [wanted] if whole else map(str.strip, wanted.split(",")):
        pattern = name.casefold().replace("[", "[[]")
        found = (
            [tier for tier in tiers if tier.name == name]
            or [tier for tier in tiers if tier.name.partition("@")[0] == name]
            or [tier for tier in tiers if fnmatch.fnmatchcase(tier.name.casefold(), pattern)]
            or [tier for tier in tiers if tier.kind == name]
        )
        if not found:
            return []
        chosen += found
    return [tier for tier in tiers if tier in chosen]


def _transcriptions(tiers: Sequence[Tier]) -> list[Tier]:
    def is_speech(tier: Tier) -> bool:
        return tier.has_text and tier.role in ("text", "word", "")

    found = [tier for tier in tiers if is_speech(tier)]
    found = [tier for tier in found if not any(map(is_speech, lineage(tier.parent)))]
    found = [tier for tier in found if tier.role or not tier.parent] or found
    # `English` may be somebody's speech, unless it runs beside another tier.
    timed = [list(lineage(tier))[-1] for tier in found if not tier.may_translate]
    spoken = [sorted((each.start, each.end) for each in tier.annotations) for tier in timed]
    found = [
        tier
        for tier in found
        if not (tier.may_translate and mostly_paired(pair_by_time(tier.intervals, spoken)))
    ]
    found = [tier for tier in found if tier.speaker] or found
    by_speaker = defaultdict(list)
    for tier in found:
        by_speaker[tier.speaker].append(tier)
    chosen = []
    for own in by_speaker.values():
        named = [t for t in own if t.role == "text"] or [t for t in own if t.role] or own
        if len(named) > 1:
            return []
        chosen += named
    return chosen
