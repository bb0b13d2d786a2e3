"""How one of a project's files is read, before anything is built from it."""

from pathlib import Path

from tagsprout.core.document import Document
from tagsprout.core.errors import TagsproutError
from tagsprout.formats.table import FORMATS
from tagsprout.formats.wordlists.dictionary import read_dictionary
from tagsprout.formats.wordlists.lexicon import read_lexicon
from tagsprout.project.folder import Project
from tagsprout.project.manifest import Role, StoredFile
from tagsprout.project.reading import read_texts
from tagsprout.report.html.pages import direction
from tagsprout.web.jobs import notices
from tagsprout.web.messages import explain
from tagsprout.web.views import Json

SENTENCES = 12
ENTRIES = 60
LONGEST_SENTENCE = 80


def likely_role(name: str, path: Path) -> Role:
    """A file is a text, unless it is in a format that only dictionaries have."""
    with path.open("rb") as file:
        head = file.read(4000)
    return "dictionary" if name.lower().endswith(".lift") or b"\n\\lx " in b"\n" + head else "text"


def preview(project: Project, file: StoredFile) -> Json:
    shown: Json = {"choices": {}}
    with notices() as said:
        try:
            if file.role in ("dictionary", "lexicon"):
                shown |= _entries(project, file)
            elif file.role != "classifier":
                shown |= _text(project, file)
        except TagsproutError as error:
            shown["problem"] = explain(error)
    return {"counts": [], "sentences": [], "notices": said} | shown


def _entries(project: Project, file: StoredFile) -> Json:
    path, encoding = project.copy_of(file), file.reading.encoding
    if file.role == "dictionary":
        pairs = [(one.form, one.category) for one in read_dictionary(path, encoding).headwords]
    else:
        entries = read_lexicon(path, None, encoding).entries
        pairs = [(word, " ".join(entry.tags)) for word, entry in entries.items()]
    tokens = [{"word": word, "category": category} for word, category in pairs[:ENTRIES]]
    categories = {category for _, category in pairs if category}
    return {
        "counts": [("entries", len(pairs)), ("categories", len(categories))],
        "direction": direction(word for word, _ in pairs),
        "sentences": [{"reference": "First entries", "tokens": tokens}],
    }


def _text(project: Project, file: StoredFile) -> Json:
    reading = file.reading.following(project.settings)
    (document,) = read_texts(project.copy_of(file), reading, project.settings.orthography).documents
    corpus, tagged = document.corpus, int((document.corpus.tags >= 0).sum())
    return {
        "format": FORMATS[document.format].title,
        "tagged": tagged,
        "counts": [
            ("sentences", corpus.sentence_count),
            ("tokens", len(corpus)),
            ("with a category", tagged),
            ("glossed", len(document.glosses)),
            ("translated sentences", len(document.translations)),
        ],
        "direction": direction(corpus.vocabulary.words),
        "sentences": [_sentence(document, at) for at in range(corpus.sentence_count)[:SENTENCES]],
    }


def _sentence(document: Document, at: int) -> Json:
    corpus = document.corpus
    categories = (*corpus.tagset.names, "")
    return {
        "reference": document.references.get(at) or at + 1,
        "translation": " / ".join(each.text for each in document.translations.get(at, ())),
        "tokens": [
            {
                "word": corpus.words(token, token + 1)[0],
                "gloss": document.glosses.get(token),
                "category": categories[corpus.tags[token]],
            }
            for token in range(*corpus.offsets[at : at + 2])[:LONGEST_SENTENCE]
        ],
    }
