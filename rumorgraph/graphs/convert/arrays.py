"""A GraphSet as plain arrays with fixed names, from which every toolkit's form is made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from rumorgraph.graphs.batch import Batch, Block
from rumorgraph.graphs.shard import Shard
from rumorgraph.graphs.spec import Spec
from rumorgraph.graphs.targets import SPLITS, codes

if TYPE_CHECKING:
    from rumorgraph.graphs.graphset import GraphSet

NO_TIME = -1  # times are microseconds since 1970, and an integer array has no null


@dataclass
class Packed:
    """One table of many graphs. Graph i owns the rows from offsets[i] up to offsets[i + 1]."""

    offsets: np.ndarray
    arrays: dict[str, np.ndarray]

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def graph(self) -> np.ndarray:
        """Each row's graph."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @property
    def position(self) -> np.ndarray:
        """Each row's number within its graph."""
        return np.arange(self.offsets[-1]) - np.repeat(self.offsets[:-1], self.sizes)


def blocks(batch: Batch, spec: Spec) -> dict[str, Block]:
    """The batch's blocks under the names of `Spec.parts`."""
    return (
        {"graphs": batch.graphs}
        | {kind.part: batch.nodes[kind.name] for kind in spec.nodes}
        | {kind.part: batch.edges[kind.relation] for kind in spec.edges}
    )


def batch_of(spec: Spec, parts: dict[str, Block], *labels: np.ndarray) -> Batch:
    """The reverse of `blocks`. `labels` are the batch's `y`, `split` and `target`."""
    nodes = {kind.name: parts[kind.part] for kind in spec.nodes}
    edges = {kind.relation: parts[kind.part] for kind in spec.edges}
    shard = Shard(
        parts["graphs"].rows,
        {name: block.rows for name, block in nodes.items()},
        {relation: block.rows for relation, block in edges.items()},
    )
    return Batch(shard, parts["graphs"], nodes, edges, *labels)


def microseconds(times: pa.ChunkedArray) -> np.ndarray:
    return np.asarray(times.cast(pa.int64()).fill_null(NO_TIME))


class Arrays:
    """Every shard gets the same arrays, though one may lack the times that another has.

    All tables have `x`, and `time` where any is known. Edges have `source`, `target`, `weight` and
    `basis`. The table that is labelled has `y` (-1: no label) and a mask for each split.
    """

    def __init__(self, graphs: "GraphSet") -> None:
        self.spec = graphs.spec
        self.classes = graphs.classes
        self.encoders = graphs.encoders
        self.labelled = f"nodes.{self.spec.target}" if self.spec.target else "graphs"
        parts = graphs.folder / "parts"
        self._shards = [parts / entry.name for entry in graphs.manifest.shards if entry.graphs]
        # Finding each row's label is done once. The tables are mapped anew for every pass, so that
        # only the shard in use counts as memory.
        found = (graphs.encode(Shard.read(path, self.spec)) for path in self._shards)
        self._labels = [(batch.y, batch.split, batch.target) for batch in found]

    def batches(self) -> Iterator[Batch]:
        for path, labels in zip(self._shards, self._labels, strict=True):
            shard = Shard.read(path, self.spec)
            parts = {
                part: Block(rows, _offsets(shard, rows), self.encoders[part])
                for part, rows in shard.parts(self.spec).items()
            }
            yield batch_of(self.spec, parts, *labels)

    def tables(self) -> Iterator[tuple[str, pa.Table]]:
        for batch in self.batches():
            yield from batch.shard.parts(self.spec).items()

    def features(self, part: str) -> list[str]:
        """The names of the columns of `x`."""
        return [column.name for column in self.encoders[part].columns]

    @cached_property
    def timed(self) -> set[str]:
        return {part for part, rows in self.tables() if rows["time"].null_count < len(rows)}

    @cached_property
    def bases(self) -> list[str]:
        """Where edges came from. An edge's `basis` is a position in this list."""
        columns = (rows["basis"] for part, rows in self.tables() if part.startswith("edges."))
        return sorted({name for column in columns for name in column.unique().to_pylist() if name})

    def pack(self, batch: Batch, *, features: bool = True) -> dict[str, Packed]:
        packed = {}
        for part, block in blocks(batch, self.spec).items():
            rows, arrays = block.rows, {"x": block.x} if features else {}
            if part in self.timed:
                arrays["time"] = microseconds(rows["time"])
            if part.startswith("edges."):
                arrays |= {name: rows[name].to_numpy() for name in ("source", "target", "weight")}
                arrays["basis"] = codes(rows["basis"], self.bases).astype(np.int16)
            if part == self.labelled:
                arrays["y"] = batch.y
                arrays |= {f"{side}_mask": batch.split == i for i, side in enumerate(SPLITS)}
            packed[part] = Packed(block.offsets.astype(np.int64), arrays)
        return packed

    def whole(self, *, features: bool = True) -> dict[str, Packed]:
        """All shards as one."""
        shards = [self.pack(batch, features=features) for batch in self.batches()]
        return {part: _joined([shard[part] for shard in shards]) for part in self.spec.parts}


def first_numbers(batch: Batch, spec: Spec) -> dict[str, np.ndarray]:
    """Where each type starts in each graph, if a graph's nodes are counted through all types."""
    sizes = np.array([np.diff(batch.nodes[kind.name].offsets) for kind in spec.nodes])
    return dict(zip((kind.name for kind in spec.nodes), sizes.cumsum(0) - sizes, strict=True))


def has_parallel_edges(source: Arrays) -> bool:
    """Whether any two edges, of one relation or of two, go from one node to one other."""
    for batch in source.batches():
        pairs: dict[tuple[str, str], list[np.ndarray]] = {}
        for relation in batch.edges:
            start, end = batch.edge_index(relation, joined=True)
            pairs.setdefault(relation[::2], []).append(start << 32 | end)
        if any((np.diff(np.sort(np.concatenate(each))) == 0).any() for each in pairs.values()):
            return True
    return False


def _offsets(shard: Shard, rows: pa.Table) -> np.ndarray:
    return np.arange(len(rows) + 1) if rows is shard.graphs else shard.offsets(rows)


def _joined(pieces: Sequence[Packed]) -> Packed:
    if len(pieces) == 1:
        return pieces[0]
    offsets = np.cumsum(np.concatenate([[0], *(piece.sizes for piece in pieces)]))
    # Popped, so that only one array is in memory twice.
    names = list(pieces[0].arrays)
    return Packed(offsets, {n: np.concatenate([p.arrays.pop(n) for p in pieces]) for n in names})
