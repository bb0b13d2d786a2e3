"""Knowledge-free induction of morphology (Schone and Jurafsky 2000).

Pairs of words that differ by an affix rule are scored by how alike their meanings are. A rule's
scores are a mixture of unit-normal noise and true pairs, and the pairs that are probably true link
into conflation sets.

The paper had eight million words. In thirty thousand, most words have no usable vector, so two
things differ. A pair starts from the odds that its spelling is no accident, which rise with the
rule's productivity and the stem's rarity. And a word links to one simpler relative, not to all of
them, so that one false pair cannot join two large sets.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Floats, Ints, group_ids
from tagsprout.core.corpus import Corpus
from tagsprout.core.settings import Orthography
from tagsprout.morphology.candidates import FEWEST_PAIRS, Candidates, candidate_pairs
from tagsprout.morphology.numerals import induce_numerals, is_letter, numerals_of
from tagsprout.morphology.trie import Trie
from tagsprout.morphology.values import AffixRule, Morphology, Paradigm, Side, WordPairs

LINK_PROBABILITY = 0.85
LEAST_PRODUCTIVITY = 0.03  # The share of the words with a rule's rarer affix that it must link.
RAREST_RULE = 0.01  # Its pairs, as a share of the commonest rule's.
MOST_FORMS = 100_000
LONGEST_FORM = 32
MIXTURE_ROUNDS = 8
MOST_PARADIGMS = 100


def induce_morphology(corpus: Corpus, orthography: Orthography | None = None) -> Morphology:
    """The morphology of a corpus whose positional capitals are folded. Case is ignored."""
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
    from tagsprout.morphology.semantics import normalised_cosines, word_vectors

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
