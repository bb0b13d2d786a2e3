"""A document's titles, references, translations and glosses, as CoNLL-U's comments and MISC."""

import re

from tagsprout.formats.citations import Citations, file_name, one_line
from tagsprout.formats.pieces import TokenNotes
from tagsprout.formats.words import join_morphs

_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[A-Za-z0-9]+)*")


def new_document(citations: Citations, sentence: int) -> str:
    text = citations.texts.get(sentence)
    if not text or (citations.layout.alone and len(citations.texts) == 1 and not text.title):
        return ""
    return f"# newdoc id = {text.title or file_name(citations.document)}\n"


def after_text(citations: Citations, sentence: int) -> str:
    """The comments that follow `# text`."""
    said = citations.document.annotations
    comments = [
        (
            f"text_{each.language}" if _LANGUAGE.fullmatch(each.language) else "translation",
            each.text,
        )
        for each in said.translations.get(sentence, ())
    ]
    comments += [
        ("reference", said.references.get(sentence, "")),
        ("speaker", said.speakers.get(sentence, "")),
        ("sent_timecode", ", ".join(map(str, said.times.get(sentence, ())))),
    ]
    return "".join(f"# {key} = {one_line(value)}\n" for key, value in comments if value.strip())


def misc_of(notes: TokenNotes) -> list[str]:
    """MISC has no escapes, so its separator becomes a look-alike."""
    values = {"CorrectForm": notes.standard, "Gloss": notes.gloss}
    if len(notes.morphemes) > 1:
        values["MSeg"] = join_morphs([each.form for each in notes.morphemes])
        if any(each.gloss for each in notes.morphemes):
            values["MGloss"] = join_morphs([each.gloss or "_" for each in notes.morphemes])
    values["Note"] = notes.note
    return [f"{key}={one_line(text).replace('|', '¦')}" for key, text in values.items() if text]
