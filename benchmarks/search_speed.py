"""The time of a query on Brown, once it is loaded: `python -m benchmarks.search_speed`."""

import time
from itertools import islice

import tagsprout
from benchmarks.corpora import BROWN

QUERIES = (
    "of the",
    '[tag="ADJ"] [word=".*ion" & tag!="VERB"]',
    '[tag="DET"]? [tag="ADJ"]* [tag="NOUN"]+',
    '"as"%c []{1,8} "as"',
    '([word="un.*"] | [word=".*ly"] [tag="VERB"]) []* [word=".*ing"] </s>',
    "[]",
)


def main() -> None:
    start = time.process_time()
    corpus = tagsprout.load_corpus(BROWN)
    loaded = time.process_time()
    list(corpus.search("a first"))  # Columns are made when they are first used.
    print(f"Loading {len(corpus.index.text.corpus):,} tokens: {loaded - start:.1f} s")
    print(f"The first query: {time.process_time() - loaded:.2f} s\n")
    print("| Query | Matches | CPU seconds, with the first 100 lines | Counts by form |")
    print("|---|--:|--:|--:|")
    for query in QUERIES:
        start = time.process_time()
        matches = corpus.search(query)
        list(islice(matches, 100))
        found = time.process_time()
        matches.counts()
        cells = f"{len(matches):,} | {found - start:.2f} | {time.process_time() - found:.2f}"
        shown = query.replace("|", r"\|")
        print(f"| `{shown}` | {cells} |")


if __name__ == "__main__":
    main()
