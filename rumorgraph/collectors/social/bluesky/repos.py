"""When a user reposted, and through whom: only that user's own server (PDS) knows.

Users choose their servers and write their own records, so nothing here is trusted, and the
login's token never comes this way.
"""

import re
from typing import Any
from urllib.parse import unquote

from rumorgraph.collectors.base import Job, Page, Task
from rumorgraph.collectors.http import Http, Refused, Reply
from rumorgraph.collectors.http.guard import Origin
from rumorgraph.collectors.payloads import dig, items, listed
from rumorgraph.collectors.social.bluesky.options import BlueskyOptions
from rumorgraph.collectors.social.bluesky.records import (
    REPOST,
    bare,
    repost_row,
    reposted,
)
from rumorgraph.collectors.social.bluesky.xrpc import answer
from rumorgraph.collectors.social.changes import NOT_THERE
from rumorgraph.collectors.web.dates import read_date
from rumorgraph.schema.ids import content_id
from rumorgraph.store import Database

KIND = "repost_times"
MAX_BYTES = 1 << 20

_DID = re.compile(r"did:(plc:[a-z2-7]+|web:[\w.-]+(%3[aA]\d+)?)")


def pds_of(document: Any, http: Http) -> str:
    """The server that a DID document names."""
    for service in items(dig(document, "service")):
        if str(dig(service, "id")).endswith("#atproto_pds"):
            url = str(dig(service, "serviceEndpoint"))
            _require_https(url, http)
            origin = Origin.of(url)
            host = f"[{origin.host}]" if ":" in origin.host else origin.host
            return f"{origin.scheme}://{host}:{origin.port}".removesuffix(":443")
    raise Refused("not_found", "the account names no server")


def tasks(db: Database) -> list[Task]:
    """One task for each reposter, whatever the number of reposts."""
    rows = db.execute(
        """SELECT repost.user_id, list(DISTINCT repost.parent_id ORDER BY repost.parent_id),
               min(epoch(post.created_at)), arg_min(story_id, rank)
           FROM cascade AS repost JOIN wanted USING (story_id)
           JOIN (SELECT DISTINCT post_id, created_at FROM cascade) AS post
               ON post.post_id = repost.parent_id
           ANTI JOIN (SELECT subject, unnest(args ->> '$.posts[*]') AS asked FROM tasks
                      WHERE kind = ?) ON subject = repost.user_id AND asked = repost.parent_id
           WHERE repost.kind = 'repost' AND repost.created_at IS NULL
           GROUP BY repost.user_id ORDER BY min(rank), repost.user_id""",
        [KIND],
    ).fetchall()
    return [
        Task(
            KIND,
            user,
            {"posts": posts, "since": since},
            content_id("posts", *posts),
            story,
            reported=len(posts),
        )
        for user, posts, since, story in rows
    ]


def fetch(job: Job, options: BlueskyOptions, http: Http) -> Reply:
    did = bare(job.task.subject)
    safely = {"max_bytes": MAX_BYTES, "on_redirect": lambda url: _require_https(url, http)}
    if job.cursor:
        params = {"repo": did, "collection": REPOST, "limit": 100, "cursor": job.cursor["page"]}
        url = f"{job.cursor['pds']}/xrpc/com.atproto.repo.listRecords"
        return http.get(url, params=params, **safely)
    if not _DID.fullmatch(did):
        raise Refused("not_found", "a kind of DID that Bluesky does not use")
    if did.startswith("did:plc:"):
        return http.get(f"{options.plc}/{did}", **safely)
    host = unquote(did.removeprefix("did:web:"))
    return http.get(f"https://{host}/.well-known/did.json", **safely)


def parse(job: Job, reply: Reply, options: BlueskyOptions, http: Http) -> Page:
    user, args = job.task.subject, job.task.args
    page = Page()
    if not job.cursor:
        if reply.status in (404, 410):
            raise Refused("not_found", "the directory does not know the account")
        page.cursor = {"pds": pds_of(answer(reply), http), "page": None, "left": args["posts"]}
        return page
    body = answer(reply)
    records = [dig(entry, "value") for entry in listed(body["records"])]
    left = set(job.cursor["left"])
    for entry, record in zip(body["records"], records, strict=True):
        if (post := reposted(record)) and post in left:
            left.remove(post)
            page.add("posts", row := repost_row(post, user, record, entry.get("uri")))
            page.found.append(row["post_id"])
    if not left:
        return page
    # There is no filter by post, so we page back until the reposts are older than our posts.
    times = [at.timestamp() for record in records if (at := read_date(dig(record, "createdAt")))]
    passed = bool(times) and args["since"] is not None and max(times) < args["since"]
    if passed or not body.get("cursor"):
        page.cut = NOT_THERE
    elif job.pages >= options.max_repost_pages:
        page.cut = "max_repost_pages was reached"
    else:
        page.cursor = job.cursor | {"page": str(body["cursor"]), "left": sorted(left)}
        page.token = page.cursor["page"]
    return page


def _require_https(url: str, http: Http) -> None:
    if not (url.startswith("https://") or http.trusts(url)):
        raise Refused("bad_url", "the user's server does not use https")
