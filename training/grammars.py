"""Synthetic languages: a treebank's sentences under another word order or morphology.

A few dozen treebanks cover few of the ways to build a language. Rearranging their trees, as in
Wang and Eisner's Galactic Dependencies (2016), shows the namer many more. The orders here are
drawn from common typological patterns, never fitted to another treebank, so a copy belongs to its
source's family alone.
"""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os.path import commonprefix

from training.treebanks import Sentence

BEFORE, AFTER = -1, 1
ARGUMENTS = ("obj", "iobj", "obl", "xcomp")
FUNCTION_TAGS = ("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ")
# How far from its head a dependent usually stands.
DISTANCE = {
    "fixed": -9, "flat": -6, "compound": -3, "clf": 0, "amod": 1, "aux": 0, "cop": -1,
    "nummod": 2, "obj": 3, "xcomp": 3, "advmod": 2, "det": 3, "iobj": 4, "nmod": 4, "obl": 5,
    "nsubj": 7, "acl": 6, "case": 6, "ccomp": 8, "advcl": 9, "mark": 10, "appos": 11, "conj": 12,
    "parataxis": 14, "discourse": 13, "cc": 16, "punct": 20,
}  # fmt: skip


@dataclass(frozen=True)
class Word:
    id: int
    form: str
    lemma: str
    tag: str
    head: int
    relation: str


Tree = list[Word]


def synthetic_language(sentences: Sequence[Sentence], rng: random.Random) -> list[Tree]:
    trees = [_tree(sentence) for sentence in sentences]
    if rng.random() < 0.75:
        sides, freedom = _draw_order(rng), rng.uniform(0.02, 0.2)
        trees = [_reorder(tree, sides, freedom, rng) for tree in trees]
    morphology = rng.random()
    if morphology < 0.2:
        trees = [[replace(word, form=word.lemma) for word in tree] for tree in trees]
    elif morphology < 0.3:
        verbal = rng.choice(["AUX", "AUX", "PART", "PRON"])
        trees = [_split_endings(tree, verbal) for tree in trees]
    for relations, chance in (("det",), 0.4), (("cop", "aux"), 0.25), (("nsubj",), 0.2):
        if rng.random() < chance:
            trees = _absorb(trees, relations, rng.randint(2, 8), side=None)
    if morphology > 0.6:
        for relations in ("case",), ("cop", "aux"), ("mark",), ("nsubj", "obj"), ("det", "nmod"):
            if rng.random() < 0.6:
                side = AFTER if morphology < 0.9 else rng.choice([BEFORE, BEFORE, AFTER])
                trees = _absorb(trees, relations, rng.randint(3, 20), side)
    return trees


def _tree(sentence: Sentence) -> Tree:
    tree = []
    for row in sentence.rows:
        if row[0].isdigit():
            form, tag = row[1], row[3]
            if row[0] == "1" and tag != "PROPN":
                form = form.lower()
            lemma = form if row[2] == "_" or tag == "PROPN" else row[2].split("+")[0] or form
            head = int(row[6]) if row[6].isdigit() else 0
            tree.append(Word(int(row[0]), form, lemma, tag, head, row[7].partition(":")[0]))
    return tree


def _draw_order(rng: random.Random) -> dict[str, int]:
    """The side of its head for each relation. The others stay where they are."""

    def usually(side: int, chance: float) -> int:
        return side if rng.random() < chance else -side

    verb = rng.choices(["final", "medial", "initial"], [5, 3, 2])[0]
    final = verb == "final"
    objects = BEFORE if final else AFTER
    sides = dict.fromkeys(ARGUMENTS, objects)
    sides["nsubj"] = AFTER if verb == "initial" else BEFORE
    sides["aux"] = sides["cop"] = usually(-objects, 0.9)
    sides["case"] = usually(-objects, 0.9)
    sides["nmod"] = usually(-sides["case"], 0.85)
    sides["mark"] = usually(AFTER, 0.6) if final else BEFORE
    sides["acl"] = usually(BEFORE, 0.6) if final else usually(AFTER, 0.95)
    sides["ccomp"] = usually(BEFORE, 0.6) if final else AFTER
    sides["amod"] = usually(BEFORE, 0.7 if final else 0.35)
    sides["det"] = BEFORE if sides["amod"] == BEFORE else usually(AFTER, 0.55)
    sides["nummod"] = BEFORE if sides["amod"] == BEFORE else usually(AFTER, 0.45)
    if final:
        sides["advmod"] = sides["advcl"] = BEFORE
        sides["obl"] = usually(BEFORE, 0.85)
    return sides


def _reorder(tree: Tree, sides: dict[str, int], freedom: float, rng: random.Random) -> Tree:
    dependents: dict[int, Tree] = {}
    for word in tree:
        dependents.setdefault(word.head, []).append(word)

    def place(word: Word) -> float:
        side = AFTER if word.id > word.head else BEFORE
        if word.relation in sides and (word.tag in FUNCTION_TAGS or rng.random() > freedom):
            side = sides[word.relation]
        distance = (
            2 if (word.relation, side) == ("nsubj", AFTER) else DISTANCE.get(word.relation, 6)
        )
        return side * (20 + distance + abs(word.id - word.head) / 8 + rng.gauss(0, 6 * freedom))

    def phrase(head: Word) -> Tree:
        places = {head: 0.0} | {word: place(word) for word in dependents.get(head.id, [])}
        parts = sorted(places, key=places.__getitem__)
        return [word for part in parts for word in ([head] if part is head else phrase(part))]

    return [word for root in dependents.get(0, []) for word in phrase(root)]


def _absorb(trees: list[Tree], relations: Sequence[str], most: int, side: int | None) -> list[Tree]:
    """Makes the commonest function words in those relations affixes, or with no side drops them."""

    def fits(word: Word) -> bool:
        return word.relation in relations and word.tag in FUNCTION_TAGS

    forms = Counter(word.form for tree in trees for word in tree if fits(word))
    bound = {form for form, _ in forms.most_common(most)}
    absorbed = []
    for tree in trees:
        affixes = {word.head: word.form[:3] for word in tree if fits(word) and word.form in bound}
        free = [word for word in tree if not (fits(word) and word.form in bound)]
        if side is not None:
            pairs = ((word, (word.form, affixes.get(word.id, ""))[::side]) for word in free)
            free = [replace(word, form="".join(parts)) for word, parts in pairs]
        absorbed.append(free)
    return absorbed


def _split_endings(tree: Tree, verbal: str) -> Tree:
    """Writes inflections as words of their own, as some traditions do."""
    split = []
    for word in tree:
        cut = len(commonprefix([word.form, word.lemma]))  # noqa: RUF071
        tag = {"NOUN": "ADP", "VERB": verbal}.get(word.tag)
        if tag and 2 <= cut < len(word.form):
            ending = word.form[cut:][-2:]
            split += [replace(word, form=word.lemma), Word(-1, ending, ending, tag, word.id, "")]
        else:
            split.append(word)
    return split
