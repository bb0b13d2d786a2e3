"""Glosses as evidence: a lexical part says what its own language says, and so does `PST`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tagsprout.core.annotations import Annotations
from tagsprout.core.arrays import Floats, group_ids, normalise_rows, sum_by
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.progress import Progress
from tagsprout.core.tagset import UPOS
from tagsprout.core.vocabulary import word_key
from tagsprout.evidence.base import Evidence, EvidenceSource, WeakLabels
from tagsprout.evidence.glosses.parsing import Gloss, abbreviations, parse_glosses
from tagsprout.evidence.metalanguages import Metalanguage, identify
from tagsprout.formats.words import join_morphs
from tagsprout.naming.analysis import Analysis

SAMPLE = 3000  # Glosses that are read to find their language.
FEATURES = 40  # The commonest abbreviations, which carry answers to the words that share them.
NOUN, VERB, AUX, ADP, ADV = (UPOS.ids[tag] for tag in ("NOUN", "VERB", "AUX", "ADP", "ADV"))
# A lexical part in a language that we do not know.
_OPEN = {"NOUN": 0.4, "VERB": 0.3, "ADV": 0.08, "ADJ": 0.07}
ANY_WORD = np.array([_OPEN.get(tag, 0.15 / 13) for tag in UPOS.names], np.float32)


class GlossSource(EvidenceSource):
    def evidence(self, analysis: Analysis, progress: Progress) -> Iterator[Evidence]:
        inputs = self.inputs
        if inputs.glosses and any(glosses := inputs.texts.by_token(glosses_of)):
            yield gloss_evidence(analysis.folded, glosses, inputs.metalanguage)


def glosses_of(annotations: Annotations) -> dict[int, str]:
    """By token. The glosses of a word's morphemes say more than one of the whole word."""
    glosses = dict(annotations.glosses)
    for token, morphemes in annotations.morphemes.items():
        parts = [morpheme.gloss for morpheme in morphemes]
        if token not in glosses or (len(parts) > 1 and all(parts)):
            glosses[token] = join_morphs(parts)
    return {token: gloss for token, gloss in glosses.items() if any(map(str.isalnum, gloss))}


def gloss_evidence(
    folded: Corpus,
    texts: Sequence[Mapping[int, str]],
    stated: Metalanguage | None = None,
    name: str = "the glosses",
) -> Evidence:
    """Each of `texts` has glosses by token of `folded`, in a language of its own or the usual."""
    usual = gloss_language([gloss for text in texts for gloss in text.values()]) or stated
    by_language: dict[Metalanguage | None, dict[int, str]] = {}
    for text in filter(None, texts):
        own = gloss_language(list(text.values())) if len(texts) > 1 else None
        by_language.setdefault(own or usual, {}).update(text)
    rows = np.full(len(folded), -1, np.int32)
    parsed: list[Gloss] = []
    tables = []
    for language, glosses in by_language.items():
        keys = [word_key(gloss) for gloss in glosses.values()]
        rows[list(glosses)] = len(parsed) + group_ids(keys)
        found = parse_glosses(list(dict.fromkeys(keys)), language.counts if language else ())
        parsed += found
        tables.append(_read(found, language))
    table, lexical, host, alone, cues = map(np.vstack, zip(*tables, strict=True))
    names = " and ".join(each.name for each in by_language if each)
    name += f" in {names}" if names else " (in a language that we have no tagger for)"
    labels = WeakLabels(name, Labels(UPOS, table, rows), "glosses", (lexical, host, alone), cues)
    return Evidence(weak_labels=labels, features=_features(folded, labels, parsed))


def gloss_language(glosses: Sequence[str]) -> Metalanguage | None:
    sample = glosses[:: len(glosses) // SAMPLE + 1]
    words = [word for gloss in parse_glosses(sample) for word in gloss.lexical]
    return identify([words])[0]


def _read(glosses: Sequence[Gloss], language: Metalanguage | None) -> tuple[Floats, ...]:
    """Glosses x UPOS: all told, by the lexical part, its inflection, or the grammar; and cues."""
    words = list(dict.fromkeys(word for gloss in glosses for word in gloss.lexical))
    found = language.look_up(words) if language else np.tile(ANY_WORD, (len(words), 1))
    tags, counts = dict(zip(words, found, strict=True)), language.counts if language else {}
    lexical, host, alone = np.zeros((3, len(glosses), len(UPOS)), np.float32)
    cues = np.zeros((len(glosses), 6), np.float32)
    for row, gloss in enumerate(glosses):
        grammemes = list(dict.fromkeys(filter(None, map(abbreviations().get, gloss.grammatical))))
        if gloss.lexical:
            lexical[row] = _phrase(np.array([tags[word] for word in gloss.lexical]))
            if grammemes:
                host[row] = np.prod([each.host + 0.02 for each in grammemes], axis=0) ** (
                    len(grammemes) ** -0.5
                )
        elif grammemes:
            alone[row] = sum(each.weight * each.alone for each in grammemes)
        cues[row] = (
            bool(gloss.lexical),
            bool(gloss.grammatical),
            gloss.is_bound,
            len(gloss.lexical) > 1,
            any(word.lower() in counts for word in gloss.lexical),
            any(word.istitle() and len(word) > 1 for word in gloss.lexical),
        )
    host, alone = normalise_rows(host), normalise_rows(alone)
    inflected = np.where(host.any(axis=1, keepdims=True), (lexical + 0.03) * host, lexical)
    return normalise_rows(inflected + alone), lexical, host, alone, cues


def _phrase(words: Floats) -> Floats:
    """The tags of a lexical part from those of its words: `be.red`, `to.go`, `on.foot`."""
    if len(words) == 1:
        return words[0]
    first, last = words[0], words[-1]
    tags = np.zeros(len(UPOS), np.float32)
    tags[VERB] = min(1, first[VERB] + first[AUX] + (1 - first[NOUN]) * words[1, VERB] * 0.8)
    tags[[ADP, ADV]] = (1 - tags.sum()) * first[ADP] / 2
    tags[NOUN] = (1 - tags.sum()) * words[:, NOUN].max() * 0.8
    return tags + (1 - tags.sum()) * (first + last) / 2


def _features(folded: Corpus, labels: WeakLabels, glosses: Sequence[Gloss]) -> Floats:
    """For each word, the shares of its glosses that have each common abbreviation, cue and tag."""
    common = Counter(part for gloss in glosses for part in gloss.grammatical).most_common(FEATURES)
    has = np.array([[part in g.grammatical for part, _ in common] for g in glosses], np.float32)
    table = np.hstack([has, np.asarray(labels.cues), labels.labels.table, *labels.views])
    tokens = np.flatnonzero(labels.labels.rows >= 0)
    words, size = folded.word_ids[tokens], len(folded.vocabulary)
    uses = np.bincount(words, minlength=size)[:, None]
    return 1.3 * sum_by(words, table[labels.labels.rows[tokens]], size) / np.maximum(uses, 1)
