"""The project folder: copies of the inputs, the settings, the answers, and the results."""

import hashlib
import logging
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from tagsprout.annotate.anchors import Anchors
from tagsprout.annotate.answers import Answers
from tagsprout.core.document import Texts
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import MANIFEST, File, atomic_write, digest_of, is_project, replace_file
from tagsprout.core.settings import Settings
from tagsprout.formats.settings import read_settings, save_settings
from tagsprout.project import results
from tagsprout.project.answer_log import AnswerLog
from tagsprout.project.manifest import FORMAT_VERSION, Manifest, RunOptions, StoredFile
from tagsprout.project.reading import ALL_CORES, read_texts
from tagsprout.project.reading.machines import Machines
from tagsprout.project.results import BACKUPS, COMPLETE, LEXICON, MODEL, RESULTS, TAGGED

SETTINGS, CATEGORIES, ANSWERS = "settings.toml", "categories.tsv", "answers.sqlite"
UNIVERSALS, LOCK = "universals.toml", ".lock"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Project:
    path: Path
    manifest: Manifest
    settings: Settings
    inducing: bool = False  # The manifest is a new one, and not yet on disk.
    settings_are_new: bool = False
    settings_model: Path | None = None  # Whose comments they get, if the project has no file yet.

    @classmethod
    def open(cls, path: File, migrate: bool = True) -> "Project":
        """With `migrate`, a project of an earlier format is brought up to date if it can be."""
        path = Path(path)
        remedy = "Make one with `tagsprout induce TEXT... -o PROJECT`."
        if not is_project(path):
            raise TagsproutError("This is not a Tagsprout project.", remedy, path)
        finish_replacing(path)
        manifest = Manifest.read(path)
        if not manifest.texts:
            raise TagsproutError("The first run on this project did not finish.", remedy, path)
        if migrate and manifest.format < FORMAT_VERSION:
            with suppress(OSError), sole_writer(path):  # One that cannot be written is still read.
                manifest = migrated(path)
        return cls(path, manifest, stored_settings(path))

    @property
    def name(self) -> str:
        return self.path.resolve().name

    @property
    def tagged_path(self) -> Path:
        return results.newest(self.path, TAGGED)

    @property
    def model_path(self) -> Path:
        return results.newest(self.path, MODEL)

    @property
    def lexicon_path(self) -> Path:
        return results.newest(self.path, LEXICON)

    @property
    def categories_path(self) -> Path:
        return self.path / CATEGORIES

    @property
    def cache(self) -> Path:
        """A folder for what is slow to compute and safe to delete."""
        return self.path / "cache"

    @property
    def log(self) -> AnswerLog:
        return log_of(self.path)

    @property
    def run(self) -> RunOptions:
        return self.manifest.run

    @property
    def text_files(self) -> list[tuple[str, Path]]:
        """Each text's name, and its copy."""
        return [(file.name, self.copy_of(file)) for file in self.manifest.texts]

    def copy_of(self, file: StoredFile) -> Path:
        path = file.path_in(self.path)
        if digest_of(path) != file.digest:
            cause = f"The project's copy of {file.name} is missing, damaged or edited."
            remedy = "Give your own file to `tagsprout induce` again, and make any changes there."
            raise TagsproutError(cause, remedy, path)
        return path

    def mention_changed_inputs(self) -> None:
        """For whoever has edited a file, and may think that the project follows it."""
        files = (file for file in self.manifest.inputs if file.given or not file.written)
        if names := [file.name for file in files if file.original_state(self.path) == "changed"]:
            logger.warning(
                "You have changed %s, but the project still uses its own copy. To take the changes"
                " in, give your files to `tagsprout induce` again.",
                names[0] + f" and {len(names) - 1:,} more" * (len(names) > 1),
            )

    def read_texts(self, machines: Machines = ALL_CORES) -> Texts:
        """The stored texts as people have mended them, with any tags of their own."""
        from tagsprout.project.mending import mend_texts, standing_mends  # These load Numba.
        from tagsprout.taggers.splitting.multiwords import MultiwordSplitter

        files = self.text_files
        paths, orthography = [path for _, path in files], self.settings.orthography
        given = [file.reading for file in self.manifest.texts]
        options = [each.following(self.settings) for each in given]
        texts = read_texts(paths, options, orthography, machines)
        if any(tag.upos for tag in self.settings.tagset.tags):
            # CoNLL-U with no XPOS may have UPOS, from which such tags can learn.
            bare = [each.format == "conllu" and not each.corpus.tagset for each in texts.documents]
            again = [own if b else o for own, o, b in zip(given, options, bare, strict=True)]
            texts = texts if again == options else read_texts(paths, again, orthography, machines)
        # Raw texts are split as the tokenised ones are, so that they all have the same words.
        if not all(document.tokenised for document in texts.documents):
            splitter = MultiwordSplitter.train(texts.documents, texts.orthography)
            texts = splitter.split_texts(texts) if splitter else texts
        named = zip(texts.documents, files, strict=True)
        texts = replace(texts, documents=tuple(replace(d, name=name) for d, (name, _) in named))
        return mend_texts(texts, standing_mends(self.log))

    def with_settings(self, settings: Settings) -> "Project":
        """The project with other settings, which are saved with its next results."""
        changed = self.settings_are_new or settings != self.settings
        return replace(self, settings=settings, settings_are_new=changed)

    def same_inputs(self, other: "Project") -> bool:
        return self.manifest.same_inputs(other.manifest) and self.settings == other.settings

    @property
    def stale(self) -> bool:
        """Whether the results lag behind the answers or the settings, or are not as written."""
        stored = _vouched_for(self.path)
        return stored.basis != _basis(self.path, self.log.state()) or any(
            digest_of(results.newest(self.path, name)) != stored.results.get(name, [""])[0]
            for name in RESULTS
        )

    def tables(self) -> str:
        """The state of the files besides the settings that the user may edit."""
        return _tables(self.path)

    @contextmanager
    def new_results(self, answers: int | None = None, tables: str | None = None) -> Iterator[Path]:
        """A folder whose files replace the project's, all or none, when the block ends.

        Enter the block before reading the evidence, or else say what was read: the length of
        the log as `answers`, and `tables()` as `tables`.
        """
        with sole_writer(self.path):
            self.log.back_up(check=True)
            state = self.log.state(answers)
            for killed in self.path.glob(".*.partial"):
                shutil.rmtree(killed, ignore_errors=True)
            folder = self.path / f".{uuid.uuid4().hex[:8]}.partial"
            folder.mkdir()
            try:
                own = self.path / SETTINGS
                began = digest_of(own)
                if self.settings_are_new:
                    like = own if own.exists() else self.settings_model
                    save_settings(folder / SETTINGS, self.settings, like)
                yield folder
                if self.settings_are_new and digest_of(own) != began:
                    raise TagsproutError("This changed during the run.", "Run it again.", own)
                self._complete(folder, state, tables)
            finally:
                shutil.rmtree(folder, ignore_errors=True)

    def _complete(self, folder: Path, answers: str, tables: str | None) -> None:
        finish_replacing(self.path)
        stored = Manifest.read(self.path)
        if not self.inducing and not stored.same_inputs(self.manifest):
            raise TagsproutError(
                "`induce` has rebuilt this project since it was opened.",
                "Start again to work on the new texts. Every answer is kept.",
                self.path,
            )
        basis = _basis(self.path, answers, folder if self.settings_are_new else None, tables)
        if not self.settings_are_new and stored_settings(self.path) != self.settings:
            basis = ""  # They were edited meanwhile.
        digests = {}
        for name in RESULTS:
            results.keep_if_changed(self.path, name, stored)
            new, old = digest_of(folder / name), digest_of(self.path / name)
            digests[name] = tuple(filter(None, (new, old)))
        manifest = self.manifest if self.inducing else stored
        with atomic_write(folder / MANIFEST) as file:
            file.write(replace(manifest, basis=basis, results=digests).to_json())
        with self.log.locked():
            shutil.rmtree(self.path / COMPLETE, ignore_errors=True)  # Results that still waited.
            replace_file(folder, self.path / COMPLETE)
            if refusal := results.move_into_place(self.path):
                raise refusal


