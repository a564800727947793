from collections import Counter
from datetime import UTC, date, datetime

import networkx as nx
import pytest

from rumorgraph.builders.timed.options import TimeOptions
from rumorgraph.errors import InputError, RecipeError
from tests.builders.worlds import as_networkx, contents, rich_tables, workspace_of


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return workspace_of(tmp_path_factory.mktemp("world"), rich_tables(4))


def built(workspace, kind, **options):
    workspace.build(kind, **options)
    return workspace.graphs(kind)


def test_a_snapshot_is_the_graph_cut_at_its_hour(workspace):
    series = as_networkx(built(workspace, "propagation", shape="tree", snapshots=[30, 6]))
    assert [graph.graph["snapshot"] for graph in series.values()] == [0, 1] * 10
    for step, hours in enumerate([6, 30]):  # past the default cut-off
        for story, cut in as_networkx(
            built(workspace, "propagation", shape="tree", hours=hours)
        ).items():
            snapshot = series[f"{story} {step}"]
            assert nx.is_arborescence(snapshot) and next(iter(snapshot)) == story
            assert set(snapshot.edges(data="weight")) == set(cut.edges(data="weight"))
            for node, row in snapshot.nodes.items():
                assert row["out_spread_post"] == pytest.approx(cut.out_degree(node, "weight"))
                assert row["depth"] == cut.nodes[node]["depth"]
                assert not {"children", "likes"} & row.keys()


def test_events_are_in_order_and_add_up_to_the_static_graph(workspace):
    (static,) = contents(built(workspace, "friendship"), False).values()
    graphs = built(workspace, "friendship", events=True)
    (stream,) = contents(graphs, False).values()
    assert graphs.spec.form == "events"
    assert not {"community", "posts_here"} & stream["nodes.user"][0].keys()
    appeared = {row["id"]: row["time"] for row in stream["nodes.user"] + stream["nodes.story"]}
    for kind in graphs.spec.edges:
        rows, weights = stream[kind.part], Counter()
        assert [row["time"] for row in rows] == sorted(row["time"] for row in rows)
        for row in rows:
            assert row["time"] >= max(appeared[row["source"]], appeared[row["target"]])
            weights[row["source"], row["target"]] += row["weight"]
        assert weights == {(r["source"], r["target"]): r["weight"] for r in static[kind.part]}
    assert len(stream["edges.user.shared.story"]) > len(static["edges.user.shared.story"])


def test_graphs_without_times_are_refused(tmp_path):
    tables = {"stories": [{"story_id": "s", "topics": ["a"]}]}
    with pytest.raises(InputError, match="nothing in them has a time"):
        workspace_of(tmp_path, tables).build("hetero", events=True)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("6, 1", (1.0, 6.0)),
        (2, (2.0,)),
        ([date(2026, 1, 2)], (datetime(2026, 1, 2, tzinfo=UTC),)),
        ("2026-01-02,2026-01-02T01:00+01:00", (datetime(2026, 1, 2, tzinfo=UTC),)),
    ],
)
def test_moments_as_people_write_them(given, expected):
    assert TimeOptions.parse({"snapshots": given}, "here").snapshots == expected


@pytest.mark.parametrize("given", [[0], [-1], [1, "2026-01-02"], "soon", True])
def test_wrong_moments_are_refused(given):
    with pytest.raises(RecipeError, match="hours above 0, or dates"):
        TimeOptions.parse({"snapshots": given}, "here")
