"""FieldWorks Language Explorer's interlinear texts (`.flextext`)."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from tagsprout.core.annotations import Coverage, Morpheme, Translation, counted
from tagsprout.core.document import Document, Prose
from tagsprout.formats.decoding import Original, read_bytes
from tagsprout.formats.fieldwork.interlinear import Transcript, Utterance
from tagsprout.formats.words import BOUNDARIES, GUESS_MARK, Word, squeeze, stated
from tagsprout.formats.xmltree import Element, collector_paused, decode_xml, elements, once_each

_KIND = "a FLEx interlinear text"
_ROLES = {
    "text": {"title": "title"},
    "phrase": {"txt": "text", "gls": "translation", "segnum": "reference"},
    "word": {"txt": "words", "punct": "words", "gls": "gloss", "pos": "category"},
    "morph": {"txt": "morphemes", "cf": "headword", "gls": "gloss", "msa": "category"},
}

OUR_GUESS = "guessByStatisticalAnalysis"


@collector_paused()
def read_flex(path: Path, letters: str = "") -> Prose | Document:
    """Each phrase is a sentence. Analyses that no person has approved give no category."""
    original, items = decode_xml(read_bytes(path), path), _Items()
    markup: list[PhrasePlace] = []
    transcript = Transcript.of(list(_utterances(original, items, markup)))
    divided = any(utterance.words for utterance in transcript.utterances)
    places = transcript.places(original, markup, items.category_language())
    return transcript.read(path, "flex", letters, divided, items.coverage(), places)


class WordMarkup(NamedTuple):
    last: Element  # Its last child.
    guesses: list[Element]  # Its `pos` items, none of which has a person's category.
    analysed: bool  # FLEx may make an approved analysis of it.


class PhrasePlace(NamedTuple):
    words: list[WordMarkup | None]  # None for punctuation, and for a word that has its category.
    shifts: list[int]  # How far each word lies past the places that are given for it.
    undivided: Element | None  # The phrase itself, if it has no words.


class _Items:
    """The kinds of item in a file, by their level, type and writing system."""

    def __init__(self) -> None:
        self.kinds: dict[tuple[str, str, str], None] = {}
        self.guesses, self.of_categories = 0, ""
        levels = {"words": "word", "morphemes": "morph"}
        self._parts = {name: once_each(partial(self._note, level=levels[name])) for name in levels}

    def note(self, element: Element, level: str) -> None:
        self.guesses += self._note(element, level)

    def _note(self, element: Element, level: str) -> int:
        """Returns the number of guessed tags in it."""
        guesses = 0
        for child in element.children():
            if child.name == "item" and child.content:
                kind = child.get("type")
                self.kinds[level, kind, child.get("lang")] = None
                if kind == "pos" and is_guess(child):
                    guesses += 1
                elif kind in ("pos", "msa"):
                    self.of_categories = self.of_categories or child.get("lang")
            elif child.name in self._parts:
                guesses += sum(map(self._parts[child.name], child.children()))
        return guesses

    def category_language(self) -> str:
        """FLEx looks a category's name up in this writing system."""
        of_glosses = (language for _, kind, language in self.kinds if kind == "gls")
        return self.of_categories or next(of_glosses, "") or "en"

    def coverage(self) -> Coverage:
        used, left_out, seen = {}, [], set()
        for level, kind, language in self.kinds:
            name = f"{level} {kind}" + f" ({language})" * bool(language)
            role = _ROLES[level].get(kind)
            if (level, kind) == ("phrase", "lit") and not any(
                k[:2] == (level, "gls") for k in self.kinds
            ):
                role = "translation"
            if role and (role == "translation" or (level, kind) not in seen):
                used[name] = role
            else:
                left_out.append(name)
            seen.add((level, kind))
        if self.guesses:
            left_out.append(counted(self.guesses, "tag", "that no person has approved"))
        return Coverage(used, tuple(left_out))


