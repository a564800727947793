"""Bian et al. 2020, "Rumor Detection on Social Media with Bi-Directional Graph Convolutional
Networks"."""

import torch
from torch import Tensor, nn

from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models.network import Homogeneous
from rumorgraph.validation.networks.layers import Adjacency
from rumorgraph.validation.networks.packing import Pack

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
        x, roots = pack.x[self.node], pack.offsets[self.node][:-1]
        root = torch.cat([x[roots], pack.graph_x], dim=1)
        both = zip(self.directions, pack.once("bigcn", lambda: self._edges(pack)), strict=True)
        found = [one(x, edges, pack.pool(self.node), roots, root) for one, edges in both]
        return self.out(torch.cat(found, dim=1))

    def _edges(self, pack: Pack) -> list[Adjacency]:
        down, size = pack.edge_index[self.edge.relation], len(pack.x[self.node])
        if self.edge.symmetric:  # nodes come in the order of spread
            down = down[:, down[0] < down[1]]
        return [Adjacency.looped(index, size) for index in (down, down.flip(0))]


class _Direction(nn.Module):
    def __init__(self, width: int, root: int, hidden: int) -> None:
        super().__init__()
        self.first = nn.Linear(width, hidden)
        self.second = nn.Linear(hidden, hidden)
        # The paper joins the root's features to every node's. Projecting them first does that
        # work once for each graph.
        self.enhance = nn.Linear(root, hidden)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(
        self, x: Tensor, edges: Adjacency, pool: Adjacency, roots: Tensor, root: Tensor
    ) -> Tensor:
        kept = edges.weight
        if self.training:
            kept = kept * ((torch.rand_like(kept) >= EDGE_DROP) | (edges.source == edges.target))
        weight = edges.normalised(kept)
        first = edges(self.first(x), weight)
        enhanced = first.relu() + self.enhance(self.dropout(root)).index_select(0, pool.target)
        second = self.second(edges(enhanced, weight)).relu()
        return self.dropout(torch.cat([pool(second), first[roots]], dim=1))
