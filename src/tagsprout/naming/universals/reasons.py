"""Why a class has its name, in plain sentences."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from tagsprout.core.arrays import Floats
from tagsprout.core.tagset import UPOS
from tagsprout.naming.universals.rulebook import Category, Condition, Rule, Term, Variant
from tagsprout.naming.universals.scoring import IMPOSSIBLE, Scorer, existence

MOST_SENTENCES = 3
WORTH_SAYING = 0.15  # In log odds.

# What a high value of each cue means, and what a low one does.
_CUE_WORDS = {
    "punctuation": ("It is punctuation", ""),
    "numeracy": ("It is written in numerals", ""),
    "capitals": ("It has capitals inside sentences", ""),
    "openness": ("It is an open class", "It is a closed class"),
    "affixation": ("Its words take affixes", "Its words seldom take affixes"),
    "optionality": ("It can be left out", "It can seldom be left out"),
    "frequency": ("Its words are frequent", "Its words are rare"),
    "length": ("Its words are long", "Its words are short"),
    "clumping": ("Its words recur within a passage", "Its words are spread evenly"),
    "symmetry": ("It joins words that end alike", "Its two neighbours seldom end alike"),
    "sentence length": ("It favours long sentences", "It is common in short sentences"),
}
_SIDE_WORDS = {
    "before": ("It often follows {}", "It seldom follows {}"),
    "after": ("It often precedes {}", "It seldom precedes {}"),
    "precedes": ("It comes before {} more than after", "It comes after {} more than before"),
    "follows": ("It comes after {} more than before", "It comes before {} more than after"),
    "related": ("Affixes turn its words into {}", ""),
}
_LANDMARK_WORDS = {"pause": "a pause", "edge": "a sentence's edge"}


@dataclass(frozen=True)
class Reason:
    """A class's name, its nearest rival, and what decided between them."""

    upos: str
    category: str  # The universals' finer name, such as "postposition".
    probability: float
    runner_up: str
    runner_up_probability: float
    because: tuple[str, ...]  # The weightiest first.


def give_reasons(scorer: Scorer, posterior: Floats) -> tuple[Reason, ...]:
    """`posterior` is over UPOS. It need not come from the universals."""
    explainer = _Explainer(scorer)
    return tuple(explainer.reason(index, row) for index, row in enumerate(posterior))


