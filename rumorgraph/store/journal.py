"""The SQLite journal: the one place where a change to the workspace becomes true."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rumorgraph.errors import WorkspaceError

FORMAT = 1

_TABLES = [
    """CREATE TABLE commits (
        number INTEGER PRIMARY KEY, at TEXT NOT NULL, verb TEXT NOT NULL, note TEXT NOT NULL)""",
    # A file can be listed in two roles: see store/merge.py.
    """CREATE TABLE files (
        name TEXT NOT NULL, "table" TEXT NOT NULL, role TEXT NOT NULL, rows INTEGER NOT NULL,
        added INTEGER NOT NULL, removed INTEGER, PRIMARY KEY (name, role))""",
    """CREATE TABLE imports (
        digest TEXT PRIMARY KEY, format TEXT NOT NULL, "commit" INTEGER NOT NULL)""",
]


def connect(path: Path) -> sqlite3.Connection:
    """Open the journal in autocommit mode, creating it if it is new."""
    journal = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    try:
        found = _format(journal) or _create(journal)
    except sqlite3.DatabaseError as error:
        journal.close()
        raise WorkspaceError(f"Cannot read the journal {path}: {error}.") from error
    if found > FORMAT:
        journal.close()
        raise WorkspaceError(
            f"This workspace has stored format {found}, and this release reads up to {FORMAT}. "
            "Upgrade rumorgraph."
        )
    journal.execute("PRAGMA secure_delete = ON")
    return journal


@contextmanager
def atomic(journal: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    """Everything written inside is kept, or nothing."""
    journal.execute("BEGIN IMMEDIATE")
    with journal:
        yield journal


def last_commit(journal: sqlite3.Connection) -> int:
    return int(journal.execute("SELECT coalesce(max(number), 0) FROM commits").fetchone()[0])


def _format(journal: sqlite3.Connection) -> int:
    return int(journal.execute("PRAGMA user_version").fetchone()[0])


def _create(journal: sqlite3.Connection) -> int:
    journal.execute("PRAGMA journal_mode = WAL")
    with atomic(journal):
        if not _format(journal):  # another process may have been first
            for statement in _TABLES:
                journal.execute(statement)
            journal.execute(f"PRAGMA user_version = {FORMAT}")
    return _format(journal)
