"""How one of a project's files is read, before anything is built from it."""

from dataclasses import asdict, replace

from tagsprout.core.errors import TagsproutError, UnclearPartError
from tagsprout.formats.table import FORMATS
from tagsprout.formats.wordlists.dictionary import read_dictionary
from tagsprout.formats.wordlists.lexicon import read_lexicon
from tagsprout.project.folder import Project
from tagsprout.project.manifest import StoredFile
from tagsprout.project.reading import read_texts, read_translation
from tagsprout.project.reading.summary import (
    FileSummary,
    describe_counts,
    summarise,
    summarise_dictionary,
    summarise_lexicon,
)
from tagsprout.report.html.pages import direction
from tagsprout.web.jobs import notices
from tagsprout.web.messages import explain
from tagsprout.web.views import Json

SENTENCES = 12
LONGEST_SENTENCE = 80


def preview(project: Project, file: StoredFile) -> Json:
    if file.role in ("tagger", "classifier"):
        return {"problem": "It holds no text to show."}
    try:
        with notices() as said:
            summary = _summary(project, file)
    except TagsproutError as error:
        offer = error.offer if isinstance(error, UnclearPartError) else ("", ())
        return {"problem": explain(error), "option": offer[0], "choices": offer[1]}
    format = FORMATS.get(summary.format)
    sentences = [replace(one, words=one.words[:LONGEST_SENTENCE]) for one in summary.sentences]
    return asdict(replace(summary, name=file.name, sentences=tuple(sentences))) | {
        "used": list(summary.used.items()),
        "size": describe_counts({name: count for name, count in summary.counts.items() if count}),
        "direction": direction(word for one in sentences for word in one.words),
        "notices": said,
        "encoded": not format or format.streamed or "encoding" in format.options,
    }


def _summary(project: Project, file: StoredFile) -> FileSummary:
    path, reading = project.copy_of(file), file.reading.following(project.settings)
    if file.role == "dictionary":
        return summarise_dictionary(read_dictionary(path, reading.encoding))
    if file.role == "lexicon":
        return summarise_lexicon(file.name, read_lexicon(path, None, reading.encoding))
    if file.role == "translation":
        return summarise(read_translation(path, file.reading).documents[0], SENTENCES)
    texts = read_texts(path, reading, project.settings.orthography)
    return summarise(texts.documents[0], SENTENCES)
