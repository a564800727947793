"""The sandbox's Bluesky replies against Bluesky's lexicons."""

import json
import re
from datetime import datetime

import pytest
import requests

from rumorgraph.sandbox import Sandbox, World

pytestmark = pytest.mark.real

_TYPES = {"string": str, "integer": int, "boolean": bool, "array": list, "object": dict}
_FORMATS = {
    "datetime": datetime.fromisoformat,
    "did": re.compile("did:plc:[a-z2-7]{24}").fullmatch,
    "cid": re.compile("bafyrei[a-z2-7]{52}").fullmatch,
    "at-uri": re.compile(r"at://did:plc:\w{24}/[\w.]+/\w+").fullmatch,
}


@pytest.fixture(scope="module")
def lexicons(data):
    files = (data("specs/specs") / "atproto/lexicons").rglob("*.json")
    return {(lexicon := json.loads(path.read_bytes()))["id"]: lexicon["defs"] for path in files}


def check(lexicons, value, schema, home):
    kind = schema["type"]
    if kind in ("ref", "union", "unknown"):
        name = schema.get("ref") or value.get("$type")
        if kind == "union":
            assert name in [home + ref if ref[0] == "#" else ref for ref in schema["refs"]]
        if name:
            file, _, part = name.partition("#")
            found = lexicons[file or home][part or "main"]
            check(lexicons, value, found.get("record", found), file or home)
        return
    assert type(value) is _TYPES[kind]
    assert _FORMATS.get(schema.get("format"), lambda _: True)(value)
    if kind == "array":
        for item in value:
            check(lexicons, item, schema["items"], home)
    elif kind == "object":
        assert set(schema.get("required", ())) <= value.keys()
        for key in value.keys() - {"$type"}:
            check(lexicons, value[key], schema["properties"][key], home)


def test_replies_follow_the_lexicons(lexicons):
    world = World(stories=4, posts=150)
    with Sandbox(world) as box, requests.Session() as http:

        def call(service, method, body=None, **query):
            url = f"{box.origin(service)}/xrpc/{method}"
            reply = http.request("POST" if body else "GET", url, query, json=body).json()
            check(lexicons, reply, lexicons[method]["main"]["output"]["schema"], method)
            return reply

        login = {"identifier": box.env["BLUESKY_HANDLE"]}
        login["password"] = box.env["BLUESKY_APP_PASSWORD"]
        token = call("bluesky", "com.atproto.server.createSession", login)["accessJwt"]
        http.headers["Authorization"] = f"Bearer {token}"
        for url in world.story_urls:
            assert call("bluesky", "app.bsky.feed.searchPosts", q="*", url=url)["posts"]
        network = box.services["appview"].network
        uris = [uri for uri in network.posts if "/app.bsky.feed.post/" in uri]
        for uri in uris:
            for method in ("getPostThread", "getQuotes", "getRepostedBy"):
                call("appview", f"app.bsky.feed.{method}", uri=uri)
        assert len(call("appview", "app.bsky.feed.getPosts", uris=uris[:25])["posts"]) == 25
        dids = list(network.accounts)[:25]
        assert len(call("appview", "app.bsky.actor.getProfiles", actors=dids)["profiles"]) == 25
        for did in dids:
            for method in ("feed.getAuthorFeed", "graph.getFollows", "graph.getFollowers"):
                call("appview", f"app.bsky.{method}", actor=did)
            call("appview", "app.bsky.graph.getRelationships", actor=did, others=[*dids, "a.b"])
            call("pds", "com.atproto.repo.listRecords", repo=did, collection="app.bsky.feed.repost")
