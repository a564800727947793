"""The baselines of Dou et al. 2021, "User Preference-aware Fake News Detection"."""

from abc import abstractmethod

import torch
from torch import Tensor, nn

from rumorgraph.validation.models.network import Homogeneous
from rumorgraph.validation.networks.layers import Adjacency, Attention
from rumorgraph.validation.networks.packing import Pack


class Rooted(Homogeneous):
    """One convolution and max pooling, joined to the features of the root and of the graph.

    Where nodes are scored there are two convolutions, joined to the node's own features.
    """

    hidden = 128

    def optimizer(self) -> torch.optim.Optimizer:
        # Nodes are learnt in one batch, so there are far fewer steps.
        rate, decay = (1e-2, 1e-3) if self.layout.spec.target else (3e-3, 1e-2)
        return torch.optim.Adam(self.parameters(), rate, weight_decay=decay, fused=True)

    @abstractmethod
    def layer(self, width: int) -> nn.Module: ...

    @abstractmethod
    def edges(self, pack: Pack) -> Adjacency: ...

    @abstractmethod
    def convolve(self, layer: nn.Module, x: Tensor, edges: Adjacency) -> Tensor: ...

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
        h = self.convolve(self.layers[0], x, edges)
        if self.layout.spec.target:
            h, own = self.convolve(self.layers[1], h.relu(), edges)[pack.items], x[pack.items]
        else:
            h, own = pack.pool(self.node).maximum(h), pack.graph_x
            if self.layout.spec.rooted:
                own = torch.cat([x[pack.offsets[self.node][:-1]], own], dim=1)
        if self.own is not None:
            h = torch.cat([h, self.own(own)], dim=1)
        return self.out(self.join(h.relu()).relu())  # rectifying commutes with taking a maximum


class Gcn(Rooted):
    def layer(self, width: int) -> nn.Module:
        return nn.Linear(width, self.hidden)

    def edges(self, pack: Pack) -> Adjacency:
        edges = Adjacency.looped(pack.both_ways(self.edge), len(pack.x[self.node]))
        edges.weight = edges.normalised(edges.weight)
        return edges

    def convolve(self, layer: nn.Module, x: Tensor, edges: Adjacency) -> Tensor:
        return layer(edges(x))


class Gat(Rooted):
    def layer(self, width: int) -> nn.Module:
        return Attention(width, self.hidden)

    def edges(self, pack: Pack) -> Adjacency:
        return Adjacency.looped(pack.both_ways(self.edge), len(pack.x[self.node]))

    def convolve(self, layer: nn.Module, x: Tensor, edges: Adjacency) -> Tensor:
        return layer(x, edges)


class Sage(Rooted):
    def layer(self, width: int) -> nn.Module:
        return nn.Linear(2 * width, self.hidden)

    def edges(self, pack: Pack) -> Adjacency:
        size = len(pack.x[self.node])
        return Adjacency.mean(pack.both_ways(self.edge), size, size)

    def convolve(self, layer: nn.Module, x: Tensor, edges: Adjacency) -> Tensor:
        return layer(torch.cat([x, edges(x)], dim=1))
