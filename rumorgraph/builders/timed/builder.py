"""Wraps the builder of any kind."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rumorgraph.builders.base import Builder, Lookup
from rumorgraph.builders.common.linking import degree_features, with_degrees
from rumorgraph.builders.common.spread import SpreadOptions
from rumorgraph.builders.timed.events import as_events
from rumorgraph.builders.timed.snapshots import SNAPSHOT, as_snapshots
from rumorgraph.graphs import Feature, Shard, Spec
from rumorgraph.store import Database


class Timed(Builder[Any]):
    """Keeps only the features that are known at their row's own time."""

    def __init__(self, inner: Builder[Any]) -> None:
        options = inner.options
        super().__init__(options, inner.cache)
        last = options.snapshots[-1] if options.snapshots else None
        if (
            isinstance(options, SpreadOptions)
            and options.hours is None
            and not inner.whole
            and isinstance(last, float)
        ):
            # Else the default cut-off would end a story before the snapshots asked for.
            inner = type(inner)(options.model_copy(update={"hours": last}), inner.cache)
        self.inner = inner
        for name in ("revision", "story_weight", "in_processes"):
            setattr(self, name, getattr(inner, name))

    @property
    def whole(self) -> bool:
        return self.inner.whole

    @property
    def needs_stances(self) -> bool:
        return self.inner.needs_stances

    def files(self) -> list[Path]:
        return self.inner.files()

    def inputs(self, db: Database) -> Mapping[str, str | Lookup]:
        return self.inner.inputs(db)

    def spec(self, db: Database) -> Spec:
        self._static = static = self.inner.spec(db)
        snapshots = bool(self.options.snapshots)
        counts_degrees = snapshots and "network" in getattr(self.options, "groups", ["network"])

        def instant(part: Any, added: tuple[Feature, ...] = (), **changes: Any) -> Any:
            kept = tuple(feature for feature in part.features if feature.instant)
            return part.model_copy(update={"features": kept + added} | changes)

        return instant(
            static,
            (SNAPSHOT,) * snapshots,
            nodes=tuple(
                instant(kind, degree_features(static.edges, kind.name) * counts_degrees)
                for kind in static.nodes
            ),
            edges=tuple(map(instant, static.edges)),
            form="snapshots" if snapshots else "events",
        )

    def shard(self, db: Database, spec: Spec) -> Shard:
        static = self._static
        shard = self.inner.shard(db, static).checked(static)
        parts = {
            part: rows.drop_columns(
                [
                    f.name
                    for f in static.parts[part]
                    if not f.instant and f.name in rows.column_names
                ]
            )
            for part, rows in shard.parts(static).items()
        }
        shard = replace(
            shard,
            graphs=parts["graphs"],
            nodes={kind.name: parts[kind.part] for kind in spec.nodes},
            edges={kind.relation: parts[kind.part] for kind in spec.edges},
        )
        events = as_events(shard, spec)
        if self.options.events:
            return events
        return with_degrees(as_snapshots(events, spec, self.options.snapshots), spec)
