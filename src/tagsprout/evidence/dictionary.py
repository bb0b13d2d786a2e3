"""An existing dictionary as evidence about a text's words.

This meets the three obstacles that Vilain names: a dictionary lists no inflected forms, its
categories are not the tagset, and it covers only part of any text.
"""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.lexicon import Entry, Lexicon
from tagsprout.core.progress import Progress
from tagsprout.core.settings import Orthography, Settings
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.core.vocabulary import word_key
from tagsprout.evidence.base import Evidence, EvidenceSource, Inputs, Section, WeakLabels
from tagsprout.evidence.categories import map_categories
from tagsprout.evidence.glosses import gloss_evidence, gloss_language
from tagsprout.formats.wordlists.dictionary import Dictionary, Headword, read_dictionary
from tagsprout.morphology import Morphology, Side
from tagsprout.morphology.headwords import Lemma, analyse_words
from tagsprout.naming.analysis import Analysis

LIKELY = 0.6  # How sure we must be that a word is a form of some headword.
LATER_SENSE = 0.3  # Dictionaries put a word's main category first.
OTHER_CASE = 0.05  # For a capitalised headword that the text writes in lower case.
OTHER_INFLECTION = 0.2  # The weight of NNS for a headword itself, and of NN for its other forms.
LEAST_SHARE = 0.02
MOST_WORDS = 200_000  # Rarer words are looked up only as they are written.
SHOWN = 100


@dataclass(frozen=True)
class DictionaryReach:
    """What a dictionary reaches and misses. Punctuation and figures are not counted."""

    name: str
    headwords: int  # Distinct, and without affixes.
    words: int
    words_listed: int  # Found as they are written.
    words_inflected: int  # Reached from a headword through affixes.
    tokens: int
    tokens_listed: int
    tokens_inflected: int
    missing: tuple[tuple[str, int], ...]  # The commonest words that it misses, with their counts.
    inflected: tuple[tuple[str, str], ...]  # The commonest inflected words, with their headwords.
    unused: tuple[str, ...]  # Headwords that reach no word of the text.
    categories: tuple[tuple[str, tuple[str, ...], int], ...]  # Each with its tags and entries.

    def describe(self) -> list[str]:
        """The figures in plain sentences."""
        tokens = max(self.tokens, 1)
        missed = self.words - self.words_listed - self.words_inflected
        return [
            f"The dictionary lists {self.tokens_listed / tokens:.0%} of the running words, and "
            f"reaches another {self.tokens_inflected / tokens:.0%} through affixes.",
            f"It misses {missed:,} of the text's {self.words:,} different words, and "
            f"{len(self.unused):,} of its {self.headwords:,} headwords are not in the text.",
        ]


class DictionarySource(EvidenceSource):
    def __init__(self, inputs: Inputs) -> None:
        read = [read_dictionary(file.path, file.encoding) for file in inputs.files["dictionary"]]
        headwords = tuple(headword for one in read for headword in one.headwords)
        glosses = {headword: found for one in read for headword, found in one.glosses.items()}
        name = " and ".join(one.name for one in read)
        self.dictionary = Dictionary(name, headwords, glosses) if read else None
        self.inputs = inputs

    def evidence(self, analysis: Analysis, progress: Progress) -> Iterator[Evidence]:
        inputs, dictionary = self.inputs, self.dictionary
        if dictionary is None:
            return
        texts = inputs.texts.by_token(lambda annotations: annotations.lemmas)
        lemmas = {token: lemma for text in texts for token, lemma in text.items()}
        text = analysis.folded, analysis.morphology, analysis.settings
        has_categories = any(headword.category for headword in dictionary.headwords)
        if has_categories:
            yield apply_dictionary(dictionary, *text, inputs.categories, lemmas)
        if not inputs.glosses:
            return
        glosses, reach = glosses_from(dictionary, *text, lemmas)
        if reach and not has_categories:
            yield Evidence(section=_reported(reach))
        if glosses:
            name = f"{dictionary.name}'s glosses"
            yield gloss_evidence(analysis.folded, [glosses], inputs.metalanguage, name)


Sources = list[tuple[Headword, float]]  # The headwords that a word may be a form of.


