"""Pairs stretches of the text with their translations: its own, or those of a file apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagsprout.core.annotations import Annotations
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document
from tagsprout.core.errors import TagsproutError
from tagsprout.evidence.parallel.references import reference_keys

_BY_LINE = ("text", "tokens", "lines")  # Formats whose lines are the user's own.


class Pair(NamedTuple):
    start: int  # The text's tokens from here up to `end`.
    end: int
    text: str
    label: str = ""  # Translations with one label are mostly in one language.


class _Unit(NamedTuple):
    """A verse, an utterance or a line, as a span of its document's tokens. It may be empty."""

    reference: str
    start: int
    end: int


def pairs_of(texts: Iterable[tuple[Corpus, Annotations]]) -> list[Pair]:
    """The sentences of one utterance or verse share its translations, and make one pair."""
    pairs, first = [], 0
    for corpus, annotations in texts:
        offsets, translations = (first + corpus.offsets).tolist(), annotations.translations
        keyed = (
            (translations.get(at, ()), annotations.references.get(at), annotations.times.get(at))
            for at in range(corpus.sentence_count if translations else 0)
        )
        at = 0
        for (found, *_), run in groupby(keyed):
            start, at = at, at + len(list(run))
            pairs += [Pair(offsets[start], offsets[at], *each) for each in dict.fromkeys(found)]
        first += len(corpus)
    return pairs


def match_translation(
    texts: Sequence[Document], translation: Document, path: Path, translates: str | None = None
) -> list[Pair]:
    """By id or verse if the translation has those, and otherwise line by line.

    Lines go only with the text that is called `translates`, once that is known.
    """
    firsts = np.cumsum([0, *(len(text.corpus) for text in texts)]).tolist()
    if _has_ids(translation):
        matched = _by_reference(texts, translation, path)
    else:
        among = [at for at, text in enumerate(texts) if translates in (None, text.name)]
        if not among:
            cause = f"It goes line by line with {translates}, which the project no longer has."
            raise TagsproutError(cause, "Give it again with its text.", path)
        matched = _by_line(texts, among, translation, path)
    # It may be a copy of the text with translations added, or have a column for each language.
    is_copy = bool(translation.translations) and _repeats(texts, translation)
    pairs = []
    for at, start, end, units in matched:
        span = firsts[at] + start, firsts[at] + end
        if not is_copy:
            said = " ".join(_running_text(translation, unit) for unit in units)
            pairs.append(Pair(*span, said, str(path)))
        for language, said in _own_translations(translation, units).items():
            pairs.append(Pair(*span, said, f"{path}:{language}"))
    return pairs


def text_of_lines(
    texts: Sequence[Document], translation: Document, path: Path, names: Collection[str]
) -> str | None:
    """Which of the texts with these names a translation with no ids fits, if just one does."""
    among = [at for at, text in enumerate(texts) if text.name in names]
    if not _has_ids(translation):
        with suppress(TagsproutError):
            for at, *_ in _by_line(texts, among, translation, path):
                return texts[at].name
    return None


def _has_ids(translation: Document) -> bool:
    return bool(translation.references) and translation.format != "lines"


def _repeats(texts: Sequence[Document], translation: Document) -> bool:
    """Whether the texts have most of its different words."""
    words = set(translation.corpus.vocabulary.words)
    return 2 * len(words.difference(*(t.corpus.vocabulary.words for t in texts))) < len(words)


