"""N-Triples for RDF stores, and tab-separated triples for PyKEEN."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.exporters.base import Exporter
from rumorgraph.exporters.formats import lines
from rumorgraph.exporters.maps import named
from rumorgraph.graphs import SPLITS, Batch, Block, EdgeType, NodeType

_OURS = "urn:rumorgraph"
_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
_LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
_CONTROL = r"[\x00-\x1f\x7f-\x{9f}\x{2028}\x{2029}]"
_CHANGED = "In the .tsv files, words lost their quotes and control characters; graphs.nt has them."


class Triples(Exporter):
    holds = frozenset({"labels", "splits"})
    needs_words = True

    def write(self, folder: Path) -> None:
        sides = () if self.spec.target else SPLITS
        with ExitStack() as stack:
            rdf = stack.enter_context((folder / "graphs.nt").open("wb"))
            every, *by_side = (
                stack.enter_context((folder / f"{name}.tsv").open("wb"))
                for name in ("triples", *sides)
            )
            for start, batch in self.shards():
                self._write_nodes(rdf, batch, start)
                entities = {kind.name: self._entities(batch, kind) for kind in self.spec.nodes}
                for kind in self.spec.edges:
                    for piece in batch.edges[kind.relation].pieces(lines.COST):
                        predicate, relation = self._predicates(piece, kind)
                        source, target = batch.edge_index(kind.relation, piece)
                        head = self._iris(piece.graph + start, kind.source, source)
                        tail = self._iris(piece.graph + start, kind.target, target)
                        lines.write(rdf, lines.joined(head, " ", predicate, " ", tail, " .\n"))
                        source, target = batch.edge_index(kind.relation, piece, joined=True)
                        ends = (
                            entities[kind.source].take(source),
                            entities[kind.target].take(target),
                        )
                        rows = lines.joined(ends[0], "\t", relation, "\t", ends[1], "\n")
                        lines.write(every, rows)
                        for code, file in enumerate(by_side):
                            lines.write(file, rows.filter(batch.split[piece.graph] == code))
        self.notes.append(
            "graphs.nt has a resource for each node of each graph; RDF merges repeated edges. The "
            ".tsv files have only edges, so no isolated nodes, and there the nodes that share a "
            "type and words, or an id, are one entity."
        )

    def usage(self) -> str:
        return (
            'import rdflib\n\ngraph = rdflib.Graph().parse("graphs.nt")\n'
            '# In PyKEEN: TriplesFactory.from_path("triples.tsv")'
        )

    def _base(self) -> str:
        return f"{_OURS}:set:{quote(self.source.name)}:"

    def _iris(self, graph: np.ndarray, kind: str, position: np.ndarray) -> pa.Array:
        return lines.joined(f"<{self._base()}", graph, f":{quote(kind)}:", position, ">")

    def _write_nodes(self, rdf: lines.Sink, batch: Batch, start: int) -> None:
        graphs = lines.joined(f"<{self._base()}", np.arange(len(batch)) + start, ">")
        lines.write(rdf, lines.joined(graphs, f" {_TYPE} <{_OURS}:graph> .\n"))
        if not self.spec.target:
            self._write_labels(rdf, graphs, batch.y, batch.split)
        for kind in self.spec.nodes:
            for piece in batch.nodes[kind.name].pieces(lines.COST):
                iris = self._iris(piece.graph + start, kind.name, piece.position)
                typed = f" {_TYPE} <{_OURS}:type:{quote(kind.name)}> .\n"
                lines.write(rdf, lines.joined(iris, typed))
                owner = graphs.take(piece.graph)
                lines.write(rdf, lines.joined(iris, f" <{_OURS}:in> ", owner, " .\n"))
                if (words := self.source.words_of(piece)) is not None:
                    lines.write(rdf, _said(iris, _LABEL, words))
                if kind.name == self.spec.target:
                    self._write_labels(rdf, iris, batch.y[piece.span], batch.split[piece.span])

    def _write_labels(
        self, rdf: lines.Sink, iris: pa.Array, y: np.ndarray, split: np.ndarray
    ) -> None:
        lines.write(rdf, _said(iris, f"<{_OURS}:class>", named(y, self.classes)))
        lines.write(rdf, _said(iris, f"<{_OURS}:split>", named(split, SPLITS)))

    def _entities(self, batch: Batch, kind: NodeType) -> pa.Array:
        """The type in front keeps readers from taking words for a number, a null or a formula."""
        found = []
        for piece in batch.nodes[kind.name].pieces():
            shown = self.source.identities(piece)
            names = pc.coalesce(shown.get("name", shown["id"]), shown["id"])
            found.append(lines.joined(f"{kind.name}:", self._cells(names)))
        return pa.concat_arrays(found)

    def _predicates(self, edges: Block, kind: EdgeType) -> tuple[Any, Any]:
        """For RDF, and for the table."""
        iri = f"<{_OURS}:relation:{quote(kind.name)}"
        words = self.source.words_of(edges)
        if words is None:
            return f"{iri}>", kind.name
        escaped = lines.optional(":", lines.mapped(words, lambda word: quote(word, safe="")))
        plain = lines.optional(":", self._cells(words))
        return lines.joined(iri, escaped, ">"), lines.joined(kind.name, plain)

    def _cells(self, words: pa.Array) -> pa.Array:
        if not pc.any(pc.match_substring_regex(words, f'{_CONTROL}|"')).as_py():
            return words
        self.note(_CHANGED)
        return pc.replace_substring(pc.replace_substring_regex(words, _CONTROL, " "), '"', "'")


def _said(subjects: pa.Array, predicate: str, values: pa.Array) -> pa.Array:
    # JSON's escapes are all N-Triples' too, except its surrogate pairs.
    literals = lines.mapped(values, lambda value: json.dumps(value, ensure_ascii=False))
    return lines.optional(subjects, f" {predicate} ", literals, " .\n")
