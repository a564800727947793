"""One commit: rows go to new files, and one journal transaction lists them all."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from rumorgraph.files import sync
from rumorgraph.schema import TABLES, Table
from rumorgraph.store.journal import atomic
from rumorgraph.store.merge import absorb
from rumorgraph.store.snapshot import File, Role, Snapshot
from rumorgraph.store.sql import arrow, database, literal, scalar

Rows = pa.Table | Sequence[Mapping[str, Any]]

_ROW_GROUP = 122_880  # what DuckDB reads in one piece


class Transaction:
    """Rows are written to disk as they come, so memory does not grow with the commit."""

    def __init__(self, before: Snapshot, verb: str) -> None:
        self.before = before
        self.verb = verb
        self.number = before.commit + 1
        self.note: dict[str, Any] = {}  # kept with the commit, as JSON
        self._now = datetime.now(UTC)
        self._db = database()
        self._logs: dict[str, tuple[str, pq.ParquetWriter]] = {}
        self._observed: dict[str, int] = {}
        self._derived: dict[str, pa.Table] = {}
        self._statements: list[tuple[str, Sequence[Any]]] = []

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
        batch = _conform(table, rows)
        for column, value in (("commit", self.number), ("observed_at", observed_at or self._now)):
            index = batch.schema.get_field_index(column)
            batch = batch.set_column(index, column, batch[column].fill_null(value))
        if name not in self._logs:
            file = _new_name(name)
            self._logs[name] = file, _writer(self.before, file, table)
        self._logs[name][1].write_table(batch, _ROW_GROUP)
        self._observed[name] = self._observed.get(name, 0) + len(batch)

    def replace(self, name: str, rows: Rows) -> None:
        """Make these the only rows of a derived table. Equal rows leave its file as it is."""
        table = TABLES[name]
        if not table.derived:
            raise ValueError(f"{name} is observed: use observe")
        batch = _conform(table, rows).sort_by([(column, "ascending") for column in table.key])
        if len(batch.group_by(list(table.key)).aggregate([])) < len(batch):
            raise ValueError(f"{name} has two rows with one key")
        stored = arrow(self._db, self.before.merged(table)).cast(table.schema)
        if stored.equals(batch):
            self._derived.pop(name, None)
        else:
            self._derived[name] = batch

    def execute(self, statement: str, parameters: Sequence[Any] = ()) -> None:
        """Run SQL on the journal as part of this commit, such as marking replies as parsed."""
        self._statements.append((statement, parameters))

    @property
    def observed(self) -> dict[str, int]:
        """Observations so far, by table."""
        return dict(self._observed)

    def commit(self, journal: sqlite3.Connection) -> None:
        if not (self._logs or self._derived or self._statements):
            return
        added, removed = self._write_files()
        for name in {file.name for file in added}:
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
            for statement, parameters in self._statements:
                journal.execute(statement, parameters)

    def close(self) -> None:
        for _, writer in self._logs.values():
            writer.close()
        self._db.close()

    def _write_files(self) -> tuple[list[File], list[File]]:
        added: list[File] = []
        removed: list[File] = []
        for name, (file, writer) in self._logs.items():
            writer.close()
            batch = File(file, name, "log", self._observed[name])
            write = partial(self._copy, name)
            listed, unlisted = absorb(self._db, self.before, TABLES[name], batch, write)
            added += [batch, *listed]
            removed += unlisted
        for name, rows in self._derived.items():
            removed += self.before.of(name, "base")
            if len(rows):
                added.append(File(_new_name(name), name, "base", len(rows)))
                with _writer(self.before, added[-1].name, TABLES[name]) as writer:
                    writer.write_table(rows, _ROW_GROUP)
        return added, removed

    def _copy(self, table: str, query: str, role: Role) -> File:
        name = _new_name(table)
        path = literal(self.before.folder / name)
        return File(name, table, role, scalar(self._db, f"COPY ({query}) TO {path}"))


def _new_name(table: str) -> str:
    return f"{table}-{uuid4().hex}.parquet"


def _writer(snapshot: Snapshot, name: str, table: Table) -> pq.ParquetWriter:
    return pq.ParquetWriter(snapshot.folder / name, table.schema, compression="snappy")


def _conform(table: Table, rows: Rows) -> pa.Table:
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
