"""DGL's graphs, under the names that its examples use."""

import os
import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from rumorgraph.errors import MissingExtraError, needs_extra
from rumorgraph.graphs.convert import Arrays, Packed

if TYPE_CHECKING:
    from rumorgraph.graphs.graphset import GraphSet

_NAMES = {"x": "feat", "y": "label"}


def dgl_data(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """What goes in `ndata`, `edata` or the graphs' labels."""
    return {
        _NAMES.get(name, name): array.astype(np.int64) if name == "basis" else array
        for name, array in arrays.items()
        if name not in ("source", "target") and (name != "x" or array.shape[1])
    }


def dgl_graphs(source: Arrays) -> tuple[list[Any], dict[str, Any]]:
    if (sys.version_info >= (3, 12) or os.name == "nt") and not find_spec("dgl"):
        raise MissingExtraError(
            "DGL has no release on PyPI for this Python or system. "
            "The export format dgl-csv needs no DGL here."
        )
    os.environ.setdefault("DGLBACKEND", "pytorch")  # or its first import prints and writes a file
    with needs_extra("dgl", "Converting to DGL"):
        import dgl
        import torch

    def cut(array: np.ndarray, part: Packed) -> Any:
        return torch.from_numpy(np.require(array, requirements="W")).split(part.sizes.tolist())

    spec, packed = source.spec, source.whole()
    # DGL takes a graph for homogeneous only under these names.
    nodes = {"_N" if spec.homogeneous else k.name: packed[k.part] for k in spec.nodes}
    edges = {
        ("_N", "_E", "_N") if spec.homogeneous else k.relation: packed[k.part] for k in spec.edges
    }
    sizes = {key: part.sizes.tolist() for key, part in nodes.items()}
    ends = {
        key: [cut(part.arrays[end].astype(np.int64), part) for end in ("source", "target")]
        for key, part in edges.items()
    }
    graphs = [
        dgl.heterograph(
            {key: (sources[i], targets[i]) for key, (sources, targets) in ends.items()},
            {key: counts[i] for key, counts in sizes.items()},
        )
        for i in range(len(packed["graphs"].sizes))
    ]
    views: dict[str, dict[Any, Packed]] = {"nodes": nodes, "edges": edges}
    for view, parts in views.items():
        for key, part in parts.items():
            pieces = {name: cut(array, part) for name, array in dgl_data(part.arrays).items()}
            for i, graph in enumerate(graphs):
                getattr(graph, view)[key].data.update({n: each[i] for n, each in pieces.items()})
    return graphs, {
        name: torch.tensor(array) for name, array in dgl_data(packed["graphs"].arrays).items()
    }


def to_dgl(graphs: "GraphSet") -> tuple[list[Any], dict[str, Any]]:
    """The graphs, and a tensor with a row per graph for each of label, masks and features."""
    return dgl_graphs(Arrays(graphs))
