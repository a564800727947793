import logging
import stat
from datetime import timedelta

import pytest

from rumorgraph.collectors.social.bluesky.records import post_row
from rumorgraph.sandbox import World
from rumorgraph.sandbox.server import Reply
from rumorgraph.sandbox.services.bluesky.repos import did_document
from rumorgraph.workspace.collecting import collect_urls
from tests.collect.helpers import asked, assert_recovered, everything_in, pointed_at, rows

SHARES_ONLY = dict.fromkeys(("replies", "quotes", "reposts", "profiles", "follows"), False)


def bluesky(**options):
    return {"platforms": {"bluesky": options}}


def view(key, links, at, **record):
    facets = [{"features": [{"uri": link}]} for link in links]
    return {
        "uri": f"at://did:plc:{key}/app.bsky.feed.post/1",
        "author": {"did": f"did:plc:{key}", "handle": f"{key}.example"},
        "record": {"text": key, "createdAt": at.isoformat(), "facets": facets} | record,
    }


def test_a_world_comes_back_exactly_with_no_waste_and_no_leak(serve, cli, caplog, state_folder):
    world = World(stories=6, posts=120)
    box, workspace = serve(world, bluesky(remember_login=True))
    searches = iter(range(100))

    def expire(request):
        if request.path.endswith("searchPosts") and next(searches) == 0:
            box.expire_tokens()

    box.on_request = expire
    with caplog.at_level(logging.DEBUG):
        result = cli.json("-C", workspace.path, "collect")
    assert_recovered(workspace, world.tables())
    assert result["added"]["posts"] == 120
    answered = [asked(entry) for entry in box.log if entry.status == 200]
    assert len(set(answered)) == len(answered)
    cascades = workspace.sql("FROM fetches WHERE kind = 'cascade'")
    assert len(cascades) == 6
    assert all(row["complete"] and row["collected"] == row["reported"] for row in cascades)

    commit = workspace.status()["commit"]
    assert workspace.collect()["requests"] == 0
    assert workspace.status()["commit"] == commit

    sessions = [entry.path.rpartition(".")[2] for entry in box.log if "Session" in entry.path]
    assert sessions == ["createSession", "refreshSession", "refreshSession"]
    assert {entry.service for entry in box.log if entry.token} == {"bluesky"}
    stored = everything_in(workspace)
    for secret in {entry.token for entry in box.log if entry.token} | {
        box.env["BLUESKY_APP_PASSWORD"]
    }:
        assert secret.encode() not in stored
        assert secret not in caplog.text
    (kept,) = state_folder.rglob("*.json")
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600


@pytest.mark.parametrize(("password", "cause"), [("", "is not set"), ("wrong-password", "refused")])
def test_credentials_are_checked_before_anything_is_fetched(
    serve, cli, monkeypatch, password, cause
):
    box, workspace = serve()
    monkeypatch.setenv("BLUESKY_APP_PASSWORD", password)
    message = cli.fails("-C", workspace.path, "run")
    assert cause in message
    assert "app-passwords" in message
    assert "wrong-password" not in message
    assert len(box.log) == bool(password)
    assert [path.name for path in workspace.path.iterdir()] == ["rumorgraph.toml"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("[platforms.blusky]", "Did you mean 'bluesky'"),
        ("[platforms.bluesky]\nreplys = true", "Did you mean 'replies'"),
        ("[platforms.bluesky]\nservice = 'bsky.social'", "starts with https://"),
        ("[platforms.bluesky]\npassword_env = 'abcd-efgh-ijkl-mnop'", "password_env"),
        ("[collect]\nconcurrency = 0", "greater than or equal to 1"),
        ("", "names nothing to collect from"),
    ],
)
def test_a_wrong_recipe_is_named(workspace, cli, table, message):
    workspace.recipe_path.write_text(table)
    found = cli.fails("-C", workspace.path, "collect", "--estimate")
    assert message in found
    assert "abcd" not in found


def test_hits_are_checked_against_the_story(serve):
    box, workspace = serve(World(stories=2, posts=2), bluesky(**SHARES_ONLY))
    stories = box.world.tables()["stories"].to_pylist()
    (one, first), (two, second) = ((story["url"], story["story_id"]) for story in stories)
    late = box.world.now
    early = stories[0]["published_at"] - timedelta(days=400)
    hits = [
        view("both", [one + "?utm_source=feed", two.replace("https://", "http://www.")], late),
        view("stray", [one + "-part-2"], late),
        view("old", [one], early),
    ]

    def search(request):
        if request.path.endswith("searchPosts"):
            return Reply({"posts": hits if request.get("url") == one else []})

    box.on_request = search
    workspace.collect("claims")
    with workspace.store.transaction("import") as change:
        change.observe("stories", [{"story_id": first, "published_at": stories[0]["published_at"]}])
    skipped = workspace.collect("posts")["services"]["bluesky"]["skipped"]
    assert rows(
        workspace, "SELECT text, story_id, before_story FROM shares JOIN posts USING (post_id)"
    ) == {
        ("both", first, False),
        ("both", second, None),
        ("old", first, True),
    }
    assert rows(workspace, "SELECT handle FROM users") == {("both.example",), ("old.example",)}
    assert list(skipped.values()) == [1]


