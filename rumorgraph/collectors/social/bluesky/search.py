"""Search, in windows: when its cursor runs out, it may only have reached its cap on results."""

from datetime import timedelta
from typing import Any

from rumorgraph.collectors.base import Job, Page
from rumorgraph.collectors.http import Reply
from rumorgraph.collectors.social.bluesky.records import add_post, moment, stamp
from rumorgraph.collectors.social.bluesky.xrpc import answer, error_name

METHOD = "app.bsky.feed.searchPosts"
SMALLEST_CAP = 100  # fewer hits than this, with no larger total reported, are all there are

# `until` and `skip` are this window's end and the hits at it that the last window gave.
_START = {"page": None, "until": None, "skip": [], "hits": 0, "oldest": None, "edge": []}


def params(job: Job) -> dict[str, Any]:
    args, state = job.task.args, job.cursor or _START
    if job.kind == "terms":
        query = {"q": " ".join(args["terms"]), "sort": "top"}
        since, until = moment(args["since"]), moment(args["until"])
    else:
        query = {"q": "*", "url": args["url"], "sort": "latest"}
        since, until = moment(args.get("after")), moment(state["until"])
    return query | {
        "since": since and stamp(since),
        "until": until and stamp(until),
        "limit": job.page_size(100),
        "cursor": state["page"],
    }


def parse(job: Job, reply: Reply) -> Page:
    state, page = dict(job.cursor or _START), Page()
    # A cursor past the cap is refused.
    capped = state["page"] and error_name(reply) in ("InvalidRequest", "BadQueryString")
    body = {"posts": []} if capped else answer(reply)
    for view in body["posts"]:
        post = add_post(page, view)
        if post in state["skip"]:
            continue
        page.found.append(post)
        if created := page.rows["posts"][-1]["created_at"]:
            at = stamp(created)
            if state["oldest"] is None or at < state["oldest"]:
                state |= {"oldest": at, "edge": []}
            if at == state["oldest"]:
                state["edge"] = [*state["edge"], post]
    total = body.get("hitsTotal")
    if job.cursor is None and body["posts"]:
        page.reported = total
    state["hits"] += len(page.found)
    if body.get("cursor"):
        page.cursor = state | {"page": body["cursor"]}
    elif job.kind == "shares" and (oldest := moment(state["oldest"])):
        more = state["hits"] >= SMALLEST_CAP or (total or 0) > state["hits"] + len(state["skip"])
        if state["hits"] and (more or capped):
            until = stamp(oldest + timedelta(milliseconds=1))  # `until` is exclusive
            page.cursor = state | {"page": None, "until": until, "skip": state["edge"], "hits": 0}
        elif more:
            page.cut = "the search gives no more"
    return page
