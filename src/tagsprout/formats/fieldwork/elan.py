"""ELAN's annotation files (`.eaf`)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tagsprout.core.annotations import Coverage, Morpheme, Translation, counted
from tagsprout.core.document import Document, Prose
from tagsprout.formats.decoding import read_bytes
from tagsprout.formats.fieldwork.elan_tiers import (
    OUR_TAGS,
    Annotation,
    Outline,
    Tier,
    choose_tiers,
    read_outline,
)
from tagsprout.formats.fieldwork.flex import flex_morpheme
from tagsprout.formats.fieldwork.interlinear import Transcript, Utterance, match_words
from tagsprout.formats.fieldwork.timing import mostly_paired, pair_by_time
from tagsprout.formats.words import (
    Word,
    has_letters,
    hyphenated,
    split_morphemes,
    stated,
    stem_category,
)
from tagsprout.formats.xmltree import Element, collector_paused, decode_xml

OUR_WORDS = "tagsprout-words"


class WordPlace(NamedTuple):
    tier: Tier
    annotation: Annotation


class _Turn(NamedTuple):
    place: WordPlace
    start: float
    words: list[WordPlace]
    utterance: Utterance
    unmatched: bool  # It has morphemes that could not be shared out among its words.


@collector_paused()
def read_elan(path: Path, tier: str | None = None, letters: str = "") -> Prose | Document:
    """The speakers' utterances in order of time. See `choose_tiers` for `tier`."""
    outline = read_outline(original := decode_xml(read_bytes(path), path))
    turns = _turns(choose_tiers(outline.tiers, tier, path))
    utterances, unpaired = _with_timed_translations(turns, outline.tiers)
    for titles in [tier for tier in outline.tiers if tier.role == "title" and tier.has_text][:1]:
        titles.read_as = "title"
        utterances[:1] = [
            each._replace(title=titles.annotations[0].value) for each in utterances[:1]
        ]
    divided = any(utterance.words for utterance in utterances)
    transcript, coverage = Transcript.of(utterances), _coverage(outline.tiers, turns, unpaired)
    places = transcript.places(original, *_for_writing(outline, turns))
    return transcript.read(path, "elan", letters, divided, coverage, places)


class TierPlace(NamedTuple):
    element: Element  # With its attributes, and none of its annotations.
    ids: list[str]


class TurnPlace(NamedTuple):
    utterance: TierPlace
    words: TierPlace | None
    read: Sequence[Word]  # Its words, as they were read.


class FilePlaces(NamedTuple):
    tiers: list[Element]
    declarations: list[Element]
    our_ids: set[str]
    regroups: bool  # It has morphemes that hang from no word, and will be shared out afresh.


def _for_writing(outline: Outline, turns: Sequence[_Turn]) -> tuple[list[TurnPlace], FilePlaces]:
    def place(found: Sequence[WordPlace]) -> TierPlace:
        return TierPlace(found[0].tier.element, [each.annotation.id for each in found])

    markup = [
        TurnPlace(place([t.place]), place(t.words) if t.words else None, t.utterance.words)
        for t in turns
    ]
    tiers = outline.tiers
    ours = {a.id for tier in tiers for a in tier.annotations if a.id.startswith("tagsprout")}
    of_morphs = (tier.parent for tier in tiers if tier.role == "morph")
    regroups = not all(parent and parent.holds_words for parent in of_morphs)
    elements = [tier.element for tier in tiers]
    return markup, FilePlaces(elements, outline.declarations, ours, regroups)


def _coverage(tiers: Sequence[Tier], turns: Sequence[_Turn], unpaired: int) -> Coverage:
    filled = [tier for tier in tiers if tier.has_text]
    left_out = [tier.name for tier in filled if not tier.read_as]
    if unmatched := sum(turn.unmatched for turn in turns):
        left_out.append(counted(unmatched, "set", "of morphemes that cannot be matched with words"))
    if unpaired:
        left_out.append(counted(unpaired, "translation", "timed with no single utterance"))
    used = {tier.name: tier.read_as for tier in filled if tier.read_as}
    return Coverage(used, tuple(left_out), tuple(tier.name for tier in filled))


