"""A shard as arrays: what exporters write and models train on."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from rumorgraph.graphs.encoding import Encoders
from rumorgraph.graphs.knowing import edges_known, nodes_known
from rumorgraph.graphs.shard import Shard
from rumorgraph.graphs.spec import Relation

PIECE_CELLS = 1 << 23  # one graph can be larger than memory, so tables are worked on in pieces


@dataclass
class Block:
    """The nodes of one type, the edges of one relation, or the graphs themselves."""

    rows: pa.Table  # ids, times, weights and raw features
    offsets: np.ndarray  # graph i owns the rows from offsets[i] up to offsets[i + 1]
    encoders: Encoders
    first: int = field(default=0, kw_only=True)  # where these rows start, if they are a piece

    @cached_property
    def x(self) -> np.ndarray:
        """The encoded features, float32. `encoders.columns` names them."""
        pieces = list(self.pieces())
        if len(pieces) == 1:
            return self.encoded()
        x = np.empty((len(self.rows), len(self.encoders.columns)), np.float32)
        for piece in pieces:
            x[piece.first - self.first :][: len(piece.rows)] = piece.encoded()
        return x

    def encoded(self) -> np.ndarray:
        return self.encoders.encode(self.rows)

    @property
    def span(self) -> slice:
        """These rows' place in the whole table."""
        return slice(self.first, self.first + len(self.rows))

    @cached_property
    def graph(self) -> np.ndarray:
        """Each row's graph."""
        if "graph" in self.rows.column_names:
            return np.asarray(self.rows["graph"], np.int64)
        return np.arange(self.span.start, self.span.stop)

    @cached_property
    def position(self) -> np.ndarray:
        """Each row's number within its graph."""
        return np.asarray(np.arange(self.span.start, self.span.stop) - self.offsets[self.graph])

    @cached_property
    def known(self) -> np.ndarray:
        """When each node became known."""
        return nodes_known(self.rows)

    def piece(self, rows: slice) -> Self:
        return replace(self, rows=self.rows[rows], first=self.first + rows.start)

    def pieces(self, cost: int = 1) -> Iterator[Self]:
        """One or more. `cost` is how many times the size of a float a value grows to in use."""
        step = max(PIECE_CELLS // (cost * (len(self.encoders.columns) + 16)), 1)
        for start in range(0, max(len(self.rows), 1), step):
            yield self.piece(slice(start, start + step))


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

    def edge_index(
        self, relation: Relation, piece: Block | None = None, *, joined: bool = False
    ) -> np.ndarray:
        """int64 of shape (2, edges), counting nodes in each graph, or in the batch if `joined`."""
        rows = (piece or self.edges[relation]).rows
        index = np.array([rows["source"].to_numpy(), rows["target"].to_numpy()], np.int64)
        if joined and len(self) > 1:
            graph = rows["graph"].to_numpy()
            index[0] += self.nodes[relation[0]].offsets[graph]
            index[1] += self.nodes[relation[2]].offsets[graph]
        return index

    def known(self, relation: Relation, piece: Block) -> np.ndarray:
        """When each of these edges became known."""
        ends = zip(relation[::2], self.edge_index(relation, piece, joined=True), strict=True)
        return edges_known(piece.rows, *(self.nodes[name].known[end] for name, end in ends))
