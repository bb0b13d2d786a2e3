"""Reading a universals file, and refusing one that cannot make a network."""

import graphlib
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from tagsprout.core.tagset import UPOS
from tagsprout.naming.universals.fields import Field, suggestion
from tagsprout.naming.universals.rulebook import (
    CUES,
    LANDMARKS,
    SIDES,
    SIGNS,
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
MOST_STAGES = 9
MOST_WEIGHT = 50


@cache
def shipped_universals() -> Universals:
    return parse_universals(SHIPPED.read_text(encoding="utf-8"), SHIPPED)


def parse_universals(text: str, path: Path | None = None) -> Universals:
    file = Field.parse(text, path)
    if file["format"].number(1, 1000) > FORMAT:
        raise file["format"].error("This file is for a newer Tagsprout.", "Upgrade Tagsprout.")
    file.only("format", "profile", "facts", "traits", "rules", "groups", "categories")
    names = [name for name, _ in file["categories"].items()]
    if not 0 < len(names) <= MOST_CATEGORIES:
        cause = f"There are {len(names)} categories."
        raise file["categories"].error(cause, f"Give from 1 to {MOST_CATEGORIES}.")
    groups = {
        name: tuple(member.choice(names, "a category") for member in members)
        for name, members in file["groups"].items()
    }
    heads = [*names, *groups]
    traits = {name: _trait(field, heads) for name, field in file["traits"].items()}
    facts = {name: _conditions(field, traits) for name, field in file["facts"].items()}
    rules = file["rules"].only(*RULE_KINDS, "binding")
    categories = {n: _category(n, field, traits) for n, field in file["categories"].items()}
    for field in rules["binding"]:
        name = field["category"].choice(names, "a category")
        categories[name] = _with_binding(categories[name], field, traits, heads)
    return Universals(
        traits=traits,
        rules=_rules([field for kind in RULE_KINDS for field in rules[kind]], traits),
        categories=tuple(sorted(categories.values(), key=lambda category: category.stage)),
        groups=groups,
        facts=facts,
        profile=_profile(file["profile"], facts),
    )


def _conditions(field: Field, traits: Collection[str]) -> tuple[Condition, ...]:
    conditions = []
    for item in field:
        trait = item.words().removeprefix("not ")
        if trait not in traits:
            raise item.error(f'"{trait}" is not a trait.', suggestion(trait, traits))
        conditions.append(Condition(trait, trait == item.words()))
        if Condition(trait, trait != item.words()) in conditions:
            raise item.error(f'"{trait}" is both true and false here.', "Remove one of the two.")
    return tuple(conditions)


def _weight(field: Field) -> float:
    return field.number(-MOST_WEIGHT, MOST_WEIGHT)


def _trait(field: Field, heads: Collection[str]) -> Trait:
    field.only("prior", "wals", "signs")
    return Trait(field["prior"].number(0, 1), tuple(_sign(sign, heads) for sign in field["signs"]))


def _sign(field: Field, heads: Collection[str]) -> Sign:
    kind = field["sign"].choice(SIGNS, "a sign")
    field.only("sign", "weight", "source", *SIGNS[kind])
    named = {key: field[key].choice(heads, "a category or a group") for key in SIGNS[kind]}
    return Sign(kind, named.get("of", ""), named.get("beside", ""), _weight(field["weight"]))


def _rules(fields: list[Field], traits: Collection[str]) -> tuple[Rule, ...]:
    rules: list[Rule] = []
    parents: dict[str, dict[str, Field]] = {trait: {} for trait in traits}
    for field in fields:
        field.only("if", "then", "strength", "source")
        conditions, then = _conditions(field["if"], traits), field["then"].choice(traits, "a trait")
        if not conditions:
            raise field.error("This rule has no condition.", 'Add one, as if = ["a trait"].')
        rule = Rule(conditions, then, field["strength"].number(0, 1), field["source"].words())
        for other, place in zip(rules, fields, strict=False):
            if _clash(rule, other):
                cause = (
                    f'This rule and that on line {place.line} make "{then}" both true and false.'
                )
                raise field.error(cause, "Give one of them a strength between 0 and 1.")
        rules.append(rule)
        parents[then].update({condition.trait: field for condition in conditions})
        if len(parents[then]) > MOST_PARENTS:
            cause = f'"{then}" depends on more than {MOST_PARENTS} traits.'
            raise field.error(cause, "Remove some of its rules.")
    _refuse_cycle(parents)
    return tuple(rules)


def _clash(rule: Rule, other: Rule) -> bool:
    """Whether two laws could apply at once, and say opposite things."""
    exclusive = any(Condition(c.trait, not c.holds) in other.conditions for c in rule.conditions)
    return rule.then == other.then and {rule.strength, other.strength} == {0, 1} and not exclusive


def _refuse_cycle(parents: dict[str, dict[str, Field]]) -> None:
    try:
        graphlib.TopologicalSorter(parents).prepare()
    except graphlib.CycleError as error:
        links = [(cause, then, parents[then][cause]) for cause, then in pairwise(error.args[1])]
        steps = "; ".join(f'"{a}" implies "{b}" (line {rule.line})' for a, b, rule in links)
        last = max((rule for _, _, rule in links), key=lambda rule: rule.line)
        raise last.error(f"The rules form a cycle: {steps}.", "Remove one of them.") from None


def _category(name: str, field: Field, traits: Collection[str]) -> Category:
    links = ("exists", "order", "inflects")
    field.only("upos", "stage", "bias", "share", "cues", "purged", *links)
    exists, order, inflects = (
        field[key].choice(traits, "a trait") if field[key] else None for key in links
    )
    return Category(
        name=name,
        upos=field["upos"].choice(UPOS.names, "a UPOS tag"),
        stage=int(field["stage"].number(1, MOST_STAGES)),
        bias=_weight(field["bias"]),
        share=field["share"].number(0.0001, 1),
        cues={cue: _weight(weight) for cue, weight in field["cues"].items(CUES)},
        exists=exists,
        order=order,
        inflects=inflects,
        purged=field["purged"].flag(),
    )


def _with_binding(
    category: Category, field: Field, traits: Collection[str], heads: Collection[str]
) -> Category:
    field.only("category", "side", "to", "strength", "if", "source")
    side = field["side"].choice(SIDES, "a side")
    if side in ("toward", "away", "near") and not category.order:
        cause = f'"{side}" needs to know the side of the head, and {category.name} has no order.'
        raise field["side"].error(cause, 'Use "before" or "after", or give the category an order.')
    targets = heads if side in ("near", "related") else [*heads, *LANDMARKS]
    to = field["to"].choice(targets, "something to bind to")
    conditions = _conditions(field["if"], traits)
    binding = Binding(side, to, _weight(field["strength"]), conditions, field["source"].words())
    bindings = (*category.bindings, binding)
    depends_on = {c.trait for b in bindings for c in b.conditions} | {category.order} - {None}
    if 2 ** len(depends_on) > MOST_VARIANTS:
        cause = f"The bindings of {category.name} depend on {len(depends_on)} traits."
        raise field.error(cause, "Use fewer conditions.")
    return replace(category, bindings=bindings)


def _profile(field: Field, facts: Collection[str]) -> dict[str, tuple[str, ...]]:
    profile = {
        question: tuple(answer.choice(facts, "a fact") for answer in answers)
        for question, answers in field.items()
    }
    if not profile or not all(profile.values()):
        remedy = "List the word orders first, and give each question its answers."
        raise field.error("The profile lacks a question or an answer.", remedy)
    return profile