def _utterances(
    original: Original, items: _Items, markup: list[PhrasePlace]
) -> Iterator[Utterance]:
    """A text ends after its phrases do, and its title may stand on either side of them. ELAN, and
    old versions of FLEx, call a phrase `word`, so its place tells what it is."""
    held: list[Utterance] = []
    read_word, place_of = once_each(partial(_word, read_morph=once_each(_morph))), once_each(_place)
    wanted, recurring = {"phrases", "interlinear-text"}, ("word", "morph")
    for element in elements(original, "document", wanted, _KIND, recurring=recurring):
        if element.name == "phrases":
            for phrase in element.children():
                items.note(phrase, "phrase")
                words = phrase.children("words", "word")
                held.append(_utterance(phrase, list(map(read_word, words))))
                places, shifts = list(map(place_of, words)), [word.shift for word in words]
                markup.append(PhrasePlace(places, shifts, None if words else phrase))
        elif held:
            items.note(element, "text")
            titles = _values(element)
            yield held[0]._replace(title=titles["title"] or titles["title-abbreviation"])
            yield from held[1:]
            held = []
    yield from held


def _place(word: Element) -> WordMarkup | None:
    existing = items_of(word, "pos", "punct")
    if any(
        old.get("type") == "punct" or (stated(old.text) and not is_guess(old)) for old in existing
    ):
        return None
    children = word.children()
    return WordMarkup(children[-1].emptied(), existing, _is_analysed(word)) if children else None


def _is_analysed(word: Element) -> bool:
    """The importer needs an approved gloss or morphemes, and a guess at those covers the gloss."""
    for analysis in word.children("morphemes"):
        if analysis.get("analysisStatus") == "guess":
            return False
        if not is_guess(analysis) and analysis.children("morph"):
            return True
    return any(not is_guess(gloss) for gloss in items_of(word, "gls"))


def items_of(element: Element, *types: str) -> list[Element]:
    return [item for item in element.children("item") if item.get("type") in types]


def _values(element: Element) -> defaultdict[str, str]:
    """By type, the first item that has text: a file may have one for each writing system."""
    values: defaultdict[str, str] = defaultdict(str)
    for item in element.children("item"):
        if not values[kind := item.get("type")]:
            values[kind] = squeeze(item.text)
    return values


def is_guess(element: Element) -> bool:
    return element.get("analysisStatus").startswith("guess")


def _utterance(phrase: Element, words: list[Word]) -> Utterance:
    values = _values(phrase)
    free = [item for item in items_of(phrase, "gls") if item.text.strip()]
    times = phrase.get("begin-time-offset"), phrase.get("end-time-offset")
    timed = all(time.isdecimal() and len(time) < 13 for time in times)
    return Utterance(
        values["txt"],
        words,
        [Translation(item.text, item.get("lang")) for item in free or items_of(phrase, "lit")],
        values["segnum"],
        squeeze(phrase.get("speaker")),
        (int(times[0]), int(times[1])) if timed else None,
    )


def _word(word: Element, read_morph: Callable[[Element], Morpheme]) -> Word:
    values = _values(word)
    analysis = next(iter(word.children("morphemes")), None)
    morphs = list(map(read_morph, analysis.children("morph"))) if analysis else []
    approved = (stated(item.text) for item in items_of(word, "pos") if not is_guess(item))
    if analysis and is_guess(analysis):
        morphs = [morph._replace(category="", headword="") for morph in morphs]
    form = values["txt"]
    if punctuation := "" if form else values["punct"]:
        return Word(punctuation)
    form = form or "".join(morph.form.strip("-") for morph in morphs)
    category = next(filter(None, approved), "")
    ours = (item for item in items_of(word, "pos") if item.get("analysisStatus") == OUR_GUESS)
    guess = next((item.text.strip() + GUESS_MARK for item in ours), "")
    read = Word.of(form, morphs, category, values["gls"])
    return read._replace(analysed=form, our_tag=guess)


def _morph(morph: Element) -> Morpheme:
    values = _values(morph)
    form, headword = values["txt"] or values["cf"], values["cf"]
    return flex_morpheme(form, values["gls"], values["msa"], headword, morph.get("type"))


@lru_cache(1 << 14)
def flex_morpheme(form: str, gloss: str, msa: str, headword: str, kind: str) -> Morpheme:
    """After the category may come an inflection class, as in `n (II)`, or the slots that an
    inflectional affix fills, as in `v:Any`."""
    category, inflects, _ = re.sub(r"\([^()]*\)?", "", msa).partition(":")
    marked = form.startswith(BOUNDARIES) or form.endswith(BOUNDARIES)
    kind = kind or ("affix" if inflects else "" if marked else "stem")
    return Morpheme(form, gloss, squeeze(category), headword, kind)
