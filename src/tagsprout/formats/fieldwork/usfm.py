"""Scripture in USFM, as Paratext saves it: the verses, each with its reference.

Files in progress often leave a note unclosed. A parser that builds a tree then puts the verses
that follow inside the note, so we scan the markers, and any verse or paragraph ends a note.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tagsprout.core.annotations import Coverage
from tagsprout.core.document import Document, Prose
from tagsprout.core.errors import TagsproutError
from tagsprout.formats.decoding import name_of, read_text
from tagsprout.formats.fieldwork.interlinear import Transcript, Utterance
from tagsprout.formats.words import has_letters, squeeze

# The space after an opening marker belongs to it. `\*` closes a milestone.
_MARKER = re.compile(r"\\\+?([a-z][a-z0-9-]{0,30}|(?=\*))(?:(\*)|\s?)")
_NUMBER = re.compile(r"\s*(\d{1,4}[a-z]?(?:\u200f?[-,–]\d{1,4}[a-z]?)?)\s*")
_VERSE_TEXT = re.compile("p|m|po|pr|cls|pm[ocr]?|pi|mi|nb|pc|ph|b|q[rcm]?|li[mhf]?|tr")
_OTHER_TEXT = re.compile(
    "id|ide|usfm|sts|rem|h|toca?|mte?|ms|mr|s|sr|r|d|sp|sd|qa|qd|c[lpd]|lit|periph|restore"
    "|i(mte?|s|p[iqr]?|m[iq]?|q|b|li|ot?|ex|e)"
)
_CELL = re.compile("t[hc][rc]?")
_NOTES = {"f", "fe", "ef", "x", "ex", "fig", "rq", "va", "vp", "ca", "fm", "esb", "cat"}


@dataclass
class _Verse:
    reference: str
    title: str | None
    pieces: list[str] = field(default_factory=list)


def read_usfm(path: Path, encoding: str = "utf-8") -> Prose | Document:
    """A verse's reference is as in `MRK 1:2`. Headings, introductions and notes are left out."""
    left_out: dict[str, None] = {}
    verses = _verses(read_text(path, encoding), name_of(path), left_out)
    if not verses:
        remedy = "Check that it has \\c and \\v markers, or give `format=`."
        raise TagsproutError("This USFM file has no verses.", remedy, name_of(path))
    utterances = [
        # `~` is a no-break space, and `//` a place where a line may break.
        Utterance(
            re.sub("~|(?<!:)//", " ", "".join(v.pieces)), reference=v.reference, title=v.title
        )
        for v in verses
    ]
    coverage = Coverage({"\\v": "text"}, tuple(left_out))
    return Transcript.of(utterances).read(path, "usfm", "", False, coverage)


def _markers(text: str) -> Iterator[tuple[str, bool, str, int]]:
    """Each marker without its level, whether it closes, the text after it, and its place."""
    markers = list(_MARKER.finditer(text))
    for marker, after in zip(markers, [*markers[1:], None], strict=False):
        following = text[marker.end() : after.start() if after else None]
        if after and after[2]:
            following = following.partition("|")[0]  # Attributes, as in `\w grace|G5485\w*`.
        yield marker[1].rstrip("0123456789-"), bool(marker[2]), following, marker.start()


def _verses(text: str, name: str, left_out: dict[str, None]) -> list[_Verse]:
    verses: list[_Verse] = []
    book, chapter, title = "", "1", None
    verse = None  # The one that text now belongs to.
    heading = note = ""  # The open markers whose text is no part of a verse.
    for marker, closes, following, place in _markers(text):
        if closes or marker == "esbe":
            note = "" if marker in (note, "esbe") else note
        elif marker in ("c", "v"):
            if not (number := _NUMBER.match(following)):
                line = text.count("\n", 0, place) + 1
                raise TagsproutError(f"This \\{marker} has no number.", "Give it one.", name, line)
            following, heading, note, verse = following[number.end() :], "", "", None
            if marker == "c":
                chapter = number[1]
            else:
                reference = f"{book} {chapter}:{number[1]}".replace("\u200f", "").strip()
                verses.append(verse := _Verse(reference, title))
                title = None
        elif marker == "id":
            book = title = "".join(following.split()[:1]).upper()
            following, chapter, verse = "", "1", None
        elif marker == "h" and following.strip():
            title, following = squeeze(following), ""
        elif note == "esb":  # A sidebar has paragraphs of its own.
            pass
        elif marker in _NOTES:
            note = note or marker
        elif _OTHER_TEXT.fullmatch(marker):
            heading, note = marker, ""
        elif _VERSE_TEXT.fullmatch(marker):
            heading, note, following = "", "", f" {following}"
        elif _CELL.fullmatch(marker):
            following = f" {following}"
        if verse and not (heading or note):
            verse.pieces.append(following)
        elif has_letters(following):
            skipped = note or heading
            left_out[f"\\{skipped}" if skipped else "text outside any verse"] = None
    return verses
