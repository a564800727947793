"""Bluesky's requests, and what their replies say."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from rumorgraph.collectors.base import Context, Job, Page, Task
from rumorgraph.collectors.http import Reply, retrying
from rumorgraph.collectors.social.bluesky import lookups, repos, search
from rumorgraph.collectors.social.bluesky.login import Login
from rumorgraph.collectors.social.bluesky.options import BlueskyOptions
from rumorgraph.collectors.social.bluesky.records import (
    PREFIX,
    Json,
    add_post,
    add_user,
    bare,
    dig,
    moment,
    named_in,
    repost_row,
)
from rumorgraph.collectors.social.bluesky.xrpc import answer
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.store import Database

THREAD_DEPTH = 100  # each level nests the JSON twice, and parsers have limits

_SEARCHES = ("shares", "terms")
_LISTS = {  # kind -> the method, and the parameter that takes the subject
    "quotes": ("app.bsky.feed.getQuotes", "uri"),
    "reposts": ("app.bsky.feed.getRepostedBy", "uri"),
    "follows": ("app.bsky.graph.getFollows", "actor"),
    "timeline": ("app.bsky.feed.getAuthorFeed", "actor"),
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

    def read(self, job: Job, reply: Reply) -> Page:
        page = super().read(job, reply)
        if not page.empty:
            page.dropped |= {*job.subjects, *named_in(reply.body)}
        return page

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
        method, name = _LISTS[job.kind]
        return method, {name: subject, "limit": job.page_size(100), "cursor": job.cursor}

    def _others(self, job: Job) -> list[str]:
        return list(job.task.args["among"][job.collected : job.collected + self.relations])

    def _relationships(self, job: Job, found: list[Json]) -> Page:
        user = job.task.subject
        page = Page(found=self._others(job))
        for each in found:
            other = PREFIX + each.get("did", "")
            for key, pair in (("following", (user, other)), ("followedBy", (other, user))):
                if each.get(key):
                    page.add("follows", {"follower_id": pair[0], "followee_id": pair[1]})
        if (done := job.collected + len(page.found)) < len(job.task.args["among"]):
            page.cursor = done
        return page


def _thread(job: Job, top: Json) -> Page:
    page = Page()
    if "post" not in top:
        page.end(job.task.subject, "protected" if top.get("blocked") else "not_found")
        return page
    add_post(page, top["post"])
    waiting = list(top.get("replies") or ())
    page.reported = top["post"].get("replyCount") or 0
    while waiting:
        node = waiting.pop()
        if "post" not in node:  # deleted or blocked
            continue
        page.found.append(post := add_post(page, node["post"]))
        waiting += node.get("replies") or ()
        count = node["post"].get("replyCount") or 0
        # Where the server cuts the depth, it leaves `replies` out or empty.
        if count and not node.get("replies"):
            page.tasks.append(Task("replies", post, {"total": count}, job.task.part))
        else:
            page.reported += count
    return page


def _listing(job: Job, body: Json) -> Page:
    subject = job.task.subject
    page = Page(cursor=body.get("cursor") or None)
    if job.kind == "quotes":
        page.found = [add_post(page, view) for view in body["posts"]]
    elif job.kind == "reposts":
        rows = [repost_row(subject, add_user(page, view)) for view in body["repostedBy"]]
        page.add("posts", rows)
        page.found = [row["post_id"] for row in rows]
    elif job.kind == "follows":
        page.found = [PREFIX + view["did"] for view in body["follows"]]
        page.add("follows", [{"follower_id": subject, "followee_id": to} for to in page.found])
    else:
        for item in body["feed"]:
            page.found.append(post := add_post(page, item["post"]))
            if str(dig(item, "reason", "$type")).endswith("#reasonRepost"):
                at = moment(item["reason"].get("indexedAt"))
                page.add("posts", repost_row(post, subject) | {"created_at": at})
    return page
