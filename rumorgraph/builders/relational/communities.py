"""Communities of users, by the Louvain method on all their ties, directions ignored."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix

from rumorgraph.builders.common.linking import ends
from rumorgraph.errors import needs_extra
from rumorgraph.graphs import Feature, Shard, Spec


def _feature(name: str, doc: str, encoding: str = "count") -> Feature:
    return Feature(name=name, group="network", doc=doc, encoding=encoding)


OF_USERS = (
    _feature("community", "Its community's number; 0 is the graph's largest."),
    _feature("community_size", "Users in its community."),
    _feature("outside_share", "The share of its ties' weight that leaves its community.", "raw"),
)
OF_GRAPHS = (
    _feature("communities", "Communities; a user without ties is one."),
    _feature("modularity", "The modularity of those communities.", "raw"),
)


def with_communities(shard: Shard, spec: Spec, co_sharers: int) -> Shard:
    """Each graph is clustered alone, so that it does not depend on its neighbours in the shard.

    One post makes `co_sharers` ties of co-sharing, so together they weigh as much as one reply.
    """
    with needs_extra("communities", "Finding communities"):
        from sknetwork.clustering import Louvain

    users = shard.nodes["user"]
    graph, offsets, size = users["graph"].to_numpy(), shard.offsets(users), len(users)
    ties = csr_matrix((size, size), dtype=np.float32)
    for kind in (kind for kind in spec.edges if kind.source == kind.target == "user"):
        pairs = ends(shard, kind, "source"), ends(shard, kind, "target")
        weights = shard.edges[kind.relation]["weight"].to_numpy()
        one_way = csr_matrix((weights, pairs), (size, size), np.float32)
        ties += one_way / co_sharers if kind.name == "co_shared" else one_way + one_way.T

    label = np.arange(size)
    louvain = Louvain(shuffle_nodes=False, return_probs=False, return_aggregate=False)
    for start, end in pairwise(offsets.tolist()):
        if ties.indptr[end] > ties.indptr[start]:
            own = ties if end - start == size else ties[start:end, start:end]
            label[start:end] = start + louvain.fit_predict(own)
    _, first, label, sizes = np.unique(label, True, True, True)
    order = np.lexsort((first, -sizes, graph[first]))
    owner = graph[first][order]
    rank = np.empty(len(order), np.int64)
    rank[order] = np.arange(len(order)) - np.searchsorted(owner, owner)

    graphs, strength = len(shard.graphs), ties @ np.ones(size)
    ties.data *= np.repeat(label, np.diff(ties.indptr)) == label[ties.indices]
    inside = ties @ np.ones(size)
    total = np.bincount(graph, strength, graphs)
    total = np.where(total > 0, total, np.nan)
    expected = np.bincount(graph[first], np.bincount(label, strength) ** 2, graphs) / total**2
    outside = 1 - inside / np.where(strength > 0, strength, np.nan)
    modularity = np.bincount(graph, inside, graphs) / total - expected
    users = _added(users, OF_USERS, rank[label], sizes[label], outside)
    described = _added(shard.graphs, OF_GRAPHS, np.bincount(owner, minlength=graphs), modularity)
    return replace(shard, graphs=described, nodes=shard.nodes | {"user": users})


def _added(rows: pa.Table, features: tuple[Feature, ...], *columns: np.ndarray) -> pa.Table:
    for feature, values in zip(features, columns, strict=True):
        rows = rows.append_column(
            feature.name, pa.array(values.astype(np.float32), mask=np.isnan(values))
        )
    return rows
