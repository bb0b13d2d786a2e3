"""Synthetic languages: a treebank's sentences under another genre, word order or morphology.

A few dozen treebanks cover few of the ways to build a language. Rearranging their trees, as in
Wang and Eisner's Galactic Dependencies (2016), shows the namer many more. The orders here are
drawn from common typological patterns, never fitted to another treebank, so a copy belongs to its
source's family alone.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from os.path import commonprefix
from typing import NamedTuple

from training.treebanks import Sentence

BEFORE, AFTER = -1, 1
ARGUMENTS = ("obj", "iobj", "obl", "xcomp")
CLAUSES = ("conj", "parataxis", "advcl", "ccomp", "acl")
MODIFIERS = ("amod", "nmod", "appos", "flat", "compound", "acl", "nummod", "obl", "conj")
AGREEING = ("amod", "det", "nummod")
OPEN_TAGS = ("NOUN", "PROPN", "VERB", "ADJ")
FUNCTION_TAGS = ("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ")
# How far from its head a dependent usually stands.
DISTANCE = {
    "fixed": -9, "flat": -6, "compound": -3, "clf": 0, "amod": 1, "aux": 0, "cop": -1,
    "nummod": 2, "obj": 3, "xcomp": 3, "advmod": 2, "det": 3, "iobj": 4, "nmod": 4, "obl": 5,
    "nsubj": 7, "acl": 6, "case": 6, "ccomp": 8, "advcl": 9, "mark": 10, "appos": 11, "conj": 12,
    "parataxis": 14, "discourse": 13, "cc": 16, "punct": 20,
}  # fmt: skip


class Word(NamedTuple):
    id: int
    form: str
    lemma: str
    tag: str
    head: int
    relation: str


Tree = list[Word]


def synthetic_language(sentences: Sequence[Sentence], rng: random.Random) -> list[Tree]:
    trees = [_tree(sentence) for sentence in sentences]
    if sum(map(len, trees)) > 11 * len(trees) and rng.random() < 0.5:
        trees = _retold(_spoken(trees, rng), rng)
    if rng.random() < 0.75:
        sides, freedom = _draw_order(rng), rng.uniform(0.02, 0.2)
        trees = [_reorder(tree, sides, freedom, rng) for tree in trees]
    morphology = rng.random()
    if morphology < 0.25:
        trees = [[word._replace(form=word.lemma) for word in tree] for tree in trees]
        if morphology < 0.12:
            trees = _inflected(trees, rng)
    elif morphology < 0.33:
        verbal = rng.choice(["AUX", "AUX", "PART", "PRON"])
        trees = [_split_endings(tree, verbal) for tree in trees]
    # Verbs with nothing to link them are serial verbs.
    dropped = {("det",): 0.4, ("cop", "aux"): 0.25, ("nsubj",): 0.2, ("mark", "cc"): 0.15}
    for relations, chance in dropped.items():
        if rng.random() < chance:
            trees = _absorb(trees, relations, rng.randint(2, 8), side=None)
    if morphology > 0.6:
        for relations in ("case",), ("cop", "aux"), ("mark",), ("nsubj", "obj"), ("det", "nmod"):
            if rng.random() < 0.6:
                side = AFTER if morphology < 0.9 else rng.choice([BEFORE, BEFORE, AFTER])
                trees = _absorb(trees, relations, rng.randint(3, 20), side)
    for change, chance in (_with_noun_classes, 0.1), (_mirrored, 0.1), (_mutated, 0.12):
        if rng.random() < chance:
            trees = change(trees, rng)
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


def _dependents(tree: Tree) -> dict[int, Tree]:
    dependents = defaultdict(list)
    for word in tree:
        dependents[word.head].append(word)
    return dependents


def _spoken(trees: list[Tree], rng: random.Random) -> list[Tree]:
    """Prose as people tell it: a clause or two at a time, with few modifiers and few names."""
    cutting, pruning, unsaid = rng.uniform(0.4, 1), rng.uniform(0.4, 0.9), rng.uniform(0, 0.6)
    pauses = rng.choice([0, 0.3, 1])
    told = []
    for tree in trees:
        dependents = _dependents(tree)
        heads = list(dependents[0])
        for head in heads:
            clause = [head._replace(head=0, relation="root")]
            for word in clause:
                for below in dependents[word.id]:
                    if below.tag == "PUNCT":
                        lost = 1 - pauses * (below.form == ",")
                    elif below.tag in FUNCTION_TAGS:
                        lost = 0
                    elif below.relation == "nsubj":
                        lost = unsaid
                    else:
                        lost = pruning * (below.relation in MODIFIERS)
                    if below.tag == "VERB" and below.relation in CLAUSES and rng.random() < cutting:
                        heads.append(below)
                    elif rng.random() >= lost:
                        clause.append(below)
            told.append([*sorted(clause), Word(len(tree) + 1, ".", ".", "PUNCT", head.id, "punct")])
    return told


def _retold(trees: list[Tree], rng: random.Random) -> list[Tree]:
    """A story keeps to fewer words than the news does, and has nouns where that has names."""
    repeating, naming = rng.uniform(0, 0.6), rng.random()
    used = defaultdict(list)

    def chosen(word: Word) -> Word:
        if word.tag not in OPEN_TAGS:
            return word
        tag = "NOUN" if word.tag == "PROPN" and rng.random() > naming else word.tag
        earlier = used[tag, word.relation]
        if earlier and (tag != word.tag or rng.random() < repeating):
            other = rng.choice(earlier[-rng.choice([8, len(earlier)]) :])
            word = word._replace(form=other.form, lemma=other.lemma, tag=tag)
        used[word.tag, word.relation].append(word)
        return word

    return [[chosen(word) for word in tree] for tree in trees]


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
    dependents = _dependents(tree)

    def place(word: Word) -> float:
        side = AFTER if word.id > word.head else BEFORE
        if word.relation in sides and (word.tag in FUNCTION_TAGS or rng.random() > freedom):
            side = sides[word.relation]
        distance = (
            2 if (word.relation, side) == ("nsubj", AFTER) else DISTANCE.get(word.relation, 6)
        )
        return side * (20 + distance + abs(word.id - word.head) / 8 + rng.gauss(0, 6 * freedom))

    def phrase(head: Word) -> Tree:
        places = {head: 0.0} | {word: place(word) for word in dependents[head.id]}
        parts = sorted(places, key=places.__getitem__)
        return [word for part in parts for word in ([head] if part is head else phrase(part))]

    return [word for root in dependents[0] for word in phrase(root)]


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
            free = [word._replace(form="".join(parts)) for word, parts in pairs]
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
            split += [word._replace(form=word.lemma), Word(-1, ending, ending, tag, word.id, "")]
        else:
            split.append(word)
    return split


def _affixes(trees: list[Tree], count: int, rng: random.Random) -> list[str]:
    """Invented ones, from the text's own syllables."""
    forms = [word.form.lower() for tree in trees for word in tree if word.tag != "PUNCT"]
    return [form[: rng.choice([1, 2, 2, 3])] for form in rng.choices(forms, k=count)]


