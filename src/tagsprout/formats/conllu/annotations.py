"""What CoNLL-U's comments, lemmas and MISC say. It is read only when something asks for it."""

import re
from collections import defaultdict

from tagsprout.core.annotations import Annotations, Morpheme, Translation
from tagsprout.core.document import Document
from tagsprout.formats.fieldwork.interlinear import split_morphemes

_LEMMA, _MISC = 1, 8  # Counted from FORM.
_GLOSSES = ("Gloss", "GE", "MGloss")
_SPEAKERS = ("speaker", "speaker_id")
_COMMENT = re.compile(r"(?m)^#[ \t]*([^=\n]*)=?(.*)")
_CODE = r"[a-z]{2,3}(?:-[A-Za-z0-9]+)*|port"
_TRANSLATION = re.compile(
    rf"(?:text|translation)(?:_(?:phrase-gls-)?({_CODE})|\[({_CODE})\])|translation"
    r"|(english|french|spanish|portuguese|russian|indonesian)"
)
_TIMES = re.compile(r"(\d{1,12}), *(\d{1,12})")


def read_annotations(document: Document) -> Annotations:
    titles, references, speakers, times, translations = {}, {}, {}, {}, defaultdict(list)
    starts = document.spans[document.corpus.offsets[:-1], 0]
    comments = list(_COMMENT.finditer(document.text, 0, starts[-1] if len(starts) else 0))
    sentences = starts.searchsorted([comment.start() for comment in comments]).tolist()
    for sentence, comment in zip(sentences, comments, strict=True):
        key, value = comment[1].strip(), comment[2].strip()
        if key in ("newdoc", "newdoc id"):
            titles[sentence] = value
        elif value in ("", "_"):
            continue
        elif key == "sent_id":
            references[sentence] = value
        elif key in _SPEAKERS:
            speakers[sentence] = value
        elif key == "sent_timecode" and (found := _TIMES.fullmatch(value)):
            times[sentence] = int(found[1]), int(found[2])
        elif found := _TRANSLATION.fullmatch(key):
            translations[sentence].append(
                Translation(value, found[1] or found[2] or found[3] or "")
            )
    translated = {sentence: tuple(each) for sentence, each in translations.items()}
    return Annotations(titles, references, speakers, times, translated, *_by_token(document))


def _by_token(
    document: Document,
) -> tuple[dict[int, str], dict[int, str], dict[int, tuple[Morpheme, ...]]]:
    text, glosses, lemmas, morphemes = document.text, {}, {}, {}
    for token, start in enumerate(document.spans[:, 0].tolist()):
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
            morphemes[token] = split_morphemes(misc["MSeg"], misc.get("MGloss", gloss))
    return glosses, lemmas, morphemes
