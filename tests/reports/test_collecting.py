"""Collection resumes, shows its progress, and accounts for every id."""

import os
import pty
import subprocess
import sys
from collections import Counter

from rumorgraph.sandbox import Faults, Limit, World
from rumorgraph.sandbox.server import Reply
from tests.collect.helpers import asked, assert_recovered, rows, stop_after

POSTS = "SELECT post_id FROM posts WHERE text IS NOT NULL"


def on_x():
    return World(stories=4, posts=40, platforms=("x",))


def hydrate(workspace, world, folder):
    """Import a file of bare ids, as published sets give. Gives the world's posts."""
    posts = [post for post in world.tables()["posts"].to_pylist() if post["kind"] != "repost"]
    (folder / "ids.csv").write_text("\n".join(["post_id", *(post["post_id"] for post in posts)]))
    workspace.import_("posts", folder / "ids.csv")
    return posts


def outcomes(workspace, kind):
    return dict(rows(workspace, f"SELECT subject, outcome FROM fetches WHERE kind = '{kind}'"))


def test_a_restart_continues_and_does_not_begin_again(serve):
    """https://github.com/KaiDMML/FakeNewsNet/issues/42"""
    box, workspace = serve(recipe={"collect": {"concurrency": 2}})
    stop_after(box, workspace, requests=30)
    before = {asked(entry) for entry in box.log if entry.method == "GET"}
    assert sum(workspace.status()["collection"]["bluesky"]["outcomes"].values()) > 15
    box.log.clear()
    workspace.collect()
    assert len(before.intersection(map(asked, box.log))) <= 2  # those that were in flight
    assert_recovered(workspace, box.world.tables())


def test_a_wait_says_what_it_is_for_and_until_when(serve):
    """https://github.com/KaiDMML/FakeNewsNet/issues/72"""
    _, workspace = serve(limits={"appview": Limit(2, 900)})
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "rumorgraph", "-C", workspace.path, "collect"]
    wide = os.environ | {"COLUMNS": "300", "TERM": "xterm"}
    with subprocess.Popen(command, stderr=terminal, env=wide) as process:
        os.close(terminal)
        try:
            shown = b""
            while b" until " not in shown:
                shown += os.read(screen, 1 << 16)
        finally:
            process.kill()
            os.close(screen)
    assert b"waiting for the rate limit" in shown and b" left" in shown


def test_a_rate_limit_is_never_taken_for_a_missing_account(serve):
    """https://github.com/KaiDMML/FakeNewsNet/issues/12"""
    box, workspace = serve(faults=Faults(0.1, ("429",), in_a_row=1))
    workspace.collect()
    assert any(entry.status == 429 for entry in box.log)
    assert rows(workspace, "SELECT DISTINCT outcome FROM fetches") == {("ok",)}
    assert_recovered(workspace, box.world.tables())


def test_every_id_gets_an_outcome_and_the_losses_are_shown(serve, cli, tmp_path):
    """https://github.com/DocNow/twarc/issues/184"""
    box, workspace = serve(on_x(), {"sources": None})
    posts = hydrate(workspace, box.world, tmp_path)
    gone = [post["post_id"] for post in posts[-3:]]
    for post in gone:
        box.world.delete(post)
    shown = cli("-C", workspace.path, "collect", "posts").stdout
    expected = {post["post_id"]: "ok" for post in posts} | dict.fromkeys(gone, "deleted")
    assert outcomes(workspace, "post") == expected
    assert "3 deleted" in shown


def test_bad_keys_a_deleted_post_and_no_reposts_all_look_different(
    serve, cli, tmp_path, monkeypatch
):
    """https://github.com/KaiDMML/FakeNewsNet/issues/21"""
    box, workspace = serve(on_x(), {"sources": None})
    posts = hydrate(workspace, box.world, tmp_path)
    *_, lonely, deleted = (post["post_id"] for post in posts if not post["repost_count"])
    box.world.delete(deleted)
    with monkeypatch.context() as wrong:
        wrong.setenv("X_BEARER_TOKEN", "not-the-right-token")
        assert "X_BEARER_TOKEN" in cli.fails("-C", workspace.path, "collect", "posts")
    assert outcomes(workspace, "post") == {}
    workspace.collect("posts")
    found = outcomes(workspace, "post")
    assert (found[lonely], found[deleted]) == ("ok", "deleted")
    assert (lonely, 0) in rows(workspace, "SELECT post_id, repost_count FROM posts")


def test_a_post_that_was_only_hidden_comes_back(serve, tmp_path):
    """https://github.com/DocNow/hydrator/issues/47"""
    box, workspace = serve(on_x(), {"sources": None})
    post = hydrate(workspace, box.world, tmp_path)[0]
    box.world.close_account(post["user_id"], "suspended")
    workspace.collect("posts")
    assert outcomes(workspace, "post")[post["post_id"]] == "suspended"
    box.world.close_account(post["user_id"], "active")
    workspace.refresh()
    assert (post["post_id"],) in rows(workspace, POSTS)


def test_a_dataset_that_has_decayed_is_refreshed_and_the_loss_is_counted(serve):
    """https://github.com/KaiDMML/FakeNewsNet/issues/37"""
    box, workspace = serve(World(stories=4, posts=40, weeks=2, weekly=2))
    workspace.collect()
    old = Counter(label for _, label in rows(workspace, "SELECT story_id, label FROM labels"))
    query = "FROM posts ANTI JOIN (SELECT parent_id AS post_id FROM posts) USING (post_id)"
    leaf = workspace.sql(f"{query} WHERE kind = 'reply' ORDER BY post_id")[0]["post_id"]
    box.world.delete(leaf)
    box.world.advance(weeks=3)
    workspace.refresh()
    assert len(workspace.sql("SELECT DISTINCT story_id FROM shares")) == old.total() + 4
    assert (leaf,) not in rows(workspace, POSTS)
    assert outcomes(workspace, "check")[leaf] == "deleted"


def test_a_platform_that_closes_its_api_costs_only_its_own_posts(serve, cli):
    """https://github.com/MuMiN-dataset/mumin-build/issues/27"""
    box, workspace = serve(World(stories=6, posts=40, platforms=("bluesky", "x")))
    closed = {"type": "https://api.twitter.com/2/problems/client-forbidden", "title": "Forbidden"}
    box.on_request = lambda request: Reply(closed, 403) if request.service == "x" else None
    assert "archive = false" in cli.fails("-C", workspace.path, "collect")
    posts = box.world.tables()["posts"]["post_id"].to_pylist()
    elsewhere = {(post,) for post in posts if post.startswith("bluesky:")}
    assert rows(workspace, "SELECT post_id FROM posts") == elsewhere != set()
    assert workspace.build("propagation")["graphs"] > 0
    assert workspace.release("v1", shareable=True)["shareable"]["out"]
