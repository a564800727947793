"""The journal's tables for collection. Times are epoch seconds, and money is in millionths."""

import sqlite3

from rumorgraph.store.journal import atomic

_TABLES = [
    # `trail` holds digests of recent cursors, and `empty` counts the empty pages in a row.
    """CREATE TABLE jobs (
        id INTEGER PRIMARY KEY, service TEXT NOT NULL, kind TEXT NOT NULL, turn INTEGER NOT NULL,
        open INTEGER NOT NULL DEFAULT 1, cursor BLOB, memo BLOB, trail BLOB,
        pages INTEGER NOT NULL DEFAULT 0, empty INTEGER NOT NULL DEFAULT 0,
        found INTEGER NOT NULL DEFAULT 0, failed_runs INTEGER NOT NULL DEFAULT 0,
        started_at REAL)""",
    "CREATE INDEX open_jobs ON jobs (service) WHERE open",
    # `written` is 0 from a task's end until its row in `fetches` is committed.
    """CREATE TABLE tasks (
        service TEXT NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL, part TEXT NOT NULL,
        job INTEGER NOT NULL, args TEXT NOT NULL, story TEXT NOT NULL, label TEXT NOT NULL,
        "limit" INTEGER, reported INTEGER, collected INTEGER NOT NULL DEFAULT 0,
        outcome TEXT, detail TEXT, complete INTEGER, finished_at REAL,
        written INTEGER NOT NULL DEFAULT 1, UNIQUE (service, kind, subject, part))""",
    "CREATE INDEX tasks_by_job ON tasks (job)",
    "CREATE INDEX unwritten_tasks ON tasks (service) WHERE NOT written",
    # `head` is the job as it was asked and the reply's status and headers. A large body is a file.
    """CREATE TABLE replies (
        id INTEGER PRIMARY KEY AUTOINCREMENT, service TEXT NOT NULL, job INTEGER NOT NULL,
        at REAL NOT NULL, head BLOB NOT NULL, body BLOB NOT NULL, file TEXT)""",
    "CREATE INDEX downloaded ON replies (job) WHERE file IS NOT NULL",
    # The last reply of each service whose rows are in the tables.
    "CREATE TABLE parsed (service TEXT PRIMARY KEY, reply INTEGER NOT NULL)",
    # `name` is a digest of a user's or post's id.
    """CREATE TABLE mentions (
        name INTEGER NOT NULL, reply INTEGER NOT NULL, PRIMARY KEY (name, reply)) WITHOUT ROWID""",
    """CREATE TABLE spend (
        id INTEGER PRIMARY KEY, service TEXT NOT NULL, label TEXT NOT NULL, job INTEGER NOT NULL,
        month TEXT NOT NULL, amount INTEGER NOT NULL, settled INTEGER NOT NULL DEFAULT 0)""",
    # Where a stream resumes, and which refresh is under way.
    "CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
]


def exist(journal: sqlite3.Connection) -> bool:
    return bool(journal.execute("SELECT 1 FROM sqlite_master WHERE name = 'jobs'").fetchone())


def create(journal: sqlite3.Connection) -> None:
    """A workspace that only imports never has these."""
    if not exist(journal):
        with atomic(journal):
            for statement in _TABLES:
                journal.execute(statement)


def mark(journal: sqlite3.Connection, name: str) -> str | None:
    found = journal.execute("SELECT value FROM marks WHERE name = ?", [name]).fetchone()
    return found[0] if found else None


SET_MARK = "INSERT OR REPLACE INTO marks VALUES (?, ?)"
