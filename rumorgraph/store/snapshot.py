"""The tables as of one commit: a list of files, which any process can open."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from rumorgraph.schema import TABLES, VIEWS, Table
from rumorgraph.store.journal import last_commit
from rumorgraph.store.latest import merge_query
from rumorgraph.store.sql import Database, conformed, database, read_parquet

Role = Literal["log", "base", "delta"]


class File(NamedTuple):
    name: str
    table: str
    role: Role
    rows: int


def listed_at(journal: sqlite3.Connection, commit: int) -> tuple[File, ...]:
    listed = journal.execute(
        'SELECT name, "table", role, rows FROM files'
        " WHERE added <= ?1 AND (removed IS NULL OR removed > ?1) ORDER BY added, name",
        [commit],
    )
    return tuple(File(*row) for row in listed)


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    commit: int
    files: tuple[File, ...]
    redactions: int = 0  # how many the files have been through
    past: str | None = None  # for an earlier state: SQL that selects its observations

    @classmethod
    def latest(cls, folder: Path, journal: sqlite3.Connection) -> "Snapshot":
        commit = last_commit(journal)
        query = 'SELECT count(*) FROM redactions WHERE "commit" <= ?'
        (redactions,) = journal.execute(query, [commit]).fetchone()
        return cls(folder, commit, listed_at(journal, commit), redactions)

    def of(self, table: str, role: Role) -> list[File]:
        return [file for file in self.files if file.table == table and file.role == role]

    def has(self, table: str) -> bool:
        """Whether anything is stored in the table, or in those behind a view."""
        names = VIEWS[table].reads if table in VIEWS else (table,)
        return any(file.table in names for file in self.files)

    def fingerprint(self, *tables: str) -> list[str]:
        """Changes whenever one of these stored tables does. Files are never changed in place."""
        names = {file.name for file in self.files if file.table in tables}
        return [*sorted(names), self.past or ""]

    def scan(self, files: list[File], options: str = "") -> str:
        return read_parquet((self.folder / file.name for file in files), options)

    def observations(self, files: list[File]) -> str:
        """SQL for the rows of log files, as `merge_query` takes them."""
        return f"FROM {self.scan(files, ', file_row_number = true')}"

    def merged(self, table: Table) -> str:
        """SQL for one row per key, tombstones included."""
        base, delta = self.of(table.name, "base"), self.of(table.name, "delta")
        if not base:
            return f"SELECT {conformed(table.schema, ())} WHERE false"
        key, now = ", ".join(table.key), f"FROM {self.scan(base)}"
        if delta:
            now += f" ANTI JOIN {self.scan(delta)} AS delta USING ({key})"
            now += f" UNION ALL FROM {self.scan(delta)}"
        if not self.past or table.derived:
            return now
        # A merged row has its key's last commit and time, so only later ones need merging again.
        later = f"SELECT {key} FROM ({now}) WHERE NOT ({self.past})"
        log = self.observations(self.of(table.name, "log"))
        seen = f"{log} SEMI JOIN ({later}) AS later USING ({key}) WHERE {self.past}"
        return f"FROM ({now}) WHERE {self.past} UNION ALL ({merge_query(table, seen)})"

    def connect(self) -> Database:
        """A database with a view of every table."""
        db = database()
        self.attach(db)
        return db

    def attach(self, db: Database) -> None:
        """Make a view of every table in the database's current schema."""
        statements = []
        for name, table in TABLES.items():
            query = self.merged(table)
            if not table.derived:
                query = f"SELECT * EXCLUDE (deleted) FROM ({query}) WHERE deleted IS NOT true"
            statements.append(f"CREATE VIEW {name} AS {query}")
        statements += [f"CREATE VIEW {name} AS {view.query}" for name, view in VIEWS.items()]
        db.execute(";".join(statements))
