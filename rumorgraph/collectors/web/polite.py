"""Requests to other people's sites: as robots.txt allows, spaced out, and conditional."""

import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from protego import Protego

from rumorgraph.collectors.base import Context
from rumorgraph.collectors.http import Refused, Reply, Wait
from rumorgraph.collectors.web.markup import MAX_PAGE_BYTES
from rumorgraph.files import replace_file
from rumorgraph.schema.ids import content_id
from rumorgraph.urls import host

ROBOT_NAME = "rumorgraph"
ROBOTS_BYTES = 512 << 10  # what RFC 9309 asks a crawler to read
ROBOTS_SECONDS = 3600


class Polite:
    """For a collector with one lane for each host and one request at a time in a lane."""

    def __init__(self, context: Context, delay: float) -> None:
        self.http = context.http
        self.delay = delay
        self._folder = context.folder / "cache" / "robots"
        self._rules: dict[str, tuple[float, Protego]] = {}
        self._last: dict[str | None, float] = {}  # when each host last answered

    def get(self, url: str, memo: Any = None, max_bytes: int = MAX_PAGE_BYTES) -> Reply:
        """With the `validators` of an earlier reply as `memo`, an unchanged page gives a 304."""
        self.check(url)
        return self.paced(
            url,
            max(self.delay, self.robots(url).crawl_delay(ROBOT_NAME) or 0),
            headers=memo,
            max_bytes=max_bytes,
            on_redirect=self.check,
        )

    def paced(self, url: str, delay: float, **options: Any) -> Reply:
        """The pause comes before a request and not between its redirects."""
        name = host(url)
        if (until := self._last.get(name, 0) + delay) > time.time() and delay:
            raise Wait(f"the pause between requests to {name}", until)
        try:
            return self.http.get(url, **options)
        finally:
            self._last[name] = time.time()

    def robots(self, url: str) -> Protego:
        """The rules of a URL's origin. While they cannot be had, this raises Retry or Wait."""
        try:
            origin = "{}://{}".format(*urlsplit(url)).lower()
        except ValueError:
            raise Refused("bad_url", "not a plain http or https URL") from None
        expires, rules = self._rules.get(origin, (0.0, None))
        if rules is None or time.time() > expires:
            rules = Protego.parse(self._text(origin).decode("utf-8-sig", "replace"))
            self._rules[origin] = time.time() + ROBOTS_SECONDS, rules
        return rules

    def _text(self, origin: str) -> bytes:
        saved = self._folder / content_id("robots", origin).replace(":", "-")
        with suppress(FileNotFoundError):
            if time.time() - saved.stat().st_mtime < ROBOTS_SECONDS:
                return saved.read_bytes()
        reply = self.paced(f"{origin}/robots.txt", 0, max_bytes=MAX_PAGE_BYTES)
        text = reply.body[:ROBOTS_BYTES] if reply.ok else b""  # a 4xx allows everything
        with suppress(OSError):  # two lanes can meet here after a redirect; it is only a cache
            self._folder.mkdir(parents=True, exist_ok=True)
            replace_file(saved, text)
        return text

    def check(self, url: str) -> None:
        if not self.robots(url).can_fetch(url, ROBOT_NAME):
            raise Refused("robots", "the site's robots.txt disallows it")


def validators(reply: Reply) -> dict[str, str]:
    """The headers that ask for this page only if it has changed."""
    names = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
    return {ask: reply.headers[name] for name, ask in names.items() if name in reply.headers}


def outcome_of(status: int) -> tuple[str, str]:
    """The outcome and detail of a reply that is not the page."""
    outcomes = {401: "login_wall", 402: "paywall", 403: "blocked", 451: "blocked"}
    return outcomes.get(
        status, "not_found" if status in (404, 410) else "refused"
    ), f"HTTP {status}"
