"""Takes the categories that a project's own files use as its tagset."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tagsprout.annotate.events import Event
from tagsprout.annotate.retagging import TagHistory
from tagsprout.core.document import Document
from tagsprout.core.errors import TagsproutError
from tagsprout.core.lexicon import Entry
from tagsprout.core.settings import TagColumn
from tagsprout.core.tagset import MAX_TAGS, UPOS, Tag, Tagset
from tagsprout.core.vocabulary import word_key
from tagsprout.formats.category_names import is_general, universal_tags
from tagsprout.formats.wordlists.categories import read_categories, tag_name
from tagsprout.formats.wordlists.dictionary import read_dictionary
from tagsprout.formats.wordlists.lexicon import read_lexicon
from tagsprout.formats.wordlists.own_names import category_uses
from tagsprout.project.folder import Project

log = logging.getLogger(__name__)


def with_own_tagset(project: Project) -> Project:
    """The project with its files' categories as tags, which CoNLL-U has in XPOS.

    Answers in universal tags follow to the categories that map to those. Where the tagset is
    already the user's own, it only gains the new categories.
    """
    settings = project.settings
    in_texts, in_dictionaries = _categories(project)
    if not in_texts and not in_dictionaries:
        cause = "No text or dictionary has categories to take as the tagset."
        raise TagsproutError(cause, "Leave out `tagset=`, or add a file that has some.")
    if all(name in UPOS for name in [*in_texts, *in_dictionaries]):
        log.info("The files' categories are universal tags, so the tagset stays as it is.")
        return project

    is_own = any(name not in UPOS for name in settings.tagset.names)
    kept = settings.tagset.tags if is_own else ()
    former = TagHistory.of(settings.tagset, project.log.read()).former_names
    tags, kinds = {_folded(tag.name): tag for tag in kept}, _Kinds(project)
    # A dictionary's `Noun` and a treebank's NOUN join the texts' `n`, where there is one.
    for name in sorted([*in_texts, *in_dictionaries], key=lambda name: name in UPOS):
        kind, first_hand = kinds.of(name), name in in_texts and name not in UPOS
        is_missing = kind and all(tag.upos != kind for tag in tags.values())
        if (first_hand or is_missing) and tag_name(name) not in former:
            universal = UPOS.tags[UPOS.ids[kind or "X"]]
            tags.setdefault(_folded(name), replace(universal, name=tag_name(name)))
    if not is_own:
        needed = {"PUNCT", *_tags_in_use(project)} - {tag.upos for tag in tags.values()}
        for tag in (tag for tag in UPOS.tags if tag.name in needed):
            tags.setdefault(tag.name, tag)
    if len(tags) > MAX_TAGS:
        cause = f"The files have {len(tags):,} categories, and the limit is {MAX_TAGS:,} tags."
        raise TagsproutError(cause, "Leave out `tagset=`, and map them in categories.tsv.")
    tagset = Tagset(tuple(dict.fromkeys(tags.values())))
    _announce(tagset.tags[len(kept) :])
    # A change that is logged but not yet in the settings has no effect.
    if changes := _successors(settings.tagset, tagset):
        project.log.append([Event("retag", changes)])
    return project.with_settings(replace(settings, tagset=tagset, column="xpos"))


def _categories(project: Project) -> tuple[list[str], list[str]]:
    """Those of the texts, and those of the dictionaries' words, each with the commonest first."""
    in_texts: Counter[str] = Counter()
    documents = _documents(project, "xpos")
    if any(each.format == "conllu" and not each.corpus.tagset for each in documents):
        pairs = zip(documents, _documents(project, "upos"), strict=True)
        documents = [xpos if xpos.corpus.tagset else upos for xpos, upos in pairs]
    for _, name, count in (use for each in documents for use in category_uses(each.corpus)):
        in_texts[name] += count
    in_dictionaries = Counter(
        headword.category
        for file in project.manifest.in_role("dictionary")
        for headword in read_dictionary(project.copy_of(file), file.reading.encoding).headwords
        if headword.category and headword.kind in ("word", "clitic")
    )
    return [n for n, _ in in_texts.most_common()], [n for n, _ in in_dictionaries.most_common()]


def _documents(project: Project, column: TagColumn) -> Sequence[Document]:
    return project.with_settings(replace(project.settings, column=column)).read_texts().documents


class _Kinds:
    """A category's universal tag: by the user's table, or else by its name."""

    def __init__(self, project: Project) -> None:
        self.tagset, table = project.settings.tagset, project.categories_path
        self.rows = read_categories(table, self.tagset) if table.exists() else {}

    def of(self, category: str) -> str | None:
        row = self.rows.get(word_key(category))
        if row and row.tags and row.tags != row.proposed:
            return self.tagset.tags[self.tagset.ids[row.tags[0]]].upos
        return next(iter(universal_tags(category)), None)


def _folded(category: str) -> str:
    """`n`, `N` and `n.` are one category, typed three ways."""
    return tag_name(category).casefold().rstrip(".") or category


def _tags_in_use(project: Project) -> Iterable[str]:
    """The tags of answers and lexicons, which must stay if no category takes their place."""
    entries = [entry for event in project.log.read() for entry in event.entries.values()]
    for file in project.manifest.in_role("lexicon"):
        entries += read_lexicon(project.copy_of(file), None, file.reading.encoding).entries.values()
    return {UPOS.match(tag) or tag for entry in entries if entry for tag in entry.tags}


def _successors(old: Tagset, new: Tagset) -> dict[str, Entry]:
    """VERB becomes `v` if there is one, and otherwise a choice among `vt` and `vi`."""
    changes = {}
    for name in (name for name in old.names if name not in new):
        if heirs := [tag.name for tag in new.tags if tag.upos == name]:
            changes[name] = Entry(tuple(list(filter(is_general, heirs))[:1] or heirs))
    return changes


def _announce(tags: Sequence[Tag]) -> None:
    if tags:
        pairs = ", ".join(f"{tag.name} ({tag.upos})" for tag in tags[:40])
        more = f" and {len(tags) - 40} more" * (len(tags) > 40)
        log.info(
            "These are now tags, each with its proposed universal tag: %s%s. `tagsprout tagset`"
            " changes one, and adds any that the files do not use yet.",
            pairs,
            more,
        )
