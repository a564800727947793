"""What GraphML and GEXF share: a file for each graph, and typed attributes on its elements."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from rumorgraph.exporters import lines
from rumorgraph.exporters.base import Exporter
from rumorgraph.exporters.maps import named
from rumorgraph.graphs import SPLITS, Batch, EdgeType, NodeType
from rumorgraph.graphs.convert import Packed, blocks, first_numbers

MAX_COLUMNS = 500  # wider features, such as word counts, go in one sparse attribute

_FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"  # XML 1.0 has no way to write them
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {
    space: f"&#{ord(space)};" for space in "\t\n\r"
}
_REPLACED = "XML cannot hold control characters, so they became U+FFFD. map/ has the exact text."

Columns = dict[str, pa.Array]
Keys = dict[str, tuple[str, str]]  # an attribute's key and type, by its escaped name


class Markup(Exporter):
    suffix: ClassVar[str]
    between: ClassVar[bytes]  # what stands between the nodes and the edges
    end: ClassVar[bytes]
    labels_on_nodes: ClassVar[bool] = False  # for a format whose graphs have no attributes

    @abstractmethod
    def start(self, keys: dict[str, Keys]) -> str:
        """All that precedes the nodes, apart from the graph's own attributes."""

    @abstractmethod
    def element(self, tag: str, own: list[Any], columns: Columns, keys: Keys) -> pa.Array:
        """A line for each row. `own` are the pieces of its XML attributes."""

    def write(self, folder: Path) -> None:
        (folder / "graphs").mkdir()
        for start, batch in self.source.numbered():
            self._write_batch(folder / "graphs", start, batch)

    def usage(self) -> str:
        return (
            "from glob import glob\n\nimport networkx as nx\n\n"
            f'graphs = map(nx.read_{self.suffix}, sorted(glob("graphs/*.{self.suffix}")))\n'
            "first = next(graphs)"
        )

    def _write_batch(self, folder: Path, start: int, batch: Batch) -> None:
        spec = self.spec
        rows = {part: Packed(block.offsets, {}) for part, block in blocks(batch, spec).items()}
        first = first_numbers(batch, spec)
        own: dict[str, list[Any]] = {"graphs": []}
        columns = {"graphs": self._columns(batch, None)}
        for node in spec.nodes:
            nodes = rows[node.part]
            own[node.part] = [' id="', nodes.position + first[node.name][nodes.graph], '"']
            columns[node.part] = self._columns(batch, node)
        numbered = 0
        for edge in spec.edges:
            table, graph = batch.edges[edge.relation].rows, rows[edge.part].graph
            own[edge.part] = [
                *(' id="e', np.arange(len(table)) + numbered),
                *('" source="', table["source"].to_numpy() + first[edge.source][graph]),
                *('" target="', table["target"].to_numpy() + first[edge.target][graph], '"'),
            ]
            numbered += len(table)
            columns[edge.part] = self._columns(batch, edge)

        tags = {part: part.partition(".")[0].removesuffix("s") for part in spec.parts}
        keys: dict[str, Keys] = {"graph": {}, "node": {}, "edge": {}}
        for part, tag in tags.items():
            for name, column in columns[part].items():
                keys[tag].setdefault(name, (f"{tag[0]}{len(keys[tag])}", _xml_type(column.type)))
        streams = {
            part: lines.Stream(self._elements(tag, own[part], columns[part], keys[tag]))
            for part, tag in tags.items()
        }
        head = self.start(keys).encode()
        sizes = {part: each.sizes.tolist() for part, each in rows.items()}
        digits = max(len(str(len(self.source))), 6)
        for index in range(len(batch)):
            with (folder / f"{start + index:0{digits}}.{self.suffix}").open("wb") as file:
                file.write(head)
                for part in spec.parts:
                    if part == spec.edges[0].part:
                        file.write(self.between)
                    streams[part].write(file, sizes[part][index])
                file.write(self.end)

    def _elements(self, tag: str, own: list[Any], columns: Columns, keys: Keys) -> Iterator[Any]:
        for rows in lines.pieces(len(columns["type"]), 4 * len(columns)):
            pieces = [piece if isinstance(piece, str) else piece[rows] for piece in own]
            yield self.element(tag, pieces, {n: each[rows] for n, each in columns.items()}, keys)

    def _columns(self, batch: Batch, kind: NodeType | EdgeType | None) -> Columns:
        """The attributes of one table, escaped. `kind` is None for the graphs."""
        part = kind.part if kind else "graphs"
        block = blocks(batch, self.spec)[part]
        columns = {"type": pa.repeat(kind.name if kind else self.source.kind, len(block.rows))}
        # The readers keep `id` and `label` for themselves.
        shown = self.source.identities(block)
        columns |= {"source_id" if name == "id" else name: each for name, each in shown.items()}
        columns["time"] = block.rows["time"].combine_chunks().cast(pa.int64())
        if isinstance(kind, EdgeType):
            columns |= {name: block.rows[name].combine_chunks() for name in ("weight", "basis")}
        owner: Any = slice(None) if part == self.source.labelled else None
        if self.labels_on_nodes and isinstance(kind, NodeType) and not self.spec.target:
            owner = block.rows["graph"].to_numpy()
        if owner is not None:
            columns["y"] = pa.array(batch.y[owner])
            columns["class"] = named(batch.y[owner], self.source.classes)
            columns["split"] = named(batch.split[owner], SPLITS)
        columns |= self._features(part, block.x)
        names = self._escaped(pa.array(list(columns))).to_pylist()
        return dict(zip(names, map(self._escaped, columns.values()), strict=True))

    def _features(self, part: str, x: np.ndarray) -> Columns:
        names = self.source.features(part)
        if len(names) > MAX_COLUMNS:
            self.note(f"The features of {part} are one attribute, `x`, of column:value pairs.")
            return {"x": lines.sparse_vectors(csr_array(x))}
        uses = Counter(names)
        return {
            f"x_{name}" if uses[name] == 1 else f"x{index}_{name}": pa.array(x[:, index])
            for index, name in enumerate(names)
        }

    def _escaped(self, column: pa.Array) -> pa.Array:
        if _xml_type(column.type) != "string":
            return column
        if pc.any(pc.match_substring_regex(column, _FORBIDDEN)).as_py():
            self.note(_REPLACED)
            column = pc.replace_substring_regex(column, _FORBIDDEN, "\ufffd")
        for character, entity in _ENTITIES.items():
            column = pc.replace_substring(column, character, entity)
        return column


def _xml_type(kind: pa.DataType) -> str:
    return (
        "long" if pa.types.is_integer(kind) else "float" if pa.types.is_floating(kind) else "string"
    )
