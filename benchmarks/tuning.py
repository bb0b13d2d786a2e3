"""The universals, tuned again for each fold without its families.

pyAgrum's probabilities vary in their last bit between processes, so tuning twice can round a weight
differently. That can move one treebank's score by a tenth of a point or so.
"""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import training.universals
from benchmarks.corpora import CACHE, treebanks
from tagsprout.naming.universals.parsing import SHIPPED, parse_universals
from tagsprout.naming.universals.rulebook import Universals
from training.universals import tune
from training.universals_examples import Example

example = cache(Example.of)


def training_examples(fold: int) -> list[Example]:
    return [example(treebank) for treebank in treebanks() if treebank.fold != fold]


def cached(inputs: str, make: Callable[[], str]) -> str:
    """A tuned file, made again when its inputs, comments aside, or the tuning code change."""
    inputs = re.sub(r"^#.*\n", "", inputs, flags=re.MULTILINE)
    code = Path(training.universals.__file__).read_text(encoding="utf-8")
    path = (
        CACHE / "universals" / f"{hashlib.sha256((inputs + code).encode()).hexdigest()[:16]}.toml"
    )
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(make(), encoding="utf-8")
    return path.read_text(encoding="utf-8")


def held_out_text(fold: int) -> str:
    shipped = SHIPPED.read_text(encoding="utf-8")
    return cached(f"{fold}\n{shipped}", lambda: tune(shipped, training_examples(fold)))


@cache
def held_out(fold: int) -> Universals:
    """The universals as tuned without that fold's families."""
    return parse_universals(held_out_text(fold))
