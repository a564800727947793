import logging

import pytest

from rumorgraph.collectors.base import Task
from rumorgraph.errors import CredentialsError
from rumorgraph.sandbox import Faults, Limit, World
from tests.collect.helpers import asked, contents, expected, pointed_at, rows
from tests.platforms.helpers import assert_cascades, name_as_stories, outcomes, run_tasks

NAMES = ("x", "mastodon", "reddit")
each_platform = pytest.mark.parametrize("name", NAMES)


def test_cascades_come_back_exactly_with_or_without_faults(serve, tmp_path):
    world = World(seed=2, stories=6, posts=130, platforms=NAMES)
    box, clean = serve(world)
    clean.collect()
    assert_cascades(clean, world)
    paid = [asked(entry) for entry in box.log if entry.service == "x"]
    assert len(set(paid)) == len(paid)
    box.log.clear()
    assert clean.collect()["requests"] == 0

    box.faults = Faults(0.2, stall=0.02)
    workspace = pointed_at(box, tmp_path / "faults")
    workspace.collect()
    assert len({entry.fault for entry in box.log}) >= 7
    assert contents(workspace) == contents(clean)


@pytest.mark.parametrize("name", ["x", "mastodon"])
@pytest.mark.real
def test_follows_and_timelines(serve, name):
    world = World(stories=2, posts=14, users=24, platforms=(name,))
    _, workspace = serve(world, {"platforms": {name: {"follows": True, "timelines": True}}})
    workspace.collect()
    tables = world.tables()
    authors = set(tables["posts"]["user_id"].to_pylist())
    follows = expected(tables["follows"], "follower_id, followee_id")
    found = rows(workspace, "SELECT follower_id, followee_id FROM follows")
    assert found == {pair for pair in follows if pair[0] in authors}
    assert outcomes(workspace, "timeline") == dict.fromkeys(authors, "ok")
    assert_cascades(workspace, world)


@each_platform
def test_ids_are_hydrated_and_each_ends_with_an_outcome(serve, name):
    world = World(stories=4, posts=60, platforms=(name,))
    posts = [row for row in world.tables()["posts"].to_pylist() if row["kind"] != "repost"]
    gone = next(row["post_id"] for row in posts if row["kind"] == "reply")
    world.delete(gone)
    _, workspace = serve(world)
    name_as_stories(workspace, [row["post_id"] for row in posts])
    workspace.collect("posts")
    ended = outcomes(workspace, "post")
    assert ended.pop(gone) in ("deleted", "not_found")
    assert ended == {row["post_id"]: "ok" for row in posts if row["post_id"] != gone}
    assert rows(workspace, "SELECT post_id FROM posts") == set(zip(ended))


@each_platform
def test_key_terms_find_posts_around_the_date(serve, name):
    world = World(stories=3, platforms=(name,))
    _, workspace = serve(world)
    story = world.tables()["stories"].to_pylist()[1]
    args = {"terms": story["title"].lower().split()[:3], "since": story["published_at"].isoformat()}
    args["until"] = world.now.isoformat()
    run_tasks(workspace, name, [Task("terms", "claim:a", args, limit=25)])
    hits = {
        (r["post_id"],) for r in world.tables()["posts"].to_pylist() if story["url"] in r["urls"]
    }
    assert rows(workspace, "SELECT story_id FROM appearances") == hits != set()


@each_platform
@pytest.mark.real
def test_a_rate_limit_is_kept(serve, name):
    box, workspace = serve(World(stories=2, posts=24, platforms=(name,)))
    box.limits[name] = Limit(2 if name == "x" else 15, 1)
    workspace.collect()
    assert 429 not in {entry.status for entry in box.log}
    assert_cascades(workspace, box.world)


@pytest.mark.parametrize(
    ("name", "variable"),
    [
        ("x", "X_BEARER_TOKEN"),
        ("mastodon", "MASTODON_ACCESS_TOKEN"),
        ("reddit", "REDDIT_CLIENT_SECRET"),
    ],
)
def test_bad_credentials_stop_before_anything_is_fetched(serve, monkeypatch, name, variable):
    box, workspace = serve(World(stories=2, platforms=(name,)))
    monkeypatch.setenv(variable, "not-the-right-one")
    with pytest.raises(CredentialsError, match=variable) as raised:
        workspace.collect()
    assert "not-the-right-one" not in str(raised.value)
    assert len(box.log) == 1
    monkeypatch.delenv(variable)
    with pytest.raises(CredentialsError, match=f"{variable} is not set"):
        workspace.collect()


def test_credentials_reach_their_own_service_only(serve, caplog):
    box, workspace = serve(World(stories=6, posts=50, platforms=NAMES))
    box.on_request = lambda _: box.expire_tokens() if len(box.log) == 25 else None
    with caplog.at_level(logging.DEBUG):
        workspace.collect()
    assert_cascades(workspace, box.world)
    assert "Making API request" in caplog.text
    sent = {(entry.token, entry.service) for entry in box.log if entry.token}
    assert len(sent) == len(dict(sent)) == 5  # Reddit's: its secret, a token and a renewed one
    stored = b"".join(path.read_bytes() for path in workspace.path.rglob("*") if path.is_file())
    for token in [*dict(sent), box.env["REDDIT_CLIENT_SECRET"]]:
        assert token not in caplog.text
        assert token.encode() not in stored


@pytest.mark.parametrize("name", ["mastodon", "reddit"])
@pytest.mark.real
def test_a_later_run_sees_deletions_and_keeps_the_replies_below_them(serve, name):
    world = World(stories=2, posts=60, platforms=(name,), signal=3, false_share=1)
    _, workspace = serve(world)
    workspace.collect()
    posts = world.tables()["posts"].to_pylist()
    gone = [row["post_id"] for row in posts if row["kind"] == "reply"][:6]
    for post in gone:
        world.delete(post)
    asked = [Task("check", row["post_id"]) for row in posts if row["kind"] != "repost"]
    run_tasks(workspace, name, asked)
    assert outcomes(workspace, "check").items() >= dict.fromkeys(gone, "deleted").items()
    left = world.tables()["posts"]
    assert rows(workspace, "SELECT post_id FROM posts") == expected(left, "post_id")
    assert set(gone) & set(left["parent_id"].to_pylist())
