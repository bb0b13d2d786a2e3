"""Reading a universals file, and refusing one that cannot make a network."""

import difflib
import graphlib
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    GetPydanticSchema,
    ValidationInfo,
    model_validator,
)

from tagsprout.core.tagset import UPOS
from tagsprout.core.toml import Mistake, Steps, TomlFile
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

MOST_STAGES = 9
MOST_WEIGHT = 50
SHIPPED = Path(__file__).with_name("universals.toml")
FORMAT = 1
RULE_KINDS = ("existence", "order", "inflection")
MOST_PARENTS = 10
MOST_VARIANTS = 16
MOST_CATEGORIES = 100


def suggestion(typed: str, known: Collection[str]) -> str:
    """A remedy for a name that is not among `known`."""
    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(typed.casefold(), by_folded, 1)
    if close:
        return f'Did you mean "{by_folded[close[0]]}"?'
    return f"Use one of: {', '.join(known)}." if known else "Declare it first."


def _one_of(kind: str, fixed: Collection[str] = (), declared: Collection[str] = ()) -> Any:
    """`declared` names the tables of the file whose keys are choices too."""

    def check(name: str, info: ValidationInfo) -> str:
        tables = [(info.context or {}).get(table) for table in declared]
        known = [*fixed, *(key for table in tables if isinstance(table, dict) for key in table)]
        if name not in known:
            raise Mistake(f'"{name}" is not {kind}.', suggestion(name, known))
        return name

    return AfterValidator(check)


def _between(low: float, high: float) -> Any:
    def check(number: float) -> float:
        if not low <= number <= high:
            raise ValueError(f"a number from {low} to {high}")
        return number

    return AfterValidator(check)


def _only(table: Any, known: Collection[str]) -> Any:
    for key in table if isinstance(table, dict) else ():
        if key not in known:
            raise Mistake(f'"{key}" means nothing here.', suggestion(key, known), key)
    return table


def _conditions(names: list[str], info: ValidationInfo) -> tuple[Condition, ...]:
    conditions = tuple(Condition(n.removeprefix("not "), not n.startswith("not ")) for n in names)
    for trait, holds in conditions:
        _TRAIT.func(trait, info)
        if (trait, not holds) in conditions:
            raise Mistake(f'"{trait}" is both true and false here.', "Remove one of the two.")
    return conditions


_TRAIT = _one_of("a trait", declared=["traits"])
TraitName = Annotated[str, _TRAIT]
CategoryName = Annotated[str, _one_of("a category", declared=["categories"])]
Head = Annotated[str, _one_of("a category or a group", declared=["categories", "groups"])]
Conditions = Annotated[
    tuple[Condition, ...],
    GetPydanticSchema(lambda _, of: of(list[str])),
    AfterValidator(_conditions),
]
Probability = Annotated[float, _between(0, 1)]
Weight = Annotated[float, _between(-MOST_WEIGHT, MOST_WEIGHT)]


class _Table(BaseModel, strict=True, defer_build=True):
    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        return _only(table, [field.alias or name for name, field in cls.model_fields.items()])


class SignEntry(_Table):
    sign: Annotated[str, _one_of("a sign", SIGNS)]
    of: Head = ""
    beside: Head = ""
    weight: Weight
    source: Any = None

    @model_validator(mode="after")
    def _has_its_categories(self) -> "SignEntry":
        _only(dict.fromkeys(filter(vars(self).get, ("of", "beside"))), SIGNS[self.sign])
        for key in sorted(set(SIGNS[self.sign]) - self.model_fields_set):
            raise Mistake(f'"{key}" is missing.', "Add it.")
        return self


class TraitEntry(_Table):
    prior: Probability
    wals: Any = None
    signs: list[SignEntry] = []


class RuleEntry(_Table):
    conditions: Conditions = Field((), alias="if")
    then: TraitName
    strength: Probability
    source: str


class BindingEntry(_Table):
    category: CategoryName
    side: Annotated[str, _one_of("a side", SIDES)]
    to: Annotated[str, _one_of("something to bind to", LANDMARKS, ["categories", "groups"])]
    strength: Weight
    conditions: Conditions = Field((), alias="if")
    source: str


class RuleLists(_Table):
    existence: list[RuleEntry] = []
    order: list[RuleEntry] = []
    inflection: list[RuleEntry] = []
    binding: list[BindingEntry] = []


class CategoryEntry(_Table):
    upos: Annotated[str, _one_of("a UPOS tag", UPOS.names)]
    stage: Annotated[float, _between(1, MOST_STAGES), AfterValidator(int)]
    bias: Weight
    share: Annotated[float, _between(0.0001, 1)]
    cues: Annotated[dict[str, Weight], BeforeValidator(lambda cues: _only(cues, CUES))] = {}
    exists: TraitName | None = None
    order: TraitName | None = None
    inflects: TraitName | None = None
    purged: bool = False


class UniversalsContents(_Table):
    format: Annotated[float, _between(1, 1000)]
    groups: dict[str, list[CategoryName]] = {}
    traits: dict[str, TraitEntry] = {}
    facts: dict[str, Conditions] = {}
    categories: dict[str, CategoryEntry] = {}
    rules: RuleLists = Field(default_factory=RuleLists)
    profile: dict[str, list[Annotated[str, _one_of("a fact", declared=["facts"])]]] = {}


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
