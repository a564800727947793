"""Submissions, comments and accounts as rows."""

import re
from collections.abc import Iterator
from typing import Any

from rumorgraph.collectors.page import Page
from rumorgraph.collectors.payloads import Json, count, dig, items, listed
from rumorgraph.collectors.web.dates import read_epoch

PREFIX = "reddit:"
USER = "reddit:u/"

_DELETED = "[deleted]"
# In Markdown, a link ends at a space or at a bracket that it did not open.
_LINK = re.compile(r"https?://(?:[^\s()\[\]<>]|\([^\s()]*\))+(?<![.,;:!?*\"'])")


def things(children: list[Json]) -> Iterator[Json]:
    """Every comment and stub of a tree."""
    waiting = listed(children)[::-1]
    while waiting:
        yield (thing := waiting.pop())
        waiting += items(dig(thing, "data", "replies", "data", "children"))[::-1]


def is_gone(data: Json) -> bool:
    """Reddit keeps an emptied copy of what its author or a moderator has removed."""
    emptied = data.get("body", data.get("selftext")) in (_DELETED, "[removed]")
    return emptied or bool(data.get("removed_by_category"))


def add_thing(page: Page, data: Json) -> str | None:
    """Add a submission or comment and give its id; or, if it is gone, a tombstone and None."""
    post_id = PREFIX + data["name"]
    if is_gone(data):
        page.remove("posts", post_id=post_id)
        return None
    user_id = None if data["author"] == _DELETED else USER + data["author"]
    if user_id:
        page.add("users", {"user_id": user_id, "handle": data["author"]})
    row = {
        "post_id": post_id,
        "user_id": user_id,
        "created_at": read_epoch(data["created_utc"]),
        "like_count": None if data.get("score_hidden") else count(max(data["score"], 0)),
        "repost_count": 0,
    }
    page.add("posts", row | (_comment(data) if "body" in data else _submission(data)))
    return post_id


def add_account(page: Page, user_id: str, data: Json) -> None:
    row = {"user_id": user_id, "handle": data["name"]}
    row["created_at"] = read_epoch(data["created_utc"])
    row["description"] = dig(data, "subreddit", "public_description")
    page.add("users", row)


def _comment(data: Json) -> dict[str, Any]:
    return {
        "kind": "reply",
        "parent_id": PREFIX + data["parent_id"],
        "root_id": PREFIX + data["link_id"],
        "text": data["body"],
        "urls": _links(data["body"]),
        "quote_count": 0,
    }


def _submission(data: Json) -> dict[str, Any]:
    # A crosspost has a title and comments of its own, so it is a quote and not a repost.
    original = data.get("crosspost_parent")
    linked = not data["is_self"] and data["url"].startswith("http")
    return {
        "kind": "quote" if original else "post",
        "parent_id": PREFIX + original if original else None,
        "text": f"{data['title']}\n{data['selftext']}".strip(),
        "urls": [data["url"]] * linked + _links(data["selftext"]),
        "reply_count": count(data["num_comments"]),
        "quote_count": count(data.get("num_crossposts")),
    }


def _links(markdown: str) -> list[str]:
    return list(dict.fromkeys(link.replace("\\_", "_") for link in _LINK.findall(markdown)))
