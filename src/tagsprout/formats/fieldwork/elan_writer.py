"""Tags written into a copy of an ELAN file, as tiers of their own."""

from collections import defaultdict
from collections.abc import Iterable
from html import escape
from itertools import count
from pathlib import Path
from xml.sax.saxutils import quoteattr

from tagsprout.core.errors import TagsproutError
from tagsprout.formats.decoding import Edit, Original, read_bytes
from tagsprout.formats.fieldwork.elan import OUR_WORDS, FilePlaces, TierPlace
from tagsprout.formats.fieldwork.elan_tiers import (
    OUR_TAGS,
)
from tagsprout.formats.fieldwork.tagged import TaggedDocument
from tagsprout.formats.xmltree import (
    Element,
    collector_paused,
    decode_xml,
    indent_of,
    insert_after,
    remove,
)

_OUR_CONSTRAINTS = {OUR_WORDS: "Symbolic_Subdivision", OUR_TAGS: "Symbolic_Association"}


@collector_paused()
def write_elan(path: Path, tagged: TaggedDocument, **reading: str | None) -> bytes:
    """The file, with a tier of tags under each tier of words, which is added where it lacks.

    The options for `reading` have done their work already.
    """
    original = decode_xml(read_bytes(path), path)
    places = tagged.places_in(original)
    new = _NewTiers(original, places.outline)
    for span, word_spans, (utterance, words) in places.utterances:
        if words:
            found = zip(words.ids, map(tagged.words, word_spans), strict=False)
            tags = [(word, tagged.marked(tokens)) for word, tokens in found if tokens]
            new.add_tags(words.element, words.element.get("TIER_ID"), tags)
        elif tokens := tagged.tokens(span):
            name, ids = new.add_words(utterance, map(tagged.form, tokens))
            tags = [(word, tagged.marked([token])) for word, token in zip(ids, tokens, strict=True)]
            new.add_tags(utterance.element, name, tags)
    return original.edited(new.edits(), "xmlcharrefreplace")


class _NewTiers:
    """Our ids are not of ELAN's form `a12`, so its count of used ids can stay as it is."""

    def __init__(self, original: Original, outline: FilePlaces) -> None:
        self.original, self.outline = original, outline
        self.earlier = [t for t in outline.tiers if t.get("LINGUISTIC_TYPE_REF") == OUR_TAGS]
        self.names = {tier.get("TIER_ID") for tier in outline.tiers if tier not in self.earlier}
        self.free_ids = (own for n in count(1) if (own := f"tagsprout{n}") not in outline.our_ids)
        self.indent = indent_of(original, outline.tiers[-1])
        # By the tier's name, type, parent and participant.
        self.annotations: dict[tuple[str, str, str, str], list[str]] = defaultdict(list)

    def add_words(self, utterance: TierPlace, forms: Iterable[str]) -> tuple[str, list[str]]:
        """Returns the names of their tier and of their annotations."""
        ids: list[str] = []
        markup = []
        for form, own in zip(forms, self.free_ids, strict=False):
            link = f' PREVIOUS_ANNOTATION="{ids[-1]}"' if ids else ""
            markup.append(self._annotation(own, utterance.ids[0], form, link))
            ids.append(own)
        return self._add(
            utterance.element, OUR_WORDS, utterance.element.get("TIER_ID"), markup
        ), ids

    def add_tags(self, speaker: Element, word_tier: str, tags: list[tuple[str, str]]) -> None:
        if markup := [self._annotation(f"tagsprout-tag-{word}", word, tag) for word, tag in tags]:
            self._add(speaker, OUR_TAGS, word_tier, markup)

    def _add(self, speaker: Element, kind: str, parent: str, markup: list[str]) -> str:
        name = f"{kind}@{parent.removeprefix(OUR_WORDS + '@')}"
        while name in self.names:
            name += "+"
        self.annotations[name, kind, parent, speaker.get("PARTICIPANT")] += markup
        return name

    def _annotation(self, own: str, parent: str, value: str, link: str = "") -> str:
        line = f"{self.indent}    "
        identity = f'ANNOTATION_ID="{escape(own)}" ANNOTATION_REF="{escape(parent)}"{link}'
        return (
            f"    <ANNOTATION>{line}    <REF_ANNOTATION {identity}>"
            f"{line}        <ANNOTATION_VALUE>{escape(value, quote=False)}</ANNOTATION_VALUE>"
            f"{line}    </REF_ANNOTATION>{line}</ANNOTATION>"
        )

    def edits(self) -> list[Edit]:
        lines, original = [], self.original
        for (name, kind, parent, participant), markup in self.annotations.items():
            speaker = f" PARTICIPANT={quoteattr(participant)}" if participant else ""
            family = f"PARENT_REF={quoteattr(parent)}{speaker} TIER_ID={quoteattr(name)}"
            lines += [f'<TIER LINGUISTIC_TYPE_REF="{kind}" {family}>', *markup, "</TIER>"]
        parents = {parent for _, _, parent, _ in self.annotations}
        return [
            *(remove(original, tier) for tier in self.earlier if tier.get("PARENT_REF") in parents),
            insert_after(original, self.outline.tiers[-1], lines),
            *self._declare(original, {kind for _, kind, _, _ in self.annotations}),
        ]

    def _declare(self, original: Original, kinds: set[str]) -> list[Edit]:
        """ELAN's schema wants types after the other types, and constraints after languages."""
        declared = self.outline.declarations
        types = [element for element in declared if element.name == "LINGUISTIC_TYPE"]
        if not types:
            cause = "The file declares no linguistic type."
            raise TagsproutError(cause, "Open it in ELAN and save it again.", original.path)
        known = {each.get("LINGUISTIC_TYPE_ID") or each.get("STEREOTYPE") for each in declared}
        new_types = [
            f'<LINGUISTIC_TYPE CONSTRAINTS="{_OUR_CONSTRAINTS[kind]}" GRAPHIC_REFERENCES="false" '
            f'LINGUISTIC_TYPE_ID="{kind}" TIME_ALIGNABLE="false"/>'
            for kind in sorted(kinds - known)
        ]
        missing = sorted({_OUR_CONSTRAINTS[kind] for kind in kinds} - known)
        constraints = [
            f'<CONSTRAINT DESCRIPTION="{name}" STEREOTYPE="{name}"/>' for name in missing
        ]
        return [
            insert_after(original, types[-1], new_types),
            insert_after(original, declared[-1], constraints),
        ]
