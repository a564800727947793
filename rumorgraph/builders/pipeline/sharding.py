"""Cuts a build into shards, and builds those whose inputs have changed."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from rumorgraph.builders.base import Builder, Lookup
from rumorgraph.builders.pipeline.staging import Part, stage
from rumorgraph.errors import InputError
from rumorgraph.graphs import Spec
from rumorgraph.graphs.manifest import ShardEntry
from rumorgraph.progress import track
from rumorgraph.registry import unknown_name
from rumorgraph.resources import SHARD_MEMORY, run_shards
from rumorgraph.schema.ids import content_id
from rumorgraph.schema.labels import COLLECTED
from rumorgraph.store import Database, Snapshot
from rumorgraph.store.sql import checksum, database, literal

_LOOKUP_BATCH_ROWS = 1 << 20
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
    weight = "0" if builder.whole else f"coalesce(posts, 0) + {builder.story_weight}"
    db.execute(f"""
        CREATE TEMP TABLE chosen AS
        WITH arrivals AS (
            SELECT story_id, min("commit") AS arrival
            FROM {snapshot.scan(snapshot.of("stories", "log"))} GROUP BY ALL),
        sizes AS (SELECT story_id, count(*) AS posts FROM shares GROUP BY ALL),
        known AS (
            SELECT story_id, story_id IN (SELECT story_id FROM members) AS imported FROM stories)
        SELECT story_id, imported, (row_number() OVER arrived)::INTEGER AS position,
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
        staged, lookups = {}, {}
        for name, query in track(inputs.items(), "Reading the tables"):
            if isinstance(query, Lookup):
                lookups[name] = query
                stage(db, query.query(), staging / name, _LOOKUP_BATCH_ROWS)
            else:
                staged[name] = stage(db, query, staging / name)
        job = _Job(builder, spec, lookups, settings, staging, {e.name: e for e in built})
        shards = [
            {name: parts[shard] for name, parts in staged.items()}
            for (shard,) in db.sql("SELECT DISTINCT shard FROM chosen ORDER BY 1").fetchall()
        ]
        if builder.whole:  # it runs here, and its text models can still use a cluster
            return [_build_shard(job, shard) for shard in shards]
        sizes = [max(part.rows for part in shard.values()) for shard in shards]
        # The largest go first, or one worker could be left to do them alone at the end.
        order = sorted(range(len(shards)), key=lambda index: -sizes[index])
        calls = [(job, shards[index]) for index in order]
        each = [SHARD_MEMORY * max(sizes[index], SHARD_POSTS) // SHARD_POSTS for index in order]
        done = run_shards(_build_shard, calls, processes=builder.in_processes, each=each)
        entries = dict(zip(order, track(done, "Building shards", len(calls)), strict=True))
        return [entries[index] for index in range(len(shards))]
    finally:
        shutil.rmtree(staging, ignore_errors=True)


@dataclass
class _Job:
    builder: Builder[Any]
    spec: Spec
    lookups: dict[str, Lookup]
    settings: str
    staging: Path
    reusable: dict[str, ShardEntry]


def _build_shard(job: _Job, inputs: dict[str, Part]) -> ShardEntry:
    spec, parts = job.spec, job.staging.parent
    with database() as db:
        for name, part in inputs.items():
            db.register(name, part.read())
        for name, lookup in job.lookups.items():
            db.register(name, lookup.rows(db, job.staging / name))
        sums = [checksum(db, name) for name in (*inputs, *job.lookups)]
        name = content_id("shard", job.settings, repr(sums)).replace(":", "-")
        if name in job.reusable:
            return job.reusable[name]
        shard = job.builder.shard(db, spec).checked(spec)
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
