"""A shard as arrays: what exporters write and models train on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from rumorgraph.graphs.encoding import Encoders
from rumorgraph.graphs.shard import Shard
from rumorgraph.graphs.spec import Relation


@dataclass
class Block:
    """The nodes of one type, the edges of one relation, or the graphs themselves."""

    rows: pa.Table  # ids, times, weights and raw features
    offsets: np.ndarray  # graph i owns the rows from offsets[i] up to offsets[i + 1]
    encoders: Encoders

    @cached_property
    def x(self) -> np.ndarray:
        """The encoded features, float32. `encoders.columns` names them."""
        return self.encoders.encode(self.rows)


@dataclass
class Batch:
    """`y`, `split` and `target` have a row for each graph, or for each node of the target type."""

    shard: Shard
    graphs: Block
    nodes: dict[str, Block]
    edges: dict[Relation, Block]
    y: np.ndarray  # a position in GraphSet.classes; -1: unlabelled
    split: np.ndarray  # a position in SPLITS; -1: in no split
    target: np.ndarray  # a row of GraphSet.targets; -1: none

    def __len__(self) -> int:
        return len(self.graphs.rows)

    def edge_index(self, relation: Relation, *, joined: bool = False) -> np.ndarray:
        """int64 of shape (2, edges), counting nodes in each graph, or in the batch if `joined`."""
        rows = self.edges[relation].rows
        index = np.array([rows["source"].to_numpy(), rows["target"].to_numpy()], np.int64)
        if joined:
            graph = rows["graph"].to_numpy()
            index[0] += self.nodes[relation[0]].offsets[graph]
            index[1] += self.nodes[relation[2]].offsets[graph]
        return index