def apply_dictionary(
    dictionary: Dictionary,
    folded: Corpus,
    morphology: Morphology,
    settings: Settings,
    table: Path | None = None,
    lemmas: Mapping[int, str] | None = None,
) -> Evidence:
    """Weighted tags for the headwords and their forms.

    `table` is the user's category table, and `lemmas` are the headwords that the text itself
    gives for some tokens.
    """
    orthography = settings.orthography
    stems = [each for each in dictionary.headwords if each.kind in ("word", "clitic")]
    examples = defaultdict(list)
    for headword in stems:
        if headword.category:
            examples[headword.category].append(headword.form)
    categories = map_categories(examples, settings.tagset, table)
    weights = _weigh_senses([each for each in stems if each.category in categories], orthography)
    sources = _sources(dictionary, weights, folded, morphology, orthography, lemmas or {})
    entries = {
        word: _entry(word, found, categories, settings.tagset, orthography)
        for word, found in sources.items()
    }
    lexicon = Lexicon(entries)
    uses = tuple(
        (name, categories[name].tags if name in categories else (), len(forms))
        for name, forms in sorted(examples.items(), key=lambda item: -len(item[1]))
    )
    coverage = _coverage(dictionary.name, lexicon, sources, folded, orthography, uses)
    shares = lexicon.table(settings.tagset) @ settings.tagset.to_upos
    own = [any(_is_headword(w, h, orthography) for h, _ in found) for w, found in sources.items()]
    labels = Labels(UPOS, shares, lexicon.rows(folded, orthography))
    weak_labels = WeakLabels(
        f"the categories in {dictionary.name}", labels, "dictionary", cues=np.c_[own].astype("f4")
    )
    return Evidence(words=lexicon, weak_labels=weak_labels, section=_reported(coverage))


def _reported(reach: DictionaryReach) -> Section:
    logging.getLogger(__name__).info(reach.describe()[0])
    return Section("dictionary", "Dictionary", reach)


def glosses_from(
    dictionary: Dictionary,
    folded: Corpus,
    morphology: Morphology,
    settings: Settings,
    lemmas: Mapping[int, str],
) -> tuple[dict[int, str], DictionaryReach | None]:
    """By token, the first gloss of each entry that has no category, in the likeliest language."""
    entries = {
        headword.form: glosses
        for headword, glosses in reversed(list(dictionary.glosses.items()))
        if not headword.category and headword.kind in ("word", "clitic")
    }
    by_label: dict[str, dict[str, str]] = defaultdict(dict)
    for form, glosses in entries.items():
        for text, label in glosses:
            by_label[label].setdefault(form, re.split("[,;]", text)[0])
    if not by_label:
        return {}, None
    chosen = max(by_label.values(), key=lambda g: (bool(gloss_language([*g.values()])), len(g)))
    orthography = settings.orthography
    weights = _weigh_senses([Headword(form, "") for form in chosen], orthography)
    sources = _sources(dictionary, weights, folded, morphology, orthography, lemmas)
    meanings = {_lower(form, orthography): gloss for form, gloss in chosen.items()}
    found = [
        meanings[_lower(max(each, key=lambda source: source[1])[0].form, orthography)]
        for each in sources.values()
    ]
    lexicon = Lexicon(dict.fromkeys(sources, Entry(())))
    rows = lexicon.rows(folded, orthography).tolist()
    reach = _coverage(dictionary.name, lexicon, sources, folded, orthography, ())
    return {token: found[row] for token, row in enumerate(rows) if row >= 0}, reach


def _sources(
    dictionary: Dictionary,
    weights: Mapping[Headword, float],
    folded: Corpus,
    morphology: Morphology,
    orthography: Orthography,
    lemmas: Mapping[int, str],
) -> dict[str, Sources]:
    """By word. The linguist's own analysis of a word takes the place of our guesses."""
    listed: dict[str, Sources] = defaultdict(list)
    for headword, weight in weights.items():
        listed[headword.form].append((headword, weight))
    analysed: dict[str, Sources] = defaultdict(list)
    uses = Counter(zip(folded.word_ids[list(lemmas)].tolist(), lemmas.values(), strict=True))
    for (word, lemma), count in uses.items():
        form = word_key(lemma.strip("-=*₀₁₂₃₄₅₆₇₈₉"))
        for headword, weight in listed.get(
            form if form in listed else _lower(form, orthography), []
        ):
            analysed[folded.vocabulary.words[word]].append((headword, count * weight))
    return {**listed, **_reach(dictionary, weights, folded, morphology, orthography), **analysed}


def _weigh_senses(headwords: Sequence[Headword], orthography: Orthography) -> dict[Headword, float]:
    # Some dictionaries print every headword with a capital, which then says nothing.
    capitalised = sum(_is_capitalised(each.form) for each in headwords) > 0.9 * len(headwords)
    weights: dict[Headword, float] = {}
    seen = set()
    for form, category, _ in headwords:
        form = _lower(form, orthography) if capitalised else form
        weights.setdefault(Headword(form, category), LATER_SENSE if form in seen else 1.0)
        seen.add(form)
    return weights


