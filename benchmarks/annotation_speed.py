"""How long the annotator makes its user wait: for the next word, and for fresh suggestions.

Also what an answer and an undo cost after few and after many simulated answers.

Enter is pressed forty times in headless Chromium, half a second apart. Each press is timed to the
frame that shows the next question, with the answer on disk and retraining under way.
"""

import argparse
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.corpora import brown
from tagsprout.annotate.events import Event
from tagsprout.commands.induce import induce
from tagsprout.core.corpus import Corpus
from tagsprout.core.lexicon import Entry
from tagsprout.project.folder import Project
from tagsprout.session.asking import about_word
from tagsprout.session.session import Session
from tagsprout.web import records, views
from tagsprout.web.annotator import Annotator
from tagsprout.web.server import Server, listen

HEADER = """| Words | Key to next word | Its 95th percentile | Fresh suggestions | Start |
|--:|--:|--:|--:|--:|"""
LOG_HEADER = """| Earlier answers | About a word | About a token | Undo |
|--:|--:|--:|--:|"""
KEYS = 40
PAUSE = 0.5  # Seconds between keys: a fast annotator, so that retraining never rests.

# From the key's event to the end of the frame that first shows the next word.
TIME_ONE_KEY = """async () => {
  // The next question may be about the same word, so this waits for the page to stop being busy.
  const idle = (resolve) => () => document.body.classList.contains("busy") || resolve();
  const changed = new Promise((resolve) =>
    new MutationObserver(idle(resolve)).observe(document.body, { attributes: true }));
  const start = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  await changed;
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}"""


def key_times(annotator: Annotator) -> list[float]:
    """Milliseconds in Chromium, with the answer written to disk and retraining under way."""
    with listen(0) as listener, sync_playwright() as playwright:
        server = Server(annotator, listener)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            offline = ["--disable-background-networking", "--disable-component-update"]
            chromium = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=offline
            )
            page = chromium.new_page()
            page.goto(server.url)
            page.locator("h1").wait_for()
            times = []
            for _ in range(KEYS):
                time.sleep(PAUSE)
                times.append(page.evaluate(TIME_ONE_KEY))
            return times
        finally:
            server.stop()
            thread.join()


def suggestion_time(session: Session) -> float:
    """Seconds from an answer to the suggestions and the queue that take it in."""
    session.trainer.wait()
    earlier, start = session.trainer.suggestions, time.perf_counter()
    word = session.analysis.folded.vocabulary.words[session.queue()[0]]
    session.answer_words({word: ["NOUN"]})
    while session.trainer.suggestions is earlier:
        time.sleep(0.01)
    return time.perf_counter() - start


def log_costs(corpus: Corpus, counts: tuple[int, ...] = (2_000, 20_000)) -> Iterator[str]:
    """CPU time from a request to the next question, with the background at rest.

    Half of the earlier answers are about words, and half about tokens.
    """
    with tempfile.TemporaryDirectory() as folder:
        project = build(corpus, folder)
        session = Session(project.path)
        session.trainer.stop()
        words, anchors = session.analysis.folded.vocabulary.words, session.answers.anchors
        tokens = np.random.default_rng(0).permutation(len(corpus))

        def cost(action: Callable[..., Event | None], *given: object) -> float:
            start = time.thread_time()
            records.receipt_view(session, action(*given))
            views.question_view(session, about_word(50), None, None, "similar")
            return 1000 * (time.thread_time() - start)

        for start, end in pairwise([0, *(count // 2 for count in counts)]):
            marks = anchors.marks(tokens[start:end], ["NOUN"] * (end - start))
            project.log.append(
                Event("answer", {word: Entry(("NOUN",))}) for word in words[start:end]
            )
            project.log.append(Event("answer", marks=(mark,)) for mark in marks)
            session.sync()
            times = [
                (
                    cost(session.answer_words, {words[-at]: ["VERB"]}),
                    cost(session.answer_tokens, {int(tokens[-at]): "VERB"}),
                    (cost(session.undo) + cost(session.undo)) / 2,
                )
                for at in range(1, KEYS)
            ]
            yield f"| {2 * end:,} | " + "".join(f"{t:.1f} ms | " for t in np.median(times, axis=0))


def build(corpus: Corpus, folder: str) -> Project:
    text = Path(folder, "text.tok")
    text.write_text("".join(" ".join(words) + "\n" for words in corpus.sentences()), "utf-8")
    return induce(text, Path(folder, "project"))


def measure(corpus: Corpus) -> str:
    with tempfile.TemporaryDirectory() as folder:
        project = build(corpus, folder)
        start = time.perf_counter()
        with Annotator(project.path) as annotator:
            session = annotator.open()
            opening = time.perf_counter() - start
            median, slow = np.percentile(key_times(annotator), [50, 95])
            fresh = np.median([suggestion_time(session) for _ in range(3)])
    return (
        f"| {len(corpus):,} | {median:.0f} ms | {slow:.0f} ms | {fresh:.1f} s | {opening:.1f} s |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out the whole of Brown")
    whole = brown()
    opening = whole.select(np.flatnonzero(whole.offsets[1:] <= 30_000))
    corpora = [opening] if parser.parse_args().quick else [opening, whole]
    print(HEADER)
    for corpus in corpora:
        print(measure(corpus), flush=True)
    print(f"\n{LOG_HEADER}")
    print("\n".join(log_costs(whole.select(np.flatnonzero(whole.offsets[1:] <= 100_000)))))


if __name__ == "__main__":
    main()
