"""Counts of posts: to share out the budget, and to buy a large story's earliest posts first.

X lists the newest posts first, so a search that stops at its limit would miss the start of the
spread. Such a search begins by counting posts by the hour, and then goes through spans of time
from the earliest on. The cursor holds the `edges` between those still to come.
"""

from collections.abc import Iterator
from datetime import datetime

from rumorgraph.collectors.base import Job, Page
from rumorgraph.collectors.http import Reply
from rumorgraph.collectors.social.x.parsed import EPOCH_MS

PAGES = 2  # of 31 days each: the month before a story's date, and the month after

_SMALLEST_SPAN = 10  # posts; also X's smallest page


def is_counting(job: Job) -> bool:
    """Whether the job's next request is a count."""
    if job.cursor is not None or job.kind != "shares" or len(job.tasks) > 1:
        return job.kind == "count" or "counted" in (job.cursor or {})
    task = job.task
    return task.limit is not None and ("until_id" in task.args or (task.reported or 0) > task.limit)


def read(job: Job, reply: Reply, price: float) -> Page:
    body, cursor, window = reply.json(), job.cursor or {}, reply.meta.get("window", {})
    token = body["meta"].get("next_token")
    counted = cursor.get("counted", {}) | {
        span["end"]: count
        for span in body.get("data", ())
        if (count := span["post_count" if "post_count" in span else "tweet_count"])
    }
    page = Page(cost=price)
    if token:
        page.cursor = {"token": token, "window": window, "counted": counted}
        page.token = token
    elif job.kind == "shares":
        last = int(job.task.args.get("until_id", 2**63))  # what is newer has been bought
        page.cursor = {"edges": [end for end in _edges(counted) if 0 < first_id(end) < last]}
    else:
        page.reported = sum(counted.values())
        if not page.reported and ("end_time" in window or not job.task.args.get("since")):
            page.cut = "none in the days counted"  # so it is searched, which is free without hits
    return page


def first_id(time: str) -> int:
    """The lowest id of a post made at this time. Below 0 before ids held their time, in 2010."""
    return int(datetime.fromisoformat(time).timestamp() * 1000) - EPOCH_MS << 22


def _edges(counted: dict[str, int]) -> Iterator[str]:
    """Each span is about half as large as all before it, so the last, cut one loses little."""
    total = before = 0
    for end in sorted(counted):
        total += counted[end]
        if total - before >= max(_SMALLEST_SPAN, before // 2):
            before = total
            yield end
