"""Runs the pipeline on a project, and writes the four files that it gives its user."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, get_args

import numpy as np

from tagsprout.annotate.answers import Answers
from tagsprout.annotate.estimate import FEWEST_CHECKS, Estimate, blind_sample, estimate_accuracy
from tagsprout.annotate.notes import with_notes, word_notes
from tagsprout.core.arrays import Bools
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Texts
from tagsprout.core.errors import FileInUseError, TagsproutError, argument
from tagsprout.core.files import File, atomic_write, digest_of
from tagsprout.core.files.cache import Cache
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.lexicon import MINOR_TAG, Entry, Lexicon
from tagsprout.core.progress import Progress, part_of, silent
from tagsprout.core.vocabulary import word_key
from tagsprout.evidence.base import Evidence, InputFile, Inputs, by_people, counterparts_in
from tagsprout.evidence.metalanguages import Metalanguage, language_code, own_tagger, shipped
from tagsprout.evidence.parallel.counterparts import Counterparts
from tagsprout.formats.conllu import write_conllu
from tagsprout.formats.decoding import read_text
from tagsprout.formats.office.tables import as_cell
from tagsprout.formats.wordlists.checks import row_check
from tagsprout.formats.wordlists.lexicon import write_lexicon
from tagsprout.naming.analysis import Analysis
from tagsprout.naming.universals.language import Typology
from tagsprout.naming.universals.parsing import parse_universals
from tagsprout.pipeline.induction import Beliefs, FittedTagger, fit_tagger, prepare
from tagsprout.project.folder import SETTINGS, UNIVERSALS, Project, read_answers, sole_writer
from tagsprout.project.manifest import Manifest, Role, StoredFile
from tagsprout.project.mending import mend_texts, mender_of, standing_mends
from tagsprout.project.own_tags import conflicts, own_tags
from tagsprout.project.reading import ALL_CORES, read_beside, read_translation
from tagsprout.project.reading.machines import Machines
from tagsprout.project.reading.summary import describe_formats
from tagsprout.project.results import LEXICON, MODEL, REPORT, TAGGED
from tagsprout.project.returns.alignment import align, word_keys
from tagsprout.project.returns.corrections import read_tagged_result, take_in_edits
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
        fitting = part_of(progress, 0.6, 0.85)
        fitted = fit_tagger(
            analysis, evidence, seed=project.run.seed, threads=threads, progress=fitting
        )
        progress("Writing the results", 0.85)
        write_results(folder, project, texts, analysis, evidence, fitted)
        tagging = _with_checks(fitted.tagging, inputs.answers)
        news = _changes(project, analysis.corpus, tagging) if project.inducing else None
    if news:
        log.info("%s", news)


def _changes(project: Project, corpus: Corpus, tagging: Tagging) -> str:
    """How the tags differ from those of the last run."""
    try:
        written = Project.open(project.path)
        old = read_tagged_result(written, written.tagged_path).corpus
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


def write_words(
    file: BinaryIO,
    corpus: Corpus,
    tagging: Tagging,
    notes: Mapping[str, str] | None = None,
    given: Sequence[tuple[Source, Lexicon]] = (),
    counterparts: Counterparts | None = None,
) -> None:
    """Each word, commonest first, with its entry as it was `given`, or else its tokens' tags."""
    names, counts = tagging.tagset.names, corpus.counts
    keys = corpus.word_ids.astype(np.int64) * len(names) + tagging.tags

    def tags_by_word(tokens: Bools | slice) -> dict[int, dict[str, int]]:
        pairs, uses = np.unique(keys[tokens], return_counts=True)
        words, tags = np.divmod(pairs, len(names))
        order = np.lexsort((-uses, words, -counts[words]))
        found: dict[int, dict[str, int]] = {}
        for word, tag, used in np.column_stack([words, tags, uses])[order].tolist():
            found.setdefault(word, {})[names[tag]] = used
        return found

    found = tags_by_word(slice(None))
    confidence = np.bincount(corpus.word_ids, tagging.confidence) / counts
    # A word is a person's work only if all of its tokens are.
    sources = np.full(len(counts), max(Source), np.int8)
    np.minimum.at(sources, corpus.word_ids, tagging.authors.astype(np.int8))
    typed, listed = corpus.vocabulary.typed, list(found)
    entries = {typed[word]: Entry(tuple(has), tuple(has.values())) for word, has in found.items()}
    figures = (
        counts[listed].tolist(),
        confidence[listed].round(3).tolist(),
        sources[listed].tolist(),
    )
    rows: dict[str, tuple[Any, ...]] = dict(zip(entries, zip(*figures, strict=True), strict=True))
    of_uses = tags_by_word(tagging.authors >= Source.INPUT) if given else {}
    for source, lexicon in given:
        for word, entry in lexicon.entries.items():
            # An answer is listed even when its text has gone. A lexicon is its own list.
            if (at := corpus.vocabulary.ids.get(word)) is not None or source == Source.WORD_ANSWER:
                name = word if at is None else typed[at]
                entries[name], rows[name] = entry, (*rows.get(name, (0, 1.0))[:2], source)
                if at in of_uses:
                    entries[name] = _with_tags_of_uses(entry, of_uses[at], int(counts[at]))
    columns = {
        "count": [row[0] for row in rows.values()],
        "confidence": [row[1] for row in rows.values()],
        "source": [Source(row[2]).label for row in rows.values()],
        "check": [
            row_check(word, " ".join(entry.tags), rows[word][2] == Source.MODEL)
            for word, entry in entries.items()
        ],
    }
    if notes:
        columns["note"] = [as_cell(notes.get(word_key(word), "")) for word in entries]
    if counterparts:
        ids = corpus.vocabulary.find(map(word_key, entries)).tolist()
        columns["translations"] = [as_cell(", ".join(counterparts.of_word(at))) for at in ids]
    write_lexicon(file, Lexicon(entries), columns)


def _with_tags_of_uses(entry: Entry, of_uses: Mapping[str, int], count: int) -> Entry:
    """A lexicon is never overruled, so elsewhere the bare entry would forbid what a person said.

    The weights are counts, in which the entry shares the word's other uses.
    """
    further = {tag: used for tag, used in of_uses.items() if tag not in entry.tags}
    if not further:
        return entry
    weights = entry.weights_or(MINOR_TAG)
    scale = (count - sum(further.values())) / sum(weights)
    own = [max(1, round(weight * scale)) for weight in weights]
    return Entry((*entry.tags, *further), (*own, *further.values()))
