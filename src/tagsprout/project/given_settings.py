"""A three-way merge of a settings file that is given again with the project's later changes."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tagsprout.annotate.retagging import TagHistory
from tagsprout.core.errors import TagsproutError
from tagsprout.core.settings import Settings
from tagsprout.core.tagset import Tagset


def summarise(settings: Settings) -> dict[str, str]:
    """Each setting and each tag, under a name of its own, as a message would show it."""
    values = vars(settings.orthography) | vars(settings)
    values |= {f"tag {tag.name}": (tag.description, tag.upos) for tag in settings.tagset.tags}
    del values["orthography"], values["tagset"]
    return {
        key: json.dumps(value, ensure_ascii=False, default=repr) for key, value in values.items()
    }


def merge_settings(
    own: Settings, given: Settings, last_given: Mapping[str, str], history: TagHistory, path: Path
) -> Settings:
    """`own`, with all that is new in `given` since a file was last given."""
    ours, theirs = summarise(own), summarise(given)
    defaults = summarise(Settings())
    base = {k: v for k, v in defaults.items() if not (last_given and k.startswith("tag "))}
    base |= last_given
    new = {key for key in {*theirs, *base} if base.get(key) != theirs.get(key) != ours.get(key)}
    new -= {f"tag {name}" for name in history.former_names if f"tag {name}" not in base}
    if conflicts := sorted(key for key in new if ours.get(key) != base.get(key)):
        shown = (
            f"{key} is {theirs.get(key, 'absent')} here and {ours.get(key, 'absent')} there"
            for key in conflicts[:10]
        )
        raise TagsproutError(
            f"These settings conflict with later changes in the project: {'; '.join(shown)}.",
            "Leave out `settings=`, or make this file and the project's settings.toml agree.",
            path,
        )

    def taken(source: object) -> dict[str, Any]:
        return {key: value for key, value in vars(source).items() if key in new}

    tags = {tag.name: tag for tag in own.tagset.tags if f"tag {tag.name}" not in new}
    tags |= {tag.name: tag for tag in given.tagset.tags if f"tag {tag.name}" in new}
    as_given = any(key.startswith("tag ") for key in new) and tags.keys() == {*given.tagset.names}
    order = given.tagset.names if as_given else (*own.tagset.names, *given.tagset.names)
    tagset = Tagset(tuple(tags[name] for name in dict.fromkeys(order) if name in tags))
    orthography = replace(own.orthography, **taken(given.orthography))
    return replace(own, orthography=orthography, tagset=tagset, **taken(given))
