"""Tags written into a copy of an ELAN file, as tiers of their own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from html import escape
from itertools import count, islice, repeat, starmap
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

_Run = tuple[list[str], list[str], list[str]]  # Annotations' parents, own ids and values.


@collector_paused()
def write_elan(path: Path, tagged: TaggedDocument, **reading: str | None) -> Iterable[bytes]:
    """The file, with a tier of tags under each tier of words, which is added where it lacks.

    The options for `reading` have done their work already.
    """
    original = decode_xml(read_bytes(path), path)
    places = tagged.places_in(original)
    new = _NewTiers(original, places.outline)
    as_read, read_word, with_tag = [], cache(_new_word), cache(_with_tag)
    written, text = tagged.words(places.word_spans), tagged.document.text
    turns = zip(places.spans.tolist(), tagged.tokens(places.spans), places.markup, strict=True)
    for (start, end), tokens, (utterance, words, read) in turns:
        own = list(islice(written, len(read)))
        if words:
            tags = list(map(tagged.marked, own))
            new.add_tags(words.element, words.element.get("TIER_ID"), words.ids, tags)
            ours = words.element.get("LINGUISTIC_TYPE_REF") == OUR_WORDS
            read = list(map(with_tag, read, tags, repeat(ours)))
        elif tokens:
            part = slice(tokens.start, tokens.stop)
            forms, tags = tagged.forms[part], tagged.marks[part]
            name, ids = new.add_words(utterance, forms)
            new.add_tags(utterance.element, name, ids, tags)
            read = list(map(read_word, forms, tags))
        as_read.append(Utterance(text[start:end], read))
    if not (new.earlier or places.outline.regroups):
        tagged.as_read.extend(as_read)
    return original.edited(new.edits(), "xmlcharrefreplace")


def _new_word(form: str, tag: str) -> Word:
    return _with_tag(Word(squeeze(form)), tag, in_our_tier=True)


def _with_tag(word: Word, tag: str, in_our_tier: bool) -> Word:
    return with_our_tag(word, squeeze(tag), in_our_tier)


class _NewTiers:
    """Our ids are not of ELAN's form `a12`, so its count of used ids can stay as it is."""

    def __init__(self, original: Original, outline: FilePlaces) -> None:
        self.original, self.outline = original, outline
        self.earlier = [t for t in outline.tiers if t.get("LINGUISTIC_TYPE_REF") == OUR_TAGS]
        self.names = {tier.get("TIER_ID") for tier in outline.tiers if tier not in self.earlier}
        self.free_ids = (own for n in count(1) if (own := f"tagsprout{n}") not in outline.our_ids)
        self.indent = indent_of(original, outline.tiers[-1])
        line = f"{self.indent}    "
        self.opening = f'{line}<ANNOTATION>{line}    <REF_ANNOTATION ANNOTATION_ID="'
        self.closing = cache(self._closing)
        # Each utterance's, by the tier's name, type, parent and participant. Their markup is a
        # hundred times as long as the words, so it is only made as it is written.
        self.annotations: dict[tuple[str, str, str, str], list[_Run]] = defaultdict(list)

    def add_words(self, utterance: TierPlace, forms: list[str]) -> tuple[str, list[str]]:
        """Returns the names of their tier and of their annotations."""
        ids = list(islice(self.free_ids, len(forms)))
        tier, run = utterance.element, (utterance.ids, ids, forms)
        return self._add(tier, OUR_WORDS, tier.get("TIER_ID"), run), ids

    def add_tags(self, speaker: Element, word_tier: str, words: list[str], tags: list[str]) -> None:
        if any(tags):
            self._add(speaker, OUR_TAGS, word_tier, (words, [], tags))

    def _words(self, utterance: list[str], ids: list[str], forms: list[str]) -> str:
        first = f'" ANNOTATION_REF="{escape(utterance[0])}'
        later, opening = f'{first}" PREVIOUS_ANNOTATION="', self.opening
        closings = map(self.closing, forms)
        markup = [f"{opening}{ids[0]}{first}{next(closings)}"]
        rest = zip(ids[1:], ids, closings, strict=False)
        markup += [f"{opening}{own}{later}{previous}{closing}" for own, previous, closing in rest]
        return "".join(markup)

    def _tags(self, words: list[str], _: list[str], tags: list[str]) -> str:
        """An empty tag is left out."""
        words = words if "".join(words).isalnum() else list(map(escape, words))
        opening, closing = f"{self.opening}tagsprout-tag-", self.closing
        markup = [
            f'{opening}{word}" ANNOTATION_REF="{word}{closing(tag)}'
            for word, tag in zip(words, tags, strict=False)
            if tag
        ]
        return "".join(markup)

    def _add(self, speaker: Element, kind: str, parent: str, run: _Run) -> str:
        name = f"{kind}@{parent.removeprefix(OUR_WORDS + '@')}"
        while name in self.names:
            name += "+"
        tier = name, kind, parent, speaker.get("PARTICIPANT")
        self.annotations[tier].append(run)
        return name

    def _closing(self, value: str) -> str:
        """What follows the value of an annotation's last attribute."""
        line = f"{self.indent}    "
        return (
            f'">{line}        <ANNOTATION_VALUE>{escape(value, quote=False)}</ANNOTATION_VALUE>'
            f"{line}    </REF_ANNOTATION>{line}</ANNOTATION>"
        )

    def _markup(self) -> Iterator[str]:
        for (name, kind, parent, participant), runs in self.annotations.items():
            speaker = f" PARTICIPANT={quoteattr(participant)}" if participant else ""
            family = f"PARENT_REF={quoteattr(parent)}{speaker} TIER_ID={quoteattr(name)}"
            yield f'{self.indent}<TIER LINGUISTIC_TYPE_REF="{kind}" {family}>'
            yield from starmap(self._words if kind == OUR_WORDS else self._tags, runs)
            yield f"{self.indent}</TIER>"

    def edits(self) -> list[Edit]:
        original, end = self.original, self.outline.tiers[-1].end
        parents = {parent for _, _, parent, _ in self.annotations}
        return [
            *(remove(original, tier) for tier in self.earlier if tier.get("PARENT_REF") in parents),
            Edit(end, end, self._markup()),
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
