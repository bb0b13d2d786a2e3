"""What `export` and `tag` share: choosing a format, and the outputs that are more than a stream."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from tagsprout.core.annotations import counted
from tagsprout.core.document import Document
from tagsprout.core.errors import TagsproutError
from tagsprout.core.labels import Source, Tagging
from tagsprout.core.settings import Orthography
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.formats.category_names import is_general, standard_names
from tagsprout.formats.fieldwork.tagged import TaggedDocument
from tagsprout.formats.table import FLEX, Format
from tagsprout.formats.wordlists.categories import read_categories
from tagsprout.formats.wordlists.lift_writer import writing_system_of
from tagsprout.formats.wordlists.own_names import OwnNames
from tagsprout.formats.words import has_letters
from tagsprout.formats.xmltree import collector_paused
from tagsprout.project.reading import ReadOptions
from tagsprout.project.returns.ledger import Ledger

log = logging.getLogger(__name__)

_UNLISTED_LANGUAGE = "qaa"


class TaggedFile(NamedTuple):
    name: str
    path: Path
    reading: ReadOptions
    document: Document
    tagging: Tagging


def own_names(
    tagset: Tagset, documents: Iterable[Document], format: Format, table: Path | None
) -> OwnNames:
    """From the documents that are in this format, and any category `table`."""
    rows = read_categories(table, tagset) if table and table.exists() else {}
    corpora = [document.corpus for document in documents if document.format == format.name]
    tags = {name: row.tags for name, row in rows.items() if name not in UPOS}
    return OwnNames(tagset, corpora, tags, for_flex=format is FLEX)


@collector_paused()
def write_back(
    files: Sequence[TaggedFile],
    format: Format,
    table: Path | None,
    output: Path | BinaryIO,
    check: Callable[[Path], object],
    ledger: Ledger,
    made_from: Sequence[Path],
    orthography: Orthography,
) -> list[Path]:
    """Copies of the files with their tags added. `check` may first refuse any of their paths."""
    several = (
        f"There are {len(files)} {format.title} files.",
        "Give `output=` the name of a folder.",
    )
    if len(files) > 1 and (not isinstance(output, Path) or output.is_file()):
        raise TagsproutError(*several, output if isinstance(output, Path) else None)
    paths = []
    if isinstance(output, Path):
        into_folder = len(files) > 1 or output.is_dir()
        paths = _paths_in(output, [file.name for file in files]) if into_folder else [output]
    for path in paths:
        check(path)
        ledger.refuse_if_changed(path)

    names = own_names(files[0].tagging.tagset, (file.document for file in files), format, table)
    tagged = [TaggedDocument.of(file.document, file.tagging, names) for file in files]
    assert format.write_back
    copies = [
        format.write_back(file.path, tags, **file.reading.for_format(format))
        for file, tags in zip(files, tagged, strict=True)
    ]
    targets: Sequence[Path | BinaryIO] = paths or [output]
    theirs = set(made_from)
    for target, file, tags, data in zip(targets, files, tagged, copies, strict=True):
        # A category of the file's own stays as it is, whichever tag was chosen for it.
        corpus, learned = file.document.corpus, file.tagging.sources == Source.INPUT
        own = (corpus.tags >= 0) & (learned if ledger.exporting else True)
        sources = np.where(own, Source.INPUT, file.tagging.authors)
        how = (corpus, sources), file.reading, orthography, tags.read_again(orthography.letters)
        # If every record named every input, together they would grow with the square of those.
        inputs = made_from if (last := file is files[-1]) else theirs & {file.path}
        with ledger.writing(target, format, inputs, *how, last=last) as stream:
            stream.writelines(data)
    if paths and paths != [output]:
        log.info("Wrote %d %s file(s) in %s.", len(paths), format.title, output)
    if format.describe_import:
        log.info("%s", format.describe_import(sum((each.outcomes for each in tagged), Counter())))
    return paths


def _paths_in(folder: Path, names: list[str]) -> list[Path]:
    """Distinct paths that stay inside the folder, whatever names a project was sent with."""
    paths: dict[str, Path] = {}
    for name in names:
        parts = [part for part in re.split(r"[/\\:]", name.removesuffix(".gz")) if part.strip(".")]
        path = first = folder.joinpath(*parts)
        while str(path).casefold() in paths:
            path = first.with_stem(f"{path.stem}+")
        paths[str(path).casefold()] = path
    return list(paths.values())


def dictionary_entries(
    allowed: Mapping[str, Collection[str]],
    names: OwnNames,
    uses: Iterable[tuple[str, str]] = (),
    listed: Collection[tuple[str, str]] = (),
) -> Mapping[str, list[str]]:
    """Each word's categories, from the tags that it is `allowed` and those of its answered `uses`.

    Pairs of a word and a tag that are already `listed` are left out.
    """
    kinds: dict[str, list[str]] = defaultdict(list)
    for each in names.tagset.tags:
        kinds[each.upos or each.name].append(each.name)
    # VERB allows both `vt` and `vi`, but whoever said VERB gave the word neither as a sense.
    wide = {
        (word, tag): next(filter(is_general, kin), None) or standard_names(kind)[1]
        for kind, kin in kinds.items()
        if kind in UPOS and len(kin) > 1
        for word, tags in allowed.items()
        if all(tag in tags for tag in kin)
        for tag in kin
    }
    pairs = [*((word, tag) for word, tags in allowed.items() for tag in tags), *uses]
    words = [(word, tag) for word, tag in pairs if has_letters(word)]
    covered = {(pair[0], name) for pair, name in wide.items() if pair in listed}
    entries: dict[str, list[str]] = defaultdict(list)
    for word, tag in (pair for pair in words if pair not in listed):
        name = names.name(tag, word)
        # FLEx finds a category that a project lacks in its catalogue, but only by the full name.
        name = standard_names(tag)[1] if tag in UPOS and name not in names else name
        name = wide.get((word, tag), name)
        if (word, name) not in covered:
            entries[word] += [name] * (name not in entries[word])
    known = len({word for word, _ in words} - entries.keys())
    if not entries:
        cause = "Your dictionary has every answered word." if known else "No word has an answer."
        raise TagsproutError(f"{cause} LIFT has no place for a guess.", "Export `to=xlsx` instead.")
    rest = f" Your dictionary has the other {known:,} already." if known else ""
    log.info("The LIFT file has %s.%s", counted(len(entries), "word", "that you have tagged"), rest)
    return entries


def choose_writing_system(given: str | None, files: Iterable[Path]) -> str:
    """The code that was given, or else that of the first file from FLEx."""
    if code := given or next(filter(None, map(writing_system_of, files)), None):
        return code
    log.info(
        "The words have the code %s. Give your FLEx project's own code to `writing_system=`.",
        _UNLISTED_LANGUAGE,
    )
    return _UNLISTED_LANGUAGE
