"""The base of every model that the shared loop trains."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from rumorgraph.errors import InputError
from rumorgraph.validation.data import Dataset, Layout
from rumorgraph.validation.models.base import Model, Settings, State
from rumorgraph.validation.packing import Pack, pack_all
from rumorgraph.validation.training import infer, train


class Network(Model, nn.Module):
    """A subclass makes its layers in `build`, and in `forward` scores each of `pack.items`."""

    reads_edges = True
    hidden: ClassVar[int] = 64
    rate: ClassVar[float] = 5e-3
    decay: ClassVar[float] = 1e-3

    def __init__(self, layout: Layout, settings: Settings) -> None:
        super().__init__(layout, settings)
        try:
            torch.zeros(1, device=settings.device).item()
        except (RuntimeError, AssertionError, ImportError) as error:
            cause = str(error).split("\n")[0].split(". ")[0]
            raise InputError(
                f"The device {settings.device!r} cannot be used: {cause}. Try --device cpu."
            ) from None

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

    def fit(self, data: Dataset, seed: int) -> None:
        with torch.random.fork_rng(devices=[]):  # the caller's random numbers stay as they were
            torch.manual_seed(seed)
            self.build()
            self.to(self.settings.device)
            train(self, data, seed)

    def predict(self, data: Dataset, targets: np.ndarray) -> np.ndarray:
        found = infer(self, pack_all(data, targets, self.settings.device))
        return found.cpu().double().softmax(dim=1).numpy()

    def state(self) -> State:
        return {name: value.cpu().numpy() for name, value in self.state_dict().items()}

    def restore(self, state: State) -> None:
        self.build()
        self.load_state_dict({name: torch.from_numpy(value) for name, value in state.items()})
        self.to(self.settings.device)


class Homogeneous(Network):
    """For graphs with one type of node and one of edge."""

    def __init__(self, layout: Layout, settings: Settings) -> None:
        super().__init__(layout, settings)
        self.node = layout.spec.nodes[0].name
        self.edge = layout.spec.edges[0]

    @classmethod
    def unsuited(cls, data: Dataset) -> str | None:
        return None if data.spec.homogeneous else "it needs one type of node and one of edge"

    def both_ways(self, pack: Pack) -> Tensor:
        """The edges, followed by their reverses unless those are stored too."""
        index = pack.edge_index[self.edge.relation]
        return index if self.edge.symmetric else torch.cat([index, index.flip(0)], dim=1)
