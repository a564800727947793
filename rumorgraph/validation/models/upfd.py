"""The baselines of Dou et al. 2021, "User Preference-aware Fake News Detection"."""

from abc import abstractmethod

import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv, SAGEConv, global_max_pool
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import add_self_loops

from rumorgraph.validation.models.network import Homogeneous
from rumorgraph.validation.packing import Pack


class Rooted(Homogeneous):
    """One convolution and max pooling, joined to the features of the root and of the graph.

    Where nodes are scored there are two convolutions, joined to the node's own features.
    """

    hidden = 128
    rate = 1e-2

    @abstractmethod
    def layer(self, width: int) -> nn.Module: ...

    @abstractmethod
    def edges(self, pack: Pack) -> tuple[Tensor, ...]:
        """What the layer takes after the features."""

    def build(self) -> None:
        spec, width = self.layout.spec, self.width(self.node)
        widths = (width, self.hidden) if spec.target else (width,)
        self.layers = nn.ModuleList(map(self.layer, widths))
        own = width if spec.target else width * spec.rooted + self.layout.widths["graphs"]
        self.own = nn.Linear(own, self.hidden) if own else None
        self.join = nn.Linear(self.hidden * (2 if own else 1), self.hidden)
        self.out = nn.Linear(self.hidden, self.layout.classes)

    def forward(self, pack: Pack) -> Tensor:
        x, edges = pack.x[self.node], pack.once(type(self), lambda: self.edges(pack))
        h = x
        for layer in self.layers:
            h = layer(h, *edges).relu()
        if self.layout.spec.target:
            h, own = h[pack.items], x[pack.items]
        else:
            h, own = global_max_pool(h, pack.graph[self.node], len(pack.graph_x)), pack.graph_x
            if self.layout.spec.rooted:
                own = torch.cat([x[pack.offsets[self.node][:-1]], own], dim=1)
        if self.own is not None:
            h = torch.cat([h, self.own(own).relu()], dim=1)
        return self.out(self.join(h).relu())


class Gcn(Rooted):
    def layer(self, width: int) -> nn.Module:
        return GCNConv(width, self.hidden, normalize=False)

    def edges(self, pack: Pack) -> tuple[Tensor, ...]:
        return gcn_norm(self.both_ways(pack), num_nodes=len(pack.x[self.node]))


class Gat(Rooted):
    def layer(self, width: int) -> nn.Module:
        return GATConv(width, self.hidden, add_self_loops=False)

    def edges(self, pack: Pack) -> tuple[Tensor, ...]:
        return add_self_loops(self.both_ways(pack), num_nodes=len(pack.x[self.node]))[:1]


class Sage(Rooted):
    def layer(self, width: int) -> nn.Module:
        return SAGEConv(width, self.hidden)

    def edges(self, pack: Pack) -> tuple[Tensor, ...]:
        return (self.both_ways(pack),)
