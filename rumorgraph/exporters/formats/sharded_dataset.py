"""Opens a sharded export lazily, with only PyG. It is copied into the export as dataset.py."""

import json
from bisect import bisect_right
from pathlib import Path
from typing import Any

import torch
from torch_geometric.data import Dataset
from torch_geometric.data.separate import separate


class ShardedDataset(Dataset):
    """A shard is mapped, not loaded: only the graphs in use are in memory, in any order of use."""

    def __init__(self, folder: str | Path = Path(__file__).parent, transform: Any = None) -> None:
        super().__init__(None, transform)
        self.folder = Path(folder)
        index = json.loads((self.folder / "shards" / "index.json").read_bytes())
        self.class_names: list[str] = index["class_names"]
        self.splits: dict[str, list[int]] = index["splits"]  # where graphs carry the labels
        self._starts: list[int] = index["starts"]
        self._open: dict[int, Any] = {}

    @property
    def num_classes(self) -> int:
        return len(self.class_names)

    def len(self) -> int:
        return self._starts[-1]

    def get(self, idx: int) -> Any:
        shard = bisect_right(self._starts, idx) - 1
        if shard not in self._open:
            path = self.folder / "shards" / f"{shard:05}.pt"
            data, slices, kind = torch.load(path, mmap=True, weights_only=True)
            data.get("_global_store", data).pop("class_names")
            self._open[shard] = kind.from_dict(data), slices
        data, slices = self._open[shard]
        if slices is None:  # a shard of one graph
            return data.__copy__()
        return separate(type(data), data, idx - self._starts[shard], slices, decrement=False)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_open": {}}  # a loader's workers map the files themselves
