"""The one thing that builders make and that exporters and validation read."""

import json
import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from rumorgraph.errors import WorkspaceError
from rumorgraph.graphs.batch import Batch, Block
from rumorgraph.graphs.encoding import Encoders
from rumorgraph.graphs.encoding.speakers import without_records
from rumorgraph.graphs.fitting import Fitted, encoders, fit, load_fitted
from rumorgraph.graphs.manifest import FORMAT, Manifest
from rumorgraph.graphs.shard import Shard, read_table
from rumorgraph.graphs.spec import Spec
from rumorgraph.graphs.targets import SPLITS, codes
from rumorgraph.store.locks import reader_lock


class GraphSet:
    """Graphs in shards, with labels, splits and fitted encoders held apart from them."""

    def __init__(self, folder: Path, manifest: Manifest, targets: pa.Table, fitted: Fitted) -> None:
        self.folder = folder
        self.manifest = manifest
        self.targets = targets
        self.fitted = fitted
        self._held: object = None  # keeps alive the GraphSet whose lock protects the files

    @classmethod
    def open(cls, folder: Path) -> "GraphSet":
        """The files stay on disk while the object lives, even if the set is rebuilt."""
        with ExitStack() as stack:
            stack.enter_context(reader_lock(folder / "readers", 0))
            stored = json.loads((folder / "manifest.json").read_bytes())
            if stored["format"] > FORMAT:
                raise WorkspaceError(f"{folder} is from a newer release. Upgrade rumorgraph.")
            manifest = Manifest.model_validate(stored)
            labelling = folder / "parts" / manifest.labelling
            targets = read_table(labelling / "targets.arrow")
            opened = cls(folder, manifest, targets, load_fitted(labelling / "fitted.arrow"))
            weakref.finalize(opened, stack.pop_all().close)
        return opened

    @property
    def spec(self) -> Spec:
        return self.manifest.spec

    @property
    def classes(self) -> list[str]:
        return self.manifest.classes

    @cached_property
    def encoders(self) -> dict[str, Encoders]:
        """By the name of a shard's table: "graphs", or the `part` of a node or edge type."""
        return encoders(self.spec, self.fitted)

    def __len__(self) -> int:
        return sum(entry.graphs for entry in self.manifest.shards)

    def shard(self, index: int) -> Shard:
        return Shard.read(self.folder / "parts" / self.manifest.shards[index].name, self.spec)

    def shards(self) -> Iterator[Shard]:
        return map(self.shard, range(len(self.manifest.shards)))

    def batches(self) -> Iterator[Batch]:
        """Each shard as arrays, one at a time."""
        return map(self.encode, self.shards())

    def encode(self, shard: Shard) -> Batch:
        def block(rows: pa.Table, part: str) -> Block:
            return Block(rows, shard.offsets(rows), self.encoders[part])

        spec = self.spec
        ids = shard.nodes[spec.target]["id"] if spec.target else shard.graphs["story_id"]
        target = codes(ids, self.targets["target_id"].combine_chunks())
        return Batch(
            shard,
            Block(shard.graphs, np.arange(len(shard.graphs) + 1), self.encoders["graphs"]),
            {kind.name: block(shard.nodes[kind.name], kind.part) for kind in spec.nodes},
            {kind.relation: block(shard.edges[kind.relation], kind.part) for kind in spec.edges},
            # The appended -1 is what a target of -1 selects.
            y=np.append(codes(self.targets["label"], self.classes), -1)[target],
            split=np.append(codes(self.targets["split"], SPLITS), -1)[target],
            target=target,
        )

    def with_targets(self, targets: pa.Table, fitted: Fitted | None = None) -> "GraphSet":
        """The same graphs under other labels or another split, fitted again unless `fitted`."""
        if fitted is None:
            fitted = fit(self.spec, self.shards, targets)
            targets = without_records(targets, fitted)
        other = GraphSet(self.folder, self.manifest, targets, fitted)
        other._held = self
        return other

    def to_pyg(self) -> Any:
        """An in-memory PyG dataset."""
        from rumorgraph.graphs.convert.pyg import to_pyg

        return to_pyg(self)

    def to_dgl(self) -> tuple[list[Any], dict[str, Any]]:
        """DGL graphs and their labels, as `dgl.load_graphs` gives them."""
        from rumorgraph.graphs.convert.dgl import to_dgl

        return to_dgl(self)

    def to_networkx(self) -> list[Any]:
        """A NetworkX graph for each graph."""
        from rumorgraph.graphs.convert.networkx import to_networkx

        return to_networkx(self)

    def summary(self) -> dict[str, Any]:
        manifest = self.manifest
        counted: Counter[str] = Counter()
        for entry in manifest.shards:
            counted.update(entry.counted)
        sides: dict[str, dict[str, int]] = {side: {} for side in SPLITS}
        tally = self.targets.group_by(["split", "label"]).aggregate([([], "count_all")])
        for row in tally.drop_null().sort_by("label").to_pylist():
            sides[row["split"]][row["label"]] = row["count_all"]
        return {
            "name": manifest.name,
            "kind": manifest.kind,
            "graphs": len(self),
            "nodes": sum(entry.nodes for entry in manifest.shards),
            "edges": sum(entry.edges for entry in manifest.shards),
            "task": manifest.task,
            "classes": manifest.classes,
            "unlabelled": self.targets["label"].null_count,
            "split": manifest.split,
            "splits": sides,
            "left_out": manifest.left_out,
            "counted": dict(sorted((+counted).items())),
            "notes": manifest.notes,
        }
