"""How files label a translation: in a comment's key, a tier's name or a column's heading."""

import re
from functools import lru_cache

# The usual languages of description, by their English names and their own.
_NAMES = {
    "ar": "arabic",
    "de": "german, deutsch",
    "en": "english, eng, inglés, inglês, anglais, englisch, английский",
    "es": "spanish, español, espanol, castellano",
    "fr": "french, français, francais",
    "hi": "hindi",
    "id": "indonesian, bahasa indonesia",
    "it": "italian, italiano",
    "ms": "malay",
    "nl": "dutch, nederlands",
    "pt": "portuguese, português, portugues",
    "ru": "russian, русский",
    "sw": "swahili, kiswahili",
    "tpi": "tok pisin",
    "zh": "chinese, mandarin, 中文",
}
_CODES = {name: code for code, names in _NAMES.items() for name in names.split(", ")}
_WORD = (
    "(?:free |literal )?translations?|translated text|ft|traducción|tradução|traduction"
    "|übersetzung|перевод|terjemahan"
)
_CODE = "[a-z]{2,3}(?:-[a-z0-9]+)*|port"
_LABEL = re.compile(
    rf"(?:{_WORD})(?: (?P<language>.+))?|(?P<language_first>.+) (?:{_WORD})"
    rf"|text (?:phrase-gls-)?(?P<code>{_CODE})"
)
# These follow `text` as a language's code would, but name another form of the text itself.
_NOT_LANGUAGES = re.compile("alt|cyr|gls|ipa|lat|no|nr|old|org|ori|pos|raw|ref|seg|src|tok")


@lru_cache(1024)
def translation_language(label: str) -> str | None:
    """The language's code, "" if the label names none, or None if it is not a translation's."""
    words = " ".join(re.findall(r"[^\s_\[\]()]+", label[:100].casefold()))
    if (name := words.removeprefix("text ")) in _CODES:
        return _CODES[name]
    if not (found := _LABEL.fullmatch(words)):
        return None
    if code := found["code"]:
        return None if _NOT_LANGUAGES.fullmatch(code) else code
    language = found["language"] or found["language_first"] or ""
    if language in _CODES or re.fullmatch(_CODE, language):
        return _CODES.get(language, language)
    return "" if not language or language.isdecimal() else None
