"""Runs the pipeline on a project, and writes the four files that it gives its user."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np

from tagsprout.annotate.answers import Answers
from tagsprout.annotate.estimate import FEWEST_CHECKS, Estimate, blind_sample, estimate_accuracy
from tagsprout.annotate.notes import with_notes, word_notes
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Texts
from tagsprout.core.errors import FileInUseError, TagsproutError, argument
from tagsprout.core.files import File, atomic_write, digest_of
from tagsprout.core.files.cache import Cache
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.evidence.base import Evidence, InputFile, Inputs, by_people, counterparts_in
from tagsprout.evidence.metalanguages import Metalanguage, language_code, own_tagger, shipped
from tagsprout.formats.conllu import write_conllu
from tagsprout.formats.decoding import read_text
from tagsprout.naming.analysis import Analysis
from tagsprout.naming.universals.language import Typology
from tagsprout.naming.universals.parsing import parse_universals
from tagsprout.pipeline.induction import (
    Beliefs,
    FittedTagger,
    combine_evidence,
    fit_tagger,
    prepare,
)
from tagsprout.project.folder import SETTINGS, UNIVERSALS, Project, read_answers, sole_writer
from tagsprout.project.manifest import Manifest, Role, StoredFile
from tagsprout.project.mending import mend_texts, mender_of, standing_mends
from tagsprout.project.own_tags import conflicts, own_tags
from tagsprout.project.reading import ALL_CORES, read_beside, read_corpus, read_translation
from tagsprout.project.reading.machines import Machines
from tagsprout.project.reading.summary import describe_formats
from tagsprout.project.results import LEXICON, MODEL, REPORT, TAGGED
from tagsprout.project.returns.alignment import align, word_keys
from tagsprout.project.returns.corrections import as_written, take_in_edits
from tagsprout.project.word_list import write_words
from tagsprout.report.forecast import expected_accuracy, grounds_of
from tagsprout.report.page import render_report
from tagsprout.taggers.model import load_model, save_model
from tagsprout.taggers.splitting.multiwords import MultiwordSplitter

log = logging.getLogger(__name__)


def refresh(project: Project, progress: Progress = silent, anyway: bool = False) -> None:
    """Brings the results up to date with the answers and settings, if they lag behind."""
    if anyway or project.stale:
        with sole_writer(project.path):
            project = Project.open(project.path)  # The run that we waited for may have done it.
            try:
                if anyway or project.stale:
                    rebuild(project, ALL_CORES, progress)
            except FileInUseError as error:
                if project.stale:
                    raise
                log.warning("%s", error)


def rebuild_for_reading(project: Project) -> Project:
    """For results that are up to date, but that an earlier version split into other words."""
    log.info("The texts are now split into words differently, so the project is rebuilt.")
    with sole_writer(project.path):
        rebuild(Project.open(project.path), ALL_CORES, silent)
    return Project.open(project.path)


def rebuild(
    project: Project, machines: Machines, progress: Progress, texts: Texts | None = None
) -> None:
    """Make the results again. Hold the project's lock, and give `texts` if they are read."""
    progress("Reading", 0)
    texts, threads = texts or project.read_texts(machines), machines.threads
    take_in_edits(project, partial(read_answers, project, texts))
    for line in describe_formats(texts.documents):
        log.info("%s", line)
    with project.new_results() as folder:
        texts = mend_texts(texts, standing_mends(project.log))  # One may have come meanwhile.
        inputs = read_inputs(project, texts, threads)
        analysis, evidence = prepare_inputs(project, inputs, part_of(progress, 0.05, 0.6))
        progress("Weighing the evidence", 0.6)
        # On a copy, since what an analysis holds on to for the next answer is large.
        beliefs = combine_evidence(replace(analysis), evidence)
        fitting = part_of(progress, 0.6, 0.85)
        fitted = fit_tagger(
            analysis,
            evidence,
            seed=project.run.seed,
            threads=threads,
            progress=fitting,
            beliefs=beliefs,
        )
        progress("Writing the results", 0.85)
        write_results(folder, project, texts, analysis, evidence, fitted)
        tagging = _with_checks(fitted.tagging, inputs.answers)
        news = (
            _changes(project, analysis.corpus, tagging, Machines(threads))
            if project.inducing
            else None
        )
    if news:
        log.info("%s", news)


