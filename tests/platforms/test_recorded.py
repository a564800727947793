"""Replies recorded from the real services, for every endpoint that the collectors use."""

import json
import re
from datetime import UTC, datetime
from html import unescape
from urllib.parse import urlsplit

import pytest

from tests.platforms.helpers import by_id, collector, parsed

pytestmark = pytest.mark.real

X_KINDS = {
    "/2/tweets/counts/.*": "count",
    "/2/tweets/search/(all|recent)": "shares",
    r"/2/tweets(/\d+)?": "post",
    r"/2/tweets/\d+/quote_tweets": "quotes",
    r"/2/users(/by.*)?": "profile",
    r"/2/users/\d+/tweets": "timeline",
    r"/2/users/\d+/following": "follows",
}
MASTODON_KINDS = {
    "/api/v2/search": "terms",
    r"/api/v1/statuses/\d+": "post",
    r"/api/v1/statuses/\d+/context": "replies",
    r"/api/v1/statuses/\d+/reblogged_by": "reposts",
    r"/api/v1/statuses/\d+/quotes": "quotes",
    r"/api/v1/accounts/\d+/following": "follows",
    # Other timelines have the shape of an account's and of a link's.
    r"/api/v1/(accounts/\d+/statuses|timelines/.*)": "timeline",
}


@pytest.fixture(scope="module")
def payloads(data):
    return data("social/api_payloads")


def kind_of(url, kinds):
    return next((kinds[path] for path in kinds if re.fullmatch(path, urlsplit(url).path)), None)


def recorded(folder, kinds):
    for entry in json.loads((folder / "index.json").read_bytes()):
        if entry["method"] == "GET" and (kind := kind_of(entry["url"], kinds)):
            yield kind, entry, (folder / entry["file"]).read_bytes()


def x_replies(payloads):
    for kind, _, body in recorded(payloads / "twitter_v2", X_KINDS):
        yield kind, body
    for path in sorted((payloads / "twitter_v2_twarc2").rglob("*.jsonl")):
        for line in path.read_bytes().splitlines() if "streaming" not in path.name else ():
            page = json.loads(line or "{}")
            if "data" in page and (kind := kind_of(page["__twarc"]["url"], X_KINDS)):
                yield kind, line


def test_x(payloads, tmp_path):
    x, replies = collector("x", tmp_path), list(x_replies(payloads))
    assert len(replies) == 44
    for kind, body in replies:
        raw = json.loads(body)
        items = raw["data"] if isinstance(raw["data"], list) else [raw["data"]]
        if kind == "count":
            page = parsed(x, kind, "story", body)
            assert page.reported == sum(day["tweet_count"] for day in items)
            continue
        ids = [f"x:{item['id']}" for item in items]
        page = parsed(x, kind, ids if kind in ("post", "profile") else "x:1", body)
        assert (page.found, page.outcomes) == (ids, {})
        assert (page.cursor or {}).get("token") == raw.get("meta", {}).get("next_token")
        extra = {name: len(raw.get("includes", {}).get(name, ())) for name in ("users", "tweets")}
        extra["users" if kind in ("profile", "follows") else "tweets"] += len(items)
        assert page.cost == pytest.approx(extra["users"] * 0.01 + extra["tweets"] * 0.005)
        if kind == "follows":
            assert [row["followee_id"] for row in page.rows["follows"]] == ids
        elif kind == "profile":
            users = by_id(page, "users")
            assert [users[key]["handle"] for key in ids] == [item["username"] for item in items]
        else:
            posts = by_id(page)
            for key, item in zip(ids, items, strict=True):
                assert_x_post(posts[key], item)


def assert_x_post(row, item):
    references = {each["type"]: f"x:{each['id']}" for each in item.get("referenced_tweets", ())}
    kinds = {"retweeted": "repost", "replied_to": "reply", "quoted": "quote"}
    if first := next((name for name in kinds if name in references), None):
        assert (row["kind"], row["parent_id"]) == (kinds[first], references[first])
    assert row["text"] == unescape(item["text"]) or "&amp;" in item["text"]
    assert row["user_id"] == (f"x:{item['author_id']}" if "author_id" in item else None)
    if "created_at" in item:
        assert row["created_at"] == datetime.fromisoformat(item["created_at"])
    assert len(row["urls"] or ()) == len(item.get("entities", {}).get("urls", ()))


def test_x_errors_and_compliance(payloads, tmp_path):
    x, folder = collector("x", tmp_path), payloads / "twitter_v2_twarc2"
    page = parsed(x, "profile", "x:93071130", (folder / "users.jsonl").read_bytes())
    assert page.outcomes == {"x:93071130": ("deleted", "Not Found Error")}
    ids = ["x:1170025343920402432", "x:1170147183095664640", "x:20"]
    page = parsed(x, "check", ids, (folder / "tweets_compliance.jsonl").read_bytes())
    assert page.outcomes == {ids[0]: ("protected", ""), ids[1]: ("deactivated", "")}
    assert page.rows == {"posts": [{"post_id": key, "deleted": True} for key in ids[:2]]}
    body = (folder / "users_compliance.jsonl").read_bytes()
    page = parsed(x, "check_users", "x:1482680858", body)
    assert by_id(page, "users")["x:1482680858"]["deleted"]


