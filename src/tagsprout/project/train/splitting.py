"""Learns a treebank's tokens and sentences, by running the rules on its text and comparing."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from tagsprout.core.arrays import Bools, Ints
from tagsprout.core.characters import GAP, INVISIBLE, LETTER, UNSPACED, unicode_flags
from tagsprout.core.corpus import Corpus
from tagsprout.core.document import Document
from tagsprout.core.settings import Orthography
from tagsprout.core.vocabulary import word_key
from tagsprout.formats.conllu.reader import sentence_texts
from tagsprout.segment.scanner import GLUED, SPACED
from tagsprout.segment.sentences import Context, sentence_ends
from tagsprout.segment.words import find_tokens
from tagsprout.taggers.choosing.windows import WordTypes, word_habits
from tagsprout.taggers.splitting.multiwords import written_tokens
from tagsprout.taggers.splitting.running_text import TextSplitter
from tagsprout.taggers.splitting.sentences import RuledSentences, SentenceEnder
from tagsprout.taggers.splitting.tokens import RuledText, train_token_cutter

log = logging.getLogger(__name__)

_MOST_TOKENS = 500_000  # Bounds the time and the memory.
_STRETCHES = 50
_RARE_CLITIC = 10  # Uses.


def learn_splitting(
    documents: Sequence[Document], orthography: Orthography, seed: int
) -> TextSplitter | None:
    """From the sentences of CoNLL-U files that show their spaces. `None` if the rules will do."""
    documents = [one for one in documents if one.format == "conllu" and len(one.corpus)]
    if not documents:
        return None
    tokens = written_tokens(documents)[0]
    spacings = [spacing for document in documents for spacing in _spacings(document)]
    shown = np.flatnonzero([spacing is not None for spacing in spacings])
    if len(shown) < len(spacings):
        missing = (
            f"{len(spacings) - len(shown):,} of the {len(spacings):,}" if len(shown) else "The"
        )
        outcome = (
            "is learned from the others" if len(shown) else "is not learned, but left to rules"
        )
        log.info(
            f"{missing} sentences have no `# text` or `SpaceAfter` to show how they were written, "
            f"so splitting text into words and sentences {outcome}."
        )
    if not len(shown):
        return None
    shown = shown[tokens.select(shown).sample(_MOST_TOKENS, _STRETCHES)]
    spaced = np.concatenate([np.asarray(spacings[at]) for at in shown.tolist()])
    return _train(tokens.select(shown), spaced, orthography, seed)


def with_unseen_letters(documents: Sequence[Document], orthography: Orthography) -> Orthography:
    """The rules drop such things as a joiner at a word's end. A treebank's own must stay.

    If it has one apostrophe, as a letter, then so is the one that other keyboards type for it.
    """
    words = (one.corpus.vocabulary.words for one in documents if one.format == "conllu")
    characters = sorted(set("".join(chain.from_iterable(words))))
    dropped = (one for one in characters if unicode_flags(one) & (GAP | INVISIBLE) and one > " ")
    own = [one for one in "'’" if one in characters]
    alike = "'’" if len(own) == 1 and own[0] in orthography.letters else ""
    return orthography.with_letters("".join(dropped) + alike) if orthography.infer else orthography


def _spacings(document: Document) -> Iterator[list[bool] | None]:
    """For each sentence, whether a space follows each token, if its file shows that."""
    spans, offsets = document.written
    marked = document.space_after[offsets[1:] - 1].tolist()
    forms = [word_key(document.text[start:end]) for start, end in spans.tolist()]
    sentences = pairwise(offsets.searchsorted(document.corpus.offsets).tolist())
    is_marked = not all(marked)
    for (first, end), text in zip(sentences, sentence_texts(document), strict=True):
        found = _spacing_in(word_key(text), forms[first:end])
        yield found or (marked[first:end] if is_marked else None)


def _spacing_in(text: str, forms: Sequence[str]) -> list[bool] | None:
    """`None` if the text is not made of those tokens."""
    text, at, spaced = " ".join(text.split()) + " ", 0, []
    for form in forms:
        form = " ".join(form.split())
        if not text.startswith(form, at):
            return None
        spaced.append(text.startswith(" ", at + len(form)))
        at += len(form) + spaced[-1]
    return spaced if at == len(text) else None


def _train(
    tokens: Corpus, spaced: Bools, orthography: Orthography, seed: int
) -> TextSplitter | None:
    text, spans = _running_text(tokens, spaced)
    rules = _without_rare_entries(orthography, tokens)
    ruled = find_tokens(text, rules)
    if not len(ruled.spans):
        return None
    by_rules = RuledText(ruled.codes, ruled.spans, ruled.gaps)
    cutter = train_token_cutter(by_rules, spans[:, 0], tokens.tags, orthography, seed)

    gaps = np.where(spaced, SPACED, GLUED).astype(np.int8)
    context = Context.of(replace(ruled, spans=spans, gaps=gaps), rules)
    habits, right = word_habits(tokens, orthography), np.zeros(len(tokens), bool)
    right[tokens.offsets[1:] - 1] = True
    types = WordTypes(context.vocabulary.words, habits, orthography)
    sentences = RuledSentences(
        types, context.ids, spaced, np.zeros_like(right), sentence_ends(context)
    )
    ender = SentenceEnder.train(sentences, right, seed)
    return TextSplitter(orthography, habits, cutter, ender) if cutter or ender else None


def _running_text(tokens: Corpus, spaced: Bools) -> tuple[str, Ints]:
    """The sentences run together, and each token's span. It settles `spaced` between them.

    Scripts without spaces are met with and without one after a sentence's mark, so get both.
    """
    forms = tokens.words(0, len(tokens))
    for number, first in enumerate(tokens.offsets[1:-1].tolist()):
        marked = not unicode_flags(forms[first - 1][-1]) & (LETTER | UNSPACED)
        spaced[first - 1] = not (
            number % 2 and marked and unicode_flags(forms[first][0]) & UNSPACED
        )
    lengths = np.fromiter(map(len, forms), np.int32)
    starts = np.cumsum(lengths + spaced, dtype=np.int32) - lengths - spaced
    text = "".join([form + " " * space for form, space in zip(forms, spaced.tolist(), strict=True)])
    return text, np.column_stack([starts, starts + lengths])


def _without_rare_entries(orthography: Orthography, tokens: Corpus) -> Orthography:
    """The rules know these from this very text, and would seem better than on a new one."""
    uses = Counter(map(orthography.lower, tokens.words(0, len(tokens))))
    return replace(
        orthography,
        abbreviations=tuple(word for word in orthography.abbreviations if uses[word] != 1),
        clitics=tuple(form for form in orthography.clitics if not 0 < uses[form] < _RARE_CLITIC),
    )
