"""Labelled graphs for substructure mining: GBAD's .g file, and Python Subdue's JSON."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from rumorgraph.exporters import lines
from rumorgraph.exporters.base import Exporter
from rumorgraph.graphs import Batch, Block
from rumorgraph.graphs.convert import Packed, first_numbers

_MAX_BYTES = 253  # a label is under 256 characters, with its quotes
_CHANGED = (
    "In graphs.g, labels lost their quotes and control characters, and long ones were cut. "
    "subdue.json has them whole."
)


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
            for start, batch in self.source.numbered():
                streams = self._streams(batch, subdue)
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

    def _streams(self, batch: Batch, subdue: lines.Sink) -> list[tuple[lines.Stream, list[int]]]:
        """Writes the batch for Subdue, and returns GBAD's lines with how many each graph has."""
        first = first_numbers(batch, self.spec)
        before = self._vertices + np.sum([nodes.offsets for nodes in batch.nodes.values()], axis=0)
        self._vertices = int(before[-1])
        streams = []
        for node in self.spec.nodes:
            rows = Packed(batch.nodes[node.name].offsets, {})
            number = rows.position + first[node.name][rows.graph] + 1
            label = self._labels(batch.nodes[node.name], node.name)
            own = ['{"vertex": {"id": "', number + before[rows.graph], '"']
            lines.write(subdue, _element(own, label))
            text = lines.joined("v ", number, " ", lines.mapped(label, self._quoted), "\n")
            streams.append((lines.Stream(iter([text])), rows.sizes.tolist()))
        for edge in self.spec.edges:
            source, target = batch.edge_index(edge.relation)
            kept = source <= target if edge.symmetric else np.ones(len(source), bool)
            graph = batch.edges[edge.relation].rows["graph"].to_numpy()[kept]
            source = source[kept] + first[edge.source][graph] + 1
            target = target[kept] + first[edge.target][graph] + 1
            label = self._labels(batch.edges[edge.relation], edge.name).filter(kept)
            own = [
                *('{"edge": {"id": "', np.arange(len(graph)) + self._edges + 1),
                *(
                    '", "source": "',
                    source + before[graph],
                    '", "target": "',
                    target + before[graph],
                ),
                f'", "directed": "{"false" if edge.symmetric else "true"}"',
            ]
            self._edges += len(graph)
            lines.write(subdue, _element(own, label))
            quoted = lines.mapped(label, self._quoted)
            text = lines.joined(
                "u " if edge.symmetric else "d ", source, " ", target, " ", quoted, "\n"
            )
            sizes = np.bincount(graph, minlength=len(batch))
            streams.append((lines.Stream(iter([text])), sizes.tolist()))
        return streams

    def _labels(self, block: Block, fallback: str) -> pa.Array:
        words = self.source.words_of(block)
        return pa.repeat(fallback, len(block.rows)) if words is None else words.fill_null(fallback)

    def _quoted(self, label: str) -> str:
        plain = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", label).replace('"', "'")
        plain = plain.encode()[:_MAX_BYTES].decode(errors="ignore")
        if plain != label:
            self.note(_CHANGED)
        return f'"{plain}"'


def _element(own: list[Any], label: pa.Array) -> pa.Array:
    return lines.joined(
        *own, ', "attributes": {"label": ', lines.mapped(label, json.dumps), "}}},\n"
    )
