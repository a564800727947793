"""Finding posts: a link's timeline while it trends, and then the server's full-text search."""

from datetime import datetime, timedelta
from typing import Any
from urllib.parse import parse_qs, urlsplit

from requests.utils import parse_header_links

from rumorgraph.collectors.base import Job, Page
from rumorgraph.collectors.http import Refused, Reply
from rumorgraph.collectors.payloads import listed
from rumorgraph.collectors.social.mastodon.rows import add_listed

KINDS = ("shares", "terms")
LINK_TIMELINE = "v1/timelines/link"

PARTIAL = "a server finds only posts that it has received, by authors who allow search"


def request(job: Job) -> tuple[str, dict[str, Any]]:
    cursor, args, size = job.cursor or {}, job.task.args, job.page_size(40)
    if _on_timeline(job):
        return LINK_TIMELINE, {"url": args["url"], "limit": size, "max_id": cursor.get("max_id")}
    words = [args["url"]] if job.kind == "shares" else args["terms"]
    query = " ".join('"{}"'.format(word.replace('"', "")) for word in words)
    for operator, key, days in (("after", "since", -1), ("before", "until", 1)):
        if args.get(key):  # both operators leave their own day out
            query += f" {operator}:{datetime.fromisoformat(args[key]) + timedelta(days):%Y-%m-%d}"
    return "v2/search", {
        "q": query,
        "type": "statuses",
        "limit": size,
        "offset": cursor.get("offset"),
    }


def parse(job: Job, reply: Reply, page: Page) -> None:
    if _on_timeline(job):
        statuses = reply.json() if reply.ok else []  # 404: the link is not trending
        max_id = next_id(reply)
        page.cursor = {"max_id": max_id} if max_id else {"offset": 0}
    elif not reply.ok:
        raise Refused("failed", f"the server refused the search (HTTP {reply.status})")
    elif statuses := listed(reply.json()["statuses"]):
        page.cursor = {"offset": (job.cursor or {}).get("offset", 0) + len(statuses)}
    add_listed(page, statuses)
    page.cut = PARTIAL


def next_id(reply: Reply) -> str | None:
    """Only the id is taken from the link to the next page, so the token stays with its server."""
    for link in parse_header_links(reply.headers.get("link", "")):
        if link.get("rel") == "next":
            return parse_qs(urlsplit(link["url"]).query)["max_id"][0]
    return None


def _on_timeline(job: Job) -> bool:
    return job.kind == "shares" and "offset" not in (job.cursor or {})