def _reach(
    dictionary: Dictionary,
    weights: Mapping[Headword, float],
    folded: Corpus,
    morphology: Morphology,
    orthography: Orthography,
) -> dict[str, Sources]:
    """A capitalised word is a form only of capitalised headwords: elsewhere it may be a name.

    Its lower-case form gets an entry too, which covers it at the start of a sentence.
    """
    spellings = defaultdict(list)
    for index in np.argsort(-folded.counts, kind="stable")[:MOST_WORDS].tolist():
        word = folded.vocabulary.words[index]
        spellings[_lower(word, orthography)].append(word)
    words, headwords = list(spellings), list(weights)
    ids = {name: at for at, name in enumerate(dict.fromkeys(each.category for each in headwords))}
    lemmas = [Lemma(_lower(h.form, orthography), ids[h.category], weights[h]) for h in headwords]
    sides: dict[str, list[Side]] = {"prefix": ["prefix"], "suffix": ["suffix"]}
    sides["clitic"] = ["prefix", "suffix"]
    affixes = [(side, h.form) for h in dictionary.headwords for side in sides.get(h.kind, [])]
    found = analyse_words(words, lemmas, morphology, affixes)
    sure = np.bincount(found.word, found.probability)[found.word] >= LIKELY
    kept = sure & (found.probability >= LEAST_SHARE / 10)
    sources: dict[str, Sources] = defaultdict(list)
    columns = (column[kept].tolist() for column in (found.word, found.lemma, found.probability))
    for word, lemma, probability in zip(*columns, strict=True):
        lower, headword = words[word], headwords[lemma]
        if not _is_capitalised(headword.form):
            sources[lower].append((headword, probability))
        elif probability >= LEAST_SHARE:
            for spelling in spellings[lower]:
                share = OTHER_CASE if spelling == lower else 1.0
                sources[spelling].append((headword, share * probability))
    return sources


def _is_capitalised(form: str) -> bool:
    return form != form.lower()


def _lower(form: str, orthography: Orthography) -> str:
    return word_key(orthography.lower(form))


def _is_headword(word: str, headword: Headword, orthography: Orthography) -> bool:
    return _lower(word, orthography) == _lower(headword.form, orthography)


def _entry(
    word: str,
    sources: Sources,
    categories: Mapping[str, Entry],
    tagset: Tagset,
    orthography: Orthography,
) -> Entry:
    """Of a category's finer tags, the headword leans to the first and its forms to the others."""
    totals: dict[str, float] = defaultdict(float)
    for headword, probability in sources:
        category = categories[headword.category]
        inflected = not _is_headword(word, headword, orthography)
        kinds = [tagset.tags[tagset.ids[tag]].upos for tag in category.tags]
        shares = list(category.weights or ())
        if kinds.count(kinds[0]) > 1:
            for at, kind in enumerate(kinds):
                if kind == kinds[0] and (at == 0) == inflected:
                    shares[at] *= OTHER_INFLECTION
        for tag, share in zip(category.tags, shares, strict=True):
            totals[tag] += probability * share / sum(shares)
    whole = sum(totals.values())
    ranked = sorted(totals, key=lambda tag: -totals[tag])
    tags = tuple(tag for tag in ranked if totals[tag] >= LEAST_SHARE * totals[ranked[0]])
    return Entry(tags, tuple(totals[tag] / whole for tag in tags))


def _coverage(
    name: str,
    lexicon: Lexicon,
    sources: Mapping[str, Sources],
    folded: Corpus,
    orthography: Orthography,
    categories: tuple[tuple[str, tuple[str, ...], int], ...],
) -> DictionaryReach:
    words, keys = folded.vocabulary.words, list(lexicon.entries)
    row_of = np.full(len(words), -1)
    np.maximum.at(row_of, folded.word_ids, lexicon.rows(folded, orthography))
    listed: Counter[str] = Counter()
    inflected: Counter[str] = Counter()
    missing: Counter[str] = Counter()
    headword_of, used = {}, set()
    for word, row, count in zip(words, row_of.tolist(), folded.counts.tolist(), strict=True):
        found = sources[keys[row]] if row >= 0 else []
        own = [each for each, _ in found if _is_headword(word, each, orthography)]
        if found:
            headword_of[word] = max(found, key=lambda source: source[1])[0].form
            used |= {headword_of[word], *(each.form for each in own)}
        if any(map(str.isalpha, word)):
            (listed if own else inflected if found else missing)[word] = count
    headwords = dict.fromkeys(each.form for found in sources.values() for each, _ in found)
    return DictionaryReach(
        name=name,
        headwords=len(headwords),
        words=len(listed) + len(inflected) + len(missing),
        words_listed=len(listed),
        words_inflected=len(inflected),
        tokens=listed.total() + inflected.total() + missing.total(),
        tokens_listed=listed.total(),
        tokens_inflected=inflected.total(),
        missing=tuple(missing.most_common(SHOWN)),
        inflected=tuple((word, headword_of[word]) for word, _ in inflected.most_common(SHOWN)),
        unused=tuple(form for form in headwords if form not in used),
        categories=categories,
    )
