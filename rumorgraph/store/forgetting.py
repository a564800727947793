"""Forgets users and posts in every table file and version, and in the journal's replies."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from rumorgraph.schema import TABLES
from rumorgraph.store.redaction import affected, digest, name_gone, redact
from rumorgraph.store.snapshot import File
from rumorgraph.store.sql import arrow, scalar
from rumorgraph.store.store import Store
from rumorgraph.store.tasks.replies import Replies, purge
from rumorgraph.store.transaction import Transaction


@dataclass
class Found:
    """What a request to forget comes to."""

    ids: list[str]  # those asked for, their posts, and the reposts of those
    texts: list[str]  # every wording of them, to take out of caches
    posts: int
    users: int


def find(change: Transaction, ids: Iterable[str]) -> Found:
    db, before = change.db, change.before
    logs = {name: before.of(name, "log") for name in ("posts", "users", "stories")}
    name_gone(db, before, logs["posts"], ids)

    def values(table: str, key: str, sql: str) -> list[str]:
        if not logs[table]:
            return []
        query = f"""SELECT DISTINCT unnest([{sql}]) FROM {before.scan(logs[table])}
                    WHERE {key} IN (SELECT id FROM gone)"""
        return list(arrow(db, query)[0].drop_null().to_pylist())

    return Found(
        ids=arrow(db, "FROM gone")[0].to_pylist(),
        texts=values("posts", "post_id", "text")
        + values("users", "user_id", "description")
        + values("stories", "story_id", "title, text, concat_ws(' ', title, text)"),
        posts=len(values("posts", "post_id", "post_id")),
        users=len({*values("users", "user_id", "user_id"), *values("posts", "user_id", "user_id")}),
    )


def forget(
    change: Transaction,
    journal: sqlite3.Connection,
    found: Found,
    cause: str,
    suppress: list[str],
    exports: list[Any],
) -> None:
    """Add to the commit all that takes `found` out of the store. Call it after `find`."""
    db, before = change.db, change.before
    # Also the files that only a version keeps. `added = removed` marks one as never current.
    listed = journal.execute(
        'SELECT name, "table", role, rows, added, removed FROM files WHERE added IS NOT removed'
    ).fetchall()
    versions = journal.execute('SELECT name, "commit" FROM versions').fetchall()
    taken = dict.fromkeys((name for name, _ in versions), 0)
    copies: dict[str, File | None] = {}
    for *fields, added, removed in listed:
        file = File(*fields)
        if file.name not in copies:
            copies[file.name] = redact(db, before, file, change.write)
        if not (copy := copies[file.name]):
            continue
        change.execute(
            "UPDATE files SET added = ?1, removed = ?1 WHERE name = ?2 AND role = ?3",
            [change.number, file.name, file.role],
        )
        change.execute(
            "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)",
            [copy.name, file.table, file.role, copy.rows, added, removed],
        )
        table = TABLES[file.table]
        if versions and (table.derived or file.role == "log"):
            tally = db.sql(f"""
                SELECT {added if table.derived else '"commit"'} AS since, count(*)
                FROM {before.scan([file])} WHERE {affected(table)} GROUP BY since
            """).fetchall()
            for name, commit in versions:
                if not table.derived or removed is None or commit < removed:
                    taken[name] += sum(rows for since, rows in tally if since <= commit)

    db.register("barred", pa.table({"id": pa.array(suppress, pa.string())}))
    digests = db.sql(f"SELECT {digest('id')} FROM barred").fetchall()
    change.also(lambda j: j.executemany("INSERT OR IGNORE INTO suppressed VALUES (?)", digests))
    change.also(lambda j: purge(j, found.ids))
    if any(copies.values()):
        record = [
            change.number,
            cause,
            scalar(db, "SELECT count(*) FROM gone"),
            json.dumps(exports),
        ]
        change.execute("INSERT INTO redactions VALUES (?, ?, ?, ?, 0)", record)
        for name, rows in taken.items():
            if rows:
                change.execute("INSERT INTO redacted VALUES (?, ?, ?)", [name, change.number, rows])


def scrub(store: Store, patience: float) -> str | None:
    """Remove the last copies from the store's folder. Returns what keeps one alive, if anything."""
    store.sweep()
    with store.journal() as journal:
        if journal.execute("SELECT 1 FROM sqlite_master WHERE name = 'replies'").fetchone():
            Replies(journal, store.folder).sweep()
        # Deleted pages are zeroed, but the write-ahead log has their old content until it is reset.
        journal.execute(f"PRAGMA busy_timeout = {int(patience * 1000)}")
        if journal.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            return "a reader of the journal keeps its log from being cleared"
        query = 'SELECT 1 FROM files JOIN redactions ON removed <= "commit" AND added = removed'
        if journal.execute(query).fetchone():
            return "a reader still holds the old table files"
    return None
