"""The folder that `dgl.data.CSVDataset` reads. Writing it needs no DGL."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rumorgraph.exporters import lines
from rumorgraph.exporters.base import EVERYTHING, Exporter
from rumorgraph.graphs.convert import Packed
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
        for start, batch in self.source.numbered():
            packed = self.source.pack(batch)
            for part in parts:
                columns = _columns(part, packed[part], start)
                with (folder / f"{part}.csv").open("ab") as file:
                    if not start:
                        file.write(f"{','.join(columns)}\n".encode())
                    for chunk in _lines(columns):
                        lines.write(file, chunk)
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


def _columns(part: str, rows: Packed, start: int) -> dict[str, np.ndarray]:
    columns = {"graph_id": rows.graph + start}
    if part.startswith("nodes."):
        columns["node_id"] = rows.position
    elif part.startswith("edges."):
        columns |= {"src_id": rows.arrays["source"], "dst_id": rows.arrays["target"]}
    return columns | dgl_data(rows)


def _lines(columns: dict[str, np.ndarray]) -> Iterator[Any]:
    width = columns["feat"].shape[1] if "feat" in columns else 0
    for rows in lines.pieces(len(columns["graph_id"]), width):
        cells: list[Any] = []
        for name, array in columns.items():
            if name == "feat":  # the comma makes a single number a vector too
                cells += ['"', lines.vectors(array[rows], ","), ',"' if width == 1 else '"', ","]
            else:
                cells += [array[rows], ","]
        yield lines.joined(*cells[:-1], "\n")
