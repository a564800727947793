"""The checks of `checks` that need DGL, OGB, rdflib, `datasets` or mlcroissant."""

import json
import os
import sys
from collections import Counter

import numpy as np

from rumorgraph.graphs import SPLITS
from tests.exporters import checks
from tests.exporters.oracle import assert_same, expected, kept, split_of

os.environ.setdefault("DGLBACKEND", "pytorch")
sys.modules.setdefault("outdated", None)  # with it, importing OGB asks PyPI for a newer release


def dgl_arrays(converted, labels, spec):
    found = []
    for i, graph in enumerate(converted):
        stores = {"graphs": {name: values[i : i + 1] for name, values in labels.items()}}
        one = {}
        for kind in spec.nodes:
            name = "_N" if spec.homogeneous else kind.name
            name = graph.ntypes[0] if spec.homogeneous else name
            size = graph.num_nodes(name) if name in graph.ntypes else 0
            one[kind.name, "x"] = np.zeros((size, 0))
            stores[kind.name] = graph.nodes[name].data if size else {}
        for kind in spec.edges:
            key = graph.canonical_etypes[0] if spec.homogeneous else kind.relation
            present = key in graph.canonical_etypes
            ends = graph.edges(etype=key) if present else ([], [])
            one[kind.relation, "source"], one[kind.relation, "target"] = ends
            stores[kind.relation] = graph.edges[key].data if present else {}
        names = {"feat": "x", "label": "y", "time": "time", "weight": "weight"}
        for table, store in stores.items():
            one |= {(table, ours): store[name] for name, ours in names.items() if name in store}
            if "train_mask" in store:
                one[table, "split"] = split_of(store)
        found.append(one)
    return found


def dgl(folder, graphs, manifest):
    import dgl

    read, labels = dgl.load_graphs(str(folder / "graphs.bin"))
    assert_same(dgl_arrays(read, labels, graphs.spec), expected(graphs))
    assert dgl.batch(read).num_nodes() == manifest["nodes"]
    assert read[0].is_homogeneous == graphs.spec.homogeneous


def dgl_csv(folder, graphs, manifest):
    import dgl

    dataset = dgl.data.CSVDataset(str(folder))
    read = dgl_arrays(dataset.graphs, dataset.data, graphs.spec)
    assert_same(read, kept(folder, graphs, manifest), manifest["dropped"])


def upfd(folder, graphs, manifest):
    import dgl

    (node,), (edge,), wanted = graphs.spec.nodes, graphs.spec.edges, kept(folder, graphs, manifest)
    dataset = dgl.data.FakeNewsDataset("politifact", "profile", raw_dir=str(folder))
    masks = {f"{side}_mask": getattr(dataset, f"{side}_mask") for side in SPLITS}
    assert split_of(masks).tolist() == [one["graphs", "split"][0] for one in wanted]
    for (graph, label), one in zip(dataset, wanted, strict=True):
        assert label == one["graphs", "y"][0]
        np.testing.assert_array_equal(dataset.feature[graph.ndata[dgl.NID]], one[node.name, "x"])
        want = zip(one[edge.relation, "source"], one[edge.relation, "target"], strict=True)
        assert Counter(zip(*(end.tolist() for end in graph.edges()), strict=True)) == Counter(want)


def ogb(folder, graphs, manifest):
    from ogb.graphproppred import GraphPropPredDataset
    from ogb.nodeproppred import NodePropPredDataset

    spec, found = graphs.spec, []
    meta = json.loads((folder / "meta.json").read_bytes()) | {"dir_path": str(folder)}
    dataset = (NodePropPredDataset if spec.target else GraphPropPredDataset)(
        "graphs", meta_dict=meta
    )
    split = np.full(len(dataset.labels), -1)
    for code, rows in enumerate(dataset.get_idx_split().values()):
        split[rows] = code
    node, relation = spec.nodes[0].name, spec.edges[0].relation
    for i in range(len(dataset)):
        graph, label = dataset[i]
        one = {(node, "x"): np.zeros((graph["num_nodes"], 0))}
        one[relation, "source"], one[relation, "target"] = graph["edge_index"]
        for prefix, table in (("node", node), ("edge", relation)):
            for name, ours in {"feat": "x", "time": "time", "weight": "weight"}.items():
                if graph.get(f"{prefix}_{name}") is not None:
                    one[table, ours] = graph[f"{prefix}_{name}"]
        assert graph["node_feat"] is None or graph["node_feat"].dtype == np.float32
        one[spec.target or "graphs", "y"] = np.nan_to_num(label, nan=-1)
        one[spec.target or "graphs", "split"] = split if spec.target else split[i : i + 1]
        found.append(one)
    assert_same(found, expected(graphs), manifest["dropped"])


def triples(folder, graphs, manifest):
    import rdflib

    spec, wanted, base = graphs.spec, expected(graphs), f"urn:rumorgraph:set:{manifest['name']}:"
    read = [tuple(map(str, each)) for each in rdflib.Graph().parse(folder / "graphs.nt")]
    edges, nodes, labels = set(), set(), set()
    for graph, one in enumerate(wanted):
        for kind in spec.nodes:
            nodes |= {f"{base}{graph}:{kind.name}:{i}" for i in range(len(one[kind.name, "x"]))}
        for kind in spec.edges:
            ends = zip(one[kind.relation, "source"], one[kind.relation, "target"], strict=True)
            edges |= {
                (f"{base}{graph}:{kind.source}:{i}", kind.name, f"{base}{graph}:{kind.target}:{j}")
                for i, j in ends
            }
        for name, key, names in (("class", "y", graphs.classes), ("split", "split", SPLITS)):
            for i, code in enumerate(one[spec.target or "graphs", key]):
                subject = f"{base}{graph}" + (f":{spec.target}:{i}" if spec.target else "")
                labels |= {(subject, f"urn:rumorgraph:{name}", names[code])} if code >= 0 else set()
    assert {s for s, _, o in read if o.startswith("urn:rumorgraph:type:")} == nodes
    assert {(s, p.split(":")[3], o) for s, p, o in read if ":relation:" in p} == edges
    assert {each for each in read if each[1].endswith((":class", ":split"))} == labels
    rows = (folder / "triples.tsv").read_bytes().decode().split("\n")[:-1]
    assert [row.count("\t") for row in rows] == [2] * manifest["edges"]


def parquet(folder, graphs, manifest):
    import datasets
    import mlcroissant

    tables, lengths = {}, {}
    for part in (part for part, count in manifest["rows"].items() if count):
        loaded = datasets.load_dataset(str(folder), part, cache_dir=str(folder.parent / "hub"))
        tables[part] = [row for rows in loaded.values() for row in rows.data.table.to_pylist()]
        lengths |= {f"{part}-{side}": len(rows) for side, rows in loaded.items()}
        if part == manifest["labelled"]:
            names = {"train": "train", "validation": "val", "test": "test", "unsplit": None}
            assert all(set(rows["split"]) == {names[side]} for side, rows in loaded.items())
    checks.parquet_tables(tables, graphs, manifest)
    described = mlcroissant.Dataset(folder / "croissant.json")
    assert not described.metadata.issues.errors
    assert {each.id for each in described.metadata.record_sets} == set(lengths)
    for name in {name.partition("-")[0]: name for name in lengths}.values():
        assert len(list(described.records(name))) == lengths[name]
