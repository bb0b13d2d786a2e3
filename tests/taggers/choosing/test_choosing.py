import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsprout.core.settings import Orthography
from tagsprout.taggers.choosing.edits import Editor, LemmaEdit, Uses
from tagsprout.taggers.choosing.maxent import Maxent, Questions, commonest, joint_keys, label_rows
from tagsprout.taggers.choosing.windows import NO_HABITS, WordTypes

PLAIN = Orthography()
spellings = st.text("abABİıiIßς ", min_size=1, max_size=7)


def uses(words, group=1):
    zeros = np.zeros(len(words), np.int32)
    return Uses(WordTypes(words, NO_HABITS, PLAIN), np.arange(len(words)), zeros + group, [zeros])


def rewritten(pairs, words, **more):
    editor = Editor.train(uses(list(pairs)), list(pairs.values()), 0)
    results, which = editor.rewrite(uses(words, **more), "_")
    return [results[at] for at in which]


@pytest.mark.parametrize("folding", ["default", "turkic", "none"])
@given(word=spellings, result=spellings)
def test_an_edit_gives_back_what_it_was_made_from(folding, word, result):
    orthography = Orthography(case_folding=folding)
    assert LemmaEdit.between(word, result, orthography).apply(word, orthography) == result


def test_edits_carry_over_to_new_words_and_irregular_ones_are_remembered():
    stems = ["mach", "sag", "leb", "hol", "kauf", "lach"]
    pairs = {form: f"{stem}en" for stem in stems for form in (f"ge{stem}t", f"{stem}st")}
    pairs["war"] = "sein"
    assert rewritten(pairs, ["gespielt", "Spielst", "War"]) == ["spielen", "spielen", "sein"]
    assert rewritten(pairs, ["gespielt"], group=2) == ["_"]


def test_an_edit_that_makes_a_known_lemma_is_preferred():
    stems = [a + b + "m" for a in "bdfgklnprst" for b in "aiou"]
    lemmas = {stem: stem + "e" * (at * 7 % 5 < 2) for at, stem in enumerate(stems)}
    pairs = {stem + end: lemmas[stem] for stem in stems for end in ("ing", "ed")}
    held_out = [f"{stem}ing" for stem in stems[:8]]
    expected = [pairs.pop(word) for word in held_out]
    assert rewritten(pairs, held_out) == expected


def test_a_candidate_that_was_never_the_answer_is_chosen_by_its_labels():
    labels = label_rows([[1, 3], [1, 4], [2, 3], [2, 4]])

    def questions(answers):
        features = [joint_keys(len(answers), *part) for part in enumerate(divmod(answers, 2))]
        return Questions(np.column_stack(features), 0 * answers, 0 * answers + 4, labels)

    seen = np.tile(np.arange(3), 30)
    maxent = Maxent.train(questions(seen), seen, 0)
    assert maxent.choose(questions(np.arange(4))).tolist() == [0, 1, 2, 3]


def test_commonest():
    found = commonest(np.array([9, 5, 9, 9]), np.array([1, 4, 2, 2]))
    assert [each.tolist() for each in found] == [[5, 9], [4, 2], [1, 2], [1, 3]]
