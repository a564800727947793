"""The collated form that PyG's InMemoryDataset keeps, made from whole arrays."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from rumorgraph.errors import needs_extra
from rumorgraph.graphs.convert import Arrays, Packed

if TYPE_CHECKING:
    from rumorgraph.graphs.graphset import GraphSet

Nested = dict[Any, Any]

_GRAPH_NAMES = {"x": "graph_attr", "time": "graph_time"}
_EDGE_NAMES = {
    "x": "edge_attr",
    "time": "edge_time",
    "known": "edge_known",
    "weight": "edge_weight",
    "basis": "edge_basis",
}


def _paired(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return np.array([sources, targets], np.int64)


def collated(
    source: Arrays, packed: dict[str, Packed], paired: Callable[[Any, Any], Any] = _paired
) -> tuple[Nested, Nested | None]:
    """What `Data.to_dict()` or `HeteroData.to_dict()` gives for all graphs, and their slices."""

    def renamed(part: str, names: dict[str, str]) -> Nested:
        arrays = packed[part].arrays.items()
        return {names.get(n, n): array for n, array in arrays if n != "x" or source.features(part)}

    spec = source.spec
    data = renamed("graphs", _GRAPH_NAMES)
    slices: Nested = dict.fromkeys(data, packed["graphs"].offsets)
    data["class_names"] = source.classes
    if not spec.homogeneous:
        data = {"_global_store": data}
    stores: list[tuple[Any, Nested, Packed]] = [
        # `x` stays even with no columns: PyG counts nodes by it, isolated ones too.
        (kind.name, packed[kind.part].arrays, packed[kind.part])
        for kind in spec.nodes
    ]
    for kind in spec.edges:
        store = renamed(kind.part, _EDGE_NAMES)
        store["edge_index"] = paired(store.pop("source"), store.pop("target"))
        stores.append((kind.relation, store, packed[kind.part]))
    for key, store, part in stores:
        cuts = dict.fromkeys(store, part.offsets)
        data |= store if spec.homogeneous else {key: store}
        slices |= cuts if spec.homogeneous else {key: cuts}
    # PyG keeps no slices for a single graph.
    return data, slices if len(packed["graphs"].sizes) > 1 else None


def to_pyg(graphs: "GraphSet") -> Any:
    """An InMemoryDataset of Data or HeteroData, equal to the `pyg` export once loaded."""
    with needs_extra("pyg", "Converting to PyG"):
        import torch
        from torch_geometric.data import Data, HeteroData, InMemoryDataset

    def tensors(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: tensors(item) for key, item in value.items()}
        if isinstance(value, np.ndarray):
            return torch.from_numpy(np.require(value, requirements="W"))
        return value

    source = Arrays(graphs)
    data, slices = collated(source, source.whole())
    dataset = InMemoryDataset()
    dataset.data = (Data if graphs.spec.homogeneous else HeteroData).from_dict(tensors(data))
    dataset.slices = tensors(slices)
    return dataset
