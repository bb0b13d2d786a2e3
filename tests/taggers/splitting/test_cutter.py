import random
from itertools import pairwise, product

import numpy as np

from tagsprout.core.settings import Orthography
from tagsprout.segment.words import find_tokens
from tagsprout.taggers.splitting import cutter as semi_markov
from tagsprout.taggers.splitting.tokens import RuledText, _row, recut, train_token_cutter

PLAIN = Orthography()
WORDS = ["กา", "กามน", "มนตู", "ดี", "รอบ", "บนก", "นกรอ", "ดีดกา"]


def ruled(text):
    tokens = find_tokens(text, PLAIN)
    return RuledText(tokens.codes, tokens.spans, tokens.gaps)


def trained(words):
    starts = np.cumsum([0, *map(len, words[:-1])])
    return train_token_cutter(ruled("".join(words)), starts, 0 * starts, PLAIN, 0)


def cut(cutter, text):
    return [text[start:end] for start, end in recut(cutter, ruled(text), PLAIN)[0].tolist()]


def test_a_script_without_spaces_is_cut_into_the_words_of_training():
    cutter = trained(random.Random(0).choices(WORDS, k=3000))
    words = random.Random(1).choices(WORDS, k=2000)
    assert cut(cutter, "".join(words)) == words
    assert cut(cutter, "Other text, e.g. this.") == ["Other", "text", ",", "e.g.", "this", "."]


def test_nothing_is_learned_where_the_rules_are_right():
    assert trained(["one ", "two", ", ", "three"]) is None


def test_the_search_finds_the_best_of_all_cuts():
    cutter, chance = trained(random.Random(0).choices(WORDS, k=300)), random.Random(2)
    cutter.weights[:] = np.random.default_rng(0).normal(size=len(cutter.weights))
    cutter.open_places[:] = True
    lattice, shift = semi_markov._empty_lattice(10), semi_markov._shift(cutter.weights)
    for _ in range(20):
        row = _row(ruled("".join(chance.choices("กามนรอบ", k=9))), PLAIN)[0]
        nodes = semi_markov._stretches(row, cutter.open_places, row.proposed > 0)[0]
        semi_markov._describe_cuts(row, nodes, lattice.cut_features, shift)
        semi_markov._score_cuts(lattice.cut_features, 10, cutter.weights, lattice.cut_scores)
        model = semi_markov._Lexicon(*cutter._model[:3]), cutter.longest, cutter.weights, shift
        count = semi_markov._list_pieces(row, nodes, 0, model, lattice)
        scores = dict(
            zip(map(tuple, lattice.pieces[:count].tolist()), lattice.scores, strict=False)
        )
        paths = [np.flatnonzero([1, *inner, 1]).tolist() for inner in product((0, 1), repeat=8)]
        totals = [sum(scores.get(piece, -np.inf) for piece in pairwise(path)) for path in paths]
        assert np.flatnonzero(cutter.cut(row)[nodes]).tolist() == paths[np.argmax(totals)]
