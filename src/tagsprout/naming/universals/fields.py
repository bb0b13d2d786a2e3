"""The form of a universals file, with every name in it checked against those that it declares."""

import difflib
from collections.abc import Collection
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
from tagsprout.core.toml import Mistake
from tagsprout.naming.universals.rulebook import CUES, LANDMARKS, SIDES, SIGNS, Condition

MOST_STAGES = 9
MOST_WEIGHT = 50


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
