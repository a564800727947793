"""Gathers the features of a graph whose nodes are posts."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.builders.features import given, history
from rumorgraph.builders.features.columns import POST, USER
from rumorgraph.builders.features.options import FeatureOptions
from rumorgraph.builders.features.text import TextFeatures
from rumorgraph.graphs import Feature
from rumorgraph.store import Database


class PostFeatures:
    def __init__(self, options: FeatureOptions, cache: Path) -> None:
        self.groups = options.groups
        self.text = TextFeatures(options, cache)
        self._sql = [(f, sql) for f, sql in USER + POST if f.group in self.groups]

    def declared(self, db: Database) -> tuple[Feature, ...]:
        return (
            *(feature for feature, _ in self._sql),
            *(given.declared(db) if "given" in self.groups else ()),
            *self.text.declared(),
            *(history.declared(self.text) if "history" in self.groups else ()),
        )

    def selected(self) -> list[str]:
        """Columns for `spread_inputs`."""
        return [f"({sql})::FLOAT AS {feature.name}" for feature, sql in self._sql]

    def inputs(self) -> dict[str, str]:
        queries = {"given": given.INPUT, "history": history.INPUT}
        return {group: query for group, query in queries.items() if group in self.groups}

    def columns(
        self,
        db: Database,
        features: tuple[Feature, ...],
        nodes: pa.Table,
        rows: pa.Table,
        is_cut: pa.ChunkedArray,
    ) -> dict[str, pa.ChunkedArray]:
        """The raw columns for `nodes`, which have an `id`, `story_id`, `user_id` and `text`.

        `rows` has each node's row of `spread`, and `is_cut` says whether its story is cut.
        """
        placed = nodes.append_column("place", pa.array(np.arange(len(nodes))))
        columns = {feature.name: rows[feature.name] for feature, _ in self._sql}
        for feature in features:
            if feature.group == "totals":
                columns[feature.name] = pc.if_else(is_cut, None, columns[feature.name])
            elif feature.group == "given":
                columns[feature.name] = given.column(db, feature, placed)
        if "history" in self.groups:
            columns |= history.columns(db, self.text, placed)
        return columns | self.text.columns(nodes["text"])
