"""Tags written into a copy of a FLEx interlinear text."""

from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from tagsprout.formats.decoding import Edit, Original, read_bytes
from tagsprout.formats.fieldwork.flex import is_guess, items_of, phrases_of, utterance_of
from tagsprout.formats.fieldwork.interlinear import (
    Transcript,
)
from tagsprout.formats.fieldwork.tagged import TaggedDocument
from tagsprout.formats.xmltree import Element, decode_xml, insert_after

_OUR_GUESS = "guessByStatisticalAnalysis"


def write_flex(path: Path, tagged: TaggedDocument) -> bytes:
    """The file, with a `pos` item on each word that lacks one. FLEx gives punctuation none."""
    original = decode_xml(read_bytes(path), path)
    transcript = Transcript.of([utterance_of(phrase) for phrase in phrases_of(original)])
    language = _analysis_language(original)
    edits = []
    for at, phrase in enumerate(phrases_of(original)):
        words = phrase.children("words", "word")
        for word, span in zip(words, transcript.word_spans[at], strict=True):
            tokens = tagged.words(span)
            if tokens and not items_of(word, "punct"):
                item = _pos_item(tagged, tokens, language)
                edits += _add_category(original, word, item, tagged.is_guess(tokens))
        if not words and (tokens := list(tagged.tokens(transcript.spans[at]))):
            edits.append(_add_words(original, phrase, tagged, tokens, language))
    return original.edited(edits, "xmlcharrefreplace")


def _analysis_language(original: Original) -> str:
    for phrase in phrases_of(original):
        for holder in [*phrase.children("words", "word"), phrase]:
            for item in items_of(holder, "pos", "gls"):
                return item.get("lang") or "en"
    return "en"


def _pos_item(tagged: TaggedDocument, tokens: list[int], language: str) -> str:
    status = f' analysisStatus="{_OUR_GUESS}"' if tagged.is_guess(tokens) else ""
    return (
        f'<item type="pos" lang={quoteattr(language)}{status}>{escape(tagged.tag(tokens))}</item>'
    )


def _add_category(original: Original, word: Element, item: str, guess: bool) -> list[Edit]:
    """A person's category stays. So does FLEx's guess, unless a person has answered since."""
    existing = items_of(word, "pos")
    if not existing:
        return [insert_after(original, word.children()[-1], [item])]
    for old in existing:
        replaceable = old.get("analysisStatus") == _OUR_GUESS or (is_guess(old) and not guess)
        if old.text.strip() and not replaceable:
            return []
    return [Edit(existing[0].start, existing[0].end, item)]


def _add_words(
    original: Original, phrase: Element, tagged: TaggedDocument, tokens: list[int], language: str
) -> Edit:
    """For a phrase that has its text, but has never been divided into words."""
    text = items_of(phrase, "txt")[0]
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
