"""For each format, a check that what its reader gives equals the GraphSet.

Each takes the export's folder, the GraphSet and the manifest. The readers that are slow to import
are in `checks_toolkits`.
"""

import importlib.util
import json
import re
from collections import Counter

import networkx as nx
import numpy as np
import pyarrow.parquet as pq
import torch
from scipy.io import loadmat
from scipy.sparse import issparse
from torch_geometric.datasets import UPFD

from rumorgraph.graphs import SPLITS
from tests.exporters import read_pyg
from tests.exporters.oracle import assert_same, expected, kept, split_of


def pyg(folder, graphs, manifest):
    dataset = read_pyg.load(folder / "data.pt")
    assert_same([read_pyg.arrays(data, graphs.spec) for data in dataset], expected(graphs))


def pyg_sharded(folder, graphs, manifest):
    found = importlib.util.spec_from_file_location("dataset", folder / "dataset.py")
    module = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    dataset, wanted = module.ShardedDataset(), expected(graphs)
    assert not dataset._open
    backwards = dataset[list(reversed(range(len(dataset))))]
    assert_same([read_pyg.arrays(data, graphs.spec) for data in backwards], wanted[::-1])
    if not graphs.spec.target:
        sides = [one["graphs", "split"][0] for one in wanted]
        for code, side in enumerate(SPLITS):
            assert dataset.splits[side] == np.flatnonzero(np.equal(sides, code)).tolist()


def pyg_temporal(folder, graphs, manifest):
    spec, wanted = graphs.spec, expected(graphs)
    events = read_pyg.load(folder / "data.pt")[0]
    nodes = torch.load(folder / "nodes.pt", weights_only=True)
    assert (events.t.diff() >= 0).all()
    for table in ("graphs", *(kind.name for kind in spec.nodes)):
        np.testing.assert_array_equal(nodes[table]["x"], np.vstack([g[table, "x"] for g in wanted]))
    labelled = spec.target or "graphs"
    for name, read in (("y", nodes[labelled]["y"]), ("split", split_of(nodes[labelled]))):
        np.testing.assert_array_equal(read, np.concatenate([g[labelled, name] for g in wanted]))
    want, untimed, column = Counter(), 0, 0
    for number, kind in enumerate(spec.edges):
        width = wanted[0][kind.relation, "x"].shape[1]
        for graph, one in enumerate(wanted):
            first = [
                nodes[end]["first"] + int(torch.searchsorted(nodes[end]["graph"], graph))
                for end in (kind.source, kind.target)
            ]
            rows = (one[kind.relation, name] for name in ("source", "target", "time", "x"))
            for i, j, time, x in zip(*rows, strict=True):
                ends = one[kind.source, "time"][i], one[kind.target, "time"][j]
                time = time if time != -1 else -1 if -1 in ends else max(ends)
                message = np.zeros(events.msg.shape[1], np.float32)
                message[column : column + width] = x
                untimed += time == -1
                if time != -1:
                    want[number, first[0] + i, first[1] + j, time, *message.tolist()] += 1
        column += width
    columns = (events[name].tolist() for name in ("relation", "src", "dst", "t", "msg"))
    assert Counter((*row[:4], *row[4]) for row in zip(*columns, strict=True)) == want
    assert not untimed or f"Left out {untimed:,} edges" in manifest["notes"][0]


def graphml(folder, graphs, manifest):
    _markup(map(nx.read_graphml, sorted(folder.glob("graphs/*"))), graphs, manifest)


def gexf(folder, graphs, manifest):
    read = [nx.read_gexf(path) for path in sorted(folder.glob("graphs/*"))]
    for graph in read:
        for data in (*graph.nodes.values(), *(edge[2] for edge in graph.edges(data=True))):
            assert data.get("start") == (data["time"] / 1e6 if "time" in data else None)
    _markup(read, graphs, manifest)


