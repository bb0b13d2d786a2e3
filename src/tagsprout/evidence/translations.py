"""Translations as evidence: each is tagged, aligned to the text, and lends the text its tags."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice

import numpy as np

from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.progress import Progress
from tagsprout.core.tagset import UPOS
from tagsprout.evidence.base import Evidence, EvidenceSource, Inputs, Section, WeakLabels
from tagsprout.evidence.metalanguages import Metalanguage, identify, split_words
from tagsprout.evidence.parallel.counterparts import Counterparts
from tagsprout.evidence.parallel.matching import Pair, match_translation, pairs_of
from tagsprout.evidence.parallel.projection import Bitext, Projection, correspondence, project
from tagsprout.evidence.parallel.slips import out_of_step
from tagsprout.naming.analysis import Analysis

logger = logging.getLogger(__name__)

# True translations stand 14 or more deviations above chance at 100 pairs, and 3 or more at 20.
LEAST_CORRESPONDENCE = 4.0
FEWEST_TESTED = 10
STRAYS = 0.05  # So few pairs in another language are slips of our own, and too few to align.
MOST_TOKENS = 1_000_000  # A whole Bible. Of more, evenly spaced pairs are aligned.
SAMPLE = 3000  # Words of the text that are read to see whether we know its language.


@dataclass(frozen=True)
class TranslationUse:
    """What became of the translations into one language, for the report."""

    language: str
    pairs: int
    coverage: float  # The share of the text's words that they translate.
    refusal: str = ""

    def describe(self) -> str:
        found = f"{self.pairs:,} translations in {self.language}"
        if self.refusal:
            return f"We left out {found}: {self.refusal}"
        return f"We used {found}, for {self.coverage:.0%} of the text."


class TranslationSource(EvidenceSource):
    def __init__(self, inputs: Inputs) -> None:
        self.stated = inputs.metalanguage
        self.pairs: list[Pair] = []
        if not inputs.translations:
            return
        texts, starts = inputs.texts.documents, inputs.texts.corpus.offsets[:-1]
        self.pairs += pairs_of((text.corpus, text.annotations) for text in texts)
        apart: list[Pair] = []
        for file in inputs.files["translation"]:
            translation = file.read().documents[0]
            with file.matching():
                apart += match_translation(texts, translation, file.path, file.translates)
        if apart:
            self.pairs += apart
            translated = np.zeros(len(starts), bool)
            for first, end in starts.searchsorted([pair[:2] for pair in self.pairs]):
                translated[first:end] = True
            missing = np.count_nonzero(~translated)
            logger.info(
                "%s of the %s sentences are untranslated.", f"{missing:,}", f"{len(starts):,}"
            )

    def evidence(self, analysis: Analysis, progress: Progress) -> Iterator[Evidence]:
        if self.pairs:
            progress("Aligning the translations", 0)
            yield translation_evidence(analysis, self.pairs, self.stated)


def translation_evidence(
    analysis: Analysis, pairs: Sequence[Pair], stated: Metalanguage | None = None
) -> Evidence:
    """`stated` is the user's word for the language, which is otherwise found from the words."""
    text, uses = analysis.folded, []
    projections: list[Projection] = []
    groups = _by_language(pairs, stated)
    most = max((len(group) for _, group in groups), default=0)
    for language, group in groups:
        if len(group) < min(STRAYS * most, 30):
            continue
        if language is None:
            uses.append(_use(text, None, group, _why_unknown(text)))
            continue
        bitext = _corresponding(text, language, group)
        if bitext and (slipped := out_of_step(text, group)).any():
            lost, group = list(compress(group, slipped)), list(compress(group, ~slipped))
            first = " ".join(analysis.corpus.words(lost[0].start, lost[0].end)[:8])
            refusal = f"they are out of step with the text, from about “{first}”."
            uses.append(_use(text, language, lost, f"{refusal} Look for a missing or extra line."))
            if len(group) < FEWEST_TESTED:
                continue
            bitext = _corresponding(text, language, group)
        if bitext is None:
            refusal = "they match their sentences no better than chance. Check their order."
            uses.append(_use(text, language, group, refusal))
        elif projection := project(analysis, bitext, len(projections)):
            projections.append(projection)
            uses.append(_use(text, language, group))
    for use in uses:
        logger.log(logging.WARNING if use.refusal else logging.INFO, "%s", use.describe())
    section = Section("translations", "Translations", uses) if uses else None
    if not projections:
        return Evidence(section=section)
    counterparts = Counterparts(analysis.folded, projections)
    return Evidence(weak_labels=pool(projections), counterparts=counterparts, section=section)


