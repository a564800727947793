"""Posts and profiles by id.

A batch silently leaves out what is missing. Silence is no deletion, so each missing one is then
asked for alone, which makes the server say why.
"""

from dataclasses import replace
from typing import Any

from rumorgraph.collectors.base import Job, Page, Task
from rumorgraph.collectors.http import Reply
from rumorgraph.collectors.social.bluesky.records import PREFIX, add_post, add_user, author, bare
from rumorgraph.collectors.social.bluesky.xrpc import answer, error_name, refusal

_GET_PROFILE = "app.bsky.actor.getProfile"


def alone(task: Task) -> bool:
    """A link names its author by handle, and that takes a request to resolve."""
    by_handle = task.kind == "post" and not author(task.subject).startswith("did:")
    return by_handle or "missing" in task.args


def query(job: Job) -> tuple[str, dict[str, Any]]:
    names = [bare(subject) for subject in job.subjects]
    match _step(job):
        case "posts":
            return "app.bsky.feed.getPosts", {"uris": names}
        case "profiles":
            return "app.bsky.actor.getProfiles", {"actors": names}
        case "handle":
            return "com.atproto.identity.resolveHandle", {"handle": author(names[0])}
        case "thread":
            return "app.bsky.feed.getPostThread", {"uri": _uri(job), "depth": 0, "parentHeight": 0}
    return _GET_PROFILE, {"actor": names[0] if job.kind == "profile" else author(_uri(job))}


def parse(job: Job, reply: Reply) -> Page:
    page, subject = Page(), job.task.subject
    match _step(job):
        case "posts":
            page.found = [add_post(page, view) for view in answer(reply)["posts"]]
            _ask_why(job, page)
        case "profiles":
            page.found = [add_user(page, view) for view in answer(reply)["profiles"]]
            _ask_why(job, page)
        case "handle":
            uri = bare(subject).replace(author(subject), answer(reply)["did"], 1)
            page.cursor = {"step": "thread", "uri": uri}
        case "thread" if error_name(reply) == "NotFound":
            page.cursor = {"step": "author", "uri": _uri(job)}
        case "thread":
            if view := answer(reply)["thread"].get("post"):
                page.aliases[subject] = add_post(page, view)
                page.found.append(subject)
            else:
                page.end(subject, "protected")
        case _:
            _explain(job, reply, page)
    return page


def _step(job: Job) -> str:
    if job.cursor:
        return str(job.cursor["step"])
    if not alone(job.task):
        return f"{job.kind}s"
    if job.kind == "profile":
        return "author"
    return "thread" if author(job.task.subject).startswith("did:") else "handle"


def _uri(job: Job) -> str:
    return str(job.cursor["uri"]) if job.cursor else bare(job.task.subject)


def _ask_why(job: Job, page: Page) -> None:
    for task in job.tasks:
        if task.subject not in page.found:
            page.end(task.subject, "not_found")
            args = task.args | {"missing": True}
            page.tasks.append(replace(task, args=args, part=f"{task.part} missing"))


def _explain(job: Job, reply: Reply, page: Page) -> None:
    """The state of the account says why it, or its post, is missing."""
    subject = job.task.subject
    user = subject if job.kind == "profile" else PREFIX + author(_uri(job))
    page.dropped.add(user)
    if reply.ok and job.kind == "profile":
        page.found.append(add_user(page, reply.json()))
        return
    if reply.ok:
        reply.json()  # a proxy's page with status 200 is no evidence
        outcome = "deleted"
    elif (outcome := (refused := refusal(reply)).outcome) == "failed":
        raise refused
    page.end(subject, outcome)
    # A server that has lost its index knows no account either, so `not_found` removes nothing.
    if outcome in ("deleted", "deactivated", "suspended"):
        if job.kind == "post":
            page.remove("posts", post_id=PREFIX + _uri(job))
        if outcome != "deleted":
            page.remove("users", user_id=user)
