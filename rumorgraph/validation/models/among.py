"""The relations among the labelled nodes of one graph, as sparse matrices."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from rumorgraph.graphs import EdgeType, Spec
from rumorgraph.validation.data import Dataset


def relations(spec: Spec) -> list[EdgeType]:
    return [kind for kind in spec.edges if kind.source == kind.target == spec.target]


def unsuited(data: Dataset) -> str | None:
    if not relations(data.spec) or data.spec.form == "snapshots":
        return "it needs one graph with edges between its labelled nodes"
    return None if data.nodes[str(data.spec.target)].columns else "the nodes have no features"


def adjacency(data: Dataset, kind: EdgeType) -> csr_array:
    """A row for each receiver and a column for each sender, with no edge from a node to itself."""
    (sender, receiver), weight = data.messages(kind)
    weight, size = np.abs(weight) * (sender != receiver), len(data.target)
    return csr_array((weight.astype(np.float32), (receiver, sender)), (size, size))


def averaging(matrix: csr_array) -> csr_array:
    return csr_array(diags_array(1 / np.maximum(matrix.sum(axis=1), 1e-9)) @ matrix)


def merged(data: Dataset) -> csr_array:
    first, *others = (adjacency(data, kind) for kind in relations(data.spec))
    return sum(others, first)
