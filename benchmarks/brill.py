"""Brill's taggers: accuracy from tags and from a lexicon, and speed beside NLTK's and our CRF.

`--quick` scores every fourth treebank, and leaves out Brown. `--nltk` adds NLTK's trainer, which
takes minutes.

The guessers are scored on unknown words, from spelling alone. Constants were chosen on `dev`, or on
the last fifth of `train` where there is none. From a lexicon, tags are listed alphabetically at
equal weights. NLTK's trainer has the same 24 templates and 200 rules, and starts from a unigram
tagger. Our rules consider only the tags that a word can have, and name only the 2,048 commonest
words.
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.corpora import brown, treebanks
from benchmarks.peers import split_brown
from tagsprout.core.corpus import Corpus
from tagsprout.core.lexicon import Entry, Lexicon
from tagsprout.core.settings import Orthography
from tagsprout.evaluate.measures import accuracy
from tagsprout.project.train import train_tagger
from tagsprout.taggers.brill import train_brill
from tagsprout.taggers.brill.rules import BRILL_TEMPLATES
from tagsprout.taggers.guessers import Examples, train_rule_guesser, train_share_guesser
from tagsprout.taggers.tagger import BaseTagger

PLAIN = Orthography()
RULES = 200
SAMPLE_WORDS = 20_000
CHUNK_WORDS = 400_000


def score(tagger: BaseTagger, test: Corpus) -> float:
    predicted = test.with_tags(tagger.tagset, tagger.tag(test).tags)
    return 100 * accuracy(test.tags, predicted.tags_in(test.tagset))


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def supervised(quick: bool) -> None:
    print("| Treebank | Stage 0 | With rules | Rules | Winner takes all | All are winners |")
    print("|---|--:|--:|--:|--:|--:|")
    rows = []
    large = [(t, train) for t in treebanks() if len(train := t.gold("train")) > 10_000]
    for treebank, train in large[:: 4 if quick else 1]:
        test = treebank.gold("test")
        tagger = train_brill(train, orthography=PLAIN)
        unknown = (train.vocabulary.find(test.vocabulary.words) < 0)[test.word_ids]
        words = [test.vocabulary.words[word] for word in test.word_ids[unknown]]
        gold, examples = test.tags_in(train.tagset)[unknown], Examples.from_corpus(train, PLAIN)
        one = train_rule_guesser(examples).tags(words)
        best = train_share_guesser(examples).probabilities(words).argmax(axis=1)
        scores = score(replace(tagger, rules=()), test), score(tagger, test), len(tagger.rules)
        rows.append((*scores, 100 * np.mean(one == gold), 100 * np.mean(best == gold)))
        print_row(treebank.name, rows[-1])
    print_row("Mean", np.mean(rows, axis=0))
    print("NLTK's Brill scores 89.1 on all 14.\n")


def print_row(name: str, row: tuple[float, ...]) -> None:
    print("| {} | {:.1f} | {:.1f} | {:.0f} | {:.1f} | {:.1f} |".format(name, *row))


def from_lexicon(corpus: Corpus, train: Corpus, test: Corpus) -> None:
    """Tags are listed in alphabetical order with equal weights, so the order tells nothing."""
    examples = Examples.from_corpus(corpus, PLAIN)
    sampled = np.arange(train.sentence_count) % (len(train) // SAMPLE_WORDS) == 0
    in_sample = np.repeat(sampled, train.lengths)
    for name, least in (("pruned", 0.1), ("unpruned", 0)):
        totals = examples.counts.sum(axis=1, keepdims=True, dtype=float)
        kept = (examples.counts > 0) & (examples.counts / totals >= least)
        listed = [[corpus.tagset.names[tag] for tag in np.flatnonzero(row)] for row in kept]
        lexicon = Lexicon(
            {
                word: Entry(tuple(tags), (1.0,) * len(tags))
                for word, tags in zip(examples.words, listed, strict=True)
            }
        )
        rows = corpus.vocabulary.find(test.vocabulary.words)[test.word_ids]
        chance = 100 * np.mean(kept[rows, test.tags_in(corpus.tagset)] / kept.sum(axis=1)[rows])
        print(f"Brill 1995, Brown, {name}: a random choice {chance:.1f}")
        for label, tagged in (
            ("raw text alone", False),
            (f"+ {in_sample.sum():,} tags", in_sample),
        ):
            text = train.with_tags(train.tagset, np.where(tagged, train.tags, -1))
            tagger = train_brill(text, orthography=PLAIN, lexicon=lexicon)
            print(f"  {label}: {score(tagger, test):.1f}, with {len(tagger.rules):,} rules")


def training_speed(train: Corpus, test: Corpus, with_nltk: bool) -> None:
    def ours() -> BaseTagger:
        return train_brill(train, orthography=PLAIN, templates=BRILL_TEMPLATES, max_rules=RULES)

    tracemalloc.start()
    right = score(ours(), test)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    seconds = cpu_seconds(ours)
    print(f"\nBrown, {len(BRILL_TEMPLATES)} templates, {RULES} rules")
    print(f"  ours: {seconds:.1f} s, {right:.2f} right, {megabytes:.0f} MB allocated at the peak")
    if with_nltk:
        theirs, right = nltk_brill(train, test)
        print(f"  NLTK: {theirs:.1f} s, {right:.2f} right. {theirs / seconds:.0f} times")


def nltk_brill(train: Corpus, test: Corpus) -> tuple[float, float]:
    """Its CPU seconds and accuracy, with our templates."""
    from nltk.tag import BrillTaggerTrainer, DefaultTagger, UnigramTagger
    from nltk.tag.brill import Pos, Template, Word

    def pairs(corpus: Corpus) -> list[list[tuple[str, str]]]:
        tags = iter(np.array(corpus.tagset.names)[corpus.tags].tolist())
        return [[(word, next(tags)) for word in words] for words in corpus.sentences()]

    templates = [
        Template(*((Word if q.cue else Pos)(list(q.offsets)) for q in template))
        for template in BRILL_TEMPLATES
    ]
    sentences = pairs(train)
    started = time.process_time()
    start = UnigramTagger(sentences, backoff=DefaultTagger("NOUN"))
    tagger = BrillTaggerTrainer(start, templates, deterministic=True).train(sentences, RULES)
    return time.process_time() - started, 100 * tagger.accuracy(pairs(test))


def tagging_speed(train: Corpus, test: Corpus) -> None:
    """Trained on Brown's training set or a small part of it, which leaves many words unknown."""
    chunk = train.select(np.flatnonzero(train.offsets[1:] > len(train) - CHUNK_WORDS))
    for corpus in (train, train.select(np.arange(1000))):
        print(f"\nTrained on {len(corpus):,} words of Brown, tagging {len(chunk):,}")
        brill, crf = train_brill(corpus, orthography=PLAIN), train_tagger(corpus, threads=1)
        for name, tagger in ((f"Brill, {len(brill.rules):,} rules", brill), ("CRF", crf)):
            seconds = min(cpu_seconds(partial(tagger.tag, chunk)) for _ in range(7))
            rate = len(chunk) / seconds / 1e6
            print(f"  {name}: {rate:.1f} million words a second, {score(tagger, test):.2f} right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--nltk", action="store_true")
    arguments = parser.parse_args()
    supervised(arguments.quick)
    if not arguments.quick:
        corpus = brown()
        train, test = split_brown(corpus)
        from_lexicon(corpus, train, test)
        tagging_speed(train, test)
        training_speed(train, test, arguments.nltk)


if __name__ == "__main__":
    main()
