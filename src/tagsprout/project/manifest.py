"""`tagsprout.json`: what a project was made from, and how, so that it can be made again."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import MANIFEST, digest_of
from tagsprout.project.reading import ReadOptions

FORMAT_VERSION = 2

Role = Literal["text", "lexicon", "dictionary", "hints", "translation", "tagger", "classifier"]
# Projects are passed around, so a digest must not be a path.
Digest = Annotated[str, Field(pattern="^[0-9a-f]+$")]


@dataclass(frozen=True)
class RunOptions:
    """What holds for the whole project, until a later run gives it again."""

    namer: str = "learned"
    seed: int = 0
    encoder: str | None = None
    translations: bool = True
    glosses: bool = True
    translation_language: str = ""  # With none, it is found from the words.


@dataclass(frozen=True)
class StoredFile:
    """The copy of an input. `name` has no part of its path above the folder that was given."""

    name: str
    digest: Digest
    role: Role = "text"
    reading: ReadOptions = field(default_factory=ReadOptions)
    ignore_tags: bool = False
    reviewed: bool = False  # A person has checked every tag in it, the model's included.
    origin: str | None = None  # Where the user's own file was, as a path from the project.
    written: Digest | None = None  # Our record of it, if it is our own output.
    given: Digest | None = None  # That of the user's own file, if ours is a later version.
    translates: str | None = None  # The name of the text that it goes with, line by line.

    def path_in(self, project: Path) -> Path:
        return project / "inputs" / self.digest / PurePosixPath(self.name).name

    def original_state(self, project: Path) -> str:
        """Whether the user's own file is the "same", has "changed", is "gone", or is "unknown"."""
        if self.origin is None:
            return "unknown"
        if (digest := digest_of(project / self.origin)) is None:
            return "gone"
        return "same" if digest == (self.given or self.digest) else "changed"


@dataclass(frozen=True)
class Manifest:
    inputs: tuple[StoredFile, ...] = ()  # In the order in which they were first given.
    run: RunOptions = RunOptions()
    basis: str = ""  # The state of the answers and settings that the results were made from.
    # The digest of each result as it was written, and then of the file that it replaces.
    results: dict[str, tuple[Digest, ...]] = field(default_factory=dict)
    given_settings: dict[str, str] = field(default_factory=dict)  # The file that was last given.
    format: int = FORMAT_VERSION  # As it was read. It is always written in today's.

    def in_role(self, role: str) -> list[StoredFile]:
        return [file for file in self.inputs if file.role == role]

    @property
    def texts(self) -> list[StoredFile]:
        return self.in_role("text")

    def same_inputs(self, other: "Manifest") -> bool:
        return (self.inputs, self.run) == (other.inputs, other.run)

    def to_json(self) -> bytes:
        fields = asdict(replace(self, format=FORMAT_VERSION))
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
            if fields["format"] == 1:
                fields = _from_format_1(**fields)
            return TypeAdapter(cls).validate_python(fields, extra="forbid")
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise TagsproutError(
                "This file is damaged.",
                "Restore it from a backup, or induce a new project and copy answers.sqlite and"
                " settings.toml into that.",
                path,
            ) from error


def _from_format_1(
    texts: list[Any], read_options: Any, extras: Any, run: Any, **rest: Any
) -> dict[str, Any]:
    """Format 1 read all its files one way, and took every row of a lexicon as a person's."""
    how = {"reading": read_options, "ignore_tags": run.pop("ignore_tags")}
    reading = {"encoding": read_options["encoding"]}
    inputs = [text | how for text in texts] + [
        file | {"role": role, "reading": reading, "reviewed": role == "lexicon"}
        for role, file in extras.items()
    ]
    return {"inputs": inputs, "run": run, **rest}
