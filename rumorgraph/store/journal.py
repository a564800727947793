"""The SQLite journal: the one place where a change to the workspace becomes true."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rumorgraph.errors import WorkspaceError
from rumorgraph.store.migrations import STEPS


def connect(path: Path) -> sqlite3.Connection:
    """Open the journal in autocommit mode, creating or migrating it first if need be."""
    journal = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    try:
        journal.execute("PRAGMA secure_delete = ON")
        if _format(journal) < len(STEPS):
            _migrate(journal, path.parent)
        if (found := _format(journal)) > len(STEPS):
            raise WorkspaceError(
                f"This workspace has stored format {found}, and this release reads up to "
                f"{len(STEPS)}. Upgrade rumorgraph."
            )
    except BaseException as error:
        journal.close()
        if isinstance(error, sqlite3.DatabaseError):
            raise WorkspaceError(f"Cannot open the journal {path}: {error}.") from error
        raise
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


def _migrate(journal: sqlite3.Connection, store: Path) -> None:
    journal.execute("PRAGMA journal_mode = WAL")
    with atomic(journal):
        # Read again under the lock: another process may have been first.
        for number, step in list(enumerate(STEPS, 1))[_format(journal) :]:
            step(journal, store)
            journal.execute(f"PRAGMA user_version = {number}")
