"""Statuses and accounts as rows, keyed by `uri`, since an `id` holds on one server only."""

import re
from collections.abc import Mapping

import lxml.html

from rumorgraph.collectors.page import Page, Row
from rumorgraph.collectors.payloads import Json, count, dig, items, listed, texts
from rumorgraph.collectors.web.dates import read_date
from rumorgraph.schema.ids import repost_id

PREFIX = "mastodon:"

_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LINE_END = re.compile(r"(?=</p>|</li>|<br\b)", re.IGNORECASE)
_LOCAL_ID = re.compile(r"[\w-]+").fullmatch
# The quoted post's link, put in for clients that cannot show quotes.
_NO_FALLBACK = "[not(ancestor::*[contains(@class, 'quote-inline')])]"
_LINKS = "//a[not(contains(@class, 'mention')) and not(@rel = 'tag')]/@href"


def is_public(status: Json) -> bool:
    """A token also sees what was written for its account alone, or for followers."""
    shown = [status, status["reblog"]] if status.get("reblog") else [status]
    return all(each["visibility"] in ("public", "unlisted") for each in shown)


def local_id(entity: Json) -> str:
    """The server's own id of a status or an account."""
    if not _LOCAL_ID(entity["id"]):  # it goes into paths
        raise ValueError("a malformed id")
    return str(entity["id"])


def add_account(page: Page, account: Json) -> str:
    user_id = PREFIX + account["uri"]
    name, _, server = account["acct"].partition("@")
    row = {
        "user_id": user_id,
        "local_id": local_id(account),
        "handle": f"{name}@{server or account['uri'].split('/')[2]}",
        "name": account["display_name"],
        "description": _read(account["note"])[0],
        "created_at": read_date(account["created_at"]),
        "protected": account["locked"],
        "has_avatar": not account["avatar"].endswith("/missing.png"),
        "follower_count": count(account["followers_count"]),
        "following_count": count(account["following_count"]),
        "post_count": count(account["statuses_count"]),
    }
    page.add("users", row)
    return user_id


def add_status(page: Page, status: Json, known: Mapping[str, str] | None = None) -> str:
    """`known` gives the post id of each of the server's ids that the status may refer to."""
    known = known or {}
    user_id = add_account(page, status["account"])
    row: Row = {"user_id": user_id, "created_at": read_date(status["created_at"])}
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
    row |= {
        "post_id": post_id,
        "local_id": local_id(status),
        "text": "\n".join(filter(None, (status["spoiler_text"], text))),
        "language": status.get("language"),
        "urls": texts([*links, dig(status, "card", "url")]),
        "hashtags": texts(dig(tag, "name") for tag in items(status.get("tags"))),
        "client": dig(status, "application", "name"),
        "like_count": count(status["favourites_count"]),
        "repost_count": count(status["reblogs_count"]),
        "reply_count": count(status["replies_count"]),
        "quote_count": count(status.get("quotes_count", 0)),  # servers before 4.5 have no quotes
    }
    page.add("posts", row)
    return post_id


def add_listed(page: Page, statuses: list[Json], known: Mapping[str, str] | None = None) -> None:
    for status in listed(statuses):
        with page.item():
            if is_public(status):
                page.found.append(add_status(page, status, known))
            else:
                page.skipped["posts that are not public"] += 1


def _read(html: str, quotes: bool = False) -> tuple[str, list[str]]:
    """The text, and the links that are not mentions or hashtags."""
    root = lxml.html.document_fromstring("<body>" + _LINE_END.sub("\n", _CONTROLS.sub("", html)))
    shown = _NO_FALLBACK if quotes else ""
    text = "".join(root.xpath(f"//text(){shown}"))
    return text.strip(), [str(link) for link in root.xpath(_LINKS + shown)]
