"""The classifier of Monti et al. 2019, "Fake News Detection on Social Media using Geometric
Deep Learning"."""

import torch
from torch import Tensor, nn

from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models.network import Homogeneous
from rumorgraph.validation.networks.layers import Adjacency, Attention
from rumorgraph.validation.networks.packing import Pack


class Gcnfn(Homogeneous):
    """Two attention layers of one head that read the edge flags, mean pooling, two dense layers."""

    rate = 5e-4

    @classmethod
    def unsuited(cls, data: Dataset) -> str | None:
        return "it scores graphs, not nodes" if data.spec.target else super().unsuited(data)

    def build(self) -> None:
        # Edges stored one way are also read backwards, with a flag that says so.
        flags = self.layout.widths[self.edge.part] + (not self.edge.symmetric)
        self.attention = nn.ModuleList(
            Attention(width, self.hidden, flags) for width in (self.width(self.node), self.hidden)
        )
        self.dense = nn.Sequential(
            nn.Linear(self.hidden, 32), nn.SELU(), nn.Linear(32, self.layout.classes)
        )

    def forward(self, pack: Pack) -> Tensor:
        edges, flags = pack.once("flagged", lambda: self._flagged(pack))
        x = pack.x[self.node]
        for layer in self.attention:
            x = torch.selu(layer(x, edges, flags))
        return self.dense(pack.pool(self.node)(x))

    def loss(self, scores: Tensor, y: Tensor, weight: Tensor) -> Tensor:
        return nn.functional.multi_margin_loss(scores, y, weight=weight)  # the hinge loss

    def optimizer(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), self.rate, amsgrad=True, fused=True)

    def _flagged(self, pack: Pack) -> tuple[Adjacency, Tensor]:
        flags = pack.edge_x[self.edge.relation]
        if not self.edge.symmetric:
            flags = torch.cat([nn.functional.pad(flags, (0, 1), value=back) for back in (0, 1)])
        size = len(pack.x[self.node])
        edges = Adjacency.looped(pack.both_ways(self.edge), size)
        return edges, nn.functional.pad(flags, (0, 0, 0, size))[edges.order]  # a loop has no flag
