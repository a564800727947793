import json
import resource
import signal
import subprocess
import sys
from functools import partial

import pytest

from rumorgraph import Workspace
from rumorgraph.sandbox import World
from rumorgraph.sandbox.server import Reply
from tests.collect.helpers import POST, assert_same, pointed_at, rows, stop_after

GRAPHS = {"graphs": {"propagation": {"split": "random"}}}


def changing_world(**plan):
    return World(**{"stories": 8, "posts": 200, "weeks": 2, "weekly": 2, "days": 20} | plan)


def test_refreshes_end_as_a_fresh_collection_does(serve, tmp_path, cli):
    world = changing_world(deletions=0.3, corrections=0.5)
    box, workspace = serve(world, GRAPHS)
    workspace.run()
    labels = rows(workspace, "SELECT story_id, label FROM labels")
    world.advance(weeks=2)
    done = cli.json("-C", workspace.path, "refresh")
    assert done["complete"]
    assert done["deleted"]["posts"] > 0
    changed = labels - rows(workspace, "SELECT story_id, label FROM labels")
    assert done["labels_changed"] == len(changed) > 0

    fresh = pointed_at(box, tmp_path / "fresh")
    fresh.collect()
    assert_same(workspace, fresh)

    parts = set(workspace.path.glob("graphs/*/parts/**/*"))
    assert cli("-C", workspace.path, "refresh", "--quiet").output == ""
    assert set(workspace.path.glob("graphs/*/parts/**/*")) == parts != set()


@pytest.mark.real
def test_silence_is_no_deletion(serve, cli):
    box, workspace = serve()
    workspace.collect()
    posts = rows(workspace, f"SELECT {POST} FROM posts")
    unknown = Reply({"error": "InvalidRequest", "message": "Profile not found"}, 400)
    lost_index = {
        "getPosts": Reply({"posts": []}),
        "getProfiles": Reply({"profiles": []}),
        "searchPosts": Reply({"posts": []}),
        "getRepostedBy": Reply({"repostedBy": []}),
        "getPostThread": Reply({"error": "NotFound"}, 400),
        "getProfile": unknown,
        "json": Reply({"dataFeedElement": []}),
    }
    box.on_request = lambda request: lost_index.get(request.path.rpartition(".")[2])
    assert workspace.refresh()["deleted"]["posts"] == 0
    box.on_request = lambda request: Reply("", 503) if request.service == "appview" else None
    assert not json.loads(cli("-C", workspace.path, "refresh", "--json", exit_code=3).stdout)[
        "complete"
    ]
    assert rows(workspace, f"SELECT {POST} FROM posts") == posts
    assert len(workspace.sql("FROM labels")) == 4


def test_a_second_refresh_is_told_that_one_is_running(serve, cli):
    _, workspace = serve()
    with Workspace(workspace.path).store.writing("refresh"):
        assert "`refresh`" in cli("-C", workspace.path, "refresh", exit_code=4).stderr


@pytest.mark.real
def test_a_killed_refresh_is_finished_by_the_next(serve, tmp_path):
    world = changing_world(deletions=0.3)
    box, workspace = serve(world, GRAPHS)
    workspace.run()
    world.advance(weeks=2)
    for requests in (2, 14):
        assert stop_after(box, workspace, requests, verb="refresh").returncode == -signal.SIGKILL
    assert workspace.refresh()["complete"]
    fresh = pointed_at(box, tmp_path / "fresh")
    fresh.collect()
    assert_same(workspace, fresh)


def test_restore_rebuilds_a_release_and_reports_what_is_lost(serve, tmp_path, cli):
    world = World(stories=6, posts=90)
    box, maker = serve(world, GRAPHS)
    maker.run()
    release = maker.release("v1", shareable=True)["shareable"]["out"]
    (leaf,) = maker.sql(
        """SELECT post_id, label FROM posts JOIN shares USING (post_id) JOIN labels USING (story_id)
           WHERE kind = 'reply' AND reply_count + quote_count + repost_count = 0
           ORDER BY ALL LIMIT 1"""
    )
    world.delete(leaf["post_id"])

    box.log.clear()
    estimate = cli.json("-C", tmp_path / "new", "restore", release, "--estimate")
    assert not box.log
    assert not (tmp_path / "new").exists()

    restored = pointed_at(box, tmp_path / "new", {"sources": None})
    done = cli.json("-C", restored.path, "restore", release)
    assert done["collect"]["requests"] == pytest.approx(estimate["requests"], rel=0.2)
    assert {label: loss["posts_lost"] for label, loss in done["loss"].items()} == {
        label: int(label == leaf["label"]) for label in ("false", "true")
    }
    kept = f"SELECT {POST} FROM posts WHERE post_id != '{leaf['post_id']}'"
    assert rows(restored, f"SELECT {POST} FROM posts") == rows(maker, kept)
    for query in ("SELECT story_id, label FROM labels", "SELECT target_id, split FROM splits"):
        assert rows(restored, query) == rows(maker, query)
    assert done["build"]["propagation"]["graphs"] == 6
    assert not any("searchPosts" in entry.path for entry in box.log)
    assert restored.restore(release)["collect"]["requests"] == 0

    assert "holds other data" in cli.fails("-C", maker.path, "restore", release)
    assert "not a shareable release" in cli.fails("-C", restored.path, "restore", tmp_path)
    (tmp_path / "workspace/releases/v1/posts.parquet").write_bytes(b"cut")
    assert "not as it was released" in cli.fails("-C", tmp_path / "third", "restore", release)
    assert not (tmp_path / "third").exists()


@pytest.mark.real
def test_a_refresh_that_cannot_write_says_so_and_is_finished_by_the_next(serve, tmp_path):
    world = changing_world(deletions=0.3)
    box, workspace = serve(world, GRAPHS)
    workspace.run()
    world.advance(weeks=2)
    # No file may grow past the limit, so each run fails at a later write than the one before.
    for limit in (40_000, 300_000):
        done = subprocess.run(
            [sys.executable, "-m", "rumorgraph", "-C", workspace.path, "refresh"],
            preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (limit, limit)),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
        assert workspace.status()["tables"]["posts"]
    assert workspace.refresh()["complete"]
    fresh = pointed_at(box, tmp_path / "fresh")
    fresh.collect()
    assert_same(workspace, fresh)
