"""Message passing over edges that do not change while a network trains.

PyG's layers make a row for every edge at every step. These sort the edges once for each batch and
sum in one fused call. The tests hold them to the same outputs and gradients as PyG's.
"""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, leaky_relu


class Adjacency:
    """Sums each node's weighted incoming messages. Its edges are in the order of `order`."""

    def __init__(self, index: Tensor, weight: Tensor, senders: int, receivers: int) -> None:
        self.order = index[1].argsort(stable=True)
        self.source, self.target = index[:, self.order]
        self.weight = weight[self.order]
        self.senders, self.receivers = senders, receivers
        self.starts = torch.searchsorted(self.target, torch.arange(receivers, device=index.device))

    @classmethod
    def mean(
        cls, index: Tensor, senders: int, receivers: int, weight: Tensor | None = None
    ) -> "Adjacency":
        weight = torch.ones(index.shape[1], device=index.device) if weight is None else weight
        total = weight.new_zeros(receivers).index_add(0, index[1], weight).clamp(min=1e-12)
        return cls(index, weight / total[index[1]], senders, receivers)

    @classmethod
    def looped(cls, index: Tensor, size: int) -> "Adjacency":
        """The edges, then one from each node to itself, all of weight 1."""
        index = torch.cat([index, torch.arange(size, device=index.device).expand(2, -1)], dim=1)
        return cls(index, torch.ones(index.shape[1], device=index.device), size, size)

    @classmethod
    def pooling(cls, graph: Tensor, graphs: int) -> "Adjacency":
        """From nodes to the means of their graphs."""
        nodes = torch.arange(len(graph), device=graph.device)
        return cls.mean(torch.stack([nodes, graph]), len(graph), graphs)

    def normalised(self, weight: Tensor) -> Tensor:
        """The weights as Kipf and Welling's convolution scales them."""
        scale = self.totals(weight).rsqrt()
        return scale[self.source] * weight * scale[self.target]

    def totals(self, values: Tensor) -> Tensor:
        """For each receiver, the sum of a value of each of its edges."""
        return values.new_zeros(self.receivers).index_add(0, self.target, values)

    def maximum(self, x: Tensor) -> Tensor:
        """For each receiver, each column's greatest value among its senders, or 0 with none."""
        # The gradient of a gather is several times cheaper than that of the bag's own maximum.
        where = torch.embedding_bag(x.detach().requires_grad_(), self.source, self.starts, mode=2)[
            3
        ]
        return x.gather(0, where.clamp(min=0)) * self.totals(self.weight).bool()[:, None]

    def __call__(self, x: Tensor, weight: Tensor | None = None) -> Tensor:
        weight = self.weight if weight is None else weight
        return _WeightedSum.apply(x, weight, self)

    @cached_property
    def reverse(self) -> "Adjacency":
        index = torch.stack([self.target, self.source])
        return Adjacency(index, self.weight, self.receivers, self.senders)


class _WeightedSum(torch.autograd.Function):
    """Sends gradients back along the kept reverse, which torch would sort out at every step."""

    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, edges: Adjacency) -> Tensor:
        context.edges = edges
        context.save_for_backward(x, weight)
        return _sum(edges, x, weight)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor | None, None]:
        edges, (x, weight) = context.edges, context.saved_tensors
        for_x = for_weight = None
        if context.needs_input_grad[0]:
            for_x = _sum(edges.reverse, gradient, weight[edges.reverse.order])
        if context.needs_input_grad[1]:
            with torch.enable_grad():
                weight = weight.detach().requires_grad_()
                (for_weight,) = torch.autograd.grad(
                    _sum(edges, x.detach(), weight), weight, gradient
                )
        return for_x, for_weight, None


def _sum(edges: Adjacency, x: Tensor, weight: Tensor) -> Tensor:
    if not x.numel() or not len(edges.source):
        return x.new_zeros(edges.receivers, x.shape[1])
    table = x.contiguous()
    return embedding_bag(edges.source, table, edges.starts, mode="sum", per_sample_weights=weight)


class Attention(nn.Module):
    """Graph attention with one head (Veličković et al. 2018), which may also read edge features."""

    def __init__(self, width: int, hidden: int, edge_width: int = 0) -> None:
        super().__init__()
        self.project = nn.Linear(width, hidden)
        self.project_edges = nn.Parameter(torch.empty(hidden, edge_width))
        self.attend = nn.Parameter(torch.empty(3, hidden))  # to the sender, receiver and edge
        for weights in (self.project.weight, self.project_edges, *self.attend.split(1)):
            if weights.numel():
                nn.init.xavier_uniform_(weights.detach())
        nn.init.zeros_(self.project.bias)

    def forward(self, x: Tensor, edges: Adjacency, edge_x: Tensor | None = None) -> Tensor:
        """`edges` include the loops, and `edge_x` is in their order."""
        # Everything before the softmax and after it is linear, so the projection can come last.
        sends, receives = self.attend[:2] @ self.project.weight @ x.T
        logits = sends.index_select(0, edges.source) + receives.index_select(0, edges.target)
        if edge_x is not None:
            logits = logits + edge_x @ (self.attend[2] @ self.project_edges)
        logits = leaky_relu(logits, 0.2)
        top = logits.new_zeros(edges.receivers)
        top.scatter_reduce_(0, edges.target, logits.detach(), "amax", include_self=False)
        weight = (logits - top[edges.target]).exp()
        return self.project(edges(x, weight / edges.totals(weight).index_select(0, edges.target)))
