"""A TOML file that people edit. Pydantic checks it, and a mistake is told with its line."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from tagsprout.core.errors import TagsproutError

Steps = Sequence[str | int]  # The keys and positions that lead to a value.
Schema = TypeVar("Schema", bound=BaseModel)

_WANTED = {
    "bool_type": "true or false",
    "string_type": "text in double quotes",
    "string_too_short": "some text between the quotes",
    "float_type": "a number",
    **dict.fromkeys(("dict_type", "model_type"), "a table"),
    **dict.fromkeys(("list_type", "tuple_type"), 'a list in square brackets, as in ["one", "two"]'),
}


class Mistake(ValueError):
    """For a validator to raise. `steps` lead on from the value that it was given."""

    def __init__(self, cause: str, remedy: str, *steps: str | int) -> None:
        self.cause, self.remedy, self.steps = cause, remedy, steps


class TomlFile:
    def __init__(
        self, text: str, path: Path | None, forms: Mapping[str, str] | None = None
    ) -> None:
        """`forms` shows how each key's value is written, for a line that cannot be parsed."""
        self.text, self.path = text, path
        try:
            self.data = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            cause, _, place = str(error).partition(" (at ")
            found = re.match(r"line (\d+)", place)
            line = int(found[1]) if found else text.rstrip().count("\n") + 1
            remedy = "Write each name once, and check the straight quotes, commas and brackets."
            key = re.split(r"[\s=:]", text.split("\n")[line - 1].strip())[0].lower()
            if forms and key in forms and "overwrite" not in cause:
                remedy = f"Write it as in {key} = {forms[key]}."
            raise TagsproutError(f"This is not valid TOML: {cause}.", remedy, path, line) from None

    def validate(self, schema: type[Schema]) -> Schema:
        """The contents, or an error for the first mistake. Validators get the data as context."""
        try:
            return schema.model_validate(self.data, context=self.data)
        except ValidationError as errors:
            first = errors.errors()[0]
        steps, details = first["loc"], first.get("ctx", {})
        if isinstance(mistake := details.get("error"), Mistake):
            raise self.error((*steps, *mistake.steps), mistake.cause, mistake.remedy)
        name = next(step for step in reversed(steps) if isinstance(step, str))
        if first["type"] == "missing":
            raise self.error(steps, f'"{name}" is missing.', "Add it.")
        choices = details.get("expected", "").replace("'", '"')
        wanted = _WANTED.get(first["type"]) or choices or details.get("error", "another value")
        raise self.error(steps, f"{name} cannot be {first['input']!r:.60}.", f"Give {wanted}.")

    def error(self, steps: Steps, cause: str, remedy: str) -> TagsproutError:
        return TagsproutError(cause, remedy, self.path, self.line(steps))

    def line(self, steps: Steps) -> int:
        """Found by following the steps through the text, since `tomllib` keeps no places."""
        text = re.sub(r'("[^"\n]*")|#.*', lambda found: found[1] or "", self.text)
        value: Any = self.data
        place, key = 0, ""
        for step in steps:
            if isinstance(value, dict) and isinstance(step, str) and step in value:
                key, skip = re.escape(step), 0
                start = r"[\[{,.]|^" if place else r"^\s*\[+|^"
                pattern = rf"""(?:{start})\s*["']?({key})(?=["']?\s*(?:[=.]|\]+\s*$))"""
            elif isinstance(value, list) and isinstance(step, int) and type(value[step]) is dict:
                pattern, skip = rf"({{|{key}\]\])", step
            else:
                break
            value = value[step]
            found = list(re.compile(pattern, re.MULTILINE).finditer(text, place))
            place = found[skip].start(1) if len(found) > skip else place
        return text.count("\n", 0, place) + 1
