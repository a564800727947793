"""PyTorch Geometric: one file for InMemoryDataset, or a file for each shard."""

import json
from collections.abc import Iterator
from importlib.resources import files
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from rumorgraph.exporters.base import EVERYTHING, Exporter
from rumorgraph.exporters.source import Source
from rumorgraph.exporters.torchfile import Global, Streamed, save
from rumorgraph.graphs import SPLITS
from rumorgraph.graphs.convert import Packed, blocks
from rumorgraph.graphs.convert.pyg import collated
from rumorgraph.resources import run_shards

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
        _save(self.source, packed, folder / "data.pt")

    def usage(self) -> str:
        return (
            "from torch_geometric.data import InMemoryDataset\n\n"
            'dataset = InMemoryDataset()\ndataset.load("data.pt")\n' + self._training_part()
        )

    def _features(self, part: str) -> Iterator[np.ndarray]:
        return (blocks(batch, self.spec)[part].x for batch in self.source.batches())

    def _training_part(self) -> str:
        if not self.spec.target:
            return "train = [graph for graph in dataset if graph.train_mask]"
        store = "" if self.spec.homogeneous else f"[{self.spec.target!r}]"
        return f"nodes = dataset[0]{store}\ntrain_labels = nodes.y[nodes.train_mask]"


class PygSharded(Pyg):
    """For sets larger than memory. Its reader travels with it."""

    def write(self, folder: Path) -> None:
        shards = folder / "shards"
        shards.mkdir()
        calls = [(piece, shards / f"{i:05}.pt") for i, piece in enumerate(self.source.pieces())]
        sizes = list(run_shards(_save_shard, calls))
        split = self.source.labels()[1]
        sides = () if self.spec.target else SPLITS
        index = {
            "class_names": self.classes,
            "starts": [0, *accumulate(sizes)],
            "splits": {side: np.flatnonzero(split == i).tolist() for i, side in enumerate(sides)},
        }
        (shards / "index.json").write_text(json.dumps(index))
        reader = files("rumorgraph.exporters").joinpath("sharded_dataset.py")
        (folder / "dataset.py").write_bytes(reader.read_bytes())

    def usage(self) -> str:
        train = 'train = dataset[dataset.splits["train"]]'
        return "from dataset import ShardedDataset\n\ndataset = ShardedDataset()\n" + (
            self._training_part() if self.spec.target else train
        )


def _save(source: Source, packed: dict[str, Packed], path: Path) -> None:
    save((*collated(source, packed), _DATA if source.spec.homogeneous else _HETERO_DATA), path)


def _save_shard(piece: Source, path: Path) -> int:
    (batch,) = piece.batches()
    _save(piece, piece.pack(batch), path)
    return len(batch)
