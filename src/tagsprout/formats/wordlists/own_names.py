"""Tags in the names that a user's own files have for them, so `n` is never joined by `NOUN`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from tagsprout.core.corpus import Corpus
from tagsprout.core.tagset import UPOS, Tagset
from tagsprout.formats.category_names import is_general, standard_names
from tagsprout.formats.wordlists.categories import propose_tags

# The general name of the one also serves for the other, as `v` does for an auxiliary.
_WITHIN = {"AUX": "VERB", "SCONJ": "CCONJ"}


def category_uses(corpus: Corpus) -> list[tuple[str, str, int]]:
    """Each word with each of its categories and their count, the commonest first."""
    tagged, size = corpus.tags >= 0, len(corpus.vocabulary)
    keys = corpus.tags[tagged].astype(np.int64) * size + corpus.word_ids[tagged]
    pairs, counts = np.unique(keys, return_counts=True)
    rows = np.column_stack([*np.divmod(pairs, size), counts])[np.argsort(-counts, kind="stable")]
    words, names = corpus.vocabulary.words, corpus.tagset.names
    return [(words[word], names[tag], count) for tag, word, count in rows.tolist()]


class OwnNames:
    """The category table, read backwards.

    Args:
        tagset: The tags to be named.
        corpora: Texts with their own categories.
        table: The tags of the categories that the user's table has. Others get our proposal.
        for_flex: Even where there are no categories, name universal tags as FLEx does.
    """

    def __init__(
        self,
        tagset: Tagset,
        corpora: Iterable[Corpus],
        table: Mapping[str, Sequence[str]],
        for_flex: bool = False,
    ) -> None:
        self.tagset = tagset
        counts: Counter[str] = Counter()
        self._of_word: dict[str, list[str]] = defaultdict(list)
        for word, category, count in (use for each in corpora for use in category_uses(each)):
            counts[category] += count
            self._of_word[word.casefold()].append(category)
        # The texts' names go before those that only a dictionary has.
        self._in_texts = [name for name, _ in counts.most_common()]
        self.used = self._in_texts or list(table)
        self._others = [name for name in table if name not in self.used]
        self._tags = {name: propose_tags(name, tagset) for name in self.used} | dict(table)
        self._universal = all(name in UPOS for name in self.used) and bool(
            self.used or not for_flex
        )
        self._names: dict[tuple[str, bool], str] = {}

    def __contains__(self, name: object) -> bool:
        return name in self._tags

    def tags_of(self, category: str) -> Sequence[str]:
        return self._tags.get(category, ())

    def name(self, tag: str, word: str, category: str = "", guess: bool = False) -> str:
        """For a use of `word` with this tag, to which its own file may have given a `category`."""
        known_names = (category, *self._of_word.get(word.casefold(), ()))
        if tag not in UPOS:
            # The user named this tag, so only a category that means just that takes its place.
            same = (n for n in (*known_names, *self._in_texts) if self.tags_of(n) == (tag,))
            return next(same, tag)
        for known in known_names:
            if tag in self.tags_of(known):
                return known
        if (tag, guess) not in self._names:
            found = self._among(self.used, tag, guess) or self._among(self._others, tag, guess)
            self._names[tag, guess] = found or (tag if self._universal else standard_names(tag)[0])
        return self._names[tag, guess]

    def _among(self, names: Sequence[str], tag: str, guess: bool) -> str | None:
        """A person who said VERB has not chosen between `vt` and `vi`, but a guess may."""
        kind = self._kind(tag)
        covering = [name for name in names if tag in self._tags[name]]
        mainly = [name for name in covering if self._kind(self._tags[name][0]) == kind]
        wider = [n for n in covering if self._kind(self._tags[n][0]) == _WITHIN.get(kind or "", "")]
        exact = [name for name in mainly if len(self._tags[name]) == 1]
        choices = [
            *([tag] if tag in covering else []),
            *filter(is_general, mainly),
            *(exact if len(exact) == 1 or guess else []),
            *filter(is_general, wider),
            *(mainly if guess else []),
        ]
        return next(iter(choices), None)

    def _kind(self, tag: str) -> str | None:
        return self.tagset.tags[self.tagset.ids[tag]].upos
