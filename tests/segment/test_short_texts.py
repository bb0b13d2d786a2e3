import random
import re

from tagsprout.core.settings import Orthography
from tagsprout.segment import inference, marks

PIECES = [
    *"a e Mr etc г ул walked The He A www org l s é 中文 3 12 2000 x3x".split(" "),  # noqa: SIM905
    *"....,,,''’\"”)(-=!:;|\n",
    *[" "] * 20,
    *[". "] * 5,
]


def test_a_short_text_is_passed_over_only_if_a_full_scan_would_find_nothing(monkeypatch):
    chance = random.Random(0)
    texts = [
        "".join(chance.choices(chance.sample(PIECES, 12), k=chance.choice([5, 20, 100])))
        for _ in range(400)
    ]
    quick = [inference.infer_orthography(text, Orthography()) for text in texts]
    assert len(set(quick)) > 10
    monkeypatch.setattr(inference, "_TELLING_STOP", re.compile(""))
    monkeypatch.setattr(inference, "SHORT_TEXT", 0)
    monkeypatch.setattr(marks, "SHORT_TEXT", 0)
    assert [inference.infer_orthography(text, Orthography()) for text in texts] == quick
