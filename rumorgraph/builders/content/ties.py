"""Edges between the nodes of one graph that are alike, or that have something in common."""

import numpy as np
import pyarrow as pa

from rumorgraph.builders.content.stories import in_one_graph


def edge_rows(source: np.ndarray, target: np.ndarray, weight: np.ndarray, basis: str) -> pa.Table:
    order = np.lexsort((target, source))
    columns = {
        "source": source[order].astype(np.int32),
        "target": target[order].astype(np.int32),
        "weight": weight[order].astype(np.float32),
        "basis": pa.repeat(basis, len(order)),
    }
    return in_one_graph(pa.table(columns))


def both_ways(one: np.ndarray, other: np.ndarray, weight: np.ndarray, basis: str) -> pa.Table:
    """Each pair once in each direction, with the weight that it first comes with."""
    low, high = np.minimum(one, other).astype(np.int64), np.maximum(one, other)
    first = np.unique(low << 32 | high, return_index=True)[1]
    low, high, weight = low[first], high[first], weight[first]
    return edge_rows(np.r_[low, high], np.r_[high, low], np.r_[weight, weight], basis)


def sharing(
    keys: pa.ChunkedArray, most: int, basis: str, nodes: np.ndarray | None = None
) -> pa.Table:
    """Ties each node to the `most` before it that have its key. An unknown key ties nothing.

    A small group is thus complete, and a large one has edges in proportion to its size.
    `nodes` has each key's node, in rising order, where a node can have several keys.
    """
    group = np.asarray(keys.combine_chunks().dictionary_encode().indices.fill_null(-1))
    order = np.argsort(group, kind="stable")
    order = order[group[order] >= 0]
    group, member = group[order], order if nodes is None else nodes[order]
    before = np.minimum(np.arange(len(group)) - np.searchsorted(group, group), most)
    later = np.repeat(np.arange(len(group)), before)
    earlier = later - 1 - (np.arange(len(later)) - np.repeat(before.cumsum() - before, before))
    return both_ways(member[earlier], member[later], np.ones(len(later), np.float32), basis)
