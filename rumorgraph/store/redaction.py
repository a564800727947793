"""Takes users and posts out of table files, and keeps them from coming back.

A forgotten id is kept only as a digest. Others' posts still name it as their parent, and `fetches`
keeps its outcome, so that their trees keep their shape and it is not asked for again.
"""

import sqlite3
from collections.abc import Callable, Iterable, Sequence

import pyarrow as pa

from rumorgraph.schema import TABLES, Table
from rumorgraph.store.snapshot import File, Snapshot
from rumorgraph.store.sql import Database, arrow, quoted, scalar

# A row goes when one of these columns names something that is forgotten.
_NAMING = ("post_id", "user_id", "follower_id", "followee_id", "node_id", "source_id", "target_id")
# A story that is a forgotten post keeps its place, its label and its side, and loses its content.
_KEPT = {"stories", "splits", "published_splits"}
_CONTENT = ("title", "text", "author", "publisher", "topics", "image_url", "links")
_GONE = "IN (SELECT id FROM gone)"


def digest(column: str) -> str:
    """SQL for an id's entry in the suppression list."""
    return f"(md5_number_lower({column}) >> 1)::BIGINT"


def name_gone(db: Database, snapshot: Snapshot, files: Sequence[File], ids: Iterable[str]) -> None:
    """Make the table `gone`: these ids, the posts of these users, and the reposts of all those."""
    db.register("named", pa.table({"id": pa.array(list(ids), pa.string())}))
    db.execute("CREATE OR REPLACE TEMP TABLE gone AS SELECT DISTINCT id FROM named")
    if posts := [file for file in files if file.table == "posts"]:
        for condition in (f"user_id {_GONE}", f"kind = 'repost' AND parent_id {_GONE}"):
            db.execute(
                f"INSERT INTO gone SELECT post_id FROM {snapshot.scan(posts)} WHERE {condition}"
                " EXCEPT FROM gone"
            )


def suppressed_in(
    db: Database, journal: sqlite3.Connection, snapshot: Snapshot, files: Sequence[File]
) -> list[str]:
    """The ids in these files that are on the suppression list."""
    named = [
        f"SELECT {column} AS id FROM {snapshot.scan([file])}"
        for file in files
        for column in TABLES[file.table].columns
        if column in _NAMING or (file.table, column) == ("posts", "parent_id")
    ] + [
        f"SELECT unnest(mentions) AS id FROM {snapshot.scan([file])}"
        for file in files
        if file.table == "posts"
    ]
    digests = [found for (found,) in journal.execute("SELECT digest FROM suppressed")]
    if not digests or not named:
        return []
    db.register("suppressed", pa.table({"digest": digests}))
    query = f"""
        SELECT DISTINCT id FROM ({" UNION ALL ".join(named)})
        WHERE {digest("id")} IN (SELECT digest FROM suppressed)
    """
    return list(arrow(db, query)[0].to_pylist())


def redact(
    db: Database, snapshot: Snapshot, file: File, write: Callable[[str, str], tuple[str, int]]
) -> File | None:
    """A copy of the file without what the table `gone` names, or None if it holds none of it."""
    table = TABLES[file.table]
    rows = f"FROM {snapshot.scan([file])}"
    if not scalar(db, f"SELECT count(*) {rows} WHERE {affected(table)}"):
        return None
    changed = {}
    if table.name == "stories":
        changed = {name: f"if(story_id {_GONE}, NULL, {quoted(name)})" for name in _CONTENT}
    elif table.name == "posts":
        # Few rows name anyone who is gone, so only those look through the list.
        others = "list_filter(mentions, lambda id: NOT list_contains(getvariable('gone'), id))"
        changed = {"mentions": others}
        db.execute(f"""
            SET VARIABLE gone = (SELECT coalesce(list(DISTINCT id), []) FROM (
                SELECT unnest(mentions) AS id {rows}) WHERE id {_GONE})
        """)
    columns = ", ".join(f"{changed.get(n, quoted(n))} AS {quoted(n)}" for n in table.schema.names)
    # Merging relies on the rows' order, which a join does not keep.
    query = f"""
        SELECT {columns} {snapshot.observations([file])}
        WHERE NOT ({_dropped(table)}) ORDER BY file_row_number
    """
    name, count = write(file.table, query)
    return file._replace(name=name, rows=count)


def affected(table: Table) -> str:
    """SQL that is true of the rows that a redaction drops or changes."""
    if table.name == "stories":
        filled = " OR ".join(f"{quoted(name)} IS NOT NULL" for name in _CONTENT)
        return f"story_id {_GONE} AND ({filled})"
    if table.name == "posts":
        mentioning = f"EXISTS (SELECT 1 FROM unnest(mentions) AS named(id) WHERE id {_GONE})"
        return f"{_dropped(table)} OR {mentioning}"
    return _dropped(table)


def _dropped(table: Table) -> str:
    naming = ("story_id",) if table.name == "images" else _NAMING
    columns = [] if table.name in _KEPT else [name for name in table.columns if name in naming]
    return " OR ".join(f"coalesce({name} {_GONE}, false)" for name in columns) or "false"