def test_a_limit_cuts_only_the_viral_story_and_raising_it_goes_on(serve):
    world = World(stories=3, posts=180, largest=150)
    recipe = {"follows": False, "repost_times": False, "profiles": False}
    box, workspace = serve(world, bluesky(max_posts_per_story=40, **recipe))
    workspace.collect()
    cut, *rest = workspace.sql("FROM fetches WHERE kind = 'cascade' ORDER BY complete")
    assert 40 <= cut["collected"] < 80 < cut["reported"]
    assert "max_posts_per_story" in cut["detail"]
    assert [row["complete"] for row in (cut, *rest)] == [False, True, True]

    pointed_at(box, workspace.path, bluesky(**recipe)).collect()
    assert len(workspace.sql("FROM shares")) == 180
    assert rows(workspace, "SELECT complete FROM fetches WHERE kind = 'cascade'") == {(True,)}
    requests = [asked(entry) for entry in box.log if "Session" not in entry.path]
    assert len(set(requests)) == len(requests)


def test_a_story_with_too_many_shares_keeps_its_earliest(serve):
    world = World(stories=1, posts=900)
    box, workspace = serve(world, bluesky(max_shares_per_story=12, **SHARES_ONLY), search_cap=5)
    posts = world.tables()["posts"].to_pylist()
    times = sorted(post["created_at"] for post in posts if post["kind"] == "post")
    assert len(times) > 30

    def collected():
        return sorted(at for (at,) in rows(workspace, "SELECT created_at FROM posts"))

    workspace.collect()
    assert 6 <= len(collected()) <= 12
    assert collected() == times[: len(collected())]
    search = "SELECT reported, complete FROM fetches WHERE kind = 'shares'"
    assert rows(workspace, search) == {(len(times), False)}
    pointed_at(box, workspace.path, bluesky(**SHARES_ONLY)).collect()
    assert collected() == times
    assert rows(workspace, search) == {(len(times), True)}


def test_stories_that_are_posts_and_servers_that_users_name(serve, site):
    world = World(stories=3, posts=45)
    box, workspace = serve(world, bluesky(follows=False))
    posts = world.tables()["posts"].to_pylist()
    handles = {row["user_id"]: row["handle"] for row in world.tables()["users"].to_pylist()}
    root = max((post for post in posts if post["kind"] == "post"), key=lambda p: p["repost_count"])
    gone = next(p for p in posts if p["kind"] == "reply" and p["user_id"] != root["user_id"])
    world.delete(gone["post_id"])
    links = [
        f"https://bsky.app/profile/{handle}.bsky.example/post/{post['post_id'].rpartition('/')[2]}"
        for post, handle in (
            (root, handles[root["user_id"]]),
            (gone, handles[gone["user_id"]]),
            (root, "nobody"),
        )
    ]
    private = site(lambda _: Reply({"records": []}))
    address = private.origin.replace("http:", "https:")
    box.on_request = lambda request: (
        Reply(did_document(request.path[1:], "a", address)) if request.service == "plc" else None
    )
    collect_urls(workspace, links)
    found = """SELECT url, outcome, text FROM stories
               JOIN fetches ON subject = story_id AND fetches.kind = 'post'"""
    assert rows(workspace, found) == {
        (links[0], "ok", root["text"]),
        (links[1], "deleted", None),
        (links[2], "not_found", None),
    }
    below = {post["post_id"] for post in posts if post["parent_id"] == root["post_id"]}
    assert below - {gone["post_id"]} < {
        post for (post,) in rows(workspace, "SELECT post_id FROM shares")
    }
    times = "SELECT outcome FROM fetches WHERE kind = 'repost_times'"
    assert rows(workspace, times) == {("private_address",)}
    assert not private.seen


def test_a_service_that_is_down_fails_clearly_and_is_tried_again(serve, cli):
    box, workspace = serve(World(stories=2, posts=6), {"collect": {"attempts": 2}})
    box.on_request = lambda request: Reply("", 503) if "search" in request.path else None
    assert "HTTP 503" in cli.fails("-C", workspace.path, "collect")
    assert rows(workspace, "SELECT outcome FROM fetches WHERE service = 'bluesky'") == {("failed",)}
    box.on_request = None
    workspace.collect()
    assert rows(workspace, "SELECT outcome FROM fetches") == {("ok",)}
    assert_recovered(workspace, box.world.tables())


@pytest.mark.parametrize(
    "record",
    [
        None,
        {"text": 7, "createdAt": "yesterday", "facets": {"a": 1}, "langs": "en", "tags": [None]},
        {"reply": {"parent": {"uri": 5}}, "embed": [], "createdAt": "0001-01-01T00:00:00+14:00"},
        {"embed": {"record": {"uri": "at://did:plc:b/app.bsky.feed.generator/1"}}},
    ],
)
def test_a_record_may_hold_anything(record):
    row = post_row("at://did:plc:a/app.bsky.feed.post/1", record, None)
    assert (row["kind"], row["text"], row["created_at"], row["urls"]) == ("post", None, None, [])


def test_a_reply_that_quotes_with_media_names_both():
    uri = "at://did:plc:{}/app.bsky.feed.post/1".format
    record = {
        "reply": {"parent": {"uri": uri("b")}, "root": {"uri": uri("c")}},
        "embed": {"record": {"record": {"uri": uri("d")}}, "media": {"external": {"uri": "link"}}},
    }
    row = post_row(uri("a"), record, None)
    named = [row[column] for column in ("parent_id", "root_id", "quoted_id")]
    assert named == [f"bluesky:{uri(key)}" for key in "bcd"]
    assert (row["kind"], row["urls"]) == ("reply", ["link"])
