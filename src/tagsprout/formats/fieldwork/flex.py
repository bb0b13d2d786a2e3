"""FieldWorks Language Explorer's interlinear texts (`.flextext`), read and written back."""

from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from tagsprout.core.annotations import Morpheme, Translation
from tagsprout.core.document import Document, Prose
from tagsprout.formats.decoding import Edit, Original, read_bytes
from tagsprout.formats.fieldwork.interlinear import (
    TaggedDocument,
    Transcript,
    Utterance,
    Word,
    join_morphs,
    squeeze,
    stated,
    stem_category,
    stem_headword,
)
from tagsprout.formats.xmltree import Element, decode_xml, elements, insert_after

_KIND = "a FLEx interlinear text"
_OUR_GUESS = "guessByStatisticalAnalysis"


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
            held += map(_utterance, element.children())
        elif held:
            yield held[0]._replace(title=_value(element, "title", "title-abbreviation"))
            yield from held[1:]
            held = []
    yield from held


def _phrases(original: Original) -> Iterator[Element]:
    """ELAN, and old versions of FLEx, call a phrase `word`, so its place tells what it is."""
    for phrases in elements(original, "document", {"phrases"}, _KIND):
        yield from phrases.children()


def _items(element: Element, *types: str) -> list[Element]:
    return [item for item in element.children("item") if item.get("type") in types]


def _value(element: Element, *types: str) -> str:
    """The first item that has text: a file may have one for each writing system."""
    return next(filter(None, (squeeze(item.text) for item in _items(element, *types))), "")


def _is_guess(element: Element) -> bool:
    return element.get("analysisStatus").startswith("guess")


def _utterance(phrase: Element) -> Utterance:
    words = [_word(word) for word in phrase.children("words", "word")]
    free = [item for item in _items(phrase, "gls") if item.text.strip()] or _items(phrase, "lit")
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
    approved = (stated(item.text) for item in _items(word, "pos") if not _is_guess(item))
    category = next(filter(None, approved), "")
    if not category and analysis and not _is_guess(analysis):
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


def write_flex(path: Path, tagged: TaggedDocument) -> bytes:
    """The file, with a `pos` item on each word that lacks one. FLEx gives punctuation none."""
    original = decode_xml(read_bytes(path), path)
    transcript = Transcript.of([_utterance(phrase) for phrase in _phrases(original)])
    language = _analysis_language(original)
    edits = []
    for at, phrase in enumerate(_phrases(original)):
        words = phrase.children("words", "word")
        for word, span in zip(words, transcript.word_spans[at], strict=True):
            tokens = tagged.words(span)
            if tokens and not _items(word, "punct"):
                item = _pos_item(tagged, tokens, language)
                edits += _add_category(original, word, item, tagged.is_guess(tokens))
        if not words and (tokens := list(tagged.tokens(transcript.spans[at]))):
            edits.append(_add_words(original, phrase, tagged, tokens, language))
    return original.edited(edits, "xmlcharrefreplace")


def _analysis_language(original: Original) -> str:
    for phrase in _phrases(original):
        for holder in [*phrase.children("words", "word"), phrase]:
            for item in _items(holder, "pos", "gls"):
                return item.get("lang") or "en"
    return "en"


def _pos_item(tagged: TaggedDocument, tokens: list[int], language: str) -> str:
    status = f' analysisStatus="{_OUR_GUESS}"' if tagged.is_guess(tokens) else ""
    return (
        f'<item type="pos" lang={quoteattr(language)}{status}>{escape(tagged.tag(tokens))}</item>'
    )


def _add_category(original: Original, word: Element, item: str, guess: bool) -> list[Edit]:
    """A person's category stays. So does FLEx's guess, unless a person has answered since."""
    existing = _items(word, "pos")
    if not existing:
        return [insert_after(original, word.children()[-1], [item])]
    for old in existing:
        replaceable = old.get("analysisStatus") == _OUR_GUESS or (_is_guess(old) and not guess)
        if old.text.strip() and not replaceable:
            return []
    return [Edit(existing[0].start, existing[0].end, item)]


def _add_words(
    original: Original, phrase: Element, tagged: TaggedDocument, tokens: list[int], language: str
) -> Edit:
    """For a phrase that has its text, but has never been divided into words."""
    text = _items(phrase, "txt")[0]
    vernacular = quoteattr(text.get("lang"))
    lines = ["<words>"]
    for token in tokens:
        form = tagged.form(token)
        is_word = any(map(str.isalnum, form))
        spelling = f'<item type="{"txt" if is_word else "punct"}" lang={vernacular}>{escape(form)}'
        category = _pos_item(tagged, [token], language) if is_word else ""
        lines.append(f"  <word>{spelling}</item>{category}</word>")
    added = insert_after(original, text, [*lines, "</words>"])
    for empty in phrase.children("words"):
        return Edit(empty.start, empty.end, added.text.lstrip())
    return added