def _markup(read, graphs, manifest):
    spec, found = graphs.spec, []

    def columns(table, part, rows):
        names = manifest["feature_names"][part]
        x = np.zeros((len(rows), len(names)), np.float32)
        for i, row in enumerate(rows):
            if "x" in row:
                for pair in row["x"].split():
                    x[i, int(pair.split(":")[0])] = float(pair.split(":")[1])
            elif len(names) <= 500:
                x[i] = [
                    row.get(f"x{j}_{name}", row.get(f"x_{name}")) for j, name in enumerate(names)
                ]
        return {(table, "x"): x, (table, "time"): [row.get("time", -1) for row in rows]}

    for graph in read:
        assert graph.is_directed()
        one, local = {}, {}
        if manifest["format"] == "graphml":
            one |= columns("graphs", "graphs", [graph.graph])
        for kind in spec.nodes:
            nodes = {name: row for name, row in graph.nodes.items() if row["type"] == kind.name}
            local |= {name: (kind.name, i) for i, name in enumerate(nodes)}
            one |= columns(kind.name, kind.part, list(nodes.values()))
        edges = sorted(graph.edges(data=True, **_keys(graph)), key=_edge_number)
        for kind in spec.edges:
            own = [
                e for e in edges if (local[e[0]][0], e[-1]["type"], local[e[1]][0]) == kind.relation
            ]
            one |= columns(kind.relation, kind.part, [edge[-1] for edge in own])
            one[kind.relation, "weight"] = [edge[-1]["weight"] for edge in own]
            for end, name in enumerate(("source", "target")):
                one[kind.relation, name] = [local[edge[end]][1] for edge in own]
        rows = [row for row in graph.nodes.values() if row["type"] == spec.target]
        if not spec.target:
            rows = [graph.graph if "y" in graph.graph else graph.nodes["0"]]
        assert [row.get("class") for row in rows] == [[*graphs.classes, None][r["y"]] for r in rows]
        one[spec.target or "graphs", "y"] = [row["y"] for row in rows]
        sides = [SPLITS.index(row["split"]) if "split" in row else -1 for row in rows]
        found.append(one | {(spec.target or "graphs", "split"): sides})
    assert_same(found, expected(graphs), manifest["dropped"])


def _keys(graph):
    return {"keys": True} if graph.is_multigraph() else {}


def _edge_number(edge):
    return int((edge[2] if len(edge) == 4 else edge[2]["id"])[1:])


def upfd(folder, graphs, manifest):
    (node,), (edge,), wanted = graphs.spec.nodes, graphs.spec.edges, kept(folder, graphs, manifest)
    raw = folder / "politifact" / "raw"
    assert re.fullmatch(r"(\d+, \d+\n)+", (raw / "A.txt").read_text())
    feature = "all" if (raw / "new_all_feature.npz").exists() else "profile"
    for code, side in enumerate(SPLITS):
        own = [one for one in wanted if one["graphs", "split"] == code]
        for data, one in zip(UPFD(str(folder), "politifact", feature, side), own, strict=True):
            np.testing.assert_array_equal(data.x, one[node.name, "x"])
            pairs = zip(one[edge.relation, "source"], one[edge.relation, "target"], strict=True)
            assert [tuple(pair) for pair in data.edge_index.T.tolist()] == sorted(set(pairs))
            assert data.y.tolist() == one["graphs", "y"].tolist()


