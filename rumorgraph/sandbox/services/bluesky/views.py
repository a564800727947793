"""Posts and accounts in the shapes of Bluesky's lexicons."""

from base64 import b32encode
from functools import lru_cache
from hashlib import sha256

from rumorgraph.sandbox.services.base import iso
from rumorgraph.sandbox.services.bluesky.xrpc import Json
from rumorgraph.sandbox.services.network import Account, Network, Post
from rumorgraph.sandbox.world.cascades import QUOTE, REPLY, REPOST
from rumorgraph.sandbox.world.tables import BIO

DOMAIN = ".bsky.example"


@lru_cache(maxsize=1 << 16)
def cid(uri: str) -> str:
    """A well-formed content id: version 1, DAG-CBOR, SHA-256."""
    raw = b"\x01\x71\x12\x20" + sha256(uri.encode()).digest()
    return "b" + b32encode(raw).decode().lower().rstrip("=")


def reference(post: Post) -> Json:
    return {"uri": post.key, "cid": cid(post.key)}


def collection(post: Post) -> str:
    return "app.bsky.feed.repost" if post.kind == REPOST else "app.bsky.feed.post"


def record(post: Post) -> Json:
    value: Json = {"$type": collection(post), "createdAt": iso(post.time)}
    if post.parent and post.kind == REPOST:
        via = {"via": reference(post.via)} if post.via else {}
        return value | {"subject": reference(post.parent)} | via
    value |= {"text": post.text, "langs": ["en"]}
    if post.parent and post.kind == REPLY:
        value["reply"] = {"root": reference(post.root), "parent": reference(post.parent)}
    elif post.parent:
        value["embed"] = {"$type": "app.bsky.embed.record", "record": reference(post.parent)}
    elif post.number % 4:
        card = {"uri": post.url, "title": post.text, "description": ""}
        value["embed"] = {"$type": "app.bsky.embed.external", "external": card}
    else:  # some clients make no card, and mark part of the text as the link
        span = {"byteStart": 0, "byteEnd": post.text.index(" ")}
        link = {"$type": "app.bsky.richtext.facet#link", "uri": post.url}
        value["facets"] = [{"index": span, "features": [link]}]
    return value


def basic_profile(account: Account) -> Json:
    view = {
        "did": account.key,
        "handle": account.handle + DOMAIN,
        "displayName": account.name,
        "labels": [],
        "createdAt": iso(account.created),
    }
    if account.has_avatar:
        view["avatar"] = f"https://cdn{DOMAIN}/img/avatar/{account.handle}.jpg"
    return view


def profile(account: Account) -> Json:
    return basic_profile(account) | {"description": BIO}


def detailed_profile(account: Account) -> Json:
    return profile(account) | {
        "followersCount": len(account.followers),
        "followsCount": len(account.follows),
        "postsCount": account.post_count,
    }


def post_view(network: Network, post: Post) -> Json:
    return reference(post) | {
        "author": basic_profile(post.author),
        "record": record(post),
        "replyCount": network.count(post, REPLY),
        "repostCount": network.count(post, REPOST),
        "quoteCount": network.count(post, QUOTE),
        "likeCount": 0,
        "indexedAt": iso(post.time + 1),
        "labels": [],
    }
