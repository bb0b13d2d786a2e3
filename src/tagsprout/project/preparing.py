"""Readies a folder for a change of inputs, and takes away what a failed run added."""

import logging
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tagsprout.annotate.retagging import TagHistory
from tagsprout.core.document import Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import MANIFEST, atomic_write, is_project, refuse_project_files
from tagsprout.formats.settings import read_settings
from tagsprout.formats.table import CONLLU, FORMATS, format_of
from tagsprout.project import adding
from tagsprout.project.adding import Arrival, Treatment
from tagsprout.project.arrivals import take_in
from tagsprout.project.folder import (
    LOCK,
    SETTINGS,
    Project,
    finish_replacing,
    log_of,
    migrated,
    sole_writer,
    stored_settings,
)
from tagsprout.project.given_settings import merge_settings, summarise
from tagsprout.project.manifest import Manifest, Role, StoredFile
from tagsprout.project.reading import ALL_CORES
from tagsprout.project.reading.machines import Machines
from tagsprout.project.results import RESULTS

logger = logging.getLogger(__name__)

# What file managers leave in a folder that its owner sees as empty.
_CLUTTER = {".DS_Store", "Thumbs.db", "desktop.ini", LOCK}


@contextmanager
def prepare_project(
    path: Path,
    given: Mapping[Role, Sequence[Path]],
    treatment: Treatment = Treatment(),  # noqa: B008
    *,
    settings: Path | None = None,
    letters: str = "",
    machines: Machines = ALL_CORES,
    **run: Any,
) -> Iterator[tuple[Project, Texts]]:
    """The project as it will be once `new_results` succeeds, and its texts.

    Until then the old one stands. `run` has fields of `RunOptions`, and those that are `None` stay
    as they were.
    """
    if not given.get("text") and not is_project(path):
        raise TagsproutError("No text is given.", "Name a file, a folder, or - for standard input.")
    named = list(adding.name_files(given, path))
    _refuse_own_results(path, [file for _, _, file, _ in named])
    if (encoder := run.get("encoder")) and Path(encoder).is_dir():
        # From another directory, `models/xlmr` would be taken for a Hugging Face name.
        run["encoder"] = str(Path(encoder).resolve())
    with _removed_on_failure(path):
        earlier = open_or_create(path)
        project = _with_settings(path, earlier, settings)
        chosen = project.settings
        chosen = replace(chosen, orthography=chosen.orthography.with_letters(letters))
        stored, column = earlier.inputs, (treatment.reading.get("column") or "").lower()
        if column == "xpos" and chosen.column != column:
            # The texts that followed the settings go on being read as they were.
            chosen, stored = replace(chosen, column="xpos"), tuple(map(_held_to_upos, stored))
        for role in ("tagger", "classifier"):  # A project has only one of each.
            if given.get(role):
                stored = tuple(file for file in stored if file.role != role)
        stored = _without_recast(stored, named, path)
        options = replace(earlier.run, **{k: v for k, v in run.items() if v is not None})
        manifest = replace(project.manifest, inputs=stored, run=options)
        project = replace(project, manifest=manifest).with_settings(chosen)
        arrivals = _arrivals(project, named, treatment)
        originals = {one.file.path_in(path).parent: one.path for one in arrivals}
        try:
            yield take_in(project, arrivals, machines, treatment.reviewed)
        except TagsproutError as error:
            error.path = originals.get(Path(error.path or "").parent, error.path)
            raise


def _held_to_upos(file: StoredFile) -> StoredFile:
    format = FORMATS.get(file.reading.format or "") or format_of(Path(file.name))
    if file.role != "text" or file.reading.column or format is not CONLLU:
        return file
    return replace(file, reading=replace(file.reading, column="upos"))


def _without_recast(
    stored: Sequence[StoredFile], named: Sequence[tuple[Role, str, Path, bool]], project: Path
) -> tuple[StoredFile, ...]:
    """A text that is now given as a translation was no text, and the two may have been swapped."""
    given = {(role, adding.origin_of(file, project)) for role, _, file, _ in named}
    placed = [file for file in stored if file.origin]
    going = [f for f in placed if f.role == "text" and ("translation", f.origin) in given]
    if going:
        by_name = {adding.origin_of(f, project) for r, _, f, found in named if not found}
        by_name -= {origin for role, origin in given if role != "text"}
        going += [f for f in placed if f.role == "translation" and f.origin in by_name]
    for file in going:
        logger.info("%s is no longer taken as a %s.", file.name, file.role)
    return tuple(file for file in stored if file not in going)


