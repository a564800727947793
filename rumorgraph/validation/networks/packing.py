"""Joins graphs into the batches of tensors that networks take."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from rumorgraph.graphs import EdgeType, Relation
from rumorgraph.validation.data import Dataset, ranges
from rumorgraph.validation.networks.layers import Adjacency

MAX_ROWS = 100_000  # nodes and edges in a batch, unless one target alone has more
T = TypeVar("T")


@dataclass
class Pack:
    """Some graphs as one. A node type without features has a single column of ones."""

    x: dict[str, Tensor]
    graph: dict[str, Tensor]  # each node's graph
    offsets: dict[str, Tensor]  # where each graph's nodes start, and where the last one's end
    edge_index: dict[Relation, Tensor]
    edge_x: dict[Relation, Tensor]
    weight: dict[Relation, Tensor]
    graph_x: Tensor
    items: Tensor  # what is to be scored: graphs, or nodes of the target type
    owner: Tensor  # each item's target, as a position in `y`
    y: Tensor  # -1 where the class is not to be known
    data: Dataset
    kept: dict[Hashable, Any] = field(default_factory=dict)

    @classmethod
    def bare(cls, data: Dataset, targets: np.ndarray, device: str) -> "Pack":
        """Only what is to be scored, for a model that puts its own inputs in `kept`."""
        items, owner = data.items(targets)
        arrays = data.graphs.x, np.arange(len(items)), owner, data.y[targets]
        graph_x, places, owners, y = (torch.from_numpy(each).to(device) for each in arrays)
        return cls({}, {}, {}, {}, {}, {}, graph_x, places, owners, y, data)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """For what depends on the batch and not on weights, such as a normalised adjacency."""
        if key not in self.kept:
            self.kept[key] = make()
        return self.kept[key]

    def both_ways(self, kind: EdgeType) -> Tensor:
        """The edges and their reverses. Where nodes are scored, none leads back in time."""
        index = self.edge_index[kind.relation]
        if self.data.spec.target:
            return torch.from_numpy(self.data.messages(kind)[0]).to(index.device)
        return index if kind.symmetric else torch.cat([index, index.flip(0)], dim=1)

    def pool(self, node_type: str) -> Adjacency:
        """Call it for each graph's mean of these nodes' rows, or ask it for their `maximum`."""
        graph = self.graph[node_type]
        return self.once(("pool", node_type), lambda: Adjacency.pooling(graph, len(self.graph_x)))


def pack_all(
    data: Dataset, targets: np.ndarray, device: str, size: int | None = None
) -> list[Pack]:
    """The targets in order, at most `size` to a batch. Nodes are scored in one batch."""
    if data.spec.target:
        return [pack(data, targets, device)]
    graphs, owner = data.items(targets)
    parts = (*data.nodes.values(), *data.edges.values())
    rows = np.bincount(owner, sum(np.diff(part.offsets)[graphs] for part in parts), len(targets))
    batches, start, held = [], 0, 0
    for index, count in enumerate(rows.tolist()):
        if index > start and (index - start == size or held + count > MAX_ROWS):
            batches.append(pack(data, targets[start:index], device))
            start, held = index, 0
        held += count
    return [*batches, pack(data, targets[start:], device)]


def pack(data: Dataset, targets: np.ndarray, device: str) -> Pack:
    def tensor(values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(device)

    items, owner = data.items(targets)
    graphs = np.arange(len(data.graphs.rows)) if data.spec.target else items
    x, graph, offsets = {}, {}, {}
    for name, nodes in data.nodes.items():
        rows, graph[name] = ranges(nodes.offsets, graphs)
        x[name] = nodes.x[rows] if nodes.columns else np.ones((len(rows), 1), np.float32)
        offsets[name] = np.searchsorted(graph[name], np.arange(len(graphs) + 1))
    edge_index, edge_x, weight = {}, {}, {}
    for relation, edges in data.edges.items():
        rows, within = ranges(edges.offsets, graphs)
        starts = [offsets[end][within] for end in relation[::2]]
        edge_index[relation] = tensor(edges.ends[:, rows] + starts)
        edge_x[relation] = tensor(edges.x[rows])
        weight[relation] = tensor(edges.weight[rows])
    return Pack(
        {name: tensor(values) for name, values in x.items()},
        {name: tensor(values) for name, values in graph.items()},
        {name: tensor(values) for name, values in offsets.items()},
        edge_index,
        edge_x,
        weight,
        tensor(data.graphs.x[graphs]),
        tensor(items if data.spec.target else np.arange(len(items))),
        tensor(owner),
        tensor(data.y[targets]),
        data,
    )
