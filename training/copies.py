"""The texts that the namer learns from: each treebank whole, and as users might bring it."""

import random
from collections.abc import Iterator, Sequence

from tagsprout.core.corpus import Corpus
from training.grammars import synthetic_language
from training.treebanks import Sentence, Treebank

Tagged = list[list[tuple[str, str | None]]]
NATURAL_SIZES = (120, 400, 1000, 1000, 2000, 3000, 5000, 10000)
SYNTHETIC_SIZES = (1000, 1500, 2000, 2000, 3000, 3000, 4000, 4000, 6000, 6000, 10000, 16000)
TRANSCRIPT_SIZES = (2000, 10000)


def copies(treebank: Treebank) -> Iterator[Corpus]:
    """The treebank as it stands, then parts of it, then synthetic languages made from parts."""
    rng = random.Random(treebank.name)
    sentences = treebank.sentences()
    yield Corpus.from_tagged(sentence.words() for sentence in sentences)
    for size in NATURAL_SIZES:
        part = _stretch(sentences, size, rng)
        tagged = [_as_written(s) for s in part] if rng.random() < 0.6 else [s.words() for s in part]
        yield _as_typed(tagged, rng)
    for size in SYNTHETIC_SIZES:
        yield _as_typed(_synthetic(sentences, size, rng), rng)


def transcripts(treebank: Treebank) -> Iterator[Corpus]:
    """Further copies with no capitals and no punctuation."""
    rng = random.Random(f"{treebank.name} transcribed")
    sentences = treebank.sentences()
    for size in TRANSCRIPT_SIZES:
        yield _transcribed([_as_written(s) for s in _stretch(sentences, size, rng)])
    yield _transcribed(_synthetic(sentences, SYNTHETIC_SIZES[-3], rng))


def _synthetic(sentences: Sequence[Sentence], size: int, rng: random.Random) -> Tagged:
    trees = synthetic_language(_stretch(sentences, size, rng), rng)
    return [[(word.form, None if word.tag == "_" else word.tag) for word in tree] for tree in trees]


def _stretch(sentences: Sequence[Sentence], size: int, rng: random.Random) -> list[Sentence]:
    """About `size` words: running text, or now and then unrelated sentences."""
    start = rng.randrange(len(sentences))
    order = [*sentences[start:], *sentences[:start]]
    if rng.random() < 0.2:
        rng.shuffle(order)
    taken, words = [], 0
    for sentence in order:
        if words >= size:
            break
        taken.append(sentence)
        words += len(sentence.rows)
    return taken


def _as_written(sentence: Sentence) -> list[tuple[str, str | None]]:
    return [(part, tag) for form, tag in sentence.surface_tokens() for part in form.split()]


def _as_typed(tagged: Tagged, rng: random.Random) -> Corpus:
    """Sometimes without capitals, and sometimes without punctuation too, as in a transcript."""
    habit = rng.random()
    if habit < 0.2:
        return _transcribed(tagged)
    if habit < 0.4:
        tagged = [[(form.lower(), tag) for form, tag in sentence] for sentence in tagged]
    return Corpus.from_tagged(tagged)


def _transcribed(tagged: Tagged) -> Corpus:
    return Corpus.from_tagged(
        [(form.lower(), tag) for form, tag in sentence if tag != "PUNCT"] for sentence in tagged
    )
