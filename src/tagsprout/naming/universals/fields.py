"""Values out of a TOML file, each checked, with the line of any that is wrong."""

import difflib
import math
import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tagsprout.core.errors import TagsproutError


def suggestion(typed: str, known: Collection[str]) -> str:
    """A remedy for a name that is not among `known`."""
    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(typed.casefold(), by_folded, 1)
    if close:
        return f'Did you mean "{by_folded[close[0]]}"?'
    return f"Use one of: {', '.join(known)}." if known else "Declare it first."


@dataclass(frozen=True)
class Field:
    """A value, and the keys and positions that lead to it. An absent one has the value `None`."""

    value: Any
    text: str
    path: Path | None
    steps: tuple[str | int, ...] = ()

    @classmethod
    def parse(cls, text: str, path: Path | None) -> "Field":
        try:
            return cls(tomllib.loads(text), text, path)
        except tomllib.TOMLDecodeError as error:
            cause, _, place = str(error).partition(" (at ")
            found = re.match(r"line (\d+)", place)
            line = int(found[1]) if found else text.rstrip().count("\n") + 1
            remedy = "Check the straight quotes, commas and brackets there."
            raise TagsproutError(f"This is not valid TOML: {cause}.", remedy, path, line) from None

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, key: str) -> "Field":
        return replace(self, value=self._as(dict, "a table", {}).get(key), steps=(*self.steps, key))

    def __iter__(self) -> Iterator["Field"]:
        for position, value in enumerate(self._as(list, "a list in square brackets", [])):
            yield replace(self, value=value, steps=(*self.steps, position))

    def items(self, known: Collection[str] | None = None) -> list[tuple[str, "Field"]]:
        keys = list(self._as(dict, "a table", {}))
        for key in keys:
            if known is not None and key not in known:
                raise self[key].error(f'"{key}" means nothing here.', suggestion(key, known))
        return [(key, self[key]) for key in keys]

    def only(self, *known: str) -> "Field":
        self.items(known)
        return self

    def flag(self) -> bool:
        return self._as(bool, "true or false", False)

    def words(self) -> str:
        return self._as(str, "text in quotes")

    def choice(self, known: Collection[str], kind: str) -> str:
        if self.words() not in known:
            raise self.error(f'"{self.value}" is not {kind}.', suggestion(self.value, known))
        return self.value

    def number(self, low: float, high: float) -> float:
        value = self._as(int | float, "a number")
        if isinstance(value, bool) or math.isnan(value) or not low <= value <= high:
            raise self.error(f"{self._name} is {value}.", f"Give a number from {low} to {high}.")
        return float(value)

    def error(self, cause: str, remedy: str) -> TagsproutError:
        return TagsproutError(cause, remedy, self.path, self.line)

    @property
    def line(self) -> int:
        """Found by following the steps through the text, since `tomllib` keeps no places."""
        text = re.sub(r'("[^"\n]*")|#.*', lambda found: found[1] or "", self.text)
        place, key = 0, ""
        for step in self.steps if self else self.steps[:-1]:
            if isinstance(step, str):
                key = re.escape(step)
                start = r"[\[{,.]|^" if place else r"^\s*\[+|^"
                pattern, skip = (
                    rf"""(?:{start})\s*["']?({key})(?=["']?\s*[=.]|["']\]\]?$|\]+$)""",
                    0,
                )
            else:
                pattern, skip = rf"({{|{key}\]\])", step
            found = list(re.compile(pattern, re.MULTILINE).finditer(text, place))
            if len(found) > skip and (isinstance(step, str) or self._lists_tables(step)):
                place = found[skip].start(1)
        return text.count("\n", 0, place) + 1

    def _lists_tables(self, step: int) -> bool:
        return self.steps[-1] != step or isinstance(self.value, dict)

    @property
    def _name(self) -> str:
        return f'"{next(step for step in reversed(self.steps) if isinstance(step, str))}"'

    def _as(self, kind: Any, wanted: str, default: Any = None) -> Any:
        if self.value is None and default is None:
            raise self.error(f"{self._name} is missing.", f"Add it, as {wanted}.")
        if self.value is not None and not isinstance(self.value, kind):
            raise self.error(f"{self._name} has the wrong form.", f"Write it as {wanted}.")
        return default if self.value is None else self.value
