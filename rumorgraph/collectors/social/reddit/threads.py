"""Comment trees. Reddit sends part of one, with stubs; the cursor lists the stubs still to open."""

from typing import Any
from urllib.parse import quote

from rumorgraph.collectors.base import Job, Page
from rumorgraph.collectors.http import Refused, Retry
from rumorgraph.collectors.payloads import listed, texts
from rumorgraph.collectors.social.reddit.rows import PREFIX, add_thing, things

MORE = "/api/morechildren"
PAGE = 500

_AT_ONCE = 100


def short(name: str) -> str:
    """An id as paths take it: abc for reddit:t3_abc."""
    return quote(name.partition("_")[2], safe="")


def request(job: Job) -> tuple[str, dict[str, Any]]:
    link, cursor = short(_submission(job)), _waiting(job)
    if hidden := cursor["hidden"][:_AT_ONCE]:
        return MORE, {"api_type": "json", "link_id": f"t3_{link}", "children": ",".join(hidden)}
    branch = f"/_/{short(cursor['deep'][0])}" if cursor["deep"] else ""
    return f"/comments/{link}{branch}", {"limit": job.page_size(PAGE), "sort": "old"}


def parse(job: Job, body: Any) -> Page:
    page, cursor = Page(), _waiting(job)
    hidden, deep = cursor["hidden"], cursor["deep"]
    top = None
    if hidden:
        if body["json"]["errors"]:
            raise Retry("Reddit could not give more comments")
        children, hidden, deep = body["json"]["data"]["things"], hidden[_AT_ONCE:], [*deep]
    else:
        children, top, hidden, deep = body[1]["data"]["children"], deep[:1], [], deep[1:]
        with page.item():
            add_thing(page, body[0]["data"]["children"][0]["data"])
    for thing in things(children):
        with page.item():
            data = thing["data"]
            if thing["kind"] != "more":
                post = add_thing(page, data)
                page.found += [post] if post and [post] != top else []
            elif data["children"]:
                hidden += texts(listed(data["children"]))
            elif [PREFIX + data["parent_id"]] != top:  # "continue this thread"
                deep.append(PREFIX + data["parent_id"])
    if hidden or deep:
        page.cursor = {"hidden": hidden, "deep": deep}
    return page


def _is_comment(job: Job) -> bool:
    return job.task.subject.startswith(f"{PREFIX}t1_")


def _submission(job: Job) -> str:
    if not _is_comment(job):
        return job.task.subject
    if not job.task.args.get("root_id"):
        raise Refused("not_found", "the comment's submission is unknown")
    return str(job.task.args["root_id"])


def _waiting(job: Job) -> dict[str, list[str]]:
    return job.cursor or {"hidden": [], "deep": [job.task.subject] * _is_comment(job)}
