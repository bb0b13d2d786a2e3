"""Several annotators' answers in one project, and how far they agree."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields, replace
from itertools import combinations

from tagsprout.annotate.agreement import (
    Dispute,
    disputed_tokens,
    disputed_words,
    independent_judgements,
)
from tagsprout.annotate.answers import Answers
from tagsprout.annotate.events import Event, undos_in_force
from tagsprout.annotate.retagging import TagHistory
from tagsprout.core.arrays import group_ids
from tagsprout.core.casing import fold_capitals
from tagsprout.core.corpus import Corpus
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File, Files, as_paths
from tagsprout.core.notebook import html_table
from tagsprout.core.progress import Progress, silent
from tagsprout.evaluate.measures import kappa
from tagsprout.project.building import refresh
from tagsprout.project.folder import Project, read_answers


@dataclass(frozen=True)
class Agreement:
    """Over the words or the tokens that two annotators both answered, each on their own."""

    first: str
    second: str
    level: str
    items: int
    agreement: float
    kappa: float


@dataclass(frozen=True)
class Merger:
    added: int  # Entries of the others' logs that were new.
    agreements: list[Agreement]
    disputes: list[Dispute]

    def _repr_html_(self) -> str:
        return html_table(
            [field.name for field in fields(Agreement)], map(astuple, self.agreements)
        )


def merge(path: File, others: Files, progress: Progress = silent) -> Merger:
    """Add other annotators' answers to a project. Merging them again adds nothing twice.

    Args:
        path: The project to add them to.
        others: Their copies of the project.
        progress: Called with the name of each step and the share of the work that is done.
    """
    project = Project.open(path)
    events = project.log.read()
    own = len(events)
    projects = [Project.open(other, migrate=False) for other in as_paths(others)]
    names = [one.name for one in (project, *projects)]
    for other in projects:
        # Someone who gave no name goes by their folder's, as in `awa/wolof` beside `wolof`.
        above = f"{other.path.resolve().parent.name}/" if names.count(other.name) > 1 else ""
        events += _new_events(other, above + other.name, project, events)
    project.log.append(events[own:])
    refresh(project, progress)
    texts = project.read_texts()
    answers = read_answers(project, texts)
    folded = fold_capitals(texts.corpus, texts.orthography)
    return Merger(
        len(events) - own,
        measure_agreement(answers, project.name),
        find_disputes(answers, folded, project.name),
    )


def _new_events(
    other: Project, name: str, project: Project, present: Sequence[Event]
) -> list[Event]:
    known = {event.id for event in present}
    theirs = other.log.read()
    # The others' changes of tagset are theirs alone, so their tags are put into this project's.
    private: set[str] = set()
    for event in theirs:
        if event.kind == "retag" or private.intersection(event.replaces):
            private.add(event.id)
    new = [event for event in theirs if event.id not in known and event.id not in private]
    ours = TagHistory.of(project.settings.tagset, present)
    renames = TagHistory.of(other.settings.tagset, theirs)
    undone = undos_in_force(theirs)

    def translate(tag: str, event: Event) -> str:
        later = renames.today(tag)
        if ours.today(tag) or event.kind not in ("answer", "check") or event.id in undone:
            return tag
        if len(later) == 1 and ours.today(later[0]):
            return later[0]
        raise TagsproutError(
            f"Its answers use the tag {tag}, which {project.name} lacks.",
            "Add that tag here, or rename or merge it there.",
            other.path,
        )

    def imported(event: Event) -> Event:
        entries = {
            word: replace(entry, tags=tuple(translate(tag, event) for tag in entry.tags))
            for word, entry in event.entries.items()
        }
        marks = tuple(mark._replace(tag=translate(mark.tag, event)) for mark in event.marks)
        return replace(event, entries=entries, marks=marks, annotator=event.annotator or name)

    return list(map(imported, new))


def measure_agreement(answers: Answers, unnamed: str) -> list[Agreement]:
    """Cohen's kappa for each pair of annotators. `unnamed` is the name of one who gave none."""
    found = []
    for (first, a), (second, b) in combinations(independent_judgements(answers).items(), 2):
        by_word = [(a.words[word], b.words[word]) for word in a.words if word in b.words]
        by_token = [(a.tokens[token], b.tokens[token]) for token in a.tokens if token in b.tokens]
        for level, pairs in (("words", by_word), ("tokens", by_token)):
            if pairs:
                x, y = group_ids(tags for pair in pairs for tags in pair).reshape(-1, 2).T
                names = first or unnamed, second or unnamed
                found.append(Agreement(*names, level, len(x), float((x == y).mean()), kappa(x, y)))
    return found


def find_disputes(answers: Answers, corpus: Corpus, unnamed: str) -> list[Dispute]:
    """The open disagreements: words of the text, commonest first, then tokens and checks."""
    ids = corpus.vocabulary.ids
    words = [dispute for dispute in disputed_words(answers) if dispute.word in ids]
    words.sort(key=lambda dispute: -corpus.counts[ids[dispute.word]])
    # Settling a word settles its lines too.
    whole = {dispute.word.casefold() for dispute in words}
    tokens = [one for one in disputed_tokens(answers) if one.word.casefold() not in whole]
    return [
        replace(dispute, votes=tuple((who or unnamed, tags) for who, tags in dispute.votes))
        for dispute in [*words, *tokens, *disputed_tokens(answers, "check")]
    ]
