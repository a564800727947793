"""UPFD's raw files, where PyG's `UPFD` and DGL's `FakeNewsDataset` look for them."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from rumorgraph.exporters.base import Exporter
from rumorgraph.exporters.formats import lines
from rumorgraph.graphs import SPLITS, Feature
from rumorgraph.graphs.convert import has_parallel_edges

# Both readers accept only UPFD's own names. DGL's ends in a hash of its download address.
_PYG, _DGL = "politifact/raw", "politifact_505d0a2f"
_LINES = 500_000  # formatted at a time


class Upfd(Exporter):
    holds = frozenset({"node features", "labels", "splits"})
    caches = ("politifact/processed/*", f"{_DGL}/politifact_dgl_graph.*")

    def left_out(self) -> dict[str, np.ndarray]:
        self.need_labelled_graphs()
        unlabelled = self.source.labels()[0] < 0
        return {"no label, which UPFD's readers would make a class": unlabelled}

    def held_bytes(self) -> float:
        return 2.5 * self.source.whole_bytes()

    def arrange(self) -> None:
        """DGL counts nodes, and PyG graphs, up to the last with an edge: such a one comes last."""
        linked = []
        for batch in self.source.batches():
            last = batch.nodes[self.spec.nodes[0].name].offsets[1:] - 1
            linked.append(np.isin(last, batch.edge_index(self.spec.edges[0].relation, joined=True)))
        fitting = np.flatnonzero(np.concatenate(linked))
        if not len(fitting):
            self.refuse("every graph ends in an isolated node, on which UPFD's readers fail")
        order = np.append(np.delete(np.arange(len(self.source)), fitting[-1]), fitting[-1])
        self.source.numbers = np.argsort(order).astype(np.int32)

    def write(self, folder: Path) -> None:
        node, edge = self.spec.nodes[0], self.spec.edges[0]
        numbers, order = self.source.numbers, np.argsort(self.source.numbers)
        y, split = (array[order] for array in self.source.labels())
        self._check(y, split)
        graph = np.repeat(numbers, self.source.sizes(node.part))
        rows = np.argsort(graph, kind="stable")  # the nodes, in the order that they are written
        offsets = np.searchsorted(graph[rows], np.arange(len(y)))
        raw = folder / _PYG
        raw.mkdir(parents=True)
        np.save(raw / "node_graph_id.npy", graph[rows].astype(np.int64))
        np.save(raw / "graph_labels.npy", y.astype(np.float64))
        for code, side in enumerate(SPLITS):
            np.save(raw / f"{side}_idx.npy", np.flatnonzero(split == code).astype(np.int64))

        owner = np.repeat(numbers, self.source.sizes(edge.part))
        ends = np.hstack([batch.edge_index(edge.relation) for batch in self.source.batches()])
        ends = (ends + offsets[owner])[:, np.argsort(owner, kind="stable")]
        with (raw / "A.txt").open("wb") as file:
            for parent, child in np.array_split(ends, len(owner) // _LINES + 1, axis=1):
                lines.write(file, lines.joined(parent, ", ", child, "\n"))
        for name, matrix in self._features().items():
            sparse.save_npz(raw / f"new_{name}_feature.npz", matrix[rows], compressed=False)
        shutil.copytree(raw, folder / _DGL)

    def usage(self) -> str:
        return (
            "from torch_geometric.datasets import UPFD\n\n"
            'train = UPFD(".", "politifact", "profile", "train")\n'
            '# In DGL: dgl.data.FakeNewsDataset("politifact", "profile", raw_dir=".")'
        )

    def _given(self) -> dict[str, Feature]:
        """The feature rows that an imported set brought, by their published names."""
        features = (each.feature for each in self.source.encoders[self.spec.nodes[0].part].encoders)
        given = [feature for feature in features if feature.group == "given"]
        names = [feature.settings.get("name", feature.name) for feature in given]
        return dict(zip(names, given, strict=True)) if len(set(names)) == len(names) else {}

    def _features(self) -> dict[str, Any]:
        given = self._given()
        encoded = "all" if "profile" in given else "profile"
        matrices: dict[str, list[Any]] = {name: [] for name in (*given, encoded)}
        name = self.spec.nodes[0].name
        for nodes in (piece for _, batch in self.shards() for piece in batch.nodes[name].pieces()):
            matrices[encoded].append(sparse.csr_matrix(nodes.x))
            for own, feature in given.items():
                width = len(feature.settings["columns"])
                matrices[own].append(_as_published(nodes.rows[feature.name], width))
        published = f" As published: {', '.join(given)}." if given else ""
        self.notes.append(
            f"The readers call it politifact, whatever the data. The feature {encoded!r} "
            f"has all the node features in the manifest.{published} Ask for no other "
            "feature: PyG would download UPFD over these files."
        )
        return {own: sparse.vstack(pieces, "csr") for own, pieces in matrices.items()}

    def _check(self, y: np.ndarray, split: np.ndarray) -> None:
        if missing := [self.source.classes[code] for code in range(y.max()) if code not in y]:
            self.refuse(
                f"no graph is of the class {missing[0]!r}, so PyG would renumber the labels"
            )
        if empty := [side for code, side in enumerate(SPLITS) if code not in split]:
            self.refuse(f"no graph is in the {empty[0]} split, on which PyG's reader fails")
        if self.source.sizes(self.spec.edges[0].part).sum() < 2:
            self.refuse("UPFD's readers need at least two edges")
        if not self.spec.tree:
            self.notes.append(
                "These graphs are not trees, as UPFD's are. For trees under a news root, build "
                "propagation with `--set shape=tree`."
            )
        if has_parallel_edges(self.source):
            self.notes.append("PyG's reader merges edges that have the same ends.")


def _as_published(column: pa.ChunkedArray, width: int) -> Any:
    """In float64, as the encoded features are not. A missing row is zeros."""
    matrix = np.zeros((len(column), width))
    matrix[np.asarray(column.is_valid())] = np.asarray(column.combine_chunks().flatten()).reshape(
        -1, width
    )
    return sparse.csr_matrix(matrix)
