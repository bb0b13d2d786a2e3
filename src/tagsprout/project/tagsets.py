"""Changing a project's tagset. Its answers, lexicon and tagged input follow each change."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace

from tagsprout.annotate.answers import Answers
from tagsprout.annotate.events import Event
from tagsprout.annotate.retagging import TagHistory
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File, atomic_write
from tagsprout.core.lexicon import Entry
from tagsprout.core.tagset import UPOS, Tag, Tagset
from tagsprout.formats.settings import save_settings
from tagsprout.formats.wordlists.categories import CategoryRow, format_categories, read_categories
from tagsprout.project.folder import SETTINGS, Project

_USAGE = {
    "add": ("one new name, with no spaces", 1, 1),
    "describe": ("one tag", 1, 1),
    "rename": ("the tag and one new name, with no spaces", 2, 2),
    "merge": ("the tags to merge, and last the one that stays", 2, None),
    "split": ("the tag and at least two names for its parts", 3, None),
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
    change = plan_change(project, action, names, description, upos)
    apply_change(project, change, change)
    return _tagsets(change)[1]


def plan_change(
    project: Project, action: str, names: Sequence[str], description: str | None, upos: str | None
) -> Event:
    """The event of the log that makes a change, and has all that is needed to take it back."""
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
    details = {
        "action": action,
        "tags": [old, heirs.tags],
        "tagsets": [list(map(astuple, one.tags)) for one in (history.tagset, tagset)],
        "categories": {
            category: [row.tags, row.proposed]
            for category, row in categories.items()
            if not changes.keys().isdisjoint([*row.tags, *row.proposed])
        },
    }
    return Event("retag", changes, details=details)


def apply_change(project: Project, change: Event, record: Event) -> None:
    """Make a planned change, or make it again. `record` goes in the log: itself, or its redo."""
    before, after = _tagsets(change)
    _require_tagset(project, before)
    table = project.categories_path
    categories = read_categories(table, before) if change.entries and table.exists() else {}
    for category, row in categories.items():
        tags, proposed = (_renamed(tags, change.entries) for tags in (row.tags, row.proposed))
        categories[category] = row._replace(tags=tags, proposed=proposed)
    # The log goes first: a change that is logged but not yet in the settings has no effect.
    project.log.append([record])
    _store(project, after, categories)


def revert_change(project: Project, answers: Answers, change: Event, undo: Event) -> None:
    """Take back the latest change of tagset, unless an answer depends on it."""
    before, after = _tagsets(change)
    _require_tagset(project, after)
    history = TagHistory.of(before, (event for event in answers.retags if event is not change))
    for event in answers.counted.values():
        if event.kind in ("answer", "check") and any(answers.standing(event)):
            used = {tag for entry in event.entries.values() for tag in entry.tags}
            used |= {mark.tag for mark in event.marks}
            if lost := sorted(tag for tag in used if tag in after and not history.today(tag)):
                cause = f"Some answers use {lost[0]}, which this change brought in."
                raise TagsproutError(cause, "Take those back first.")
    table = project.categories_path
    categories = read_categories(table, after) if table.exists() else {}
    # A row that was edited since keeps its tags, in their earlier names.
    earlier = {
        tag: Entry(tuple(old for old, heirs in change.entries.items() if tag in heirs.tags))
        for tag in after.names
        if tag not in before
    }
    for category, row in categories.items():
        saved = map(tuple, change.details["categories"].get(category, [row.tags, row.proposed]))
        tags, proposed = (
            then if _renamed(then, change.entries) == now else now
            for then, now in zip(saved, (row.tags, row.proposed), strict=True)
        )
        tags, proposed = _renamed(tags, earlier), _renamed(proposed, earlier)
        categories[category] = row._replace(tags=tags, proposed=proposed)
    _store(project, before, categories)
    project.log.append([undo])


def _tagsets(change: Event) -> list[Tagset]:
    """Before the change, and after it."""
    if not change.details:
        raise TagsproutError("This change is too old to take back.", "Change the tags again.")
    return [Tagset(tuple(Tag(*tag) for tag in tags)) for tags in change.details["tagsets"]]


def _require_tagset(project: Project, expected: Tagset) -> None:
    if project.settings.tagset != expected:
        raise TagsproutError("The tags have changed since.", "Take back the later changes first.")


def _store(project: Project, tagset: Tagset, categories: Mapping[str, CategoryRow]) -> None:
    path = project.path / SETTINGS
    save_settings(path, replace(project.settings, tagset=tagset), like=path)
    if categories:
        with atomic_write(project.categories_path) as file:
            file.write(format_categories(categories))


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


def _renamed(tags: tuple[str, ...], changes: Mapping[str, Entry]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(new for tag in tags for new in changes.get(tag, Entry((tag,))).tags))
