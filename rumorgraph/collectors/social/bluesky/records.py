"""Bluesky's views and records as rows. A record is whatever its author's client wrote."""

import re
from datetime import UTC, datetime
from typing import Any

from rumorgraph.collectors.page import Page, Row
from rumorgraph.collectors.payloads import Json, count, dig, items, texts
from rumorgraph.collectors.web.dates import read_date
from rumorgraph.schema.ids import repost_id

PREFIX = "bluesky:"
POST = "app.bsky.feed.post"
REPOST = "app.bsky.feed.repost"


_AT_URI = re.compile(r"at://([^/\s]+)/([^/\s]+)/([^/\s]+)")
_DIDS = re.compile(rb"did:(?:plc|web):[\w.%-]+")
_POST_URIS = re.compile(rb"at://[\w.:%-]+/app\.bsky\.feed\.post/[\w.:~-]+")


def add_post(page: Page, view: Json) -> str:
    """Add a post and its author to the page. Returns the post's id."""
    row = post_row(view["uri"], view["record"], read_date(view.get("indexedAt"))) | {
        "like_count": count(view.get("likeCount")),
        "repost_count": count(view.get("repostCount")),
        "reply_count": count(view.get("replyCount")),
        "quote_count": count(view.get("quoteCount")),
    }
    page.add("posts", row)
    add_user(page, view["author"])
    return str(row["post_id"])


def add_user(page: Page, view: Json) -> str:
    """Add a profile, which lists give without its counts. Returns the user's id."""
    labels = [dig(label, "val") for label in items(view.get("labels"))]
    row = {
        "user_id": PREFIX + view["did"],
        "handle": view.get("handle"),
        "name": view.get("displayName"),
        "description": view.get("description"),
        "created_at": read_date(view.get("createdAt")),
        "has_avatar": "avatar" in view,
        "verified": dig(view, "verification", "verifiedStatus") == "valid",
        "protected": "!no-unauthenticated" in labels,
        "follower_count": count(view.get("followersCount")),
        "following_count": count(view.get("followsCount")),
        "post_count": count(view.get("postsCount")),
    }
    page.add("users", row)
    return str(row["user_id"])


def post_row(uri: str, record: Any, seen_at: datetime | None) -> Row:
    if _post_id(uri) is None:
        raise ValueError("not the address of a post")
    parent = _post_id(dig(record, "reply", "parent", "uri"))
    embedded = dig(record, "embed", "record")
    quoted = _post_id(dig(embedded, "uri") or dig(embedded, "record", "uri"))
    features = [f for facet in items(dig(record, "facets")) for f in items(dig(facet, "features"))]
    cards = [dig(record, "embed", *path, "external", "uri") for path in ((), ("media",))]
    text = dig(record, "text")
    return {
        "post_id": PREFIX + uri,
        "user_id": PREFIX + author(uri),
        "kind": "reply" if parent else "quote" if quoted else "post",
        "parent_id": parent or quoted,
        "quoted_id": quoted if parent else None,
        "root_id": _post_id(dig(record, "reply", "root", "uri")) if parent else None,
        "created_at": posted_at(record, seen_at),
        "text": text if isinstance(text, str) else None,
        "language": next(iter(texts(items(dig(record, "langs")))), None),
        "urls": texts([*cards, *(dig(feature, "uri") for feature in features)]),
        "mentions": [PREFIX + did for did in texts([dig(f, "did") for f in features])],
        "hashtags": texts([*(dig(f, "tag") for f in features), *items(dig(record, "tags"))]),
    }


def posted_at(record: Any, seen_at: datetime | None) -> datetime | None:
    """The client sets the time, and can set any. Bluesky itself goes by the earlier of the two."""
    return min(filter(None, [read_date(dig(record, "createdAt")), seen_at]), default=None)


def repost_row(post: str, user: str, record: Any = None, uri: str | None = None) -> Row:
    """A list of reposters gives no time or path; the reposter's own record gives both."""
    via = _AT_URI.fullmatch(str(dig(record, "via", "uri")))
    through = PREFIX + via[1] if via and via[2] == REPOST else user
    return {
        "post_id": repost_id(post, user),
        "user_id": user,
        "kind": "repost",
        "record_id": uri,
        "parent_id": post,
        "via_id": repost_id(post, through) if through != user else None,
        "created_at": read_date(dig(record, "createdAt")),
    }


def reposted(record: Any) -> str | None:
    """The id of the post that a repost record is about."""
    return _post_id(dig(record, "subject", "uri"))


def named_in(body: bytes) -> set[str]:
    """Every account and post in a reply, which also shows whatever its posts quote."""
    names = {*_DIDS.findall(body), *_POST_URIS.findall(body)}
    return {PREFIX + name.decode() for name in names}


def author(uri: str) -> str:
    """The DID or handle in an at:// URI."""
    return uri.partition("://")[2].partition("/")[0]


def bare(name: str) -> str:
    """An id as Bluesky writes it."""
    return name.removeprefix(PREFIX)


def stamp(at: datetime) -> str:
    return at.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _post_id(uri: Any) -> str | None:
    """Lists and feeds can be embedded too, and are no posts."""
    found = _AT_URI.fullmatch(uri) if isinstance(uri, str) else None
    return PREFIX + uri if found and found[2] == POST else None
