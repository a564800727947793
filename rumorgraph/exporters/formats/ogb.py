"""The Open Graph Benchmark's raw files, for a graph or a node property."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from gzip import GzipFile
from pathlib import Path

import numpy as np

from rumorgraph.exporters.base import EVERYTHING, Exporter
from rumorgraph.exporters.formats import lines
from rumorgraph.graphs import Batch
from rumorgraph.graphs.convert import blocks

_SPLITS = ("train", "valid", "test")
_EXTRA = ("time", "known", "weight", "basis")


class Ogb(Exporter):
    holds = EVERYTHING - {"graph features", "graph times"}
    caches = ("processed/*",)

    def left_out(self) -> dict[str, np.ndarray]:
        if not self.spec.homogeneous:
            self.refuse("it is written for one type of node and one of edge, and this set has more")
        if self.spec.target and len(self.source) > 1:
            self.refuse("where nodes are labelled it holds a single graph")
        if not self.source.sizes(self.spec.edges[0].part).any():
            self.refuse("OGB's reader fails on a set without edges")
        split = self.source.labels()[1]
        if empty := [side for code, side in enumerate(_SPLITS) if code not in split]:
            self.refuse(f"nothing is in the {empty[0]} split, on which OGB's reader fails")
        return {}

    def write(self, folder: Path) -> None:
        with ExitStack() as stack:
            files: dict[str, GzipFile] = {}

            def append(name: str, array: np.ndarray) -> None:
                if name not in files:
                    path = folder / f"{name}.csv.gz"
                    path.parent.mkdir(parents=True, exist_ok=True)
                    files[name] = stack.enter_context(GzipFile(path, "wb", 1, mtime=0))
                matrix = array if array.ndim == 2 else array[:, None]
                lines.write(files[name], lines.joined(lines.vectors(matrix, ","), "\n"))

            for _, batch in self.shards():
                for name, array in self._raw(batch):
                    append(f"raw/{name}", array)
            y, split = self.source.labels()
            labels = y if (y >= 0).all() else np.where(y < 0, np.nan, y)
            append(f"raw/{'node' if self.spec.target else 'graph'}-label", labels)
            for code, side in enumerate(_SPLITS):
                append(f"split/given/{side}", np.flatnonzero(split == code))
        (folder / "processed").mkdir()
        (folder / "processed" / ".keep").touch()
        (folder / "RELEASE_v1.txt").write_text(
            "Without this file OGB offers to delete the folder.\n"
        )
        (folder / "meta.json").write_text(json.dumps(self._meta(list(files)), indent=1))
        if (y < 0).any():
            self.notes.append("A missing label is nan, as in OGB's own sets, so labels are floats.")

    def usage(self) -> str:
        level = "node" if self.spec.target else "graph"
        reader = f"{level.title()}PropPredDataset"
        return (
            f"import json\nfrom pathlib import Path\n\nfrom ogb.{level}proppred import {reader}\n\n"
            "# OGB 1.3.6 cannot read its own cache under torch 2.6 or later.\n"
            'Path("processed/data_processed").unlink(missing_ok=True)\n'
            'meta = json.loads(Path("meta.json").read_text())  # its dir_path is "."\n'
            f'dataset = {reader}("graphs", meta_dict=meta)\nsplit = dataset.get_idx_split()'
        )

    def _raw(self, batch: Batch) -> Iterator[tuple[str, np.ndarray]]:
        for table, kind in (("node", self.spec.nodes[0]), ("edge", self.spec.edges[0])):
            block = blocks(batch, self.spec)[kind.part]
            yield f"num-{table}-list", np.diff(block.offsets)
            for piece in block.pieces(lines.COST):
                arrays = self.source.arrays(batch, kind.part, piece)
                if table == "edge":
                    yield "edge", np.column_stack([arrays["source"], arrays["target"]])
                if arrays["x"].shape[1]:
                    yield f"{table}-feat", arrays["x"]
                yield from ((f"{table}_{name}", arrays[name]) for name in _EXTRA if name in arrays)

    def _meta(self, files: list[str]) -> dict[str, str]:
        binary = len(self.classes) == 2
        names = [name.removeprefix("raw/") for name in files]
        return {
            "dir_path": ".",
            "version": "1",
            "download_name": "graphs",
            "num tasks": "1",
            "num classes": str(len(self.classes)),
            "task type": "binary classification" if binary else "multiclass classification",
            "eval metric": "rocauc" if binary else "acc",
            "split": "given",
            "binary": "False",
            "is hetero": "False",
            "add_inverse_edge": "False",
        } | {
            f"additional {table} files": ",".join(n for n in names if n.startswith(f"{table}_"))
            or "None"
            for table in ("node", "edge")
        }
