"""Tags written into a copy of an ELAN file, as tiers of their own."""

from collections import defaultdict
from functools import cache
from html import escape
from itertools import count, islice, repeat
from pathlib import Path
from xml.sax.saxutils import quoteattr

from tagsprout.core.errors import TagsproutError
from tagsprout.formats.decoding import Edit, Original, read_bytes
from tagsprout.formats.fieldwork.elan import OUR_WORDS, FilePlaces, TierPlace, with_our_tag
from tagsprout.formats.fieldwork.elan_tiers import (
    OUR_TAGS,
)
from tagsprout.formats.fieldwork.interlinear import Utterance
from tagsprout.formats.fieldwork.tagged import TaggedDocument
from tagsprout.formats.words import Word, squeeze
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
    as_read, read_word = [], cache(_new_word)
    for span, word_spans, (utterance, words, read) in places.utterances:
        if words:
            tags = [tagged.marked(each) if each else "" for each in map(tagged.words, word_spans)]
            new.add_tags(words.element, words.element.get("TIER_ID"), words.ids, tags)
            ours = words.element.get("LINGUISTIC_TYPE_REF") == OUR_WORDS
            read = list(map(with_our_tag, read, map(squeeze, tags), repeat(ours)))
        elif tokens := tagged.tokens(span):
            forms, tags = list(map(tagged.form, tokens)), [tagged.marked([at]) for at in tokens]
            name, ids = new.add_words(utterance, forms)
            new.add_tags(utterance.element, name, ids, tags)
            read = list(map(read_word, forms, tags))
        as_read.append(Utterance(tagged.document.text[slice(*span)], read))
    if not (new.earlier or places.outline.regroups):
        tagged.as_read.extend(as_read)
    return original.edited(new.edits(), "xmlcharrefreplace")


def _new_word(form: str, tag: str) -> Word:
    return with_our_tag(Word(squeeze(form)), squeeze(tag), in_our_tier=True)


class _NewTiers:
    """Our ids are not of ELAN's form `a12`, so its count of used ids can stay as it is."""

    def __init__(self, original: Original, outline: FilePlaces) -> None:
        self.original, self.outline = original, outline
        self.earlier = [t for t in outline.tiers if t.get("LINGUISTIC_TYPE_REF") == OUR_TAGS]
        self.names = {tier.get("TIER_ID") for tier in outline.tiers if tier not in self.earlier}
        self.free_ids = (own for n in count(1) if (own := f"tagsprout{n}") not in outline.our_ids)
        self.indent = indent_of(original, outline.tiers[-1])
        self.opening = f'    <ANNOTATION>{self.indent}        <REF_ANNOTATION ANNOTATION_ID="'
        self.closing = cache(self._closing)
        # By the tier's name, type, parent and participant.
        self.annotations: dict[tuple[str, str, str, str], list[str]] = defaultdict(list)

    def add_words(self, utterance: TierPlace, forms: list[str]) -> tuple[str, list[str]]:
        """Returns the names of their tier and of their annotations."""
        ids = list(islice(self.free_ids, len(forms)))
        links = ["", *[f' PREVIOUS_ANNOTATION="{own}"' for own in ids[:-1]]]
        parent, tier = escape(utterance.ids[0]), utterance.element
        markup = [
            f'{self.opening}{own}" ANNOTATION_REF="{parent}"{link}{self.closing(form)}'
            for own, link, form in zip(ids, links, forms, strict=True)
        ]
        return self._add(tier, OUR_WORDS, tier.get("TIER_ID"), markup), ids

    def add_tags(self, speaker: Element, word_tier: str, words: list[str], tags: list[str]) -> None:
        """An empty tag is left out."""
        words = words if "".join(words).isalnum() else list(map(escape, words))
        markup = [
            f'{self.opening}tagsprout-tag-{word}" ANNOTATION_REF="{word}"{self.closing(tag)}'
            for word, tag in zip(words, tags, strict=False)
            if tag
        ]
        if markup:
            self._add(speaker, OUR_TAGS, word_tier, markup)

    def _add(self, speaker: Element, kind: str, parent: str, markup: list[str]) -> str:
        name = f"{kind}@{parent.removeprefix(OUR_WORDS + '@')}"
        while name in self.names:
            name += "+"
        tier = name, kind, parent, speaker.get("PARTICIPANT")
        self.annotations[tier].append(self.indent.join(markup))
        return name

    def _closing(self, value: str) -> str:
        """What follows an annotation's attributes."""
        line = f"{self.indent}    "
        return (
            f">{line}        <ANNOTATION_VALUE>{escape(value, quote=False)}</ANNOTATION_VALUE>"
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
