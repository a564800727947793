"""The crawler for any fact-checker's site."""

from collections.abc import Sequence

from pydantic import Field

from rumorgraph.collectors.base import Job, Page
from rumorgraph.collectors.factchecks.pages import page_rulings
from rumorgraph.collectors.factchecks.rules import SiteRule
from rumorgraph.collectors.factchecks.sources.walking import Walker, WalkOptions
from rumorgraph.collectors.http import Reply
from rumorgraph.collectors.web.indexes import Entry, Index
from rumorgraph.collectors.web.parsing import parse_html
from rumorgraph.recipe.values import WebAddress
from rumorgraph.urls import LinkKind, canonical_url, host


class CrawlOptions(WalkOptions):
    start: tuple[WebAddress, ...] = Field(min_length=1)
    """Sitemaps, RSS or Atom feeds, listing pages or home pages, of any number of sites."""
    rules: tuple[SiteRule, ...] = ()
    """Where rulings stand in pages without ClaimReview."""


class Crawl(Walker[CrawlOptions]):
    Options = CrawlOptions
    visit = "factcheck"
    renewed = frozenset({"index", "factcheck"})  # rulings get corrected
    visited_kinds = (LinkKind.PAGE, LinkKind.FACTCHECK)
    order = "changed_at DESC NULLS LAST, position"

    def starts(self) -> Sequence[str]:
        return self.options.start

    def read_page(self, job: Job, reply: Reply, page: Page) -> None:
        root = parse_html(reply.body, reply.headers.get("content-type", ""))
        rulings = page_rulings(root, reply.url, self.options.rules)
        if not any(ruling.rated for ruling in rulings):
            page.end(job.task.subject, "no_verdict", "no ClaimReview, and no site rule fits")
        self.add_rulings(page, reply, rulings, whole=all(ruling.page_read for ruling in rulings))

    def read_listing(self, index: Index, reply: Reply, page: Page) -> None:
        """Where a listing shows rulings, they tell which links are fact-checks, and of when."""
        assert index.html is not None
        rulings = page_rulings(index.html, reply.url, self.options.rules)
        self.add_rulings(page, reply, rulings)
        here = canonical_url(reply.url)
        linked = [
            Entry(ruling.url, ruling.published_at, ruling.published_at)
            for ruling in rulings
            if ruling.url and host(ruling.url) == host(here) and canonical_url(ruling.url) != here
        ]
        if len(linked) > 1:
            index.pages = linked


class PolitiFactOptions(CrawlOptions):
    start: tuple[WebAddress, ...] = ("https://www.politifact.com/factchecks/list/",)
    """Its list of rulings. Add `?ruling=true` for the rare class alone."""
    include: tuple[str, ...] = ("/factchecks/20",)
    """Visit only pages whose address contains one of these."""


class PolitiFact(Crawl):
    Options = PolitiFactOptions


class SnopesOptions(CrawlOptions):
    start: tuple[WebAddress, ...] = ("https://www.snopes.com/fact-check/",)
    """Its list of fact-checks."""
    include: tuple[str, ...] = ("/fact-check/",)
    """Visit only pages whose address contains one of these."""
    exclude: tuple[str, ...] = ("/fact-check/rating/", "/fact-check/category/")
    """Never visit pages whose address contains one of these."""


class Snopes(Crawl):
    Options = SnopesOptions
