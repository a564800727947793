"""Statuses and accounts as rows, keyed by `uri`, since an `id` holds on one server only."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import lxml.html

from rumorgraph.collectors.page import Page
from rumorgraph.schema.ids import repost_id

Json = Mapping[str, Any]

PREFIX = "mastodon:"

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # lxml refuses these


def is_public(status: Json) -> bool:
    """A token also sees what was written for its account alone, or for followers."""
    return status["visibility"] in ("public", "unlisted")


def add_account(page: Page, account: Json) -> str:
    user_id = PREFIX + account["uri"]
    name, _, server = account["acct"].partition("@")
    row = {
        "user_id": user_id,
        "local_id": account["id"],
        "handle": f"{name}@{server or account['uri'].split('/')[2]}",
        "name": account["display_name"],
        "description": _read(account["note"])[0],
        "created_at": datetime.fromisoformat(account["created_at"]),
        "protected": account["locked"],
        "has_avatar": not account["avatar"].endswith("/missing.png"),
        "follower_count": _count(account["followers_count"]),
        "following_count": _count(account["following_count"]),
        "post_count": account["statuses_count"],
    }
    page.add("users", row)
    return user_id


def add_status(page: Page, status: Json, known: Mapping[str, str] | None = None) -> str:
    """`known` gives the post id of each of the server's ids that the status may refer to."""
    known = known or {}
    user_id = add_account(page, status["account"])
    row = {"user_id": user_id, "created_at": datetime.fromisoformat(status["created_at"])}
    if original := status.get("reblog"):
        parent = add_status(page, original)
        post_id = repost_id(parent, user_id)
        page.add("posts", row | {"post_id": post_id, "kind": "repost", "parent_id": parent})
        return post_id

    post_id, quote = PREFIX + status["uri"], status.get("quote") or {}
    quoted = known.get(quote.get("quoted_status_id", ""))
    if (original := quote.get("quoted_status")) and is_public(original):
        quoted = add_status(page, original)
    if answered := status["in_reply_to_id"]:
        row |= {"kind": "reply", "parent_id": known.get(answered), "quoted_id": quoted}
    else:
        row |= {"kind": "quote" if quote else "post", "parent_id": quoted}
    text, links = _read(status["content"], bool(quote))
    if card := status.get("card"):
        links.append(card["url"])
    row |= {
        "post_id": post_id,
        "local_id": status["id"],
        "text": "\n".join(filter(None, (status["spoiler_text"], text))),
        "language": status.get("language"),
        "urls": list(dict.fromkeys(links)),
        "hashtags": [tag["name"] for tag in status["tags"]],
        "client": (status.get("application") or {}).get("name"),
        "like_count": status["favourites_count"],
        "repost_count": status["reblogs_count"],
        "reply_count": status["replies_count"],
        "quote_count": status.get("quotes_count", 0),  # servers before 4.5 have no quotes
    }
    page.add("posts", row)
    return post_id


def add_listed(page: Page, statuses: list[Json], known: Mapping[str, str] | None = None) -> None:
    for status in statuses:
        if is_public(status):
            page.found.append(add_status(page, status, known))
        else:
            page.skipped["posts that are not public"] += 1
            page.dropped.add(PREFIX + status["account"]["uri"])


def _count(reported: int) -> int | None:
    return reported if reported >= 0 else None  # some servers send -1 for a hidden count


def _read(html: str, quotes: bool = False) -> tuple[str, list[str]]:
    """The text, and the links that are not mentions or hashtags."""
    root = lxml.html.fragment_fromstring(_NOT_XML.sub("", html), create_parent="div")
    for fallback in root.find_class("quote-inline") if quotes else ():
        fallback.drop_tree()  # the quoted post's link, put in for clients that cannot show quotes
    for element in root.iter("p", "br", "li"):
        element.tail = "\n" + (element.tail or "")
    links = root.xpath(".//a[not(contains(@class, 'mention')) and not(@rel = 'tag')]/@href")
    return root.text_content().strip(), [str(link) for link in links]
