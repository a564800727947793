"""Gathers the features of a graph whose nodes are posts."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.builders.features import given
from rumorgraph.builders.features.columns import POST, USER
from rumorgraph.builders.features.options import FeatureOptions
from rumorgraph.graphs import Feature
from rumorgraph.store import Database


class PostFeatures:
    def __init__(self, options: FeatureOptions, cache: Path) -> None:
        self.options = options
        self.cache = cache
        self._sql = [(f, sql) for f, sql in USER + POST if f.group in options.groups]

    def declared(self, db: Database) -> tuple[Feature, ...]:
        ready_made = given.declared(db) if "given" in self.options.groups else ()
        return (*(feature for feature, _ in self._sql), *ready_made)

    def selected(self) -> list[str]:
        """Columns for `spread_inputs`."""
        return [f"({sql})::FLOAT AS {feature.name}" for feature, sql in self._sql]

    def inputs(self, db: Database) -> dict[str, str]:
        return {"given": given.INPUT} if "given" in self.options.groups else {}

    def columns(
        self,
        db: Database,
        features: tuple[Feature, ...],
        nodes: pa.Table,
        rows: pa.Table,
        is_cut: pa.ChunkedArray,
    ) -> dict[str, pa.ChunkedArray]:
        """The raw columns. `rows` has each node's row of `spread`; `is_cut` is its story's."""
        columns = {feature.name: rows[feature.name] for feature, _ in self._sql}
        for feature in features:
            if feature.group == "totals":
                columns[feature.name] = pc.if_else(is_cut, None, columns[feature.name])
            elif feature.group == "given":
                columns[feature.name] = given.column(db, feature, nodes)
        return columns
