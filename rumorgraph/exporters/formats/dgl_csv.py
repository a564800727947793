"""The folder that `dgl.data.CSVDataset` reads. Writing it needs no DGL."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from rumorgraph.exporters.base import EVERYTHING, Exporter
from rumorgraph.exporters.formats import lines
from rumorgraph.graphs import Block
from rumorgraph.graphs.convert import blocks
from rumorgraph.graphs.convert.dgl import dgl_data


class DglCsv(Exporter):
    holds = EVERYTHING
    caches = ("graphs/*",)

    def left_out(self) -> dict[str, np.ndarray]:
        edges = sum(self.source.sizes(kind.part) for kind in self.spec.edges)
        return {
            "DGL's CSV reader fails on a graph without edges (`dgl` keeps it)": np.equal(edges, 0)
        }

    def write(self, folder: Path) -> None:
        parts = self._parts()
        for start, batch in self.shards():
            for part in parts:
                with (folder / f"{part}.csv").open("ab") as file:
                    for piece in blocks(batch, self.spec)[part].pieces(lines.COST):
                        arrays = self.source.arrays(batch, part, piece)
                        columns = _columns(part, piece, arrays, start)
                        if not file.tell():
                            file.write(f"{','.join(columns)}\n".encode())
                        lines.write(file, _lines(columns))
        nodes: list[Any] = [(k.part, {"ntype": k.name}) for k in self.spec.nodes]
        edges = [(k.part, {"etype": k.relation}) for k in self.spec.edges]
        meta: dict[str, Any] = {"dataset_name": "graphs"}  # names the reader's cache
        for key, kinds in {"node_data": nodes, "edge_data": edges}.items():
            meta[key] = [
                {"file_name": f"{part}.csv"} | ({} if self.spec.homogeneous else typed)
                for part, typed in kinds
                if part in parts
            ]
        if "graphs" in parts:
            meta["graph_data"] = {"file_name": "graphs.csv"}
        # Each value is JSON, which is YAML too.
        text = "".join(f"{key}: {json.dumps(value)}\n" for key, value in meta.items())
        (folder / "meta.yaml").write_text(text, "utf-8")

    def usage(self) -> str:
        return 'import dgl\n\ndataset = dgl.data.CSVDataset(".")\nfirst = dataset[0]'

    def _parts(self) -> list[str]:
        """The tables to write. The reader fails on a file of one row."""
        sizes = {part: self.source.sizes(part) for part in self.spec.parts}
        if len(self.source) == 1:
            del sizes["graphs"]
            lost = {"graph features", "graph times"}
            self.holds -= lost if self.spec.target else lost | {"labels", "splits"}
        if single := [part for part, counts in sizes.items() if counts.sum() == 1]:
            self.refuse(f"DGL's CSV reader fails on a file of one row, as {single[0]} has", "dgl")
        if patchy := [part for part, counts in sizes.items() if not counts.all()]:
            self.notes.append(
                f"DGL's CSV reader omits a type where it is empty ({', '.join(patchy)}), and "
                "`dgl.batch` needs equal types. The format `dgl` keeps empty types."
            )
        return [part for part, counts in sizes.items() if counts.any()]


def _columns(
    part: str, piece: Block, arrays: dict[str, np.ndarray], start: int
) -> dict[str, np.ndarray]:
    columns = {"graph_id": piece.graph + start}
    if part.startswith("nodes."):
        columns["node_id"] = piece.position
    elif part.startswith("edges."):
        columns |= {"src_id": arrays["source"], "dst_id": arrays["target"]}
    return columns | dgl_data(arrays)


def _lines(columns: dict[str, np.ndarray]) -> Any:
    cells: list[Any] = []
    for name, array in columns.items():
        if name == "feat":  # the comma makes a single number a vector too
            cells += ['"', lines.vectors(array, ","), ',"' if array.shape[1] == 1 else '"', ","]
        else:
            cells += [array, ","]
    return lines.joined(*cells[:-1], "\n")
