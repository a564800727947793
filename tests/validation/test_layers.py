"""The fused layers against PyG's own."""

import pytest
import torch
from torch_geometric import nn as pyg

from rumorgraph.validation.networks.layers import Adjacency, Attention

NODES, WIDTH = 30, 5


@pytest.fixture(params=[0, 1, 80])
def graph(request):
    """Features and edges, with repeated edges and lone nodes."""
    torch.manual_seed(request.param)
    index = torch.randint(NODES, (2, request.param))
    return torch.randn(NODES, WIDTH, requires_grad=True), index[:, index[0] != index[1]]


def assert_same(ours, theirs, *pairs):
    """The outputs, and the gradients for each pair of our input and theirs."""
    torch.testing.assert_close(ours, theirs)
    probe = torch.randn_like(ours)
    for mine, other in pairs:
        found = torch.autograd.grad(ours, mine, probe, retain_graph=True)[0]
        expected = torch.autograd.grad(theirs, other, probe, retain_graph=True)[0]
        torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


def test_attention_is_gatconv_with_one_head(graph):
    x, index = graph
    flags = torch.rand(index.shape[1], 4)
    ours, theirs = Attention(WIDTH, 8, 4), pyg.GATConv(WIDTH, 8, edge_dim=4, fill_value=0.0)
    theirs.lin.weight.data, theirs.lin_edge.weight.data = (
        ours.project.weight.data,
        ours.project_edges.data,
    )
    theirs.att_src.data, theirs.att_dst.data, theirs.att_edge.data = ours.attend.data[:, None, None]
    edges = Adjacency.looped(index, NODES)
    assert_same(
        ours(x, edges, torch.cat([flags, torch.zeros(NODES, 4)])[edges.order]),
        theirs(x, index, flags),
        (x, x),
        (ours.project.weight, theirs.lin.weight),
        (ours.project_edges, theirs.lin_edge.weight),
    )


def test_the_normalised_sum_is_gcnconv(graph):
    x, index = graph
    theirs, edges = pyg.GCNConv(WIDTH, WIDTH, bias=False), Adjacency.looped(index, NODES)
    assert_same(theirs.lin(edges(x, edges.normalised(edges.weight))), theirs(x, index), (x, x))


def test_the_mean_is_that_of_sageconv(graph):
    x, index = graph
    assert_same(Adjacency.mean(index, NODES, NODES)(x), pyg.SimpleConv("mean")(x, index), (x, x))


def test_pooling_gives_an_empty_graph_zeros(graph):
    x, owner = graph[0], torch.tensor([0] * 10 + [2] * 20)
    pool = Adjacency.pooling(owner, 4)
    assert_same(pool(x), pyg.global_mean_pool(x, owner, 4), (x, x))
    assert_same(pool.maximum(x), pyg.global_max_pool(x, owner, 4), (x, x))
