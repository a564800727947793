"""Labelled graphs for substructure mining: GBAD's .g file, and Python Subdue's JSON."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from rumorgraph.exporters.base import Exporter
from rumorgraph.exporters.formats import lines
from rumorgraph.graphs import Batch, Block, EdgeType, NodeType
from rumorgraph.graphs.convert import first_numbers

_MAX_BYTES = 253  # a label is under 256 characters, with its quotes
_CHANGED = (
    "In graphs.g, labels lost their quotes and control characters, and long ones were cut. "
    "subdue.json has them whole."
)

_Rows = tuple[np.ndarray, np.ndarray, pa.Array]  # their graphs, vertex numbers and labels


class Gbad(Exporter):
    needs_words = True

    def left_out(self) -> dict[str, np.ndarray]:
        nodes = sum(self.source.sizes(kind.part) for kind in self.spec.nodes)
        return {"an example needs a vertex": np.equal(nodes, 0)}

    def write(self, folder: Path) -> None:
        self._vertices = self._edges = 0  # Subdue has one graph, so its ids run on
        with (
            (folder / "graphs.g").open("wb") as gbad,
            (folder / "subdue.json").open("wb") as subdue,
        ):
            subdue.write(b"[")
            for start, batch in self.shards():
                self._write_subdue(subdue, batch)
                streams = self._streams(batch)
                for index in range(len(batch)):
                    gbad.write(f"XP # {start + index + 1}\n".encode())
                    for stream, sizes in streams:
                        stream.write(gbad, sizes[index])
            subdue.seek(-2, 1)  # over the last comma
            subdue.write(b"]\n")
        self.notes.append(
            "Example n is graph n - 1. Vertices count from 1, type by type, and are labelled with "
            "their words, else their type. A symmetric relation is written once, undirected."
        )

    def usage(self) -> str:
        return (
            "import json\n\n# Or, in a shell: gbad -mdl 0.2 graphs.g\n"
            'elements = json.load(open("subdue.json"))'
        )

    def _write_subdue(self, file: lines.Sink, batch: Batch) -> None:
        before = self._vertices + np.sum([nodes.offsets for nodes in batch.nodes.values()], axis=0)
        self._vertices = int(before[-1])
        for node in self.spec.nodes:
            for graph, number, label in self._numbered(batch, node):
                own = ['{"vertex": {"id": "', number + before[graph], '"']
                lines.write(file, _element(own, label))
        for edge in self.spec.edges:
            for graph, (source, target), label in self._linked(batch, edge):
                own = [
                    *('{"edge": {"id": "', np.arange(len(graph)) + self._edges + 1),
                    *('", "source": "', source + before[graph]),
                    *('", "target": "', target + before[graph]),
                    f'", "directed": "{"false" if edge.symmetric else "true"}"',
                ]
                self._edges += len(graph)
                lines.write(file, _element(own, label))

    def _streams(self, batch: Batch) -> list[tuple[lines.Stream, list[int]]]:
        """For each table, GBAD's lines and how many each graph has."""

        def vertices(node: NodeType) -> Iterator[pa.Array]:
            for _, number, label in self._numbered(batch, node):
                yield lines.joined("v ", number, " ", lines.mapped(label, self._quoted), "\n")

        def edges(edge: EdgeType) -> Iterator[pa.Array]:
            for _, (source, target), label in self._linked(batch, edge):
                kind, quoted = "u " if edge.symmetric else "d ", lines.mapped(label, self._quoted)
                yield lines.joined(kind, source, " ", target, " ", quoted, "\n")

        def written(edge: EdgeType) -> np.ndarray:
            pieces = batch.edges[edge.relation].pieces()
            return np.sum(
                [np.bincount(p.graph[_once(p, edge)], None, len(batch)) for p in pieces], 0
            )

        streams = chain(
            ((vertices(node), np.diff(batch.nodes[node.name].offsets)) for node in self.spec.nodes),
            ((edges(edge), written(edge)) for edge in self.spec.edges),
        )
        return [(lines.Stream(texts), sizes.tolist()) for texts, sizes in streams]

    def _numbered(self, batch: Batch, node: NodeType) -> Iterator[_Rows]:
        first = first_numbers(batch, self.spec)[node.name] + 1
        for piece in batch.nodes[node.name].pieces(lines.COST):
            yield piece.graph, piece.position + first[piece.graph], self._labels(piece, node.name)

    def _linked(self, batch: Batch, edge: EdgeType) -> Iterator[_Rows]:
        first = first_numbers(batch, self.spec)
        for piece in batch.edges[edge.relation].pieces(lines.COST):
            kept = _once(piece, edge)
            graph, ends = piece.graph[kept], batch.edge_index(edge.relation, piece)[:, kept]
            ends += [first[edge.source][graph] + 1, first[edge.target][graph] + 1]
            yield graph, ends, self._labels(piece, edge.name).filter(kept)

    def _labels(self, block: Block, fallback: str) -> pa.Array:
        words = self.source.words_of(block)
        return pa.repeat(fallback, len(block.rows)) if words is None else words.fill_null(fallback)

    def _quoted(self, label: str) -> str:
        plain = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", label).replace('"', "'")
        plain = plain.encode()[:_MAX_BYTES].decode(errors="ignore")
        if plain != label:
            self.note(_CHANGED)
        return f'"{plain}"'


def _once(edges: Block, kind: EdgeType) -> np.ndarray:
    """Marks one direction of each edge of a symmetric relation, and every edge of any other."""
    source, target = (edges.rows[end].to_numpy() for end in ("source", "target"))
    return np.asarray((source <= target) | (not kind.symmetric))


def _element(own: list[Any], label: pa.Array) -> pa.Array:
    return lines.joined(
        *own, ', "attributes": {"label": ', lines.mapped(label, json.dumps), "}}},\n"
    )
