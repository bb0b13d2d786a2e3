"""A project's settings, its orthography check and its category table, to see and to change."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from tagsprout.annotate.replies import find_tag
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import atomic_write
from tagsprout.core.progress import Progress
from tagsprout.core.settings import Orthography, Settings
from tagsprout.evidence.metalanguages import NAMES
from tagsprout.formats.settings import save_settings
from tagsprout.formats.wordlists.categories import CategoryRow, format_categories, read_categories
from tagsprout.naming.universals.language import Typology
from tagsprout.project.building import read_typology
from tagsprout.project.folder import SETTINGS, UNIVERSALS, Project
from tagsprout.project.mending import Stretch
from tagsprout.segment.check import check_orthography
from tagsprout.web.records import tags_view
from tagsprout.web.views import Json


class Options(BaseModel):
    """Those of `RunOptions` that the page can change."""

    namer: Literal["learned", "universals"] = "learned"
    translations: bool = True
    glosses: bool = True
    translation_language: str = Field("", pattern=f"^({'|'.join(NAMES)})?$")


def settings_view(project: Project) -> Json:
    settings = project.settings
    values = asdict(settings.orthography) | {"facts": settings.facts, "column": settings.column}
    facts = list(_typology(project, ()).universals.facts)
    return {"values": values | asdict(project.run), "facts": facts, "languages": NAMES}


def _typology(project: Project, facts: tuple[str, ...]) -> Typology:
    own = project.path / UNIVERSALS
    return read_typology(own if own.exists() else None, facts, None)


def change_settings(project: Project, changes: Json) -> None:
    """Only the settings that are named change, so one page never undoes what another did."""
    old = project.settings
    spelling = {name: changes.pop(name) for name in changes.keys() & vars(old.orthography)}
    try:
        orthography = TypeAdapter(Orthography).validate_python(vars(old.orthography) | spelling)
        fields = vars(old) | changes | {"orthography": orthography, "tagset": old.tagset}
        new = TypeAdapter(Settings).validate_python(fields, extra="forbid")
    except ValidationError as error:
        raise TagsproutError("That setting cannot have that value.", "Reload the page.") from error
    _typology(project, new.facts)
    save_settings(project.path / SETTINGS, new, like=project.path / SETTINGS)


def orthography_view(project: Project) -> list[Json]:
    """Of the texts as the next build will read them."""
    if not project.manifest.texts:
        return []
    texts = project.read_texts()
    return list(map(asdict, check_orthography(texts.documents, texts.orthography).findings))


def mark_variants(
    project: Project, pairs: Sequence[tuple[str, str]], annotator: str, progress: Progress
) -> None:
    """Each is an answer, as if it had been given in the annotator for all uses of its spelling."""
    texts, events = project.read_texts(), []
    for done, (rare, usual) in enumerate(pairs):
        progress("Marking the variants", done / len(pairs))
        uses = np.flatnonzero(texts.corpus.word_ids == texts.corpus.vocabulary.ids.get(rare, -1))
        stretches = (Stretch.behind(texts, token, token) for token in uses[:1].tolist())
        # A word that is part of a longer written token cannot be respelled alone.
        alone = (one for one in stretches if len(one.words) == len(one.tokens) == 1)
        events += [one.ruling(texts, [usual], everywhere=True) for one in alone]
    project.log.append(replace(event, annotator=annotator) for event in events)


def categories_view(project: Project) -> Json:
    rows = [{"category": name, **row._asdict()} for name, row in _categories(project).items()]
    return {"rows": rows, "tags": tags_view(project.settings.tagset)}


def _categories(project: Project) -> dict[str, CategoryRow]:
    path = project.categories_path
    return read_categories(path, project.settings.tagset) if path.exists() else {}


def change_category(project: Project, category: str, tags: Sequence[str]) -> None:
    table = _categories(project)
    if category not in table:
        raise TagsproutError("The table has no such category.", "Reload the page.")
    known = tuple(dict.fromkeys(find_tag(tag, project.settings.tagset) for tag in tags))
    table[category] = table[category]._replace(tags=known)
    with atomic_write(project.categories_path) as file:
        file.write(format_categories(table))
