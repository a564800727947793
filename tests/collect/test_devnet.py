"""The collector against Bluesky's own PDS, AppView and directory. Only search is a stand-in."""

import logging

import pytest

from rumorgraph import Workspace
from rumorgraph.sandbox import Sandbox, World
from tests.collect.helpers import assert_recovered, pointed_at, rows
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


def test_a_world_comes_back_exactly(devnet, on_devnet, caplog):  # noqa: F811
    world = World(seed=11, stories=30, posts=1300, users=160, follows=1200, largest=160)
    seeded = devnet.seed(world)
    assert len(seeded.accounts) >= 100
    assert sum(kind != "post" for kind in seeded.tables["posts"]["kind"].to_pylist()) >= 1000

    # These leave no trace but in counts: a deleted reply, and the repost of a closed account.
    first = seeded.records[world.tables()["posts"]["post_id"][0].as_py()]
    author, leaver = devnet.account(), devnet.account()
    author.delete(author.reply(first))
    leaver.repost(first)
    devnet.settle()
    leaver.deactivate()
    devnet.settle()

    with Sandbox(world) as box, caplog.at_level(logging.DEBUG, "rumorgraph.http"):
        workspace = on_devnet(box)
        workspace.collect()
    assert_recovered(workspace, seeded.tables)
    assert set(outcomes(workspace, "cascade").values()) == {"ok"}
