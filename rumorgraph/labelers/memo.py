"""Computes something for each row of a query, in batches, and only for rows that are new."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache as once
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from rumorgraph.progress import track
from rumorgraph.store.sql import Database, literal, read_parquet, scalar

MEMOS = "labelling"  # a folder in the workspace's cache
BATCH = 5_000  # rows

Compute = Callable[[Iterator[pa.Table]], Iterable[pa.Table]]


@dataclass(frozen=True)
class Step:
    """Its outputs are kept in the cache under their inputs' hashes, so they hold no text."""

    name: str  # of the table that it makes
    keys: str  # the columns of the query that name a row
    query: str
    outputs: pa.Schema
    doing: str  # for the progress bar
    ordered: bool = False  # the same rows always make the same batches


def derive(db: Database, step: Step, compute: Compute, folder: Path, settings: str = "") -> None:
    """Make the step's table: the keys and the outputs of each row.

    `compute` turns each batch of rows into as many rows of outputs. It may use `db` until it takes
    the first. `settings` stands for all else that the outputs depend on.
    """
    path = folder / f"{step.name}.parquet"
    version = literal(code_version() + settings)
    hashed = f"SELECT *, hash(hash(given), {version}) AS input FROM ({step.query}) AS given"
    schema = step.outputs.append(pa.field("input", pa.uint64()))
    db.register("blank", schema.empty_table())
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE known AS FROM blank;
        CREATE OR REPLACE TEMP TABLE asked AS SELECT {step.keys}, input FROM ({hashed})
    """)
    with suppress(duckdb.Error):  # there is none yet, or it is damaged or from another release
        db.execute(f"INSERT INTO known BY NAME FROM {read_parquet([path])}")
    stale = scalar(db, "DELETE FROM known WHERE input NOT IN (SELECT input FROM asked)")
    missing = scalar(db, """
        CREATE OR REPLACE TEMP TABLE missing AS
        SELECT input FROM asked ANTI JOIN known USING (input)
    """)  # fmt: skip

    if missing:
        query = f"FROM ({hashed}) SEMI JOIN missing USING (input)"
        query += f" ORDER BY {step.keys}" * step.ordered
        with TemporaryDirectory() as scratch:  # the database is busy giving the batches
            with pq.ParquetWriter(new := Path(scratch, "new"), schema) as writer:
                for rows in track(_computed(db, query, compute), step.doing, -(-missing // BATCH)):
                    writer.write_table(rows.cast(schema))
            db.execute(f"INSERT INTO known FROM {read_parquet([new])}")
    if missing or stale:
        folder.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}.draft")
        db.execute(f"COPY known TO {literal(draft)} (FORMAT parquet)")
        draft.replace(path)
    db.execute(f"""
        CREATE TEMP TABLE {step.name} AS
        SELECT * EXCLUDE (input) FROM asked JOIN known USING (input);
        DROP TABLE asked; DROP TABLE known; DROP TABLE missing
    """)


def by_row(function: Callable[..., tuple[Any, ...]], outputs: pa.Schema) -> Compute:
    """For a function that takes a row's columns in order, and returns its outputs."""

    def compute(batches: Iterator[pa.Table]) -> Iterator[pa.Table]:
        for batch in batches:
            results = map(function, *(column.to_pylist() for column in batch.columns))
            yield pa.table(list(zip(*results, strict=True)), schema=outputs)

    return compute


def _computed(db: Database, query: str, compute: Compute) -> Iterator[pa.Table]:
    inputs: deque[pa.Array] = deque()

    def batches() -> Iterator[pa.Table]:
        for batch in db.sql(query).to_arrow_reader(BATCH):
            inputs.append(batch["input"])
            yield pa.table(batch).drop_columns("input")

    for rows in compute(batches()):
        yield rows.append_column("input", inputs.popleft())


@once
def code_version() -> str:
    """Changes with the rules, vocabularies and weights that labelling rests on."""
    package = Path(__file__).parent.parent
    digest = blake2b(duckdb.__version__.encode(), digest_size=10)
    for part in ("labelers", "text", "urls", "graphs/encoding"):
        for path in sorted((package / part).rglob("*.*")):
            if "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()
