"""Finds a page that is gone in the Wayback Machine.

The capture nearest the fact-check comes first. If that is no article, the earliest good captures
are tried, since later ones tend to show the notice that replaced it.
"""

import re
import time
from typing import Any

from rumorgraph.collectors.base import Job, Page
from rumorgraph.collectors.http import Refused, Reply, Wait
from rumorgraph.collectors.web.markup import MAX_PAGE_BYTES
from rumorgraph.collectors.web.polite import Polite
from rumorgraph.recipe.claims import WAYBACK, StorySettings
from rumorgraph.urls import host
from rumorgraph.urls.hosts import is_public

CAPTURES = 3
_LIST = "list"  # the cursor at which the captures are looked up; after it, the cursor lists them
# The least seconds between requests that the service is reported to bear.
_PAGE_PAUSE, _LIST_PAUSE, _PENALTY = 0.1, 2.0, 60.0
_CAPTURE = re.compile(r"/web/(\d{4,14})(?:[a-z]{2}_)?/(.*)").search


def may_ask(url: str, settings: StorySettings) -> bool:
    """An address that is not on the public web is never told to the public archive."""
    return settings.wayback and (settings.wayback_url != WAYBACK or is_public(host(url) or ""))


def named_capture(url: str | None) -> str | None:
    """The time of the capture, where a fact-check linked to one."""
    match = _CAPTURE(url or "")
    return match[1] if match else None


def fetch(job: Job, polite: Polite, settings: StorySettings) -> Reply:
    origin, url = settings.wayback_url.rstrip("/"), job.task.subject
    if not may_ask(url, settings):
        raise Refused("superseded", "the recipe no longer asks for it")
    least = (_LIST_PAUSE if job.cursor == _LIST else _PAGE_PAUSE) if origin == WAYBACK else 0
    options: dict[str, Any] = {"max_bytes": MAX_PAGE_BYTES, "inspect": _back_off}
    if job.cursor == _LIST:
        address = f"{origin}/cdx/search/cdx"
        options["params"] = {
            "url": url,
            "output": "json",
            "filter": "statuscode:200",
            "collapse": "digest",
            "limit": CAPTURES,
        }
    else:
        moment = job.cursor[0] if job.cursor else job.task.args["near"]
        address = f"{origin}/web/{moment}id_/{url}"
    return polite.paced(address, max(least, settings.delay), **options)


def parse(job: Job, reply: Reply) -> Page:
    from rumorgraph.collectors.stories.articles import NoArticle, read_article

    page, url = Page(), job.task.subject
    if not reply.ok and b"AccessControlException" in reply.body:
        page.end(url, "excluded", "the archive does not show this site")
    elif job.cursor == _LIST:
        rows = reply.json() if reply.ok and reply.body.strip() else []
        page.cursor = [row[rows[0].index("timestamp")] for row in rows[1 : CAPTURES + 1]] or None
        page.end(url, "not_archived", "no capture holds the page")
    elif reply.status == 404 and "memento-datetime" not in reply.headers and not job.cursor:
        page.end(url, "not_archived")
    else:
        capture = _CAPTURE(reply.url)
        try:
            article = read_article(reply, url, capture[2] if capture else reply.url)
        except NoArticle as refusal:
            refusal.record(page, job)
            if not refusal.bars_label:
                page.cursor = job.cursor[1:] or None if job.cursor else _LIST
        else:
            page.add("stories", article | {"story_id": job.task.story, "archive_url": reply.url})
    return page


def _back_off(reply: Reply) -> None:
    """Pressing on after a 429 gets the address blocked."""
    if reply.status == 429 and "retry-after" not in reply.headers:
        raise Wait("the rate limit of the Wayback Machine", time.time() + _PENALTY, refused=True)
