"""Controls: the same data with its edges, or its labels, made meaningless."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from rumorgraph.graphs import EdgeType
from rumorgraph.graphs.targets import with_column
from rumorgraph.schema.table import TIME
from rumorgraph.validation.data import Dataset, Part


def shuffled_labels(targets: pa.Table, seed: int) -> pa.Table:
    """Labels change places within each side, so that every side keeps its class counts."""
    rng = np.random.default_rng(seed)
    order = np.arange(len(targets))
    side = np.asarray(targets["split"].fill_null(""))
    for name in np.unique(side):
        rows = np.flatnonzero((side == name) & np.asarray(targets["label"].is_valid()))
        order[rows] = rng.permutation(rows)
    return with_column(targets, "label", targets["label"].take(order).combine_chunks())


def shuffled_edges(data: Dataset, seed: int) -> Dataset:
    """Each graph keeps its nodes and its number of edges, but the edges join random nodes.

    A tree stays a tree. Edge features and weights are dealt out again across all graphs.
    """
    rng = np.random.default_rng(seed)
    return replace(
        data, edges={kind.relation: _rewired(data, kind, rng) for kind in data.spec.edges}
    )


def _rewired(data: Dataset, kind: EdgeType, rng: np.random.Generator) -> Part:
    edges = data.edges[kind.relation]
    source, target = (
        rng.integers(np.diff(data.nodes[name].offsets)[edges.graph])
        for name in (kind.source, kind.target)
    )
    place = np.arange(len(source)) - edges.offsets[edges.graph]
    if data.spec.tree and data.spec.homogeneous and not kind.symmetric:
        target = np.minimum(place + 1, np.diff(data.nodes[kind.target].offsets)[edges.graph] - 1)
        source = rng.integers(np.maximum(target, 1))
    elif kind.symmetric:
        mirrored = np.flatnonzero(place % 2)
        source[mirrored], target[mirrored] = target[mirrored - 1], source[mirrored - 1]
    order = rng.permutation(len(source))
    rows = {"source": source, "target": target, "weight": edges.rows["weight"].take(order)}
    return replace(
        edges, rows=pa.table(rows | {"time": pa.nulls(len(order), TIME)}), x=edges.x[order]
    )
