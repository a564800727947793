"""Candidates for control stories: what outlets that the user trusts published in the period."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import Field

from rumorgraph.collectors.base import Job, Page, Scope
from rumorgraph.collectors.factchecks.candidates import CONTROL, story_row
from rumorgraph.collectors.factchecks.sources.walking import Listed, Walker, WalkOptions
from rumorgraph.collectors.http import Reply
from rumorgraph.recipe.values import WebAddress
from rumorgraph.store import Database
from rumorgraph.urls import LinkKind, read_link

_NOT_REPORTING = (
    "opinion opinions commentisfree editorial letters satire humor sponsored horoscopes"
)


class ControlOptions(WalkOptions):
    outlets: tuple[WebAddress, ...] = Field(min_length=1)
    """Feeds, sitemaps or home pages of outlets whose reporting is presumed true."""
    exclude: tuple[str, ...] = tuple(f"/{section}/" for section in _NOT_REPORTING.split())
    """Never take pages whose address contains one of these."""
    max_pages: int = Field(default=500, ge=1)
    """The most candidates from each host, drawn evenly from the period."""


class Controls(Walker[ControlOptions]):
    Options = ControlOptions
    visit = "control"
    renewed = frozenset({"index"})
    visited_kinds = (LinkKind.PAGE,)
    order = "md5(story_id)"  # the newest would all be from one week, and time would give the class

    def starts(self) -> Sequence[str]:
        return self.options.outlets

    def to_visit(self, listed: Listed) -> bool:
        """Matching needs a title and a date, which feeds have and most sitemaps lack."""
        return not (listed.title and listed.published_at)

    def read_page(self, job: Job, reply: Reply, page: Page) -> None:
        from rumorgraph.collectors.stories.articles import NoArticle, read_article

        url = job.task.subject
        try:
            article = read_article(reply, url, reply.url)
        except NoArticle as refusal:
            page.end(url, refusal.outcome, refusal.detail)
            return
        published = article["published_at"]
        if published and self.wanted(reply).in_period(published):
            self._name(page, url, article["title"], published)
            page.add("stories", article | {"story_id": read_link(url).story_id})
        else:
            page.skipped["control that is undated or outside the recipe's period"] += 1

    def conclude(self, db: Database, scope: Scope) -> Page:
        page = Page()
        known = {key for (key,) in db.execute("SELECT story_id FROM stories").fetchall()}
        for listed in self.listed(db):
            if not self.to_visit(listed) and listed.story_id not in known:
                self._name(page, listed.url, listed.title, listed.published_at)
        return page

    def _name(self, page: Page, url: str, title: str | None, published: datetime | None) -> None:
        row = story_row(read_link(url), CONTROL)
        page.add("stories", row | {"title": title, "published_at": published})
