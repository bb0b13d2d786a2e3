"""Knowledge-free induction of morphology (Schone and Jurafsky 2000).

Pairs of words that differ by an affix rule are scored by how alike their meanings are. A rule's
scores are a mixture of unit-normal noise and true pairs, and the pairs that are probably true link
into conflation sets.

The paper had eight million words. In thirty thousand, most words have no usable vector, so two
things differ. A pair starts from the odds that its spelling is no accident, which rise with the
rule's productivity and the stem's rarity. And a word links to one simpler relative, not to all of
them, so that one false pair cannot join two large sets.

Meanings are compared by latent semantic analysis: a word's vector comes from an SVD of z-scored
counts of the commonest words before and after it. The paper counts 50 words to each side. Here the
text is cut into short passages, and a word sees its own and the two to each side, which makes the
counting one sparse product.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tagsprout.core.arrays import Floats, Ints, group_ids
from tagsprout.core.corpus import Corpus
from tagsprout.core.settings import Orthography
from tagsprout.morphology.candidates import FEWEST_PAIRS, Candidates, Trie, candidate_pairs
from tagsprout.morphology.numerals import induce_numerals, is_letter, numerals_of
from tagsprout.morphology.values import AffixRule, Morphology, Paradigm, Side, WordPairs

LINK_PROBABILITY = 0.85
LEAST_PRODUCTIVITY = 0.03  # The share of the words with a rule's rarer affix that it must link.
RAREST_RULE = 0.01  # Its pairs, as a share of the commonest rule's.
MOST_FORMS = 100_000
LONGEST_FORM = 32
MIXTURE_ROUNDS = 8
MOST_PARADIGMS = 100
COMMON_WORDS = 1000
DIMENSIONS = 100
PASSAGE = 20
RANDOM_WORDS = 200
MOST_TOKENS = 2_000_000
PAIRS_AT_ONCE = 20_000


def induce_morphology(corpus: Corpus, orthography: Orthography | None = None) -> Morphology:
    """The affixes and paradigms of a `corpus`. Case is ignored, as `orthography` folds it."""
    lower = (orthography or Orthography()).lower
    spellings = [lower(word) for word in corpus.vocabulary.words]
    by_count = np.argsort(-corpus.counts, kind="stable").tolist()
    induced = induce_numerals([spellings[word] for word in by_count[:MOST_FORMS]])
    numerals, is_numeral = numerals_of(spellings, induced)

    word_of: dict[str, int] = {}  # Each form's commonest spelling.
    for word in by_count:
        form = spellings[word]
        wordlike = not is_numeral[word] and any(map(is_letter, form))
        if wordlike and len(form) <= LONGEST_FORM and len(word_of) < MOST_FORMS:
            word_of.setdefault(form, word)
    forms, words = list(word_of), np.array(list(word_of.values()), np.int32)
    form_ids = {form: index for index, form in enumerate(forms)}
    form_of = np.array([form_ids.get(spelling, -1) for spelling in spellings], np.int32)

    rules, pairs = _related_pairs(forms, form_of[corpus.word_ids])
    suffixes, suffix_of = _numbered(_affixes(rules, pairs, "suffix", len(forms)), form_of)
    prefixes, prefix_of = _numbered(_affixes(rules, pairs, "prefix", len(forms)), form_of)
    stems = [
        _stem(spelling, prefixes[prefix], suffixes[suffix])
        for spelling, prefix, suffix in zip(spellings, prefix_of, suffix_of, strict=True)
    ]
    head_of = np.arange(len(spellings), dtype=np.int32)
    head_of[form_of >= 0] = words[_heads(forms, pairs)][form_of[form_of >= 0]]
    return Morphology(
        vocabulary=corpus.vocabulary,
        rules=rules,
        pairs=WordPairs(words[pairs.first], words[pairs.second], pairs.rule, pairs.probability),
        head_of=head_of,
        suffixes=suffixes,
        suffix_of=suffix_of,
        prefixes=prefixes,
        prefix_of=prefix_of,
        stems=tuple(dict.fromkeys(stems)),
        stem_of=group_ids(stems),
        numerals=numerals,
        is_numeral=is_numeral,
        paradigms=_paradigms(forms, rules, pairs),
    )


@dataclass(frozen=True, eq=False)
class _Linked:
    """One rule and its probable pairs."""

    rule: AffixRule
    first: Ints
    second: Ints
    probability: Floats


def _related_pairs(forms: list[str], tokens: Ints) -> tuple[tuple[AffixRule, ...], WordPairs]:
    """The rules of both sides, most pairs first, and their pairs of forms in that order."""

    found: list[_Linked] = []
    if len(forms) >= 2 * FEWEST_PAIRS:
        forward, backward = Trie.of(forms), Trie.of([form[::-1] for form in forms])
        vectors = word_vectors(tokens, len(forms))
        sides: dict[Side, Candidates] = {
            "suffix": candidate_pairs(forward, backward),
            "prefix": candidate_pairs(backward, forward),
        }
        for side, candidates in sides.items():
            scores = normalised_cosines(vectors, candidates.first, candidates.second)
            found += _link(forms, side, candidates, _probabilities(candidates, scores))
    found.sort(key=lambda linked: -linked.rule.pairs)
    found = [linked for linked in found if linked.rule.pairs >= RAREST_RULE * found[0].rule.pairs]
    none = np.zeros(0, np.int64)
    pairs = WordPairs(
        np.concatenate([none, *(linked.first for linked in found)]),
        np.concatenate([none, *(linked.second for linked in found)]),
        np.repeat(np.arange(len(found)), [linked.rule.pairs for linked in found]),
        np.concatenate([np.zeros(0), *(linked.probability for linked in found)]),
    )
    return tuple(linked.rule for linked in found), pairs


def _probabilities(candidates: Candidates, scores: Floats) -> Floats:
    """That each pair is related. Fits each rule's productivity and its true pairs' mean score."""
    rule = candidates.rule
    scores = np.clip(scores, -4, 4)
    probability = np.full(len(rule), 0.5)
    for _ in range(MIXTURE_ROUNDS):
        true_pairs = np.bincount(rule, probability)
        productivity = (true_pairs / (candidates.trials + 1))[rule]
        usual = (probability * scores).sum() / (probability.sum() + 1)
        # A rule with few pairs borrows the mean of all rules.
        mean = (np.bincount(rule, probability * scores) + 10 * usual) / (true_pairs + 10)
        mean = np.maximum(mean, 0)[rule]
        related = productivity * np.exp(mean * scores - mean**2 / 2)
        probability = related / (related + (1 - productivity) * candidates.chance + 1e-12)
    return probability


def _link(forms: list[str], side: Side, pairs: Candidates, probability: Floats) -> list[_Linked]:
    sure = np.flatnonzero(probability >= LINK_PROBABILITY)
    sure = sure[np.argsort(pairs.rule[sure], kind="stable")]
    reliability = np.bincount(pairs.rule, probability) / np.bincount(pairs.rule)
    found = []
    for group in np.split(sure, np.flatnonzero(np.diff(pairs.rule[sure])) + 1):
        if len(group) < FEWEST_PAIRS:
            continue
        example = group[0]
        if len(group) < LEAST_PRODUCTIVITY * pairs.trials[pairs.rule[example]]:
            continue
        stem = pairs.stem_length[example]
        both = forms[pairs.first[example]], forms[pairs.second[example]]
        first, second = (form[stem:] if side == "suffix" else form[:-stem] for form in both)
        rule = AffixRule(side, first, second, len(group), float(reliability[pairs.rule[example]]))
        found.append(_Linked(rule, pairs.first[group], pairs.second[group], probability[group]))
    return found


def _affixes(rules: Sequence[AffixRule], pairs: WordPairs, side: Side, forms: int) -> list[str]:
    """Each form's affix under the commonest rule that links it."""
    affixes: dict[int, str] = {}
    for first, second, index in _rows(pairs):
        if rules[index].side == side:
            affixes.setdefault(first, rules[index].first)
            affixes.setdefault(second, rules[index].second)
    return [affixes.get(form, "") for form in range(forms)]


