"""`tagsprout.json`: what a project was made from, and how, so that it can be made again."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from tagsprout.core.errors import TagsproutError

MANIFEST = "tagsprout.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class RunOptions:
    namer: str = "learned"
    seed: int = 0
    ignore_tags: bool = False
    encoder: str | None = None


@dataclass(frozen=True)
class StoredFile:
    """The copy of an input. `name` has no part of its path above the folder that was given."""

    name: str
    # Projects are passed around, so a digest must not be a path.
    digest: Annotated[str, Field(pattern="^[0-9a-f]+$")]

    def path_in(self, project: Path) -> Path:
        return project / "inputs" / self.digest / PurePosixPath(self.name).name


@dataclass(frozen=True)
class Manifest:
    texts: tuple[StoredFile, ...]
    read_options: dict[str, Any] = field(default_factory=dict)
    # By role: lexicon, dictionary, hints, classifier.
    extras: dict[str, StoredFile] = field(default_factory=dict)
    run: RunOptions = RunOptions()
    basis: str = ""  # The state of the answers and settings that the results were made from.

    def to_json(self) -> bytes:
        fields = {"format": FORMAT_VERSION, **asdict(self)}
        return (json.dumps(fields, indent=2) + "\n").encode()

    @classmethod
    def read(cls, project: Path) -> "Manifest":
        path = project / MANIFEST
        try:
            fields = json.loads(path.read_bytes())
            if fields["format"] > FORMAT_VERSION:
                raise TagsproutError(
                    f"This project has format {fields['format']}, and this version of Tagsprout"
                    f" reads up to format {FORMAT_VERSION}.",
                    "Upgrade Tagsprout.",
                    project,
                )
            del fields["format"]
            return TypeAdapter(cls).validate_python(fields, extra="forbid")
        except (ValueError, KeyError, TypeError) as error:
            raise TagsproutError(
                "This file is damaged.",
                "Restore it from a backup, or induce a new project and copy answers.sqlite and"
                " settings.toml into that.",
                path,
            ) from error
