"""Reddit's requests, and what their replies say."""

import threading
from contextlib import nullcontext
from datetime import datetime
from typing import Any, ClassVar
from urllib.parse import quote

from rumorgraph.collectors.base import Context, Job, Page
from rumorgraph.collectors.http import Refused, Reply, retrying
from rumorgraph.collectors.payloads import Json, listed, texts_under
from rumorgraph.collectors.social.options import PlatformOptions
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.collectors.social.reddit import threads
from rumorgraph.collectors.social.reddit.login import Login
from rumorgraph.collectors.social.reddit.rows import PREFIX, USER, add_account, add_thing
from rumorgraph.errors import CredentialsError
from rumorgraph.recipe.values import Origin

_BY_ID = ("post", "check")
_PROFILES = ("profile", "check_users")
_POSTS = ("t1_", "t3_")
_LONGEST_LISTING = 1000


class RedditOptions(PlatformOptions):
    api: Origin = "https://oauth.reddit.com"
    """Where the API is."""
    login: Origin = "https://www.reddit.com"
    """Where tokens are issued."""


class Reddit(Platform[RedditOptions]):
    Options = RedditOptions
    abilities = frozenset({*_BY_ID, "shares", "terms", "replies", "quotes", *_PROFILES, "timeline"})
    batch_sizes: ClassVar = dict.fromkeys(_BY_ID, 100)
    page_sizes: ClassVar = {"replies": threads.PAGE, "profile": 1}

    def __init__(self, name: str, options: RedditOptions, context: Context) -> None:
        super().__init__(name, options, context)
        self.login = Login(self.http, options.login)
        self._expanding = threading.Lock()  # Reddit allows one call for more comments at a time

    def check_credentials(self) -> None:
        retrying(self.context.recipe.collect, "log in to Reddit", self.login.token)

    def rate(self, kind: str) -> float:
        return 100 / 60

    def lane(self, job: Job) -> str:
        return "api"

    def fetch(self, job: Job) -> Reply:
        path, params = threads.request(job) if job.kind == "replies" else _request(job)
        token = None
        for _ in range(2):
            token = self.login.token(refused=token)
            with self._expanding if path == threads.MORE else nullcontext():
                reply = self.http.get(
                    self.options.api + path,
                    params=params | {"raw_json": 1},  # or text comes with HTML escapes
                    headers=self.login.headers(),
                    auth={"Authorization": f"Bearer {token}"},
                )
            if reply.status != 401:
                return reply
        raise CredentialsError("Reddit refuses the tokens that it issues. Is your app approved?")

    def parse(self, job: Job, reply: Reply) -> Page:
        body = reply.json()  # a proxy's page is no evidence, whatever its status
        if job.kind in _PROFILES and reply.status in (200, 404):
            return _profile(job.task.subject, body["data"] if reply.ok else None)
        if not reply.ok:
            outcome = {403: "protected", 404: "not_found"}.get(reply.status, "failed")
            raise Refused(outcome, f"HTTP {reply.status}")
        if job.kind == "replies":
            return threads.parse(job, body)
        return _listing(job, (body[1] if job.kind == "quotes" else body)["data"])

    def named_in(self, job: Job, reply: Reply) -> set[str]:
        """A crosspost also holds the whole of its original."""
        posts = {PREFIX + name for name in texts_under("name", reply.body) if name[:3] in _POSTS}
        return posts | {USER + name for name in texts_under("author", reply.body)}


def _spellings(job: Job) -> list[str]:
    """Reddit matches a link much as it was written, so each known spelling is asked for."""
    return list(dict.fromkeys([job.task.args["url"], job.task.args["canonical"]]))


def _request(job: Job) -> tuple[str, dict[str, Any]]:
    cursor, subject = job.cursor or {}, job.task.subject
    paging = {"limit": job.page_size(100), "after": cursor.get("after")}
    match job.kind:
        case "shares":
            return "/api/info", {"url": _spellings(job)[cursor.get("spelling", 0)], **paging}
        case "terms":
            query = " ".join('"{}"'.format(t.replace('"', "")) for t in job.task.args["terms"])
            return "/search", {"q": query, "type": "link", "sort": "relevance", **paging}
        case "post" | "check":
            return "/api/info", {"id": ",".join(name.removeprefix(PREFIX) for name in job.subjects)}
        case "quotes":
            return f"/duplicates/{threads.short(subject)}", {"crossposts_only": "true", **paging}
    user = f"/user/{quote(subject.removeprefix(USER), safe='')}"
    return (f"{user}/about", {}) if job.kind in _PROFILES else (f"{user}/overview", paging)


def _profile(user_id: str, data: Json | None) -> Page:
    page = Page()
    if data is None or data.get("is_suspended"):
        page.end(user_id, "deleted" if data is None else "suspended")
        page.remove("users", user_id=user_id)
    else:
        add_account(page, user_id, data)
        page.found = [user_id]
    return page


def _listing(job: Job, listing: Json) -> Page:
    page, cursor = Page(), job.cursor or {}
    for child in listed(listing["children"]):
        with page.item():
            if not _belongs(job, data := child["data"]):
                continue
            if post := add_thing(page, data):
                page.found.append(post)
            elif job.kind in _BY_ID:
                page.end(PREFIX + data["name"], "deleted")
    if job.kind in _BY_ID:  # silence is no deletion: its subreddit may have gone private
        for subject in set(job.subjects) - {*page.found, *page.outcomes}:
            page.end(subject, "not_found")
        return page
    spelling = cursor.get("spelling", 0)
    if listing["after"]:
        page.cursor = {"spelling": spelling, "after": listing["after"]}
    elif job.kind == "shares" and spelling + 1 < len(_spellings(job)):
        page.cursor = {"spelling": spelling + 1}
    elif job.collected + len(page.found) >= _LONGEST_LISTING * 0.95:
        page.cut = f"Reddit's listings end at about {_LONGEST_LISTING} items"
    return page


def _belongs(job: Job, data: Json) -> bool:
    if job.kind == "quotes":  # "duplicates" can also be other posts of the same link
        return PREFIX + str(data.get("crosspost_parent")) == job.task.subject
    if job.kind == "terms":  # search takes no dates
        since, until = (datetime.fromisoformat(job.task.args[key]) for key in ("since", "until"))
        return bool(since.timestamp() <= data["created_utc"] < until.timestamp())
    return True
