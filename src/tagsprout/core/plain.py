"""Frozen values, such as `Settings`, back from the JSON that `dataclasses.asdict` makes of them."""

from dataclasses import is_dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

Value = TypeVar("Value")


def from_plain(kind: type[Value], plain: Any) -> Value:
    """Raises `ValueError` unless every field has the type that its class declares."""
    options = get_args(kind)
    if get_origin(kind) is UnionType:  # Always `something | None`.
        return cast(Value, None if plain is None else from_plain(options[0], plain))
    if get_origin(kind) is tuple and isinstance(plain, list):
        return kind([from_plain(options[0], item) for item in plain])  # type: ignore[call-arg]
    if is_dataclass(kind) and isinstance(plain, dict):
        fields = get_type_hints(kind)
        if plain.keys() == fields.keys():
            return kind(**{name: from_plain(fields[name], plain[name]) for name in fields})
    elif plain in options if get_origin(kind) is Literal else type(plain) is kind:
        return plain
    raise ValueError(f"{plain!r:.40} is not of the type {kind}")
