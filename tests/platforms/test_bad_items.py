"""One bad item costs its page nothing else."""

import pytest

from rumorgraph.collectors.page import UNREADABLE
from rumorgraph.sandbox import World
from rumorgraph.sandbox.server import Reply
from tests.collect.helpers import expected, rows
from tests.fuzz.targets_platforms import KINDS, account, link, listing, post, read, status
from tests.platforms.helpers import by_id, collector, parsed

EVERY_LIST = [(name, kind) for name in KINDS for kind in KINDS[name] if kind != "repost_times"]


@pytest.mark.parametrize(("name", "kind"), EVERY_LIST)
def test_a_bad_item_is_counted_and_the_others_are_read(name, kind):
    item, reply, _ = KINDS[name][kind]
    page = read(name, kind, reply([item(2), None, item(4)]))
    assert page.rows == read(name, kind, reply([item(2), item(4)])).rows
    assert (len(page.found), page.skipped[UNREADABLE]) == (2, 1)


@pytest.mark.parametrize(("name", "kind"), EVERY_LIST)
@pytest.mark.parametrize("items", [[7] * 5, {"error": "busy"}])
def test_a_reply_of_another_shape_is_not_an_empty_list(name, kind, items):
    reply = KINDS[name][kind].reply
    with pytest.raises((TypeError, ValueError)):
        read(name, kind, items if reply is list else reply(items))


def test_an_item_that_fails_halfway_leaves_no_row():
    page = read("bluesky", "shares", {"posts": [post(2) | {"author": None}, post(4)]})
    assert list(by_id(page)) == page.found == [f"bluesky:{post(4)['uri']}"]


def test_a_value_that_cannot_be_stored_is_unknown():
    odd = post(2) | {"likeCount": 2**63, "indexedAt": "9999-12-31T23:59:59Z"}
    odd["record"] |= {"text": "cut \ud83d", "createdAt": "0001-01-01T00:00:00+14:00"}
    odd["author"] |= {"displayName": ["A"]}
    page = read("bluesky", "shares", {"posts": [odd]})
    ((row,), (user,)) = page.rows["posts"], page.rows["users"]
    assert (row["text"], row["like_count"], row["created_at"]) == ("cut ", None, None)
    assert (user["name"], user["handle"]) == (None, "a.b")


def test_the_replies_below_a_bad_one_are_read():
    below = {"post": None, "replies": [{"post": post(4)}]}
    page = read("bluesky", "replies", {"thread": {"post": post(1), "replies": [below]}})
    assert page.found == [f"bluesky:{post(4)['uri']}"]


def test_everyone_in_a_reply_is_indexed_so_that_forget_finds_it():
    crosspost = link(2)
    crosspost["data"]["crosspost_parent_list"] = [{"name": "t3_old", "author": "first"}]
    bad = {"data": {"name": "t3_bad", "author": "second"}}
    named = read("reddit", "shares", listing([crosspost, bad])).ids()
    assert named >= {"reddit:u/first", "reddit:u/second", "reddit:t3_old", "reddit:t3_bad"}
    named = read("mastodon", "shares", [status(2), status(3, content=None)]).ids()
    assert named >= {f"mastodon:{account(3)['uri']}", f"mastodon:{status(3)['uri']}"}


def test_an_id_that_x_cannot_check_does_not_hide_the_deletions(tmp_path):
    body = '{"id": "1", "error": "invalid_id"}\n[]\n{"id": "2", "action": "delete"}'
    page = parsed(collector("x", tmp_path), "check", ["x:1", "x:2"], body)
    assert page.rows == {"posts": [{"post_id": "x:2", "deleted": True}]}


def test_a_collection_with_a_bad_item_in_every_search_is_whole(serve):
    box, workspace = serve(
        World(stories=2, posts=12), {"platforms": {"bluesky": {"follows": False}}}
    )

    def spoil(request):
        if request.path.endswith("searchPosts"):
            body = box.services["bluesky"](request).body
            return Reply(body | {"posts": [{"uri": 7}, *body["posts"]]})
        return None

    box.on_request = spoil
    assert workspace.collect()["services"]["bluesky"]["skipped"] == {UNREADABLE: 2}
    posts = expected(box.world.tables()["posts"], "post_id")
    assert rows(workspace, "SELECT post_id FROM posts") == posts
