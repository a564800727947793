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

from rumorgraph.exporters.base import Exporter
from rumorgraph.exporters.formats import lines
from rumorgraph.exporters.maps import named
from rumorgraph.graphs import SPLITS, Batch, Block, EdgeType, NodeType
from rumorgraph.graphs.convert import blocks, first_numbers

_COST = 16  # of a value with its tags, for `Block.pieces`
MAX_COLUMNS = 500  # wider features, such as word counts, go in one sparse attribute

_FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"  # XML 1.0 has no way to write them
_SPECIAL = r'[\x00-\x1f&<>"\x{fffe}\x{ffff}]'
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {
    space: f"&#{ord(space)};" for space in "\t\n\r"
}
_REPLACED = "XML cannot hold control characters, so they became U+FFFD. map/ has the exact text."

Kind = NodeType | EdgeType | None  # None stands for the graphs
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
        for start, batch in self.shards():
            self._write_batch(folder / "graphs", start, batch)

    def usage(self) -> str:
        return (
            "from glob import glob\n\nimport networkx as nx\n\n"
            f'graphs = map(nx.read_{self.suffix}, sorted(glob("graphs/*.{self.suffix}")))\n'
            "first = next(graphs)"
        )

    def _write_batch(self, folder: Path, start: int, batch: Batch) -> None:
        spec, tables = self.spec, blocks(batch, self.spec)
        kinds: list[Kind] = [None, *spec.nodes, *spec.edges]
        keys: dict[str, Keys] = {"graph": {}, "node": {}, "edge": {}}
        for kind, block in zip(kinds, tables.values(), strict=True):
            own = keys[tag := _tag(kind)]
            for name, column in self._columns(batch, kind, block.piece(slice(0, 0))).items():
                own.setdefault(name, (f"{tag[0]}{len(own)}", _xml_type(column.type)))
        streams = {
            part: lines.Stream(self._elements(batch, kind, block, keys[_tag(kind)]))
            for kind, (part, block) in zip(kinds, tables.items(), strict=True)
        }
        head = self.start(keys).encode()
        sizes = {part: np.diff(block.offsets).tolist() for part, block in tables.items()}
        digits = max(len(str(len(self.source))), 6)
        for index in range(len(batch)):
            with (folder / f"{start + index:0{digits}}.{self.suffix}").open("wb") as file:
                file.write(head)
                for part in spec.parts:
                    if part == spec.edges[0].part:
                        file.write(self.between)
                    streams[part].write(file, sizes[part][index])
                file.write(self.end)

    def _elements(self, batch: Batch, kind: Kind, block: Block, keys: Keys) -> Iterator[pa.Array]:
        first = first_numbers(batch, self.spec)
        for piece in block.pieces(_COST):
            own: list[Any] = []
            if isinstance(kind, NodeType):
                own = [' id="', piece.position + first[kind.name][piece.graph], '"']
            elif isinstance(kind, EdgeType):
                earlier = self.spec.edges[: self.spec.edges.index(kind)]
                number = piece.first + sum(len(batch.edges[each.relation].rows) for each in earlier)
                source, target = batch.edge_index(kind.relation, piece)
                own = [
                    *(' id="e', np.arange(len(source)) + number),
                    *('" source="', source + first[kind.source][piece.graph]),
                    *('" target="', target + first[kind.target][piece.graph], '"'),
                ]
            yield self.element(_tag(kind), own, self._columns(batch, kind, piece), keys)

    def _columns(self, batch: Batch, kind: Kind, block: Block) -> Columns:
        """The attributes of some rows of one table, escaped."""
        part = kind.part if kind else "graphs"
        columns = {"type": pa.repeat(kind.name if kind else self.source.kind, len(block.rows))}
        # The readers keep `id` and `label` for themselves.
        shown = self.source.identities(block)
        columns |= {"source_id" if name == "id" else name: each for name, each in shown.items()}
        columns["time"] = block.rows["time"].combine_chunks().cast(pa.int64())
        if isinstance(kind, EdgeType):
            columns |= {name: block.rows[name].combine_chunks() for name in ("weight", "basis")}
        owner: Any = block.span if part == self.source.labelled else None
        if self.labels_on_nodes and isinstance(kind, NodeType) and not self.spec.target:
            owner = block.graph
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
        if not pc.any(pc.match_substring_regex(column, _SPECIAL)).as_py():
            return column
        if pc.any(pc.match_substring_regex(column, _FORBIDDEN)).as_py():
            self.note(_REPLACED)
            column = pc.replace_substring_regex(column, _FORBIDDEN, "\ufffd")
        for character, entity in _ENTITIES.items():
            column = pc.replace_substring(column, character, entity)
        return column


def _tag(kind: Kind) -> str:
    return "graph" if kind is None else "node" if isinstance(kind, NodeType) else "edge"


def _xml_type(kind: pa.DataType) -> str:
    return (
        "long" if pa.types.is_integer(kind) else "float" if pa.types.is_floating(kind) else "string"
    )
