"""Changing a project's tagset. Its answers, lexicon and tagged input follow each change."""

from collections.abc import Sequence
from dataclasses import replace

from tagsprout.annotate.events import Event
from tagsprout.annotate.retagging import TagHistory
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File, atomic_write
from tagsprout.core.lexicon import Entry
from tagsprout.core.tagset import UPOS, Tag, Tagset
from tagsprout.formats.settings import save_settings
from tagsprout.formats.wordlists.categories import format_categories, read_categories
from tagsprout.project.folder import SETTINGS, Project

_USAGE = {
    "add": ("NEW", 1, 1),
    "describe": ("TAG", 1, 1),
    "rename": ("OLD NEW", 2, 2),
    "merge": ("OLD... NEW", 2, None),
    "split": ("OLD NEW NEW...", 3, None),
}


def change_tagset(
    path: File,
    action: str,
    names: Sequence[str],
    *,
    description: str | None = None,
    upos: str | None = None,
) -> Tagset:
    """Change a project's tagset, and return the new one.

    Args:
        path: The project folder.
        action: "add", "describe", "rename", "merge" or "split".
        names: The old tags, then the new.
        description: For the resulting tags. An empty one clears it.
        upos: The universal tag that the resulting tags map to. An empty one clears it.
    """
    project = Project.open(path)
    if action not in _USAGE:
        raise TagsproutError(f"There is no action {action!r}.", f"Give one of {', '.join(_USAGE)}.")
    usage, least, most = _USAGE[action]
    if not least <= len(names) <= (most or len(names)):
        raise TagsproutError(f"That is the wrong number of tags to {action}.", f"Give {usage}.")
    history = TagHistory.of(project.settings.tagset, project.log.read())
    old, new = _plan(history.tagset, action, names)
    if description is not None:
        new = [replace(tag, description=description) for tag in new]
    if upos is not None:
        new = [replace(tag, upos=_universal(upos)) for tag in new]
    tagset = history.replaced(old, new)
    heirs = Entry(tuple(tag.name for tag in new))
    changes = {name: heirs for name in old if (name,) != heirs.tags}
    table = project.categories_path
    categories = read_categories(table, history.tagset) if changes and table.exists() else {}

    # The log goes first: a change that is logged but not yet in the settings has no effect.
    if changes:
        project.log.append([Event("retag", changes)])
    path = project.path / SETTINGS
    save_settings(path, replace(project.settings, tagset=tagset), like=path)
    if categories:
        for category, row in categories.items():
            tags, proposed = (_renamed(tags, changes) for tags in (row.tags, row.proposed))
            categories[category] = row._replace(tags=tags, proposed=proposed)
        with atomic_write(table) as file:
            file.write(format_categories(categories))
    return tagset


def _plan(tagset: Tagset, action: str, names: Sequence[str]) -> tuple[list[str], list[Tag]]:
    """The names that go, and the tags that come."""
    if action == "add":
        return [], list(Tagset.of(names).tags)
    if action != "merge":
        tag = _existing(tagset, names[0])
        return [tag.name], [replace(tag, name=name) for name in names[1:]] or [tag]
    tags = [_existing(tagset, name) for name in names[:-1]]
    # One tag alone can only be merged into a tag that exists: a new name would be a slip.
    if names[-1] in tagset or len(tags) == 1:
        tags.insert(0, _existing(tagset, names[-1]))
        return [tag.name for tag in tags], tags[:1]
    description = " ".join(tag.description for tag in tags).strip()
    return [tag.name for tag in tags], [Tag(names[-1], description, tags[0].upos)]


def _existing(tagset: Tagset, typed: str) -> Tag:
    name = tagset.match(typed)
    if name is None:
        raise TagsproutError(f"There is no tag {typed}.", f"Did you mean {tagset.nearest(typed)}?")
    return tagset.tags[tagset.ids[name]]


def _universal(typed: str) -> str | None:
    return _existing(UPOS, typed).name if typed else None


def _renamed(tags: tuple[str, ...], changes: dict[str, Entry]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(new for tag in tags for new in changes.get(tag, Entry((tag,))).tags))
