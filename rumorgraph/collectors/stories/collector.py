"""The collector of stories' pages."""

from collections.abc import Iterable
from functools import cached_property

from rumorgraph.collectors.base import Collector, Job, Page, Scope, Task
from rumorgraph.collectors.http import Reply
from rumorgraph.collectors.stories import following, wayback
from rumorgraph.collectors.stories.moves import looks_shortened
from rumorgraph.collectors.stories.planning import ARCHIVE, IMAGE, LINK, REVIEW, plan_pages
from rumorgraph.collectors.web.markup import MAX_PAGE_BYTES
from rumorgraph.collectors.web.polite import Polite, outcome_of
from rumorgraph.recipe import Section
from rumorgraph.recipe.claims import StorySettings
from rumorgraph.store import Database
from rumorgraph.urls import LinkKind, host, link_kind, read_link

MAX_IMAGE_BYTES = 5 << 20

_BARRED = """
    SELECT claim_id, story_id, role FROM appearances
    WHERE story_id IN (SELECT story_id FROM stories WHERE kind IN ('factcheck', 'profile'))
"""


class StoryPages(Collector[Section]):
    lane_width = 1
    attempts = 3  # many of these sites are gone for good

    @property
    def settings(self) -> StorySettings:
        return self.context.recipe.claims.stories

    @cached_property
    def polite(self) -> Polite:
        return Polite(self.context, self.settings.delay)

    def plan(self, db: Database, scope: Scope) -> Iterable[Task]:
        return plan_pages(db, self.context.recipe) if self.settings.fetch else []

    def lane(self, job: Job) -> str:
        return ARCHIVE if job.kind == ARCHIVE else host(_address(job)) or ""

    def fetch(self, job: Job) -> Reply:
        if job.kind == ARCHIVE:
            return wayback.fetch(job, self.polite, self.settings)
        url = _address(job)
        if job.kind != LINK:
            return self.polite.get(
                url, None, MAX_IMAGE_BYTES if job.kind == IMAGE else MAX_PAGE_BYTES
            )
        if link_kind(url) == LinkKind.SNAPSHOT:
            self.polite.check(url)
        # A shortener has no pages for robots.txt to protect: all that is read is the address.
        return self.polite.paced(url, self.settings.delay, follow=False, max_bytes=MAX_PAGE_BYTES)

    def parse(self, job: Job, reply: Reply) -> Page:
        readers = {
            ARCHIVE: wayback.parse,
            REVIEW: following.read_review,
            LINK: following.read_link_reply,
            IMAGE: _read_image,
        }
        return readers.get(job.kind, _read_page)(job, reply)

    def conclude(self, db: Database, scope: Scope) -> Page:
        """A page that proved to be no story loses its ties to claims, those made since included."""
        page = Page()
        for claim, story, role in db.execute(_BARRED).fetchall():
            page.remove("appearances", claim_id=claim, story_id=story, role=role)
        return page


def _address(job: Job) -> str:
    return job.cursor[1] if job.cursor else job.task.subject


def _read_page(job: Job, reply: Reply) -> Page:
    from rumorgraph.collectors.stories.articles import NoArticle, read_article

    page, url = Page(), job.task.subject
    shortened = bool(reply.history) and looks_shortened(read_link(url), read_link(reply.url))
    try:
        # A short link has no words of its own to compare with those of the page.
        article = read_article(reply, reply.url if shortened else url, reply.url)
    except NoArticle as refusal:
        if not (shortened and link_kind(reply.url) not in (LinkKind.PAGE, LinkKind.TOOL)):
            refusal.record(page, job)
            return page
    if shortened:
        page.add("stories", {"story_id": job.task.story, "kind": "link"})
        page.end(url, "short_link", f"it leads to {reply.url}")
    else:
        page.add("stories", article | {"story_id": job.task.story})
    return page


def _read_image(job: Job, reply: Reply) -> Page:
    page, content_type = Page(), reply.headers.get("content-type", "")
    if not reply.ok:
        page.end(job.task.subject, *outcome_of(reply.status))
    elif content_type.startswith("image/") and "svg" not in content_type and reply.body:
        page.add("images", {"story_id": job.task.story, "image": reply.body})
    else:
        page.end(job.task.subject, "not_an_image", content_type[:100])
    return page
