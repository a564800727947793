"""The base of every model that the shared loop trains."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from rumorgraph.validation.data import Dataset, Layout
from rumorgraph.validation.models.base import Model, Settings, State
from rumorgraph.validation.networks.devices import running, usable_device
from rumorgraph.validation.networks.packing import MAX_ROWS, Pack, pack_all
from rumorgraph.validation.networks.training import infer, train

_TORCH_BYTES, _EDGE_BYTES, _UNIT_BYTES = 300e6, 100, 48  # as measured


class Network(Model, nn.Module):
    """A subclass makes its layers in `build`, and in `forward` scores each of `pack.items`."""

    reads_edges = True
    hidden: ClassVar[int] = 64
    rate: ClassVar[float] = 5e-3
    decay: ClassVar[float] = 1e-3

    def __init__(self, layout: Layout, settings: Settings) -> None:
        super().__init__(layout, settings)
        self.device = usable_device(settings.device)

    @classmethod
    def training_bytes(cls, data: Dataset) -> float:
        """Torch, a packed copy of the data, and the layers' outputs for the largest batch."""
        edges = sum(len(part.rows) for part in data.edges.values())
        packed = sum(part.x.nbytes for part in data.parts.values()) + _EDGE_BYTES * edges
        return _TORCH_BYTES + packed + cls.batch_nodes(data) * cls.hidden * _UNIT_BYTES

    @classmethod
    def batch_nodes(cls, data: Dataset) -> float:
        """Those of the largest batch. Sixteen edges take as much memory as a node."""
        nodes = sum(np.diff(part.offsets) for part in data.nodes.values())
        edges = sum(np.diff(part.offsets) for part in data.edges.values())
        return float(max(np.max(nodes + edges / 16), MAX_ROWS / 4))

    @abstractmethod
    def build(self) -> None: ...

    @abstractmethod
    def forward(self, pack: Pack) -> Tensor: ...

    def loss(self, scores: Tensor, y: Tensor, weight: Tensor) -> Tensor:
        """`weight` has a number for each class."""
        return nn.functional.cross_entropy(scores, y, weight)

    def optimizer(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), self.rate, weight_decay=self.decay, fused=True)

    def width(self, node_type: str) -> int:
        """The number of columns of `pack.x[node_type]`."""
        return max(self.layout.widths[f"nodes.{node_type}"], 1)

    def packs(self, data: Dataset, targets: np.ndarray, size: int | None = None) -> list[Pack]:
        """The batches that `forward` takes, with at most `size` graphs' targets in each."""
        return pack_all(data, targets, self.device, size)

    def fit(self, data: Dataset, seed: int) -> None:
        with running(self.device, seed):
            self.build()
            self.to(self.device)
            train(self, data, seed)

    def predict(self, data: Dataset, targets: np.ndarray) -> np.ndarray:
        with running(self.device):
            found = infer(self, self.packs(data, targets))
        return found.cpu().double().softmax(dim=1).numpy()

    def state(self) -> State:
        return {name: value.cpu().numpy() for name, value in self.state_dict().items()}

    def restore(self, state: State) -> None:
        self.build()
        self.load_state_dict({name: torch.from_numpy(value) for name, value in state.items()})
        self.to(self.device)


class Homogeneous(Network):
    """For graphs with one type of node and one of edge."""

    def __init__(self, layout: Layout, settings: Settings) -> None:
        super().__init__(layout, settings)
        self.node = layout.spec.nodes[0].name
        self.edge = layout.spec.edges[0]

    @classmethod
    def unsuited(cls, data: Dataset) -> str | None:
        return None if data.spec.homogeneous else "it needs one type of node and one of edge"