def _rows(pairs: WordPairs) -> "zip[tuple[int, int, int]]":
    return zip(pairs.first.tolist(), pairs.second.tolist(), pairs.rule.tolist(), strict=True)


def _numbered(affixes: list[str], form_of: Ints) -> tuple[tuple[str, ...], Ints]:
    names = ("", *(affix for affix, _ in Counter(affixes).most_common() if affix))
    ids = {affix: index for index, affix in enumerate(names)}
    return names, np.array([*map(ids.__getitem__, affixes), 0], np.int32)[form_of]


def _stem(spelling: str, prefix: str, suffix: str) -> str:
    return spelling[len(prefix) : len(spelling) - len(suffix)] or spelling


def _heads(forms: list[str], pairs: WordPairs) -> Ints:
    """Each form points to a shorter or commoner relative, by the commonest rule that has one."""
    lengths = np.array([len(form) for form in forms], np.int64)
    swap = (lengths[pairs.first] == lengths[pairs.second]) & (pairs.first > pairs.second)
    simpler = np.where(swap, pairs.second, pairs.first)
    derived, best = np.unique(np.where(swap, pairs.first, pairs.second), return_index=True)
    heads = np.arange(len(forms))
    heads[derived] = simpler[best]
    while (heads[heads] != heads).any():
        heads = heads[heads]
    return heads