def _turns(chosen: Sequence[Tier]) -> list[_Turn]:
    turns = []
    for tier in chosen:
        spoken = tier.parent if tier.parent and tier.holds_words else tier
        has_text = spoken is tier or spoken.role == "text"
        for place, above, timed in _with_ancestry(spoken):
            # Words and translations hang from the utterance, or from the reference above it.
            holders = [place] if above is None or spoken.divides else [place, above]
            places = _words(holders, tier if tier.holds_words else None)
            text = _take(place, "text") if has_text else ""
            words, unmatched = _analyses(holders, text, places)
            times = (int(timed.start), int(timed.end)) if timed.start < timed.end else None
            utterance = Utterance(
                text,
                words,
                _translations(holders),
                _reference(holders),
                tier.speaker or spoken.speaker,
                times,
            )
            turns.append(_Turn(place, timed.start, places, utterance, unmatched))
    return sorted(turns, key=lambda turn: turn.start)


def _with_timed_translations(
    turns: Sequence[_Turn], tiers: Sequence[Tier]
) -> tuple[list[Utterance], int]:
    """The utterances with the translations that only time ties to them, and how many are left."""
    utterances, unpaired = [turn.utterance for turn in turns], 0
    by_tier = defaultdict(list)
    for at, turn in enumerate(turns):
        by_tier[turn.place.tier].append(at)
    speakers = {t.speaker for t in tiers if not t.may_translate and t.role in ("text", "word", "")}
    for tier in [t for t in tiers if t.may_translate and t.has_text and t not in by_tier]:
        # Its participant may be the translator.
        own = tier.speaker and tier.speaker in speakers
        rows = [r for r in by_tier.values() if not own or utterances[r[0]].speaker == tier.speaker]
        spoken = [[utterances[at].times or (turns[at].start,) * 2 for at in row] for row in rows]
        if not mostly_paired(pairs := pair_by_time(tier.intervals, spoken)):
            continue
        unpaired += pairs.count(None)
        parts = defaultdict(list)
        for annotation, pair in zip((a for a in tier.annotations if a.value), pairs, strict=True):
            if pair:
                parts[rows[pair[0]][pair[1]]].append(WordPlace(tier, annotation))
        for at, places in parts.items():
            text = _joined(sorted(places, key=lambda each: each.annotation.start), "translation")
            translations = [*utterances[at].translations, Translation(text, tier.language)]
            utterances[at] = utterances[at]._replace(translations=translations)
    return utterances, unpaired


def _with_ancestry(tier: Tier) -> list[tuple[WordPlace, WordPlace | None, Annotation]]:
    """Each annotation, with its parent, and itself or its nearest ancestor that has times."""
    if tier.parent is None:
        return [(WordPlace(tier, each), None, each) for each in tier.annotations]
    return [
        (WordPlace(tier, each), above, timed if each.parent else each)
        for above, _, timed in _with_ancestry(tier.parent)
        for each in tier.under(above.annotation)
    ]


def _take(place: WordPlace, role: str) -> str:
    place.tier.read_as = place.tier.read_as or role
    return place.annotation.value


def _translations(holders: Sequence[WordPlace]) -> list[Translation]:
    for role in ("translation", "gloss"):
        below = [each for holder in holders for each in _below(holder, role)]
        if parts := [found for found in below if found[0].tier is not holders[0].tier]:
            return [
                Translation(_joined(found, "translation"), found[0].tier.language)
                for found in parts
            ]
    return []


def _reference(holders: Sequence[WordPlace]) -> str:
    own = (_take(holder, "reference") for holder in holders if holder.tier.role == "reference")
    return next(own, "") or _first(holders, "reference")


def _words(holders: Sequence[WordPlace], chosen: Tier | None) -> list[WordPlace]:
    for tier, annotation in holders:
        for child in tier.children:
            wanted = chosen is None or child is chosen or child.kind == OUR_WORDS
            found = child.under(annotation) if wanted and child.holds_words else []
            if words := [WordPlace(child, word) for word in found if word.value]:
                return words
    return []


def _below(place: WordPlace, role: str) -> Iterator[list[WordPlace]]:
    """What each tier with that role has under an annotation."""
    for child in place.tier.children_by_role.get(role, ()):
        if found := child.under(place.annotation):
            yield [WordPlace(child, each) for each in found]


def _joined(places: Sequence[WordPlace], role: str) -> str:
    return " ".join(_take(place, role) for place in places)


