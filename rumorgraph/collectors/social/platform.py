"""What all platforms share. A platform only makes requests and turns replies into rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import ClassVar, TypeVar

from rumorgraph.collectors.base import Collector, Context, Job, Page, Scope, Task
from rumorgraph.collectors.http import Reply
from rumorgraph.collectors.page import Row
from rumorgraph.collectors.social.changes import compare_list, keep_changes
from rumorgraph.collectors.social.options import PaidOptions, PlatformOptions
from rumorgraph.store import Database
from rumorgraph.store.tasks.work import CHECKS
from rumorgraph.urls import canonical_url

OptionsT = TypeVar("OptionsT", bound=PlatformOptions)

# The recipe's switch for each kind of task that has one.
_SWITCHES = {
    "replies": "replies",
    "quotes": "quotes",
    "reposts": "reposts",
    "profile": "profiles",
    "follows": "follows",
    "timeline": "timelines",
}


class Platform(Collector[OptionsT]):
    """docs/collecting.md lists the kinds of task and their arguments."""

    Options: ClassVar[type[PlatformOptions]] = PlatformOptions
    abilities: ClassVar[frozenset[str]] = frozenset()  # the kinds of task that it can do
    page_sizes: ClassVar[Mapping[str, int]] = {}  # kind -> items on a full page, if not 100
    requests_per_reposter: ClassVar[int] = 0  # what `details` takes, for estimates
    relations: ClassVar[int] = 0  # how many accounts one request can test for follows, if any

    def __init__(self, name: str, options: OptionsT, context: Context) -> None:
        super().__init__(name, options, context)
        self.prefix = f"{name}:"
        self.stories_at: dict[str, list[str]] = {}  # canonical URL -> the wanted stories there
        self._stories_of: dict[str, list[str]] = {}  # a post, as asked for -> the stories it is
        self._named: set[str] = set()  # posts that are stories without any search

    def post_of(self, story_id: str, url: str | None, post_id: str | None) -> str | None:
        """What to ask for, if the story is a post on this platform."""
        return post_id if post_id and post_id.startswith(self.prefix) else None

    def price(self, kind: str) -> tuple[float, float]:
        """Dollars for a request of this kind, and for each item that it returns."""
        return 0.0, 0.0

    def rate(self, kind: str) -> float | None:
        """The requests a second that the platform publishes as its limit, for estimates."""
        return None

    def details(self, db: Database) -> Iterable[Task]:
        """Tasks of the platform's own, planned once the table `cascade` has stopped growing."""
        return ()

    def named_in(self, job: Job, reply: Reply) -> set[str]:
        """The users and posts in a reply beyond those in its rows, so that `forget` finds it."""
        return set()

    @property
    def paid(self) -> bool:
        return isinstance(self.options, PaidOptions)

    def does(self, kind: str) -> bool:
        """Whether the platform can do it, and the recipe wants it."""
        return kind in self.abilities and getattr(self.options, _SWITCHES.get(kind, ""), True)

    def budget(self) -> tuple[float | None, float | None]:
        if isinstance(self.options, PaidOptions):
            return self.options.budget, self.options.monthly_budget
        return None, None

    def prepare(self, db: Database) -> None:
        at, of = defaultdict(list), defaultdict(list)
        for story, urls in db.execute(
            """SELECT story_id, list_distinct(
                   [any_value(stories.url), any_value(canonical_url)] || list(appearances.url))
               FROM stories SEMI JOIN selected_stories USING (story_id)
               LEFT JOIN appearances USING (story_id) GROUP BY ALL ORDER BY story_id"""
        ).fetchall():
            for url in set(map(canonical_url, urls)):
                at[url].append(story)
        self._named = set()
        for story, url, post, discovery in db.execute(
            "SELECT story_id, url, post_id, discovery FROM stories"
            " WHERE post_id IS NOT NULL OR kind = 'post' OR NOT starts_with(story_id, 'web:')"
        ).fetchall():
            if subject := self.post_of(story, url, post):
                if discovery != "import":
                    of[subject].append(story)
                if discovery != "search":
                    self._named.add(subject)
        self.stories_at, self._stories_of = dict(at), dict(of)

    def plan(self, db: Database, scope: Scope) -> Iterable[Task]:
        from rumorgraph.collectors.social.planning.stages import plan

        return plan(self, db, scope)

    def conclude(self, db: Database, scope: Scope) -> Page:
        from rumorgraph.collectors.social.planning.concluding import conclude

        return conclude(self, db, scope) if scope.stage in ("posts", "restore") else Page()

    def read(self, job: Job, reply: Reply) -> Page:
        page = super().read(job, reply)
        if job.kind in CHECKS:
            keep_changes(job, page)
        else:
            self._place(job, page)
        if not page.empty:
            page.dropped |= self.named_in(job, reply)
        return page

    def _place(self, job: Job, page: Page) -> None:
        """Work out which stories the page's posts are, or belong to."""
        posts = {
            row["post_id"]: row for row in page.rows.get("posts", ()) if not row.get("deleted")
        }
        sought = {t.args["canonical"]: t.subject for t in job.tasks if job.kind == "shares"}
        carried = {post: self.carried(row, sought) for post, row in posts.items()}
        if job.kind == "shares":
            self._recheck(job, page, carried)
        elif job.kind == "terms":
            self._propose(job, page, posts)
        elif job.kind == "post":
            self._describe(job, page, posts)
        compare_list(job, page)
        shares = [
            {"story_id": story, "post_id": row["post_id"]}
            for row in page.rows.get("posts", ())
            for story in carried.get(row["post_id"], ())
        ]
        page.add("shares", shares)

    def carried(self, post: Row, sought: Mapping[str, str]) -> set[str]:
        """The stories that a post links to, among those wanted and those `sought`, by URL."""
        stories: set[str] = set()
        for url in map(canonical_url, post.get("urls") or ()):
            stories.update(self.stories_at.get(url, ()), [sought[url]] if url in sought else ())
        return stories

    def _recheck(self, job: Job, page: Page, carried: Mapping[str, set[str]]) -> None:
        """Search matches loosely, so only a hit's own links say whose share it is."""
        page.collected = Counter(story for hit in page.found for story in carried.get(hit, ()))
        posts = page.rows.get("posts", [])
        strays = {hit for hit in page.found if not carried.get(hit)}
        # A repost or a quote can be a hit for its parent's link.
        strays -= {row["post_id"] for row in posts if carried.get(row.get("parent_id") or "")}
        if strays:
            page.skipped["search hits that do not link to the story"] += len(strays)
            page.drop(strays)

    def _propose(self, job: Job, page: Page, posts: Mapping[str, Row]) -> None:
        """Hits for a claim's terms are candidates; the labeler decides which are its stories."""
        for hit in page.found:
            post = posts.get(hit)
            if post and post.get("text") and post.get("kind") in ("post", "quote"):
                if hit not in self._named:
                    page.add("stories", _as_story(hit, post) | {"discovery": "search"})
                found = {"claim_id": job.task.subject, "story_id": hit, "role": "search"}
                page.add("appearances", found)

    def _describe(self, job: Job, page: Page, posts: Mapping[str, Row]) -> None:
        page.collected = {}
        for subject in job.subjects:
            if post := posts.get(page.aliases.get(subject, subject)):
                page.collected[subject] = 1
                for story in self._stories_of.get(subject, ()):
                    page.add("stories", _as_story(story, post))
            elif page.cursor is None and subject not in page.outcomes:
                page.end(subject, "not_found")


def _as_story(story: str, post: Row) -> Row:
    return {
        "story_id": story,
        "kind": "post",
        "post_id": post["post_id"],
        "text": post.get("text"),
        "language": post.get("language"),
        "links": post.get("urls"),
        "published_at": post.get("created_at"),
    }
