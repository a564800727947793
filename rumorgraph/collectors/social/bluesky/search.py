"""Search, which lists the newest posts first and has a cap on its results, read in windows.

When its cursor runs out it may only have reached the cap, so the next window ends at the oldest
hit. When it has more hits than a story may have, the earliest are the ones worth having, so the
window's end is first moved, by halving, to where they fit.
"""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from rumorgraph.collectors.base import Job, Page
from rumorgraph.collectors.http import Reply
from rumorgraph.collectors.payloads import Json, count, dig, listed
from rumorgraph.collectors.social.bluesky.records import add_post, posted_at, stamp
from rumorgraph.collectors.social.bluesky.xrpc import answer, error_name
from rumorgraph.collectors.web.dates import read_date
from rumorgraph.store.tasks.work import LIMIT

METHOD = "app.bsky.feed.searchPosts"
SMALLEST_CAP = 100  # fewer hits than this, with no larger total reported, are all there are
PRECISION = timedelta(seconds=1)

_LAUNCH = "2022-11-01T00:00:00.000Z"
_TICK = timedelta(milliseconds=1)


@dataclass
class Window:
    """The job's cursor. Times are in one format, so they compare as text."""

    since: str | None = None
    until: str | None = None
    page: str | None = None
    hits: int = 0
    skip: list[str] = field(default_factory=list)  # hits at `until` that the last window gave
    oldest: str | None = None
    edge: list[str] = field(default_factory=list)  # hits at `oldest`
    between: list[str] | None = None  # while halving: ends that give too few, and too many
    rest: str | None = None  # where the hits begin that did not fit


def params(job: Job) -> dict[str, Any]:
    args, window = job.task.args, _window(job)
    if job.kind == "terms":
        query = {"q": " ".join(args["terms"]), "sort": "top"}
    else:
        query = {"q": "*", "url": args["url"], "sort": "latest"}
    size = job.page_size(100)
    return query | {
        "since": window.since,
        "until": window.until,
        "limit": size,
        "cursor": window.page,
    }


def parse(job: Job, reply: Reply) -> Page:
    window, page = _window(job), Page()
    # A cursor past the cap is refused.
    capped = bool(window.page) and error_name(reply) in ("InvalidRequest", "BadQueryString")
    body: Json = {"posts": []} if capped else answer(reply)
    hits, total = listed(body["posts"]), count(body.get("hitsTotal")) or 0
    if not job.collected and not window.rest and hits:
        page.reported = total or None
    if job.kind == "shares" and (probe := _narrow(job, window, hits, total)):
        page.cursor = asdict(probe)
        return page
    window.between = None
    for view in hits:
        with page.item():
            _take(page, window, view)
    window.hits += len(page.found)

    more = window.hits >= SMALLEST_CAP or total > window.hits + len(window.skip) or capped
    if body.get("cursor"):
        page.cursor = asdict(replace(window, page=body["cursor"]))
        page.token = [window.since, window.until, body["cursor"]]
    elif job.kind == "shares" and more and window.hits and window.oldest:
        until = stamp(_time(window.oldest) + _TICK)  # `until` is exclusive
        page.cursor = asdict(replace(window, until=until, page=None, hits=0, skip=window.edge))
    elif window.rest:
        page.cursor, page.cut = asdict(Window(since=window.rest)), LIMIT
    elif more and job.kind == "shares" and window.oldest:
        page.cut = "the search gives no more"
    return page


def _window(job: Job) -> Window:
    if job.cursor:
        return Window(**job.cursor)
    args = job.task.args
    bounds = (args["since"], args["until"]) if job.kind == "terms" else (args.get("after"), None)
    since, until = (text and stamp(_time(text)) for text in bounds)
    return Window(since, until)


def _narrow(job: Job, window: Window, hits: list[Json], total: int) -> Window | None:
    """Another window to try, unless this one's hits fill half to all of the job's room."""
    if window.page or window.oldest or job.room is None:
        return None
    if window.between:
        low, high = window.between
    else:
        newest = next(filter(None, map(_created, hits)), None)
        if total <= job.room or not newest or window.rest:
            return None
        low, high = window.since or _LAUNCH, stamp(newest + _TICK)
    too_many = total > job.room
    if not too_many and total * 2 >= job.room:
        return None
    if window.until:
        low, high = (low, window.until) if too_many else (window.until, high)
    if _time(high) - _time(low) <= PRECISION:  # a burst that no end can part
        return None if too_many or total else Window(window.since, high, rest=high)
    middle = stamp(_time(low) + (_time(high) - _time(low)) / 2)
    return Window(window.since, middle, between=[low, high], rest=middle)


def _take(page: Page, window: Window, view: Json) -> None:
    post = add_post(page, view)
    if post in window.skip:
        return
    page.found.append(post)
    if created := _created(view):
        if window.oldest is None or stamp(created) < window.oldest:
            window.oldest, window.edge = stamp(created), []
        if stamp(created) == window.oldest:
            window.edge = [*window.edge, post]


def _created(view: Json) -> datetime | None:
    return posted_at(dig(view, "record"), read_date(dig(view, "indexedAt")))


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text)
