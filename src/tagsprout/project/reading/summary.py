"""How a file was understood: its format, what was read and left out, counts, and a sample."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tagsprout.core.annotations import Translation
from tagsprout.core.document import Document
from tagsprout.core.lexicon import Lexicon
from tagsprout.formats.table import FORMATS
from tagsprout.formats.wordlists.dictionary import Dictionary, Headword

_NAMED = 12  # Tiers in a line of `describe_formats`.
_SAMPLED_HEADWORDS = 8
_ALWAYS_COUNTED = ("sentences", "words", "categories", "glosses", "translations")
_SINGULARS = {"categories": "category", "glosses": "gloss"}


@dataclass(frozen=True)
class SampleSentence:
    """`categories` and `glosses` go with `words`, and are empty for a word that has none."""

    words: tuple[str, ...]
    categories: tuple[str, ...]
    glosses: tuple[str, ...]
    translations: tuple[Translation, ...] = ()
    reference: str = ""
    speaker: str = ""


@dataclass(frozen=True)
class FileSummary:
    """What was read from one file.

    Attributes:
        format: Its name in `ReadOptions`, "dictionary" or "lexicon". `format_title` is for people.
        used: What each tier, column or marker was read as.
        left_out: Those that were not read, and anything that was dropped from the others.
        option: The field of `ReadOptions` that chooses among `choices`: "tier", "column" or "".
        counts: Sentences and words; the words with categories and glosses; the sentences with
            translations; and whatever else the file has, such as texts and speakers.
        categories: The uses of each of the file's own categories, commonest first.
        sentences: The first few.
    """

    name: str
    format: str
    format_title: str
    used: Mapping[str, str]
    left_out: tuple[str, ...]
    option: str
    choices: tuple[str, ...]
    counts: Mapping[str, int]
    categories: Mapping[str, int]
    sentences: tuple[SampleSentence, ...]


def summarise(document: Document, sentences: int = 3) -> FileSummary:
    corpus, coverage = document.corpus, document.annotations.coverage
    format = FORMATS[coverage.format or document.format]
    uses = np.bincount(corpus.tags[corpus.tags >= 0], minlength=len(corpus.tagset)).tolist()
    counts = {
        "texts": len(document.titles),
        "sentences": corpus.sentence_count,
        "words": len(corpus),
        "categories": sum(uses),
        "glosses": len(document.glosses),
        "lemmas": len(document.lemmas),
        "translations": len(document.translations),
        "speakers": len(set(document.speakers.values())),
    }
    return FileSummary(
        document.name,
        format.name,
        format.title,
        coverage.used,
        coverage.left_out,
        next((option for option in ("tier", "column") if option in format.options), ""),
        coverage.choices,
        {name: count for name, count in counts.items() if count or name in _ALWAYS_COUNTED},
        dict(Counter(dict(zip(corpus.tagset.names, uses, strict=True))).most_common()),
        tuple(_sample(document, at) for at in range(min(sentences, corpus.sentence_count))),
    )


def _sample(document: Document, sentence: int) -> SampleSentence:
    first, end = document.corpus.offsets[sentence : sentence + 2].tolist()
    names = [*document.corpus.tagset.names, ""]
    return SampleSentence(
        tuple(document.forms(first, end)),
        tuple(names[tag] for tag in document.corpus.tags[first:end].tolist()),
        tuple(document.glosses.get(token, "") for token in range(first, end)),
        document.translations.get(sentence, ()),
        document.references.get(sentence, ""),
        document.speakers.get(sentence, ""),
    )


def summarise_dictionary(dictionary: Dictionary) -> FileSummary:
    """Its first headwords stand in for a sentence."""
    headwords, glosses = dictionary.headwords, dictionary.glosses
    categories = Counter(each.category for each in headwords if each.category)
    counts = {
        "headwords": len(headwords),
        "categories": categories.total(),
        "glosses": sum(each in glosses for each in headwords),
    }
    first = headwords[:_SAMPLED_HEADWORDS]
    sample = SampleSentence(
        tuple(each.form for each in first),
        tuple(each.category for each in first),
        tuple(glosses[each][0].text if each in glosses else "" for each in first),
    )
    kind, by_use = "dictionary", dict(categories.most_common())
    used, left_out = dictionary.coverage.used, dictionary.coverage.left_out
    return FileSummary(
        dictionary.name, kind, kind, used, left_out, "", (), counts, by_use, (sample,)
    )


def summarise_lexicon(name: str, lexicon: Lexicon) -> FileSummary:
    words = tuple(Headword(word, " ".join(entry.tags)) for word, entry in lexicon.entries.items())
    summary = summarise_dictionary(Dictionary(name, words))
    return replace(summary, format="lexicon", format_title="word list")


def describe_formats(documents: Iterable[Document]) -> Iterator[str]:
    """A line for each format, which sums up its files."""
    by_format: dict[str, list[FileSummary]] = defaultdict(list)
    for document in documents:
        summary = summarise(document, sentences=0)
        by_format[summary.format_title].append(summary)
    for title, files in by_format.items():
        counts = sum((Counter(file.counts) for file in files), Counter[str]())
        named = files[0].name if len(files) == 1 else f"{len(files):,} files"
        used = [f"{name} as {role}" for file in files for name, role in file.used.items()]
        left_out = [name for file in files for name in file.left_out]
        parts = {"Used": used, "Left out": left_out}
        yield f"Read {named} as {title}: {describe_counts(counts)}." + "".join(
            f" {label}: {_some(names)}." for label, names in parts.items() if names
        )


def describe_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(
        f"{count:,} {_SINGULARS.get(name, name[:-1]) if count == 1 else name}"
        for name, count in counts.items()
    )


def _some(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _NAMED
    return ", ".join(distinct[:_NAMED]) + f" and {more:,} more" * (more > 0)
