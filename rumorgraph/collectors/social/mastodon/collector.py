"""Mastodon's requests, all to the one server where the user has an account."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any, ClassVar

from pydantic import Field

from rumorgraph.collectors.base import Context, Job, Page, Task
from rumorgraph.collectors.http import Refused, Reply, credential, retrying
from rumorgraph.collectors.payloads import MALFORMED, Json, count, dig, listed, texts_under
from rumorgraph.collectors.social.mastodon import searches
from rumorgraph.collectors.social.mastodon.rows import (
    PREFIX,
    add_account,
    add_listed,
    add_status,
    is_public,
    local_id,
)
from rumorgraph.collectors.social.options import PlatformOptions
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.errors import CredentialsError
from rumorgraph.recipe.values import Origin, Variable
from rumorgraph.schema.ids import repost_id
from rumorgraph.store import Database

_PATHS = {  # kind -> the path, and the largest page
    "post": ("statuses/{}", None),
    "check": ("statuses/{}", None),
    "replies": ("statuses/{}/context", None),
    "quotes": ("statuses/{}/quotes", 40),
    "reposts": ("statuses/{}/reblogged_by", 80),
    "follows": ("accounts/{}/following", 80),
    "timeline": ("accounts/{}/statuses", 40),
}
_BY_ID = ("post", "check")
_KEYS = {"posts": "post_id", "users": "user_id"}
_BOOST = "repost_time"
_LONGEST_THREAD = 4096


class MastodonOptions(PlatformOptions):
    server: Origin
    """The server where you have an account, such as "https://mastodon.social"."""
    token_env: Variable = "MASTODON_ACCESS_TOKEN"
    """The environment variable that holds your access token."""
    max_repost_pages: int = Field(default=2, ge=0)
    """Pages of a booster's timeline to read for the boost's time. With 0, boosts have no times."""


class Mastodon(Platform[MastodonOptions]):
    """Requests take the server's own ids. One that no reply has given yet is looked up first."""

    Options = MastodonOptions
    abilities = frozenset({*searches.KINDS, *_PATHS})
    requests_per_reposter = 1
    page_sizes: ClassVar = dict.fromkeys(searches.KINDS, 40) | {
        kind: size or _LONGEST_THREAD for kind, (_, size) in _PATHS.items()
    }

    def __init__(self, name: str, options: MastodonOptions, context: Context) -> None:
        super().__init__(name, options, context)
        self._local_ids: dict[str, str] = {}  # by post or user id
        self._host = options.server.partition("://")[2] + "/"

    def prepare(self, db: Database) -> None:
        super().prepare(db)
        for table, key in _KEYS.items():
            query = f"SELECT {key}, local_id FROM {table} WHERE starts_with(local_id, ?)"
            for name, local in db.execute(query, [self._host]).fetchall():
                self._local_ids[name] = local.removeprefix(self._host)

    def check_credentials(self) -> None:
        path = "v1/apps/verify_credentials"
        retrying(self.context.recipe.collect, "reach Mastodon", lambda: self._get(path, {}))

    def rate(self, kind: str) -> float:
        return 300 / 300

    def lane(self, job: Job) -> str:
        return "server"

    def fetch(self, job: Job) -> Reply:
        cursor, uri = job.cursor or {}, job.task.subject.removeprefix(PREFIX)
        if job.kind in searches.KINDS:
            return self._get(*searches.request(job))
        if job.kind == _BOOST:
            after = cursor.get("after") or job.task.args["after"]
            path = f"v1/accounts/{job.task.args['account']}/statuses"
            return self._get(path, {"min_id": after, "limit": 40})
        path, most = _PATHS[job.kind]
        if not (local := cursor.get("id") or self._local_id(uri)):
            return self._get("v2/search", {"q": uri, "resolve": "true", "limit": 1})
        params = {"limit": most and job.page_size(most), "max_id": cursor.get("max_id")}
        reply = self._get(f"v1/{path.format(local)}", params)
        reply.meta["id"] = local
        return reply

    def parse(self, job: Job, reply: Reply) -> Page:
        page = Page()
        if job.kind in searches.KINDS:
            searches.parse(job, reply, page)
        elif not reply.ok:
            return _refusal(job, reply)
        elif job.kind == _BOOST:
            self._find_boost(job, reply.json(), page)
        elif "id" not in reply.meta:
            _resolved(job, reply.json(), page)
        else:
            self._answer(job, body := reply.json(), reply.meta["id"], page)
            if isinstance(body, list) and (max_id := searches.next_id(reply)):
                page.cursor = {"id": reply.meta["id"], "max_id": max_id}
        self._remember(page)
        return page

    def named_in(self, job: Job, reply: Reply) -> set[str]:
        uris = texts_under("uri", reply.body) if reply.ok else ()
        return {*job.subjects, *(PREFIX + uri for uri in uris)}

    def _get(self, path: str, params: dict[str, Any]) -> Reply:
        options = self.options
        remedy = f"Make one with the scope `read` at {options.server}/settings/applications."
        auth = {"Authorization": f"Bearer {credential(options.token_env, remedy)}"}
        reply = self.http.get(f"{options.server}/api/{path}", params=params, auth=auth)
        # A server may keep its link timeline from everyone, which says nothing of the token.
        refused = reply.status == 401 or (reply.status == 403 and b"scope" in reply.body)
        if refused and path != searches.LINK_TIMELINE:
            raise CredentialsError(f"Mastodon refused the token in {options.token_env}. {remedy}")
        return reply

    def _local_id(self, uri: str) -> str | None:
        at_home = re.fullmatch(re.escape(self.options.server) + r"/.+/statuses/(\d+)", uri)
        return at_home[1] if at_home else self._local_ids.get(PREFIX + uri)

    def _remember(self, page: Page) -> None:
        """Local ids are stored with the server's name, since the recipe can name another later."""
        for table, key in _KEYS.items():
            for row in page.rows.get(table, ()):
                if row.get("local_id"):
                    self._local_ids[row[key]] = row["local_id"]
                    row["local_id"] = self._host + row["local_id"]

    def _answer(self, job: Job, body: Any, local: str, page: Page) -> None:
        subject = job.task.subject
        if job.kind in _BY_ID:
            _post(job, body, page)
        elif job.kind == "replies":
            _thread(job, body, local, page)
        elif job.kind == "follows":
            for account in listed(body):
                with page.item():
                    page.found.append(PREFIX + account["uri"])
                    page.follow(subject, page.found[-1])
        elif job.kind == "reposts":
            for account in listed(body):
                with page.item():
                    self._boost(job, account, page)
        else:
            add_listed(page, body, {local: subject} if job.kind == "quotes" else {})

    def _boost(self, job: Job, account: Json, page: Page) -> None:
        post, user = job.task.subject, add_account(page, account)
        page.found.append(boost := repost_id(post, user))
        page.add("posts", {"post_id": boost, "user_id": user, "kind": "repost", "parent_id": post})
        if (posted := job.task.args.get("created_at")) and self.options.max_repost_pages:
            # A status's id is its time in milliseconds, shifted by 16 bits.
            after = (int(datetime.fromisoformat(posted).timestamp() * 1000) << 16) - 1
            args = {"account": local_id(account), "post": post, "after": str(after)}
            page.tasks.append(Task(_BOOST, boost, args))

    def _find_boost(self, job: Job, statuses: list[Json], page: Page) -> None:
        """Only the booster's own timeline has its time. It is read forward from the post's."""
        for status in listed(statuses):
            if f"{PREFIX}{dig(status, 'reblog', 'uri')}" == job.task.args["post"]:
                add_listed(page, [status])
                return
        if statuses and job.pages + 1 < self.options.max_repost_pages:
            page.cursor = {"after": statuses[0]["id"]}
        else:
            page.cut = "max_repost_pages was reached" if statuses else "not in the timeline"


