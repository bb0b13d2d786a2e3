"""Changes to a project's inputs that wait for its next build, so that each can be looked at first.

They are kept in the project, and outlast the program that made them.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import atomic_write, digest_of
from tagsprout.core.progress import Progress
from tagsprout.project.adding import Arrival, delete_copies, is_converted
from tagsprout.project.arrivals import take_in
from tagsprout.project.building import rebuild
from tagsprout.project.folder import (
    SETTINGS,
    Project,
    finish_replacing,
    sole_writer,
    stored_settings,
)
from tagsprout.project.manifest import Manifest, Role, StoredFile
from tagsprout.project.own_tagset import with_own_tagset
from tagsprout.project.preparing import open_or_create
from tagsprout.project.reading import ALL_CORES

PENDING = "pending.json"
_LONGEST_NAME = 200  # Bytes. File systems allow 255, and a copy in the making has a longer name.

Changes = dict[str, StoredFile | None]  # By the input's name. `None` takes it out.


@dataclass(frozen=True)
class _Waiting:
    inputs: Changes
    run: dict[str, str | bool]  # Fields of `RunOptions`.


_WAITING = TypeAdapter(_Waiting)


@dataclass(frozen=True)
class PendingInputs:
    path: Path  # The project folder, which may have no text yet.

    def changes(self) -> Changes:
        """Those that would still change something."""
        built = self.built()
        return {name: new for name, new in self._load().inputs.items() if new != built.get(name)}

    def options(self) -> dict[str, Any]:
        """Likewise, of the options that hold for the whole project."""
        run = vars(Manifest.read(self.path).run)
        return {name: new for name, new in self._load().run.items() if run.get(name, new) != new}

    def built(self) -> dict[str, StoredFile]:
        return {file.name: file for file in Manifest.read(self.path).inputs}

    def project(self) -> Project:
        """The project as its next build will make it."""
        finish_replacing(self.path)
        inputs = tuple(filter(None, (self.built() | self.changes()).values()))
        manifest = Manifest.read(self.path)
        manifest = replace(manifest, inputs=inputs, run=replace(manifest.run, **self.options()))
        settings, is_new = stored_settings(self.path), not (self.path / SETTINGS).exists()
        return Project(self.path, manifest, settings, inducing=True, settings_are_new=is_new)

    def named(self, name: str) -> StoredFile:
        if file := self.changes().get(name) or self.built().get(name):
            return file
        raise TagsproutError(f"The project has no file called {name}.", "Add it again.")

    def add(self, name: str, role: Role, arrived: Path) -> StoredFile:
        """Move a file in. It takes the place of any input of that name, and is read as that was."""
        name, inputs = safe_name(name), self.project().manifest.inputs
        digest = digest_of(arrived) or ""
        for twin in (file for file in inputs if (file.role, file.digest) == (role, digest)):
            if digest_of(twin.path_in(self.path)) == digest:  # A damaged copy can be replaced.
                raise TagsproutError(f"The project has this already, as {twin.name}.", "", name)
        earlier = next((file for file in inputs if file.name == name), StoredFile(name, digest))
        file = StoredFile(name, digest, role, earlier.reading, earlier.ignore_tags)
        file.path_in(self.path).parent.mkdir(parents=True, exist_ok=True)
        arrived.replace(file.path_in(self.path))
        if is_converted(self.path, earlier, file):
            file = replace(file, reading=replace(file.reading, encoding="utf-8"))
        self._save(self.changes() | {name: file})
        return file

    def change(self, name: str, **fields: Any) -> None:
        """Set fields of the input's `StoredFile`, such as its `role` and its `reading`."""
        self._save(self.changes() | {name: replace(self.named(name), **fields)})

    def remove(self, name: str) -> None:
        self._save(self.changes() | {self.named(name).name: None})

    def revert(self, name: str) -> None:
        self._save({other: file for other, file in self.changes().items() if other != name})

    def choose(self, **options: str | bool) -> None:
        """Set fields of the project's `RunOptions`."""
        self._save(self.changes(), **options)

    def build(self, progress: Progress, own_tagset: bool = False) -> None:
        """Make the changes and rebuild. If that fails, the project and the changes both stand.

        With `own_tagset`, the files' own categories become the project's tags.
        """
        with sole_writer(self.path):
            open_or_create(self.path)
            project, built, changes = self.project(), self.built(), self.changes()
            arrivals = [
                Arrival(new.path_in(self.path), new, built.get(name))
                for name, new in changes.items()
                if new
            ]
            staying = tuple(file for name, file in built.items() if changes.get(name, file))
            if not project.manifest.texts:
                raise TagsproutError("The project has no text.", "Add one under Files.")
            project = replace(project, manifest=replace(project.manifest, inputs=staying))
            project, _ = take_in(project, arrivals, ALL_CORES, ask=False)
            rebuild(with_own_tagset(project) if own_tagset else project, ALL_CORES, progress)
            self._save({})
            self._delete_unused([built[name] for name, new in changes.items() if new is None])

    def _load(self) -> _Waiting:
        file = self.path / PENDING
        try:
            return _WAITING.validate_json(file.read_bytes()) if file.exists() else _Waiting({}, {})
        except ValidationError as error:
            raise TagsproutError("This file is damaged.", "Delete it.", file) from error

    def _save(self, changes: Changes, **options: str | bool) -> None:
        earlier, run = self.changes(), self.options() | options
        if changes or run:
            with atomic_write(self.path / PENDING) as file:
                file.write(_WAITING.dump_json(_Waiting(changes, run), indent=2))
        else:
            (self.path / PENDING).unlink(missing_ok=True)
        self._delete_unused(list(filter(None, earlier.values())))

    def _delete_unused(self, files: list[StoredFile]) -> None:
        used = [*self.built().values(), *filter(None, self.changes().values())]
        delete_copies(self.path, files, used)


def safe_name(name: str) -> str:
    """A name that no system takes for a path."""
    name = re.sub(r"[/\\:\x00-\x1f\x7f]", "_", name).strip()
    if not name.strip(".") or len(name.encode(errors="replace")) > _LONGEST_NAME:
        cause = f"A file's name must have 1 to {_LONGEST_NAME} letters, or fewer in some scripts."
        raise TagsproutError(cause, "Rename the file.")
    return name
