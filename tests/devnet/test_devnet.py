"""The sandbox's Bluesky against Bluesky's own server, on one world."""

import psutil
import pytest
import requests

from rumorgraph.sandbox import Sandbox, World
from tests.devnet.fixtures import devnet  # noqa: F401

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def pair(devnet):  # noqa: F811
    """Asks both servers, and gives both replies with the sandbox's ids turned into the server's."""
    world = World(seed=3, stories=2, posts=50, users=40, follows=60)
    seeded = devnet.seed(world)
    names = {
        old.removeprefix("bluesky:"): new.removeprefix("bluesky:")
        for old, new in seeded.ids.items()
        if "/repost/" not in old
    }

    def ask(method, **query):
        ours = requests.get(f"{box.origin('appview')}/xrpc/app.bsky.{method}", query)
        query = {
            key: [names[item] for item in value] if type(value) is list else names.get(value, value)
            for key, value in query.items()
        }
        theirs = requests.get(f"{devnet.appview}/xrpc/app.bsky.{method}", query)
        assert ours.status_code == theirs.status_code
        return _facts(ours.json(), names), _facts(theirs.json(), {})

    with Sandbox(world) as box:
        yield ask, list(names)


_COMPARED = {"uri", "did", "text", "error", "replyCount", "repostCount", "quoteCount"}
_COMPARED |= {"followersCount", "followsCount"}


def _facts(value, names, path=""):
    """What a collector reads in a reply, with the place where it stands."""
    if isinstance(value, list):
        return sorted(fact for item in value for fact in _facts(item, names, path))
    if isinstance(value, dict):
        # The server also shows embedded posts in full. Links are left to the collector's tests.
        skipped = {"external", "facets"} | ({"embed"} if "record" in value else set())
        keys = value.keys() - skipped
        return sorted(fact for key in keys for fact in _facts(value[key], names, f"{path}/{key}"))
    last = path.rpartition("/")[2]
    if last in ("following", "followedBy"):
        return [(path, "yes")]
    return [(path, str(names.get(value, value)))] if last in _COMPARED else []


@pytest.mark.parametrize(
    ("method", "query"),
    [
        ("feed.getPostThread", {"depth": 1000}),
        ("feed.getPostThread", {"depth": 1, "parentHeight": 1}),
        ("feed.getQuotes", {}),
        ("feed.getRepostedBy", {}),
        ("feed.getRepostedBy", {"limit": 101}),
    ],
)
def test_posts_are_served_alike(pair, method, query):
    ask, names = pair
    for uri in (name for name in names if name.startswith("at://")):
        ours, theirs = ask(method, uri=uri, **query)
        assert ours == theirs != []


def test_accounts_are_served_alike(pair):
    ask, names = pair
    dids = [name for name in names if name.startswith("did:")][:25]
    questions = [("actor.getProfiles", {"actors": dids})]
    for did in dids[:8]:
        questions += [
            ("graph.getFollows", {"actor": did}),
            ("graph.getFollowers", {"actor": did}),
            ("graph.getRelationships", {"actor": did, "others": dids}),
        ]
    for method, query in questions:
        ours, theirs = ask(method, **query)
        assert ours == theirs != []


def test_the_network_listens_on_loopback_only(devnet):  # noqa: F811
    addresses = {
        connection.laddr.ip
        for child in psutil.Process().children()
        for connection in child.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert addresses == {"127.0.0.1"}
