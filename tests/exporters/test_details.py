"""What is particular to one format: its polarity, its limits and its words."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from rumorgraph.errors import InputError
from rumorgraph.exporters.formats import lines, markup
from rumorgraph.graphs import SPLITS
from tests.exporters import checks, checks_toolkits, read_pyg
from tests.exporters.folders import checked
from tests.exporters.oracle import assert_same, expected
from tests.exporters.sets import AWKWARD, SPECS, make


def test_what_a_format_drops_is_said(workspace, cli):
    make(workspace, "plain")
    said = cli("-C", workspace.path, "export", "plain", "--format", "upfd").stdout
    card = (workspace.path / "exports" / "plain-upfd" / "README.md").read_text()
    for words in ("edge features", "edge weights", "node times", "Left out 1 graph: no label"):
        assert words in said and words in card


def test_a_refusal_names_the_reason_and_a_format_that_fits(workspace, cli):
    make(workspace, "plain")
    message = cli.fails("-C", workspace.path, "export", "plain", "--format", "bigcn")
    assert "shape=replies" in message and "--format pyg" in message


def test_upfd_is_refused_where_pyg_would_turn_false_news_into_0(workspace):
    make(workspace, "trees", classes=("false",))
    with pytest.raises(InputError, match="renumber"):
        workspace.export("trees", "upfd")


def test_care_gnn_never_makes_up_a_label(workspace):
    make(workspace, "reviews")
    with pytest.raises(InputError, match="1 have none"):
        workspace.export("reviews", "care-gnn")


@pytest.mark.parametrize(
    ("classes", "order"),
    [
        (("true", "false"), ["non-rumor", "false", "true", "unverified"]),
        (("rumour", "non-rumour"), ["non-rumour", "rumour"]),
    ],
)
def test_bigcn_has_its_own_class_numbers_and_a_vocabulary(workspace, tmp_path, classes, order):
    make(workspace, "trees", classes=classes)
    assert checked(workspace, "trees", "bigcn", checks.bigcn, tmp_path / "out")
    assert json.loads((tmp_path / "out" / "manifest.json").read_bytes())["class_names"] == order
    (vocabulary,) = tmp_path.glob("out/data/*/vocabulary.txt")
    assert vocabulary.read_text("utf-8").split() == ["a", "b", "c", "d", "é"]
    (trees,) = (*tmp_path.glob("out/data/*/data.*"), *tmp_path.glob("out/data/*/weibotree.txt"))
    assert {row.split("\t")[-1] for row in trees.read_text().splitlines()} == {
        "0:1 1:1 2:1 3:1 4:1"
    }


@pytest.mark.parametrize("format", ["graphml", "gexf"])
def test_text_stays_text_in_xml(workspace, format):
    make(workspace, "plain")
    written = workspace.export("plain", format, text=True)
    graph = getattr(nx, f"read_{format}")(Path(written["out"], "graphs", f"000000.{format}"))
    assert graph.nodes["0"]["text"] == "@SECRET " + AWKWARD.replace("\x00\x0b", "\ufffd" * 2)
    assert any("U+FFFD" in note for note in written["notes"])


def test_wide_features_are_one_attribute(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(markup, "MAX_COLUMNS", 2)
    make(workspace, "mixed")
    assert checked(workspace, "mixed", "graphml", checks.graphml, tmp_path / "out")


def test_floats_read_back_exactly():
    values = np.random.default_rng(0).integers(0, 2**32, 5000, np.uint32).view(np.float32)
    values = np.append(values[np.isfinite(values)], np.float32([0, -0.0, 1, 1e9, 1e10, 2**24]))
    written = lines.text(values).to_pylist()
    np.testing.assert_array_equal(np.array(written, float).astype(np.float32), values)
    assert [lines.text(np.float32([n]))[0].as_py() for n in (0, 3)] == ["0.0", "3.0"]


def test_gbad_and_triples_have_the_words_without_handles(workspace):
    make(workspace, "concepts")
    gbad, triples = (Path(workspace.export("concepts", f)["out"]) for f in ("gbad", "triples"))
    elements = json.loads((gbad / "subdue.json").read_bytes())
    labels = [each["vertex"]["attributes"]["label"] for each in elements if "vertex" in each]
    assert labels[0] == f"word0 {AWKWARD}"
    assert labels[2].startswith("ask p") and len(labels[2]) == len("ask ") + 21
    assert 'd 1 2 "is in"' in (gbad / "graphs.g").read_text("utf-8")
    head, relation, tail = (triples / "triples.tsv").read_text("utf-8").split("\n")[0].split("\t")
    assert (head[:13], relation, tail[:13]) == ("concept:word0", "of:is in", "concept:word1")


@pytest.mark.parametrize("name", SPECS)
def test_to_pyg(workspace, name):
    graphs = make(workspace, name)
    assert_same([read_pyg.arrays(data, graphs.spec) for data in graphs.to_pyg()], expected(graphs))


@pytest.mark.real
@pytest.mark.parametrize("name", SPECS)
def test_to_dgl(workspace, name):
    graphs = make(workspace, name)
    assert_same(checks_toolkits.dgl_arrays(*graphs.to_dgl(), graphs.spec), expected(graphs))


@pytest.mark.parametrize("name", SPECS)
def test_to_networkx(workspace, name):
    graphs = make(workspace, name)
    spec = graphs.spec

    def key(node_type, number):
        return number if len(spec.nodes) == 1 else (node_type, number)

    for graph, one in zip(graphs.to_networkx(), expected(graphs), strict=True):
        assert len(graph) == sum(len(one[kind.name, "x"]) for kind in spec.nodes)
        for kind in spec.nodes:
            for i, x in enumerate(one[kind.name, "x"]):
                np.testing.assert_array_equal(graph.nodes[key(kind.name, i)]["x"], x)
        assert sorted(graph.edges(data="type")) == sorted(
            (key(kind.source, i), key(kind.target, j), kind.name)
            for kind in spec.edges
            for i, j in zip(one[kind.relation, "source"], one[kind.relation, "target"], strict=True)
        )
        rows = [row for row in graph.nodes.values() if row["type"] == spec.target] or [graph.graph]
        table = spec.target or "graphs"
        assert [row["y"] for row in rows] == one[table, "y"].tolist()
        assert [row["split"] for row in rows] == [[*SPLITS, None][i] for i in one[table, "split"]]
