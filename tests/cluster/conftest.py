import random

import pytest

from tagsprout.core.corpus import Corpus

WORDS = {
    "DET": ["ta", "ni", "ko"],
    "NOUN": [f"{a}{b}um" for a in "bkmpd" for b in "aeiou"],
    "VERB": [f"{a}{b}ez" for a in "lrsg" for b in "aeiou"],
    "ADP": ["in", "ob", "ut"],
    "PUNCT": [".", "!"],
}


@pytest.fixture(scope="session")
def toy():
    """A language in which each word has one tag, which its contexts show."""
    choose = random.Random(0).choice
    phrases = [["DET", "NOUN"], ["NOUN"], ["DET", "NOUN", "ADP", "NOUN"]]
    patterns = ([*choose(phrases), "VERB", *choose(phrases), "PUNCT"] for _ in range(400))
    return Corpus.from_tagged([(choose(WORDS[tag]), tag) for tag in tags] for tags in patterns)


@pytest.fixture(scope="session")
def finds_the_tags():
    def check(corpus, classes):
        pairs = set(zip(corpus.tags, classes.of_word[corpus.word_ids], strict=True))
        return len(pairs) == len(corpus.tagset) == classes.count

    return check
