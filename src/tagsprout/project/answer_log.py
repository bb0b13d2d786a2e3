"""The append-only SQLite log of a person's answers: the one thing that cannot be rebuilt."""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tagsprout.annotate.events import Event, Kind, Mark
from tagsprout.core.errors import TagsproutError
from tagsprout.core.files import digest_of
from tagsprout.core.lexicon import Entry
from tagsprout.core.vocabulary import word_key

_PAGE_SIZE = "PRAGMA page_size"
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
    backup: Path | None = None  # A second copy, which follows every change.

    def create(self) -> None:
        with self._connect(create=True) as database:
            database.executescript(_SCHEMA)

    def __len__(self) -> int:
        with self._connect() as database:
            return database.execute("SELECT coalesce(max(position), 0) FROM events").fetchone()[0]

    def state(self, length: int | None = None) -> str:
        """Tells the log, or its first `length` events, from any other."""
        with self._connect() as database:
            ids = [row[0] for row in database.execute("SELECT id FROM events ORDER BY position")]
        return hashlib.sha256(repr(ids[:length]).encode()).hexdigest()[:16]

    def read(self, after: int = 0, kinds: Sequence[str] = ()) -> list[Event]:
        """The events past a position: all of them, or those of some `kinds`."""
        query = "SELECT id, time, annotator, kind, body FROM events WHERE position > ?"
        query += f" AND kind IN ({', '.join('?' * len(kinds))})" if kinds else ""
        with self._connect() as database:
            rows = database.execute(f"{query} ORDER BY position", (after, *kinds)).fetchall()
        try:
            return [_event(*row) for row in rows]
        except (ValueError, KeyError, TypeError) as error:
            raise self._unusable("is damaged") from error

    def append(self, events: Iterable[Event]) -> None:
        """Returns once all are on disk. An event that is there already is not added again."""
        rows = [(e.id, e.time, e.annotator, e.kind, _body(e)) for e in events]
        with self._connect() as database, database:
            database.executemany(
                "INSERT INTO events (id, time, annotator, kind, body) VALUES (?, ?, ?, ?, ?)"
                " ON CONFLICT (id) DO NOTHING",
                rows,
            )
        self.back_up()

    def back_up(self, check: bool = False) -> None:
        """Bring the backup up to date. With `check`, look for damage in all of both first."""
        if self.backup is None:
            return
        logger = logging.getLogger(__name__)
        with self._connect() as database:
            if check and not _is_sound(database):
                raise self._unusable("is damaged")
            try:
                self.backup.parent.mkdir(exist_ok=True)
                if not _follow(database, self.backup, check):
                    kept = self.backup.with_stem(f"{self.backup.stem}-{digest_of(self.backup)}")
                    self.backup.replace(kept)
                    logger.warning(
                        f"The backup of the answers is damaged, or has some that {self.path} lacks."
                        f" It is kept as {kept}, and a new one is begun."
                    )
                    _follow(database, self.backup, False)
            except (OSError, sqlite3.Error) as error:  # The answers themselves are safe.
                logger.warning("Cannot back up the answers to %s: %s.", self.backup, error)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps out other writers, in any process and on any system."""
        with self._connect() as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _connect(self, create: bool = False) -> Iterator[sqlite3.Connection]:
        if not create and not self.path.is_file():
            raise self._unusable("is missing")
        try:
            with closing(sqlite3.connect(self.path, timeout=10)) as database:
                # The default journal, unlike WAL, leaves one whole file to copy to another laptop.
                database.execute("PRAGMA synchronous = EXTRA")
                if not create and not _is_whole(database, self.path):
                    raise self._unusable("is damaged")
                yield database
        except sqlite3.Error as error:
            if _is_damage(error):
                raise self._unusable("is damaged") from error
            raise TagsproutError(
                f"Cannot use the log of answers: {error}.",
                "Check that the disk has room and the folder can be written.",
                self.path,
            ) from error

    def _unusable(self, state: str) -> TagsproutError:
        remedy = "Put it back, or restore a backup."
        if self.backup and self.backup.is_file():
            remedy = f"Restore it by copying its automatic backup, {self.backup}, to its place."
        return TagsproutError(f"The log of answers {state}.", remedy, self.path)


def _is_whole(database: sqlite3.Connection, path: Path) -> bool:
    """SQLite takes an empty file for a new database, and fills a cut last page with zeros."""
    tables = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'events'").fetchone()
    return bool(tables) and path.stat().st_size % database.execute(_PAGE_SIZE).fetchone()[0] == 0


def _is_sound(database: sqlite3.Connection) -> bool:
    return database.execute("PRAGMA quick_check").fetchone() == ("ok",)


def _is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)  # Bad UTF-8 has none.
    return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _follow(database: sqlite3.Connection, backup: Path, check: bool) -> bool:
    """Copy the events that the backup lacks, unless it is damaged or has others."""
    with closing(sqlite3.connect(backup, timeout=10)) as copy:
        try:
            # The log itself waits for the disk, and an answer should not wait twice.
            copy.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA}")
            if not _is_whole(copy, backup) or (check and not _is_sound(copy)):
                return False
            last = copy.execute("SELECT coalesce(max(position), 0), id FROM events").fetchone()
        except sqlite3.Error as error:
            if _is_damage(error):
                return False
            raise
        same = "SELECT 1 FROM events WHERE position = ? AND id = ?"
        if last[0] and not database.execute(same, last).fetchone():
            return False
        rows = database.execute("SELECT * FROM events WHERE position > ?", last[:1]).fetchall()
        with copy:
            copy.executemany("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?)", rows)
    return True


def _event(event_id: str, time: float, annotator: str, kind: Kind, text: str) -> Event:
    body = json.loads(text)
    entries = {
        word_key(word): Entry(tuple(tags), weights and tuple(weights))
        for word, (tags, weights) in body["entries"].items()
    }
    marks, replaces = tuple(map(Mark._make, body["marks"])), tuple(body["replaces"])
    return Event(kind, entries, marks, replaces, annotator, event_id, time, body.get("details", {}))


def _body(event: Event) -> str:
    entries = {word: (entry.tags, entry.weights) for word, entry in event.entries.items()}
    body = {"entries": entries, "marks": event.marks, "replaces": event.replaces}
    if event.details:
        body["details"] = event.details
    return json.dumps(body, ensure_ascii=False, separators=(",", ":"))
