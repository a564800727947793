"""Replies with what users can write, and what servers should not send."""

import json

import pytest

from rumorgraph.collectors.base import Job, Task
from rumorgraph.sandbox import World
from rumorgraph.sandbox.server import Reply
from rumorgraph.sandbox.services.mastodon import Mastodon
from rumorgraph.sandbox.services.network import Network
from tests.platforms.helpers import by_id, collector, parsed


@pytest.fixture
def status():
    network = Network(World(stories=1, platforms=("mastodon",)), "mastodon")
    return Mastodon(network)._status(next(iter(network.posts.values())))


@pytest.fixture
def timeline(tmp_path):
    mastodon = collector("mastodon", tmp_path, server="https://social.example")
    return lambda *posts: parsed(mastodon, "timeline", "u", json.dumps(posts), meta={"id": "1"})


@pytest.mark.parametrize(
    ("content", "text", "urls"),
    [
        ("", "", []),
        ("plain \x00\x08text", "plain text", []),
        ("<p>a<br>b\x0b</p><p>&lt;c&gt; &amp; é</p>", "a\nb\n<c> & é", []),
        ('<a href="https://a.example/?b=1&amp;c">a</a>', "a", ["https://a.example/?b=1&c"]),
        ('<a class="u-url mention" href="https://a.example/@b">@b</a>', "@b", []),
        ("<p>open <b>tags", "open tags", []),
    ],
)
def test_mastodon_html_becomes_text_and_links(timeline, status, content, text, urls):
    (row,) = by_id(timeline(status | {"content": content})).values()
    assert (row["text"], row["urls"]) == (text, urls)


@pytest.mark.parametrize("visibility", ["private", "direct"])
def test_what_only_the_token_may_see_is_left_out(timeline, status, visibility):
    hidden = status | {"visibility": visibility, "content": "secret", "uri": "https://a.example/1"}
    page = timeline(hidden, status | {"quote": {"state": "accepted", "quoted_status": hidden}})
    assert len(page.found) == 1
    assert "secret" not in repr(page.rows)


def test_a_link_header_cannot_send_the_token_elsewhere(site, tmp_path, monkeypatch):
    monkeypatch.setenv("MASTODON_ACCESS_TOKEN", "a-token-for-this-test")
    other = site(lambda _: Reply([]))
    home = site(lambda _: Reply([], headers={"Link": f'<{other.origin}/?max_id=7>; rel="next"'}))
    mastodon = collector("mastodon", tmp_path, server=home.origin)
    tasks = (Task("quotes", f"mastodon:{home.origin}/users/a/statuses/1"),)
    cursor = mastodon.parse(Job("quotes", tasks), mastodon.fetch(Job("quotes", tasks))).cursor
    mastodon.fetch(Job("quotes", tasks, cursor=cursor))
    assert [request.get("max_id") for request in home.seen] == ["", "7"]
    assert not other.seen


@pytest.mark.parametrize(
    ("body", "urls"),
    [
        ("See [this](https://a.example/b).", ["https://a.example/b"]),
        (
            "https://a.example/b_(c), or (https://a.example/d)",
            ["https://a.example/b_(c)", "https://a.example/d"],
        ),
        ("**https://a.example/b\\_c**", ["https://a.example/b_c"]),
        ("http://" + "." * 9000, []),
    ],
)
def test_links_in_reddit_comments(tmp_path, body, urls):
    data = {"name": "t1_a", "author": "[deleted]", "created_utc": 1.0, "score": -3, "body": body}
    data |= {"parent_id": "t3_b", "link_id": "t3_b"}
    listing = {"data": {"children": [{"kind": "t1", "data": data}], "after": None}}
    page = parsed(collector("reddit", tmp_path), "post", "reddit:t1_a", json.dumps(listing))
    (row,) = by_id(page).values()
    assert (row["urls"], row["user_id"], row["like_count"]) == (urls, None, 0)
