"""ELAN's annotation files (`.eaf`)."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tagsprout.core.annotations import Morpheme, Translation
from tagsprout.core.document import Document, Prose
from tagsprout.formats.decoding import read_bytes
from tagsprout.formats.fieldwork.elan_tiers import (
    OUR_TAGS,
    Annotation,
    Tier,
    choose_tiers,
    read_outline,
)
from tagsprout.formats.fieldwork.interlinear import (
    Transcript,
    Utterance,
    Word,
    join_morphs,
    stated,
    stem_category,
)
from tagsprout.formats.xmltree import decode_xml

OUR_WORDS = "tagsprout-words"


class Place(NamedTuple):
    tier: Tier
    annotation: Annotation


class _Turn(NamedTuple):
    place: Place
    start: float
    words: list[Place]
    utterance: Utterance


def read_elan(path: Path, tier: str | None = None, letters: str = "") -> Prose | Document:
    """The speakers' utterances in order of time. See `choose_tiers` for `tier`."""
    outline = read_outline(decode_xml(read_bytes(path), path))
    turns = turns_of(choose_tiers(outline.tiers, tier, path))
    divided = any(turn.words for turn in turns)
    return Transcript.of([turn.utterance for turn in turns]).read(path, "elan", letters, divided)


def turns_of(chosen: Sequence[Tier]) -> list[_Turn]:
    turns = []
    for tier in chosen:
        spoken = tier.parent if tier.parent and tier.holds_words else tier
        for place, above, start in _with_ancestry(spoken):
            # Words and translations hang from the utterance, or from the reference above it.
            holders = [place] if above is None or spoken.divides else [place, above]
            words = _words(holders, tier if tier.holds_words else None)
            text = place.annotation.value if spoken is tier or spoken.role == "text" else ""
            translation = _first(holders, "translation") or _first(holders, "gloss")
            utterance = Utterance(text, [_word(word) for word in words], [Translation(translation)])
            turns.append(_Turn(place, start, words, utterance))
    return sorted(turns, key=lambda turn: turn.start)


def _with_ancestry(tier: Tier) -> list[tuple[Place, Place | None, float]]:
    """Each annotation, with its parent and its time or that of its nearest timed ancestor."""
    if tier.parent is None:
        return [(Place(tier, each), None, each.start) for each in tier.annotations]
    return [
        (Place(tier, each), above, start if each.parent else each.start)
        for above, _, start in _with_ancestry(tier.parent)
        for each in tier.under(above.annotation)
    ]


def _words(holders: Sequence[Place], chosen: Tier | None) -> list[Place]:
    for tier, annotation in holders:
        for child in tier.children:
            wanted = chosen is None or child is chosen or child.kind == OUR_WORDS
            found = child.under(annotation) if wanted and child.holds_words else []
            if words := [Place(child, word) for word in found if word.value]:
                return words
    return []


def _below(place: Place, role: str) -> Iterator[tuple[Tier, list[Annotation]]]:
    for child in place.tier.children:
        if child.role == role and (found := child.under(place.annotation)):
            yield child, found


def _first(places: Sequence[Place], role: str) -> str:
    below = (found for place in places for _, found in _below(place, role))
    return next(filter(None, (" ".join(each.value for each in found) for found in below)), "")


def _word(place: Place) -> Word:
    tier, found = next(_below(place, "morph"), (place.tier, []))
    parts = [Place(tier, morph) for morph in found]
    morphs = [
        Morpheme(part.annotation.value, _first([part], "gloss"), _first([part], "category"))
        for part in parts
    ]
    own = [Morpheme("", "", each.value) for _, found in _below(place, "category") for each in found]
    category = stem_category(own) or stem_category(morphs) or stated(_first([place], OUR_TAGS))
    gloss = _first([place], "gloss") or join_morphs([_first([part], "gloss") for part in parts])
    analysed = "".join(morph.form for morph in morphs)
    if place.tier.kind == OUR_WORDS:
        analysed = place.annotation.value
    return Word(place.annotation.value, category, gloss, analysed, morphs)
