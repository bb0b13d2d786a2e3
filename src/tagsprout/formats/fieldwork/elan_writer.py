"""Tags written into a copy of an ELAN file, as tiers of their own."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from html import escape
from itertools import compress, count, filterfalse, islice, repeat
from pathlib import Path
from xml.sax.saxutils import quoteattr

from tagsprout.core.arrays import Ints
from tagsprout.core.document import Document
from tagsprout.core.errors import TagsproutError
from tagsprout.formats.cells import offsets_of
from tagsprout.formats.decoding import Edit, Original, read_bytes
from tagsprout.formats.fieldwork.elan import OUR_WORDS, FilePlaces, TierPlace, with_our_tag
from tagsprout.formats.fieldwork.elan_tiers import (
    OUR_TAGS,
)
from tagsprout.formats.fieldwork.interlinear import (
    Transcript,
    Utterance,
    is_all_tokens,
    with_analyses,
)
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

_REFERENCE, _PREVIOUS = b'" ANNOTATION_REF="', b'" PREVIOUS_ANNOTATION="'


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
    same_tokens = not any(turn.words for turn in places.markup) and is_all_tokens(tagged.document)
    turns = zip(places.spans.tolist(), tagged.tokens(places.spans), places.markup, strict=True)
    for (start, end), tokens, (utterance, words, read) in turns:
        own = list(islice(written, len(read)))
        if words:
            tags = list(map(tagged.marked, own))
            new.add_tags(words.element, words.element.get("TIER_ID"), _escaped(words.ids), tags)
            ours = words.element.get("LINGUISTIC_TYPE_REF") == OUR_WORDS
            read = list(map(with_tag, read, tags, repeat(ours)))
        elif tokens:
            part = slice(tokens.start, tokens.stop)
            forms, tags = tagged.forms[part], tagged.marks[part]
            name, ids = new.add_words(utterance, forms)
            new.add_tags(utterance.element, name, ids, tags)
            if same_tokens:
                continue
            read = list(map(read_word, forms, tags))
        as_read.append(Utterance(text[start:end], read))
    if not (new.earlier or places.outline.regroups):
        known = _with_tags(tagged, places.spans) if same_tokens else Transcript.of(as_read)
        tagged.as_read.append(known)
    return original.edited(new.edits(), "xmlcharrefreplace")


def _with_tags(tagged: TaggedDocument, utterances: Ints) -> Document:
    """Once an utterance has words, it is one sentence."""
    document, (marks, kinds) = tagged.document, tagged.kinds_of_mark
    offsets = offsets_of(utterances[:, 0].searchsorted(document.spans[:, 0], "right"))
    document = replace(document, corpus=replace(document.corpus, offsets=offsets))
    return with_analyses(document, [_new_word("", mark) for mark in marks], kinds)


def _new_word(form: str, tag: str) -> Word:
    return _with_tag(Word(squeeze(form)), tag, in_our_tier=True)


def _with_tag(word: Word, tag: str, in_our_tier: bool) -> Word:
    return with_our_tag(word, squeeze(tag), in_our_tier)


def _escaped(ids: list[str]) -> list[bytes]:
    return escape("\0".join(ids)).encode().split(b"\0")


class _NewTiers:
    """Our ids are not of ELAN's form `a12`, so its count of used ids can stay as it is."""

    def __init__(self, original: Original, outline: FilePlaces) -> None:
        self.original, self.outline = original, outline
        self.earlier = [t for t in outline.tiers if t.get("LINGUISTIC_TYPE_REF") == OUR_TAGS]
        self.names = {tier.get("TIER_ID") for tier in outline.tiers if tier not in self.earlier}
        taken = {own.encode() for own in outline.our_ids}
        self.free_ids = filterfalse(taken.__contains__, map(b"tagsprout%d".__mod__, count(1)))
        self.indent = indent_of(original, outline.tiers[-1])
        line = f"{self.indent}    "
        self.opening = f'{line}<ANNOTATION>{line}    <REF_ANNOTATION ANNOTATION_ID="'.encode()
        self.closing = cache(self._closing)
        # Each utterance's, by the tier's name, type, parent and participant. Their markup is a
        # hundred times as long as the words, so it is only made as it is written.
        self.annotations: dict[tuple[str, str, str, str], list[Callable[[], bytes]]] = defaultdict(
            list
        )

    def add_words(self, utterance: TierPlace, forms: list[str]) -> tuple[str, list[bytes]]:
        """Returns the names of their tier and of their annotations."""
        ids, tier = list(islice(self.free_ids, len(forms))), utterance.element
        markup = partial(self._words, _REFERENCE + _escaped(utterance.ids)[0], ids, forms)
        return self._add(tier, OUR_WORDS, tier.get("TIER_ID"), markup), ids

    def add_tags(self, speaker: Element, tier: str, words: list[bytes], tags: list[str]) -> None:
        """For `words` in that `tier`. An empty tag is left out."""
        if "" in tags:
            words, tags = list(compress(words, tags)), list(filter(None, tags))
        if tags:
            self._add(speaker, OUR_TAGS, tier, partial(self._tags, words, tags))

    def _words(self, parent: bytes, ids: list[bytes], forms: list[str]) -> bytes:
        parts = [self.opening, b"", parent + _PREVIOUS, b"", b""] * len(ids)
        parts[1::5], parts[8::5], parts[4::5] = ids, ids[:-1], map(self.closing, forms)
        parts[2] = parent
        return b"".join(parts)

    def _tags(self, words: list[bytes], tags: list[str]) -> bytes:
        parts = [self.opening + b"tagsprout-tag-", b"", _REFERENCE, b"", b""] * len(words)
        parts[1::5], parts[3::5], parts[4::5] = words, words, map(self.closing, tags)
        return b"".join(parts)

    def _add(self, speaker: Element, kind: str, parent: str, markup: Callable[[], bytes]) -> str:
        name = f"{kind}@{parent.removeprefix(OUR_WORDS + '@')}"
        while name in self.names:
            name += "+"
        tier = name, kind, parent, speaker.get("PARTICIPANT")
        self.annotations[tier].append(markup)
        return name

    def _closing(self, value: str) -> bytes:
        """What follows the value of an annotation's last attribute."""
        line = f"{self.indent}    "
        return (
            f'">{line}        <ANNOTATION_VALUE>{escape(value, quote=False)}</ANNOTATION_VALUE>'
            f"{line}    </REF_ANNOTATION>{line}</ANNOTATION>"
        ).encode()

    def _markup(self) -> Iterator[bytes]:
        for (name, kind, parent, participant), runs in self.annotations.items():
            speaker = f" PARTICIPANT={quoteattr(participant)}" if participant else ""
            family = f"PARENT_REF={quoteattr(parent)}{speaker} TIER_ID={quoteattr(name)}"
            yield f'{self.indent}<TIER LINGUISTIC_TYPE_REF="{kind}" {family}>'.encode()
            yield from (markup() for markup in runs)
            yield f"{self.indent}</TIER>".encode()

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
