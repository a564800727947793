"""Keeps an observed table's merged rows up to date as observations arrive.

A table's files have three roles. The `log` holds every observation, which exact merging and
earlier versions need. The `base` holds one merged row per key. The small `delta` holds merged rows
that supersede the base's, so that a few changes do not rewrite a large table. A batch that only
brings new keys is its own merge, and its one file serves as both log and base.
"""

from collections.abc import Callable

from rumorgraph.schema import Table
from rumorgraph.store.latest import merge_query
from rumorgraph.store.snapshot import File, Role, Snapshot
from rumorgraph.store.sql import Database, scalar

# The delta is folded into the base once it has this share of the base's rows.
FOLD_SHARE = 0.1
SMALL_ROWS = 100_000
MAX_SMALL_FILES = 12


def absorb(
    db: Database, before: Snapshot, table: Table, batch: File, write: Callable[[str, Role], File]
) -> tuple[list[File], list[File]]:
    """Merge a new log file into the table. Returns the files to list and those to unlist."""
    key = ", ".join(table.key)
    log, base, delta = (before.of(table.name, role) for role in ("log", "base", "delta"))
    new = f"{before.scan([batch])} AS batch"

    known = base and scalar(
        db, f"SELECT count(*) FROM {before.scan(base + delta)} SEMI JOIN {new} USING ({key})"
    )
    if not known:
        # Two keys with one hash only send the batch down the slower path.
        if scalar(db, f"SELECT count(DISTINCT hash({key})) FROM {new}") == batch.rows:
            return [batch._replace(role="base")], []
        return [write(merge_query(table, before.observations([batch])), "base")], []

    touched = f"{before.observations([*log, batch])} SEMI JOIN {new} USING ({key})"
    changes = f"({merge_query(table, touched)})"
    if batch.rows + _rows(delta) > FOLD_SHARE * _rows(base):
        untouched = f"FROM ({before.merged(table)}) ANTI JOIN {new} USING ({key})"
        return [write(f"{untouched} UNION ALL {changes}", "base")], base + delta
    if delta:
        changes += f" UNION ALL FROM {before.scan(delta)} ANTI JOIN {new} USING ({key})"
    return [write(changes, "delta")], delta


def compact(
    listed: Snapshot, table: str, write: Callable[[str, Role], File]
) -> tuple[list[File], list[File]]:
    """Join a table's small files once there are many. Returns the files to list and to unlist."""
    added, removed = [], []
    for role in ("log", "base"):
        small = [file for file in listed.of(table, role) if file.rows < SMALL_ROWS]
        if len(small) > MAX_SMALL_FILES:
            added.append(write(f"FROM {listed.scan(small)}", role))  # rows keep their order
            removed += small
    return added, removed


def _rows(files: list[File]) -> int:
    return sum(file.rows for file in files)
