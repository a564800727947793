"""Keeps an observed table's merged rows up to date as observations arrive.

A table's files have three roles. The `log` holds every observation, which exact merging and
earlier versions need. The `base` holds one merged row per key. The small `delta` holds merged rows
that supersede the base's, so that a few changes do not rewrite a large table. A batch that only
brings new keys is its own merge, and its one file serves as both log and base.
"""

from collections.abc import Callable

from rumorgraph.schema import Table
from rumorgraph.store.snapshot import File, Role, Snapshot
from rumorgraph.store.sql import Database, quoted, scalar

# The delta is folded into the base once it has this share of the base's rows.
FOLD_SHARE = 0.1

# One number that orders observations: by time, then by commit, then by place in the batch.
_RECENCY = '(epoch_us(observed_at)::HUGEINT * 4294967296 + "commit") * 4294967296 + file_row_number'


def merge_query(table: Table, observations: str) -> str:
    """SQL that merges observations column by column, the latest non-null value winning.

    `observations` is a query with the table's columns and `file_row_number`.
    """
    key = ", ".join(table.key)
    values = ", ".join(
        name if name in table.key
        else 'max("commit")' if name == "commit"
        else f"arg_max({quoted(name)}, recency)"
        for name in table.schema.names
    )  # fmt: skip
    # Aggregating text is slow, so keys that were seen once pass straight through.
    return f"""
        WITH seen AS NOT MATERIALIZED ({observations}),
        repeated AS MATERIALIZED (
            SELECT hash({key}) AS hashed FROM seen GROUP BY ALL HAVING count(*) > 1)
        SELECT * EXCLUDE (file_row_number) FROM seen ANTI JOIN repeated ON hash({key}) = hashed
        UNION ALL
        SELECT {values}
        FROM (SELECT *, {_RECENCY} AS recency FROM seen SEMI JOIN repeated ON hash({key}) = hashed)
        GROUP BY {key}
    """


def absorb(
    db: Database, before: Snapshot, table: Table, batch: File, write: Callable[[str, Role], File]
) -> tuple[list[File], list[File]]:
    """Merge a new log file into the table. Returns the files to list and those to unlist."""
    key = ", ".join(table.key)
    log, base, delta = (before.of(table.name, role) for role in ("log", "base", "delta"))
    new = f"{before.scan([batch])} AS batch"

    def observations(files: list[File]) -> str:
        return f"FROM {before.scan(files, ', file_row_number = true')}"

    known = base and scalar(
        db, f"SELECT count(*) FROM {before.scan(base + delta)} SEMI JOIN {new} USING ({key})"
    )
    if not known:
        # Two keys with one hash only send the batch down the slower path.
        if scalar(db, f"SELECT count(DISTINCT hash({key})) FROM {new}") == batch.rows:
            return [batch._replace(role="base")], []
        return [write(merge_query(table, observations([batch])), "base")], []

    touched = f"{observations([*log, batch])} SEMI JOIN {new} USING ({key})"
    changes = f"({merge_query(table, touched)})"
    if batch.rows + _rows(delta) > FOLD_SHARE * _rows(base):
        untouched = f"FROM ({before.merged(table)}) ANTI JOIN {new} USING ({key})"
        return [write(f"{untouched} UNION ALL {changes}", "base")], base + delta
    if delta:
        changes += f" UNION ALL FROM {before.scan(delta)} ANTI JOIN {new} USING ({key})"
    return [write(changes, "delta")], delta


def _rows(files: list[File]) -> int:
    return sum(file.rows for file in files)
