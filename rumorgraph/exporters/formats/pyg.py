"""PyTorch Geometric: one file for InMemoryDataset, or a file for each shard."""

import json
from collections.abc import Iterator
from importlib.resources import files
from itertools import accumulate, chain
from pathlib import Path

import numpy as np

from rumorgraph.exporters.base import EVERYTHING, Exporter
from rumorgraph.exporters.formats.torchfile import Global, Streamed, save
from rumorgraph.exporters.source import Source
from rumorgraph.graphs import SPLITS
from rumorgraph.graphs.convert import Packed
from rumorgraph.graphs.convert.pyg import collated
from rumorgraph.progress import track
from rumorgraph.resources import run_shards

_DATA = Global("torch_geometric.data.data", "Data")
_HETERO_DATA = Global("torch_geometric.data.hetero_data", "HeteroData")


class Pyg(Exporter):
    holds = EVERYTHING

    def write(self, folder: Path) -> None:
        _save(self.source, folder / "data.pt", shown=True)

    def usage(self) -> str:
        return (
            "from torch_geometric.data import InMemoryDataset\n\n"
            'dataset = InMemoryDataset()\ndataset.load("data.pt")\n' + self._training_part()
        )

    def _training_part(self) -> str:
        if not self.spec.target:
            return "train = [graph for graph in dataset if graph.train_mask]"
        store = "" if self.spec.homogeneous else f"[{self.spec.target!r}]"
        lines = (
            f"graph = dataset[0]\nnodes = graph{store}\ntrain_labels = nodes.y[nodes.train_mask]"
        )
        if not self.source.forward_only:
            return lines
        kept = (
            "graph.edge_known <= moment"
            if self.spec.homogeneous
            else "{key: graph[key].edge_known <= moment for key in graph.edge_types}"
        )
        return (
            f"{lines}\n\n\ndef as_of(moment):\n"
            '    """The graph without what came later. Score a node as of its own `known`."""\n'
            f"    return graph.edge_subgraph({kept})\n\n\n"
            "training_graph = as_of(nodes.known[nodes.train_mask].max())"
        )


class PygSharded(Pyg):
    """For sets larger than memory. Its reader travels with it."""

    def write(self, folder: Path) -> None:
        shards = folder / "shards"
        shards.mkdir()
        calls = [(piece, shards / f"{i:05}.pt") for i, piece in enumerate(self.source.pieces())]
        sizes = list(track(run_shards(_save, calls), "Writing shards", len(calls)))
        split = self.source.labels()[1]
        sides = () if self.spec.target else SPLITS
        index = {
            "class_names": self.classes,
            "starts": [0, *accumulate(sizes)],
            "splits": {side: np.flatnonzero(split == i).tolist() for i, side in enumerate(sides)},
        }
        (shards / "index.json").write_text(json.dumps(index))
        reader = files("rumorgraph.exporters.formats").joinpath("sharded_dataset.py")
        (folder / "dataset.py").write_bytes(reader.read_bytes())

    def usage(self) -> str:
        train = 'train = dataset[dataset.splits["train"]]'
        return "from dataset import ShardedDataset\n\ndataset = ShardedDataset()\n" + (
            self._training_part() if self.spec.target else train
        )


def _save(source: Source, path: Path, shown: bool = False) -> int:
    """An array at a time, each a piece at a time. Returns the number of graphs."""

    def pieces(part: str, name: str) -> Iterator[np.ndarray]:
        found = source.stream(part, name)
        yield from track(found, f"Writing {name} of {part}") if shown else found

    packed = {
        part: Packed(
            source.offsets(part),
            {name: Streamed(pieces(part, name)) for name in source.names(part)},
        )
        for part in source.spec.parts
    }
    kind = _DATA if source.spec.homogeneous else _HETERO_DATA
    save((*collated(source, packed, _paired), kind), path)
    return len(packed["graphs"].sizes)


def _paired(sources: Streamed, targets: Streamed) -> Streamed:
    return Streamed((ends.astype(np.int64) for ends in chain(sources.pieces, targets.pieces)), 2)
