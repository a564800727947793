"""Walks sites' sitemaps, feeds and listings, and visits the pages that they name."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import ClassVar, NamedTuple, TypeVar

from pydantic import Field

from rumorgraph.collectors.base import Job, Page, Scope, Task
from rumorgraph.collectors.factchecks.sources.base import Source
from rumorgraph.collectors.http import Reply, Retry
from rumorgraph.collectors.web.indexes import (
    MAX_SITEMAP_BYTES,
    Entry,
    Index,
    feed_links,
    read_index,
)
from rumorgraph.collectors.web.markup import MAX_PAGE_BYTES
from rumorgraph.collectors.web.polite import Polite, outcome_of, validators
from rumorgraph.recipe import Section
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow
from rumorgraph.urls import Link, LinkKind, host, link_kind, read_link, site

INDEX = "index"
MAX_INDEX_DEPTH = 3
MAX_SITEMAPS = 400  # of one sitemap index, the latest first

_LONG_AGO = datetime.min.replace(tzinfo=UTC)
_NOT_ARTICLES = re.compile(r"(?<![a-z])(?:tags?|category|authors?|attachment|users)[-_.]").search


class WalkOptions(Section):
    include: tuple[str, ...] = ()
    """Visit only pages whose address contains one of these, such as `/fact-check/`."""
    exclude: tuple[str, ...] = ()
    """Never visit pages whose address contains one of these."""
    delay: float = Field(default=1.0, ge=0, le=3600)
    """Seconds between requests to one host. A longer Crawl-delay in robots.txt wins."""
    max_pages: int = Field(default=2000, ge=1)
    """The most pages to take from each host."""
    max_listing_pages: int = Field(default=100, ge=1)
    """The most pages of one listing to turn."""


class Listed(NamedTuple):
    story_id: str
    url: str
    start: str
    title: str | None
    published_at: datetime | None


WalkOptionsT = TypeVar("WalkOptionsT", bound=WalkOptions)


class Walker(Source[WalkOptionsT]):
    lane_width = 1
    attempts = 4
    visit: ClassVar[str]  # the kind of the tasks for listed pages
    visited_kinds: ClassVar[tuple[LinkKind, ...]]
    order: ClassVar[str]  # SQL: which of a host's listed pages come first

    @abstractmethod
    def starts(self) -> Sequence[str]: ...

    @abstractmethod
    def read_page(self, job: Job, reply: Reply, page: Page) -> None: ...

    def read_listing(self, index: Index, reply: Reply, page: Page) -> None:
        """Take what a listing page says besides its links."""

    def to_visit(self, listed: Listed) -> bool:
        return True

    @cached_property
    def polite(self) -> Polite:
        return Polite(self.context, self.options.delay)

    def chosen_by(self) -> str:
        return self.options.model_dump_json(exclude={"delay", "max_pages", "start", "outlets"})

    def lane(self, job: Job) -> str:
        return host(job.task.subject) or ""

    def plan(self, db: Database, scope: Scope) -> Iterable[Task]:
        for url in self.starts():
            yield Task(INDEX, url, {"start": url, "depth": 0}, self.choice)
        for listed in filter(self.to_visit, self.listed(db)):
            yield Task(self.visit, listed.url, {"start": listed.start}, self.choice)

    def listed(self, db: Database) -> list[Listed]:
        query = f"""
            SELECT {", ".join(Listed._fields)} FROM listings
            WHERE source = $source AND choice = $choice AND start IN $starts
            QUALIFY row_number() OVER (PARTITION BY host ORDER BY {self.order}, url) <= $most
            ORDER BY {self.order}, url"""
        given = {"source": self.name, "choice": self.choice, "starts": list(self.starts())}
        rows = arrow(db, query, given | {"most": self.options.max_pages}).to_pylist()
        return [Listed(**row) for row in rows]

    def fetch(self, job: Job) -> Reply:
        self.refuse_outdated(job, job.task.args["start"] in self.starts())
        url = job.cursor or job.task.subject
        most = MAX_SITEMAP_BYTES if job.kind == INDEX else MAX_PAGE_BYTES
        reply = self.polite.get(url, None if job.cursor else job.memo, most)
        if job.kind == INDEX and link_kind(url) == LinkKind.HOME:
            reply.meta["sitemaps"] = list(self.polite.robots(reply.url).sitemaps)
        return reply

    def parse(self, job: Job, reply: Reply) -> Page:
        page = Page()
        if reply.status == 304:
            return page
        if reply.ok and job.kind == INDEX:
            self._read_index(job, reply, page)
        elif reply.ok:
            self.read_page(job, reply, page)
        elif job.kind == INDEX and not job.cursor and not job.task.args["depth"]:
            raise Retry(f"HTTP {reply.status} from {reply.url}")  # the next run asks again
        elif not (job.cursor and reply.status == 404):  # some listings end so
            page.end(job.task.subject, *outcome_of(reply.status))
        if not job.cursor:
            # A page that gave nothing is read in full next time, so that its outcome stands.
            page.memo = {} if page.outcomes else validators(reply)
        return page

    def _read_index(self, job: Job, reply: Reply, page: Page) -> None:
        index = read_index(reply.body, reply.url, reply.headers.get("content-type", ""))
        if index.html is not None:
            self.read_listing(index, reply, page)
            if "sitemaps" in reply.meta:
                more = reply.meta["sitemaps"] + feed_links(index.html, reply.url)
                index.indexes = [Entry(url) for url in more]
        entries = list(self._eligible(index.pages))
        wanted = self.wanted(reply)
        for position, (entry, link) in enumerate(entries, job.collected):
            changed = entry.changed_at
            if (changed is None or changed >= wanted.since) and wanted.in_period(
                entry.published_at
            ):
                page.found.append(link.story_id)
                page.add("listings", self._listing_row(job, entry, link) | {"position": position})
        if not (entries or index.indexes or page.tables or job.cursor or job.task.args["depth"]):
            page.end(job.task.subject, "no_links", "it lists no page that the recipe would visit")

        depth = job.task.args["depth"] + 1
        recent = [e for e in index.indexes if e.changed_at is None or e.changed_at >= wanted.since]
        recent.sort(key=lambda entry: entry.changed_at or _LONG_AGO, reverse=True)
        page.tasks = [
            Task(INDEX, entry.url, job.task.args | {"depth": depth}, self.choice)
            for entry in recent[:MAX_SITEMAPS]
            if depth <= MAX_INDEX_DEPTH
            and (index.html is not None or site(entry.url) == site(reply.url))
            and not _NOT_ARTICLES(entry.url.rpartition("/")[2])
        ]
        dates = [entry.published_at for entry in index.pages if entry.published_at]
        if index.following and entries and not (dates and max(dates) < wanted.since):
            if job.pages + 1 < self.options.max_listing_pages:
                page.cursor = index.following
            else:
                page.cut = "max_listing_pages"

    def _eligible(self, entries: list[Entry]) -> Iterator[tuple[Entry, Link]]:
        include, exclude = self.options.include, self.options.exclude
        for entry in entries:
            if include and not any(part in entry.url for part in include):
                continue
            if any(part in entry.url for part in exclude):
                continue
            if (link := read_link(entry.url)).kind in self.visited_kinds:
                yield entry, link

    def _listing_row(self, job: Job, entry: Entry, link: Link) -> dict[str, object]:
        return entry._asdict() | {
            "source": self.name,
            "story_id": link.story_id,
            "host": link.host,
            "start": job.task.args["start"],
            "choice": self.choice,
        }
