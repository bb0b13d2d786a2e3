"""How many more answers a chosen accuracy will take.

Errors fall as a power of the answers, and faster as the answers near the number of words. The
curve's shape was fitted to simulated speakers, and it is laid through today's accuracy.
"""

from typing import NamedTuple

import numpy as np

from tagsprout.core.arrays import Floats, Ints

HEAD_START, POWER, TAIL = 55, 0.52, 0.3
HIGHEST = 0.99  # People agree with one another no better.


class Outlook(NamedTuple):
    accuracy: float  # As estimated now.
    target: float
    answers: int | None  # As `answers_needed` gives them.


def answers_needed(accuracy: float, answers: int, words: int, target: float) -> int | None:
    """From `accuracy` after so many `answers`, in a text of so many different `words`.

    `None` means that the target is too high to say.
    """
    if target <= accuracy:
        return 0
    if target > HIGHEST:
        return None
    more = np.unique(np.geomspace(1, 300 * (words + answers), 400).astype(int))
    errors = (1 - accuracy) * _errors(answers + more, words) / _errors(np.array(answers), words)
    enough = more[errors <= 1 - target]
    return int(float(f"{enough[0]:.2g}")) if len(enough) else None


def describe_outlook(target: float, answers: int | None) -> str:
    goal = f"{100 * target:g}%"
    if answers is None:
        return f"{goal} is too far off to say what it takes"
    if answers == 0:
        return f"{goal} seems to be reached"
    return f"{goal} takes about {answers:,} more answer{'s' * (answers > 1)}"


def _errors(answers: Ints, words: int) -> Floats:
    return (answers + HEAD_START) ** -POWER * np.exp(-TAIL * np.minimum(answers / words, 1))
