"""What any table of edges can be put through: merging repeats, and counting degrees."""

import numpy as np
import pyarrow as pa

from rumorgraph.graphs import EdgeType, Feature, Shard, Spec


def merged(edges: pa.Table) -> pa.Table:
    """One edge for each pair: its first, with the weight of them all.

    `edges` is sorted by graph, source, target and time.
    """
    keys = (edges[name].to_numpy() for name in ("graph", "source", "target"))
    firsts = np.flatnonzero(np.any([np.diff(key, prepend=-1) != 0 for key in keys], axis=0))
    if len(firsts) == len(edges):
        return edges
    total = np.add.reduceat(edges["weight"].to_numpy(), firsts, dtype=np.float64)
    place = edges.column_names.index("weight")
    return edges.take(firsts).set_column(place, "weight", pa.array(total, pa.float32()))


def ends(shard: Shard, kind: EdgeType, end: str) -> np.ndarray:
    """For each edge, the row of its "source" or "target" in the shard's table of nodes."""
    edges = shard.edges[kind.relation]
    starts = shard.offsets(shard.nodes[getattr(kind, end)])
    return np.asarray(edges[end].to_numpy() + starts[edges["graph"].to_numpy()])


def degree_features(edges: tuple[EdgeType, ...], node: str) -> tuple[Feature, ...]:
    docs = {
        "source": "The summed weight of its edges of that relation to nodes of that type.",
        "target": "The summed weight of the edges of that relation to it from nodes of that type.",
    }
    return tuple(
        Feature(name=name, group="network", doc=docs[end], encoding="count", optional=False)
        for name, (_, end) in _degrees(edges, node).items()
    )


def with_degrees(shard: Shard, spec: Spec) -> Shard:
    """Add the columns of those `degree_features` that the spec has."""
    nodes = dict(shard.nodes)
    for node in spec.nodes:
        declared, rows = {feature.name for feature in node.features}, nodes[node.name]
        for name, (kind, end) in _degrees(spec.edges, node.name).items():
            if name in declared:
                weights = shard.edges[kind.relation]["weight"].to_numpy()
                sums = np.bincount(ends(shard, kind, end), weights, len(rows))
                rows = rows.append_column(name, pa.array(sums, pa.float32()))
        nodes[node.name] = rows
    return Shard(shard.graphs, nodes, shard.edges, shard.counted)


def _degrees(edges: tuple[EdgeType, ...], node: str) -> dict[str, tuple[EdgeType, str]]:
    found = {}
    for kind in edges:
        if kind.source == node:
            found[f"out_{kind.name}_{kind.target}"] = kind, "source"
        if kind.target == node and not kind.symmetric:
            found[f"in_{kind.source}_{kind.name}"] = kind, "target"
    return found
