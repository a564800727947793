"""A network for any mix of node and edge types, after Schlichtkrull et al. 2018 (R-GCN)."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from rumorgraph.graphs.knowing import late_features
from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models.network import Network
from rumorgraph.validation.networks.layers import Adjacency
from rumorgraph.validation.networks.neighbourhoods import FANS, Heard, Route, neighbourhoods, routes
from rumorgraph.validation.networks.packing import Pack

LAYERS = 2


@dataclass
class _Flow:
    x: dict[str, Tensor]
    means: list[list[Adjacency]]  # by layer and route. Their receivers are each type's first nodes


class Relational(Network):
    """Each layer gives each relation, in each direction, its own weights.

    A node starts from its features, and from its degree and mean edge features in each relation.
    In one graph of dated stories, each is scored on its neighbourhood as of its own cut-off.
    """

    hidden = 32
    rate = 1e-2

    @classmethod
    def batch_nodes(cls, data: Dataset) -> float:
        if not data.layout.timed:
            return super().batch_nodes(data)
        near = (route.kind for route in routes(data.spec) if route.receiver == data.spec.target)
        return sum(min(len(data.edges[k.relation].rows), FANS[0] * len(data.target)) for k in near)

    def build(self) -> None:
        spec, widths = self.layout.spec, self.layout.widths
        self.routes = routes(spec)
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

    def packs(self, data: Dataset, targets: np.ndarray, size: int | None = None) -> list[Pack]:
        if not self.layout.timed:
            return super().packs(data, targets, size)
        pack = Pack.bare(data, targets, self.device)
        pack.kept["flow"] = self._past_flow(data, data.items(targets)[0])
        return [pack]

    def forward(self, pack: Pack) -> Tensor:
        return self.out(self.embed(pack))

    def embed(self, pack: Pack) -> Tensor:
        """A vector for each item."""
        spec = self.layout.spec
        flow = pack.once("flow", lambda: self._flow(pack))
        starts = zip(self.names, self.start, strict=True)
        first = h = {name: layer(flow.x[name]).relu() for name, layer in starts}
        for keep, send, means in zip(self.keep, self.send, flow.means, strict=True):
            sizes = {r.receiver: mean.receivers for r, mean in zip(self.routes, means, strict=True)}
            kept = zip(self.names, keep, strict=True)
            total = {name: layer(h[name][: sizes.get(name)]) for name, layer in kept}
            for (_, _, sender, receiver), mean, layer in zip(self.routes, means, send, strict=True):
                # The weights are applied at whichever end has fewer nodes.
                few = mean.senders < mean.receivers
                sent = mean(layer(h[sender])) if few else layer(mean(h[sender]))
                total[receiver] = total[receiver] + sent
            h = {name: value.relu() for name, value in total.items()}
        if spec.target:
            return torch.cat([first[spec.target][pack.items], h[spec.target][pack.items]], dim=1)
        found = [pack.pool(name)(h[name]) for name in h]
        if spec.rooted:
            found.append(h[self.names[0]][pack.offsets[self.names[0]][:-1]])
        return torch.cat([*found, pack.graph_x], dim=1)

    def _flow(self, pack: Pack) -> _Flow:
        x, means = {name: [pack.x[name]] for name in self.names}, []
        for kind, backwards, sender, receiver in self.routes:
            index = pack.edge_index[kind.relation]
            index, size = index.flip(0) if backwards else index, len(pack.x[receiver])
            weight = pack.weight[kind.relation].abs()
            means.append(Adjacency.mean(index, len(pack.x[sender]), size, weight))
            x[receiver].append(index[1].bincount(minlength=size).log1p()[:, None])
            x[receiver].append(Adjacency.pooling(index[1], size)(pack.edge_x[kind.relation]))
        return _Flow({name: torch.cat(each, dim=1) for name, each in x.items()}, [means] * LAYERS)

    def _past_flow(self, data: Dataset, items: np.ndarray) -> _Flow:
        """The first layer updates the stories and their neighbours, and the second the stories."""
        spec, found = data.spec, neighbourhoods(data, items)
        ways = list(zip(self.routes, found.heard, strict=True))
        copies = {route.receiver: len(heard.degrees) for route, heard in ways}
        x = {}
        for kind in spec.nodes:
            nodes, rows = data.nodes[kind.name], found.rows[kind.name]
            own = nodes.x[rows] if nodes.columns else np.ones((len(rows), 1), np.float32)
            late = late_features(spec, kind)
            own[:, [i for i, column in enumerate(nodes.columns) if column.feature in late]] = 0
            ties = [_ties(data, *way, len(rows)) for way in ways if way[0].receiver == kind.name]
            x[kind.name] = self._tensor(np.hstack([own, *ties], dtype=np.float32))
        first, second = [], []
        for (edge, _, sender, receiver), heard in ways:
            index = self._tensor(heard.index)
            weight = self._tensor(np.abs(data.edges[edge.relation].weight[heard.edges]))
            if spec.target not in (sender, receiver):  # its weight counts later repeats too
                weight = torch.ones_like(weight)
            first.append(Adjacency.mean(index, len(x[sender]), copies[receiver], weight))
            stories = len(items) if receiver == spec.target else 0
            last = index[1] < stories
            second.append(Adjacency.mean(index[:, last], copies[sender], stories, weight[last]))
        return _Flow(x, [first, second])

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(self.device)


def _ties(data: Dataset, route: Route, heard: Heard, size: int) -> np.ndarray:
    """Each node's degree and mean edge features. Those that only send have zeros."""
    degrees = np.pad(np.log1p(heard.degrees), (0, size - len(heard.degrees)))
    kept = np.maximum(np.bincount(heard.index[1], minlength=size), 1)
    features = data.edges[route.kind.relation].x[heard.edges].T
    means = [np.bincount(heard.index[1], column, size) / kept for column in features]
    return np.column_stack([degrees, *means])