def bigcn(folder, graphs, manifest):
    (edge,), wanted = graphs.spec.edges, kept(folder, graphs, manifest)
    if (twitter := folder / "data" / "Twitter").exists():
        text = (twitter / "data.TD_RvNN.vol_5000.txt").read_text()
        rows = [
            line.split("\t")
            for line in (twitter / "Twitter_label_All.txt").read_text().splitlines()
        ]
        codes = {"non-rumor": 0, "false": 1, "true": 2, "unverified": 3}
        labels = {row[2]: codes[row[0]] for row in rows}
    else:
        text = (folder / "data/Weibo/weibotree.txt").read_text()
        labels = dict(
            map(str.split, (folder / "data/Weibo/weibo_id_label.txt").read_text().splitlines())
        )
    trees = {}
    for line in text.splitlines():
        tree, parent, own, *sizes, bag = line.split("\t")
        assert [size.isdigit() for size in sizes] == [True, True] * twitter.exists()
        assert re.fullmatch(r"\d+:\d+( \d+:\d+)*", bag)
        assert max(int(pair.split(":")[0]) for pair in bag.split()) < 5000
        trees.setdefault(tree, []).append((parent, int(own)))
    for (tree, posts), one in zip(trees.items(), wanted, strict=True):
        assert [own for _, own in posts] == list(range(1, len(one[edge.source, "x"]) + 1))
        assert posts[0][0] == "None"
        pairs = zip(one[edge.relation, "source"], one[edge.relation, "target"], strict=True)
        assert {(int(parent) - 1, own - 1) for parent, own in posts[1:]} == set(pairs)
        assert manifest["class_names"][int(labels[tree])] == graphs.classes[one["graphs", "y"][0]]


def fang(folder, graphs, manifest):
    def rows(name):
        return [line.split("\t") for line in (folder / name).read_text().splitlines()]

    (one,), spec = expected(graphs), graphs.spec
    prefixes, files = manifest["fang"]["types"], manifest["fang"]["relations"]
    ids = {t: [f"{p}_{i}" for i in range(len(one[t, "x"]))] for t, p in prefixes.items()}
    assert set(prefixes.values()) <= {"news", "source", "user"}
    assert next(iter(prefixes.values())) == "news" == prefixes[spec.target]
    entities = [name for names in ids.values() for name in names]
    assert [row[0] for row in rows("entities.txt")] == entities
    features = rows("entity_features.tsv")
    assert [row[0] for row in features] == entities
    matrix, top, left = np.array([row[1:] for row in features], np.float32), 0, len(prefixes)
    for name in prefixes:
        height, width = one[name, "x"].shape
        np.testing.assert_array_equal(
            matrix[top : top + height, left : left + width], one[name, "x"]
        )
        top, left = top + height, left + width
    y, split, news = one[spec.target, "y"], one[spec.target, "split"], np.array(ids[spec.target])
    labels = {row[0]: row[1] for row in rows("news_info.tsv")}
    assert labels == {
        n: ("real", "fake")[code] for n, code in zip(news, y, strict=True) if code >= 0
    }
    assert manifest["class_names"] == graphs.classes[::-1]
    (sides,) = folder.glob("train_test_*.json")
    assert json.loads(sides.read_text()) == {
        s: news[split == i].tolist() for i, s in enumerate(SPLITS)
    }
    want = {name: Counter() for name in FANG_EDGES}
    for kind in spec.edges:
        if kind.part not in files:
            assert not len(one[kind.relation, "source"]) or kind.part in " ".join(manifest["notes"])
            continue
        ends = zip(one[kind.relation, "source"], one[kind.relation, "target"], strict=True)
        want[files[kind.part]].update(
            frozenset((ids[kind.source][i], ids[kind.target][j])) for i, j in ends
        )
    for pair in want["support_negative"]:
        del want["support_neutral"][pair]
    for name, ends in FANG_EDGES.items():
        found = rows(f"{name}.tsv")
        assert all((row[0].split("_")[0], row[1].split("_")[0]) == ends for row in found)
        assert all(float(row[2]) >= 0 for row in found)
        assert Counter(frozenset(row[:2]) for row in found) == want[name]


FANG_EDGES = {
    "source_publication": ("source", "news"),
    "source_citation": ("source", "source"),
    "user_relationships": ("user", "user"),
} | dict.fromkeys(("report", "deny", "support_neutral", "support_negative"), ("user", "news"))


