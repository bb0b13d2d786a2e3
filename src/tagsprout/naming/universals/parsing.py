"""Reading a universals file, and refusing one that cannot make a network."""

import graphlib
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from tagsprout.core.toml import Steps, TomlFile
from tagsprout.naming.universals.fields import BindingEntry, UniversalsContents
from tagsprout.naming.universals.rulebook import (
    LANDMARKS,
    Binding,
    Category,
    Condition,
    Rule,
    Sign,
    Trait,
    Universals,
)

SHIPPED = Path(__file__).with_name("universals.toml")
FORMAT = 1
RULE_KINDS = ("existence", "order", "inflection")
MOST_PARENTS = 10
MOST_VARIANTS = 16
MOST_CATEGORIES = 100


@cache
def shipped_universals() -> Universals:
    return parse_universals(SHIPPED.read_text(encoding="utf-8"), SHIPPED)


def parse_universals(text: str, path: Path | None = None) -> Universals:
    file = TomlFile(text, path)
    if isinstance(format := file.data.get("format"), int | float) and format > FORMAT:
        raise file.error(["format"], "This file is for a newer Tagsprout.", "Upgrade Tagsprout.")
    given = file.validate(UniversalsContents)
    if not 0 < len(given.categories) <= MOST_CATEGORIES:
        cause = f"There are {len(given.categories)} categories."
        raise file.error(["categories"], cause, f"Give from 1 to {MOST_CATEGORIES}.")
    if not given.profile or not all(given.profile.values()):
        remedy = "List the word orders first, and give each question its answers."
        raise file.error(["profile"], "The profile lacks a question or an answer.", remedy)
    categories = {name: Category(name, **dict(entry)) for name, entry in given.categories.items()}
    for at, entry in enumerate(given.rules.binding):
        categories[entry.category] = _with_binding(categories[entry.category], entry, file, at)
    return Universals(
        traits={
            name: Trait(
                trait.prior, tuple(Sign(s.sign, s.of, s.beside, s.weight) for s in trait.signs)
            )
            for name, trait in given.traits.items()
        },
        rules=_rules(given, file),
        categories=tuple(sorted(categories.values(), key=lambda category: category.stage)),
        groups={name: tuple(members) for name, members in given.groups.items()},
        facts=given.facts,
        profile={question: tuple(answers) for question, answers in given.profile.items()},
    )


def _rules(given: UniversalsContents, file: TomlFile) -> tuple[Rule, ...]:
    rules: dict[Steps, Rule] = {}
    parents: dict[str, dict[str, Steps]] = {trait: {} for trait in given.traits}
    for kind in RULE_KINDS:
        for at, entry in enumerate(getattr(given.rules, kind)):
            rules["rules", kind, at] = Rule(**dict(entry))
    for at, (place, rule) in enumerate(rules.items()):
        if not rule.conditions:
            raise file.error(place, "This rule has no condition.", 'Add one, as if = ["a trait"].')
        for other in list(rules)[:at]:
            if _clash(rule, rules[other]):
                both = f"This rule and that on line {file.line(other)}"
                cause = f'{both} make "{rule.then}" both true and false.'
                raise file.error(place, cause, "Give one of them a strength between 0 and 1.")
        parents[rule.then].update({condition.trait: place for condition in rule.conditions})
        if len(parents[rule.then]) > MOST_PARENTS:
            cause = f'"{rule.then}" depends on more than {MOST_PARENTS} traits.'
            raise file.error(place, cause, "Remove some of its rules.")
    _refuse_cycle(parents, file)
    return tuple(rules.values())


def _clash(rule: Rule, other: Rule) -> bool:
    """Whether two laws could apply at once, and say opposite things."""
    exclusive = any(Condition(c.trait, not c.holds) in other.conditions for c in rule.conditions)
    return rule.then == other.then and {rule.strength, other.strength} == {0, 1} and not exclusive


def _refuse_cycle(parents: dict[str, dict[str, Steps]], file: TomlFile) -> None:
    try:
        graphlib.TopologicalSorter(parents).prepare()
    except graphlib.CycleError as error:
        links = [(cause, then, parents[then][cause]) for cause, then in pairwise(error.args[1])]
        steps = "; ".join(f'"{a}" implies "{b}" (line {file.line(at)})' for a, b, at in links)
        last = max((at for _, _, at in links), key=file.line)
        raise file.error(last, f"The rules form a cycle: {steps}.", "Remove one of them.") from None


def _with_binding(category: Category, entry: BindingEntry, file: TomlFile, at: int) -> Category:
    side, place = entry.side, ("rules", "binding", at)
    if side in ("toward", "away", "near") and not category.order:
        cause = f'"{side}" needs to know the side of the head, and {category.name} has no order.'
        remedy = 'Use "before" or "after", or give the category an order.'
        raise file.error((*place, "side"), cause, remedy)
    if side in ("near", "related") and entry.to in LANDMARKS:
        cause = f'"{entry.to}" is not something to bind to with "{side}".'
        raise file.error((*place, "to"), cause, "Name a category or a group.")
    binding = Binding(side, entry.to, entry.strength, entry.conditions, entry.source)
    bindings = (*category.bindings, binding)
    depends_on = {c.trait for b in bindings for c in b.conditions} | {category.order} - {None}
    if 2 ** len(depends_on) > MOST_VARIANTS:
        cause = f"The bindings of {category.name} depend on {len(depends_on)} traits."
        raise file.error(place, cause, "Use fewer conditions.")
    return replace(category, bindings=bindings)