def test_mastodon(payloads, tmp_path):
    mastodon = collector("mastodon", tmp_path, server="https://social.example")
    folders = payloads / "mastodon", payloads / "mastodon/local_test_server"
    replies = [reply for folder in folders for reply in recorded(folder, MASTODON_KINDS)]
    assert len(replies) == 21
    for kind, entry, body in replies:
        raw, local = json.loads(body), "".join(re.findall(r"/(\d+)", entry["url"]))
        head = {"status": entry["status"], "headers": entry["headers"], "meta": {"id": local}}
        page = parsed(mastodon, kind, "mastodon:subject", body, **head)
        if entry["status"] == 404:
            assert page.outcomes["mastodon:subject"][0] == "deleted"
            continue
        if 'rel="next"' in (link := entry["headers"].get("link", "")):
            assert f"max_id={page.cursor['max_id']}" in link
        if kind == "follows":
            assert page.found == [f"mastodon:{account['uri']}" for account in raw] != []
        elif kind == "reposts":
            assert list(by_id(page, "users")) == [f"mastodon:{account['uri']}" for account in raw]
            assert [row["parent_id"] for row in by_id(page).values()] == ["mastodon:subject"] * len(
                raw
            )
        else:
            listed = {"post": [raw]}.get(kind, raw)
            statuses = (
                raw.get("descendants", raw.get("statuses"))
                if kind in ("replies", "terms")
                else listed
            )
            assert len(page.found) == len(statuses)
            known = {s["id"]: f"mastodon:{s['uri']}" for s in statuses} | {
                local: "mastodon:subject"
            }
            for status in statuses:
                assert_status(
                    page, status.get("reblog") or status, known if kind == "replies" else {}
                )


def assert_status(page, status, known):
    row = by_id(page)[f"mastodon:{status['uri']}"]
    assert row["created_at"] == datetime.fromisoformat(status["created_at"])
    assert row["user_id"] == f"mastodon:{status['account']['uri']}"
    assert (row["kind"] == "reply") == bool(status["in_reply_to_id"])
    if known:
        assert row["parent_id"] == known[status["in_reply_to_id"]]
    written = unescape(re.sub("<[^>]+>", "", status["spoiler_text"] + status["content"]))
    assert "".join(row["text"].split()) == "".join(written.split())
    assert not any("/tags/" in url for url in row["urls"])
    assert not status["card"] or status["card"]["url"] in row["urls"]


def test_mastodon_quotes_and_boosts(payloads, tmp_path):
    mastodon = collector("mastodon", tmp_path, server="https://social.example")
    folder = payloads / "mastodon/local_test_server"
    files = "test_status_post_with_quote.1.json", "test_status_reblog_unreblog.1.json"
    quote, boost = (json.loads((folder / name).read_bytes()) for name in files)
    for status in (quote, boost, boost["reblog"]):
        status["visibility"] = "public"
    page = parsed(mastodon, "timeline", "u", json.dumps([quote, boost]), meta={"id": "1"})
    first, second = map(by_id(page).get, page.found)
    assert (first["kind"], first["text"], first["urls"]) == ("quote", "yoooooooo", [])
    assert first["parent_id"] == f"mastodon:{quote['quote']['quoted_status']['uri']}"
    assert (second["kind"], second["parent_id"]) == ("repost", f"mastodon:{boost['reblog']['uri']}")
    assert second["created_at"] == datetime.fromisoformat(boost["created_at"])


def objects(value):
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value:
        if isinstance(inner, dict | list):
            yield from objects(inner)


def test_reddit(payloads, tmp_path):
    reddit, folder = collector("reddit", tmp_path), payloads / "reddit"
    index = json.loads((folder / "index.json").read_bytes())
    assert len(index) == 24
    for entry in index:
        body, path = (folder / entry["file"]).read_bytes(), urlsplit(entry["url"]).path
        everything = list(objects(json.loads(body)))
        cursor = {"hidden": ["x"], "deep": []} if "morechildren" in path else None
        kind = "replies" if cursor or "comments" in path else "timeline"
        if "duplicates" in path:  # none of these is a crosspost, but each is a listing of links
            assert parsed(reddit, "quotes", "reddit:t3_avj2v", body).rows == {}
            body, everything = json.dumps(json.loads(body)[1]), list(objects(json.loads(body)[1]))
        page = parsed(reddit, kind, "reddit:t3_3hahrw", body, cursor=cursor)
        things = [each["data"] for each in everything if each.get("kind") in ("t1", "t3")]
        posts = by_id(page)
        assert list(posts) == [f"reddit:{thing['name']}" for thing in things] != []
        for thing, row in zip(things, posts.values(), strict=True):
            assert_thing(row, thing)
        stubs = [each["data"] for each in everything if each.get("kind") == "more"]
        if kind == "replies":
            waiting = page.cursor or {"hidden": [], "deep": []}
            assert waiting["hidden"] == [name for stub in stubs for name in stub["children"]]
            assert waiting["deep"] == [
                f"reddit:{s['parent_id']}" for s in stubs if not s["children"]
            ]


def assert_thing(row, thing):
    if thing.get("body", thing.get("selftext")) in ("[deleted]", "[removed]"):
        assert row == {"post_id": f"reddit:{thing['name']}", "deleted": True}
        return
    assert row["created_at"] == datetime.fromtimestamp(thing["created_utc"], UTC)
    assert (row["user_id"] or "reddit:u/[deleted]") == f"reddit:u/{thing['author']}"
    if "body" in thing:
        assert (row["text"], row["parent_id"]) == (thing["body"], f"reddit:{thing['parent_id']}")
    else:
        assert row["text"].startswith(thing["title"].strip())
        assert thing["is_self"] or row["urls"][0] == thing["url"]
