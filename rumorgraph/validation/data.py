"""A GraphSet under one split, as the arrays that models learn from. It holds no test label."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from rumorgraph.graphs import SPLITS, Block, EdgeType, GraphSet, Relation, Shard, Spec
from rumorgraph.graphs.encoding import Column
from rumorgraph.graphs.knowing import NO_TIME, edges_known, nodes_known
from rumorgraph.graphs.splits.options import TRAIN, VAL
from rumorgraph.graphs.targets import codes


class Layout(BaseModel):
    """All that a model needs to know of the data before it sees any."""

    spec: Spec
    classes: int
    widths: dict[str, int]  # the number of features of each of `spec.parts`
    timed: bool = False  # nodes are scored and have times, so messages go only forward in time


@dataclass(frozen=True)
class Part:
    """The nodes of one type, the edges of one relation, or the graphs themselves."""

    rows: pa.Table  # ids, times and raw features; for edges, `source`, `target` and `weight`
    offsets: np.ndarray  # graph i owns the rows from offsets[i] up to offsets[i + 1]
    x: np.ndarray
    columns: list[Column]

    @cached_property
    def graph(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    @cached_property
    def known(self) -> np.ndarray:
        """When each node became known."""
        return nodes_known(self.rows)

    @cached_property
    def ends(self) -> np.ndarray:
        """Each edge's source and target, counted within its graph."""
        return np.array([self.rows[end].to_numpy() for end in ("source", "target")])

    @cached_property
    def weight(self) -> np.ndarray:
        return np.asarray(self.rows["weight"].fill_null(1))

    def without(self, groups: set[str]) -> "Part":
        kept = [index for index, column in enumerate(self.columns) if column.group not in groups]
        return replace(self, x=self.x[:, kept], columns=[self.columns[index] for index in kept])


@dataclass(frozen=True)
class Dataset:
    """Models score targets, which are rows of `GraphSet.targets`.

    A target is seen through its items: its graphs, or its nodes of the type `spec.target`.
    """

    spec: Spec
    classes: list[str]
    graphs: Part
    nodes: dict[str, Part]
    edges: dict[Relation, Part]
    target: np.ndarray  # the target of each item; -1: none
    y: np.ndarray  # the class of each target in `train` and `val`; -1 for all others
    train: np.ndarray
    val: np.ndarray
    text: pa.ChunkedArray  # of each target

    @classmethod
    def of(cls, graphs: GraphSet) -> "Dataset":
        batch = graphs.encode(joined(graphs))
        side = codes(graphs.targets["split"], SPLITS)
        known = (side == TRAIN) | (side == VAL)
        return cls(
            graphs.spec,
            graphs.classes,
            _part(batch.graphs),
            {name: _part(block) for name, block in batch.nodes.items()},
            {relation: _part(block) for relation, block in batch.edges.items()},
            batch.target,
            np.where(known, codes(graphs.targets["label"], graphs.classes), -1),
            np.flatnonzero(side == TRAIN),
            np.flatnonzero(side == VAL),
            graphs.targets["text"],
        )

    @property
    def parts(self) -> dict[str, Part]:
        """By the names of `spec.parts`."""
        return (
            {"graphs": self.graphs}
            | {kind.part: self.nodes[kind.name] for kind in self.spec.nodes}
            | {kind.part: self.edges[kind.relation] for kind in self.spec.edges}
        )

    @property
    def layout(self) -> Layout:
        widths = {name: part.x.shape[1] for name, part in self.parts.items()}
        timed = bool(self.spec.target and (self.nodes[self.spec.target].known != NO_TIME).any())
        return Layout(spec=self.spec, classes=len(self.classes), widths=widths, timed=timed)

    @property
    def feature_groups(self) -> list[str]:
        return sorted({column.group for part in self.parts.values() for column in part.columns})

    def without(self, groups: set[str]) -> "Dataset":
        """The same data with these groups of features removed."""
        return replace(
            self,
            graphs=self.graphs.without(groups),
            nodes={name: part.without(groups) for name, part in self.nodes.items()},
            edges={name: part.without(groups) for name, part in self.edges.items()},
        )

    def edge_index(self, relation: Relation) -> np.ndarray:
        """Of shape (2, edges), counting nodes through all the graphs."""
        edges = self.edges[relation]
        if len(self.graphs.rows) == 1:
            return edges.ends.astype(np.int64)
        return np.asarray(
            edges.ends + [self.nodes[end].offsets[edges.graph] for end in relation[::2]]
        )

    def known(self, relation: Relation) -> np.ndarray:
        """When each edge became known."""
        ends = zip(relation[::2], self.edge_index(relation), strict=True)
        return edges_known(self.edges[relation].rows, *(self.nodes[n].known[i] for n, i in ends))

    def messages(self, kind: EdgeType) -> tuple[np.ndarray, np.ndarray]:
        """A relation among the scored nodes, read both ways but never from a later node.

        Returns senders and receivers, and the weights.
        """
        index, weight = self.edge_index(kind.relation), self.edges[kind.relation].weight
        known = self.known(kind.relation)
        if not kind.symmetric:
            index, weight, known = (
                np.hstack([index, index[::-1]]),
                np.tile(weight, 2),
                np.tile(known, 2),
            )
        in_time = known <= self.nodes[kind.target].known[index[1]]
        return index[:, in_time], weight[in_time]

    def class_weights(self) -> np.ndarray:
        """Weights that make every class count the same in training."""
        counts = np.bincount(self.y[self.train], minlength=len(self.classes))
        return len(self.train) / (len(counts) * np.maximum(counts, 1))

    def validation_loss(self, probabilities: np.ndarray) -> float:
        """The class-weighted log loss of predictions for `val`."""
        y = self.y[self.val]
        likelihood = np.log(probabilities[np.arange(len(y)), y] + 1e-12)
        return float(-np.average(likelihood, weights=self.class_weights()[y]))

    def items(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The items of these targets, and the position in `targets` that each belongs to."""
        order, offsets = self._by_target
        places, owner = ranges(offsets, targets)
        return order[places], owner

    @cached_property
    def _by_target(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.target, kind="stable")
        return order, np.searchsorted(self.target[order], np.arange(len(self.y) + 1))


def ranges(offsets: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that the chosen own, and for each row its owner's position in `chosen`."""
    sizes = offsets[chosen + 1] - offsets[chosen]
    owner = np.repeat(np.arange(len(chosen)), sizes)
    return np.arange(len(owner)) + (offsets[chosen] - (sizes.cumsum() - sizes))[owner], owner


def joined(graphs: GraphSet) -> Shard:
    """All the shards as one."""
    shards = list(graphs.shards())
    starts = np.cumsum([0, *(len(shard.graphs) for shard in shards)])

    def join(tables: list[pa.Table]) -> pa.Table:
        graph = [
            rows["graph"].to_numpy() + start for rows, start in zip(tables, starts, strict=False)
        ]
        rows = pa.concat_tables(tables, promote_options="permissive").drop_columns("graph")
        return rows.append_column("graph", pa.array(np.concatenate(graph), pa.int32()))

    return Shard(
        pa.concat_tables([shard.graphs for shard in shards], promote_options="permissive"),
        {name: join([shard.nodes[name] for shard in shards]) for name in shards[0].nodes},
        {name: join([shard.edges[name] for shard in shards]) for name in shards[0].edges},
    )


def _part(block: Block) -> Part:
    return Part(block.rows, block.offsets, block.x, block.encoders.columns)