def _changes(project: Project, corpus: Corpus, tagging: Tagging, machines: Machines) -> str:
    """How the tags differ from those of the last run."""
    try:
        written = Project.open(project.path)
        old = read_corpus(written.tagged_path, *as_written(written), machines).corpus
    except TagsproutError:
        return f"Tagged {len(corpus):,} words."
    partners = align(word_keys(corpus), word_keys(old))
    kept = partners >= 0
    changed = np.count_nonzero(kept & (old.tags_in(tagging.tagset)[partners] != tagging.tags))
    new = np.count_nonzero(~kept)
    news = f", and {new:,} {'word is' if new == 1 else 'words are'} new" * bool(new)
    return f"{changed:,} of {np.count_nonzero(kept):,} tags changed{news}."


def read_inputs(project: Project, texts: Texts, threads: int | None = None) -> Inputs:
    """What the project has for the sources of evidence to draw on."""
    answers = read_answers(project, texts)
    own, repeated = own_tags(project, texts, answers)
    return Inputs(
        texts=texts,
        settings=replace(project.settings, orthography=texts.orthography),
        answers=answers,
        files={
            role: [_input_file(project, file, texts) for file in project.manifest.in_role(role)]
            for role in get_args(Role)
            if role != "text"
        },
        own_tags=own,
        repeated=repeated,
        categories=project.categories_path,
        cache=project.cache,
        encoder=project.run.encoder,
        threads=threads,
        translations=project.run.translations,
        glosses=project.run.glosses,
        metalanguage=_stated_language(project),
    )


def _stated_language(project: Project) -> Metalanguage | None:
    if code := project.run.translation_language:
        return shipped(language_code(code))
    taggers = project.manifest.in_role("tagger")
    return own_tagger(project.copy_of(taggers[0])) if taggers else None


def _input_file(project: Project, file: StoredFile, texts: Texts) -> InputFile:
    path = project.copy_of(file)
    read = partial(read_beside, path, file.reading, texts.orthography)
    if file.role == "translation":
        read = partial(read_translation, path, file.reading)
    built = Manifest.read(project.path).in_role(file.role)
    remembered = any((old.digest, old.reading) == (file.digest, file.reading) for old in built)
    encoding = file.reading.encoding
    return InputFile(file.name, path, encoding, read, file.reviewed, file.translates, remembered)


def prepare_inputs(
    project: Project, inputs: Inputs, progress: Progress = silent
) -> tuple[Analysis, list[Evidence]]:
    """The pipeline's `prepare`, with the project's own copy of the universals if it has one."""
    if misfits := sum(1 for _ in inputs.answers.misfits(inputs.texts.corpus.vocabulary.ids)):
        log.info(
            "%s of the answers no longer fit the texts or the tagset. They are kept, and"
            " `tagsprout answers %s --misfits` lists them.",
            f"{misfits:,}",
            argument(project.path),
        )
    path = project.path / UNIVERSALS
    source = None if project.settings_are_new else project.path / SETTINGS
    typology = read_typology(path if path.exists() else None, project.settings.facts, source)
    return prepare(inputs, project.run.namer, typology, project.run.seed, progress)


def read_typology(universals: File | None, facts: tuple[str, ...], source: Path | None) -> Typology:
    """The shipped universals, or an edited file of them, with the facts that `source` states."""
    if universals is None:
        return Typology(None, facts, source)
    path = Path(universals)
    return Typology(parse_universals(read_text(path, "utf-8"), path), facts, source)


