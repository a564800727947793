"""A relational network for rare classes, with the sampling of PC-GNN (Liu et al. 2021)."""

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn

from rumorgraph.graphs.targets import codes
from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models import among
from rumorgraph.validation.models.base import State
from rumorgraph.validation.models.network import Network
from rumorgraph.validation.networks.packing import Pack


class Balanced(Network):
    """One layer over each relation, so what it gathers is computed once.

    Each step picks training nodes with a chance that rises with their degree and falls with their
    class's size. That is all it takes from PC-GNN, which also learns which neighbours to choose.
    Here a node sees its neighbours' mean features and their training labels. One step never leads
    back to its own label.
    """

    rate = 1e-2
    decay = 1e-4

    @classmethod
    def unsuited(cls, data: Dataset) -> str | None:
        return among.unsuited(data)

    def build(self) -> None:
        spec, classes = self.layout.spec, self.layout.classes
        own = self.width(str(spec.target))
        width = own + len(among.relations(spec)) * (own + 2 * classes + 1)
        self.layers = nn.Sequential(
            nn.Linear(width, self.hidden),
            nn.ReLU(),
            nn.Linear(self.hidden, self.hidden),
            nn.ReLU(),
            nn.Linear(self.hidden, classes),
        )

    def fit(self, data: Dataset, seed: int) -> None:
        items, owner = data.items(data.train)
        ids = data.nodes[str(data.spec.target)].rows["id"].take(items)
        self.taught = {
            "taught_ids": np.array(ids.to_pylist(), str),
            "taught_y": data.y[data.train][owner],
        }
        super().fit(data, seed)

    def packs(self, data: Dataset, targets: np.ndarray, size: int | None = None) -> list[Pack]:
        pack = Pack.bare(data, targets, self.device)
        rows = [each[data.items(targets)[0]] for each in self.gather(data)]
        pack.kept["gathered"] = [torch.from_numpy(each).to(self.device) for each in rows]
        return [pack]

    def forward(self, pack: Pack) -> Tensor:
        inputs, self._degrees = pack.kept["gathered"]
        return self.layers(inputs)

    def loss(self, scores: Tensor, y: Tensor, weight: Tensor) -> Tensor:
        if not self.training:
            return super().loss(scores, y, weight)
        chance = self._degrees.sqrt()
        chance = chance / chance.new_zeros(len(weight)).index_add(0, y, chance)[y]
        picked = torch.multinomial(chance, len(y), replacement=True)
        return nn.functional.cross_entropy(scores[picked], y[picked])

    def state(self) -> State:
        return super().state() | self.taught

    def restore(self, state: State) -> None:
        self.taught = {name: state[name] for name in ("taught_ids", "taught_y")}
        super().restore({name: state[name] for name in state.keys() - self.taught.keys()})

    def gather(self, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
        """Every node's inputs, and its degree."""
        nodes = data.nodes[str(data.spec.target)]
        taught = codes(nodes.rows["id"], pa.array(self.taught["taught_ids"]))
        y = np.append(self.taught["taught_y"], -1)[taught]
        labels = (y[:, None] == np.arange(self.layout.classes)).astype(np.float32)
        blocks, degrees = [nodes.x], np.ones(len(y), np.float32)
        for kind in among.relations(data.spec):
            matrix = among.adjacency(data, kind)
            degree, seen = matrix.sum(axis=1), matrix @ labels
            shares = seen / np.maximum(seen.sum(axis=1, keepdims=True), 1e-9)
            mean = among.averaging(matrix) @ nodes.x
            blocks += [mean, shares, np.log1p(seen), np.log1p(degree)[:, None]]
            degrees += degree
        return np.hstack(blocks, dtype=np.float32), degrees