def _own_translations(document: Document, units: Sequence[_Unit]) -> dict[str, str]:
    """By their labels."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for unit in units if document.translations else ():
        for sentence in range(*document.corpus.offsets.searchsorted([unit.start, unit.end])):
            for text, language in document.translations.get(sentence, ()):
                found[language][text] = None
    return {language: " ".join(said) for language, said in found.items()}


_Match = tuple[int, int, int, list[_Unit]]  # Which text, a span of its tokens, and its translation.


def _by_reference(texts: Sequence[Document], translation: Document, path: Path) -> list[_Match]:
    """A range of verses on either side joins those verses on the other."""
    theirs = _utterances(translation)
    places = defaultdict(list)
    for at, unit in enumerate(theirs):
        for key in reference_keys(unit.reference):
            places[key].append(at)
    matched = []
    for index, text in enumerate(texts):
        seen: Counter[str] = Counter()  # Ids may start again with each story in a file.
        found = []
        for unit in _utterances(text):
            keys = [key for key in reference_keys(unit.reference) if key in places]
            found.append(({places[key][seen[key] % len(places[key])] for key in keys}, unit))
            seen.update(keys)
        for shared, run in groupby(found, itemgetter(0)):
            if shared:
                units = [unit for _, unit in run]
                said = [theirs[at] for at in sorted(shared)]
                matched.append((index, units[0].start, units[-1].end, said))
    if not matched:
        ids = _some(translation.references.values())
        ours = [reference for text in texts for reference in text.references.values()]
        raise TagsproutError(
            f"This translation matches no sentence. Its ids are {ids}, "
            + (f"and the texts' are {_some(ours)}." if ours else "and the texts have none."),
            "Give both the same ids, or give the translation as plain text, line by line.",
            path,
        )
    return matched


def _by_line(
    texts: Sequence[Document], among: Sequence[int], translation: Document, path: Path
) -> list[_Match]:
    """Blank lines count first, as missing translations, and then do not, as mere spacing."""
    ours = {at: list(_ways_to_count(texts[at])) for at in among}
    theirs = list(_ways_to_count(translation))
    remedy = "Give it a line for each line of one text, or give both an `id` column."
    for way, lines in enumerate(theirs):
        alike = [at for at, ways in ours.items() if len(ways[way]) == len(lines)]
        if len(alike) > 1:
            names = _some(Path(texts[at].name).name for at in alike)
            cause = f"This translation has no ids, and several texts have its {len(lines):,} lines"
            remedy = "Give it in a run with its own text alone, or give both an `id` column."
            raise TagsproutError(f"{cause}: {names}.", remedy, path)
        if alike:
            return [
                (alike[0], unit.start, unit.end, [line])
                for unit, line in zip(ours[alike[0]][way], lines, strict=True)
                if unit.start < unit.end and line.start < line.end
            ]
    counts = (f"{Path(texts[at].name).name} has {len(ways[1]):,}" for at, ways in ours.items())
    raise TagsproutError(
        f"This translation has no ids and {len(theirs[1]):,} lines, but {_some(counts, '{}')}.",
        remedy,
        path,
    )


def _ways_to_count(document: Document) -> Iterator[list[_Unit]]:
    """All its lines; those up to the last that has words; and only those that have words."""
    if document.format in _BY_LINE:
        ends = [line.end() for line in re.finditer(r"\n|(?<=[^\n])\Z", document.text)]
        offsets = document.spans[:, 0].searchsorted([0, *ends]).tolist()
        lines = [_Unit("", *span) for span in pairwise(offsets)]
    else:
        lines = _utterances(document)
    filled = [at for at, line in enumerate(lines) if line.start < line.end]
    yield from (lines, lines[: max(filled, default=-1) + 1], [lines[at] for at in filled])


def _utterances(document: Document) -> list[_Unit]:
    """Its sentences, with those that share a reference joined."""
    offsets, references = document.corpus.offsets.tolist(), document.references
    units = []
    for key, run in groupby(range(len(offsets) - 1), lambda at: references.get(at, at)):
        sentences = list(run)
        reference = key if isinstance(key, str) and document.format != "lines" else ""
        units.append(_Unit(reference, offsets[sentences[0]], offsets[sentences[-1] + 1]))
    return units


def _running_text(document: Document, unit: _Unit) -> str:
    spans = document.spans[unit.start : unit.end]
    if not document.tokenised:
        return " ".join(document.text[spans[0, 0] : spans[-1, 1]].split())
    tokens = zip(spans.tolist(), document.space_after[unit.start : unit.end], strict=True)
    return "".join(document.text[a:b] + " " * bool(spaced) for (a, b), spaced in tokens).rstrip()


def _some(names: Iterable[str], shape: str = "“{}”") -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(shape.format(name[:60]) for name in distinct[:3]) + " and so on" * (
        len(distinct) > 3
    )
