"""N-Triples for RDF stores, and tab-separated triples for PyKEEN."""

import json
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.exporters import lines
from rumorgraph.exporters.base import Exporter
from rumorgraph.exporters.maps import named
from rumorgraph.graphs import SPLITS, Batch, EdgeType, NodeType
from rumorgraph.graphs.convert import Packed

_OURS = "urn:rumorgraph"
_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
_LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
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
            for start, batch in self.source.numbered():
                graphs = lines.joined(f"<{self._base()}", np.arange(len(batch)) + start, ">")
                lines.write(rdf, lines.joined(graphs, f" {_TYPE} <{_OURS}:graph> .\n"))
                iris = {k.name: self._nodes(rdf, batch, k, start) for k in self.spec.nodes}
                subjects = iris[self.spec.target] if self.spec.target else graphs
                labels = {
                    "class": named(batch.y, self.classes),
                    "split": named(batch.split, SPLITS),
                }
                for name, values in labels.items():
                    lines.write(rdf, _said(subjects, f"<{_OURS}:{name}>", values))
                entities = {kind.name: self._entities(batch, kind) for kind in self.spec.nodes}
                for kind in self.spec.edges:
                    predicate, relation = self._predicates(batch, kind)
                    lines.write(rdf, _edges(batch, kind, iris, predicate, " ", " .\n"))
                    rows = _edges(batch, kind, entities, relation, "\t", "\n")
                    lines.write(every, rows)
                    graph = batch.edges[kind.relation].rows["graph"].to_numpy()
                    for code, file in enumerate(by_side):
                        lines.write(file, rows.filter(batch.split[graph] == code))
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

    def _nodes(self, rdf: lines.Sink, batch: Batch, kind: NodeType, start: int) -> pa.Array:
        """Describes the nodes, and returns their IRIs."""
        block = batch.nodes[kind.name]
        rows, name = Packed(block.offsets, {}), quote(kind.name)
        graph = lines.joined(f"<{self._base()}", rows.graph + start)
        iris = lines.joined(graph, f":{name}:", rows.position, ">")
        lines.write(rdf, lines.joined(iris, f" {_TYPE} <{_OURS}:type:{name}> .\n"))
        lines.write(rdf, lines.joined(iris, f" <{_OURS}:in> ", graph, "> .\n"))
        if (words := self.source.words_of(block)) is not None:
            lines.write(rdf, _said(iris, _LABEL, words))
        return iris

    def _entities(self, batch: Batch, kind: NodeType) -> pa.Array:
        """The type in front keeps readers from taking words for a number, a null or a formula."""
        shown = self.source.identities(batch.nodes[kind.name])
        names = pc.coalesce(shown.get("name", shown["id"]), shown["id"])
        return lines.joined(f"{kind.name}:", lines.mapped(names, self._cell))

    def _predicates(self, batch: Batch, kind: EdgeType) -> tuple[Any, Any]:
        """For RDF, and for the table."""
        iri = f"<{_OURS}:relation:{quote(kind.name)}"
        words = self.source.words_of(batch.edges[kind.relation])
        if words is None:
            return f"{iri}>", kind.name
        escaped = lines.optional(":", lines.mapped(words, lambda word: quote(word, safe="")))
        plain = lines.optional(":", lines.mapped(words, self._cell))
        return lines.joined(iri, escaped, ">"), lines.joined(kind.name, plain)

    def _cell(self, words: str) -> str:
        plain = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", words).replace('"', "'")
        if plain != words:
            self.note(_CHANGED)
        return plain


def _said(subjects: pa.Array, predicate: str, values: pa.Array) -> pa.Array:
    # JSON's escapes are all N-Triples' too, except its surrogate pairs.
    literals = lines.mapped(values, lambda value: json.dumps(value, ensure_ascii=False))
    return lines.optional(subjects, f" {predicate} ", literals, " .\n")


def _edges(
    batch: Batch, kind: EdgeType, nodes: dict[str, pa.Array], relation: Any, gap: str, end: str
) -> pa.Array:
    source, target = batch.edge_index(kind.relation, joined=True)
    head, tail = nodes[kind.source].take(source), nodes[kind.target].take(target)
    return lines.joined(head, gap, relation, gap, tail, end)
