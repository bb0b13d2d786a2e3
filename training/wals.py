"""Measures the universals file's priors and strengths from WALS, and writes them into it.

    python -m training.wals WALS.tsv [UNIVERSALS.toml]

WALS.tsv has the columns `genus` and, for each feature, one whose heading starts with its number.
A trait with a `wals` key gets its prior measured, and a rule whose source names WALS its strength.
Each genus counts once, however many languages it has, so that large families do not decide.
"""

import argparse
import csv
import re
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tagsprout.naming.universals.parsing import SHIPPED

Language = Mapping[str, str]


def read_wals(path: Path) -> list[Language]:
    """Each language's values, by feature number."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [{heading.split()[0]: value for heading, value in row.items()} for row in rows]


def truth(language: Language, wals: Mapping[str, Any]) -> bool | None:
    """Where only `yes` or only `no` is given, any other recorded value means the opposite."""
    value = language[wals["feature"]]
    if value in wals.get("yes", ()):
        return True
    if value in wals.get("no", ()):
        return False
    return None if not value or {"yes", "no"} <= wals.keys() else "no" in wals


def strength(
    languages: Sequence[Language], traits: Mapping[str, Any], conditions: Sequence[str], then: str
) -> tuple[float, int]:
    """The share of genera that have the trait where the conditions hold, and their number."""

    def meets(language: Language, condition: str) -> bool:
        trait = condition.removeprefix("not ")
        return truth(language, traits[trait]["wals"]) is (trait == condition)

    known = [
        (language["genus"], value)
        for language in languages
        if (value := truth(language, traits[then]["wals"])) is not None
        and all(meets(language, condition) for condition in conditions)
    ]
    sizes = Counter(genus for genus, _ in known)
    having = sum(value / sizes[genus] for genus, value in known)
    # Laplace's rule of succession, and the bounds, keep a tendency from becoming a law.
    return min(max((having + 1) / (len(sizes) + 2), 0.01), 0.99), len(sizes)


def measure(text: str, languages: Sequence[Language]) -> str:
    """The same file, with the measured figures in place. It takes each rule to be on one line."""
    traits = tomllib.loads(text)["traits"]
    lines, trait = [], ""
    for line in text.splitlines(keepends=True):
        if line.startswith("["):
            trait = next(iter(tomllib.loads(line).get("traits", [""])), "")
        elif line.startswith("prior") and "wals" in traits[trait]:
            line = f"prior = {strength(languages, traits, [], trait)[0]:.2f}\n"
        elif re.match(r"\s*\{.*then =.*WALS", line):
            [rule] = tomllib.loads(f"rules = [{line}]")["rules"]
            share, genera = strength(languages, traits, rule["if"], rule["then"])
            named = [*(c.removeprefix("not ") for c in rule["if"]), rule["then"]]
            features = " ".join(dict.fromkeys(traits[name]["wals"]["feature"] for name in named))
            line = re.sub(r"strength = [\d.]+", f"strength = {share:.2f}", line)
            line = re.sub(r'WALS[^";]*', f"WALS {features}, {genera} genera", line)
        lines.append(line)
    return "".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("wals", type=Path)
    parser.add_argument("universals", type=Path, nargs="?", default=SHIPPED)
    arguments = parser.parse_args()
    text = measure(arguments.universals.read_text(encoding="utf-8"), read_wals(arguments.wals))
    arguments.universals.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