def write_results(
    folder: Path,
    project: Project,
    texts: Texts,
    analysis: Analysis,
    evidence: Sequence[Evidence],
    fitted: FittedTagger,
) -> None:
    answers = read_answers(project, texts)
    tagging = _with_checks(fitted.tagging, answers)
    multiwords = MultiwordSplitter.train((texts.unmended or texts).documents, texts.orthography)
    mender = mender_of(answers.mends, texts.orthography)
    save_model(replace(fitted.model, multiwords=multiwords, mender=mender), folder / MODEL)
    with atomic_write(folder / TAGGED) as file:
        write_conllu(
            file, with_notes(answers), tagging, details=True, column=analysis.settings.column
        )
    _tags_cache(analysis, digest_of(folder / MODEL), digest_of(folder / TAGGED)).put(
        "tags", (fitted.tagging.tags, fitted.tagging.confidence, fitted.tagging.sources)
    )
    with atomic_write(folder / LEXICON) as file:
        given = [(one.source, one.words) for one in by_people(evidence)]
        write_words(
            file, analysis.folded, tagging, word_notes(answers), given, counterparts_in(evidence)
        )
    own = [one.tokens for one in evidence if one.source == Source.INPUT and one.tokens]
    apart = [
        m for tags in own for m in conflicts(answers, tags, analysis.folded, texts.orthography)
    ]
    if apart:
        log.info(
            f"The texts' own tags conflict with the answers about {len(apart):,} words, such as"
            f" {', '.join(each.word for each in apart[:10])}, and stand."
            f" `tagsprout answers {argument(project.path)} --misfits` lists them."
        )
    report = render_report(
        texts,
        analysis,
        tagging,
        fitted.beliefs,
        measured=_measured(project, texts, answers, fitted.tagging),
        expected=expected_accuracy(grounds_of(analysis, evidence), project.run.namer),
        trust=fitted.trust,
        sections=[one.section for one in evidence if one.section],
        misfits=[*answers.misfits(texts.corpus.vocabulary.ids), *apart],
    )
    with atomic_write(folder / REPORT) as file:
        file.write(report.encode())


def written_tagger(
    project: Project, analysis: Analysis, beliefs: Beliefs, answers: int
) -> FittedTagger | None:
    """The one behind the results, if they are up to date and the log has that many `answers`."""
    digests = Manifest.read(project.path).results
    kept = _tags_cache(analysis, *(digests.get(name, [""])[0] for name in (MODEL, TAGGED)))
    found = kept.get("tags")
    if found is None or project.stale or len(project.log) != answers:
        return None
    tagging = Tagging(analysis.settings.tagset, *found)
    model = load_model(project.model_path)
    return FittedTagger(model, tagging, beliefs.of_words, beliefs.blend.trust)


def _tags_cache(analysis: Analysis, model: str | None, tagged: str | None) -> Cache:
    return analysis.cache.about(model, tagged, analysis.settings)


def _measured(
    project: Project, texts: Texts, answers: Answers, tagging: Tagging
) -> Estimate | None:
    if not answers.marks("check"):
        return None
    eligible = np.asarray(tagging.sources) != Source.INPUT
    sample = blind_sample(
        (texts.unmended or texts).corpus, eligible, project.run.seed, texts.origins
    )
    found = estimate_accuracy(answers, sample, tagging.tags)
    return found if found and found.checked >= FEWEST_CHECKS else None


def _with_checks(tagging: Tagging, answers: Answers) -> Tagging:
    """The blind sample is kept from the tagger, but its tags stand until they are corrected."""
    checks = answers.labels("check")
    corrected = np.zeros(len(checks.rows) + 1, bool)  # The last is for marks that fit no token.
    for placed in answers.placed.values():
        if placed.event.kind in ("answer", "check"):
            corrected[placed.tokens[placed.standing]] = placed.event.kind == "answer"
    if not len(tokens := np.flatnonzero((checks.rows >= 0) & ~corrected[:-1])):
        return tagging
    tags, confidence, sources = map(np.array, (tagging.tags, tagging.confidence, tagging.sources))
    shares = checks.table[checks.rows[tokens]]
    tags[tokens], confidence[tokens] = shares.argmax(axis=1), shares.max(axis=1)
    sources[tokens] = Source.TOKEN_ANSWER
    return Tagging(tagging.tagset, tags, confidence, sources)