def care_gnn(folder, graphs, manifest):
    (one,), target, read = expected(graphs), graphs.spec.target, loadmat(folder / "YelpChi.mat")
    assert issparse(read["features"])
    np.testing.assert_array_equal(read["features"].toarray(), one[target, "x"])
    np.testing.assert_array_equal(read["label"].flatten(), one[target, "y"])
    np.testing.assert_array_equal(split_of(read), one[target, "split"])
    union = set()
    for name in ("net_rur", "net_rtr", "net_rsr"):
        relation = target, re.search(rf"{name} is (\w+)", manifest["notes"][0])[1], target
        pairs = set(zip(one[relation, "source"], one[relation, "target"], strict=True))
        assert set(zip(*read[name].nonzero(), strict=True)) == pairs
        union |= pairs
    assert set(zip(*read["homo"].nonzero(), strict=True)) == union


def gbad(folder, graphs, manifest):
    spec, wanted = graphs.spec, kept(folder, graphs, manifest)
    examples = []
    for line in (folder / "graphs.g").read_bytes().decode().split("\n")[:-1]:
        if line.startswith("XP"):
            assert line == f"XP # {len(examples) + 1}"
            examples.append(([], []))
            continue
        kind, *numbers, label = re.fullmatch(
            r'([vdu]) (\d+)( \d+)? "([^"\x00-\x1f]*)"', line
        ).groups()
        assert len(label.encode()) < 256
        vertices, edges = examples[-1]
        if kind == "v":
            assert not edges and int(numbers[0]) == len(vertices) + 1
            vertices.append(label)
        else:
            edges.append((kind, *map(int, numbers)))
    everything, before = Counter(), 0
    for (vertices, edges), one in zip(examples, wanted, strict=True):
        sizes = [len(one[kind.name, "x"]) for kind in spec.nodes]
        first = {kind.name: sum(sizes[:i]) + 1 for i, kind in enumerate(spec.nodes)}
        assert len(vertices) == sum(sizes)
        want = Counter(
            ("u" if kind.symmetric else "d", i + first[kind.source], j + first[kind.target])
            for kind in spec.edges
            for i, j in zip(one[kind.relation, "source"], one[kind.relation, "target"], strict=True)
        )
        assert Counter(edges + [(k, j, i) for k, i, j in edges if k == "u" and i != j]) == want
        everything.update((kind, i + before, j + before) for kind, i, j in edges)
        before += len(vertices)
    seen, edges = set(), {}
    for element in json.loads((folder / "subdue.json").read_bytes()):
        ((kind, body),) = element.items()
        assert isinstance(body.pop("attributes")["label"], str)
        assert all(isinstance(value, str) for value in body.values())
        if kind == "vertex":
            seen.add(body["id"])
        else:
            assert {body["source"], body["target"]} <= seen
            directed = {"true": "d", "false": "u"}[body["directed"]]
            edges[body["id"]] = directed, int(body["source"]), int(body["target"])
    assert (len(seen), Counter(edges.values())) == (before, everything)


def parquet_tables(tables, graphs, manifest):
    """`tables` has the rows of each table as objects, in any order."""
    spec, found = graphs.spec, [{} for _ in range(len(graphs))]
    keys = {"graphs": "graphs"} | {k.part: k.name for k in spec.nodes}
    for part, table in (keys | {kind.part: kind.relation for kind in spec.edges}).items():
        by_graph = [[] for _ in found]
        for row in sorted(
            tables.get(part, []), key=lambda row: row.get("node", row.get("edge", 0))
        ):
            by_graph[row["graph"]].append(row)
        for one, rows in zip(found, by_graph, strict=True):
            for name in ("x", "source", "target", "weight", "y"):
                one[table, name] = [row.get(name, []) for row in rows]
            one[table, "split"] = [[None, *SPLITS].index(row.get("split")) - 1 for row in rows]
            times = (row["time"] for row in rows)
            one[table, "time"] = [-1 if t is None else round(t.timestamp() * 1e6) for t in times]
    assert_same(found, expected(graphs))


def parquet(folder, graphs, manifest):
    tables = {
        part.name: [row for path in part.iterdir() for row in pq.read_table(path).to_pylist()]
        for part in (folder / "data").iterdir()
    }
    parquet_tables(tables, graphs, manifest)
