"""A workspace's stored state: the journal and the table files that it lists."""

import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rumorgraph.schema import TABLES
from rumorgraph.store import journal as journals
from rumorgraph.store.locks import oldest_reader, reader_lock, writer_lock
from rumorgraph.store.snapshot import Snapshot
from rumorgraph.store.sql import Database
from rumorgraph.store.transaction import SCRATCH, Transaction

_DERIVED = json.dumps([name for name, table in TABLES.items() if table.derived])


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.tables = folder / "tables"
        self.readers = folder / "readers"
        self._writing = False
        self._committing = False

    def journal(self) -> closing[sqlite3.Connection]:
        """A connection of the caller's own, to use in a `with`."""
        for folder in (self.tables, self.readers):
            folder.mkdir(parents=True, exist_ok=True)
        return closing(journals.connect(self.folder / "journal.sqlite"))

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """The latest commit. Its files stay on disk until the block ends, whoever writes."""
        with self.journal() as journal, reader_lock(self.readers, journals.last_commit(journal)):
            yield Snapshot.latest(self.tables, journal)

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """A database with a view of every table at the latest commit."""
        with self.snapshot() as snapshot, snapshot.connect() as db:
            yield db

    @contextmanager
    def writing(self, verb: str) -> Iterator[None]:
        """Hold the writer's lock. Verbs nest, as `run` calls `collect`."""
        if self._writing:
            yield
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        with writer_lock(self.folder, verb):
            self._writing = True
            try:
                self.sweep()
                yield
            finally:
                self._writing = False

    @contextmanager
    def transaction(self, verb: str) -> Iterator[Transaction]:
        """All that the block writes becomes one commit, or, if it raises, nothing does."""
        if self._committing:
            raise RuntimeError("transactions do not nest: both would claim one commit number")
        with self.writing(verb), self.journal() as journal:
            self._committing = True
            try:
                with closing(Transaction(Snapshot.latest(self.tables, journal), verb)) as change:
                    yield change
                    change.commit(journal)
            finally:
                self._committing = False
                self.sweep()

    def sweep(self) -> None:
        """Remove files that no commit lists (left by a crash) or that no reader can still need."""
        with self.journal() as journal:
            oldest = oldest_reader(self.readers)
            # Observed tables can be merged again for a version; its derived ones must be kept.
            journal.execute(
                """DELETE FROM files WHERE removed <= ? AND NOT (
                    "table" IN (SELECT value FROM json_each(?)) AND EXISTS (
                        SELECT 1 FROM versions WHERE added <= "commit" AND "commit" < removed))""",
                [journals.last_commit(journal) if oldest is None else oldest, _DERIVED],
            )
            listed = {name for (name,) in journal.execute("SELECT name FROM files")}
        for path in self.tables.glob(f"*-{'[0-9a-f]' * 32}.parquet"):
            if path.name not in listed:
                path.unlink()
        if not self._committing:
            shutil.rmtree(self.folder / SCRATCH, ignore_errors=True)
