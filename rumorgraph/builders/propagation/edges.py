"""A propagation graph's edges, with the four flags of Monti et al. 2019."""

import numpy as np
import pyarrow as pa

from rumorgraph.builders.propagation.layout import Layout
from rumorgraph.builders.propagation.posts import BASES, BASIS
from rumorgraph.graphs import Feature

FLAGS = tuple(
    Feature(name=name, group="edge", doc=doc, encoding="raw", optional=False, instant=True)
    for name, doc in {
        "follows": "The source's author is known to follow the target's.",
        "followed_by": "The target's author is known to follow the source's.",
        "spread_to": "The story spread from the source to the target.",
        "spread_from": "The story spread from the target to the source.",
    }.items()
)


def tree_edges(layout: Layout, times: pa.Array) -> pa.Table:
    spread = layout.spread
    order = np.argsort(spread.target)
    target = spread.target[order]
    return _table(
        layout,
        spread.source[order],
        target,
        times.take(target),
        spread.basis[order],
        spread.weight[order],
    )


def flagged_edges(
    layout: Layout, follows: tuple[np.ndarray, np.ndarray], times: pa.Array
) -> pa.Table:
    """One edge each way between posts for which any flag holds."""
    spread, size = layout.spread, len(layout.posts)
    ends = [follows, follows[::-1], (spread.source, spread.target), (spread.target, spread.source)]
    keys = [source * size + target for source, target in ends]
    pairs, slot = np.unique(np.concatenate(keys), return_inverse=True)
    slots = np.split(slot, np.cumsum([len(key) for key in keys[:-1]]))
    basis, weight = np.full(len(pairs), BASIS["follow"]), np.ones(len(pairs), np.float32)
    for spreading in slots[2:]:
        basis[spreading], weight[spreading] = spread.basis, spread.weight
    source, target = np.divmod(pairs, size)
    elapsed = layout.posts.elapsed
    later = np.where(elapsed[source] > elapsed[target], source, target)
    table = _table(layout, source, target, times.take(later), basis, weight)
    for flag, holds in zip(FLAGS, slots, strict=True):
        values = np.zeros(len(pairs), bool)
        values[holds] = True
        table = table.append_column(flag.name, pa.array(values))
    return table


def _table(
    layout: Layout,
    source: np.ndarray,
    target: np.ndarray,
    time: pa.Array,
    basis: np.ndarray,
    weight: np.ndarray,
) -> pa.Table:
    graph = layout.graph[source]
    start = layout.starts[graph]
    return pa.table(
        {
            "graph": graph,
            "source": source - start,
            "target": target - start,
            "time": time,
            "weight": weight.astype(np.float32),
            "basis": pa.array(BASES).take(basis),
        }
    )
