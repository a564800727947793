import json
import tomllib
from collections import Counter

import pytest
import requests
from websockets.sync.client import connect

from rumorgraph.sandbox import FAULTS, Faults, Limit, Sandbox, World


@pytest.fixture
def box():
    with Sandbox(World(stories=30, weeks=1, weekly=10, largest=120)) as box:
        yield box


def xrpc(box, service, method, token=None, **query):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return requests.get(f"{box.origin(service)}/xrpc/{method}", query, headers=headers, timeout=30)


def session(box, method="createSession", token=None, **changes):
    login = {"identifier": box.env["BLUESKY_HANDLE"], "password": box.env["BLUESKY_APP_PASSWORD"]}
    url = f"{box.origin('bluesky')}/xrpc/com.atproto.server.{method}"
    return requests.post(url, json=login | changes, headers={"Authorization": f"Bearer {token}"})


def page(box, url, **headers):
    host, _, path = url.removeprefix("https://").partition("/")
    return requests.get(f"{box.origin('web')}/{path}", headers={"Host": host, **headers})


def test_the_recipe_is_toml_of_the_settings(box):
    extra = {"labels": None, "graphs": {"a b": {}}, "collect": {"contact": 'a "b"'}}
    recipe = tomllib.loads(box.recipe(extra))
    assert recipe == box.settings(extra)
    assert "labels" not in recipe and recipe["collect"]["connect_to"]


def test_the_feed_leads_to_pages_and_follows_the_clock(box):
    def reviews():
        feed = requests.get(box.settings()["sources"]["datacommons"]["url"]).json()
        return [element["item"][0] for element in feed["dataFeedElement"]]

    review = reviews()[0]
    check = page(box, review["url"])
    assert json.dumps(review) in check.text
    assert "simulated" in page(box, review["itemReviewed"]["appearance"][0]["url"]).text
    assert page(box, "https://checker.example/sitemap.xml").text.count("<loc>") == 30
    unchanged = {"If-None-Match": check.headers["ETag"]}
    assert page(box, review["url"], **unchanged).status_code == 304
    box.world.correct(0)
    box.world.advance(weeks=2)
    assert page(box, review["url"], **unchanged).status_code == 200
    assert len(reviews()) == 40


def test_search_needs_a_login_that_expires(box):
    def search(service, token):
        url = box.world.story_urls[0]
        return xrpc(box, service, "app.bsky.feed.searchPosts", token, q="*", url=url)

    assert search("appview", None).status_code == 403
    assert search("bluesky", None).json()["error"] == "AuthMissing"
    assert session(box, password="wrong").status_code == 401
    tokens = session(box).json()
    assert search("bluesky", tokens["accessJwt"]).json()["posts"]
    box.expire_tokens()
    assert search("bluesky", tokens["accessJwt"]).json()["error"] == "ExpiredToken"
    renewed = session(box, "refreshSession", tokens["refreshJwt"]).json()
    assert search("bluesky", renewed["accessJwt"]).ok


def test_a_limit_is_announced_and_kept(box):
    box.limits["appview"] = Limit(3, 600)
    replies = [xrpc(box, "appview", "app.bsky.actor.getProfiles") for _ in range(4)]
    assert [reply.headers["RateLimit-Remaining"] for reply in replies] == ["2", "1", "0", "0"]
    assert [entry.status for entry in box.log] == [200, 200, 200, 429]
    assert 500 < int(replies[-1].headers["Retry-After"]) <= 601


def test_faults_spoil_replies_and_lose_nothing(box):
    def followers():
        found, cursor, failures = [], None, 0
        while True:
            try:
                query = {"actor": "sim00000.bsky.example", "limit": 20, "cursor": cursor}
                body = xrpc(box, "appview", "app.bsky.graph.getFollowers", **query).json()
                found += [account["did"] for account in body["followers"]]
            except (requests.RequestException, KeyError):
                failures += 1
                continue
            if body.get("cursor") in (None, cursor):
                return found, failures
            cursor = body["cursor"]

    clean, _ = followers()
    box.faults = Faults(0.5, stall=0.001)
    runs = [followers() for _ in range(25)]
    assert all(found == clean for found, _ in runs)
    injected = Counter(entry.fault for entry in box.log)
    assert set(injected) == {None, *FAULTS}
    assert sum(failures for _, failures in runs) == sum(injected[kind] for kind in FAULTS[:6])


def test_jetstream_sends_what_happens_and_replays_from_a_cursor(box):
    world, url = box.world, box.origin("jetstream") + "/subscribe"
    start, before = world.clock, world.existing().sum()
    world.advance(hours=36)
    count = world.existing().sum() - before
    with connect(f"{url}?cursor={start * 10**6}") as stream:
        events = [json.loads(stream.recv(30)) for _ in range(count)]
        commit = next(e for e in events if e["commit"]["collection"] == "app.bsky.feed.post")
        world.delete(f"bluesky:at://{commit['did']}/app.bsky.feed.post/{commit['commit']['rkey']}")
        deletion = json.loads(stream.recv(30))
    assert (deletion["did"], deletion["commit"]["operation"]) == (commit["did"], "delete")
    with connect(f"{url}?cursor={events[-2]['time_us']}") as stream:
        assert [json.loads(stream.recv(30)) for _ in range(3)] == [*events[-2:], deletion]
