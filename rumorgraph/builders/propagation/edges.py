"""A propagation graph's edges, with the four flags of Monti et al. 2019."""

import numpy as np
import pyarrow as pa

from rumorgraph.builders.propagation.layout import Layout
from rumorgraph.builders.propagation.posts import BASES, BASIS, UNKNOWN
from rumorgraph.graphs import Feature
from rumorgraph.schema.table import TIME

FLAGS = tuple(
    Feature(name=name, group="edge", doc=doc, encoding="raw", optional=False, instant=True)
    for name, doc in {
        "follows": "The source's author is known to follow the target's.",
        "followed_by": "The target's author is known to follow the source's.",
        "spread_to": "The story spread from the source to the target.",
        "spread_from": "The story spread from the target to the source.",
    }.items()
)


def tree_edges(layout: Layout, times: np.ndarray) -> pa.Table:
    spread = layout.spread
    order = np.argsort(spread.target)
    target = spread.target[order]
    return _table(
        layout,
        spread.source[order],
        target,
        times[target],
        spread.basis[order],
        spread.weight[order],
    )


def flagged_edges(
    layout: Layout, follows: tuple[np.ndarray, np.ndarray], times: np.ndarray
) -> pa.Table:
    """One edge each way between posts for which any flag holds."""
    spread = layout.spread
    ends = [follows, follows[::-1], (spread.source, spread.target), (spread.target, spread.source)]
    # One number for each flag that holds: 30 bits of source, 30 of target, and which flag it is.
    keys = np.concatenate([one << 32 | other << 2 | flag for flag, (one, other) in enumerate(ends)])
    keys.sort()
    which = keys.astype(np.uint8) & 3
    keys >>= 2
    begins = np.flatnonzero(np.diff(keys, prepend=-1))
    flags = np.bitwise_or.reduceat(1 << which, begins)
    keys = keys[begins]
    source, target = (keys >> 30).astype(np.int32), (keys & (1 << 30) - 1).astype(np.int32)
    del keys, begins

    basis, weight = np.full(len(flags), BASIS["follow"], np.int8), np.ones(len(flags), np.float32)
    for flag in (2, 3):
        order = np.argsort(ends[flag][0] << 32 | ends[flag][1])
        spreading = np.flatnonzero(flags & 1 << flag)
        basis[spreading], weight[spreading] = spread.basis[order], spread.weight[order]
    table = _table(layout, source, target, np.maximum(times[source], times[target]), basis, weight)
    for flag, feature in enumerate(FLAGS):
        table = table.append_column(feature.name, pa.array((flags & 1 << flag) > 0))
    return table


def as_times(times: np.ndarray) -> pa.Array:
    return pa.array(times, TIME, mask=times == UNKNOWN)


def _table(
    layout: Layout,
    source: np.ndarray,
    target: np.ndarray,
    time: np.ndarray,
    basis: np.ndarray,
    weight: np.ndarray,
) -> pa.Table:
    graph = layout.graph.astype(np.int32)[source]
    start = layout.starts.astype(np.int32)[graph]
    return pa.table(
        {
            "graph": graph,
            "source": source - start,
            "target": target - start,
            "time": as_times(time),
            "weight": weight.astype(np.float32, copy=False),
            "basis": pa.array(BASES).take(basis),
        }
    )
