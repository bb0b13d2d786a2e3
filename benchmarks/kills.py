"""Kills the annotator while it saves, and counts the acknowledged answers that are then missing.

The terminal annotator is given simulated answers. One is acknowledged when the annotator asks its
next question. Three kills in four come as an answer is being saved, and the rest as the results
are being written. Each annotator is forked, to save its start-up, so this needs Linux or macOS.
"""

import argparse
import os
import random
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from tagsprout.cli.terminal import Terminal
from tagsprout.commands.induce import induce
from tagsprout.core.tagset import UPOS
from tagsprout.project.building import refresh
from tagsprout.project.folder import Project
from tagsprout.project.reading.machines import Machines
from tagsprout.session.session import Session

PROMPT = b"] > "
PATIENCE = 60  # Seconds.


class Annotator:
    """`annotate --terminal` in a process of its own."""

    def __init__(self, project: Path) -> None:
        (keys, self.keyboard), (self.screen, shown) = os.pipe(), os.pipe()
        self.pid = os.fork()
        if not self.pid:
            try:
                os.close(self.keyboard)
                sys.stdin, sys.stdout = os.fdopen(keys), os.fdopen(shown, "w")
                with Session(project) as session:
                    Terminal(session).run()
            except BaseException:
                traceback.print_exc()
            os._exit(0)
        os.close(keys)
        os.close(shown)
        self.wait_for_question()

    def type(self, line: str) -> None:
        os.write(self.keyboard, f"{line}\n".encode())

    def wait_for_question(self) -> None:
        seen = b""
        while not seen.endswith(PROMPT):
            seen += (more := os.read(self.screen, 1 << 16))
            if not more or b"Nothing was saved" in seen:
                raise RuntimeError(f"The annotator failed: {seen[-200:]!r}")

    def finish(self) -> None:
        os.close(self.keyboard)
        self.keyboard = os.open(os.devnull, os.O_WRONLY)

    def kill(self) -> bool:
        """Returns whether it had asked another question."""
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        os.close(self.keyboard)
        with os.fdopen(self.screen, "rb") as screen:
            return PROMPT in screen.read()


def wait_until(happened: Callable[[], object], pause: float) -> None:
    deadline = time.monotonic() + PATIENCE
    while not happened() and time.monotonic() < deadline:
        time.sleep(pause)


def one_life(path: Path, words: list[str], chance: random.Random, at_results: bool) -> Counter[str]:
    """Gives a few answers, kills the annotator, and looks at what it left."""
    log = Project.open(path).log
    before, size, old = len(log), log.path.stat().st_mtime_ns, {*path.glob(".*.partial")}
    annotator, acknowledged = Annotator(path), []
    for left in reversed(range(chance.randint(2, 5))):
        word, tag = chance.choice(words), chance.choice(UPOS.names)
        annotator.type(f":word {word}")
        annotator.wait_for_question()
        size = log.path.stat().st_mtime_ns
        annotator.type(tag)
        if left or at_results:
            annotator.wait_for_question()
            acknowledged.append((word, tag))
    journal = Path(f"{log.path}-journal")
    if at_results:
        annotator.finish()
        wait_until(lambda: {*path.glob(".*.partial")} - old or not Project.open(path).stale, 0.005)
        time.sleep(chance.uniform(0, 0.1))
    else:
        wait_until(lambda: journal.exists() or log.path.stat().st_mtime_ns != size, 0.0001)
        time.sleep(chance.choice([0, 0.001, 0.01]) * chance.random())
    if annotator.kill() and not at_results:
        acknowledged.append((word, tag))
    halves = {
        "in a transaction": journal.exists() or Path(f"{log.backup}-journal").exists(),
        "among the results": bool({*path.glob(".*.partial"), *path.glob(".complete")} - old),
    }
    events = Project.open(path).log.read(after=before)
    saved = [(word, *entry.tags) for event in events for word, entry in event.entries.items()]
    lost = Counter(acknowledged) - Counter(saved)
    return Counter({**halves, "acknowledged": len(acknowledged), "lost": lost.total()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    kills, chance, counts = parser.parse_args().kills, random.Random(0), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "text.txt")
        text.write_text("mi ka su. lo ka mi. " * 20, encoding="utf-8")  # It is quick to analyse.
        project = induce(text, Path(folder, "project"), machines=Machines(1))
        words = ["mi", "ka", "su", "lo"]
        with Session(project.path) as session:  # Loads the kernels that the annotators share.
            session.answer_words({words[0]: ["NOUN"]})
            session.trainer.wait()
        for kill in range(kills):
            counts += one_life(project.path, words, chance, at_results=kill % 4 == 3)
        refresh(project)
        log = project.log
        assert log.backup and log.read() == type(log)(log.backup).read() and not project.stale
    names = ("in a transaction", "among the results", "acknowledged", "lost")
    print(f"{kills} kills.", "; ".join(f"{name}: {counts[name]}" for name in names))
    sys.exit(counts["lost"] > 0)


if __name__ == "__main__":
    main()
