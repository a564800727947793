"""A network for any mix of node and edge types, after Schlichtkrull et al. 2018 (R-GCN)."""

import torch
from torch import Tensor, nn

from rumorgraph.validation.models.layers import Adjacency
from rumorgraph.validation.models.network import Network
from rumorgraph.validation.packing import Pack

LAYERS = 2


class Relational(Network):
    """Each layer gives each relation, in each direction, its own weights.

    A node starts from its features, and from its degree and mean edge features in each relation.
    """

    hidden = 32
    rate = 1e-2

    def build(self) -> None:
        spec, widths = self.layout.spec, self.layout.widths
        # A relation, whether it is read backwards, and the types that then send and receive.
        self.routes = [(kind, False, kind.source, kind.target) for kind in spec.edges]
        self.routes += [(k, True, k.target, k.source) for k in spec.edges if not k.symmetric]
        self.names = [kind.name for kind in spec.nodes]
        start = {name: self.width(name) for name in self.names}
        for kind, _, _, receiver in self.routes:
            start[receiver] += 1 + widths[kind.part]
        self.start = nn.ModuleList(nn.Linear(start[name], self.hidden) for name in self.names)
        self.keep, self.send = (
            nn.ModuleList(
                nn.ModuleList(nn.Linear(self.hidden, self.hidden, bias) for _ in each)
                for _ in range(LAYERS)
            )
            for each, bias in ((self.names, True), (self.routes, False))
        )
        pooled = (len(self.names) + spec.rooted) * self.hidden + widths["graphs"]
        self.head(2 * self.hidden if spec.target else pooled)

    def head(self, width: int) -> None:
        self.out = nn.Sequential(nn.Dropout(0.3), nn.Linear(width, self.layout.classes))

    def forward(self, pack: Pack) -> Tensor:
        return self.out(self.embed(pack))

    def embed(self, pack: Pack) -> Tensor:
        """A vector for each item."""
        spec = self.layout.spec
        x, means = pack.once("relational", lambda: self._prepared(pack))
        first = h = {n: layer(x[n]).relu() for n, layer in zip(self.names, self.start, strict=True)}
        for keep, send in zip(self.keep, self.send, strict=True):
            total = {name: layer(h[name]) for name, layer in zip(self.names, keep, strict=True)}
            for (_, _, sender, receiver), mean, layer in zip(self.routes, means, send, strict=True):
                # The weights are applied at whichever end has fewer nodes.
                few = len(h[sender]) < len(h[receiver])
                sent = mean(layer(h[sender])) if few else layer(mean(h[sender]))
                total[receiver] = total[receiver] + sent
            h = {name: value.relu() for name, value in total.items()}
        if spec.target:
            return torch.cat([first[spec.target][pack.items], h[spec.target][pack.items]], dim=1)
        found = [pack.pool(name)(h[name]) for name in h]
        if spec.rooted:
            found.append(h[self.names[0]][pack.offsets[self.names[0]][:-1]])
        return torch.cat([*found, pack.graph_x], dim=1)

    def _prepared(self, pack: Pack) -> tuple[dict[str, Tensor], list[Adjacency]]:
        x, means = {name: [pack.x[name]] for name in self.names}, []
        for kind, backwards, sender, receiver in self.routes:
            index = pack.edge_index[kind.relation]
            index, size = index.flip(0) if backwards else index, len(pack.x[receiver])
            weight = pack.weight[kind.relation].abs()
            means.append(Adjacency.mean(index, len(pack.x[sender]), size, weight))
            x[receiver].append(index[1].bincount(minlength=size).log1p()[:, None])
            x[receiver].append(Adjacency.pooling(index[1], size)(pack.edge_x[kind.relation]))
        return {name: torch.cat(blocks, dim=1) for name, blocks in x.items()}, means
