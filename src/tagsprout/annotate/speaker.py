"""A simulated speaker, who answers from a gold corpus and sometimes errs.

Look-up is the baseline that learns nothing from those answers.
"""

import unicodedata

import numpy as np

from tagsprout.core.arrays import Ints
from tagsprout.core.corpus import Corpus
from tagsprout.core.labels import Labels
from tagsprout.core.lexicon import Entry, Lexicon
from tagsprout.core.tagset import UNTAGGED, UPOS, Tagset

ANSWER_KINDS = ("main", "all", "every", "tokens")
LISTED_SHARE = 0.1


class SimulatedSpeaker:
    """Each answer is wrong with probability `noise`, and stays the same until a second look.

    A wrong answer about a word swaps its main tag with another, drawn by how many words have it.
    """

    def __init__(self, gold: Corpus, noise: float = 0.0, seed: int = 0) -> None:
        self.gold = gold
        words, tags = len(gold.vocabulary), len(gold.tagset)
        tagged = gold.tags >= 0
        cells = gold.word_ids[tagged].astype(np.int64) * tags + gold.tags[tagged]
        self._uses = np.bincount(cells, minlength=words * tags).reshape(words, tags)
        self.knows = self._uses.sum(axis=1) > 0
        self.main_tags = self._uses.argmax(axis=1)
        self._entries: dict[tuple[int, str, int], Entry] = {}  # Every round asks for them again.
        self._noise, self._random = noise, np.random.default_rng(seed)
        self._said = self._with_errors(self.main_tags)
        self._running = np.where(tagged, self._with_errors(gold.tags), UNTAGGED)

    def lexicon(self, words: Ints, kind: str) -> Lexicon:
        """The `main` tag of each word, `all` that have a tenth of its uses, or `every` one.

        Answers by token also give their counts.
        """
        spellings, entries = self.gold.vocabulary.words, {}
        for word in words.tolist():
            if (key := (word, kind, int(self._said[word]))) not in self._entries:
                self._entries[key] = self._entry(word, kind)
            entries[spellings[word]] = self._entries[key]
        return Lexicon(entries)

    def _entry(self, word: int, kind: str) -> Entry:
        uses = self._uses[word]
        ranked = np.argsort(-uses, kind="stable")
        least = LISTED_SHARE * uses.sum() if kind == "all" else 1
        tags = ranked[: 1 if kind == "main" else max(1, np.count_nonzero(uses >= least))]
        said = tuple(self.gold.tagset.names[tag] for tag in self._swap(tags, word).tolist())
        weighted = kind == "tokens" and len(tags) > 1
        return Entry(said, tuple(uses[tags].tolist()) if weighted else None)

    def look(self, word: int, again: bool = False) -> int:
        """The main tag that is given for the word."""
        if again:
            self._said[word] = self._with_errors(self.main_tags[[word]])[0]
        return int(self._said[word])

    def tag_of_group(self, tokens: Ints) -> int:
        """Their commonest tag, or `UNTAGGED` if they have none."""
        tags = self.gold.tags[tokens]
        if not (tags >= 0).any():
            return UNTAGGED
        return int(self._with_errors(np.bincount(tags[tags >= 0]).argmax(0, keepdims=True))[0])

    def tags_of_words(self, words: Ints) -> Ints:
        """A tag for each token of those words, as token mode gives them."""
        asked = np.zeros(len(self.gold.vocabulary), bool)
        asked[words] = True
        answered = asked[self.gold.word_ids] & (self.gold.tags >= 0)
        return np.where(answered, self._swap(self.gold.tags, self.gold.word_ids), UNTAGGED)

    def tags_of_text(self, tokens: int) -> Ints:
        """A tag for each of the first tokens, as reading from the start gives them."""
        return np.where(np.arange(len(self.gold)) < tokens, self._running, UNTAGGED)

    def _swap(self, tags: Ints, words: Ints | int) -> Ints:
        main, said = self.main_tags[words], self._said[words]
        return np.where(tags == main, said, np.where(tags == said, main, tags))

    def _with_errors(self, right: Ints) -> Ints:
        popularity = np.bincount(self.main_tags[self.knows], minlength=len(self.gold.tagset))
        said = right.copy()
        random = self._random
        errs = random.random(len(right)) < self._noise
        for tag in np.unique(right[errs & (right >= 0)]):
            others = np.where(np.arange(len(popularity)) == tag, 0, popularity)
            wrong = errs & (right == tag)
            if others.any():
                said[wrong] = random.choice(len(others), wrong.sum(), p=others / others.sum())
        return said


def tag_by_shape(corpus: Corpus, tagset: Tagset = UPOS) -> Ints:
    """PUNCT, NUM, PROPN for a capital inside a sentence, or else NOUN, as the tagset has them."""
    mapped = {tag.upos: index for index, tag in reversed(list(enumerate(tagset.tags)))}
    noun = mapped.get("NOUN", UNTAGGED)
    shapes = [_shape(word) for word in corpus.vocabulary.words]
    tags = np.array([mapped.get(shape, noun) for shape in shapes])[corpus.word_ids]
    firsts = corpus.offsets[:-1]
    capital = np.array([shape == "PROPN" for shape in shapes])
    tags[firsts[capital[corpus.word_ids[firsts]]]] = noun
    return tags


def look_up(corpus: Corpus, given: Labels) -> Ints:
    main = np.append(given.table.argmax(axis=1), UNTAGGED)
    return np.where(given.rows >= 0, main[given.rows], tag_by_shape(corpus, given.tagset))


def _shape(word: str) -> str:
    if all(unicodedata.category(character)[0] in "PS" for character in word):
        return "PUNCT"
    if any(map(str.isdigit, word)):
        return "NUM"
    return "PROPN" if word[0].isupper() else "NOUN"
