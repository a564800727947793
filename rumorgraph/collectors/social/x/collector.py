"""X's requests, with what each can cost."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from rumorgraph.collectors.base import Context, Job, Page, Task
from rumorgraph.collectors.http import Reply, retrying
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.collectors.social.x import compliance, counts, queries, replies, windows
from rumorgraph.collectors.social.x.client import Client
from rumorgraph.collectors.social.x.options import XOptions
from rumorgraph.errors import ServiceError

# Requests in 15 minutes, as X publishes them for an app. Collecting obeys the headers instead.
_LIMITS = {"post": 3500, "timeline": 10_000, "reposts": 75, "quotes": 75}
_BARE = "X sent posts without the fields that were asked for, and charges for them."
_UNEXPANDED = ("profile", "follows", queries.VERSIONS)
_USUAL_LIMIT, _RECENT_SEARCH_LIMIT = 300, 450


class X(Platform[XOptions]):
    Options = XOptions
    abilities = frozenset(
        {"count", *queries.SEARCHES, *queries.LOOKUPS, *queries.LISTS, *compliance.CHECKS}
    )
    batch_sizes: ClassVar = dict.fromkeys(queries.LOOKUPS, 100) | dict.fromkeys(
        compliance.CHECKS, 500_000
    )
    page_sizes: ClassVar = dict.fromkeys(queries.SEARCHES, 500) | {"follows": 1000}

    def __init__(self, name: str, options: XOptions, context: Context) -> None:
        super().__init__(name, options, context)
        self.client = Client(self.http, options)
        self._fields_ignored = False

    def check_credentials(self) -> None:
        # This call returns nothing that is sold. Only a refused token is held against it.
        with suppress(ServiceError):
            retrying(
                self.context.recipe.collect, "reach X", lambda: self.client.call("/2/usage/tweets")
            )

    def price(self, kind: str) -> tuple[float, float]:
        options = self.options
        if kind == "count":
            return options.count_cost * (counts.PAGES if options.archive else 1), 0.0
        if kind in compliance.CHECKS:
            return 0.0, 0.0
        if kind in ("profile", "follows"):
            return 0.0, options.user_price
        if kind == queries.VERSIONS:
            return 0.0, options.post_price
        with_author = options.profiles or options.vocabulary == "posts"
        return 0.0, options.post_price + options.user_price * with_author

    def cost(self, job: Job) -> float:
        options = self.options
        if counts.is_counting(job):
            return options.count_cost
        if job.kind in compliance.CHECKS:
            return 0.0
        each = self.price(job.kind)[1]
        if options.vocabulary == "posts" and job.kind not in _UNEXPANDED:
            each += 2 * options.post_price  # a post can answer one and quote another
        return queries.page_size(job, options) * each

    def rate(self, kind: str) -> float:
        recent = kind in queries.SEARCHES and not self.options.archive
        return _LIMITS.get(kind, _RECENT_SEARCH_LIMIT if recent else _USUAL_LIMIT) / 900

    def fits(self, tasks: Sequence[Task]) -> bool:
        if tasks[0].kind in ("shares", "replies"):
            return queries.packable(tasks, self.options)
        return super().fits(tasks)

    def lane(self, job: Job) -> str:
        return "search" if job.kind in queries.SEARCHES else job.kind

    def fetch(self, job: Job) -> Reply:
        if job.kind in compliance.CHECKS:
            return compliance.fetch(self.client, job)
        if self._fields_ignored:
            raise replies.wrong_vocabulary(self.options, _BARE)
        dated = job.kind in ("count", *queries.SEARCHES)
        window = windows.window(job, self.options.archive) if dated else {}
        reply = self.client.call(*queries.request(job, self.options, window))
        reply.meta["window"] = window
        return reply

    def parse(self, job: Job, reply: Reply) -> Page:
        if job.kind in compliance.CHECKS:
            return compliance.parse(job, reply)
        page = replies.read(job, reply, self.options)
        posts = [row for row in page.rows.get("posts", ()) if not row.get("deleted")]
        if reply.meta and posts and not any(row["user_id"] for row in posts):
            # This page has been paid for, so it is booked; the next request stops the run.
            self._fields_ignored = True
            return Page(cost=page.cost, outcomes=dict.fromkeys(job.subjects, ("failed", _BARE)))
        if job.kind == "replies":
            page.collected = replies.replies_by_subject(job, page)
            page.tasks += _deeper(job, page)
        return page

    def read(self, job: Job, reply: Reply) -> Page:
        page = super().read(job, reply)
        if len(job.tasks) > 1 and page.found and page.cursor and "oldest" in page.cursor:
            page.tasks += _apart(job, page)
            page.cursor = None
        return page


def _apart(job: Job, page: Page) -> list[Task]:
    """Searches that overflow a shared page go on alone, so that each keeps to its own limit."""
    return [
        replace(
            task,
            args=task.args | {"until_id": page.cursor["oldest"]},
            part=f"{task.part} alone",
            limit=task.limit and max(task.limit - (page.collected or {}).get(task.subject, 0), 1),
        )
        for task in job.tasks
    ]


def _deeper(job: Job, page: Page) -> list[Task]:
    """Below a post that is itself a reply, X gives one level at a time."""
    branches = {task.subject: task for task in job.tasks if not queries.is_root(task)}
    return [
        replace(
            task,
            subject=row["post_id"],
            args={
                "created_at": row["created_at"].isoformat(),
                "root_id": row["root_id"],
                "total": row["reply_count"],
            },
            limit=task.limit and min(task.limit, row["reply_count"]),
            reported=row["reply_count"],
        )
        for row in page.rows.get("posts", ())
        if (task := branches.get(row["parent_id"])) and row["reply_count"]
    ]
