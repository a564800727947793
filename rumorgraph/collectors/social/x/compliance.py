"""Batch compliance: X says, at no charge, which of many stored ids may no longer be kept."""

import time
from urllib.parse import urlsplit

import orjson

from rumorgraph.collectors.base import Job, Page, Task
from rumorgraph.collectors.http import Refused, Reply, Retry, Wait, secret
from rumorgraph.collectors.payloads import Json
from rumorgraph.collectors.social.x.client import Client, problem
from rumorgraph.collectors.social.x.queries import VERSIONS, numbers

# Each kind of task, with X's name for it and the rows that it removes.
CHECKS = {"check": ("tweets", "posts", "post_id"), "check_users": ("users", "users", "user_id")}

_JOBS = "/2/compliance/jobs"


def fetch(client: Client, job: Job) -> Reply:
    """The first page starts X's job, whose id is the cursor; the second is its result.

    The addresses for upload and download are signed, so no reply that holds one is returned.
    """
    if job.cursor is None:
        ids = "\n".join(numbers(job))
        started = _described(client.call(_JOBS, body={"type": CHECKS[job.kind][0]}))
        _storage(client, "PUT", started["upload_url"], ids)
        return Reply(client.options.api + _JOBS, meta={"job": started["id"]})
    reply = client.call(f"{_JOBS}/{job.cursor}")
    state = {"status": "expired"} if reply.status in (400, 404) else _described(reply)
    if state["status"] in ("created", "in_progress"):
        raise Wait("X's compliance job", time.time() + client.options.compliance_interval)
    if state["status"] != "complete":
        return Reply(client.options.api + _JOBS, meta={"ended": state["status"]})
    return _storage(client, "GET", state["download_url"])


def parse(job: Job, reply: Reply) -> Page:
    page = Page(cursor=reply.meta.get("job"), cost=0)
    if ended := reply.meta.get("ended"):
        for subject in job.subjects:
            page.end(subject, "failed", f"X's compliance job ended as {ended}")
    asked = set(job.subjects)
    for event in map(orjson.loads, filter(bytes.strip, reply.body.splitlines())):
        with page.item():
            if (subject := f"x:{event['id']}") in asked:
                _obey(job, subject, event, page)
    return page


def _obey(job: Job, subject: str, event: Json, page: Page) -> None:
    _, table, key = CHECKS[job.kind]
    action, reason = event.get("action"), str(event.get("reason") or "deleted")
    if action == "rehydrate" or reason == "tweet_edited":
        page.remove(table, **{key: subject})  # X's terms forbid keeping the old text
        page.end(subject, "edited", "X has a newer version, under another id")
        page.tasks.append(Task(VERSIONS, subject))
    elif action == "delete" and reason != "scrub_geo":  # no places are stored
        page.remove(table, **{key: subject})
        page.end(subject, "deleted" if reason == "bounced" else reason)


def _described(reply: Reply) -> Json:
    if not reply.ok:  # for one, X runs a single job of a type at a time
        raise Refused("failed", f"no compliance job: {problem(reply).get('detail', reply.status)}")
    described = reply.json()
    if not isinstance(described, dict) or "data" not in described:
        raise Retry("a compliance job without a description")
    return dict(described["data"])


def _storage(client: Client, method: str, url: str, ids: str | None = None) -> Reply:
    """Not one of X's hosts: it gets no token."""
    secret(urlsplit(url).query)
    headers = {"Content-Type": "text/plain"} if ids else None
    reply = client.http.request(method, url, data=ids, headers=headers)
    if not reply.ok:
        raise Retry(f"HTTP {reply.status} from the storage of X's compliance job")
    reply.url = reply.url.partition("?")[0]
    return reply