def _first(places: Sequence[WordPlace], role: str) -> str:
    """The first text that a tier with that role has under one of these."""
    for tier, annotation in places:
        for child in tier.children_by_role.get(role, ()):
            if found := child.under(annotation):
                child.read_as = child.read_as or role
                if text := " ".join([each.value for each in found]):
                    return text
    return ""


def _morphemes(place: WordPlace) -> list[Morpheme]:
    form = _take(place, "morphemes")
    gloss, category, headword, kind = [
        _first([place], role) for role in ("gloss", "category", "headword", "kind")
    ]
    if kind or (category and any("-msa" in tier.name for tier in place.tier.children)):
        return [flex_morpheme(form, gloss, category, headword, kind)]
    return _split(form, gloss, category, headword)


@lru_cache(1 << 14)
def _split(form: str, gloss: str, category: str, headword: str) -> list[Morpheme]:
    morphs = split_morphemes(form, gloss, category)
    return [morphs[0]._replace(headword=headword)] if len(morphs) == 1 else morphs


def _word(place: WordPlace) -> Word:
    roles, own, morphs, category = place.tier.children_by_role, [place], [], ""
    if "morph" in roles:
        morphs = [each for part in next(_below(place, "morph"), []) for each in _morphemes(part)]
    if "category" in roles:
        parts = next(_below(place, "category"), [])
        category = _category(*[_take(each, "category") for each in parts])
    word = Word.of(_take(place, "words"), morphs, category, _first(own, "gloss"))
    word = word._replace(lemma=lemma) if (lemma := _first(own, "headword")) else word
    return with_our_tag(word, _first(own, OUR_TAGS), place.tier.kind == OUR_WORDS)


def with_our_tag(word: Word, tag: str, in_our_tier: bool) -> Word:
    """A word of our own tier is a token already, so no mark is cut from it."""
    if not (tag or in_our_tier):
        return word
    form, category, gloss, analysed, morphemes, lemma, _ = word
    analysed = form if in_our_tier else analysed
    return Word(form, category or stated(tag), gloss, analysed, morphemes, lemma, tag)


@lru_cache(1024)
def _category(*parts: str) -> str:
    return stem_category([Morpheme("", "", part) for part in parts])


def _analyses(
    holders: Sequence[WordPlace], text: str, places: Sequence[WordPlace]
) -> tuple[list[Word], bool]:
    """The words, and whether morphemes that hang from the utterance could not be given to any."""
    words = [_word(place) for place in places]
    parts = next((found for holder in holders for found in _below(holder, "morph")), [])
    if not parts or not parts[0].tier.divides or any(word.morphemes for word in words):
        return words, False
    analysed = _grouped(parts, text)
    if not words:
        words = match_words(text, analysed)
        return words, not words
    spoken = [at for at, word in enumerate(words) if has_letters(word.form)]
    analysed = [word for word in analysed if has_letters(word.form)]
    if len(spoken) != len(analysed):
        return words, True
    for at, found in zip(spoken, analysed, strict=True):
        word = words[at]
        words[at] = word._replace(
            category=word.category or found.category,
            gloss=word.gloss or found.gloss,
            morphemes=found.morphemes,
            lemma=word.lemma or found.lemma,
        )
    return words, False


def _grouped(parts: Sequence[WordPlace], text: str) -> list[Word]:
    """Morphemes as words, by their hyphens, or else by how they spell the text's words."""
    forms = [part.annotation.value for part in parts]
    spelled = _spelled_sizes(forms, text)
    remaining = iter(parts)
    words = []
    for size in spelled or hyphenated(forms):
        morphs = [each for part in islice(remaining, size) for each in _morphemes(part)]
        words.append(Word.of("".join(morph.form for morph in morphs), morphs))
    return words


def _spelled_sizes(forms: Sequence[str], text: str) -> list[int]:
    """How many morphemes each word has, if they have exactly its letters."""

    def letters(form: str) -> str:
        return "".join(filter(str.isalnum, form.casefold()))

    sizes, at = [], 0
    for word in filter(None, map(letters, text.split())):
        first = at
        while word and at < len(forms) and word.startswith(letters(forms[at])):
            word, at = word.removeprefix(letters(forms[at])), at + 1
        if word:
            return []
        sizes.append(at - first)
    return sizes if at == len(forms) else []
