"""Forgets users and posts in every table file and version, and in the journal's replies."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pyarrow as pa

from rumorgraph.progress import track
from rumorgraph.schema import TABLES
from rumorgraph.schema.ids import REPOST
from rumorgraph.store.redaction import AFFECTED, GONE, digest, name_gone, redact
from rumorgraph.store.snapshot import File, Snapshot
from rumorgraph.store.sql import arrow, database
from rumorgraph.store.store import Store
from rumorgraph.store.tasks import tables
from rumorgraph.store.tasks.replies import Replies, purge
from rumorgraph.store.transaction import Transaction

# What is read of the rows that go: the column that finds them, their user, and their wordings.
_WORDS = {
    "posts": ("post_id", "user_id", "text"),
    "users": ("user_id", "user_id", "description"),
    "stories": ("coalesce(post_id, story_id)", "NULL", "title, text, concat_ws(' ', title, text)"),
}


@dataclass
class Found:
    """What a request to forget comes to."""

    ids: list[str]  # those asked for, their posts, and the reposts of those
    unknown: list[str]  # those asked for that no post or profile has
    texts: Iterable[str]  # every wording of them, to take out of caches
    posts: int
    users: int


def tombstones(snapshot: Snapshot) -> dict[str, bool]:
    """The users and posts that their source has deleted, and whether each can come back."""
    with database() as db:
        posts, users = (snapshot.merged(TABLES[name]) for name in ("posts", "users"))
        query = f"""
            WITH hidden AS (
                SELECT subject FROM ({snapshot.merged(TABLES["fetches"])})
                WHERE outcome IN ('deactivated', 'suspended', 'protected'))
            SELECT id, coalesce(id IN (FROM hidden) OR user_id IN (FROM hidden), false)
                OR contains(id, '{REPOST}')
            FROM (SELECT post_id AS id, user_id FROM ({posts}) WHERE deleted
                  UNION ALL SELECT user_id, user_id FROM ({users}) WHERE deleted)
        """
        return dict(db.execute(query).fetchall())


def find(change: Transaction, ids: Iterable[str]) -> Found:
    db, before = change.db, change.before
    name_gone(db, before, before.of("posts", "log"), ids)
    db.execute('CREATE TEMP TABLE held ("table" TEXT, id TEXT, user_id TEXT, texts TEXT[])')
    for table, (key, user, texts) in _WORDS.items():
        if log := before.of(table, "log"):
            db.execute(f"""INSERT INTO held SELECT '{table}', {key}, {user}, [{texts}]
                           FROM {before.scan(log)} WHERE {key} {GONE}""")

    def texts_held() -> Iterator[str]:
        for batch in db.sql("SELECT unnest(texts) FROM held").to_arrow_reader(10_000):
            yield from set(batch[0].drop_null().to_pylist())

    posts, users = db.execute("""
        SELECT count(DISTINCT id) FILTER ("table" = 'posts'),
            count(DISTINCT user_id) FILTER (user_id IN (FROM named))
        FROM held
    """).fetchall()[0]
    unknown = "FROM named EXCEPT SELECT unnest([id, user_id]) FROM held ORDER BY 1"
    gone, absent = (arrow(db, query)[0].to_pylist() for query in ("FROM gone", unknown))
    return Found(gone, absent, texts_held(), posts, users)


def forget(
    change: Transaction,
    journal: sqlite3.Connection,
    found: Found,
    exports: list[Any],
    deleted: dict[str, bool] | None = None,
) -> None:
    """Add to the commit all that takes `found` out of the store. Call it after `find`.

    `deleted` is what `tombstones` gave. Without it this is a request, which erases the ids too.
    """
    db = change.db
    db.execute(f"CREATE TEMP TABLE erased AS FROM gone WHERE {deleted is None}")
    for_good = [id_ for id_, may_return in (deleted or {}).items() if not may_return]
    db.register("for_good", pa.table({"id": pa.array(for_good, pa.string())}))
    digests = db.execute(f"""
        SELECT {digest("id")} FROM (FROM for_good UNION ALL FROM erased)
        UNION ALL SELECT {digest("id", erased=True)} FROM erased ORDER BY 1
    """).fetchall()
    change.also(lambda j: j.executemany("INSERT OR IGNORE INTO suppressed VALUES (?)", digests))
    change.also(lambda j: purge(j, found.ids))
    if deleted is None:
        # A story keeps its id, and with it the record of what was fetched for it.
        query = """FROM erased EXCEPT SELECT id FROM held WHERE "table" = 'stories'"""
        erased = arrow(db, query)[0].to_pylist()
        change.also(lambda j: _erase_from_tasks(j, erased))
    if (taken := _redact_files(change, journal)) is None:
        return
    cause = "a request" if deleted is None else "deleted at the source"
    record = [change.number, cause, len(found.ids), json.dumps(exports)]
    change.execute("INSERT INTO redactions VALUES (?, ?, ?, ?, 0)", record)
    for version, rows in taken.items():
        if rows:
            change.execute("INSERT INTO redacted VALUES (?, ?, ?)", [version, change.number, rows])


def _redact_files(change: Transaction, journal: sqlite3.Connection) -> dict[str, int] | None:
    """The rows that each version loses or has changed. None if no file held any."""
    db, before = change.db, change.before
    # Also the files that only a version keeps. `added = removed` marks one as never current.
    listed = journal.execute(
        'SELECT name, "table", rows, role, added, removed FROM files WHERE added IS NOT removed'
        " ORDER BY name"
    ).fetchall()
    versions = dict(journal.execute('SELECT name, "commit" FROM versions'))
    taken, changed = dict.fromkeys(versions, 0), False
    for (name, table, rows), listings in groupby(track(listed, "Purging"), lambda row: row[:3]):
        file, derived = File(name, table, "log", rows), TABLES[table].derived
        if not (copy := redact(db, before, file, change.write)):
            continue
        changed = True
        change.execute(
            "UPDATE files SET added = ?1, removed = ?1 WHERE name = ?2", [change.number, name]
        )
        for *_, role, added, removed in listings:
            change.execute(
                "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)",
                [copy.name, table, role, copy.rows, added, removed],
            )
            if versions and (derived or role == "log"):
                tally = db.execute(f"""
                    SELECT {added if derived else '"commit"'} AS since, count(*)
                    {before.observations([file])} WHERE {AFFECTED} GROUP BY since
                """).fetchall()
                for version, commit in versions.items():
                    if not derived or removed is None or commit < removed:
                        taken[version] += sum(count for since, count in tally if since <= commit)
    return taken if changed else None


def _erase_from_tasks(journal: sqlite3.Connection, ids: Collection[str]) -> None:
    """Drop the tasks about these ids, and take the ids out of what other tasks ask."""
    if not (ids and tables.exist(journal)):
        return
    among, listed, erased = "IN (SELECT value FROM json_each(?))", [json.dumps(ids)], set(ids)
    jobs = journal.execute(f"DELETE FROM tasks WHERE subject {among} RETURNING job", listed)
    journal.executemany(
        "DELETE FROM jobs WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM tasks WHERE job = ?1)",
        set(jobs),
    )

    def without(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: without(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [without(item) for item in value if item is None or without(item) is not None]
        return None if value in erased else value

    query = f"SELECT DISTINCT tasks.rowid, args FROM tasks, json_tree(args) WHERE atom {among}"
    for row, args in journal.execute(query, listed).fetchall():
        left = json.dumps(without(json.loads(args)))
        journal.execute("UPDATE tasks SET args = ? WHERE rowid = ?", [left, row])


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