@contextmanager
def sole_writer(project: Path) -> Iterator[None]:
    """Wait for any other thread or program that is changing the project. It may be nested."""
    lock = FileLock(project.resolve() / LOCK, is_singleton=True)
    try:
        lock.acquire(timeout=0.5)
    except Timeout:
        logger.info("Waiting for another run to finish with %s.", project)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def read_answers(project: Project, texts: Texts) -> Answers:
    anchors = Anchors(texts.documents, texts.corpus)
    return Answers(anchors, project.settings.tagset, project.log.read())


def log_of(project: Path) -> AnswerLog:
    return AnswerLog(project / ANSWERS, project / BACKUPS / ANSWERS)


def stored_settings(project: Path) -> Settings:
    path = project / SETTINGS
    return read_settings(path if path.exists() else None)


def finish_replacing(project: Path) -> None:
    """Complete a change of results that was cut short, as far as open files allow."""
    if (project / COMPLETE).exists():
        with log_of(project).locked():
            results.move_into_place(project, patient=False)


def migrated(project: Path) -> Manifest:
    """Bring the folder to today's format, and keep what the earlier one had. Hold the lock."""
    manifest = _vouched_for(project)
    if manifest.format < FORMAT_VERSION:
        log, backup = log_of(project), project / BACKUPS / f"format-{manifest.format}"
        backup.mkdir(parents=True, exist_ok=True)
        # Format 1 cannot tell whether a result was edited, so those are kept too.
        with log.locked():
            for name in (ANSWERS, MANIFEST, TAGGED, LEXICON):
                if (project / name).exists():
                    with atomic_write(backup / name) as file:
                        file.write((project / name).read_bytes())
        log.back_up()
        with atomic_write(project / MANIFEST) as file:
            file.write(manifest.to_json())
        logger.info(
            f"{project} now has format {FORMAT_VERSION}. Its earlier answers and results, with any"
            f" edits, are kept in {backup}."
        )
    return Manifest.read(project)


def _vouched_for(project: Path) -> Manifest:
    """The manifest. Format 1 knew the log only by its length, and the results not at all."""
    manifest = Manifest.read(project)
    if manifest.format > 1:
        return manifest
    log, (length, _, rest) = log_of(project), manifest.basis.partition("-")
    found: dict[str, tuple[str, ...]] = {
        name: (digest_of(project / name) or "0",) for name in RESULTS
    }
    basis = f"{log.state()}-{rest}" if length == str(len(log)) else ""
    return replace(manifest, basis=basis, results=found)


def _basis(
    project: Path, answers: str, settings_folder: Path | None = None, tables: str | None = None
) -> str:
    settings = _digest((settings_folder or project) / SETTINGS)
    return f"{answers}-{settings}-{tables or _tables(project)}"


def _tables(project: Path) -> str:
    return _digest(project / CATEGORIES, project / UNIVERSALS)


def _digest(*paths: Path) -> str:
    contents = b"\0".join(path.read_bytes() if path.exists() else b"" for path in paths)
    return hashlib.sha256(contents).hexdigest()[:16]
