"""The main job: from texts to a project with a tagged corpus, a tagger, a lexicon and a report."""

from dataclasses import replace
from pathlib import Path

from tagsprout.core.casing import fold_capitals
from tagsprout.core.errors import TagsproutError
from tagsprout.core.paths import File, Files, as_paths
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.formats.dictionary import read_dictionary
from tagsprout.naming.universals.language import Typology
from tagsprout.project.analysis import Analysis, analyse, check_namer
from tagsprout.project.dictionary import apply_dictionary
from tagsprout.project.encoding import consult_encoder
from tagsprout.project.evidence import Evidence
from tagsprout.project.folder import SETTINGS, UNIVERSALS, Project
from tagsprout.project.grow import grow
from tagsprout.project.hints import read_hints
from tagsprout.project.machines import Machines
from tagsprout.project.manifest import RunOptions
from tagsprout.project.naming import read_typology
from tagsprout.project.preparing import prepare_project
from tagsprout.project.reading import ALL_CORES, BY_EXTENSION, ReadOptions, Texts
from tagsprout.project.results import write_results

FEWEST_WORDS = 100


def induce(
    texts: Files,
    output: File,
    *,
    lexicon: File | None = None,
    dictionary: File | None = None,
    hints: File | None = None,
    encoder: str | None = None,
    encoder_classifier: File | None = None,
    namer: str = "learned",
    ignore_tags: bool = False,
    settings: File | None = None,
    letters: str = "",
    reading: ReadOptions = BY_EXTENSION,
    seed: int = 0,
    machines: Machines = ALL_CORES,
    progress: Progress = silent,
) -> Project:
    """Makes the project `output`, or makes it again and keeps its answers and settings."""
    check_namer(namer)
    given = {"lexicon": lexicon, "dictionary": dictionary, "hints": hints}
    given |= {"classifier": encoder_classifier, "settings": settings}
    files = {role: Path(file) for role, file in given.items() if file is not None}
    run = RunOptions(namer, seed, ignore_tags, encoder)
    with prepare_project(Path(output), as_paths(texts), reading, run, **files) as project:
        chosen = project.settings
        chosen = replace(chosen, orthography=chosen.orthography.with_letters(letters))
        if (reading.column or "").lower() == "xpos":
            chosen = replace(chosen, column="xpos")
        _rebuild(project.with_settings(chosen), machines, progress)
    return Project.open(output)


def refresh(project: Project, progress: Progress = silent) -> None:
    """Brings the results up to date with the answers and settings, if they lag behind."""
    if project.stale:
        _rebuild(project, ALL_CORES, progress)


def _rebuild(project: Project, machines: Machines, progress: Progress) -> None:
    progress("Reading", 0)
    texts = project.read_texts(machines)
    threads, seed = machines.threads, project.run.seed
    with project.new_results() as folder:
        analysis, evidence = study(project, texts, threads, part_of(progress, 0.05, 0.6))
        growing = part_of(progress, 0.6, 0.85)
        growth = grow(analysis, evidence, seed=seed, threads=threads, progress=growing)
        progress("Writing the results", 0.85)
        write_results(folder, project, texts, analysis, evidence, growth)


def study(
    project: Project, texts: Texts, threads: int | None = None, progress: Progress = silent
) -> tuple[Analysis, Evidence]:
    """All that comes before the tagger. Files are read first, so that a bad one fails early."""
    settings = replace(project.settings, orthography=texts.orthography)
    encoding, run = project.read_options.encoding, project.run
    typology = _typology(project)
    evidence = project.evidence(texts)
    dictionary_path = project.stored("dictionary")
    dictionary = dictionary_path and read_dictionary(dictionary_path, encoding)
    if hints := project.stored("hints"):
        hinted = read_hints(hints, texts.corpus, texts.orthography, settings.tagset, encoding)
        evidence = replace(evidence, opinions=(hinted,))
    if run.encoder:
        evidence = _with_encoder(evidence, project, texts, threads, part_of(progress, 0, 0.8))
        progress = part_of(progress, 0.8, 1)
    if len(texts.corpus) < FEWEST_WORDS and evidence.is_empty and not dictionary:
        raise TagsproutError(
            f"The text has {len(texts.corpus)} words, and word classes need at least"
            f" {FEWEST_WORDS}.",
            "Add more text, or give the tags of some words with --lexicon.",
        )
    analysis = analyse(
        texts.corpus,
        settings,
        namer=run.namer,
        typology=typology,
        seed=run.seed,
        threads=threads,
        progress=progress,
    )
    if dictionary:
        found = apply_dictionary(
            dictionary, analysis.folded, analysis.morphology, settings, project.categories_path
        )
        evidence = replace(evidence, dictionary=found.lexicon, coverage=found.coverage)
    return analysis, evidence


def _typology(project: Project) -> Typology:
    """The project's own copy of the universals, if it has one, with the stated facts."""
    path = project.path / UNIVERSALS
    source = None if project.settings_are_new else project.path / SETTINGS
    return read_typology(path if path.exists() else None, project.settings.facts, source)


def _with_encoder(
    evidence: Evidence, project: Project, texts: Texts, threads: int | None, progress: Progress
) -> Evidence:
    consulted = consult_encoder(
        str(project.run.encoder),
        texts.corpus,
        fold_capitals(texts.corpus, texts.orthography),
        project.cache / "encoder.safetensors",
        project.stored("classifier"),
        threads,
        progress,
    )
    opinions = (consulted.opinions, *evidence.opinions)
    return replace(evidence, opinions=opinions, vectors=consulted.vectors)
