"""The collector against Bluesky's own PDS, AppView and directory. Only search is a stand-in."""

import logging
import threading

import pytest

from rumorgraph import Workspace
from rumorgraph.collectors.social.bluesky import login
from rumorgraph.collectors.social.bluesky.login import Login
from rumorgraph.collectors.social.bluesky.xrpc import error_name
from rumorgraph.sandbox import Sandbox, World
from tests.collect.helpers import assert_recovered, everything_in, pointed_at, rows
from tests.devnet.fixtures import devnet  # noqa: F401

pytestmark = pytest.mark.real


@pytest.fixture
def on_devnet(devnet, monkeypatch, tmp_path):  # noqa: F811
    """A workspace whose claims come from a sandbox, and whose posts come from the real server."""
    collector = devnet.account()
    monkeypatch.setenv("BLUESKY_HANDLE", collector.handle)
    monkeypatch.setenv("BLUESKY_APP_PASSWORD", collector.password)

    def make(box, name="workspace") -> Workspace:
        bluesky = {"service": devnet.pds, "appview": devnet.appview, "plc": devnet.plc}
        return pointed_at(box, tmp_path / name, {"platforms": {"bluesky": bluesky}})

    return make


def outcomes(workspace, kind):
    return dict(rows(workspace, f"SELECT subject, outcome FROM fetches WHERE kind = '{kind}'"))


def test_a_world_comes_back_exactly(devnet, on_devnet, caplog, monkeypatch):  # noqa: F811
    world = World(seed=3, stories=32, posts=1100, users=120, follows=400)
    seeded = devnet.seed(world)
    posts = seeded.tables["posts"].to_pylist()
    assert len({post["user_id"] for post in posts}) >= 100
    assert sum(post["kind"] != "post" for post in posts) >= 1000

    # These leave no trace but in counts: a deleted reply, and the repost of a closed account.
    first = seeded.records[world.tables()["posts"]["post_id"][0].as_py()]
    author, leaver = devnet.account(), devnet.account()
    author.delete(author.reply(first))
    leaver.repost(first)
    devnet.settle()
    leaver.deactivate()
    devnet.settle()

    # Before the first search, someone else at this address uses up the allowance, and the token
    # runs out while the collector waits. The allowance is normal again from the renewal on.
    get, errors, once = Login.get, [], threading.Lock()

    def crowded(self, *arguments):
        with once:
            if not errors:
                errors.append(None)
                url = f"{devnet.pds}/xrpc/com.atproto.server.describeServer"
                while devnet.http.get(url).status_code != 429:
                    pass
        return get(self, *arguments)

    def noted(reply):
        errors.append(error_name(reply))
        if errors[-1] == "ExpiredToken":
            devnet.hurry()
        return errors[-1]

    monkeypatch.setattr(Login, "get", crowded)
    monkeypatch.setattr(login, "error_name", noted)
    devnet.hurry(window=20, token=3)
    try:
        with Sandbox(world) as box, caplog.at_level(logging.DEBUG, "rumorgraph.http"):
            workspace = on_devnet(box)
            workspace.collect()
    finally:
        devnet.hurry()
    assert_recovered(workspace, seeded.tables)
    assert set(outcomes(workspace, "cascade").values()) == {"ok"}
    assert any(line.endswith(": 429") for line in caplog.messages)
    assert "ExpiredToken" in errors
    assert sum("createSession" in line for line in caplog.messages) == 1
    assert any("refreshSession" in line for line in caplog.messages)


def test_refresh_deletion_and_restore(devnet, on_devnet, tmp_path):  # noqa: F811
    world = World(seed=77, stories=4, posts=4)
    ann, ben, cat, dan = (devnet.account() for _ in range(4))
    roots = [ann.post("Look", link=url) for url in world.story_urls]
    secret = ben.reply(roots[0], "marker-4471")
    cat.quote(roots[1], "marker-5582")
    undone = dan.repost(roots[2])
    devnet.settle()
    with Sandbox(world) as box:
        workspace = on_devnet(box)
        workspace.collect()
        assert len(workspace.sql("FROM posts")) == 7
        release = workspace.release("v1", shareable=True)["shareable"]["out"]

        ben.delete(secret)
        cat.deactivate()
        dan.delete(undone)
        relay = ben.repost(roots[2])
        new = [dan.post("Late", link=world.story_urls[3]), dan.reply(roots[3]), relay]
        new.append(ann.repost(roots[2], via=relay))
        restored = on_devnet(box, "restored")
        devnet.settle()
        loss = restored.restore(release)["loss"]
        assert workspace.refresh()["complete"]

    assert rows(workspace, "SELECT post_id FROM posts") == {(each.id,) for each in roots + new}
    assert rows(workspace, "SELECT via_id FROM posts WHERE via_id IS NOT NULL") == {(relay.id,)}
    assert outcomes(workspace, "check")[secret.id] == "deleted"
    assert outcomes(workspace, "check_users") == {cat.id: "deactivated"}
    assert b"marker-" not in everything_in(workspace)
    assert rows(restored, "SELECT post_id, text FROM posts") == {(r.id, "Look") for r in roots}
    assert sum(each["posts_lost"] for each in loss.values()) == 3
