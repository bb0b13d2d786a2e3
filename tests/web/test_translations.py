"""A word's counterparts in the translations, and its likeliest translations."""

import random

from tagsprout.commands.induce import induce

NOUNS = {"kamba": "dog", "tolna": "house", "pesu": "woman", "ruki": "river", "selo": "child"}
VERBS = {"varkis": "sees", "domis": "likes", "nuris": "finds"}
ATTACK = "<img/src=x>"


def test_counterparts_are_marked_in_a_translation_that_stays_text(serve, open_tab, tmp_path):
    choose = random.Random(0)
    clauses = [(*choose.sample(list(NOUNS), 2), choose.choice(list(VERBS))) for _ in range(80)]
    (tmp_path / "text.txt").write_text("".join(" ".join(each) + ".\n" for each in clauses))
    english = [f"😀 the {NOUNS[a]} {VERBS[v]} the {NOUNS[b]}" for a, b, v in clauses]
    english[0] += ATTACK
    (tmp_path / "en.txt").write_text("\n".join(english), encoding="utf-8")
    project = induce([tmp_path / "text.txt"], tmp_path / "p", translation=tmp_path / "en.txt")
    tab = open_tab(serve(project)[1])
    while tab.text("h1") == ".":
        tab.keys("Enter")
    meaning = (NOUNS | VERBS)[tab.text("h1")]
    assert tab.text(".translation mark") == tab.text(".meanings") == meaning
    tab.keys("Escape", "r", "@")
    tab.keys("=1", "Enter")
    assert tab.text(".sentence:has(.cursor) q") == english[0]
    assert tab.text(".sentence:has(.cursor) q mark") == NOUNS[clauses[0][0]]
    tab.keys("ArrowRight")
    assert tab.text(".sentence:has(.cursor) q mark") == NOUNS[clauses[0][1]]
