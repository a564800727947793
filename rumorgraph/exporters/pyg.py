"""PyTorch Geometric: one file for InMemoryDataset."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rumorgraph.exporters.base import EVERYTHING, Exporter
from rumorgraph.exporters.torchfile import Global, Streamed, save
from rumorgraph.graphs.convert import Packed, blocks
from rumorgraph.graphs.convert_pyg import collated

_DATA = Global("torch_geometric.data.data", "Data")
_HETERO_DATA = Global("torch_geometric.data.hetero_data", "HeteroData")


class Pyg(Exporter):
    holds = EVERYTHING

    def write(self, folder: Path) -> None:
        packed = self.source.whole(features=False)
        for name, part in packed.items():
            shape = int(part.offsets[-1]), len(self.source.features(name))
            x: Any = Streamed(shape, np.dtype(np.float32), self._features(name))
            part.arrays["x"] = x
        self._save(packed, folder / "data.pt")

    def usage(self) -> str:
        return (
            "from torch_geometric.data import InMemoryDataset\n\n"
            'dataset = InMemoryDataset()\ndataset.load("data.pt")\n' + self._training_part()
        )

    def _features(self, part: str) -> Iterator[np.ndarray]:
        return (blocks(batch, self.spec)[part].x for batch in self.source.batches())

    def _save(self, packed: dict[str, Packed], path: Path) -> None:
        kind = _DATA if self.spec.homogeneous else _HETERO_DATA
        save((*collated(self.source, packed), kind), path)

    def _training_part(self) -> str:
        if not self.spec.target:
            return "train = [graph for graph in dataset if graph.train_mask]"
        store = "" if self.spec.homogeneous else f"[{self.spec.target!r}]"
        return f"nodes = dataset[0]{store}\ntrain_labels = nodes.y[nodes.train_mask]"