def _zipf(choices: Sequence[str], rng: random.Random) -> str:
    return rng.choices(choices, [1 / rank for rank in range(1, len(choices) + 1)])[0]


def _affixed(word: Word, affix: str, side: int) -> Word:
    form = "".join((word.form.lower(), affix)[::side])
    return word._replace(form=form.capitalize() if word.form[0].isupper() else form)


def _inflected(trees: list[Tree], rng: random.Random) -> list[Tree]:
    """Slots of affixes on the verb. Nouns and adpositions may share its marks of person."""
    persons = _affixes(trees, rng.randint(3, 8), rng)
    person_side = rng.choice([BEFORE, BEFORE, AFTER])
    slots = [("VERB", persons, person_side, rng.uniform(0.5, 1))]
    slots += [(tag, persons, person_side, rng.uniform(-0.3, 0.5)) for tag in ("NOUN", "ADP")]
    for tag in ["VERB"] * rng.randint(1, 3) + ["NOUN"] * rng.randint(0, 2):
        affixes = _affixes(trees, rng.randint(2, 6), rng)
        slots.insert(0, (tag, affixes, rng.choice([BEFORE, AFTER, AFTER]), rng.uniform(0.15, 0.8)))

    def inflect(word: Word) -> Word:
        for tag, affixes, side, chance in slots:
            if word.tag == tag and rng.random() < chance:
                word = _affixed(word, _zipf(affixes, rng), side)
        return word

    return [[inflect(word) for word in tree] for tree in trees]


def _with_noun_classes(trees: list[Tree], rng: random.Random) -> list[Tree]:
    """Each noun has a singular and a plural marker. Its modifiers and its verb agree with it."""
    singulars = _affixes(trees, rng.randint(2, 7), rng)
    plural = dict(zip(singulars, _affixes(trees, len(singulars), rng), strict=True))
    class_of = defaultdict(lambda: _zipf(singulars, rng))
    side, verbs_agree = rng.choice([BEFORE, BEFORE, BEFORE, AFTER]), rng.random() < 0.7
    marked = []
    for tree in trees:
        nouns = {word.id: class_of[word.lemma] for word in tree if word.tag == "NOUN"}
        nouns = {at: plural[one] if rng.random() < 0.3 else one for at, one in nouns.items()}
        marks = {w.id: nouns[w.head] for w in tree if w.relation in AGREEING and w.head in nouns}
        if verbs_agree:
            subjects = {w.head: nouns.get(w.id) for w in tree if w.relation == "nsubj"}
            verbs = (word.id for word in tree if word.tag == "VERB")
            marks |= {at: subjects.get(at) or _zipf(singulars, rng) for at in verbs}
        marks |= nouns
        marked.append([_affixed(w, marks[w.id], side) if w.id in marks else w for w in tree])
    return marked


def _mirrored(trees: list[Tree], rng: random.Random) -> list[Tree]:
    """Words spelled backwards, so that suffixes become prefixes."""

    def mirror(form: str) -> str:
        return form[::-1].capitalize() if form.istitle() else form[::-1]

    return [[word._replace(form=mirror(word.form)) for word in tree] for tree in trees]


def _mutated(trees: list[Tree], rng: random.Random) -> list[Tree]:
    """Initial mutation: some function words change the first letter of whatever follows."""
    words = [word for tree in trees for word in tree]
    initials = Counter(word.form[0] for word in words if word.form[0].islower())
    letters = [letter for letter, _ in initials.most_common(14)]
    extended = {letter: letter + letters[-1] for letter in letters}
    swapped = dict(zip(letters, rng.sample(letters, len(letters)), strict=True))
    patterns = [{a: b for a, b in p.items() if rng.random() < 0.6} for p in (extended, swapped)]
    triggers = dict.fromkeys(word.form for word in words if word.tag in FUNCTION_TAGS)
    pattern_after = {form: rng.choice([*patterns, {}]) for form in triggers}

    def mutate(before: Word, word: Word) -> Word:
        changed = pattern_after.get(before.form, {}).get(word.form[0])
        fits = changed and word.tag in OPEN_TAGS
        return word._replace(form=changed + word.form[1:]) if fits else word

    return [[*tree[:1], *map(mutate, tree, tree[1:])] for tree in trees]
