"""Remembers which text a translation with no ids goes with, since another may be as long."""

from collections.abc import Sequence
from dataclasses import replace

from tagsprout.core.document import Texts
from tagsprout.evidence.parallel.matching import text_of_lines
from tagsprout.project.adding import Arrival
from tagsprout.project.folder import Project
from tagsprout.project.manifest import StoredFile
from tagsprout.project.reading import read_translation


def with_translated_texts(
    project: Project, texts: Texts, arrivals: Sequence[Arrival], again: Sequence[StoredFile]
) -> Project:
    """`arrivals` are new or changed, and `again` were given as the project already had them."""
    by_file = {one.file: one for one in arrivals}
    renamed = {one.earlier.name: one.file.name for one in arrivals if one.earlier}
    new = [one.file.name for one in arrivals if not one.earlier]
    given = [file.name for file in (*by_file, *again)]
    names = [text.name for text in texts.documents]

    def text_of(file: StoredFile) -> str | None:
        earlier = by_file[file].earlier if file in by_file else file
        before = earlier.translates if earlier else None
        own = renamed.get(before or "", before)
        if file not in by_file and (own in names or file not in again):
            return own
        path = project.copy_of(file)
        translation = read_translation(path, file.reading).documents[0]
        tried = (new, [own]) if own and own in names else (new, given, names)
        found = (text_of_lines(texts.documents, translation, path, among) for among in tried)
        return next(filter(None, found), own if own in names or file in again else None)

    inputs = tuple(
        replace(file, translates=text_of(file)) if file.role == "translation" else file
        for file in project.manifest.inputs
    )
    return replace(project, manifest=replace(project.manifest, inputs=inputs))
