"""Runs a builder: shards first, then labels, a split and the encoders fitted on it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import file_digest
from pathlib import Path
from typing import Any
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.builders.base import Builder
from rumorgraph.builders.pipeline.sharding import build_shards, choose_stories
from rumorgraph.builders.pipeline.sides import give_sides
from rumorgraph.builders.pipeline.targets import (
    choose_task,
    gather_sources,
    gather_targets,
    with_extent,
)
from rumorgraph.errors import InputError
from rumorgraph.graphs import GraphSet, Shard
from rumorgraph.graphs.encoding.speakers import without_records
from rumorgraph.graphs.fitting import Fitted, fit
from rumorgraph.graphs.manifest import Manifest
from rumorgraph.graphs.splits import SplitOptions
from rumorgraph.graphs.targets import class_names
from rumorgraph.schema import TABLES
from rumorgraph.schema.ids import content_id
from rumorgraph.store import Snapshot


@dataclass
class Request:
    name: str
    kind: str
    builder: Builder[Any]
    split: SplitOptions
    version: str | None = None
    as_of: str | None = None
    frozen: dict[str, Snapshot] = field(default_factory=dict)  # versions with a frozen test set

    def structure(self) -> str:
        """Fingerprints all that decides the graphs' structure besides the workspace's tables."""
        builder = self.builder
        digests = []
        for path in builder.files():
            with path.open("rb") as file:
                digests.append(file_digest(file, "sha256").hexdigest())
        options = builder.options.model_dump_json()
        return content_id("structure", self.kind, str(builder.revision), options, *digests)

    def inputs(self, snapshot: Snapshot) -> str:
        """Fingerprints all that decides the GraphSet."""
        # Builds write `splits` themselves, and no builder reads `fetches`.
        files = snapshot.fingerprint(*(TABLES.keys() - {"splits", "fetches"}))
        state = self.version, self.as_of, list(self.frozen), snapshot.redactions
        return content_id(
            "inputs", self.structure(), self.split.model_dump_json(), repr(state), *files
        )


@dataclass
class Built:
    """A GraphSet whose shards are on disk, ready to publish."""

    manifest: Manifest
    targets: pa.Table
    fitted: Fitted
    new_sides: list[dict[str, str]]  # rows for the table `splits`


def build(
    request: Request,
    snapshot: Snapshot,
    folder: Path,
    earlier: GraphSet | None,
    *,
    refit: bool,
) -> Built:
    builder, dataset = request.builder, request.builder.options.dataset
    with snapshot.connect() as db:
        choose_stories(db, snapshot, builder)
        spec = builder.spec(db)
        posts = any(kind.name == spec.target and kind.identifies == "post" for kind in spec.nodes)
        if request.split.task and not posts:  # refuse a wrong task before the slow part
            db.execute("CREATE TEMP VIEW wanted AS SELECT story_id AS target_id FROM chosen")
            choose_task(db, request.split.task, dataset, posts)
            db.execute("DROP VIEW wanted")
        settings = content_id("shards", request.structure(), spec.model_dump_json())
        kept = earlier.manifest.shards if earlier else []
        entries = build_shards(db, builder, spec, settings, folder / "parts", kept)
        if not any(entry.graphs for entry in entries):
            reasons = sorted({reason for e in entries for reason, n in e.counted.items() if n})
            raise InputError(
                f"No story gives a {request.kind} graph ({'; '.join(reasons) or 'none is chosen'})."
            )

        def shards() -> Iterator[Shard]:
            return (Shard.read(folder / "parts" / entry.name, spec) for entry in entries)

        ids = [
            s.nodes[spec.target]["id"] if spec.target else s.graphs["story_id"] for s in shards()
        ]
        unique = pa.chunked_array([chunk for column in ids for chunk in column.chunks]).unique()
        db.register("wanted", pa.table({"target_id": unique.drop_null()}))
        task = choose_task(db, request.split.task, dataset, posts)
        targets = gather_targets(db, task, dataset, posts)
        if spec.target is None:
            targets = with_extent(targets, shards())
        sources = gather_sources(db)

    options = request.split.model_copy(update={"task": task})
    sides = give_sides(targets, options, dataset, snapshot, request.frozen)
    split = sides.split
    manifest = Manifest(
        name=request.name,
        kind=request.kind,
        options=builder.options.model_dump(mode="json"),
        split_options=request.split.model_dump(mode="json"),
        spec=spec,
        shards=entries,
        task=task,
        classes=class_names(targets["label"].unique().to_pylist()),
        split=split.method,
        notes=split.notes + _late_note(split.targets),
        left_out=split.left_out,
        sources=sources,
        commit=snapshot.commit,
        version=request.version,
        as_of=request.as_of,
        redactions=snapshot.redactions,
        inputs=request.inputs(snapshot),
        labelling=f"labelling-{uuid4().hex}",
    )
    kept_encoders = None if refit else _still_valid(earlier, manifest, split.targets)
    fitted = fit(spec, shards, split.targets, kept_encoders)
    return Built(manifest, without_records(split.targets, fitted), fitted, sides.changed)


def _late_note(targets: pa.Table) -> list[str]:
    late = pc.sum(targets["past_verdict"]).as_py()
    note = (
        f"{late} stories' graphs run past their verdict's date: see `past_verdict` in the targets."
    )
    return [note] if late else []


def _still_valid(earlier: GraphSet | None, manifest: Manifest, targets: pa.Table) -> Fitted | None:
    """The earlier encoders, if they fit these features and saw nothing that is now held out."""
    if not earlier or manifest.version or manifest.as_of:
        return None
    same = {"kind", "options", "spec", "task", "split_options", "version", "as_of"}
    if earlier.manifest.model_dump(include=same) != manifest.model_dump(include=same):
        return None
    trained = earlier.targets.filter(pc.field("split") == "train")["target_id"]
    held_out = targets.filter(pc.field("split") != "train")["target_id"]
    if not len(trained) or pc.any(pc.is_in(held_out, trained.combine_chunks())).as_py():
        return None
    if earlier.manifest.redactions == manifest.redactions:
        return earlier.fitted
    # A vocabulary could hold words of a forgotten post. Numbers cannot.
    return {
        key: state
        for key, state in earlier.fitted.items()
        if all(pa.types.is_primitive(kind) for kind in state.schema.types)
    }
