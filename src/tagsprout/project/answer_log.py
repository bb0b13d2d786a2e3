"""The append-only SQLite log of a person's answers: the one thing that cannot be rebuilt."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tagsprout.annotate.events import Event, Mark
from tagsprout.core.errors import TagsproutError
from tagsprout.core.lexicon import Entry

_SCHEMA = """
CREATE TABLE IF NOT EXISTS events (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    time REAL NOT NULL,
    annotator TEXT NOT NULL,
    kind TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE TRIGGER IF NOT EXISTS no_update BEFORE UPDATE ON events
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER IF NOT EXISTS no_delete BEFORE DELETE ON events
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
"""


@dataclass(frozen=True)
class AnswerLog:
    """Positions count from 1. Each call has its own connection, so any thread may make it."""

    path: Path

    def create(self) -> None:
        with self._connect(create=True) as database:
            database.executescript(_SCHEMA)

    def __len__(self) -> int:
        with self._connect() as database:
            return database.execute("SELECT coalesce(max(position), 0) FROM events").fetchone()[0]

    def read(self, after: int = 0) -> list[Event]:
        query = "SELECT id, time, annotator, kind, body FROM events WHERE position > ?"
        with self._connect() as database:
            rows = database.execute(f"{query} ORDER BY position", (after,)).fetchall()
        events = []
        for event_id, time, annotator, kind, text in rows:
            body = json.loads(text)
            entries = {
                word: Entry(tuple(tags), weights and tuple(weights))
                for word, (tags, weights) in body["entries"].items()
            }
            marks = tuple(map(Mark._make, body["marks"]))
            replaces, details = tuple(body["replaces"]), body.get("details", {})
            events.append(Event(kind, entries, marks, replaces, annotator, event_id, time, details))
        return events

    def append(self, events: Iterable[Event]) -> None:
        """Returns once all are on disk. An event that is there already is not added again."""
        rows = [(e.id, e.time, e.annotator, e.kind, _body(e)) for e in events]
        with self._connect() as database, database:
            database.executemany(
                "INSERT INTO events (id, time, annotator, kind, body) VALUES (?, ?, ?, ?, ?)"
                " ON CONFLICT (id) DO NOTHING",
                rows,
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps out other writers, in any process and on any system."""
        with self._connect() as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _connect(self, create: bool = False) -> Iterator[sqlite3.Connection]:
        if not create and not self.path.is_file():
            raise TagsproutError(
                "The log of answers is missing.", "Put it back, or restore a backup.", self.path
            )
        try:
            with closing(sqlite3.connect(self.path, timeout=10)) as database:
                # The default journal, unlike WAL, leaves one whole file to copy to another laptop.
                database.execute("PRAGMA synchronous = EXTRA")
                yield database
        except sqlite3.Error as error:
            raise TagsproutError(
                f"Cannot use the log of answers: {error}.",
                "Check that the disk has room and the folder can be written, or restore a backup.",
                self.path,
            ) from error


def _body(event: Event) -> str:
    entries = {word: (entry.tags, entry.weights) for word, entry in event.entries.items()}
    body = {"entries": entries, "marks": event.marks, "replaces": event.replaces}
    if event.details:
        body["details"] = event.details
    return json.dumps(body, ensure_ascii=False, separators=(",", ":"))