def _corresponding(text: Corpus, language: Metalanguage, pairs: Sequence[Pair]) -> Bitext | None:
    """There is none where the pairs are no better than chance."""
    size = sum(pair.end - pair.start for pair in pairs)
    bitext = bitext_of(language, pairs[:: size // MOST_TOKENS + 1])
    least = min(LEAST_CORRESPONDENCE, len(pairs) / 10)
    return bitext if len(pairs) < FEWEST_TESTED or correspondence(text, bitext) >= least else None


def _use(
    text: Corpus, language: Metalanguage | None, pairs: Sequence[Pair], refusal: str = ""
) -> TranslationUse:
    name = language.name if language else "a language that we have no tagger for"
    size = sum(pair.end - pair.start for pair in pairs)
    return TranslationUse(name, len(pairs), size / len(text), refusal)


def _why_unknown(text: Corpus) -> str:
    remedy = "a model of that language can serve as the translation's tagger."
    if own := identify([text.words(0, min(len(text), SAMPLE))])[0]:
        remedy += f" The text itself looks like {own.name}, so the two may be swapped."
    return remedy


def bitext_of(language: Metalanguage, pairs: Sequence[Pair]) -> Bitext:
    texts = [pair.text for pair in pairs]
    spans = np.array([(pair.start, pair.end) for pair in pairs])
    return Bitext(language, spans, texts, Corpus.from_words(map(language.split, texts)))


def pool(projections: Sequence[Projection]) -> WeakLabels:
    """Each token's mean over the translations that it has."""
    tokens = np.unique(np.concatenate([each.tokens for each in projections]))
    uses = sum(np.isin(tokens, each.tokens) for each in projections)
    table, unaided = (
        (sum(getattr(each, name)[tokens] for each in projections) / np.c_[uses]).astype(np.float32)
        for name in ("tags", "unaided")
    )
    rows = np.full(len(projections[0].tags), -1, np.int32)
    rows[tokens] = np.arange(len(tokens))
    languages = " and ".join(dict.fromkeys(each.bitext.language.name for each in projections))
    name = f"the translations into {languages}"
    return WeakLabels(name, Labels(UPOS, table, rows), "translations", (unaided,))


def _by_language(
    pairs: Sequence[Pair], stated: Metalanguage | None
) -> list[tuple[Metalanguage | None, list[Pair]]]:
    """A sentence's second translation into one language goes into a group of its own."""
    labelled = defaultdict(list)
    for pair in pairs:
        if any(map(str.isalnum, pair.text)):
            labelled[pair.label].append(pair)
    groups: dict[tuple[Metalanguage | None, int], list[Pair]] = defaultdict(list)
    taken = set()
    for group in labelled.values():
        found = identify(texts := [split_words(pair.text) for pair in group])
        if stated and _is_meant(stated, found, texts, alone=len(labelled) == 1):
            found = [stated] * len(group)
        for pair, language in zip(group, found, strict=True):
            version = 0
            while (language, version, pair.start) in taken:
                version += 1
            taken.add((language, version, pair.start))
            groups[language, version].append(pair)
    return [(language, sorted(group)) for (language, _), group in groups.items()]


def _is_meant(
    stated: Metalanguage,
    found: Sequence[Metalanguage | None],
    texts: Sequence[Sequence[str]],
    alone: bool,
) -> bool:
    """Whether the language that the user gave is this translation's, whatever was `found`.

    A user's tagger may be for the glosses, or for a translation that has gone. Yet we take Galician
    for Portuguese, so what decides is how many of the words each tagger knows.
    """
    usual = Counter(found).most_common(1)[0][0]
    if usual is None or stated.counts:
        return usual is None or alone
    words = list(islice(chain.from_iterable(texts), SAMPLE))
    return stated.coverage(words) > usual.coverage(words) * (0.5 if alone else 1)
