"""Graphs come from one's own data, trace back to it, and serve for new stories."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from rumorgraph import Workspace
from rumorgraph.sandbox import Faults, Sandbox, World
from tests.collect.helpers import pointed_at, rows
from tests.imports.samples import snowflake, twitter15, write
from tests.validation.worlds import simulated


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A dataset with a trained model. Its world has two more stories to come."""
    world = World(stories=80, posts=500, weeks=1, weekly=2)
    with Sandbox(world) as box:
        workspace = pointed_at(box, tmp_path_factory.mktemp("study"))
        world.fill(workspace.store)
        workspace.build("propagation", split="random")
        workspace.validate("propagation", models=["features"], seeds=1)
        yield box, workspace


def table(out, name):
    return pq.read_table(Path(out) / name).to_pylist()


@pytest.mark.real
def test_a_claim_without_edges_and_a_reset_connection_stop_no_dgl_export(serve, tmp_path):
    """https://github.com/MuMiN-dataset/mumin-build/issues/8"""
    import dgl

    box, workspace = serve(faults=Faults(0.2, ("reset",)))
    workspace.collect()
    assert any(entry.fault == "reset" for entry in box.log)
    (tmp_path / "claims.csv").write_text("text,rating,url\nNobody shared it,False,a.example/b\n")
    workspace.import_("claims", tmp_path / "claims.csv")
    workspace.label()
    workspace.build("hetero", preset="mumin")
    out = workspace.export("hetero", "dgl")["out"]
    ((graph,), _) = dgl.load_graphs(f"{out}/graphs.bin")
    assert graph.num_nodes("claim") == len(workspace.sql("FROM claims")) == 5


def test_a_new_article_is_collected_and_classified_from_its_address(study, cli, monkeypatch):
    """https://github.com/safe-graph/GNN-FakeNews/issues/2"""
    box, workspace = study
    for name, value in box.env.items():
        monkeypatch.setenv(name, value)
    box.world.advance(weeks=2)
    url = box.world.story_urls[-1]
    assert (url,) not in rows(workspace, "SELECT url FROM stories")
    (row,) = cli.json("-C", workspace.path, "predict", url)["predictions"]
    assert row["predicted"] in ("true", "false") and row["seen_in"] is None


def test_a_trained_model_labels_a_fresh_dataset_of_tweets(study, tmp_path):
    """https://github.com/safe-graph/GNN-FakeNews/issues/6"""
    world = World(seed=3, stories=10, posts=80, platforms=("x",))
    columns = ["post_id", "user_id", "kind", "parent_id", "created_at", "text"]
    pq.write_table(world.tables()["posts"].select(columns), tmp_path / "tweets.parquet")
    fresh = Workspace(tmp_path / "fresh")
    fresh.import_("posts", tmp_path / "tweets.parquet")
    found = study[1].predict(source=fresh.path)["predictions"]
    assert {(row["story_id"],) for row in found} == rows(fresh, "SELECT story_id FROM stories")
    assert {row["predicted"] for row in found} <= {"true", "false"}


def test_new_profiles_are_scaled_exactly_as_the_released_ones(workspace):
    """https://github.com/safe-graph/GNN-FakeNews/issues/26"""

    def scaled():
        (batch,) = workspace.graphs("propagation").batches()
        posts = batch.nodes["post"]
        column = [each.name for each in posts.encoders.columns].index("user_followers")
        counts = posts.rows["user_followers"].to_numpy(zero_copy_only=False)
        return np.log1p(counts), posts.x[:, column]

    world = World(stories=20, posts=150, weeks=1, weekly=20)
    world.fill(workspace.store)
    workspace.build("propagation")
    released = scaled()
    world.advance(weeks=2)
    world.fill(workspace.store)
    workspace.build("propagation")
    counts, features = scaled()
    assert len(counts) > len(released[0])
    assert features == pytest.approx(np.polyval(np.polyfit(*released, 1), counts), abs=1e-4)


