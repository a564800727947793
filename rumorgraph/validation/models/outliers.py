"""DOMINANT (Ding et al. 2019) and CoLA (Liu et al. 2021), as PyGOD's networks."""

from abc import abstractmethod
from functools import cached_property

import numpy as np
import torch
from pygod.nn import CoLABase, DOMINANTBase
from scipy.sparse.csgraph import reverse_cuthill_mckee
from torch import Tensor, nn

from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models import among
from rumorgraph.validation.models.unsupervised import Unsupervised
from rumorgraph.validation.networks.devices import running, usable_device

HIDDEN = 64
BLOCK = 1024  # nodes
ROUNDS = 8  # of CoLA's random contrasts, when it scores

Block = tuple[np.ndarray, Tensor, Tensor]  # its nodes, their features, and the edges among them


class Outliers(Unsupervised):
    """PyGOD's own loops need a compiled sampler, and DOMINANT's a cell for every pair of nodes.

    Here a large graph is cut into blocks of nodes that lie close together, and a step takes one.
    """

    reads_edges = True

    @classmethod
    def unsuited(cls, data: Dataset) -> str | None:
        return among.unsuited(data)

    @cached_property
    def device(self) -> str:
        return usable_device(self.settings.device)

    @abstractmethod
    def network(self, width: int) -> nn.Module: ...

    @abstractmethod
    def errors(self, network: nn.Module, x: Tensor, edges: Tensor) -> Tensor:
        """For each node. Training lowers their mean."""

    def learn(self, data: Dataset, seed: int) -> None:
        blocks = self._blocks(data)
        with running(self.device, seed):
            network = self.network(blocks[0][1].shape[1]).to(self.device)
            optimizer = torch.optim.Adam(network.parameters(), 4e-3)
            for index in torch.randint(len(blocks), (self.settings.epochs,)).tolist():
                optimizer.zero_grad()
                self.errors(network, *blocks[index][1:]).mean().backward()
                optimizer.step()
        self.learnt = {name: value.cpu().numpy() for name, value in network.state_dict().items()}

    def oddness(self, data: Dataset) -> np.ndarray:
        blocks, scores = self._blocks(data), np.zeros(len(data.target))
        with running(self.device), torch.no_grad():
            network = self.network(blocks[0][1].shape[1])
            network.load_state_dict({n: torch.tensor(self.learnt[n]) for n in network.state_dict()})
            network.to(self.device).eval()
            for nodes, x, edges in blocks:
                scores[nodes] = self.errors(network, x, edges).cpu().numpy()
        return scores

    def _blocks(self, data: Dataset) -> list[Block]:
        matrix, x = among.merged(data).T.tocsr(), data.nodes[str(data.spec.target)].x
        order, device = reverse_cuthill_mckee(matrix + matrix.T, True), self.device
        return [
            (
                nodes,
                torch.tensor(x[nodes], device=device),
                torch.tensor(np.array(matrix[nodes][:, nodes].nonzero(), np.int64), device=device),
            )
            for nodes in np.array_split(order, -(-len(order) // BLOCK))
        ]


class Dominant(Outliers):
    """A node is odd if its features and its edges are hard to reconstruct."""

    def network(self, width: int) -> nn.Module:
        return DOMINANTBase(width, HIDDEN)

    def errors(self, network: nn.Module, x: Tensor, edges: Tensor) -> Tensor:
        adjacency = x.new_zeros(len(x), len(x)).index_put(tuple(edges), x.new_ones(()))
        x_again, adjacency_again = network(x, edges)
        return network.loss_func(x, x_again, adjacency, adjacency_again, 0.5)


class Cola(Outliers):
    """A node is odd if it fits its own surroundings no better than another node does."""

    def network(self, width: int) -> nn.Module:
        return CoLABase(width, HIDDEN, num_layers=2)

    def errors(self, network: nn.Module, x: Tensor, edges: Tensor) -> Tensor:
        if network.training:
            own, other = network(x, edges)
            return nn.functional.softplus(-own) + nn.functional.softplus(other)
        contrasts = [network(x, edges) for _ in range(ROUNDS)]
        return torch.stack([other - own for own, other in contrasts]).mean(dim=0).flatten()
