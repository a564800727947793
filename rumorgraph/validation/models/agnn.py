"""The attention-based GNN of Thekumparampil et al. 2018, which has few weights to learn."""

import torch
from torch import Tensor, nn

from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models import among
from rumorgraph.validation.models.network import Network
from rumorgraph.validation.networks.layers import Adjacency
from rumorgraph.validation.networks.packing import Pack

LAYERS = 2


class Agnn(Network):
    """Each layer averages a node and its neighbours, weighted by the softmax of their cosines."""

    hidden = 16
    rate = 1e-2
    decay = 5e-4

    @classmethod
    def unsuited(cls, data: Dataset) -> str | None:
        return among.unsuited(data)

    def build(self) -> None:
        self.node = str(self.layout.spec.target)
        self.start = nn.Linear(self.width(self.node), self.hidden)
        self.sharpness = nn.Parameter(torch.ones(LAYERS))
        self.out = nn.Sequential(nn.Dropout(0.5), nn.Linear(self.hidden, self.layout.classes))

    def forward(self, pack: Pack) -> Tensor:
        edges = pack.once("agnn", lambda: self._edges(pack))
        h = self.start(pack.x[self.node]).relu()
        for sharpness in self.sharpness:
            unit = nn.functional.normalize(h)
            cosines = (unit[edges.source] * unit[edges.target]).sum(dim=1)
            weight = (sharpness * cosines).exp()
            h = edges(h, weight / edges.totals(weight)[edges.target])
        return self.out(h[pack.items])

    def _edges(self, pack: Pack) -> Adjacency:
        index = [pack.both_ways(kind) for kind in among.relations(self.layout.spec)]
        return Adjacency.looped(torch.cat(index, dim=1), len(pack.x[self.node]))
