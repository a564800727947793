"""Bian et al. 2020, "Rumor Detection on Social Media with Bi-Directional Graph Convolutional
Networks"."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv, global_mean_pool
from torch_geometric.utils import dropout_edge

from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models.network import Homogeneous
from rumorgraph.validation.packing import Pack

EDGE_DROP = 0.2
DROPOUT = 0.5


class BiGcn(Homogeneous):
    """Two convolutions down the tree and two up it, each also reading the root."""

    rate = 2e-3
    decay = 1e-4

    @classmethod
    def unsuited(cls, data: Dataset) -> str | None:
        if data.spec.rooted and not data.spec.target:
            return super().unsuited(data)
        return "it needs graphs that each spread from a root"

    def build(self) -> None:
        width = self.width(self.node)
        root = width + self.layout.widths["graphs"]
        self.directions = nn.ModuleList(_Direction(width, root, self.hidden) for _ in range(2))
        self.out = nn.Linear(4 * self.hidden, self.layout.classes)

    def forward(self, pack: Pack) -> Tensor:
        down = pack.edge_index[self.edge.relation]
        if self.edge.symmetric:  # nodes come in the order of spread
            down = pack.once("down", lambda: down[:, down[0] < down[1]])
        x, graph, roots = pack.x[self.node], pack.graph[self.node], pack.offsets[self.node][:-1]
        root = torch.cat([x[roots], pack.graph_x], dim=1)
        found = [
            direction(
                x, dropout_edge(edges, EDGE_DROP, training=self.training)[0], graph, roots, root
            )
            for direction, edges in zip(self.directions, (down, down.flip(0)), strict=True)
        ]
        return self.out(torch.cat(found, dim=1))


class _Direction(nn.Module):
    def __init__(self, width: int, root: int, hidden: int) -> None:
        super().__init__()
        self.first = GCNConv(width, hidden)
        self.second = GCNConv(hidden, hidden)
        # The paper joins the root's features to every node's. Projecting them first does that
        # work once for each graph.
        self.enhance = nn.Linear(root, hidden)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(
        self, x: Tensor, edges: Tensor, graph: Tensor, roots: Tensor, root: Tensor
    ) -> Tensor:
        first = self.first(x, edges)
        enhanced = first.relu() + self.enhance(self.dropout(root)).index_select(0, graph)
        second = self.second(enhanced, edges).relu()
        return self.dropout(
            torch.cat([global_mean_pool(second, graph, len(roots)), first[roots]], 1)
        )
