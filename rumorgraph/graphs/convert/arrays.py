"""A GraphSet as plain arrays with fixed names, from which every toolkit's form is made."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from rumorgraph.graphs.batch import Batch, Block
from rumorgraph.graphs.knowing import microseconds
from rumorgraph.graphs.shard import Shard
from rumorgraph.graphs.spec import Spec
from rumorgraph.graphs.targets import SPLITS, codes

if TYPE_CHECKING:
    from rumorgraph.graphs.graphset import GraphSet

_MASKS = {f"{side}_mask": code for code, side in enumerate(SPLITS)}


@dataclass
class Packed:
    """One table of many graphs. Graph i owns the rows from offsets[i] up to offsets[i + 1]."""

    offsets: np.ndarray
    arrays: dict[str, Any]

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def graph(self) -> np.ndarray:
        """Each row's graph."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)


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


class Arrays:
    """Every shard gets the same arrays, though one may lack the times that another has.

    All tables have `x`, and `time` where any is known. Edges have `source`, `target`, `weight` and
    `basis`. The table that is labelled has `y` (-1: no label) and a mask for each split.
    Where nodes are labelled and dated, nodes and edges have `known`: see `graphs.knowing`.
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

    @cached_property
    def forward_only(self) -> bool:
        """Whether one graph holds stories of different times, which must not see later ones."""
        return bool(self.spec.target) and self.labelled in self.timed

    def names(self, part: str) -> list[str]:
        """The arrays of that table."""
        names = ["x", "time"] if part in self.timed else ["x"]
        names += ["known"] if self.forward_only and part != "graphs" else []
        names += ["source", "target", "weight", "basis"] if part.startswith("edges.") else []
        return [*names, "y", *_MASKS] if part == self.labelled else names

    def array(self, batch: Batch, part: str, piece: Block, name: str) -> np.ndarray:
        """One of them, for some rows of the batch."""
        match name:
            case "x":
                return piece.x
            case "time":
                return microseconds(piece.rows["time"])
            case "known":
                kind = next((kind for kind in self.spec.edges if kind.part == part), None)
                return batch.known(kind.relation, piece) if kind else piece.known
            case "basis":
                return codes(piece.rows["basis"], self.bases).astype(np.int16)
            case "y":
                return batch.y[piece.span]
            case _ if name in _MASKS:
                return np.asarray(batch.split[piece.span] == _MASKS[name])
        return np.asarray(piece.rows[name])

    def arrays(self, batch: Batch, part: str, piece: Block) -> dict[str, np.ndarray]:
        return {name: self.array(batch, part, piece, name) for name in self.names(part)}

    def stream(self, part: str, name: str) -> Iterator[np.ndarray]:
        """One array of the whole set, in pieces."""
        for batch in self.batches():
            for piece in blocks(batch, self.spec)[part].pieces():
                yield self.array(batch, part, piece, name)

    def sizes(self, part: str) -> np.ndarray:
        """How many rows of that table each graph has."""
        offsets = (blocks(batch, self.spec)[part].offsets for batch in self.batches())
        return np.concatenate([np.diff(each) for each in offsets])

    def offsets(self, part: str) -> np.ndarray:
        return np.cumsum(np.append(0, self.sizes(part)), dtype=np.int64)

    def whole(self) -> dict[str, Packed]:
        """All shards as one."""
        packed = {part: Packed(self.offsets(part), {}) for part in self.spec.parts}
        for part, table in packed.items():
            for name in self.names(part):
                table.arrays[name] = _joined(self.stream(part, name), table.offsets[-1])
        return packed

    def whole_bytes(self) -> int:
        """About what `whole` takes."""
        widths = {part: 4 * len(self.features(part)) + 32 for part in self.spec.parts}
        return sum(len(rows) * widths[part] for part, rows in self.tables())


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


def _joined(pieces: Iterator[np.ndarray], size: int) -> np.ndarray:
    """Filled in place, so that the array is never in memory twice."""
    first = next(pieces)
    whole, start = np.empty((size, *first.shape[1:]), first.dtype), 0
    for piece in chain([first], pieces):
        whole[start : start + len(piece)] = piece
        start += len(piece)
    return whole