class _Explainer:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._variants = {c.name: scorer.weighed_variants(c) for c in scorer.universals.categories}
        self._features: dict[tuple[str, Term], Floats] = {}

    def reason(self, index: int, posterior: Floats) -> Reason:
        best, second = np.argsort(-posterior, kind="stable")[:2].tolist()
        winner, rival = self._category(index, best), self._category(index, second)
        if not self._scorer.measured.classes.sizes[index]:
            because = ["The text has none of its words."]
        elif winner is None:
            because = [f"The universals allow no {UPOS.names[best]}."]
        else:
            because = self._because(index, winner, rival)
        name = winner.name if winner else ""
        first, runner_up = ((UPOS.names[tag], float(posterior[tag])) for tag in (best, second))
        return Reason(first[0], name, first[1], *runner_up, tuple(because))

    def _category(self, index: int, tag: int) -> Category | None:
        """Of the categories with that tag, the one that is believed, or else that fits best."""
        scorer = self._scorer
        scores = scorer.scores[index]
        allowed = np.flatnonzero(scorer.universals.to_upos[:, tag] * (scores > IMPOSSIBLE / 2))
        ranked = sorted(allowed, key=lambda c: (scorer.beliefs[index, c], scores[c]))
        return scorer.universals.categories[ranked[-1]] if ranked else None

    def _because(self, index: int, winner: Category, rival: Category | None) -> list[str]:
        """Its own strongest evidence, then the strongest against its rival, then a rule."""
        own = self._contributions(index, winner)
        other = self._contributions(index, rival) if rival else {}
        margins = {term: own.get(term, 0) - other.get(term, 0) for term in own | other}
        deciding = [term for term in margins if margins[term] > WORTH_SAYING]
        deciding.sort(key=lambda term: -margins[term])
        for_it = [term for term in deciding if own.get(term, 0) > WORTH_SAYING][:MOST_SENTENCES]
        against = [term for term in deciding if other.get(term, 0) < 0 and term not in for_it]
        sentences = [self._sentence(index, winner, term) for term in for_it]
        if rival and against:
            sentence = self._sentence(index, rival, against[0])
            sentences.append(f"Against {rival.name}: {sentence[0].lower()}{sentence[1:]}")
        sides = [c for c in self._variant(index, winner).conditions if c.trait == winner.order]
        conditions = [*sides, *existence(winner)]
        rules = [rule for condition in conditions if (rule := self._support(condition))]
        sentences += [self._rule_sentence(rule) for rule in rules[:1]]
        if rival and self._best_score(index, rival) > self._best_score(index, winner):
            sentences.append(f"Taken alone, it fits the universals' {rival.name} better.")
        elif not sentences:
            sentences.append(f"Little sets it apart, and {_plural(winner.name)} are the likelier.")
        return sentences

    def _variant(self, index: int, category: Category) -> Variant:
        return category.variants[int(self._variants[category.name][:, index].argmax())]

    def _best_score(self, index: int, category: Category) -> float:
        return float(self._variants[category.name][:, index].max())

    def _value(self, index: int, category: Category, term: Term) -> float:
        if (category.name, term) not in self._features:
            feature = self._scorer.feature(category, term, self._scorer.believed_heads)
            self._features[category.name, term] = feature
        return float(self._features[category.name, term][index])

    def _contributions(self, index: int, category: Category) -> dict[Term, float]:
        """What each feature adds to the score. The keys' weights are all one."""
        sizes: defaultdict[Term, float] = defaultdict(float)
        for name, side, weight in self._variant(index, category).terms:
            sizes[Term(name, side, 1)] += weight * self._value(index, category, Term(name, side, 1))
        sizes[Term("size", None, 1)] = float(self._scorer.size_fit(category)[index])
        return sizes

    def _sentence(self, index: int, category: Category, term: Term) -> str:
        measured = self._scorer.measured
        if term.name == "size":
            share = measured.properties.share[index]
            usual = f"{_plural(category.name)} usually {category.share:.1%}"
            return f"It makes up {share:.1%} of the text, and {usual}."
        value = self._value(index, category, term)
        if term.side is None:
            return f"{_CUE_WORDS[term.name][value < 0]} ({term.name} {value:+.2f})."
        head = _LANDMARK_WORDS.get(term.name, _plural(term.name))
        measure = {"precedes": "order", "follows": "order", "related": "affix maps"}
        words = _SIDE_WORDS[term.side][value < 0].format(head)
        return f"{words} ({measure.get(term.side, 'binding')} {value:+.2f})."

    def _support(self, condition: Condition) -> Rule | None:
        """The strongest rule that applies and favours the condition, looking behind any law."""
        language = self._scorer.language
        rules = [
            rule
            for rule in self._scorer.universals.rules
            if rule.then == condition.trait
            and (rule.strength if condition.holds else 1 - rule.strength) > 0.6
            and language.chance(rule.conditions) > 0.5
        ]
        if not rules:
            return None
        rule = max(rules, key=lambda rule: abs(rule.strength - 0.5))
        return self._support(rule.conditions[-1]) if rule.strength in (0, 1) else rule

    def _rule_sentence(self, rule: Rule) -> str:
        given = " and ".join(f'"{condition}"' for condition in rule.conditions)
        then = Condition(rule.then, rule.strength > 0.5)
        strength = max(rule.strength, 1 - rule.strength)
        return f'Rule: {given} implies "{then}" in {strength:.0%} of languages ({rule.source}).'


def _plural(name: str) -> str:
    return name if name.endswith("s") else f"{name}s"
