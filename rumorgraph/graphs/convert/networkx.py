"""networkx graphs, for algorithms and drawing."""

from typing import TYPE_CHECKING, Any

from rumorgraph.graphs.batch import Batch
from rumorgraph.graphs.convert import Arrays, blocks, has_parallel_edges
from rumorgraph.graphs.targets import SPLITS

if TYPE_CHECKING:
    from rumorgraph.graphs.graphset import GraphSet

_COLUMNS = ("graph", "source", "target", "graph_id", "id", "name", "time", "weight", "basis")


def to_networkx(graphs: "GraphSet") -> list[Any]:
    """A DiGraph for each graph, or MultiDiGraphs if any two edges have the same ends.

    Nodes are numbers from 0, or (type, number) where there are several types.
    """
    import networkx as nx

    source, spec = Arrays(graphs), graphs.spec
    kind = nx.MultiDiGraph if has_parallel_edges(source) else nx.DiGraph

    def key(node_type: str, number: int) -> Any:
        return number if len(spec.nodes) == 1 else (node_type, number)

    converted = []
    for batch in source.batches():
        made = [kind(**row) for row in _rows(source, batch, "graphs")]
        for node in spec.nodes:
            offsets = batch.nodes[node.name].offsets.tolist()
            for index, row in enumerate(_rows(source, batch, node.part)):
                graph = row.pop("graph")
                made[graph].add_node(key(node.name, index - offsets[graph]), type=node.name, **row)
        for edge in spec.edges:
            for row in _rows(source, batch, edge.part):
                ends = key(edge.source, row.pop("source")), key(edge.target, row.pop("target"))
                made[row.pop("graph")].add_edge(*ends, type=edge.name, **row)
        converted += made
    return converted


def _rows(source: Arrays, batch: Batch, part: str) -> list[dict[str, Any]]:
    block = blocks(batch, source.spec)[part]
    rows = block.rows.select([c for c in _COLUMNS if c in block.rows.column_names]).to_pylist()
    columns: dict[str, Any] = {"x": block.x}
    if part == source.labelled:
        classes, sides = [*source.classes, None], [*SPLITS, None]
        columns["y"] = batch.y.tolist()
        columns["label"] = [classes[code] for code in batch.y]
        columns["split"] = [sides[code] for code in batch.split]
    return [row | {name: each[i] for name, each in columns.items()} for i, row in enumerate(rows)]
