"""Tags written into a copy of a FLEx interlinear text, so that FLEx takes none amiss.

Its importer (BIRDInterlinearImporter.cs in FieldWorks) gives a word a category only where it makes
an analysis, from an approved gloss or morphemes. It never looks at the status of a `pos` item, so
on such a word a guess would become a person's. It makes any category whose name it does not know.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from tagsprout.formats.decoding import Edit, Original, read_bytes
from tagsprout.formats.fieldwork.flex import (
    OUR_GUESS,
    WordMarkup,
    items_of,
)
from tagsprout.formats.fieldwork.tagged import TaggedDocument
from tagsprout.formats.words import has_letters
from tagsprout.formats.xmltree import Element, collector_paused, decode_xml, insert_after, remove


@collector_paused()
def write_flex(path: Path, tagged: TaggedDocument) -> Iterable[bytes]:
    """The file, with a `pos` item on each word that lacks one. FLEx gives punctuation none."""
    original = decode_xml(read_bytes(path), path)
    places = tagged.places_in(original)
    editor, edits = _Editor(original, tagged, places.outline), []
    words = tagged.words(places.word_spans)
    for phrase, tokens in zip(places.markup, tagged.tokens(places.spans), strict=True):
        for word, shift, own in zip(phrase.words, phrase.shifts, words, strict=False):
            if word and own:
                edits += [edit.moved(shift) for edit in editor.add_category(word, own)]
        if phrase.undivided and tokens:
            edits.append(editor.add_words(phrase.undivided, tokens).moved(phrase.undivided.shift))
    return original.edited(edits, "xmlcharrefreplace")


def describe_import(outcomes: Counter[tuple[str, str]]) -> str:
    """What FLEx will make of the files whose tags had these outcomes."""
    counts: Counter[str] = Counter()
    for (outcome, _), count in outcomes.items():
        counts[outcome] += count
    taken = counts["taken"] + counts["taken as new"]
    new = ", ".join(sorted(name for outcome, name in outcomes if outcome == "taken as new"))
    sentences = {
        f"FLEx will take {taken:,} of the {counts.total():,} tags for words that had none.": True,
        "Import as a new text, since merging keeps the old analyses.": taken,
        f"It will make any of these categories that it lacks: {new}.": new,
        f"It ignores {counts['ignored'] + counts['answer ignored']:,}, which are on words with no"
        " approved gloss or morphemes.": counts["ignored"] or counts["answer ignored"],
        f"You gave {counts['answer ignored']:,} of those: export `to=lift` to put their words in"
        " its lexicon.": counts["answer ignored"],
        f"Another {counts['withheld']:,} are left out, since it would approve them as"
        " yours.": counts["withheld"],
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


class _Editor:
    def __init__(self, original: Original, tagged: TaggedDocument, language: str) -> None:
        self.original, self.tagged, self.language = original, tagged, language
        self.items: dict[tuple[str, bool], str] = {}

    def add_category(self, word: WordMarkup, tokens: Sequence[int]) -> list[Edit]:
        """FLEx's own guess stays, unless a person has answered since."""
        existing, guess = word.guesses, self.tagged.is_guess(tokens)
        ours = [old for old in existing if old.get("analysisStatus") == OUR_GUESS]
        name, analysed = self.tagged.tag(tokens), word.analysed
        # The joined tags of several tokens would become a category of their own.
        if analysed and (guess or len(tokens) > 1):
            self.tagged.outcomes["withheld", name] += 1
            return [remove(self.original, old) for old in ours]
        item = self._item(name, guess, analysed)
        if not existing:
            return [insert_after(self.original, word.last, [item])]
        if guess and any(old.text.strip() for old in existing if old not in ours):
            return []
        first, *others = existing
        return [Edit(first.start, first.end, item), *(remove(self.original, o) for o in others)]

    def add_words(self, phrase: Element, tokens: Sequence[int]) -> Edit:
        """For a phrase that has its text, but has never been divided into words."""
        text, tagged = items_of(phrase, "txt")[0], self.tagged
        vernacular = quoteattr(text.get("lang"))
        lines = ["<words>"]
        for token in tokens:
            form, kind, category = tagged.forms[token], "punct", ""
            if has_letters(form):
                kind, category = "txt", self._item(tagged.tag([token]), tagged.is_guess([token]))
            spelling = f'<item type="{kind}" lang={vernacular}>{escape(form)}</item>'
            lines.append(f"  <word>{spelling}{category}</word>")
        added = insert_after(self.original, text, [*lines, "</words>"])
        for empty in phrase.children("words"):
            return Edit(empty.start, empty.end, str(added.text).lstrip())
        return added

    def _item(self, name: str, guess: bool, analysed: bool = False) -> str:
        """Counts what will become of it."""
        names = self.tagged.own_names
        is_own = names is None or name in names
        taken, ignored = ("taken", "taken as new")[not is_own], ("answer ignored", "ignored")[guess]
        self.tagged.outcomes[taken if analysed else ignored, name] += 1
        if (name, guess) not in self.items:
            # The names that stand in for missing ones are FLEx's English abbreviations.
            language = quoteattr(self.language if is_own else "en")
            status = f' analysisStatus="{OUR_GUESS}"' * guess
            self.items[name, guess] = (
                f'<item type="pos" lang={language}{status}>{escape(name)}</item>'
            )
        return self.items[name, guess]
