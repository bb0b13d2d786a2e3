"""Tags written into a copy of an ELAN file, as tiers of their own."""

from collections import defaultdict
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from tagsprout.core.errors import TagsproutError
from tagsprout.core.garbage import collector_paused
from tagsprout.formats.decoding import Edit, Original, read_bytes
from tagsprout.formats.fieldwork.elan import OUR_WORDS, Place, turns_of
from tagsprout.formats.fieldwork.elan_tiers import (
    OUR_TAGS,
    Outline,
    Tier,
    choose_tiers,
    read_outline,
)
from tagsprout.formats.fieldwork.interlinear import (
    Transcript,
)
from tagsprout.formats.fieldwork.tagged import TaggedDocument
from tagsprout.formats.xmltree import decode_xml, insert_after, remove

_OUR_CONSTRAINTS = {OUR_WORDS: "Symbolic_Subdivision", OUR_TAGS: "Symbolic_Association"}


@collector_paused()
def write_elan(path: Path, tagged: TaggedDocument, tier: str | None = None) -> bytes:
    """The file, with a tier of tags under each tier of words, which is added where it lacks."""
    original = decode_xml(read_bytes(path), path)
    outline = read_outline(original)
    turns = turns_of(choose_tiers(outline.tiers, tier, path))
    transcript = Transcript.of([turn.utterance for turn in turns])
    new = _NewTiers(outline)
    for turn, span, word_spans in zip(turns, transcript.spans, transcript.word_spans, strict=True):
        for (word_tier, word), word_span in zip(turn.words, word_spans, strict=False):
            if tokens := tagged.words(word_span):
                new.add_tag(word_tier, word_tier.name, word.id, tagged.marked(tokens))
        if not turn.words:
            previous = ""
            for token in tagged.tokens(span):
                name, previous = new.add_word(turn.place, previous, tagged.form(token))
                new.add_tag(turn.place.tier, name, previous, tagged.marked([token]))
    return original.edited(new.edits(original), "xmlcharrefreplace")


class _NewTiers:
    """Our ids are not of ELAN's form `a12`, so its count of used ids can stay as it is."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.names = {tier.name for tier in outline.tiers if tier.kind != OUR_TAGS}
        self.ids = {each.id for tier in outline.tiers for each in tier.annotations}
        # By the tier's name, type, parent and participant.
        self.annotations: dict[tuple[str, str, str, str], list[str]] = defaultdict(list)
        self.count = 0

    def add_word(self, utterance: Place, previous: str, form: str) -> tuple[str, str]:
        """Returns the names of its tier and of its annotation."""
        self.count += 1
        while (own := f"tagsprout{self.count}") in self.ids:
            self.count += 1
        link = f' PREVIOUS_ANNOTATION="{previous}"' if previous else ""
        markup = _annotation(own, utterance.annotation.id, form, link)
        return self._add(utterance.tier, OUR_WORDS, utterance.tier.name, markup), own

    def add_tag(self, speaker: Tier, word_tier: str, word: str, tag: str) -> None:
        self._add(speaker, OUR_TAGS, word_tier, _annotation(f"tagsprout-tag-{word}", word, tag))

    def _add(self, speaker: Tier, kind: str, parent: str, markup: list[str]) -> str:
        name = f"{kind}@{parent.removeprefix(OUR_WORDS + '@')}"
        while name in self.names:
            name += "+"
        self.annotations[name, kind, parent, speaker.element.get("PARTICIPANT")] += markup
        return name

    def edits(self, original: Original) -> list[Edit]:
        tiers = self.outline.tiers
        lines = []
        for (name, kind, parent, participant), markup in self.annotations.items():
            speaker = f" PARTICIPANT={quoteattr(participant)}" if participant else ""
            family = f"PARENT_REF={quoteattr(parent)}{speaker} TIER_ID={quoteattr(name)}"
            lines += [f'<TIER LINGUISTIC_TYPE_REF="{kind}" {family}>', *markup, "</TIER>"]
        parents = {parent for _, _, parent, _ in self.annotations}
        earlier = [t for t in tiers if t.kind == OUR_TAGS and t.parent and t.parent.name in parents]
        return [
            *(remove(original, tier.element) for tier in earlier),
            insert_after(original, tiers[-1].element, lines),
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


def _annotation(own: str, parent: str, value: str, link: str = "") -> list[str]:
    identity = f"ANNOTATION_ID={quoteattr(own)} ANNOTATION_REF={quoteattr(parent)}{link}"
    return [
        "    <ANNOTATION>",
        f"        <REF_ANNOTATION {identity}>",
        f"            <ANNOTATION_VALUE>{escape(value)}</ANNOTATION_VALUE>",
        "        </REF_ANNOTATION>",
        "    </ANNOTATION>",
    ]
