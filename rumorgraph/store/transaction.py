"""One commit: rows go to new files, and one journal transaction lists them all."""

import json
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeAlias
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from rumorgraph.files import sync
from rumorgraph.schema import TABLES, Table
from rumorgraph.store.journal import atomic
from rumorgraph.store.merge import absorb, compact
from rumorgraph.store.redaction import name_gone, redact, suppressed_in
from rumorgraph.store.snapshot import File, Role, Snapshot
from rumorgraph.store.sql import arrow, checksum, database, literal, scalar
from rumorgraph.store.tasks.replies import purge

Rows: TypeAlias = pa.Table | Sequence[Mapping[str, Any]]

SCRATCH = "scratch"
_ROW_GROUP = 122_880  # what DuckDB reads in one piece


class Transaction:
    """Rows are written to disk as they come, so memory does not grow with the commit."""

    def __init__(self, before: Snapshot, verb: str) -> None:
        self.before = before
        self.verb = verb
        self.number = before.commit + 1
        self.note: dict[str, Any] = {}  # kept with the commit, as JSON
        self._now = datetime.now(UTC)
        self.db = database(share=1 / 8)  # so that an import of any length stays small
        self._logs: dict[str, tuple[str, pq.ParquetWriter]] = {}
        self._observed: dict[str, int] = {}
        self._derived: dict[str, File] = {}
        self._written: set[str] = set()
        self._actions: list[Callable[[sqlite3.Connection], object]] = []

    @cached_property
    def scratch(self) -> Path:
        """A folder that a cluster's workers see too. It goes when the commit ends or is swept."""
        folder = self.before.folder.parent / SCRATCH / uuid4().hex
        folder.mkdir(parents=True)
        return folder

    def observe(self, name: str, rows: Rows, observed_at: datetime | None = None) -> None:
        """Record what a source said. Columns left out are unknown.

        `observed_at` is when it was true: now for a live reply, and for an archive the time at
        which it was made, so that it cannot override fresher data. Rows may carry their own.
        """
        table = TABLES[name]
        if table.derived:
            raise ValueError(f"{name} is derived: use replace")
        if not len(rows):
            return
        batch = conform(table, rows)
        for column, value in (("commit", self.number), ("observed_at", observed_at or self._now)):
            index = batch.schema.get_field_index(column)
            batch = batch.set_column(index, column, batch[column].fill_null(value))
        if name not in self._logs:
            file = _new_name(name)
            self._logs[name] = file, _writer(self.before, file, table)
        self._logs[name][1].write_table(batch, _ROW_GROUP)
        self._observed[name] = self._observed.get(name, 0) + len(batch)

    def replace(self, name: str, rows: Rows | pa.RecordBatchReader) -> None:
        """Make these the only rows of a derived table. Equal rows leave its file as it is."""
        table = TABLES[name]
        if not table.derived:
            raise ValueError(f"{name} is observed: use observe")
        if isinstance(rows, pa.RecordBatchReader):
            batches = (conform(table, pa.table(batch)) for batch in rows)
        else:
            order = [(column, "ascending") for column in table.key]
            batches = (conform(table, whole).sort_by(order) for whole in [rows])
        file = File(_new_name(name), name, "base", 0)
        with _writer(self.before, file.name, table) as writer:
            for batch in batches:
                writer.write_table(batch, _ROW_GROUP)
                file = file._replace(rows=file.rows + len(batch))
        new = f"FROM {self.before.scan([file])}"
        if (
            scalar(self.db, f"SELECT count(DISTINCT hash({', '.join(table.key)})) {new}")
            < file.rows
        ):
            raise ValueError(f"{name} has two rows with one key")
        if checksum(self.db, f"({new})") == checksum(self.db, f"({self.before.merged(table)})"):
            self._derived.pop(name, None)
        else:
            self._derived[name] = file

    def execute(self, statement: str, parameters: Sequence[Any] = ()) -> None:
        """Run SQL on the journal as part of this commit, such as marking replies as parsed."""
        self.also(lambda journal: journal.execute(statement, parameters))

    def also(self, action: Callable[[sqlite3.Connection], object]) -> None:
        """Call a function on the journal as part of this commit."""
        self._actions.append(action)

    @property
    def observed(self) -> dict[str, int]:
        """Observations so far, by table."""
        return dict(self._observed)

    def commit(self, journal: sqlite3.Connection) -> None:
        if not (self._logs or self._derived or self._actions):
            return
        batches, refused = self._screen(journal)
        added, removed = self._write_files(batches)
        for name in {file.name for file in added} | self._written:
            sync(self.before.folder / name)
        sync(self.before.folder)
        with atomic(journal):
            journal.execute(
                "INSERT INTO commits VALUES (?, ?, ?, ?)",
                [self.number, self._now.isoformat(), self.verb, json.dumps(self.note)],
            )
            journal.executemany(
                "INSERT INTO files VALUES (?, ?, ?, ?, ?, NULL)",
                [(*file, self.number) for file in added],
            )
            journal.executemany(
                "UPDATE files SET removed = ? WHERE name = ? AND role = ?",
                [(self.number, file.name, file.role) for file in removed],
            )
            for action in self._actions:
                action(journal)
            if refused:
                purge(journal, refused)

    def close(self) -> None:
        for _, writer in self._logs.values():
            with suppress(OSError):  # a full disk: the file is swept anyway
                writer.close()
        self.db.close()

    def write(self, table: str, query: str) -> tuple[str, int]:
        """Write a query's rows to a new file, to be listed by the caller: its name and rows."""
        name = _new_name(table)
        rows = scalar(self.db, f"COPY ({query}) TO {literal(self.before.folder / name)}")
        self._written.add(name)
        return name, rows

    def _screen(self, journal: sqlite3.Connection) -> tuple[list[File], list[str]]:
        """The new log files without what has been forgotten, and the ids that were taken out."""
        batches = []
        for name, (file, writer) in self._logs.items():
            writer.close()
            batches.append(File(file, name, "log", self._observed[name]))
        if not (ids := suppressed_in(self.db, journal, self.before, batches)):
            return batches, []
        name_gone(self.db, self.before, batches, ids)
        batches = [redact(self.db, self.before, batch, self.write) or batch for batch in batches]
        gone = arrow(self.db, "FROM gone")[0].to_pylist()
        return [batch for batch in batches if batch.rows], gone

    def _write_files(self, batches: list[File]) -> tuple[list[File], list[File]]:
        added: list[File] = []
        removed: list[File] = []
        for batch in batches:
            write = partial(self._copy, batch.table)
            listed, unlisted = absorb(self.db, self.before, TABLES[batch.table], batch, write)
            files = [*(file for file in self.before.files if file not in unlisted), batch, *listed]
            joined, small = compact(replace(self.before, files=tuple(files)), batch.table, write)
            added += [batch, *listed, *joined]
            removed += unlisted + small
        for name, file in self._derived.items():
            removed += self.before.of(name, "base")
            added += [file] if file.rows else []
        return added, removed

    def _copy(self, table: str, query: str, role: Role) -> File:
        name, rows = self.write(table, query)
        return File(name, table, role, rows)


def _new_name(table: str) -> str:
    return f"{table}-{uuid4().hex}.parquet"


def _writer(snapshot: Snapshot, name: str, table: Table) -> pq.ParquetWriter:
    return pq.ParquetWriter(snapshot.folder / name, table.schema, compression="snappy")


def conform(table: Table, rows: Rows) -> pa.Table:
    """The rows with exactly the table's columns and types."""
    given = set(rows.column_names) if isinstance(rows, pa.Table) else set().union(*rows)
    if unknown := given - (set(table.schema.names) - {"commit"}):
        raise ValueError(f"{table.name} has no column {sorted(unknown)}")
    if not isinstance(rows, pa.Table):
        present = pa.schema([field for field in table.schema if field.name in given])
        rows = pa.Table.from_pylist(list(rows), present)
    columns = [
        rows[field.name].cast(field.type)
        if field.name in given
        else pa.nulls(len(rows), field.type)
        for field in table.schema
    ]
    batch = pa.table(columns, schema=table.schema)
    if any(batch[column].null_count for column in table.key):
        raise ValueError(f"a row of {table.name} lacks part of its key {table.key}")
    return batch
