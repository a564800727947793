"""Edges between the nodes of one graph that are alike, or that have something in common."""

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from rumorgraph.builders.content.stories import in_one_graph

BYTES_AN_EDGE = 40  # in a shard, and at the peak of making one


def edge_rows(weights: csr_array, basis: str) -> pa.Table:
    """An edge from the row to the column of each stored cell, in order."""
    weights.sort_indices()
    columns = {
        "source": np.repeat(np.arange(weights.shape[0], dtype=np.int32), np.diff(weights.indptr)),
        "target": weights.indices.astype(np.int32, copy=False),
        "weight": weights.data.astype(np.float32, copy=False),
        "basis": pa.repeat(basis, weights.nnz),
    }
    return in_one_graph(pa.table(columns))


def cells(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> csr_array:
    """A square matrix that is just large enough."""
    size = max(rows.max(initial=0), columns.max(initial=0)) + 1
    return csr_array((weights, (rows, columns)), (size, size))


class Sharing:
    """Ties each node to the `most` before it that have its key. An unknown key ties nothing.

    A small group is thus complete, and a large one has edges in proportion to its size.
    `nodes` has each key's node, in rising order, where a node can have several keys.
    """

    def __init__(self, keys: pa.ChunkedArray, most: int, nodes: np.ndarray | None = None) -> None:
        group = np.asarray(keys.combine_chunks().dictionary_encode().indices.fill_null(-1))
        self._nodes = np.arange(len(group)) if nodes is None else nodes
        order = np.argsort(group, kind="stable")
        self._members = self._nodes[order].astype(np.int32)  # group by group
        self._places = np.argsort(order)  # of each key among the members
        ends = (np.searchsorted(group[order], group, side) for side in ("left", "right"))
        self._before = np.minimum(self._places - next(ends), most) * (group >= 0)
        self._after = np.minimum(next(ends) - self._places - 1, most) * (group >= 0)

    def __len__(self) -> int:
        """The edges, both ways."""
        return 2 * int(self._before.sum())

    def edges(self, basis: str) -> pa.Table:
        starts = np.append(0, np.cumsum(self._before + self._after))
        targets = np.empty(starts[-1], np.int32)
        for count, sign in ((self._before, -1), (self._after, 1)):
            keys = np.arange(len(count))
            for step in range(1, count.max(initial=0) + 1):
                keys = keys[count[keys] >= step]
                slots = starts[keys] + self._before[keys] + (step - 1 if sign > 0 else -step)
                targets[slots] = self._members[self._places[keys] + sign * step]
        size = self._nodes.max(initial=0) + 1
        rows = starts[np.searchsorted(self._nodes, np.arange(size + 1))].astype(np.int32)
        tied = csr_array((np.ones(len(targets), bool), targets, rows), (size, size))
        tied.sum_duplicates()
        return edge_rows(tied, basis)
