"""Message passing over edges that do not change while a network trains."""

import warnings
from typing import Any

import torch
from torch import Tensor


class Adjacency:
    """Sums each node's weighted incoming messages, without making a row for each edge.

    It keeps its transpose, which torch would otherwise sort out again for every gradient.
    """

    def __init__(self, index: Tensor, weight: Tensor, senders: int, receivers: int) -> None:
        self.matrix = _compressed(index.flip(0), weight, (receivers, senders))
        self.transpose = _compressed(index, weight, (senders, receivers))

    @classmethod
    def mean(
        cls, index: Tensor, senders: int, receivers: int, weight: Tensor | None = None
    ) -> "Adjacency":
        weight = torch.ones(index.shape[1], device=index.device) if weight is None else weight
        total = weight.new_zeros(receivers).index_add(0, index[1], weight).clamp(min=1e-12)
        return cls(index, weight / total[index[1]], senders, receivers)

    def __call__(self, x: Tensor) -> Tensor:
        return _Product.apply(x, self)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, adjacency: Adjacency) -> Tensor:
        context.adjacency = adjacency
        return adjacency.matrix @ x

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.adjacency.transpose @ gradient, None


def _compressed(index: Tensor, weight: Tensor, size: tuple[int, int]) -> Tensor:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse (CSR|invariant)")
        return torch.sparse_coo_tensor(index, weight, size).coalesce().to_sparse_csr()