def _arrivals(
    project: Project, named: Sequence[tuple[Role, str, Path, bool]], treatment: Treatment
) -> list[Arrival]:
    path, stored = project.path, project.manifest.inputs
    # A lexicon or a translation that lies among the texts is not one of them.
    others = {file.origin for file in stored if file.role != "text"}
    others |= {adding.origin_of(file, path) for role, _, file, _ in named if role != "text"}
    # One that is given again without its option stays what it was. Hints may well become a text.
    placed = [file for file in (*stored, *project.manifest.texts) if file.origin]
    roles: dict[str | None, Role] = {f.origin: f.role for f in placed if f.role != "hints"}
    # A wildcard for the texts may take in a translation too.
    twice = {adding.origin_of(f, path) for role, _, f, _ in named if role == "translation"} - {None}
    arrivals = []
    for role, name, file, in_folder in named:
        origin = adding.origin_of(file, path)
        if not (role == "text" and origin in (others if in_folder else twice)):
            role = roles.get(origin, role) if role == "text" else role
            arrivals.append(replace(adding.copy_in(path, role, name, file), in_folder=in_folder))
    arrivals = adding.find_earlier(path, stored, arrivals)
    if twice and not project.manifest.texts and all(a.file.role != "text" for a in arrivals):
        raise TagsproutError(
            "The only text is also given as a translation.",
            "Give the text, and another file to `translation=`. A file's own translations are"
            " used with no option.",
        )
    if not named and treatment != Treatment():
        if treatment.reviewed:
            remedy = "Name the files that you have checked."
            raise TagsproutError("`reviewed=` is given with no file.", remedy)
        arrivals = [Arrival(file.path_in(path), file, file) for file in project.manifest.texts]
    arrivals = [adding.treated(path, one, treatment, stored) for one in arrivals]
    return adding.sparing_utf8(path, arrivals) if "encoding" in treatment.reading else arrivals


def _with_settings(path: Path, manifest: Manifest, given: Path | None) -> Project:
    own = path / SETTINGS
    project = Project(path, manifest, stored_settings(path), True, not own.exists(), given)
    if given is None:
        return project
    settings = read_settings(given)
    if own.exists() and given.samefile(own):
        return project
    project = replace(project, manifest=replace(manifest, given_settings=summarise(settings)))
    if own.exists():
        history = TagHistory.of(project.settings.tagset, project.log.read())
        settings = merge_settings(
            project.settings, settings, manifest.given_settings, history, given
        )
    return project.with_settings(settings)


def _refuse_other_folders(path: Path) -> None:
    refuse_project_files(path)
    remedy = "Give `output=` a new folder, an empty one, or an earlier project."
    if path.exists() and not path.is_dir():
        raise TagsproutError("This is a file, and a project is a folder.", remedy, path)
    # Another run may be just starting there.
    names = {file.name for file in path.glob("*") if not file.name.startswith(f".{MANIFEST}")}
    if names - _CLUTTER and not is_project(path):
        raise TagsproutError("This folder has files in it, and is not a project.", remedy, path)


def _refuse_own_results(project: Path, inputs: Sequence[Path]) -> None:
    results = [project / name for name in RESULTS if (project / name).exists()]
    for file in inputs:
        if file.exists() and any(map(file.samefile, results)):
            raise TagsproutError(
                "This run would overwrite this input with its own result.",
                "Leave it out, since every run takes in what you have corrected there.",
                file,
            )


@contextmanager
def _removed_on_failure(project: Path) -> Iterator[None]:
    """Hold the folder, and take away what a failed run added unless its results are in place."""
    _refuse_other_folders(project)
    existed = project.exists()
    try:
        with sole_writer(project):
            before = {*project.glob("*"), *project.glob("inputs/*")}
            manifest = Manifest.read(project) if is_project(project) else Manifest()
            try:
                yield
            except BaseException:
                finish_replacing(project)
                if is_project(project) and Manifest.read(project).same_inputs(manifest):
                    new = project / MANIFEST not in before
                    for added in {*project.glob("*" if new else "inputs/*")} - before:
                        shutil.rmtree(added) if added.is_dir() else added.unlink()
                raise
            used = {file.path_in(project).parent for file in Manifest.read(project).inputs}
            for unused in {*project.glob("inputs/*")} - before - used:
                shutil.rmtree(unused, ignore_errors=True)
    finally:
        if not is_project(project):
            with suppress(OSError):  # Another run has been waiting, and has begun.
                (project / LOCK).unlink(missing_ok=True)
                if not existed:
                    project.rmdir()


def open_or_create(project: Path) -> Manifest:
    """A new project has no text until its first build."""
    if not is_project(project):
        with atomic_write(project / MANIFEST) as file:
            file.write(Manifest().to_json())
    finish_replacing(project)
    manifest = Manifest.read(project)
    log = log_of(project)
    if not log.path.exists() and not (log.backup and log.backup.exists()):
        if manifest.texts:
            logger.warning("%s is missing, so this run starts with no answers.", log.path)
        log.create()
    elif not manifest.texts and not log.path.stat().st_size:  # The first run was killed.
        log.create()
    return migrated(project)
