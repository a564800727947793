"""DuckDB connections, and the pieces of SQL that name files and columns."""

from collections.abc import Iterable
from glob import escape
from pathlib import Path
from tempfile import gettempdir
from typing import Any
from uuid import uuid4

import duckdb
import pyarrow as pa

from rumorgraph import resources
from rumorgraph.schema.table import BYTES, COUNT, FLAG, NUMBER, TEXT, TEXTS, TIME, VECTOR

_LEAST_MEMORY = 400 * resources.MB

Database = duckdb.DuckDBPyConnection

TYPES: dict[pa.DataType, str] = {
    TEXT: "VARCHAR",
    TEXTS: "VARCHAR[]",
    COUNT: "BIGINT",
    NUMBER: "DOUBLE",
    VECTOR: "DOUBLE[]",
    BYTES: "BLOB",
    FLAG: "BOOLEAN",
    TIME: "TIMESTAMPTZ",
}


def database(share: float = 0.5) -> Database:
    """An in-memory database that works in UTC and never downloads an extension.

    Past its `share` of the memory setting it spills to disk. Arrow and NumPy need the rest.
    """
    spill = Path(gettempdir()) / f"rumorgraph-{uuid4().hex}"
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "temp_directory": str(spill),
        "memory_limit": f"{max(int(resources.memory() * share), _LEAST_MEMORY)}B",
        "threads": resources.workers(),
    }
    db = duckdb.connect(config=config)
    db.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    return db


def literal(value: str | Path) -> str:
    """A text constant, for the places where SQL takes no parameter."""
    return "'" + str(value).replace("'", "''") + "'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def key_of(column: str) -> str:
    """SQL for an id's 64-bit hash, or null for none.

    Joining on these takes a quarter of the time and memory that ids do. The chance that any two of
    ten million ids share one is 3 in a million.
    """
    return f"if({column} IS NULL, NULL, hash({column}))"


def read_parquet(paths: Iterable[Path], options: str = "") -> str:
    """SQL that reads exactly these files, whatever characters their folders' names hold."""
    names = ", ".join(literal(escape(str(path))) for path in paths)
    return f"read_parquet([{names}], hive_partitioning = false{options})"


def conformed(schema: pa.Schema, present: Iterable[str]) -> str:
    """A select list with the schema's columns and types; those not present are null."""
    present = set(present)
    return ", ".join(
        f"{quoted(field.name) if field.name in present else 'NULL'}::{TYPES[field.type]}"
        f" AS {quoted(field.name)}"
        for field in schema
    )


def arrow(db: Database, query: str, parameters: object = None) -> pa.Table:
    return db.sql(query, params=parameters).to_arrow_table()


def scalar(db: Database, query: str, parameters: object = None) -> int:
    return int(db.execute(query, parameters).fetchall()[0][0])


def checksum(db: Database, rows: str) -> int:
    """A number that changes with any row of a table or subquery, and not with their order."""
    return scalar(db, f"SELECT coalesce(sum(hash(hash(each_row))), 0) FROM {rows} AS each_row")
