"""Cuts a build into shards, and builds those whose inputs have changed."""

import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pyarrow as pa

from rumorgraph.builders.base import Builder
from rumorgraph.errors import InputError
from rumorgraph.graphs import Spec
from rumorgraph.graphs.manifest import ShardEntry
from rumorgraph.graphs.shard import read_table, write_table
from rumorgraph.progress import track
from rumorgraph.registry import unknown_name
from rumorgraph.resources import run_shards
from rumorgraph.schema.ids import content_id
from rumorgraph.schema.labels import COLLECTED
from rumorgraph.store import Database, Snapshot
from rumorgraph.store.sql import database, literal, scalar

_BATCH_ROWS = 1 << 17
SHARD_POSTS = 200_000  # a story is never cut, so one large cascade makes a larger shard


def choose_stories(db: Database, snapshot: Snapshot, builder: Builder[Any]) -> None:
    """Make the table `chosen`. Stories go in the order they came, so growth is in late shards."""
    if not snapshot.has("stories"):
        raise InputError("The workspace has no stories yet. `collect` or `import` some first.")
    dataset = builder.options.dataset
    known = [
        COLLECTED,
        *(name for (name,) in db.sql("SELECT DISTINCT dataset FROM members").fetchall()),
    ]
    if dataset is not None and dataset not in known:
        raise InputError(unknown_name("dataset", dataset, known))
    wanted = (
        "true" if dataset is None
        else "NOT imported" if dataset == COLLECTED
        else f"story_id IN (SELECT story_id FROM members WHERE dataset = {literal(dataset)})"
    )  # fmt: skip
    weight = "0" if builder.whole else "coalesce(posts, 0) + 1"
    db.execute(f"""
        CREATE TEMP TABLE chosen AS
        WITH arrivals AS (
            SELECT story_id, min("commit") AS arrival
            FROM {snapshot.scan(snapshot.of("stories", "log"))} GROUP BY ALL),
        sizes AS (SELECT story_id, count(*) AS posts FROM shares GROUP BY ALL),
        known AS (
            SELECT story_id, story_id IN (SELECT story_id FROM members) AS imported FROM stories)
        SELECT story_id, imported, row_number() OVER arrived AS position,
            ((sum({weight}) OVER arrived - ({weight})) // {SHARD_POSTS})::INTEGER AS shard
        FROM known JOIN arrivals USING (story_id) LEFT JOIN sizes USING (story_id)
        WHERE {wanted}
        WINDOW arrived AS (ORDER BY arrival, story_id ROWS UNBOUNDED PRECEDING)
    """)


def build_shards(
    db: Database,
    builder: Builder[Any],
    spec: Spec,
    settings: str,
    parts: Path,
    built: list[ShardEntry],
) -> list[ShardEntry]:
    """Write the shards into `parts`, keeping those of `built` that are still right.

    `settings` fingerprints all that decides a shard besides its inputs.
    """
    staging = parts / f"staging-{uuid4().hex}"
    staging.mkdir(parents=True)
    try:
        inputs = builder.inputs(db)
        for name, query in inputs.items():
            _stage(db, query, staging / name)
        reusable = {entry.name: entry for entry in built}
        calls = [
            (
                builder,
                spec,
                {name: _staged(staging / name, shard) for name in inputs},
                settings,
                parts,
                reusable,
            )
            for (shard,) in db.sql("SELECT DISTINCT shard FROM chosen ORDER BY 1").fetchall()
        ]
        return list(track(run_shards(_build_shard, calls), "Building shards", len(calls)))
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _stage(db: Database, query: str, folder: Path) -> None:
    """One pass over the workspace gives every shard its files."""
    found = db.sql(query)
    if "shard" not in found.columns:  # a whole graph is one shard
        found = found.select("*, 0 AS shard")
    rows = found.to_arrow_reader(_BATCH_ROWS)
    schema = rows.schema.remove(rows.schema.get_field_index("shard"))
    folder.mkdir()
    write_table(folder / "empty.arrow", schema.empty_table())
    with ExitStack() as stack:
        writers: dict[int, pa.ipc.RecordBatchFileWriter] = {}
        for batch in rows:
            shards = np.asarray(batch["shard"])
            batch = batch.drop_columns("shard")
            if (np.diff(shards) < 0).any():
                order = np.argsort(shards, kind="stable")
                batch, shards = batch.take(order), shards[order]
            present, starts, sizes = np.unique(shards, return_index=True, return_counts=True)
            for shard, start, size in zip(present, starts, sizes, strict=True):
                if shard not in writers:
                    writer = pa.ipc.new_file(str(folder / f"{shard}.arrow"), schema)
                    writers[shard] = stack.enter_context(writer)
                writers[shard].write_batch(batch.slice(start, size))


def _staged(folder: Path, shard: int) -> Path:
    path = folder / f"{shard}.arrow"
    return path if path.exists() else folder / "empty.arrow"


def _build_shard(
    builder: Builder[Any],
    spec: Spec,
    inputs: dict[str, Path],
    settings: str,
    parts: Path,
    reusable: dict[str, ShardEntry],
) -> ShardEntry:
    with database() as db:
        sums = []
        for name, path in inputs.items():
            db.register(name, read_table(path))
            # A sum of row hashes does not depend on the rows' order.
            sums.append(scalar(db, f"SELECT coalesce(sum(hash(hash({name}))), 0) FROM {name}"))
        name = content_id("shard", settings, repr(sums)).replace(":", "-")
        if name in reusable:
            return reusable[name]
        shard = builder.shard(db, spec).checked(spec)
    draft = parts / f"draft-{uuid4().hex}"
    shard.write(draft, spec)
    try:
        draft.rename(parts / name)
    except OSError:
        if not (parts / name).is_dir():  # else a killed build or another worker made the same
            raise
    return ShardEntry(
        name=name,
        graphs=len(shard.graphs),
        nodes=sum(map(len, shard.nodes.values())),
        edges=sum(map(len, shard.edges.values())),
        counted=shard.counted,
    )
