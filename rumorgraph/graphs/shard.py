"""Some graphs of a set, as Arrow tables. A shard holds structure and raw features, never labels."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from rumorgraph.files import sync
from rumorgraph.graphs.spec import Relation, Spec
from rumorgraph.schema.table import TEXT, TIME

# The columns that each table has besides its features. Builders may leave out all but the
# required ones, and may add more: `user_id`, `name`, or the `story_id` that a row belongs to.
GRAPH = {"graph_id": TEXT, "story_id": TEXT, "time": TIME}
NODE = {"graph": pa.int32(), "id": TEXT, "time": TIME, "text": TEXT}
EDGE = {
    "graph": pa.int32(),
    "source": pa.int32(),
    "target": pa.int32(),
    "time": TIME,
    "weight": pa.float32(),
    "basis": TEXT,
}
_REQUIRED = {"graph_id", "graph", "id", "source", "target", "weight", "basis"}


@dataclass
class Shard:
    """Nodes and edges are sorted by `graph`, a row number of `graphs`.

    An edge's `source` and `target` count from 0 among the nodes of that type in its own graph.
    """

    graphs: pa.Table
    nodes: dict[str, pa.Table]
    edges: dict[Relation, pa.Table]
    counted: dict[str, int] = field(default_factory=dict)  # what was repaired or left out, and why

    def offsets(self, rows: pa.Table) -> np.ndarray:
        """Graph i owns the rows from offsets[i] up to offsets[i + 1]."""
        return np.searchsorted(rows["graph"].to_numpy(), np.arange(len(self.graphs) + 1))

    def parts(self, spec: Spec) -> dict[str, pa.Table]:
        return (
            {"graphs": self.graphs}
            | {kind.part: self.nodes[kind.name] for kind in spec.nodes}
            | {kind.part: self.edges[kind.relation] for kind in spec.edges}
        )

    def checked(self, spec: Spec) -> "Shard":
        """The shard with every standard column. Raises if a builder broke the rules above."""
        shard = Shard(
            _with_columns(self.graphs, GRAPH),
            {kind.name: _with_columns(self.nodes[kind.name], NODE) for kind in spec.nodes},
            {kind.relation: _with_columns(self.edges[kind.relation], EDGE) for kind in spec.edges},
            self.counted,
        )
        for rows in (*shard.nodes.values(), *shard.edges.values()):
            graph = rows["graph"].to_numpy()
            if (np.diff(graph, prepend=0, append=max(len(shard.graphs) - 1, 0)) < 0).any():
                raise ValueError("rows are not sorted by graph, or name one that does not exist")
        for (source, name, target), rows in shard.edges.items():
            for end, kind in (("source", source), ("target", target)):
                sizes = np.diff(shard.offsets(shard.nodes[kind]))[rows["graph"].to_numpy()]
                index = rows[end].to_numpy()
                if ((index < 0) | (index >= sizes)).any():
                    raise ValueError(f"an edge of {name!r} has a {end} outside its graph")
        return shard

    def write(self, folder: Path, spec: Spec) -> None:
        folder.mkdir(parents=True)
        for part, rows in self.parts(spec).items():
            write_table(folder / f"{part}.arrow", rows)
        sync(folder)

    @classmethod
    def read(cls, folder: Path, spec: Spec) -> "Shard":
        return cls(
            read_table(folder / "graphs.arrow"),
            {kind.name: read_table(folder / f"{kind.part}.arrow") for kind in spec.nodes},
            {kind.relation: read_table(folder / f"{kind.part}.arrow") for kind in spec.edges},
        )


def write_table(path: Path, rows: pa.Table) -> None:
    with pa.ipc.new_file(str(path), rows.schema) as writer:
        writer.write_table(rows)
    sync(path)


def read_table(path: Path) -> pa.Table:
    """Mapped, not loaded: a column costs nothing until it is used."""
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


def _with_columns(rows: pa.Table, standard: dict[str, pa.DataType]) -> pa.Table:
    columns = {
        name: rows[name].cast(kind)
        if name in rows.column_names or name in _REQUIRED
        else pa.nulls(len(rows), kind)
        for name, kind in standard.items()
    }
    columns |= {name: rows[name] for name in rows.column_names if name not in standard}
    return pa.table(columns).combine_chunks()