def _refusal(job: Job, reply: Reply) -> Page:
    reason = str(reply.json()["error"])[:200]  # a proxy's page is no evidence, and is tried again
    if reply.status not in (403, 404, 410):
        raise Refused("failed", f"HTTP {reply.status}: {reason}")
    page, subject = Page(), job.task.subject
    if job.kind in _BY_ID and reply.status != 403 and "id" in reply.meta:
        page.end(subject, "deleted", "deleted, or no longer public")
        page.remove("posts", post_id=subject)
    else:
        page.end(subject, "protected" if reply.status == 403 else "not_found", reason)
    return page


def _resolved(job: Job, body: Json, page: Page) -> None:
    found = body["accounts" if job.kind in ("follows", "timeline") else "statuses"]
    if not found:  # its home server may only be down
        page.end(job.task.subject, "not_found", "the server could not find it")
    elif job.kind in _BY_ID:
        _post(job, found[0], page)
    else:
        page.cursor = {"id": local_id(found[0])}


def _post(job: Job, status: Json, page: Page) -> None:
    if is_public(status):
        page.aliases[job.task.subject] = add_status(page, status)
        page.found = [job.task.subject]
    else:
        page.end(job.task.subject, "protected")


def _thread(job: Job, body: Json, local: str, page: Page) -> None:
    above, below = body["ancestors"], body["descendants"]
    known = {}
    for status in below:
        with suppress(*MALFORMED):  # it is counted below
            if is_public(status):
                known[status["id"]] = PREFIX + status["uri"]
    add_listed(page, below, known | {local: job.task.subject})
    root = PREFIX + above[0]["uri"] if above else job.task.subject
    replies = set(page.found)
    for row in page.rows.get("posts", ()):
        if row["post_id"] in replies:
            row["root_id"] = root
    if job.task.reported is not None:
        further = sum(count(dig(status, "replies_count")) or 0 for status in below)
        page.reported = job.task.reported + further
    if len(below) >= _LONGEST_THREAD:
        page.cut = f"the server gives {_LONGEST_THREAD} replies at most"
