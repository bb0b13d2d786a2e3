"""How long the annotator makes its user wait: for the next word, and for fresh suggestions."""

import argparse
import shutil
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.corpora import brown
from tagsprout.commands.induce import induce
from tagsprout.core.corpus import Corpus
from tagsprout.session.session import Session
from tagsprout.web.annotator import Annotator
from tagsprout.web.server import Server, listen

HEADER = """| Words | Key to next word | Its 95th percentile | Fresh suggestions | Start |
|--:|--:|--:|--:|--:|"""
KEYS = 40
PAUSE = 0.5  # Seconds between keys: a fast annotator, so that retraining never rests.

# From the key's event to the end of the frame that first shows the next word.
TIME_ONE_KEY = """async () => {
  const options = { subtree: true, childList: true, characterData: true };
  const changed = new Promise((resolve) =>
    new MutationObserver(resolve).observe(document.querySelector("h1"), options));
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


def measure(corpus: Corpus) -> str:
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "text.tok")
        text.write_text("".join(" ".join(words) + "\n" for words in corpus.sentences()), "utf-8")
        project = induce(text, Path(folder, "project"))
        start = time.perf_counter()
        with Annotator(project.path, order="frequency") as annotator:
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


if __name__ == "__main__":
    main()
