"""What a GraphSet holds, graph by graph, to compare with what a toolkit reads."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rumorgraph.graphs import SPLITS


def expected(graphs):
    """For each graph, {(table, array's name): array}. Tables: "graphs", node types, relations."""
    found = []
    for batch in graphs.batches():
        tables = {"graphs": batch.graphs} | batch.nodes | batch.edges
        for i in range(len(batch)):
            arrays = {}
            for table, block in tables.items():
                own = slice(*block.offsets[i : i + 2])
                arrays[table, "x"] = block.x[own]
                times = block.rows["time"][own].cast(pa.int64()).fill_null(-1)
                arrays[table, "time"] = times.to_numpy()
                if table in batch.edges:
                    for name in ("source", "target", "weight"):
                        arrays[table, name] = block.rows[name][own].to_numpy()
                if table == (graphs.spec.target or "graphs"):
                    arrays[table, "y"], arrays[table, "split"] = batch.y[own], batch.split[own]
            found.append(arrays)
    return found


def kept(folder, graphs, manifest):
    """`expected` for the graphs that an export with real ids lists in its map, in its order."""
    ids = (name for shard in graphs.shards() for name in shard.graphs["graph_id"].to_pylist())
    by_id = dict(zip(ids, expected(graphs), strict=True))
    listed = pq.read_table(folder / "map" / "graphs.parquet").sort_by("graph")
    assert listed["graph"].to_pylist() == list(
        range(len(graphs) - sum(manifest["left_out"].values()))
    )
    return [by_id[name] for name in listed["graph_id"].to_pylist()]


def split_of(store):
    """The position in SPLITS that a toolkit's three masks give."""
    masks = np.array([np.asarray(store[f"{side}_mask"]).reshape(-1) for side in SPLITS])
    assert (masks.sum(0) <= 1).all()
    return np.where(masks.any(0), masks.argmax(0), -1)


def assert_same(read, wanted, dropped=()):
    """Every array has to be there and be equal, unless it is empty or declared as dropped."""
    assert len(read) == len(wanted)
    for number, (got, want) in enumerate(zip(read, wanted, strict=True)):
        for (table, name), array in want.items():
            kind = "graph" if table == "graphs" else "node" if isinstance(table, str) else "edge"
            fact = {"x": f"{kind} features", "time": f"{kind} times", "weight": "edge weights"}
            fact |= {"y": "labels", "split": "splits"}
            default = {"time": -1, "weight": 1, "y": -1, "split": -1}.get(name, np.nan)
            if (table, name) not in got:
                assert fact.get(name) in dropped or (array == default).all(), (number, table, name)
                continue
            value = np.asarray(got[table, name])
            assert len(value) == len(array), (number, table, name)
            if array.size:
                value = value.astype(array.dtype).reshape(array.shape)
                np.testing.assert_array_equal(value, array, f"{number} {table} {name}")
