"""`rules`: a Brill tagger's rules, out to a file that a linguist can edit, and back in."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import File
from tagsprout.project.train import read_rules
from tagsprout.taggers.brill import UNMEASURED, BrillTagger
from tagsprout.taggers.brill.wording import describe
from tagsprout.taggers.model import Model

HEADING = """\
# Each word starts with its likeliest tag. These rules then apply in order, one a line.
# Edit, move, add or delete any, and load them: tagsprout rules MODEL --load FILE -o NEW_MODEL
"""


def rules_text(model: Model) -> str:
    """The rules of a Brill `model` in plain words, one a line."""
    return HEADING + "".join(f"{describe(rule)}\n" for rule in _brill_tagger(model).rules)


def with_rules(model: Model, path: File, encoding: str = "utf-8") -> Model:
    """A Brill `model` with the rules of the file at `path`, in `encoding`, for its own.

    The model has no text to measure other rules on, so no tag is then surer than an unmeasured one.
    """
    tagger = _brill_tagger(model)
    rules = read_rules(Path(path), model.tagset, encoding)
    same = rules == tagger.rules
    accuracy = tagger.band_accuracy if same else np.minimum(tagger.band_accuracy, UNMEASURED)
    return replace(model, tagger=replace(tagger, rules=rules, band_accuracy=accuracy))


def _brill_tagger(model: Model) -> BrillTagger:
    if not isinstance(model.tagger, BrillTagger):
        cause = f"This model holds a {model.tagger.method} tagger, which has no rules."
        raise TagsproutError(cause, "Give `train` the option `method=brill` to make one that has.")
    return model.tagger
