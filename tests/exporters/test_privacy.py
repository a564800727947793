"""What an export shows of users and posts."""

import json
import os
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from rumorgraph import Workspace
from rumorgraph.errors import WorkspaceError
from rumorgraph.sandbox import World
from tests.exporters import read_pyg
from tests.exporters.folders import readable
from tests.exporters.oracle import expected
from tests.exporters.sets import AWKWARD, SECRETS, SPECS, make


def mapped(written, table):
    return pq.read_table(Path(written["out"]) / "map" / f"{table}.parquet").to_pydict()


@pytest.mark.parametrize("name", SPECS)
def test_no_id_text_key_or_path_is_shown_by_default(workspace, name):
    make(workspace, name)
    out = workspace.export(name)["out"]
    key = (workspace.path / "store" / "pseudonyms.key").read_text()
    for path, content in readable(out):
        for secret in (*SECRETS, key, str(workspace.path), "/home/someone", "word1"):
            assert secret.encode() not in content, (path, secret)


def test_real_ids_and_text_are_there_on_request(workspace):
    graphs = make(workspace, "mixed")
    written = workspace.export("mixed", ids="real", text=True)
    posts = mapped(written, "nodes.post")
    assert posts["id"] == [i for s in graphs.shards() for i in s.nodes["post"]["id"].to_pylist()]
    assert set(posts["text"]) == {f"@SECRET {AWKWARD}"}
    card = (Path(written["out"]) / "README.md").read_text()
    assert "**real ids**" in card and "**Raw text is included**" in card


def test_pseudonyms_are_stable_in_a_workspace_and_differ_between_two(workspace, tmp_path):
    other = Workspace(tmp_path)
    other.recipe_path.touch()

    def names(space, seed):
        make(space, "trees", seed=seed)
        written = space.export("trees")
        posts = mapped(written, "nodes.post")
        roots = [name for name, node in zip(posts["id"], posts["node"], strict=True) if node == 0]
        assert mapped(written, "graphs")["story_id"] == roots  # one id, one pseudonym
        assert len(set(posts["id"])) == len(posts["id"])
        return roots

    assert names(workspace, 0) == names(workspace, 1)
    assert not set(names(workspace, 2)) & set(names(other, 2))


def test_the_key_is_private_and_a_damaged_one_is_not_replaced(workspace):
    make(workspace, "trees")
    workspace.export("trees")
    key = workspace.path / "store" / "pseudonyms.key"
    assert os.name == "nt" or key.stat().st_mode & 0o077 == 0
    key.write_text("")
    with pytest.raises(WorkspaceError, match="damaged"):
        workspace.export("trees")


def test_the_workspace_traces_each_node_back_and_articles_keep_their_ids(workspace, cli):
    World(seed=0, stories=12).fill(workspace.store)
    workspace.build("propagation", shape="tree")
    written = workspace.export("propagation")
    nodes = mapped(written, "nodes.post")
    (shard,) = workspace.graphs("propagation").shards()
    articles = {s["story_id"] for s in workspace.sql("FROM stories WHERE post_id IS NULL")}
    for column in ("id", "user_id"):
        real = shard.nodes["post"][column].to_pylist()
        found = workspace.identify(filter(None, nodes[column]))
        assert [found.get(name) or name for name in nodes[column]] == real
        assert set(nodes[column]) & set(real) <= articles | {None}
    assert articles and articles <= set(nodes["id"])
    assert cli.json("-C", workspace.path, "identify", "p0") == {"p0": None}
    assert "simulated" in (Path(written["out"]) / "README.md").read_text()


def test_a_public_export_has_only_ids_and_shape_from_x(workspace):
    make(workspace, "plain")
    written = workspace.export("plain", audience="public", text=True)
    out = Path(written["out"])
    assert json.loads((out / "manifest.json").read_bytes())["feature_names"] == {
        "graphs": [],
        "nodes.post": ["depth"],
        "edges.post.linked.post": [],
    }
    assert not {"time", "edge_time", "graph_time"} & set(read_pyg.load(out / "data.pt")[0].keys())
    assert not any(b"SECRET" in content for _, content in readable(out))
    assert written["withheld"]["nodes.post"] == written["nodes"]
    assert "**public**" in (out / "README.md").read_text()


def test_a_public_export_goes_platform_by_platform(workspace):
    graphs = make(workspace, "plain", platforms=("bluesky", "x", "unheard-of"))
    written = workspace.export("plain", audience="public", text=True)
    dataset = read_pyg.load(Path(written["out"]) / "data.pt")
    for number, (data, whole) in enumerate(zip(dataset, expected(graphs), strict=True)):
        x, time = whole["post", "x"].copy(), whole["post", "time"]
        if number % 3:
            x[:, :2], time = (0, 1), np.full(len(x), -1)
            assert not data.edge_attr.any() and (data.edge_time == -1).all()
        np.testing.assert_array_equal(data.x, x)
        np.testing.assert_array_equal(data.time, time)
    posts = mapped(written, "nodes.post")
    assert [text is not None for text in posts["text"]] == [g % 3 == 0 for g in posts["graph"]]
