import io
import random
import unicodedata

import pytest
from udtools import udeval

from tagsprout import TagsproutError, evaluate_tags

NAMES = {
    "tokens": "Tokens",
    "words": "Words",
    "sentences": "Sentences",
    "tags": "UPOS",
    "lemma": "Lemmas",
    "feats": "UFeats",
    "xpos": "XPOS",
}
FEATURES = ["_", "Case=Nom", "Case=Nom|Style=Arch", "Case=Nom|Number=Sing", "Number=Sing|Case=Nom"]


def split_at_random(text, chance):
    """CoNLL-U with any tokens, sentences, multiword tokens and annotations."""
    lines, number = [], 0
    while text:
        size = chance.randint(1, 3)
        token, text, words = text[:size], text[size:], None
        token = " ".join(token) if chance.random() < 0.1 else token
        if chance.random() < 0.3:
            words = chance.choices(["a", "b", "A", "ab"], k=chance.randint(2, 3))
            lines.append(f"{number + 1}-{number + len(words)}\t{token}" + "\t_" * 8)
        for word in words or [token.replace(" ", "")]:
            cells = map(chance.choice, ("ab_", ["NOUN", "VERB"], "xy", FEATURES))
            tree = ("1", "dep") if number else ("0", "root")
            number += 1
            lines.append("\t".join([str(number), word, *cells, *tree, "_", "_"]))
        if not text or chance.random() < 0.3:
            lines.append("")
            number = 0
    return "\n".join(lines) + "\n"


def scores(folder, gold, predicted):
    paths = folder / "gold.conllu", folder / "mine.conllu"
    for path, text in zip(paths, (gold, predicted), strict=True):
        path.write_text(text, encoding="utf-8")
    return evaluate_tags(*paths)


def conllu(*rows):
    cells = (row.split(",") for row in rows)
    return "".join("\t".join([id, form, "_", tag, *"______"]) + "\n" for id, form, tag in cells)


@pytest.mark.parametrize("seed", range(40))
def test_every_score_is_that_of_udeval(tmp_path, seed):
    chance = random.Random(seed)
    text = "".join(chance.choices("ab", k=80))
    both = [split_at_random(text, chance) for _ in range(2)]
    expected = udeval.evaluate(*(udeval.load_conllu(io.StringIO(one), "", {}) for one in both))
    found = scores(tmp_path, *both).to_json()
    for ours, theirs in NAMES.items():
        assert found[f"{ours}_f1"] == pytest.approx(expected[theirs].f1), ours
    assert found["accuracy"] == pytest.approx(expected["UPOS"].recall)


def test_an_unsplit_contraction_costs_its_words_however_accents_are_composed(tmp_path):
    gold = conllu("1-2,do,_", "1,de,ADP", "2,o,DET", "3,sé,NOUN", "4,san xoán,PROPN")
    mine = conllu("1,do,ADP", "2,sé,NOUN", "3,san,ADJ", "4,xoán,PROPN")
    result = scores(tmp_path, gold, unicodedata.normalize("NFD", mine))
    assert (result.aligned.words_f1, result.aligned.tags_f1) == (0.25, 0.25)
    assert result.aligned.tokens_f1 == pytest.approx(4 / 7)
    assert result.classes.unpredicted_tokens == 3
    assert "F1, words" in str(result) and "F1, lemma" not in str(result)
    assert "F1, words" not in str(scores(tmp_path, gold, gold))


def test_a_different_text_is_refused_where_it_first_differs(tmp_path):
    gold = conllu("1-2,do,_", "1,de,ADP", "2,o,DET", "3,mar,NOUN")
    with pytest.raises(TagsproutError, match=r"(?s)different texts.*o \[mar\].*do \[mal\]"):
        scores(tmp_path, gold, conllu("1,do,ADP", "2,mal,NOUN"))
