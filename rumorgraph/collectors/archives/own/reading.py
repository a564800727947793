"""The rows of the user's tables, a batch at a time."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.collectors.archives.job import Job
from rumorgraph.schema import TABLES
from rumorgraph.tabular import Layout

_TABLE_FILES = [
    f"*.{suffix}{packed}"
    for suffix in ("csv", "tsv", "xlsx", "xls", "ods", "jsonl", "ndjson", "parquet")
    for packed in ("", ".gz")
]
_ON_A_PLATFORM = (
    "post_id", "user_id", "parent_id", "repost_of", "quoted_id", "root_id", "follower_id",
    "followee_id",
)  # fmt: skip


def tables(job: Job, layout: Layout) -> tuple[list[Path], Layout]:
    """The job's files, and the layout with the user's map."""
    if not (paths := job.files(*_TABLE_FILES)):
        raise job.not_found("a CSV, TSV, xlsx, JSON Lines or Parquet file")
    return paths, replace(layout, map=job.options.map, from_user=True)


def batches(job: Job, layout: Layout) -> Iterator[pa.Table]:
    """From all the job's files, with the platform's prefix on ids that have none."""
    paths, layout = tables(job, layout)
    found = 0
    for path in paths:
        for rows in filter(len, job.batches(path, layout)):
            found += len(rows)
            yield _prefixed(rows.drop_columns("line"), job.options.platform)
    if not found:
        raise job.not_found("at least one good row under the header")


def with_columns(rows: pa.Table, **columns: pa.ChunkedArray) -> pa.Table:
    """The rows with these columns added or replaced."""
    return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | columns)


def columns_of(table: str, rows: pa.Table) -> pa.Table:
    """Those that the workspace's table has."""
    return rows.select([name for name in TABLES[table].columns if name in rows.column_names])


def _prefixed(rows: pa.Table, platform: str | None) -> pa.Table:
    prefix = f"{platform}:"
    for name in _ON_A_PLATFORM if platform else ():
        if name in rows.column_names and rows[name].null_count < len(rows):
            ids = pc.binary_join_element_wise(prefix, rows[name], "")
            has_prefix = pc.starts_with(rows[name], prefix)
            if pc.any(has_prefix).as_py():
                ids = pc.if_else(has_prefix, rows[name], ids)
            rows = with_columns(rows, **{name: ids})
    return rows