@pytest.fixture(scope="module")
def bigcn(tmp_path_factory):
    """From raw files of eight stories: their texts, the file that Bi-GCN reads, and its lines."""
    folder = tmp_path_factory.mktemp("twitter15")
    raw, texts = folder / "twitter15", {}
    for number in range(8):
        source = (1, number, 0)
        edges = [(None, source), (source, (2, 100 + number, 5))]
        twitter15(folder / str(number), edges)
        tree = (folder / f"{number}/tree/{snowflake(0)}.txt").read_text()
        write(raw, {f"tree/{snowflake(number)}.txt": tree})
        texts[snowflake(number)] = f"{('flood', 'fire')[number % 2]} near town{number}"
    write(raw, {
        "label.txt": "".join(f"{'fire' in texts[id]}:{id}\n" for id in texts).lower(),
        "source_tweets.txt": "".join(f"{id}\t{text}\n" for id, text in texts.items()),
    })  # fmt: skip
    workspace = Workspace(folder / "workspace")
    workspace.import_("twitter15", raw)
    workspace.build("propagation", shape="replies", text="tfidf", split="random")
    out = Path(workspace.export("propagation", "bigcn", ids="real")["out"])
    trees = out / "data/Twitter/data.TD_RvNN.vol_5000.txt"
    stories = {str(row["graph"]): row["story_id"] for row in table(out, "map/graphs.parquet")}
    lines = [line.split("\t") for line in trees.read_text().splitlines()]
    return texts, trees, [(int(stories[first].removeprefix("x:")), *rest) for first, *rest in lines]


def test_raw_twitter15_becomes_the_models_input_file(bigcn):
    """https://github.com/TianBian95/BiGCN/issues/6"""
    texts, _, lines = bigcn
    assert sorted(line[:3] for line in lines) == sorted(
        (id, *edge) for id in texts for edge in (("None", "1"), ("1", "2"))
    )


def test_the_vocabulary_comes_with_the_word_counts(bigcn):
    """https://github.com/majingCUHK/Rumor_RvNN/issues/8"""
    texts, trees, lines = bigcn
    words = (trees.parent / "vocabulary.txt").read_text().split()
    assert {"flood", "fire"} <= set(words)
    for id, *_, counts in (line for line in lines if line[1] == "None"):
        found = {words[int(pair.partition(":")[0])] for pair in counts.split()}
        assert found == set(texts[id].split()).intersection(words)


def test_an_export_says_which_graph_is_which_story(study):
    """https://github.com/safe-graph/GNN-FakeNews/issues/23"""
    workspace = study[1]
    out = workspace.export("propagation", "parquet")["out"]
    stories = {row["graph"]: row["story_id"] for row in table(out, "map/graphs.parquet")}
    posts = table(out, "map/nodes.post.parquet")
    real = workspace.identify(row["id"] for row in posts)
    traced = {(stories[row["graph"]], real[row["id"]]) for row in posts}
    assert len(stories) == 80 and traced <= rows(workspace, "SELECT story_id, post_id FROM shares")


def test_each_node_has_the_profile_of_its_own_author(study):
    """https://github.com/safe-graph/GNN-FakeNews/issues/19"""
    workspace = study[1]
    (batch,) = workspace.graphs("propagation").batches()
    query = "SELECT post_id, follower_count FROM posts JOIN users USING (user_id)"
    followers, posts = dict(rows(workspace, query)), batch.nodes["post"].rows
    assert len(set(posts["user_followers"].to_pylist())) > 20
    assert posts["user_followers"].to_pylist() == [followers[id] for id in posts["id"].to_pylist()]


def test_claims_come_with_their_text(study):
    """https://github.com/MuMiN-dataset/mumin-build/issues/26"""
    workspace = study[1]
    workspace.build("hetero", preset="mumin")
    out = workspace.export("hetero", "parquet", text=True)["out"]
    exported = {(row["id"], row["text"]) for row in table(out, "map/nodes.claim.parquet")}
    assert exported >= rows(workspace, "SELECT claim_id, text FROM claims") != set()


def test_another_install_builds_the_same_bytes_and_can_check_them(tmp_path):
    """https://github.com/safe-graph/GNN-FakeNews/issues/23"""
    here = simulated(tmp_path / "here", stories=20, posts=150)
    there = Workspace(tmp_path / "there")
    there.path.mkdir()
    there.recipe_path.touch()
    World(stories=20, posts=150).fill(there.store)
    build = [sys.executable, "-m", "rumorgraph", "-C", there.path, "build", "propagation"]
    subprocess.run(build, check=True, env=os.environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"})
    exports = (each.export("propagation", "parquet", ids="real")["out"] for each in (here, there))
    ours, theirs = (json.loads(Path(out, "manifest.json").read_bytes())["files"] for out in exports)
    data = [name for name in ours if name.endswith(".parquet")]
    assert data and [ours[name] for name in data] == [theirs[name] for name in data]
