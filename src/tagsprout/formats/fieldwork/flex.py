"""FieldWorks Language Explorer's interlinear texts (`.flextext`)."""

from collections.abc import Iterator
from pathlib import Path

from tagsprout.core.annotations import Morpheme, Translation
from tagsprout.core.document import Document, Prose
from tagsprout.formats.decoding import Original, read_bytes
from tagsprout.formats.fieldwork.interlinear import (
    Transcript,
    Utterance,
    Word,
    join_morphs,
    squeeze,
    stated,
    stem_category,
    stem_headword,
)
from tagsprout.formats.xmltree import Element, decode_xml, elements

_KIND = "a FLEx interlinear text"


def read_flex(path: Path, letters: str = "") -> Prose | Document:
    """Each phrase is a sentence. Analyses that no person has approved give no category."""
    utterances = list(_utterances(decode_xml(read_bytes(path), path)))
    divided = any(utterance.words for utterance in utterances)
    return Transcript.of(utterances).read(path, "flex", letters, divided)


def _utterances(original: Original) -> Iterator[Utterance]:
    """A text ends after its phrases do, and its title may stand on either side of them."""
    held: list[Utterance] = []
    for element in elements(original, "document", {"phrases", "interlinear-text"}, _KIND):
        if element.name == "phrases":
            held += map(utterance_of, element.children())
        elif held:
            yield held[0]._replace(title=_value(element, "title", "title-abbreviation"))
            yield from held[1:]
            held = []
    yield from held


def phrases_of(original: Original) -> Iterator[Element]:
    """ELAN, and old versions of FLEx, call a phrase `word`, so its place tells what it is."""
    for phrases in elements(original, "document", {"phrases"}, _KIND):
        yield from phrases.children()


def items_of(element: Element, *types: str) -> list[Element]:
    return [item for item in element.children("item") if item.get("type") in types]


def _value(element: Element, *types: str) -> str:
    """The first item that has text: a file may have one for each writing system."""
    return next(filter(None, (squeeze(item.text) for item in items_of(element, *types))), "")


def is_guess(element: Element) -> bool:
    return element.get("analysisStatus").startswith("guess")


def utterance_of(phrase: Element) -> Utterance:
    words = [_word(word) for word in phrase.children("words", "word")]
    free = [item for item in items_of(phrase, "gls") if item.text.strip()] or items_of(
        phrase, "lit"
    )
    times = phrase.get("begin-time-offset"), phrase.get("end-time-offset")
    timed = all(time.isdecimal() and len(time) < 13 for time in times)
    return Utterance(
        _value(phrase, "txt"),
        words,
        [Translation(item.text, item.get("lang")) for item in free],
        _value(phrase, "reference-label") or _value(phrase, "segnum"),
        squeeze(phrase.get("speaker")),
        (int(times[0]), int(times[1])) if timed else None,
    )


def _word(word: Element) -> Word:
    analysis = next(iter(word.children("morphemes")), None)
    morphs = [_morph(morph) for morph in analysis.children("morph")] if analysis else []
    approved = (stated(item.text) for item in items_of(word, "pos") if not is_guess(item))
    category = next(filter(None, approved), "")
    if not category and analysis and not is_guess(analysis):
        category = stem_category(morphs)
    gloss = _value(word, "gls") or join_morphs([morph.gloss for morph in morphs])
    form = _value(word, "txt")
    if punctuation := "" if form else _value(word, "punct"):
        return Word(punctuation)
    form = form or "".join(morph.form.strip("-") for morph in morphs)
    return Word(form, category, gloss, form, morphs, stem_headword(morphs))


def _morph(morph: Element) -> Morpheme:
    # After the category may come an inflection class or features: `n (II)`, `v:Any`.
    category = _value(morph, "msa").partition("(")[0].partition(":")[0]
    form, headword = _value(morph, "txt") or _value(morph, "cf"), _value(morph, "cf")
    return Morpheme(form, _value(morph, "gls"), category.strip(), headword, morph.get("type"))
