"""The tables as of one commit: a list of files, which any process can open."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from rumorgraph.schema import TABLES, VIEWS, Table
from rumorgraph.store.journal import last_commit
from rumorgraph.store.sql import Database, conformed, database, read_parquet

Role = Literal["log", "base", "delta"]


class File(NamedTuple):
    name: str
    table: str
    role: Role
    rows: int


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    commit: int
    files: tuple[File, ...]

    @classmethod
    def latest(cls, folder: Path, journal: sqlite3.Connection) -> "Snapshot":
        commit = last_commit(journal)
        listed = journal.execute(
            'SELECT name, "table", role, rows FROM files'
            " WHERE added <= ?1 AND (removed IS NULL OR removed > ?1) ORDER BY added, name",
            [commit],
        )
        return cls(folder, commit, tuple(File(*row) for row in listed))

    def of(self, table: str, role: Role) -> list[File]:
        return [file for file in self.files if file.table == table and file.role == role]

    def has(self, table: str) -> bool:
        """Whether anything is stored in the table, or in those behind a view."""
        names = VIEWS[table].reads if table in VIEWS else (table,)
        return any(file.table in names for file in self.files)

    def fingerprint(self, *tables: str) -> list[str]:
        """Changes whenever one of these stored tables does. Files are never changed in place."""
        return sorted({file.name for file in self.files if file.table in tables})

    def scan(self, files: list[File], options: str = "") -> str:
        return read_parquet((self.folder / file.name for file in files), options)

    def merged(self, table: Table) -> str:
        """SQL for one row per key, tombstones included."""
        base, delta = self.of(table.name, "base"), self.of(table.name, "delta")
        if not base:
            return f"SELECT {conformed(table.schema, ())} WHERE false"
        if not delta:
            return f"FROM {self.scan(base)}"
        return (
            f"FROM {self.scan(base)} ANTI JOIN {self.scan(delta)} AS delta"
            f" USING ({', '.join(table.key)}) UNION ALL FROM {self.scan(delta)}"
        )

    def connect(self) -> Database:
        """A database with a view of every table."""
        db = database()
        statements = []
        for name, table in TABLES.items():
            query = self.merged(table)
            if not table.derived:
                query = f"SELECT * EXCLUDE (deleted) FROM ({query}) WHERE deleted IS NOT true"
            statements.append(f"CREATE VIEW {name} AS {query}")
        statements += [f"CREATE VIEW {name} AS {view.query}" for name, view in VIEWS.items()]
        db.execute(";".join(statements))
        return db
