"""What people call the columns of their tables, the surest name first."""

from tagsprout.formats.office.tables import Row, heading


def _names(listed: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in listed.split(","))


HEADWORD = _names("headword, head word, citation form, lemma, lexeme, lexeme form, lx, entry, lema")
FORM = (
    *_names("word, words, form, wordform, word form, token, spelling"),
    *_names("palabra, palavra, mot, wort, kata, слово"),
)
WORD = (*FORM, *HEADWORD)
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
TEXT = (
    *_names("text, primary text, verse text, transcription, transcript, utterance, sentence"),
    *_names("vernacular, tx, texto, texte"),
)
SENTENCE = _names("sentence id, sent id, sentence no, sentence number, ref, sentence, utterance")
REFERENCE = (*_names("ref, reference, vref, id, verse, verse id"), *SENTENCE)
TITLE = _names("title, text id, text title, document, story")
SPEAKER = _names("speaker, speaker id, participant")
MORPHEMES = _names("analyzed word, analysed word, morphemes, morpheme breaks, segmentation, mb")
GLOSS = _names("gloss, glosses, ge, meaning, glosa, glose")
DEFINITION = _names("definition, definitions, english gloss, gloss en, definición, définition")
TRANSLATION = _names("translation, free translation, ft, traducción, tradução, traduction, english")


def tag_columns(header: Row) -> list[int]:
    """`tag 2` beside `tag 1` holds more tags, but `xpos` beside `upos` is another tagset."""
    surest = header.column(TAG)
    if surest is None:
        return []
    return header.columns(_PLAIN_TAG) or header.columns([heading(header.cells[surest])])
