"""What people call the columns of their tables, the surest name first."""

from tagsprout.formats.office.tables import Row, heading


def _names(listed: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in listed.split(","))


HEADWORD = _names("headword, head word, citation form, lemma, lexeme, lexeme form, lx, entry, lema")
WORD = (
    *_names("word, words, form, wordform, word form, token, spelling"),
    *_names("palabra, palavra, mot, wort, kata, слово"),
    *HEADWORD,
)
_PLAIN_TAG = _names("tag, tags, main tag, other tag, other tags, second tag")
TAG = (
    *_PLAIN_TAG,
    *_names("upos, pos, xpos, pos tag, pos tags, postag, ps"),
    *_names("part of speech, parts of speech, partofspeech, word class, category, categories"),
    *_names("grammatical category, lexical category, grammatical info, label, class"),
    *_names("etiqueta, categoría, categoria, étiquette, catégorie, wortart, kelas kata"),
    "часть речи",
)
WEIGHT = _names("weight, weights, probability, probabilities, prob, share")
TEXT = _names("text, transcription, transcript, utterance, sentence, vernacular, tx, texto, texte")
SENTENCE = _names("sentence, sentence id, sent id, sentence no, sentence number, utterance, ref")
GLOSS = _names("gloss, glosses, ge, meaning, glosa, glose")
TRANSLATION = _names("translation, free translation, ft, traducción, tradução, traduction, english")


def tag_columns(header: Row) -> list[int]:
    """`tag 2` beside `tag 1` holds more tags, but `xpos` beside `upos` is another tagset."""
    surest = header.column(TAG)
    if surest is None:
        return []
    return header.columns(_PLAIN_TAG) or header.columns([heading(header.cells[surest])])
