"""Keeps an observed table's merged rows up to date as observations arrive.

A table's files have three roles. The `log` holds every observation, which exact merging and
earlier versions need. The `base` holds one merged row per key. The small `delta` holds merged rows
that supersede the base's, so that a few changes do not rewrite a large table. A batch that only
brings new keys is its own merge, and its one file serves as both log and base.
"""

import math
from collections.abc import Callable

from rumorgraph.schema import Table
from rumorgraph.store.latest import merge_query
from rumorgraph.store.snapshot import File, Role, Snapshot
from rumorgraph.store.sql import Database, scalar

# The delta is folded into the base once it has this share of the base's rows.
FOLD_SHARE = 0.1
SLICE_REPEATS = 125_000
FEW_SLICES = 3
SMALL_ROWS = 100_000
MAX_SMALL_FILES = 12


def absorb(
    db: Database, before: Snapshot, table: Table, batch: File, write: Callable[[str, Role], File]
) -> tuple[list[File], list[File]]:
    """Merge a new log file into the table. Returns the files to list and those to unlist."""
    key = ", ".join(table.key)
    log, base, delta = (before.of(table.name, role) for role in ("log", "base", "delta"))
    new = f"{before.scan([batch])} AS batch"

    def merged(observations: str, repeats: int) -> list[str]:
        """Merging text cannot spill to disk, so many repeated keys are merged in slices."""
        slices = max(1, math.ceil(repeats / SLICE_REPEATS))
        sliced = f"SELECT *, hash({key}) % {slices} AS slice FROM ({observations})"
        if slices > FEW_SLICES:  # sorted, a slice is read without the others
            sliced = f"FROM {before.scan([write(f'{sliced} ORDER BY slice', 'log')])}"
        return [
            merge_query(table, f"SELECT * EXCLUDE (slice) FROM ({sliced}) WHERE slice = {index}")
            for index in range(slices)
        ]

    # Two keys with one hash only send the batch down the slower path.
    repeats = batch.rows - scalar(db, f"SELECT count(DISTINCT hash({key})) FROM {new}")
    known = base and scalar(
        db,
        f"SELECT count(*) FROM (SELECT hash({key}) AS hashed FROM {before.scan(base + delta)})"
        f" WHERE hashed IN (SELECT hash({key}) FROM {new})",
    )
    if not known and not repeats:
        return [batch._replace(role="base")], []
    if not known:
        return [write(query, "base") for query in merged(before.observations([batch]), repeats)], []

    touched = f"{before.observations([*log, batch])} SEMI JOIN {new} USING ({key})"
    folding = batch.rows + _rows(delta) > FOLD_SHARE * _rows(base)
    role: Role = "base" if folding else "delta"
    queries = [f"({query})" for query in merged(touched, repeats + known)]
    if folding or delta:
        earlier = f"({before.merged(table)})" if folding else before.scan(delta)
        queries[0] += f" UNION ALL FROM {earlier} ANTI JOIN {new} USING ({key})"
    return [write(query, role) for query in queries], base + delta if folding else delta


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