def _paradigms(
    forms: list[str], rules: Sequence[AffixRule], pairs: WordPairs
) -> tuple[Paradigm, ...]:
    affixes_of: dict[tuple[Side, str], set[str]] = defaultdict(set)
    rank: dict[tuple[Side, str], int] = {}
    for first, second, index in _rows(pairs):
        rule, form = rules[index], forms[first]
        cut = (rule.first, "") if rule.side == "prefix" else ("", rule.first)
        key = rule.side, _stem(form, *cut)
        affixes_of[key].update((rule.first, rule.second))
        rank[key] = min(rank.get(key, first), first, second)
    stems_of = defaultdict(list)
    for side, stem in sorted(rank, key=rank.__getitem__):
        stems_of[side, tuple(sorted(affixes_of[side, stem]))].append(stem)
    paradigms = [Paradigm(*key, tuple(stems)) for key, stems in stems_of.items() if len(stems) > 2]
    paradigms.sort(key=lambda paradigm: -len(paradigm.stems) * (len(paradigm.affixes) - 1))
    return tuple(paradigms[:MOST_PARADIGMS])


def word_vectors(tokens: Ints, words: int) -> Floats:
    """Unit vectors for words numbered commonest first. A negative token is no word."""
    places = np.flatnonzero(tokens[:MOST_TOKENS] >= 0)
    passages = min(len(tokens), MOST_TOKENS) // PASSAGE + 3
    entries = np.ones(len(places), np.float32), (tokens[places], places // PASSAGE)
    uses = sparse.csr_array(entries, shape=(words, passages))
    common = uses[:COMMON_WORDS]
    steps = sparse.diags_array([0.5, 1, 1], offsets=[0, 1, 2], shape=(passages, passages))
    contexts = sparse.vstack([common @ steps, common @ steps.T]).T.tocsr().astype(np.float32)

    usual = contexts.sum(axis=0) / passages
    deviation = np.sqrt(np.maximum(usual, 1e-9))
    counts = np.maximum(uses.sum(axis=1), 1)[:, None]
    excess = (common @ contexts).toarray() - counts[:COMMON_WORDS] * usual
    axes = _main_axes(excess / np.sqrt(counts[:COMMON_WORDS]) / deviation) / deviation[:, None]

    vectors = uses @ (contexts @ axes)
    vectors -= counts * (vectors.sum(axis=0) / counts.sum())
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _main_axes(matrix: Floats) -> Floats:
    """A basis close to the leading right singular vectors (Halko, Martinsson and Tropp 2011)."""
    shape = len(matrix), min(DIMENSIONS, len(matrix))
    sample = matrix.T @ np.random.default_rng(0).standard_normal(shape, np.float32)
    return np.linalg.qr(matrix.T @ (matrix @ sample))[0]


def normalised_cosines(vectors: Floats, first: Ints, second: Ints) -> Floats:
    """Each pair's cosine as a z-score among random words' cosines: the lower of its two words'."""
    random_words = vectors[np.random.default_rng(0).integers(len(vectors), size=RANDOM_WORDS)]
    mean = vectors @ random_words.mean(axis=0)
    covariance = np.atleast_2d(np.cov(random_words.T)).astype(np.float32)
    deviation = np.sqrt(np.maximum(((vectors @ covariance) * vectors).sum(axis=1), 1e-6))
    cosines = np.zeros(len(first), np.float32)
    for start in range(0, len(first), PAIRS_AT_ONCE):
        part = slice(start, start + PAIRS_AT_ONCE)
        cosines[part] = np.einsum("ij,ij->i", vectors[first[part]], vectors[second[part]])
    return np.minimum(*((cosines - mean[word]) / deviation[word] for word in (first, second)))
