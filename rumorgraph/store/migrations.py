"""The steps that bring a workspace's journal to the current stored format.

A new workspace takes every step, and an older one those it lacks. The format is the number of
steps taken. Once released, a step never changes: a change of format is one more step.
"""

import sqlite3
from collections.abc import Callable
from pathlib import Path

# A step runs inside one journal transaction. It may write new table files into the store's folder
# and list them; like any writer, it never changes a file in place.
Step = Callable[[sqlite3.Connection, Path], None]

_FIRST = [
    """CREATE TABLE commits (
        number INTEGER PRIMARY KEY, at TEXT NOT NULL, verb TEXT NOT NULL, note TEXT NOT NULL)""",
    # A file can be listed in two roles: see store/merge.py.
    """CREATE TABLE files (
        name TEXT NOT NULL, "table" TEXT NOT NULL, role TEXT NOT NULL, rows INTEGER NOT NULL,
        added INTEGER NOT NULL, removed INTEGER, PRIMARY KEY (name, role))""",
    """CREATE TABLE imports (
        digest TEXT PRIMARY KEY, format TEXT NOT NULL, "commit" INTEGER NOT NULL)""",
    # `models` and `checksums` are JSON. A frozen version's test stories stay test stories.
    """CREATE TABLE versions (
        name TEXT PRIMARY KEY, "commit" INTEGER NOT NULL, at TEXT NOT NULL, recipe TEXT NOT NULL,
        models TEXT NOT NULL, checksums TEXT NOT NULL, frozen INTEGER NOT NULL)""",
    # `exports` is JSON. `finished` is 0 until no file of the workspace holds the content.
    """CREATE TABLE redactions (
        "commit" INTEGER PRIMARY KEY, cause TEXT NOT NULL, ids INTEGER NOT NULL,
        exports TEXT NOT NULL, finished INTEGER NOT NULL DEFAULT 0)""",
    # What each redaction took from each version.
    """CREATE TABLE redacted (
        version TEXT NOT NULL, "commit" INTEGER NOT NULL, rows INTEGER NOT NULL,
        PRIMARY KEY (version, "commit"))""",
    "CREATE TABLE suppressed (digest INTEGER PRIMARY KEY)",
]


def _first(journal: sqlite3.Connection, store: Path) -> None:
    for statement in _FIRST:
        journal.execute(statement)


STEPS: list[Step] = [_first]
