"""What CoNLL-U's comments, lemmas and MISC say. It is read only when something asks for it."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from tagsprout.core.annotations import Annotations, Coverage, Morpheme, Translation
from tagsprout.core.document import Document
from tagsprout.formats.languages import translation_language
from tagsprout.formats.recognition import CONLLU_COLUMNS
from tagsprout.formats.words import split_morphemes

_LEMMA, _MISC = 1, 8  # Counted from FORM.
_GLOSSES = ("Gloss", "GE", "MGloss")
_SPEAKERS = ("speaker", "speaker_id")
_COMMENT = re.compile(r"#(?<!.#)[ \t]*([^=\n]*)=?(.*)")  # `^#` would be tried everywhere.
_SAMPLED_ROWS = 5000
_STRUCTURAL = ("text", "newpar", "newpar id", "global.columns")
_TIMES = re.compile(r"(\d{1,12}), *(\d{1,12})")


@dataclass(frozen=True)
class ConlluAnnotator:
    column: str  # That of the tags.
    format: str  # CoNLL-U, or the variant that was converted to it.

    def __call__(self, document: Document) -> Annotations:
        found, comments = _read_annotations(document)
        filled = _filled_columns(document)
        roles = {"FORM": "words", self.column: "category", "LEMMA": "lemma"}
        if found.glosses or found.morphemes:
            roles["MISC"] = "gloss"
        used = {name: roles[name] for name in filled if name in roles}
        used |= {f"# {key}": role for key, role in comments.items() if role}
        left_out = [name for name in filled if name not in (*used, "MISC")]
        left_out += [f"# {key[:30]}" for key, role in comments.items() if not role]
        choices = tuple(name.lower() for name in ("UPOS", "XPOS") if name in filled)
        return replace(found, coverage=Coverage(used, tuple(left_out), choices, self.format))


def _filled_columns(document: Document) -> list[str]:
    text, starts = document.text, document.spans[:, 0]
    sample = starts[:: len(starts) // _SAMPLED_ROWS + 1].tolist()
    columns = zip(*(text[at : text.index("\n", at)].split("\t") for at in sample), strict=True)
    return [
        name
        for name, cells in zip(CONLLU_COLUMNS[1:], columns, strict=False)
        if set(cells) != {"_"}
    ]


def _read_annotations(document: Document) -> tuple[Annotations, dict[str, str]]:
    """With what each kind of comment was read as."""
    roles = {}
    titles, references, speakers, times, translations = {}, {}, {}, {}, defaultdict(list)
    starts = document.spans[document.corpus.offsets[:-1], 0]
    comments = list(_COMMENT.finditer(document.text, 0, starts[-1] if len(starts) else 0))
    sentences = starts.searchsorted([comment.start() for comment in comments]).tolist()
    for sentence, comment in zip(sentences, comments, strict=True):
        key, value = comment[1].strip(), comment[2].strip()
        if key in ("newdoc", "newdoc id"):
            titles[sentence], roles[key] = value, "title"
        elif value in ("", "_"):
            continue
        elif key == "sent_id":
            references[sentence], roles[key] = value, "reference"
        elif key in _SPEAKERS:
            speakers[sentence], roles[key] = value, "speaker"
        elif key == "sent_timecode" and (found := _TIMES.fullmatch(value)):
            times[sentence], roles[key] = (int(found[1]), int(found[2])), "times"
        elif (language := translation_language(key)) is not None:
            translations[sentence].append(Translation(value, language))
            roles[key] = "translation"
        elif key not in _STRUCTURAL:
            roles.setdefault(key, "")
    translated = {sentence: tuple(each) for sentence, each in translations.items()}
    return Annotations(titles, references, speakers, times, translated, *_by_token(document)), roles


def _by_token(
    document: Document,
) -> tuple[dict[int, str], dict[int, str], dict[int, tuple[Morpheme, ...]]]:
    text, glosses, lemmas, morphemes = document.text, {}, {}, {}
    # A byte for each character, which is enough to see whether `_` and a tab follow each form.
    narrow, ends = np.frombuffer(text.encode("latin-1", "replace"), np.uint8), document.spans[:, 1]
    has_lemmas = ((narrow[ends + 1] != ord("_")) | (narrow[ends + 2] != ord("\t"))).any()
    wanted = has_lemmas or any(f"{key}=" in text for key in (*_GLOSSES, "MSeg"))
    for token, start in enumerate(document.spans[:, 0].tolist() if wanted else ()):
        cells = text[start : text.index("\n", start)].split("\t")
        if cells[_LEMMA] != "_":
            lemmas[token] = cells[_LEMMA]
        if "G" not in cells[_MISC] and "MSeg" not in cells[_MISC]:
            continue
        pairs = (part.partition("=") for part in cells[_MISC].strip().split("|"))
        misc = {key: value for key, _, value in pairs if value not in ("", "_")}
        if gloss := next((misc[key] for key in _GLOSSES if key in misc), ""):
            glosses[token] = gloss
        if "MSeg" in misc:
            morphemes[token] = tuple(split_morphemes(misc["MSeg"], misc.get("MGloss", gloss)))
    return glosses, lemmas, morphemes
