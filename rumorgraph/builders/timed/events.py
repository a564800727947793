"""Gives every node and edge of a shard a time, or leaves it out, and sorts them by it."""

import numpy as np
import pyarrow as pa

from rumorgraph.builders.common.linking import ends
from rumorgraph.graphs import Shard, Spec
from rumorgraph.graphs.knowing import microseconds
from rumorgraph.schema.table import TIME

NEVER = np.iinfo(np.int64).max
_ALWAYS = np.iinfo(np.int64).min


def times_of(rows: pa.Table, unknown: int = NEVER) -> np.ndarray:
    return microseconds(rows["time"], unknown)


def with_values(rows: pa.Table, **columns: np.ndarray | pa.Array) -> pa.Table:
    """The rows with these columns replaced, each in the type that it had."""
    for name, values in columns.items():
        place, kind = rows.column_names.index(name), rows[name].type
        rows = rows.set_column(place, name, pa.array(values).cast(kind))
    return rows


def as_events(shard: Shard, spec: Spec) -> Shard:
    """An undated node appears with its first dated edge, and an edge never before its ends."""
    times = _node_times(shard, spec)
    first = np.full(len(shard.graphs), NEVER)
    for name, rows in shard.nodes.items():
        np.minimum.at(first, rows["graph"].to_numpy(), times[name])
    root = spec.nodes[0].name
    roots = shard.offsets(shard.nodes[root])[:-1] if spec.rooted else np.zeros(0, np.int64)
    if spec.rooted:
        times[root][roots] = np.where(times[root][roots] == NEVER, first, times[root][roots])
    dated = first != NEVER
    graph_number = np.cumsum(dated) - 1

    nodes, places = {}, {}
    for name, rows in shard.nodes.items():
        graph, rank = rows["graph"].to_numpy(), times[name].copy()
        if name == root:
            rank[roots] = _ALWAYS
        order = np.lexsort((rank, graph))
        order = order[times[name][order] != NEVER]
        places[name] = np.zeros(len(rows), np.int64)
        places[name][order] = np.arange(len(order)) - np.searchsorted(graph[order], graph[order])
        nodes[name] = with_values(
            rows.take(order), graph=graph_number[graph[order]], time=times[name][order]
        )

    edges = {}
    for kind in spec.edges:
        rows = shard.edges[kind.relation]
        source, target = ends(shard, kind, "source"), ends(shard, kind, "target")
        time = np.maximum.reduce(
            [times_of(rows, _ALWAYS), times[kind.source][source], times[kind.target][target]]
        )
        source, target = places[kind.source][source], places[kind.target][target]
        graph = rows["graph"].to_numpy()
        order = np.lexsort((target, source, time, graph))
        order = order[time[order] != NEVER]
        edges[kind.relation] = with_values(
            rows.take(order),
            graph=graph_number[graph[order]],
            source=source[order],
            target=target[order],
            time=time[order],
        )

    began = times_of(shard.graphs)
    began = pa.array(np.where(began == NEVER, first, began)[dated]).cast(TIME)
    counted = {
        "graphs left out: nothing in them has a time": int((~dated).sum()),
        "nodes left out with their edges: no time": sum(
            int((time == NEVER).sum()) for time in times.values()
        ),
    }
    graphs = with_values(shard.graphs.filter(dated), time=began)
    return Shard(graphs, nodes, edges, shard.counted | counted)


def _node_times(shard: Shard, spec: Spec) -> dict[str, np.ndarray]:
    own = {name: times_of(rows) for name, rows in shard.nodes.items()}
    linked = {name: np.full(len(time), NEVER) for name, time in own.items()}
    for kind in spec.edges:
        time = times_of(shard.edges[kind.relation])
        np.minimum.at(linked[kind.source], ends(shard, kind, "source"), time)
        np.minimum.at(linked[kind.target], ends(shard, kind, "target"), time)
    return {name: np.where(time == NEVER, linked[name], time) for name, time in own.items()}
