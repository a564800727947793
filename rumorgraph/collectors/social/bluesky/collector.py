"""Bluesky's requests, and what their replies say."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from rumorgraph.collectors.base import Context, Job, Page, Task
from rumorgraph.collectors.http import Reply, retrying
from rumorgraph.collectors.payloads import Json, count, dig, items, listed
from rumorgraph.collectors.social.bluesky import lookups, repos, search
from rumorgraph.collectors.social.bluesky.login import Login
from rumorgraph.collectors.social.bluesky.options import BlueskyOptions
from rumorgraph.collectors.social.bluesky.records import (
    PREFIX,
    add_post,
    add_user,
    bare,
    named_in,
    repost_row,
)
from rumorgraph.collectors.social.bluesky.xrpc import answer
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.collectors.web.dates import read_date
from rumorgraph.store import Database

THREAD_DEPTH = 100  # each level nests the JSON twice, and parsers have limits

_SEARCHES = ("shares", "terms")
_LISTS = {  # kind -> the method, the parameter that takes the subject, and the reply's list
    "quotes": ("app.bsky.feed.getQuotes", "uri", "posts"),
    "reposts": ("app.bsky.feed.getRepostedBy", "uri", "repostedBy"),
    "follows": ("app.bsky.graph.getFollows", "actor", "follows"),
    "timeline": ("app.bsky.feed.getAuthorFeed", "actor", "feed"),
}


class Bluesky(Platform[BlueskyOptions]):
    Options = BlueskyOptions
    abilities = frozenset({*_SEARCHES, *_LISTS, *lookups.KINDS, "replies"})
    batch_sizes: ClassVar = dict.fromkeys(lookups.KINDS, 25)
    page_sizes: ClassVar = {"replies": 10_000}
    relations = 30
    requests_per_reposter = 2

    def __init__(self, name: str, options: BlueskyOptions, context: Context) -> None:
        super().__init__(name, options, context)
        self.login = Login(options, self.http)

    def check_credentials(self) -> None:
        retrying(self.context.recipe.collect, "log in to Bluesky", self.login.session)

    def rate(self, kind: str) -> float | None:
        return 3000 / 300 if kind in _SEARCHES else None  # the AppView publishes no limit

    def details(self, db: Database) -> Iterable[Task]:
        return repos.tasks(db) if self.options.repost_times else ()

    def fits(self, tasks: Sequence[Task]) -> bool:
        return super().fits(tasks) and not (lookups.alone(tasks[0]) or lookups.alone(tasks[-1]))

    def lane(self, job: Job) -> str:
        if job.kind == repos.KIND:
            return str(job.cursor["pds"]) if job.cursor else "directory"
        return "search" if job.kind in _SEARCHES else "appview"

    def fetch(self, job: Job) -> Reply:
        if job.kind in _SEARCHES:
            return self.login.get(search.METHOD, search.params(job), self.options.search_interval)
        if job.kind == repos.KIND:
            return repos.fetch(job, self.options, self.http)
        method, params = self._query(job)
        return self.http.get(f"{self.options.appview}/xrpc/{method}", params=params)

    def parse(self, job: Job, reply: Reply) -> Page:
        if job.kind in _SEARCHES:
            return search.parse(job, reply)
        if job.kind == repos.KIND:
            return repos.parse(job, reply, self.options, self.http)
        if job.kind in lookups.KINDS:
            return lookups.parse(job, reply)
        body = answer(reply)
        if job.kind == "replies":
            return _thread(job, body["thread"])
        if "among" in job.task.args:
            return self._relationships(job, body["relationships"])
        return _listing(job, body)

    def named_in(self, job: Job, reply: Reply) -> set[str]:
        return {*job.subjects, *named_in(reply.body)}

    def _query(self, job: Job) -> tuple[str, dict[str, Any]]:
        subject = bare(job.task.subject)
        if job.kind in lookups.KINDS:
            return lookups.query(job)
        if job.kind == "replies":
            params = {"uri": subject, "depth": THREAD_DEPTH, "parentHeight": 0}
            return "app.bsky.feed.getPostThread", params
        if "among" in job.task.args:
            others = [bare(other) for other in self._others(job)]
            return "app.bsky.graph.getRelationships", {"actor": subject, "others": others}
        method, name, _ = _LISTS[job.kind]
        return method, {name: subject, "limit": job.page_size(100), "cursor": job.cursor}

    def _others(self, job: Job) -> list[str]:
        return list(job.task.args["among"][job.collected : job.collected + self.relations])

    def _relationships(self, job: Job, found: list[Json]) -> Page:
        user = job.task.subject
        page = Page(found=self._others(job))
        for each in listed(found):
            with page.item():
                if each.get("following"):
                    page.follow(user, PREFIX + each["did"])
                if each.get("followedBy"):
                    page.follow(PREFIX + each["did"], user)
        if (done := job.collected + len(page.found)) < len(job.task.args["among"]):
            page.cursor = done
        return page


def _thread(job: Job, top: Json) -> Page:
    page = Page()
    if "post" not in top:
        page.end(job.task.subject, "protected" if top.get("blocked") else "not_found")
        return page
    add_post(page, top["post"])
    waiting = list(listed(top.get("replies") or []))
    page.reported = count(top["post"].get("replyCount")) or 0
    while waiting:
        node = waiting.pop()
        waiting += (below := items(dig(node, "replies")))
        with page.item():
            if "post" not in node:  # deleted or blocked
                continue
            page.found.append(post := add_post(page, node["post"]))
            total = count(node["post"].get("replyCount")) or 0
            # Where the server cuts the depth, it leaves `replies` out or empty.
            if total and not below:
                page.tasks.append(Task("replies", post, {"total": total}, job.task.part))
            else:
                page.reported += total
    return page


def _listing(job: Job, body: Json) -> Page:
    page = Page(cursor=body.get("cursor") or None)
    for item in listed(body[_LISTS[job.kind][2]]):
        with page.item():
            page.found.append(_add_listed(page, job, item))
    return page


def _add_listed(page: Page, job: Job, item: Json) -> str:
    subject = job.task.subject
    if job.kind == "quotes":
        return add_post(page, item)
    if job.kind == "reposts":
        page.add("posts", row := repost_row(subject, add_user(page, item)))
        return str(row["post_id"])
    if job.kind == "follows":
        page.follow(subject, followee := PREFIX + item["did"])
        return str(followee)
    post = add_post(page, item["post"])
    if str(dig(item, "reason", "$type")).endswith("#reasonRepost"):
        at = read_date(item["reason"].get("indexedAt"))
        page.add("posts", repost_row(post, subject) | {"created_at": at})
    return post
